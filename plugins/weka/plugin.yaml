# Parameters carry the names of Weka's own properties. The keys of an entry's `implementation`:
#   class            The full name of a classifier or attribute evaluator.
#   options          Each parameter's flag, as in {KNN: -K}; `true` gives the flag alone. Or option text for each value, as
#                    in {"false": -S}, where {name} stands for another parameter, whose flag is null.
#   fixed, seed      Options that are always given; the flag that takes the seed.
#   overrules        For a switch, the parameters that are left out when it is on.
#   needs            What keeps Weka from giving NaN. `varying_feature`: without one, the model is ZeroR.
#                    `two_rows_per_class`: a class's only row is given twice.
#   own_calibration  The switch that turns on an SVM's own probabilities.
#   release, jars    "3.6" for the old release; the add-ons whose versions are recorded.
#   eliminates       The evaluator ranks by elimination.
name: weka
contract: 1
memory_mb: 500
matrix_copies: 8
description: Weka
stock: weka
algorithms:
  - id: weka/Bagging
    role: learner
    outcomes: [class, regression]
    category: Ensemble
    description: The average of models that are fitted to bootstrap samples.
    citation: Breiman (1996). Bagging predictors. Machine Learning 24(2)
    differences: The default bag is 100% of the samples, not 75%.
    implementation:
      class: weka.classifiers.meta.Bagging
      seed: -S
      options:
        representCopiesUsingWeights: -represent-copies-using-weights
        bagSizePercent: -P
        numIterations: -I
        classifier:
          REPTree: -W weka.classifiers.trees.REPTree
          J48: -W weka.classifiers.trees.J48
          IBk: -W weka.classifiers.lazy.IBk
          SimpleLogistic: -W weka.classifiers.functions.SimpleLogistic
    parameters: &bagging
      representCopiesUsingWeights: &off {type: boolean, default: false}
      bagSizePercent: &bag_size {type: integer, minimum: 1, maximum: 100, default: 100}
      numIterations: &ten {type: integer, minimum: 1, default: 10}
      classifier: {enum: [REPTree, J48, IBk, SimpleLogistic], default: REPTree}
    grid: &bagging_grid
      representCopiesUsingWeights: &both [false, true]
      bagSizePercent: [75, 100]
      numIterations: [10, 100]
      classifier: [REPTree, J48, IBk, SimpleLogistic]
    regression:
      parameters: {<<: *bagging, classifier: {enum: [REPTree, IBk], default: REPTree}}
      grid: {<<: *bagging_grid, classifier: [REPTree, IBk]}

  - id: weka/BayesNet
    role: learner
    outcomes: [class]
    category: Miscellaneous
    description: A Bayesian network over discretised features, its structure found by K2.
    citation: >-
      Cooper and Herskovits (1992). A Bayesian method for the induction of probabilistic networks from data. Machine
      Learning 9(4)
    implementation:
      class: weka.classifiers.bayes.BayesNet
      fixed: -D
      options:
        estimator:
          SimpleEstimator: -E weka.classifiers.bayes.net.estimate.SimpleEstimator
          BMAEstimator: -E weka.classifiers.bayes.net.estimate.BMAEstimator
    parameters:
      estimator: {enum: [SimpleEstimator, BMAEstimator], default: SimpleEstimator}
    grid: {estimator: [SimpleEstimator, BMAEstimator]}

  - id: weka/DecisionTable
    role: learner
    outcomes: [class, regression]
    category: Tree- or rule-based
    description: A look-up table over a few discretised features, which are chosen by cross-validation.
    citation: Kohavi (1995). The power of decision tables. European Conference on Machine Learning
    differences: The internal cross-validation is leave-one-out, not 5-fold.
    implementation:
      class: weka.classifiers.rules.DecisionTable
      options:
        evaluationMeasure: -E
        crossVal: -X
        search:
          BestFirst: -S weka.attributeSelection.BestFirst
          GreedyStepwise: -S weka.attributeSelection.GreedyStepwise
    parameters: &table
      evaluationMeasure: {enum: [acc, auc, rmse, mae], default: acc}
      crossVal: {description: Folds; 1 is leave-one-out., type: integer, minimum: 1, default: 1}
      search: {enum: [BestFirst, GreedyStepwise], default: BestFirst}
    grid:
      evaluationMeasure: [acc, auc, rmse]
      search: [BestFirst, GreedyStepwise]
    regression:
      parameters: {<<: *table, evaluationMeasure: {enum: [rmse, mae], default: rmse}}
      grid: {evaluationMeasure: [rmse, mae], search: [BestFirst, GreedyStepwise]}

  - id: weka/HoeffdingTree
    role: learner
    outcomes: [class]
    category: Tree- or rule-based
    description: An incremental tree with naive Bayes in its leaves; it stays one leaf until `gracePeriod` samples.
    citation: >-
      Hulten, Spencer and Domingos (2001). Mining time-changing data streams. ACM SIGKDD Conference on Knowledge
      Discovery and Data Mining
    differences: Defaults are a grace period of 200 and a tie threshold of 0.05, not 100 and 0.02.
    implementation:
      class: weka.classifiers.trees.HoeffdingTree
      options:
        {gracePeriod: -G, hoeffdingTieThreshold: -H, splitConfidence: -E, splitCriterion: -S, leafPredictionStrategy: -L}
    parameters:
      gracePeriod: {type: number, exclusiveMinimum: 0, default: 200}
      hoeffdingTieThreshold: {type: number, minimum: 0, maximum: 1, default: 0.05}
      splitConfidence: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1, default: 1.0e-7}
      splitCriterion: {description: "0 Gini, 1 information gain.", type: integer, enum: [0, 1], default: 1}
      leafPredictionStrategy:
        description: 0 majority class, 1 naive Bayes, 2 whichever of them has done better.
        type: integer
        enum: [0, 1, 2]
        default: 2
    grid:
      gracePeriod: [100, 300]
      hoeffdingTieThreshold: [0.02, 0.1]
      splitConfidence: [1.0e-7, 1.0e-5]
      splitCriterion: [1, 0]
      leafPredictionStrategy: [2, 1]

  - id: weka/HyperPipes
    role: learner
    outcomes: [class]
    category: Miscellaneous
    description: Counts the features whose value lies within each class's training range.
    citation: Witten and Frank (2005), Data Mining, 2nd edition, Morgan Kaufmann
    differences: &from_old_release Runs in Weka 3.6.14, the last release whose core holds it.
    implementation: {class: weka.classifiers.misc.HyperPipes, release: "3.6"}

  - id: weka/J48
    role: learner
    outcomes: [class]
    category: Tree- or rule-based
    description: A C4.5 decision tree.
    citation: "Quinlan (1993), C4.5: Programs for Machine Learning, Morgan Kaufmann"
    differences: >-
      The `pruning` axis is the switch `unpruned`. `binarySplits` is dropped, as it cannot change a tree on numeric
      features.
    implementation:
      class: weka.classifiers.trees.J48
      options:
        unpruned: -U
        confidenceFactor: -C
        useLaplace: -A
        subtreeRaising: {"false": -S}
        minNumObj: -M
        useMDLcorrection: {"false": -J}
        collapseTree: {"false": -O}
      overrules: {unpruned: [confidenceFactor, subtreeRaising]}
    parameters:
      unpruned: *off
      confidenceFactor: {type: number, exclusiveMinimum: 0, maximum: 0.5, default: 0.25}
      useLaplace: *off
      subtreeRaising: &on {type: boolean, default: true}
      minNumObj: &two {type: integer, minimum: 1, default: 2}
      useMDLcorrection: *on
      collapseTree: *on
    grid:
      unpruned: *both
      useLaplace: *both
      subtreeRaising: *both
      minNumObj: [2, 5]
      useMDLcorrection: *both
      collapseTree: *both
    exclude: [{unpruned: true, subtreeRaising: false}]

  - id: weka/JRip
    role: learner
    outcomes: [class]
    category: Tree- or rule-based
    description: A list of rules, grown and pruned by RIPPER.
    citation: Cohen (1995). Fast effective rule induction. International Conference on Machine Learning
    implementation:
      class: weka.classifiers.rules.JRip
      seed: -S
      options: {minNo: -N, optimizations: -O, folds: -F, checkErrorRate: {"false": -E}, usePruning: {"false": -P}}
    parameters:
      minNo: {type: number, exclusiveMinimum: 0, default: 2.0}
      optimizations: {type: integer, minimum: 0, default: 2}
      folds: &pruning_folds {type: integer, minimum: 2, default: 3}
      checkErrorRate: *on
      usePruning: *on
    grid:
      minNo: [2.0, 4.0, 6.0]
      optimizations: [2, 5]
      checkErrorRate: *both

  - id: weka/LibLINEAR
    role: learner
    outcomes: [class, regression]
    category: Kernel-based
    description: Penalised logistic regression by LIBLINEAR; for a number, its linear support vector regression.
    citation: >-
      Fan, Chang, Hsieh, Wang and Lin (2008). LIBLINEAR: a library for large linear classification. Journal of Machine
      Learning Research 9
    changed_defaults: Logistic regression (`SVMType=0`) in place of an SVM, as only it gives probabilities.
    explains: true
    implementation: &liblinear
      class: weka.classifiers.functions.LibLINEAR
      jars: [LibLINEAR, liblinear]
      fixed: -P -output-debug-info
      options: &liblinear_options {SVMType: -S, cost: -C, bias: -B, eps: -E, normalize: -Z}
    parameters: &liblinear_parameters
      SVMType: {description: "0 L2 penalty, 6 L1, 7 L2 by the dual.", type: integer, enum: [0, 6, 7], default: 0}
      cost: &cost {type: number, exclusiveMinimum: 0, default: 1.0}
      bias: {description: A negative value means no intercept., type: number, default: 1.0}
      eps: &tolerance {type: number, exclusiveMinimum: 0, default: 0.001}
      normalize: *off
    grid:
      bias: [1.0, -1.0]
      cost: &costs [1.0, 0.1, 10.0, 100.0]
      normalize: *both
    regression:
      changed_defaults: &standard_outcome >-
        Support vector regression, on an outcome that is standardised (`outcomeScale`) so that its unit does not matter.
      implementation: {<<: *liblinear, fixed: -output-debug-info, options: {<<: *liblinear_options, outcomeScale: null}}
      parameters:
        <<: *liblinear_parameters
        SVMType: {description: "11 squared loss, 12 the same by the dual, 13 absolute loss.", type: integer, enum: [11, 12, 13], default: 11}
        outcomeScale: &outcome_scale
          description: How the outcome is scaled for training. Predictions are in its own unit.
          enum: [standard, range, none]
          default: standard

  - id: weka/LibSVM
    role: learner
    outcomes: [class, regression]
    category: Kernel-based
    description: A support vector machine (LIBSVM), by default with a radial kernel.
    citation: >-
      Chang and Lin (2011). LIBSVM: a library for support vector machines. ACM Transactions on Intelligent Systems and
      Technology 2(3)
    changed_defaults: &calibrated >-
      Probabilities come from the harness's calibration of the decision values; Weka's default gives only 0 or 1.
    implementation:
      class: weka.classifiers.functions.LibSVM
      jars: &libsvm_jars [LibSVM, libsvm]
      needs: [varying_feature]
      seed: -seed
      own_calibration: probabilityEstimates
      options:
        <<: &libsvm_options {kernelType: -K, cost: -C, gamma: -G, degree: -D, coef0: -R, eps: -E, normalize: -Z}
        probabilityEstimates: -B
    parameters:
      <<: &libsvm_parameters
        kernelType:
          description: 0 linear, 1 polynomial, 2 radial basis, 3 sigmoid.
          type: integer
          enum: [0, 1, 2, 3]
          default: 2
        cost: *cost
        gamma: {description: 0 means 1 over the number of features., type: number, minimum: 0, default: 0.0}
        degree: {type: integer, minimum: 1, default: 3}
        coef0: {type: number, default: 0.0}
        eps: *tolerance
        normalize: *off
      probabilityEstimates:
        description: true takes LIBSVM's own calibration, which can reverse the probabilities of a small study.
        type: boolean
        default: false
    grid:
      kernelType: [2, 0, 1, 3]
      cost: *costs
      normalize: *both
    shortcut:
      rules:
        - &libsvm_gamma {when: {gamma: [0]}, derive: {gamma: 1/features}}
        - {when: {normalize: [true]}, scale: range, set: {normalize: false}}
    regression:
      changed_defaults: *standard_outcome
      implementation:
        class: weka.classifiers.functions.LibSVM
        jars: *libsvm_jars
        needs: [varying_feature]
        fixed: -S 3
        options: {<<: *libsvm_options, loss: -P, outcomeScale: null}
      parameters:
        <<: *libsvm_parameters
        loss: {description: Errors up to this size cost nothing., type: number, minimum: 0, default: 0.1}
        outcomeScale: *outcome_scale
      shortcut:
        rules:
          - *libsvm_gamma
          - {when: {normalize: [true]}, scale: range, set: {normalize: false, outcomeScale: range}}

  - id: weka/MultilayerPerceptron
    role: learner
    outcomes: [class, regression]
    category: Artificial neural network
    description: A network of sigmoid units trained by backpropagation, with narrower layers on wide data.
    citation: Rumelhart, Hinton and Williams (1986). Learning representations by back-propagating errors. Nature 323
    differences: Not one of the paper's 52.
    changed_defaults: >-
      A layer that Weka sizes from the data is narrowed to `maxWeights` weights. At 12,625 genes it would have 80 million.
    implementation:
      class: weka.classifiers.functions.MultilayerPerceptron
      seed: -S
      options:
        hiddenLayers: -H
        maxWeights: null
        learningRate: -L
        momentum: -M
        trainingTime: -N
        normalizeAttributes: {"false": -I}
        decay: -D
        reset: {"false": -R}
    parameters:
      hiddenLayers:
        description: Units in each layer, as 8 or '8,4'; i is the features, o the classes, t their sum, a half of it.
        type: [string, integer]
        pattern: "^([aiot]|[1-9][0-9]*)(, ?([aiot]|[1-9][0-9]*))*$"
        minimum: 0
        default: a
      maxWeights:
        description: A layer given as a, i or t has at most this many over the features as units, or one for each class.
        type: integer
        minimum: 1
        default: 20000
      learningRate: {type: number, exclusiveMinimum: 0, maximum: 1, default: 0.3}
      momentum: {type: number, minimum: 0, maximum: 1, default: 0.2}
      trainingTime: {description: Epochs., type: integer, minimum: 1, default: 500}
      normalizeAttributes: *on
      decay: *off
      reset: *on
    grid:
      momentum: [0.2, 0.1, 0.3]
      hiddenLayers: [a, i, o, t]
      normalizeAttributes: *both
      decay: *both
      reset: *both
    check: {parameters: {trainingTime: 50}}

  - id: weka/NaiveBayes
    role: learner
    outcomes: [class]
    category: Miscellaneous
    description: Naive Bayes, by default with a normal density for each feature and class.
    citation: >-
      John and Langley (1995). Estimating continuous distributions in Bayesian classifiers. Conference on Uncertainty in
      Artificial Intelligence
    implementation:
      class: weka.classifiers.bayes.NaiveBayes
      options: {useKernelEstimator: -K, useSupervisedDiscretization: -D}
      overrules: {useSupervisedDiscretization: [useKernelEstimator]}
    parameters: {useKernelEstimator: *off, useSupervisedDiscretization: *off}
    grid: {useKernelEstimator: *both, useSupervisedDiscretization: *both}
    exclude: [{useKernelEstimator: true, useSupervisedDiscretization: true}]

  - id: weka/OneR
    role: learner
    outcomes: [class]
    category: Tree- or rule-based
    description: A rule on the single best feature; its probabilities are 0 or 1.
    citation: &holte >-
      Holte (1993). Very simple classification rules perform well on most commonly used datasets. Machine Learning 11(1)
    implementation: {class: weka.classifiers.rules.OneR, options: {minBucketSize: -B}}
    parameters:
      minBucketSize: &bucket {type: integer, minimum: 1, default: 6}
    grid: {minBucketSize: [6, 3, 9]}

  - id: weka/RandomForest
    role: learner
    outcomes: [class, regression]
    category: Ensemble
    description: A forest of trees, each grown on a bootstrap sample with random features at each split.
    citation: &breiman Breiman (2001). Random forests. Machine Learning 45(1)
    explains: true
    implementation:
      class: weka.classifiers.trees.RandomForest
      seed: -S
      options: {numIterations: -I, numFeatures: -K, maxDepth: -depth, bagSizePercent: -P, breakTiesRandomly: -B}
    parameters:
      numIterations: {description: Trees., type: integer, minimum: 1, default: 100}
      numFeatures: &tried {description: Tried at a split; 0 means log2 of all plus 1., type: integer, minimum: 0, default: 0}
      maxDepth: &depth {description: 0 is no limit., type: integer, minimum: 0, default: 0}
      bagSizePercent: *bag_size
      breakTiesRandomly: *off
    grid:
      numIterations: [100, 50, 1000]
      breakTiesRandomly: *both
      numFeatures: [0, 5, 10]
    check: {parameters: {numIterations: 25}}

  - id: weka/RandomTree
    role: learner
    outcomes: [class, regression]
    category: Tree- or rule-based
    description: One unpruned tree that tries a few random features at each split.
    citation: *breiman
    explains: true
    implementation:
      class: weka.classifiers.trees.RandomTree
      seed: -S
      options: {KValue: -K, minNum: -M, maxDepth: -depth, breakTiesRandomly: -B}
    parameters:
      KValue: *tried
      minNum: {type: number, exclusiveMinimum: 0, default: 1.0}
      maxDepth: *depth
      breakTiesRandomly: *off
    grid: {breakTiesRandomly: *both}

  - id: weka/RBFNetwork
    role: learner
    outcomes: [class, regression]
    category: Miscellaneous
    description: Logistic or linear regression on Gaussian basis functions, which k-means finds within each class.
    citation: >-
      Moody and Darken (1989). Fast learning in networks of locally-tuned processing units. Neural Computation 1(2)
    implementation:
      class: weka.classifiers.functions.RBFNetwork
      jars: [RBFNetwork]
      needs: [two_rows_per_class]
      seed: -S
      options: {ridge: -R, numClusters: -B, minStdDev: -W}
    parameters:
      ridge: {type: number, minimum: 0, default: 1.0e-8}
      numClusters: *two
      minStdDev: {type: number, exclusiveMinimum: 0, default: 0.1}
    grid:
      ridge: [1.0e-8, 1.0e-6]
      numClusters: [2, 4, 6]
      minStdDev: [0.1, 0.05, 0.2]

  - id: weka/REPTree
    role: learner
    outcomes: [class, regression]
    category: Tree- or rule-based
    description: A tree that is pruned by its errors on held-out training samples.
    citation: Quinlan (1987). Simplifying decision trees. International Journal of Man-Machine Studies 27(3)
    differences: >-
      Two axes are dropped, as they cannot change the model: `minVarianceProp` applies to regression, and
      `spreadInitialCount` to an initial count above 0.
    implementation:
      class: weka.classifiers.trees.REPTree
      seed: -S
      options: {minNum: -M, noPruning: -P, numFolds: -N, maxDepth: -L}
    parameters:
      minNum: *two
      noPruning: *off
      numFolds: *pruning_folds
      maxDepth: {description: -1 is no limit., type: integer, minimum: -1, default: -1}
    grid: {minNum: [2, 5], noPruning: *both}

  - id: weka/SimpleLogistic
    role: learner
    outcomes: [class]
    category: Linear discriminant
    description: Logistic regression built one feature at a time by LogitBoost, stopped by cross-validation.
    citation: Landwehr, Hall and Frank (2005). Logistic model trees. Machine Learning 59
    explains: true
    implementation:
      class: weka.classifiers.functions.SimpleLogistic
      options: {useAIC: -A, weightTrimBeta: -W, numBoostingIterations: -I, maxBoostingIterations: -M}
    parameters:
      useAIC: *off
      weightTrimBeta: {type: number, minimum: 0, exclusiveMaximum: 1, default: 0.0}
      numBoostingIterations: {description: 0 lets Weka choose., type: integer, minimum: 0, default: 0}
      maxBoostingIterations: {type: integer, minimum: 1, default: 500}
    grid: {useAIC: *both, weightTrimBeta: [0.0, 0.1, 0.5]}
    exclude: [{useAIC: false, weightTrimBeta: 0.5}]
    check: {parameters: {maxBoostingIterations: 15}}

  - id: weka/SMO
    role: learner
    outcomes: [class, regression]
    category: Kernel-based
    description: A support vector machine, by default linear; for a number, Weka's SMOreg.
    citation: >-
      Platt (1998). Fast training of support vector machines using sequential minimal optimization. Advances in Kernel
      Methods, MIT Press
    differences: Probabilities are calibrated; without that they are 0 or 1.
    changed_defaults: *calibrated
    explains: true
    implementation:
      class: weka.classifiers.functions.SMO
      seed: -W
      own_calibration: buildCalibrationModels
      options:
        <<: &smo_options
          c: -C
          kernel:
            PolyKernel: -K 'weka.classifiers.functions.supportVector.PolyKernel -E {exponent}'
            RBFKernel: -K 'weka.classifiers.functions.supportVector.RBFKernel -G {gamma}'
          exponent: null
          gamma: null
          filterType: -N
        buildCalibrationModels: -M
        numFolds: -V
    parameters:
      <<: &smo_parameters
        c: *cost
        kernel: {enum: [PolyKernel, RBFKernel], default: PolyKernel}
        exponent: {description: Of PolyKernel., type: number, exclusiveMinimum: 0, default: 1.0}
        gamma: {description: Of RBFKernel., type: number, exclusiveMinimum: 0, default: 0.01}
        filterType: &filter {description: "0 normalise, 1 standardise, 2 neither.", type: integer, enum: [0, 1, 2], default: 0}
      buildCalibrationModels:
        description: true takes Weka's own calibration, which can reverse the probabilities of a small study.
        type: boolean
        default: false
      numFolds:
        description: For Weka's own calibration; -1 calibrates on the training fit itself.
        type: integer
        anyOf: [{const: -1}, {minimum: 2}]
        default: 5
    grid:
      c: *costs
      kernel: [PolyKernel, RBFKernel]
      filterType: [0, 1, 2]
    exclude:
      - {c: 0.1, kernel: RBFKernel}
      - {c: 1.0, filterType: 1, kernel: RBFKernel}
    shortcut:
      rules:
        - {when: {filterType: [0]}, scale: range, set: {filterType: 2}}
        - {when: {filterType: [1]}, scale: standard, set: {filterType: 2}}
    regression:
      changed_defaults: ""
      implementation: {class: weka.classifiers.functions.SMOreg, options: {<<: *smo_options, outcomeScale: null}}
      parameters:
        <<: *smo_parameters
        outcomeScale: {<<: *outcome_scale, description: Matters only with filterType 2., default: none}
      shortcut:
        rules:
          - {when: {filterType: [0]}, scale: range, set: {filterType: 2, outcomeScale: range}}
          - {when: {filterType: [1]}, scale: standard, set: {filterType: 2, outcomeScale: standard}}

  - id: weka/VFI
    role: learner
    outcomes: [class]
    category: Miscellaneous
    description: Voting feature intervals, in which each feature votes by the class counts of the interval that it falls in.
    citation: >-
      Demiröz and Güvenir (1997). Classification by voting feature intervals. European Conference on Machine Learning
    differences: >-
      Runs in Weka 3.6.14, the last release whose core holds it. `bias` is tuned only with `weightByConfidence`, as it
      has no effect without.
    implementation:
      class: weka.classifiers.misc.VFI
      release: "3.6"
      options: {bias: -B, weightByConfidence: {"false": -C}}
    parameters:
      bias: {type: number, minimum: 0, default: 0.6}
      weightByConfidence: *on
    grid: {bias: [0.6, 0.3, 0.9], weightByConfidence: *both}
    exclude:
      - {bias: 0.3, weightByConfidence: false}
      - {bias: 0.9, weightByConfidence: false}

  - id: weka/ZeroR
    role: learner
    outcomes: [class, regression]
    category: Baseline
    description: Predicts the class frequencies or the mean outcome of the training samples, whatever the features.
    citation: >-
      Hall, Frank, Holmes, Pfahringer, Reutemann and Witten (2009). The WEKA data mining software: an update. SIGKDD
      Explorations 11(1)
    implementation: {class: weka.classifiers.rules.ZeroR}
    check:
      exceptions: {learns: &blind It ignores the features., several_classes: *blind}
    regression:
      check: {exceptions: {learns: *blind, beats_the_mean: *blind}}

  - id: weka/Correlation
    role: ranker
    outcomes: [class, regression]
    category: Univariate
    description: The absolute Pearson correlation with a number, or with each class, averaged by class size.
    citation: >-
      Pearson (1895). Note on regression and inheritance in the case of two parents. Proceedings of the Royal Society of
      London 58
    implementation: {class: weka.attributeSelection.CorrelationAttributeEval}
    regression: {changed_defaults: The sign is dropped. Weka would rank a gene that falls with the outcome last.}

  - id: weka/GainRatio
    role: ranker
    outcomes: [class]
    category: Univariate
    description: The information gain of the discretised feature, over that feature's entropy.
    citation: &quinlan Quinlan (1986). Induction of decision trees. Machine Learning 1(1)
    implementation: {class: weka.attributeSelection.GainRatioAttributeEval}

  - id: weka/InfoGain
    role: ranker
    outcomes: [class]
    category: Univariate
    description: The information that the discretised feature gives about the class.
    citation: *quinlan
    implementation: {class: weka.attributeSelection.InfoGainAttributeEval, options: {binarize: -B}}
    parameters:
      binarize: {description: Split values into zero and non-zero., type: boolean, default: false}
    grid: {binarize: *both}

  - id: weka/OneR
    role: ranker
    outcomes: [class]
    category: Univariate
    description: The cross-validated accuracy of a rule on that feature alone.
    citation: *holte
    implementation:
      class: weka.attributeSelection.OneRAttributeEval
      seed: -S
      options: {minimumBucketSize: -B, folds: -F}
    parameters:
      minimumBucketSize: *bucket
      folds: {type: integer, minimum: 2, default: 10}
    grid: {minimumBucketSize: [6, 3, 10]}

  - id: weka/ReliefF
    role: ranker
    outcomes: [class, regression]
    category: Multivariate
    description: How much more a feature differs between near samples with different outcomes than with the same one.
    citation: >-
      Kononenko (1994). Estimating attributes: analysis and extensions of RELIEF. European Conference on Machine
      Learning
    implementation:
      class: weka.attributeSelection.ReliefFAttributeEval
      seed: -D
      options: {numNeighbors: -K, weightByDistance: -W}
    parameters: {numNeighbors: *ten, weightByDistance: *off}
    grid: {numNeighbors: [10, 5, 1], weightByDistance: *both}

  - id: weka/SVMRFE
    role: ranker
    outcomes: [class]
    category: Multivariate
    description: Recursive elimination by the squared weights of a linear support vector machine, a tenth at a time.
    citation: >-
      Guyon, Weston, Barnhill and Vapnik (2002). Gene selection for cancer classification using support vector machines.
      Machine Learning 46
    differences: *from_old_release
    changed_defaults: A tenth of the features goes in each round. Weka drops one, and so fits an SVM for every gene.
    implementation:
      class: weka.attributeSelection.SVMAttributeEval
      release: "3.6"
      eliminates: true
      options:
        percentToEliminatePerIteration: -Y
        percentThreshold: -Z
        toleranceParameter: -T
        complexityParameter: -C
        filterType: -N
    parameters:
      percentToEliminatePerIteration:
        description: Of the remaining features; 0, Weka's own default, drops one a round.
        type: integer
        minimum: 0
        maximum: 100
        default: 10
      percentThreshold: {description: From this many features on it drops one a round., type: integer, minimum: 0, default: 0}
      toleranceParameter: {type: number, exclusiveMinimum: 0, default: 1.0e-10}
      complexityParameter: *cost
      filterType: *filter
    grid:
      percentThreshold: [1, 5, 10]
      toleranceParameter: [1.0e-10, 1.0e-8, 1.0e-6]
      complexityParameter: *costs

  - id: weka/SymmetricalUncertainty
    role: ranker
    outcomes: [class]
    category: Univariate
    description: The information gain of the discretised feature, over the mean entropy of feature and class.
    citation: >-
      Yu and Liu (2003). Feature selection for high-dimensional data: a fast correlation-based filter solution.
      International Conference on Machine Learning
    implementation: {class: weka.attributeSelection.SymmetricalUncertAttributeEval}
