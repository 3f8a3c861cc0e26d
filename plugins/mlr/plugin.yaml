name: mlr
contract: 1
memory_mb: 700
matrix_copies: 10
description: R's mlr3 and the packages that it wraps
stock: mlr3
missing_packages:
  linux-aarch64: &not_on_arm [r-c50, r-earth, r-mlr3proba, r-randomforestsrc, r-rrf]
  osx-arm64: *not_on_arm
# A parameter whose value is null is left to the library, which derives it from the data or from other parameters.
algorithms:
  - id: mlr/C50
    role: learner
    outcomes: [class]
    packages: [r-c50]
    category: Tree- or rule-based
    description: A C5.0 decision tree.
    citation: "Quinlan (1993), C4.5: Programs for Machine Learning, Morgan Kaufmann"
    differences: The axes subset and earlyStopping are dropped, since they act only on categorical features and on boosting.
    implementation: {route: C50}
    parameters:
      winnow: &unset {type: boolean, default: false}
      noGlobalPruning: *unset
      fuzzyThreshold: *unset
      rules: *unset
      trials: {type: integer, minimum: 1, maximum: 100, default: 1}
      CF: {type: number, minimum: 0, maximum: 1, default: 0.25}
      minCases: {type: integer, minimum: 1, default: 2}
    grid:
      winnow: [false, true]
      noGlobalPruning: [false, true]
      fuzzyThreshold: [false, true]
    explains: true

  - id: mlr/coxph
    role: learner
    outcomes: [survival]
    category: Linear discriminant
    description: Cox regression without a penalty, for no more features than there are events.
    citation: Cox (1972). Regression models and life-tables. Journal of the Royal Statistical Society, Series B 34(2)
    implementation: {route: coxph}
    parameters:
      ties: {enum: [efron, breslow], default: efron}
    explains: true

  - id: mlr/ctree
    role: learner
    outcomes: [class, regression]
    category: Tree- or rule-based
    description: A conditional inference tree, which splits only where a permutation test is significant.
    citation: >-
      Hothorn, Hornik and Zeileis (2006). Unbiased recursive partitioning: a conditional inference framework. Journal of
      Computational and Graphical Statistics 15(3)
    differences: testtype is party's Bonferroni, which seldom splits on thousands of genes; ShinyLearner used Teststatistic.
    implementation: {route: ctree}
    parameters:
      teststat: {enum: [quad, max], default: quad}
      testtype: {enum: [Bonferroni, MonteCarlo, Univariate, Teststatistic], default: Bonferroni}
      stump: *unset
      mincriterion: {type: number, minimum: 0, default: 0.95}
      minsplit: {type: integer, minimum: 1, default: 20}
      minbucket: {type: integer, minimum: 1, default: 7}
      maxdepth: {type: integer, minimum: 0, default: 0}
    grid:
      teststat: [quad, max]
      stump: [false, true]

  - id: mlr/earth
    role: learner
    outcomes: [class, regression]
    packages: [r-earth]
    category: Linear discriminant
    description: Multivariate adaptive regression splines; for classes, a logistic model of each against the rest.
    citation: Friedman (1991). Multivariate adaptive regression splines. The Annals of Statistics 19(1)
    changed_defaults: Each class's probability is divided by their sum.
    implementation: {route: earth}
    parameters:
      degree: {type: integer, minimum: 1, maximum: 10, default: 1}
      newvar.penalty: {type: number, minimum: 0, maximum: 100, default: 0.0}
      fast.beta: {type: number, minimum: 0, maximum: 1, default: 1.0}
      pmethod: {enum: [backward, none, forward, seqrep], default: backward}
      nprune: {type: [integer, "null"], minimum: 2, default: null}
    grid:
      degree: [1, 2, 3]
      newvar.penalty: [0.0, 0.01, 0.2]
      fast.beta: [1.0, 0.0]
      pmethod: [backward, none]
    explains: true
    regression: {changed_defaults: ""}

  - id: mlr/gausspr
    role: learner
    outcomes: [class, regression]
    category: Kernel-based
    description: A Gaussian process.
    citation: >-
      Williams and Barber (1998). Bayesian classification with Gaussian processes. IEEE Transactions on Pattern Analysis
      and Machine Intelligence 20(12)
    changed_defaults: Constant features are dropped, since one would turn scaling off for all.
    implementation: {route: gausspr}
    parameters:
      kernel: &kernlab_kernel {enum: [rbfdot, polydot, vanilladot, laplacedot, anovadot], default: rbfdot}
      scaled: &set {type: boolean, default: true}
      tol: {type: number, exclusiveMinimum: 0, default: 0.0005}
    grid:
      kernel: [rbfdot, anovadot, laplacedot]
    shortcut: &kernlab_shortcut
      only: {kernel: [rbfdot, polydot, vanilladot, laplacedot]}
      drops_constants: true
      rules: [{when: {scaled: [true]}, scale: standard, set: {scaled: false}}]

  - id: mlr/glmnet
    role: learner
    outcomes: [class, survival, regression]
    category: Linear discriminant
    description: Logistic, linear or Cox regression with an elastic-net penalty.
    citation: >-
      Friedman, Hastie and Tibshirani (2010). Regularization paths for generalized linear models via coordinate descent.
      Journal of Statistical Software 33(1)
    changed_defaults: The penalty `s` is mlr3's 0.01. The path is continued to reach it.
    implementation: {route: glmnet}
    parameters:
      alpha: &alpha {type: number, minimum: 0, maximum: 1, default: 1.0}
      s:
        description: The penalty, or the rule by which 10-fold cross-validation of the training rows chooses it.
        anyOf: &penalty [{type: number, minimum: 0}, {enum: [lambda.min, lambda.1se]}]
        default: 0.01
      standardize: *set
    grid:
      alpha: [1.0, 0.0, 0.5]
    survival:
      implementation: {route: glmnet_cox}
      changed_defaults: >-
        The penalty is `lambda.min`, not `lambda.1se`, from stratified folds that keep groups together. Covariates are
        not penalised.
      parameters: &glmnet_cross_validated
        alpha: *alpha
        s: {anyOf: *penalty, default: lambda.min}
        standardize: *set
      check: {parameters: {s: 0.01}}
    regression:
      changed_defaults: The penalty is `lambda.min`, not `lambda.1se`, from stratified folds that keep groups together.
      parameters: *glmnet_cross_validated
    explains: true

  - id: mlr/ksvm
    role: learner
    outcomes: [class, regression]
    category: Kernel-based
    description: kernlab's support vector machine, which estimates the width of a radial kernel from the data.
    citation: >-
      Karatzoglou, Smola, Hornik and Zeileis (2004). kernlab, an S4 package for kernel methods in R. Journal of
      Statistical Software 11(9)
    changed_defaults: &calibrated >-
      Probabilities and labels come from the harness's calibration of the decision values. Constant features are dropped,
      since one would turn scaling off for all.
    implementation: {route: ksvm}
    parameters:
      scaled: *set
      kernel: *kernlab_kernel
      C: &cost {type: number, exclusiveMinimum: 0, default: 1.0}
      prob.model:
        description: true takes kernlab's own calibration, which can reverse the probabilities of a small study.
        type: boolean
        default: false
    grid:
      scaled: [true, false]
      kernel: [rbfdot, polydot, vanilladot, laplacedot, anovadot]
      C: [1.0, 0.1, 10.0, 100.0]
    shortcut: *kernlab_shortcut
    regression:
      changed_defaults: &kernel_regression Constant features are dropped, and the outcome is always standardised.
      parameters: {scaled: *set, kernel: *kernlab_kernel, C: *cost, epsilon: &epsilon {type: number, minimum: 0, default: 0.1}}

  - id: mlr/multinom
    role: learner
    outcomes: [class]
    category: Linear discriminant
    description: Multinomial logistic regression, without a penalty unless decay is set.
    citation: Venables and Ripley (2002), Modern Applied Statistics with S, 4th edition, Springer
    differences: Not in the published benchmark.
    changed_defaults: nnet's limit of 1,000 weights is lifted.
    implementation: {route: multinom}
    parameters:
      decay: {type: number, minimum: 0, default: 0.0}
      maxit: {type: integer, minimum: 1, default: 100}
    needs_scaling: true
    explains: true

  - id: mlr/naiveBayes
    role: learner
    outcomes: [class]
    category: Miscellaneous
    description: Naive Bayes with a normal distribution for each feature and class.
    citation: >-
      John and Langley (1995). Estimating continuous distributions in Bayesian classifiers. Conference on Uncertainty in
      Artificial Intelligence
    differences: The axis laplace is dropped, since it has no effect on numeric features.
    changed_defaults: Constant features are dropped, and a class's only sample is given twice.
    implementation: {learner: classif.naive_bayes}

  - id: mlr/randomForest
    role: learner
    outcomes: [class, regression]
    category: Ensemble
    description: Breiman and Cutler's random forest.
    citation: Liaw and Wiener (2002). Classification and regression by randomForest. R News 2(3)
    differences: &no_importance The axis importance is dropped, since it does not change the model.
    implementation: {route: randomForest}
    parameters:
      ntree: &trees {type: integer, minimum: 1, default: 500}
      mtry: &automatic {type: [integer, "null"], minimum: 1, default: null}
      nodesize: &one {type: integer, minimum: 1, default: 1}
      replace: *set
    grid:
      ntree: [500, 1000]
      nodesize: [1, 3, 5]
    explains: true
    regression:
      parameters: {ntree: *trees, mtry: *automatic, nodesize: &five {type: integer, minimum: 1, default: 5}, replace: *set}

  - id: mlr/randomForestSRC
    role: learner
    outcomes: [class, survival, regression]
    packages: [r-randomforestsrc]
    category: Ensemble
    description: A random forest with randomised split points, or a random survival forest.
    citation: >-
      Ishwaran, Kogalur, Blackstone and Lauer (2008). Random survival forests. The Annals of Applied Statistics 2(3)
    differences: >-
      500 trees by default, not 1,000. The library has removed bootstrap=by.node, and the axes importance and proximity
      are dropped, since they do not change the model.
    implementation: {route: rfsrc}
    parameters: &rfsrc
      ntree: *trees
      mtry: *automatic
      nodesize: *one
      nsplit: &nsplit {type: [integer, "null"], minimum: 0, default: null}
      bootstrap: &bootstrap {enum: [by.root, none], default: by.root}
    grid:
      ntree: [1000, 100]
      bootstrap: [by.root, none]
      nodesize: [1, 3, 5]
    check: &fewer_trees {parameters: {ntree: 50}}
    survival:
      implementation: {route: rfsrc_survival}
      changed_defaults: The node size is a tenth of the events, if that is under 15, so that a small study's trees can split.
      parameters:
        ntree: *trees
        mtry: *automatic
        nodesize: *automatic
        nsplit: *nsplit
        bootstrap: *bootstrap
      grid:
        ntree: [1000, 100]
        nodesize: [null, 5, 30]
    regression:
      parameters: &rfsrc_regression {<<: *rfsrc, nodesize: *five}

  - id: mlr/ranger
    role: learner
    outcomes: [class, survival, regression]
    category: Ensemble
    description: A probability, regression or survival forest.
    citation: &ranger >-
      Wright and Ziegler (2017). ranger: a fast implementation of random forests for high dimensional data in C++ and R.
      Journal of Statistical Software 77(1)
    differences: *no_importance
    changed_defaults: Classes get a probability forest. Impurity importance is recorded, which changes no tree.
    implementation: {route: ranger}
    parameters:
      num.trees: *trees
      mtry: *automatic
      min.node.size: *automatic
      max.depth: *automatic
      replace: *set
    grid:
      num.trees: [500, 50]
      replace: [true, false]
    check: &fewer_ranger_trees {parameters: {num.trees: 50}}
    survival:
      implementation: {route: ranger_survival}
    explains: true

  - id: mlr/rpart
    role: learner
    outcomes: [class, regression]
    category: Tree- or rule-based
    description: A CART decision tree.
    citation: Breiman, Friedman, Olshen and Stone (1984), Classification and Regression Trees, Wadsworth
    changed_defaults: "`xval` is 0, which changes no tree."
    implementation: {route: rpart}
    parameters:
      cp: {type: number, minimum: 0, maximum: 1, default: 0.01}
      minsplit: {type: integer, minimum: 1, default: 20}
      minbucket: *automatic
      maxdepth: {type: integer, minimum: 1, maximum: 30, default: 30}
    explains: true

  - id: mlr/RRF
    role: learner
    outcomes: [class, regression]
    packages: [r-rrf]
    category: Ensemble
    description: A regularised random forest, which prefers features that earlier splits have used.
    citation: >-
      Deng and Runger (2012). Feature selection via regularized trees. International Joint Conference on Neural Networks
    differences: coefReg is not varied where flagReg=0, since it then scales every feature's gain alike.
    implementation: {route: RRF}
    parameters:
      ntree: *trees
      mtry: *automatic
      replace: *set
      coefReg: {type: number, exclusiveMinimum: 0, maximum: 1, default: 0.8}
      flagReg: {type: integer, enum: [0, 1], default: 1}
    grid:
      ntree: [500, 50]
      replace: [true, false]
      coefReg: [0.8, 0.9, 0.7]
      flagReg: [1, 0]
    exclude: [{flagReg: 0, coefReg: 0.9}, {flagReg: 0, coefReg: 0.7}]
    explains: true

  - id: mlr/sda
    role: learner
    outcomes: [class]
    category: Linear discriminant
    description: Linear discriminant analysis with shrunken variances and correlations.
    citation: >-
      Ahdesmäki and Strimmer (2010). Feature selection in omics prediction problems using cat scores and false
      nondiscovery rate control. The Annals of Applied Statistics 4(1)
    changed_defaults: Constant features are dropped.
    implementation: {route: sda}
    parameters:
      diagonal: *unset
      lambda: {type: [number, "null"], minimum: 0, maximum: 1, default: null}
    grid:
      diagonal: [false, true]
    explains: true

  - id: mlr/svm
    role: learner
    outcomes: [class, regression]
    category: Kernel-based
    description: LIBSVM's support vector machine, on standardised features by default.
    citation: >-
      Chang and Lin (2011). LIBSVM: a library for support vector machines. ACM Transactions on Intelligent Systems and
      Technology 2(3)
    changed_defaults: *calibrated
    implementation: {route: svm}
    parameters:
      <<: &svm
        scale: *set
        kernel: {enum: [radial, linear, polynomial, sigmoid], default: radial}
        cost: *cost
        gamma: {type: [number, "null"], exclusiveMinimum: 0, default: null}
        degree: {type: integer, minimum: 1, default: 3}
      probability:
        description: true takes LIBSVM's own calibration, which can reverse the probabilities of a small study.
        type: boolean
        default: false
    grid:
      scale: [true, false]
      kernel: [radial, linear, polynomial, sigmoid]
      cost: [1.0, 0.1, 10.0, 100.0]
    exclude: [{kernel: polynomial, scale: true}]
    explains: true
    shortcut:
      drops_constants: true
      rules:
        - {when: {scale: [true]}, scale: standard, set: {scale: false}}
        - {when: {gamma: [null]}, derive: {gamma: 1/features}}
    regression:
      changed_defaults: *kernel_regression
      parameters: {<<: *svm, epsilon: *epsilon}

  - id: mlr/xgboost
    role: learner
    outcomes: [class, survival, regression]
    category: Ensemble
    description: Gradient-boosted trees, with the Cox likelihood for survival.
    citation: &xgboost >-
      Chen and Guestrin (2016). XGBoost: a scalable tree boosting system. ACM SIGKDD Conference on Knowledge Discovery
      and Data Mining
    differences: 100 rounds by default, as in xgboost(); ShinyLearner ran 2.
    implementation: {route: xgboost}
    parameters:
      nrounds: {type: integer, minimum: 1, default: 100}
      eta: {type: number, exclusiveMinimum: 0, maximum: 1, default: 0.3}
      max_depth: {type: integer, minimum: 1, default: 6}
      min_child_weight: {type: number, minimum: 0, default: 1.0}
      subsample: &whole {type: number, exclusiveMinimum: 0, maximum: 1, default: 1.0}
      colsample_bytree: *whole
      lambda: {type: number, minimum: 0, default: 1.0}
    grid:
      nrounds: [2, 10, 50]
    check: {parameters: {nrounds: 10}}
    survival:
      implementation: {route: xgboost_cox}
    explains: true

  - id: mlr/boosting
    role: ranker
    outcomes: [survival, regression]
    category: Multivariate
    description: A feature's share of the split gain in boosted trees; unused features are never selected.
    citation: *xgboost
    only_scored: true
    changed_defaults: >-
      The settings are those of Bommert et al. (2022): 2,000 rounds, `eta` 0.05, depth 10, half of the rows and features
      for each tree, and the exact split search.
    implementation: {route: xgboost_gain, fixed: {tree_method: exact}}
    parameters:
      nrounds: {type: integer, minimum: 1, default: 2000}
      eta: {type: number, exclusiveMinimum: 0, maximum: 1, default: 0.05}
      max_depth: {type: integer, minimum: 1, default: 10}
      subsample: &half {type: number, exclusiveMinimum: 0, maximum: 1, default: 0.5}
      colsample_bytree: *half
    check: {parameters: {nrounds: 50}}

  - id: mlr/cforest.importance
    role: ranker
    outcomes: [class, regression]
    category: Multivariate
    description: Permutation importance in a forest of conditional inference trees.
    citation: >-
      Strobl, Boulesteix, Kneib, Augustin and Zeileis (2008). Conditional variable importance for random forests. BMC
      Bioinformatics 9
    differences: >-
      Importance is unconditional by default, as in party; conditional=true is limited to 500 features, and threshold is
      varied only with it.
    implementation: {route: cforest_importance}
    parameters:
      ntree: *trees
      mtry: {type: integer, minimum: 1, default: 5}
      conditional: *unset
      nperm: *one
      threshold: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1, default: 0.2}
    grid:
      conditional: [true, false]
      nperm: [1, 5]
      threshold: [0.1, 0.5, 0.9]
    exclude:
      - {conditional: false, threshold: 0.1}
      - {conditional: false, threshold: 0.5}
      - {conditional: false, threshold: 0.9}
    check: *fewer_trees

  - id: mlr/impurity
    role: ranker
    outcomes: [survival, regression]
    category: Multivariate
    description: What a feature's splits gain in a forest, as log-rank statistics or as variance, averaged over the trees.
    citation: *ranger
    implementation: {route: ranger_importance, fixed: {importance: impurity}}
    parameters: &ranger_ranker
      num.trees: *trees
      mtry: *automatic
      min.node.size: *automatic
    check: *fewer_ranger_trees

  - id: mlr/kruskal.test
    role: ranker
    outcomes: [class]
    category: Univariate
    description: The Kruskal-Wallis statistic, corrected for ties.
    citation: >-
      Kruskal and Wallis (1952). Use of ranks in one-criterion variance analysis. Journal of the American Statistical
      Association 47(260)
    implementation: {route: kruskal}

  - id: mlr/permutation
    role: ranker
    outcomes: [survival, regression]
    category: Multivariate
    description: The out-of-bag concordance or accuracy that a forest loses when a feature is shuffled.
    citation: *ranger
    implementation: {route: ranger_importance, fixed: {importance: permutation}}
    parameters: *ranger_ranker
    check: *fewer_ranger_trees

  - id: mlr/randomForestSRC.rfsrc
    role: ranker
    outcomes: [class, regression]
    packages: [r-randomforestsrc]
    category: Multivariate
    description: The out-of-bag accuracy that a random forest loses when a feature is shuffled.
    citation: >-
      Ishwaran (2007). Variable importance in binary regression trees and forests. Electronic Journal of Statistics 1
    differences: 500 trees by default, not 1,000. bootstrap=none is dropped, since it leaves no out-of-bag rows to score.
    changed_defaults: "`importance` is permute, not anti."
    implementation: {route: rfsrc_importance}
    parameters: &rfsrc_importance
      ntree: *trees
      mtry: *automatic
      nodesize: *one
      importance: {enum: [permute, anti, random], default: permute}
    grid: &rfsrc_ranker_grid
      ntree: [1000, 100]
      nodesize: [1, 3, 5]
    check: *fewer_trees
    regression:
      parameters: {<<: *rfsrc_importance, nodesize: *five}

  - id: mlr/randomForestSRC.var.select
    role: ranker
    outcomes: [class, regression]
    packages: [r-randomforestsrc]
    category: Multivariate
    description: How near to the root a random forest first splits on a feature (its mean minimal depth, negated).
    citation: >-
      Ishwaran, Kogalur, Gorodeski, Minn and Lauer (2010). High-dimensional variable selection for survival data.
      Journal of the American Statistical Association 105(489)
    differences: >-
      The library has removed var.select, so the depths are those of max.subtree on a default forest of 500 trees. The axis
      conservative is dropped, since it moved only a cut-off and not the order.
    implementation: {route: minimal_depth}
    parameters: *rfsrc
    grid: *rfsrc_ranker_grid
    check: *fewer_trees
    regression: {parameters: *rfsrc_regression}
