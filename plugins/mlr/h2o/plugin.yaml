name: mlr-h2o
contract: 1
memory_mb: 1600
matrix_copies: 20
description: H2O, through its R package
algorithms:
  - id: mlr/h2o.deeplearning
    role: learner
    outcomes: [class, regression]
    category: Artificial neural network
    description: H2O's feed-forward network, on standardised features.
    citation: Candel and LeDell (2016), Deep Learning with H2O, H2O.ai
    changed_defaults: Runs in H2O's reproducible mode and scores after every epoch, so that the clock cannot change the model.
    implementation: {function: h2o.deeplearning, fixed: {reproducible: true, score_each_iteration: true}}
    parameters:
      <<: &network
        activation:
          enum: [Rectifier, RectifierWithDropout, Maxout, MaxoutWithDropout, Tanh, TanhWithDropout]
          default: Rectifier
        hidden: {type: array, minItems: 1, items: {type: integer, minimum: 1}, default: [200, 200]}
        epochs: {type: number, exclusiveMinimum: 0, default: 10.0}
        l1: &penalty {type: number, minimum: 0, default: 0.0}
        l2: *penalty
      balance_classes: &balance {type: boolean, default: false}
    grid:
      activation: [Rectifier, RectifierWithDropout, Maxout, MaxoutWithDropout]
      hidden: [[200, 200], [500, 500]]
      epochs: [10.0, 50.0]
      balance_classes: [false, true]
    check: {parameters: {hidden: [20]}}
    regression:
      parameters: *network
      grid: {activation: [Rectifier, RectifierWithDropout], hidden: [[200, 200], [500, 500]], epochs: [10.0, 50.0]}

  - id: mlr/h2o.gbm
    role: learner
    outcomes: [class, regression]
    category: Ensemble
    description: H2O's gradient-boosted trees.
    citation: >-
      Friedman (2001). Greedy function approximation: a gradient boosting machine. The Annals of Statistics 29(5)
    changed_defaults: "`min_rows` is at most half of the training samples."
    implementation: {function: h2o.gbm}
    parameters:
      <<: &boosting
        ntrees: &trees {type: integer, minimum: 1, default: 50}
        nbins: &bins {type: integer, minimum: 2, maximum: 1024, default: 20}
        learn_rate: {type: number, exclusiveMinimum: 0, maximum: 1, default: 0.1}
        max_depth: {type: integer, minimum: 1, default: 5}
        min_rows: {type: number, minimum: 1, default: 10.0}
      balance_classes: *balance
    grid:
      ntrees: [50, 500]
      nbins: [20, 10]
      learn_rate: [0.1, 0.05]
      balance_classes: [false, true]
    check: &fewer_trees {parameters: {ntrees: 10}}
    regression: {parameters: *boosting, grid: {ntrees: [50, 500], nbins: [20, 10], learn_rate: [0.1, 0.05]}}

  - id: mlr/h2o.randomForest
    role: learner
    outcomes: [class, regression]
    category: Ensemble
    description: H2O's random forest, which splits on binned values.
    citation: Breiman (2001). Random forests. Machine Learning 45(1)
    implementation: {function: h2o.randomForest}
    parameters:
      <<: &forest
        ntrees: *trees
        nbins: *bins
        max_depth: {type: integer, minimum: 1, default: 20}
        min_rows: {type: number, minimum: 1, default: 1.0}
      balance_classes: *balance
    grid:
      ntrees: [50, 1000]
      nbins: [20, 10, 5]
      balance_classes: [false, true]
    check: *fewer_trees
    regression: {parameters: *forest, grid: {ntrees: [50, 1000], nbins: [20, 10, 5]}}
