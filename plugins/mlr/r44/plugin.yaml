name: mlr-r44
contract: 1
memory_mb: 600
matrix_copies: 10
description: The R packages of the mlr family that need R 4.4
missing_packages: {osx-arm64: [r-rsnns]}
algorithms:
  - id: mlr/kknn
    role: learner
    outcomes: [class, regression]
    category: Miscellaneous
    description: Nearest neighbours, weighted by a kernel.
    citation: >-
      Hechenbichler and Schliep (2004). Weighted k-nearest-neighbor techniques and ordinal classification. SFB 386
      Discussion Paper 399, Ludwig-Maximilians-Universität München
    changed_defaults: "`k` is at most one less than the number of training samples. Constant features are dropped."
    implementation: {package: kknn}
    parameters:
      k: {type: integer, minimum: 1, default: 7}
      scale: {type: boolean, default: true}
      distance: {type: number, exclusiveMinimum: 0, default: 2.0}
      kernel:
        enum: [optimal, rectangular, triangular, epanechnikov, biweight, triweight, cos, inv, gaussian, rank]
        default: optimal
    grid:
      k: [7, 1, 10]
      scale: [true, false]

  - id: mlr/mlp
    role: learner
    outcomes: [class, regression]
    packages: [r-rsnns]
    category: Artificial neural network
    description: A multilayer perceptron of the Stuttgart Neural Network Simulator.
    citation: >-
      Bergmeir and Benítez (2012). Neural networks in R using the Stuttgart Neural Network Simulator: RSNNS. Journal of
      Statistical Software 46(7)
    changed_defaults: The outputs, one for each class, are divided by their sum.
    implementation: {package: RSNNS}
    parameters: &mlp
      size:
        description: The units of the hidden layer, or a list with those of each.
        anyOf: [&units {type: integer, minimum: 1}, {type: array, minItems: 1, items: *units}]
        default: 5
      maxit: {type: integer, minimum: 1, default: 100}
      learnFunc:
        enum: &rules [Std_Backpropagation, BackpropChunk, BackpropMomentum, BackpropWeightDecay, Rprop, Quickprop, SCG]
        default: Std_Backpropagation
      learnFuncParams: &rates {type: array, minItems: 1, maxItems: 5, items: {type: number}, default: [0.2, 0.0]}
    grid:
      size: [5, 50]
      learnFunc: *rules
    needs_scaling: true
    regression:
      changed_defaults: The outcome is standardised, the output unit is linear, and the learning rate is 0.02, not 0.2.
      parameters: {<<: *mlp, learnFuncParams: {<<: *rates, default: [0.02, 0.0]}}
