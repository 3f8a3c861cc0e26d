# The keys of an entry's `implementation`:
#   class, arguments       The estimator's import path and fixed arguments. A mapping with a `class` becomes an estimator.
#   choices                For a parameter, what each of its names stands for.
#   one_vs_rest_if         Parameter values under which three or more classes need OneVsRestClassifier.
#   nothing_to_learn       Part of the error with which it refuses uninformative features. The model is then the class
#                          frequencies, with a warning.
#   moves_boundary         Calibration may move the boundary between classes.
#   iterations_per_sample  A null `max_iter` becomes this many for each training sample.
#   seeded_folds           Its `cv` always gets the SDK's folds. Otherwise it gets them only where samples have groups.
#   ridge_penalties        `alphas` follow the size of the data.
#   method                 For rankers: `correlation`; `score`, with a `function` of (X, y); or `importance`, `eliminate`
#                          or `forward`, with a `class`.
name: sklearn
contract: 1
description: scikit-learn
stock: sklearn
algorithms:
  - id: sklearn/adaboost
    role: learner
    outcomes: [class, regression]
    category: Ensemble
    description: AdaBoost, which refits a weak learner with more weight on the samples that it got wrong.
    citation: Zhu, Zou, Rosset and Hastie (2009). Multi-class AdaBoost. Statistics and Its Interface 2(3)
    differences: The default base learner is a stump, not an unpruned tree. The `algorithm` axis is gone with SAMME.R.
    implementation:
      class: sklearn.ensemble.AdaBoostClassifier
      nothing_to_learn: worse than random
      choices:
        estimator:
          stump: null
          tree: {class: sklearn.tree.DecisionTreeClassifier}
          logistic_regression: {class: sklearn.linear_model.LogisticRegression}
    parameters:
      estimator: {enum: [stump, tree, logistic_regression], default: stump}
      n_estimators: {type: integer, minimum: 1, default: 50}
      learning_rate: &positive_one {type: number, exclusiveMinimum: 0, default: 1.0}
    grid:
      estimator: [stump, tree, logistic_regression]
      n_estimators: [50, 1000]
    check: &few_trees {parameters: {n_estimators: 15}}
    regression:
      implementation: {class: sklearn.ensemble.AdaBoostRegressor}
      parameters:
        n_estimators: {type: integer, minimum: 1, default: 50}
        learning_rate: *positive_one
        loss: {enum: [linear, square, exponential], default: linear}
      grid: {n_estimators: [50, 200], loss: [linear, exponential]}

  - id: sklearn/decision_tree
    role: learner
    outcomes: [class, regression]
    category: Tree- or rule-based
    description: One decision tree (CART).
    citation: Breiman, Friedman, Olshen and Stone (1984), Classification and Regression Trees, Wadsworth
    implementation: {class: sklearn.tree.DecisionTreeClassifier}
    parameters:
      criterion: &criterion {enum: [gini, entropy, log_loss], default: gini}
      splitter: &splitter {enum: [best, random], default: best}
      max_depth: &max_depth {type: [integer, "null"], minimum: 1, default: null}
      min_samples_split: &min_samples_split {type: integer, minimum: 2, default: 2}
      min_samples_leaf: &min_samples_leaf {type: integer, minimum: 1, default: 1}
      max_leaf_nodes: &max_leaf_nodes {type: [integer, "null"], minimum: 2, default: null}
      ccp_alpha: {type: number, minimum: 0, default: 0.0}
      class_weight: &class_weight {enum: [null, balanced], default: null}
    grid:
      criterion: [gini, entropy]
      splitter: [best, random]
      min_samples_split: [2, 4]
      min_samples_leaf: [1, 3, 5]
      max_leaf_nodes: [null, 5]
      class_weight: [null, balanced]
    explains: true
    regression:
      implementation: {class: sklearn.tree.DecisionTreeRegressor}
      parameters:
        splitter: *splitter
        max_depth: *max_depth
        min_samples_split: *min_samples_split
        min_samples_leaf: *min_samples_leaf
        max_leaf_nodes: *max_leaf_nodes
      grid: {splitter: [best, random], min_samples_leaf: [1, 3, 5], max_leaf_nodes: [null, 5]}

  - id: sklearn/elastic_net
    role: learner
    outcomes: [regression]
    category: Linear
    description: Linear regression with L1 and L2 penalties, whose strength is chosen by cross-validation.
    citation: >-
      Zou and Hastie (2005). Regularization and variable selection via the elastic net. Journal of the Royal
      Statistical Society B 67(2)
    changed_defaults: >-
      The outcome is standardised, so that its unit does not matter. For speed, the path has 30 penalties down to 1% of
      the largest, not 100 down to 0.1%, and `tol` is 0.001.
    implementation: {class: sklearn.linear_model.ElasticNetCV, seeded_folds: true}
    needs_scaling: true
    explains: true
    parameters:
      l1_ratio: {description: 1 is the lasso., type: number, exclusiveMinimum: 0, maximum: 1, default: 0.5}
      alphas: {description: How many penalties are tried., type: integer, minimum: 2, default: 30}
      eps: {description: The smallest penalty over the largest., type: number, exclusiveMinimum: 0, default: 0.01}
      cv: {type: integer, minimum: 2, default: 5}
      tol: {type: number, minimum: 0, default: 0.001}
      max_iter: {type: integer, minimum: 1, default: 1000}
      standardize_outcome: &standardize_outcome {type: boolean, default: true}
    grid: {l1_ratio: [0.5, 0.1, 0.9, 1.0]}

  - id: sklearn/extra_trees
    role: learner
    outcomes: [class, regression]
    category: Ensemble
    description: A forest of trees whose cut points are drawn at random.
    citation: Geurts, Ernst and Wehenkel (2006). Extremely randomized trees. Machine Learning 63(1)
    differences: >-
      Defaults are 100 trees, no bootstrap and the square root of the features at each split, not 50, bootstrap and
      all. The `oob_score` axis is dropped, as it cannot change the model.
    implementation: {class: sklearn.ensemble.ExtraTreesClassifier}
    parameters:
      n_estimators: &hundred {type: integer, minimum: 1, default: 100}
      criterion: *criterion
      bootstrap: {type: boolean, default: false}
      max_features: &max_features
        description: Features tried at a split; a count, a share below 1, or null for all.
        anyOf:
          - {enum: [sqrt, log2, null]}
          - {type: integer, minimum: 1}
          - {type: number, exclusiveMinimum: 0, maximum: 1}
        default: sqrt
      max_depth: *max_depth
      min_samples_split: *min_samples_split
      min_samples_leaf: *min_samples_leaf
      class_weight: *class_weight
    grid: &forest_grid
      n_estimators: [50, 1000]
      criterion: [gini, entropy]
      bootstrap: [true, false]
      class_weight: [null, balanced]
    check: *few_trees
    explains: true
    regression:
      implementation: {class: sklearn.ensemble.ExtraTreesRegressor}
      parameters: &regression_forest
        n_estimators: *hundred
        bootstrap: {type: boolean, default: false}
        max_features: {<<: *max_features, default: null}
        max_depth: *max_depth
        min_samples_split: *min_samples_split
        min_samples_leaf: *min_samples_leaf
      grid: &regression_forest_grid {max_features: [null, 0.33, sqrt], min_samples_leaf: [1, 5]}

  - id: sklearn/gradient_boosting
    role: learner
    outcomes: [class, regression]
    category: Ensemble
    description: Shallow regression trees, each fitted to the gradient of the loss.
    citation: >-
      Friedman (2001). Greedy function approximation: a gradient boosting machine. Annals of Statistics 29(5)
    differences: The default is 100 trees, not 50. The `criterion` axis is dropped, as scikit-learn has retired it.
    implementation: {class: sklearn.ensemble.GradientBoostingClassifier}
    parameters:
      n_estimators: *hundred
      learning_rate: {type: number, exclusiveMinimum: 0, default: 0.1}
      max_depth: {type: [integer, "null"], minimum: 1, default: 3}
      subsample: {type: number, exclusiveMinimum: 0, maximum: 1, default: 1.0}
      max_features: {<<: *max_features, default: null}
      min_samples_leaf: *min_samples_leaf
    grid: {n_estimators: [50, 1000]}
    check: *few_trees
    explains: true
    regression:
      implementation: {class: sklearn.ensemble.GradientBoostingRegressor}

  - id: sklearn/knn
    role: learner
    outcomes: [class, regression]
    category: Miscellaneous
    description: A vote among the nearest training samples.
    citation: >-
      Cover and Hart (1967). Nearest neighbor pattern classification. IEEE Transactions on Information Theory 13(1)
    differences: Defaults are 5 neighbours and Euclidean distance, not 1 and Manhattan.
    implementation: {class: sklearn.neighbors.KNeighborsClassifier}
    parameters:
      n_neighbors: &n_neighbors {type: integer, minimum: 1, default: 5}
      weights: {enum: [uniform, distance], default: uniform}
      p: {description: The power of the Minkowski distance., type: number, minimum: 1, default: 2}
    grid:
      n_neighbors: [1, 5, 10]
      weights: [uniform, distance]
      p: [1, 2]
    shortcut: {only: {p: [2]}}
    regression:
      implementation: {class: sklearn.neighbors.KNeighborsRegressor}

  - id: sklearn/lda
    role: learner
    outcomes: [class]
    category: Linear discriminant
    description: Linear discriminant analysis, solved by singular value decomposition.
    citation: Fisher (1936). The use of multiple measurements in taxonomic problems. Annals of Eugenics 7(2)
    implementation:
      class: sklearn.discriminant_analysis.LinearDiscriminantAnalysis
      # It ignores features that vary within no class, and stumbles when that leaves none.
      nothing_to_learn: index 0 is out of bounds for axis 0 with size 0
    parameters:
      tol: {type: number, minimum: 0, default: 0.0001}
    grid: {tol: [0.0001, 0.00001, 0.001]}
    explains: true

  - id: sklearn/logistic_regression
    role: learner
    outcomes: [class]
    category: Kernel-based
    description: Logistic regression with an L2 penalty.
    citation: Cox (1958). The regression analysis of binary sequences. Journal of the Royal Statistical Society B 20(2)
    differences: >-
      The default solver is lbfgs, not liblinear. Several classes get one multinomial model; only liblinear is still
      fitted one against the rest.
    changed_defaults: "`max_iter` is 1,000, since 100 iterations often stop short on thousands of genes."
    implementation:
      class: sklearn.linear_model.LogisticRegression
      one_vs_rest_if: {solver: liblinear}
    parameters:
      C: *positive_one
      l1_ratio:
        description: 0 is ridge; 1 is the lasso and needs liblinear or saga; values between need saga.
        type: number
        minimum: 0
        maximum: 1
        default: 0.0
      solver: {enum: [lbfgs, liblinear, newton-cg, sag, saga], default: lbfgs}
      max_iter: {type: integer, minimum: 1, default: 1000}
      tol: {type: number, minimum: 0, default: 0.0001}
      class_weight: *class_weight
    grid:
      C: &costs [1.0, 0.1, 10.0, 100.0]
      class_weight: [null, balanced]
      solver: [liblinear, newton-cg, lbfgs, sag]
    explains: true
    # The other solvers stop by the largest single gradient, which depends on the basis.
    shortcut: {only: {solver: [liblinear, sag], l1_ratio: [0]}}

  - id: sklearn/multilayer_perceptron
    role: learner
    outcomes: [class, regression]
    category: Artificial neural network
    description: A feed-forward network, by default with one hidden layer of 100 units.
    citation: Rumelhart, Hinton and Williams (1986). Learning representations by back-propagating errors. Nature 323
    implementation: {class: sklearn.neural_network.MLPClassifier}
    parameters: &perceptron
      hidden_layer_sizes: {type: array, minItems: 1, items: {type: integer, minimum: 1}, default: [100]}
      activation: {enum: [relu, identity, logistic, tanh], default: relu}
      solver: {enum: [adam, lbfgs, sgd], default: adam}
      alpha: {type: number, minimum: 0, default: 0.0001}
      learning_rate_init: {type: number, exclusiveMinimum: 0, default: 0.001}
      max_iter: {type: integer, minimum: 1, default: 200}
    grid:
      hidden_layer_sizes: [[100], [500]]
      activation: [relu, identity, logistic, tanh]
      solver: [adam, lbfgs, sgd]
    needs_scaling: true
    regression:
      implementation: {class: sklearn.neural_network.MLPRegressor}
      changed_defaults: The outcome is standardised, and the solver is lbfgs, since adam's first steps overshoot on wide data.
      parameters:
        <<: *perceptron
        solver: {enum: [lbfgs, adam, sgd], default: lbfgs}
        standardize_outcome: *standardize_outcome
      grid: {alpha: [0.0001, 1.0, 10.0], activation: [relu, tanh]}

  - id: sklearn/random_forest
    role: learner
    outcomes: [class, regression]
    category: Ensemble
    description: A forest of trees, each grown on a bootstrap sample with random features at each split.
    citation: Breiman (2001). Random forests. Machine Learning 45(1)
    differences: The default is 100 trees, not 50. The `oob_score` axis is dropped, as it cannot change the model.
    implementation: {class: sklearn.ensemble.RandomForestClassifier}
    parameters:
      n_estimators: *hundred
      criterion: *criterion
      bootstrap: {type: boolean, default: true}
      max_features: *max_features
      max_depth: *max_depth
      min_samples_split: *min_samples_split
      min_samples_leaf: *min_samples_leaf
      class_weight: *class_weight
    grid: *forest_grid
    check: *few_trees
    explains: true
    regression:
      implementation: {class: sklearn.ensemble.RandomForestRegressor}
      parameters: {<<: *regression_forest, bootstrap: {type: boolean, default: true}}
      grid: *regression_forest_grid

  - id: sklearn/ridge
    role: learner
    outcomes: [regression]
    category: Linear
    description: Linear regression with an L2 penalty, chosen by leaving out one sample at a time.
    citation: "Hoerl and Kennard (1970). Ridge regression: biased estimation for nonorthogonal problems. Technometrics 12(1)"
    changed_defaults: It tries 33 penalties that follow the data's size, not 0.1, 1 and 10.
    implementation: {class: sklearn.linear_model.RidgeCV, ridge_penalties: true}
    explains: true

  - id: sklearn/sgd
    role: learner
    outcomes: [class]
    category: Linear discriminant
    description: A linear model fitted by stochastic gradient descent, with a loss that gives probabilities.
    citation: >-
      Zhang (2004). Solving large scale linear prediction problems using stochastic gradient descent algorithms.
      International Conference on Machine Learning
    differences: By default it runs until the loss settles, not for 5 epochs. The `n_iter` axis is now `max_iter`.
    implementation: {class: sklearn.linear_model.SGDClassifier}
    parameters:
      loss: {enum: [modified_huber, log_loss], default: modified_huber}
      penalty: {enum: [l2, l1, elasticnet, null], default: l2}
      alpha: {type: number, exclusiveMinimum: 0, default: 0.0001}
      l1_ratio: {type: number, minimum: 0, maximum: 1, default: 0.15}
      max_iter: {type: integer, minimum: 1, default: 1000}
      class_weight: *class_weight
    grid:
      penalty: [l2, l1, elasticnet]
      alpha: [0.0001, 0.00001, 0.001]
      max_iter: [5, 50]
      class_weight: [null, balanced]
    changed_defaults: The loss is modified_huber, since hinge gives no probabilities.
    needs_scaling: true
    explains: true

  - id: sklearn/svm
    role: learner
    outcomes: [class, regression]
    category: Kernel-based
    description: A support vector machine (LIBSVM).
    citation: >-
      Chang and Lin (2011). LIBSVM: a library for support vector machines. ACM Transactions on Intelligent Systems and
      Technology 2(3)
    differences: The default `gamma` is scale, not auto.
    changed_defaults: >-
      Probabilities and labels come from the harness's calibration of the decision values. `max_iter` has a limit.
    implementation:
      class: sklearn.svm.SVC
      arguments: {decision_function_shape: ovo}
      moves_boundary: true
      iterations_per_sample: 1000
    parameters:
      <<: &svm
        C: *positive_one
        kernel: &kernel {enum: [rbf, linear, poly, sigmoid], default: rbf}
        gamma:
          anyOf: [{enum: [scale, auto]}, {type: number, exclusiveMinimum: 0}]
          default: scale
        degree: {type: integer, minimum: 1, default: 3}
        coef0: {type: number, default: 0.0}
        max_iter:
          description: null is 1,000 for each training sample, and -1 is no limit.
          type: [integer, "null"]
          minimum: -1
          not: {const: 0}
          default: null
      class_weight: *class_weight
      probability:
        description: true takes LIBSVM's own calibration, whose unstratified folds can reverse the probabilities.
        type: boolean
        default: false
    grid:
      C: *costs
      kernel: [rbf, linear, poly, sigmoid]
      class_weight: [null, balanced]
    explains: true
    shortcut:
      rules:
        - {when: {gamma: [scale]}, derive: {gamma: 1/(features*variance)}}
        - {when: {gamma: [auto]}, derive: {gamma: 1/features}}
    regression:
      implementation: {class: sklearn.svm.SVR, iterations_per_sample: 1000}
      changed_defaults: The outcome is standardised, as the defaults of `C` and `epsilon` assume. `max_iter` has a limit.
      parameters:
        <<: *svm
        epsilon: {type: number, minimum: 0, default: 0.1}
        standardize_outcome: *standardize_outcome
      grid: {C: *costs, kernel: [rbf, linear, poly, sigmoid]}

  - id: sklearn/anova
    role: ranker
    outcomes: [class]
    category: Univariate
    description: The F statistic of a one-way analysis of variance.
    citation: Fisher (1925), Statistical Methods for Research Workers, Oliver and Boyd
    differences: Ranks by F, not by its p-value; the order is the same, but F does not underflow into ties.
    implementation: {method: score, function: sklearn.feature_selection.f_classif}

  - id: sklearn/mutual_info
    role: ranker
    outcomes: [class, regression]
    category: Univariate
    description: Mutual information with the outcome, estimated from nearest neighbours.
    citation: Ross (2014). Mutual information between discrete and continuous data sets. PLoS ONE 9(2)
    implementation: {method: score, function: sklearn.feature_selection.mutual_info_classif}
    parameters:
      n_neighbors: {type: integer, minimum: 1, default: 3}
    grid: {n_neighbors: [3, 1, 5, 10]}
    regression:
      implementation: {method: score, function: sklearn.feature_selection.mutual_info_regression}

  - id: sklearn/correlation
    role: ranker
    outcomes: [regression]
    category: Univariate
    description: The size of Pearson's correlation with the outcome.
    citation: Pearson (1895). Note on regression and inheritance in the case of two parents. Proceedings of the Royal Society of London 58
    implementation: {method: correlation}

  - id: sklearn/forest_importance
    role: ranker
    outcomes: [class, regression]
    category: Multivariate
    description: The impurity importance of one random forest.
    citation: Breiman (2001). Random forests. Machine Learning 45(1)
    changed_defaults: 500 trees, not 100, so that more genes get a score.
    implementation: {method: importance, class: sklearn.ensemble.RandomForestClassifier}
    parameters:
      n_estimators: {type: integer, minimum: 1, default: 500}
      max_features: *max_features
    check: {parameters: {n_estimators: 25}}
    regression:
      implementation: {method: importance, class: sklearn.ensemble.RandomForestRegressor}
      changed_defaults: 500 trees, not 100, each split trying the square root of the features, not all.

  - id: sklearn/random_forest_rfe
    role: ranker
    outcomes: [class]
    category: Multivariate
    description: Recursive elimination by a random forest's impurity importance.
    citation: >-
      Granitto, Furlanello, Biasioli and Gasperi (2006). Recursive feature elimination with random forest for PTR-MS
      analysis of agroindustrial products. Chemometrics and Intelligent Laboratory Systems 83(2)
    differences: &by_weight Features that leave in the same round are ordered by their weight, not by name.
    changed_defaults: Each round drops a tenth of the features, not one.
    implementation: {method: eliminate, class: sklearn.ensemble.RandomForestClassifier}
    parameters:
      step: &step
        description: The share of the original features that each round drops.
        type: number
        exclusiveMinimum: 0
        exclusiveMaximum: 1
        default: 0.1
      n_estimators: *hundred
    grid: &steps {step: [0.1, 0.02, 0.05, 0.2]}
    check: {parameters: {n_estimators: 25, step: 0.34}}

  - id: sklearn/svm_rfe
    role: ranker
    outcomes: [class]
    category: Multivariate
    description: Recursive elimination by the squared weights of a linear support vector machine.
    citation: >-
      Guyon, Weston, Barnhill and Vapnik (2002). Gene selection for cancer classification using support vector machines.
      Machine Learning 46
    differences: *by_weight
    changed_defaults: Each round drops a tenth of the features, not one; `max_iter` is a million, not unlimited.
    implementation: {method: eliminate, class: sklearn.svm.SVC, arguments: {kernel: linear}}
    parameters:
      step: *step
      C: *positive_one
      max_iter:
        description: Without a limit, the last rounds on unscaled values can take hours.
        type: integer
        minimum: 1
        default: 1000000
    grid: *steps

  - id: sklearn/forward_knn
    role: ranker
    outcomes: [class]
    category: Wrapper
    description: Forward selection by the cross-validated AUROC of nearest neighbours, from a univariate shortlist.
    citation: &kohavi Kohavi and John (1997). Wrappers for feature subset selection. Artificial Intelligence 97
    differences: &shortlisted Searches a shortlist and stops at `max_features`; the other features follow by F statistic.
    greedy: true
    implementation: {method: forward, class: sklearn.neighbors.KNeighborsClassifier}
    parameters:
      shortlist: &shortlist
        description: How many features, the best by F statistic, are candidates.
        type: integer
        minimum: 1
        default: 50
      max_features: &most_picks
        description: How many are picked by cross-validation.
        type: integer
        minimum: 1
        default: 10
      folds: &folds {type: integer, minimum: 2, default: 5}
      n_neighbors: *n_neighbors
    check: &short_search {parameters: {shortlist: 6, max_features: 3, folds: 3}}

  - id: sklearn/forward_svm
    role: ranker
    outcomes: [class]
    category: Wrapper
    description: Forward selection by the cross-validated AUROC of a support vector machine, from a univariate shortlist.
    citation: *kohavi
    differences: *shortlisted
    greedy: true
    implementation: {method: forward, class: sklearn.svm.SVC}
    parameters:
      shortlist: *shortlist
      max_features: *most_picks
      folds: *folds
      C: *positive_one
      kernel: *kernel
    check: *short_search
