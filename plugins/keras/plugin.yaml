name: keras
contract: 1
memory_mb: 1000
matrix_copies: 5
description: Keras 3, on JAX
algorithms:
  - id: keras/dnn
    role: learner
    outcomes: [class, regression]
    category: Artificial neural network
    description: A dense network of ELU layers, each followed by batch normalization and dropout.
    citation: >-
      Clevert, Unterthiner and Hochreiter (2016). Fast and accurate deep network learning by exponential linear units
      (ELUs). International Conference on Learning Representations; Chollet and others (2015), Keras
    differences: &differences >-
      Features are standardized on the training rows unless `standardize` is false. Two classes use the same
      categorical cross-entropy as several, and fits are seeded.
    changed_defaults: &no_default Keras has no default network; these are ShinyLearner's, on standardised values.
    implementation: {activation: elu, dropout: Dropout, batch_normalization: true}
    parameters: &parameters
      layers:
        description: The units of each hidden layer.
        type: array
        items: {type: integer, minimum: 1}
        minItems: 1
        default: [16, 16]
      dropout: &dropout
        description: The share that is dropped of the input and of each hidden layer.
        type: number
        minimum: 0
        exclusiveMaximum: 1
        default: 0.1
      regularization:
        description: The L2 penalty on the hidden layers' kernels.
        type: number
        minimum: 0
        default: 0.1
      epochs: {type: integer, minimum: 1, default: 100}
      batch_size: {type: integer, minimum: 1, default: 200}
      learning_rate: {description: Adam's step size., type: number, exclusiveMinimum: 0, default: 0.001}
      standardize:
        description: Give each feature mean 0 and variance 1 in the training rows.
        type: boolean
        default: true
    grid:
      layers: [[16, 16], [16, 16, 16, 16], [300, 100]]
      dropout: [0.1, 0.5]
      regularization: [0.1, 0.2, 0.01]
      epochs: [100, 10, 50]
    check: &check
      parameters: {layers: [16], learning_rate: 0.01} # each layer adds to the compiling

  - id: keras/snn
    role: learner
    outcomes: [class, regression]
    category: Artificial neural network
    description: A self-normalizing network of dense SELU layers, each followed by alpha dropout.
    citation: >-
      Klambauer, Unterthiner, Mayr and Hochreiter (2017). Self-normalizing neural networks. Advances in Neural
      Information Processing Systems 30; Chollet and others (2015), Keras
    differences: *differences
    changed_defaults: *no_default
    implementation: {activation: selu, dropout: AlphaDropout, batch_normalization: false}
    parameters:
      <<: *parameters
      dropout: {<<: *dropout, default: 0.2}
    grid:
      layers: [[16, 16], [32, 32, 32, 32], [300, 100]]
      dropout: [0.2, 0.5]
      regularization: [0.1, 0.2, 0.01]
      epochs: [100, 10, 50]
    check: *check
