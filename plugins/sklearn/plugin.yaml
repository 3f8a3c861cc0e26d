name: sklearn
contract: 1
description: scikit-learn
algorithms:
  - id: sklearn/logistic_regression
    role: learner
    outcomes: [class]
    description: Logistic regression with an L2 penalty.
    implementation: {class: sklearn.linear_model.LogisticRegression}
    parameters:
      C: {type: number, exclusiveMinimum: 0, default: 1.0}
    grid: {C: [1.0, 0.1, 10.0, 100.0]}
  - id: sklearn/anova
    role: ranker
    outcomes: [class]
    description: The F statistic of a one-way analysis of variance.
    implementation: {class: sklearn.feature_selection.f_classif}
