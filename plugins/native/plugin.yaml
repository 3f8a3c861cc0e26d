name: native
contract: 1
description: Linear learners and fast filters, written for this project in NumPy and numba.
missing_packages:
  osx-64: [numba]
algorithms:
  - id: native/blend
    role: learner
    outcomes: [class, survival, regression]
    category: Linear
    description: A calibrated average of ridge models that range from one gene to all, with unpenalised covariates. It needs no tuning, ranker or scaling.
    citation: Hoerl and Kennard (1970). Ridge regression, biased estimation for nonorthogonal problems. Technometrics 12(1)
    method: >-
      A weighted average of ridge regressions, which is itself one linear model: logistic or multinomial for classes,
      Cox's for survival, or least squares for a number. For each assay, 15 members were fitted, at three penalties for
      each of five scalings of the features (standardised; unscaled; by their univariate association with the outcome;
      by a sharper function of it, which leaves the best few; and by their coefficient in the standardised fit). Within
      the training set, 5-fold cross-validation (repeated twice below 150 samples) gave each member a calibration slope
      and a held-out likelihood. Members were averaged with weights proportional to a fixed prior weight times that
      likelihood to the power 0.4, and where there were several assays, each assay's average and their sum were weighted
      likewise. The result was recalibrated on its held-out scores, beside any clinical predictors, and shrunk toward
      the model without molecular features by the same rule of weighting. Clinical predictors were left unpenalised if
      there was at most one for every 10 events, or at most 3. Of more, those chosen by forward selection were
      unpenalised, and the others were penalised as a further assay.
    implementation: blend
    explains: true
    parameters:
      assays:
        description: The assays to use, numbered from 0 in the order of --data. By default, all.
        anyOf: [{type: "null"}, {type: array, items: {type: integer, minimum: 0}}]
        default: null

  - id: native/panel
    role: learner
    outcomes: [class, survival, regression]
    category: Linear
    description: A linear model of a few genes that imitates native/blend. By default it takes the fewest that do about as well as more, at most 20, and none if they show no signal.
    citation: >-
      Piironen, Paasiniemi and Vehtari (2020). Projective inference in high-dimensional problems: prediction and feature
      selection. Electronic Journal of Statistics 14(1)
    method: >-
      A linear model of a few features, chosen by projection predictive selection. On each training set, a reference
      model was fitted first (native/blend, an average of ridge regressions that are weighted by their cross-validated
      likelihood). Features were then added one at a time, each time the one that brought a ridge regression on the
      chosen features closest to the reference model's scores, given any clinical predictors; its penalty drew each
      weight toward 0.6 times the reference model's. In an assay whose samples differ in depth, the weights of two or
      more features were constrained to sum to 0. The reference's ridge regressions and the selection were repeated in
      5-fold cross-validation within the training set (twice below 150 samples), and the held-out scores calibrated the
      panel and shrank it toward the model without molecular features. Unless a size was given, the panel was the
      smallest, of at most 20 features, whose held-out scores had 99% of the best size's squared agreement with the
      reference model's, or explained 90% of the deviance; and it was empty if the held-out log likelihood, averaged
      over the sizes, gained less than 0.75.
    implementation: panel
    explains: true
    parameters:
      size:
        description: The number of genes, or auto to choose it by cross-validation. Covariates do not count.
        anyOf: [{const: auto}, {type: integer, minimum: 1, maximum: 1000}]
        default: auto

  - id: native/glm
    role: learner
    outcomes: [class, survival, regression]
    category: Linear
    description: Plain logistic, Cox or least-squares regression, for a few features such as clinical covariates.
    citation: Nelder and Wedderburn (1972). Generalized linear models. Journal of the Royal Statistical Society A 135(3)
    implementation: glm
    explains: true

  - id: native/ridge_cox
    role: learner
    outcomes: [survival]
    category: Linear
    description: Cox regression with a cross-validated ridge penalty on the genes, unpenalised covariates and Breslow curves.
    citation: >-
      Verweij and van Houwelingen (1994). Penalized likelihood in Cox regression. Statistics in Medicine; Simon,
      Friedman, Hastie and Tibshirani (2011). Regularization paths for Cox's proportional hazards model via coordinate
      descent. Journal of Statistical Software
    differences: Bommert et al. 2022 used cv.glmnet, whose penalties and choice this follows. Survival curves are Breslow's, where theirs rose with the risk.
    implementation: ridge_cox
    explains: true
    parameters:
      penalty:
        description: glmnet's lambda for standardised genes, or cv to choose it by cross-validation.
        anyOf: [{const: cv}, {type: number, minimum: 0.0001, maximum: 1000000000}]
        default: cv
      folds:
        description: Folds of that cross-validation.
        type: integer
        minimum: 3
        maximum: 20
        default: 10

  - id: native/variance
    role: ranker
    outcomes: [class, survival, regression]
    category: Univariate
    description: The variance of each feature, whatever the outcome.
    citation: &bommert >-
      Bommert, Welchowski, Schmid and Rahnenführer (2022). Benchmark of filter methods for feature selection in
      high-dimensional gene expression survival data. Briefings in Bioinformatics
    implementation: variance
    survival:
      check:
        exceptions:
          finds_planted: It ignores the outcome, and a feature that shortens survival need not vary more than the rest.
    regression:
      check:
        exceptions:
          finds_planted: It ignores the outcome, and a feature that raises the outcome need not vary more than the rest.

  - id: native/correlation
    role: ranker
    outcomes: [survival, regression]
    category: Univariate
    description: The absolute Pearson correlation with the outcome; for survival, with the martingale residuals.
    citation: *bommert
    implementation: correlation

  - id: native/cox.score
    role: ranker
    outcomes: [survival]
    category: Univariate
    description: The score test of a Cox model with that feature alone, with Efron's ties.
    citation: Cox (1972). Regression models and life-tables. Journal of the Royal Statistical Society B
    implementation: cox_score

  - id: native/carss
    role: ranker
    outcomes: [survival]
    category: Multivariate
    description: The censoring-weighted correlation with log time, after decorrelating the features.
    citation: >-
      Welchowski, Zuber and Schmid (2019). Correlation-adjusted regression survival scores for high-dimensional variable
      selection. Statistics in Medicine
    differences: Constant features get no score, and a time of 0 counts as half the smallest positive time; the original fails on both.
    implementation: carss

  - id: native/mim
    role: ranker
    outcomes: [class, survival, regression]
    category: Univariate
    description: The mutual information of each binned feature with the outcome.
    citation: >-
      Lewis (1992). Feature selection and feature extraction for text categorization. Workshop on Speech and Natural
      Language
    implementation: mim

  - id: native/mrmr
    role: ranker
    outcomes: [class, survival, regression]
    category: Multivariate
    description: Picks by mutual information with the outcome, less the mean with the features picked so far.
    citation: >-
      Peng, Long and Ding (2005). Feature selection based on mutual information: criteria of max-dependency,
      max-relevance, and min-redundancy. IEEE Transactions on Pattern Analysis and Machine Intelligence
    implementation: mrmr
    greedy: true
    packages: [numba]

  - id: native/jmi
    role: ranker
    outcomes: [class, survival, regression]
    category: Multivariate
    description: Picks by the summed information that a feature, paired with each one picked so far, gives about the outcome.
    citation: >-
      Yang and Moody (1999). Data visualization and feature selection: new algorithms for nongaussian data. Advances in
      Neural Information Processing Systems
    implementation: jmi
    greedy: true
    packages: [numba]

  - id: native/jmim
    role: ranker
    outcomes: [class, survival, regression]
    category: Multivariate
    description: Picks by the least information that a feature, paired with any one picked so far, gives about the outcome.
    citation: &bennasar >-
      Bennasar, Hicks and Setchi (2015). Feature selection using joint mutual information maximisation. Expert Systems
      with Applications
    implementation: jmim
    greedy: true
    packages: [numba]

  - id: native/disr
    role: ranker
    outcomes: [class, survival, regression]
    category: Multivariate
    description: As jmi, with each term divided by the joint entropy of the pair and the outcome.
    citation: >-
      Meyer and Bontempi (2006). On the use of variable complementarity for feature selection in cancer classification.
      Applications of Evolutionary Computing
    implementation: disr
    greedy: true
    packages: [numba]

  - id: native/njmim
    role: ranker
    outcomes: [class, survival, regression]
    category: Multivariate
    description: As jmim, with each term divided by the joint entropy of the pair and the outcome.
    citation: *bennasar
    implementation: njmim
    greedy: true
    packages: [numba]

  - id: native/cmim
    role: ranker
    outcomes: [class, survival, regression]
    category: Multivariate
    description: Picks by the least information that a feature gives about the outcome, alone or given any one picked so far.
    citation: >-
      Fleuret (2004). Fast binary feature selection with conditional mutual information. Journal of Machine Learning
      Research
    implementation: cmim
    greedy: true
    packages: [numba]
