# The five analyses of Piccolo et al. 2022, on the bundled data. To use your own, replace the tasks.
#
#   harness run examples/piccolo2022.yaml --dry-run
#
# In full this takes hundreds of core-hours. For a laptop, shorten the two lists below.
version: 1
# The paper's data came normalised, and its learners got them as they were.
normalize: none
scale: none
seed: 1
resampling: {iterations: 50, inner_iterations: 5}

tasks:
  bcr_abl:
    data: data/all/expression.tsv.gz
    clinical: data/all/clinical.tsv
    target: mol.biol
    keep: {lineage: [B], mol.biol: [BCR/ABL, NEG]}
    covariates: [age, sex]
  relapse:
    data: data/all/expression.tsv.gz
    clinical: data/all/clinical.tsv
    target: relapse
    covariates: [age, sex, kinet]

analyses:
  genes:
    predictors: genes
    algorithms: &classifiers
      [keras/dnn, keras/snn, mlr/C50, mlr/ctree, mlr/earth, mlr/gausspr, mlr/glmnet, mlr/h2o.deeplearning,
       mlr/h2o.gbm, mlr/h2o.randomForest, mlr/kknn, mlr/ksvm, mlr/mlp, mlr/naiveBayes, mlr/randomForest,
       mlr/randomForestSRC, mlr/ranger, mlr/rpart, mlr/RRF, mlr/sda, mlr/svm, mlr/xgboost, sklearn/adaboost,
       sklearn/decision_tree, sklearn/extra_trees, sklearn/gradient_boosting, sklearn/knn, sklearn/lda,
       sklearn/logistic_regression, sklearn/multilayer_perceptron, sklearn/random_forest, sklearn/sgd, sklearn/svm,
       weka/Bagging, weka/BayesNet, weka/DecisionTable, weka/HoeffdingTree, weka/HyperPipes, weka/J48, weka/JRip,
       weka/LibLINEAR, weka/LibSVM, weka/NaiveBayes, weka/OneR, weka/RandomForest, weka/RandomTree, weka/RBFNetwork,
       weka/REPTree, weka/SimpleLogistic, weka/SMO, weka/VFI, weka/ZeroR]
  clinical: {predictors: clinical, algorithms: *classifiers}
  both: {predictors: both, algorithms: *classifiers}
  tuned: {predictors: both, algorithms: *classifiers, tune: true, iterations: 5}
  selected:
    predictors: both
    algorithms: *classifiers
    rankers:
      [mlr/cforest.importance, mlr/kruskal.test, mlr/randomForestSRC.rfsrc, mlr/randomForestSRC.var.select,
       sklearn/mutual_info, sklearn/random_forest_rfe, sklearn/svm_rfe, weka/Correlation, weka/GainRatio,
       weka/InfoGain, weka/OneR, weka/ReliefF, weka/SVMRFE, weka/SymmetricalUncertainty]
    num_features: [1, 10, 100, 1000, 10000]
    iterations: 5

# The side studies, which tune a ranker's own parameters and select by wrapper:
#
#  tuned_ranker:
#    algorithms: [sklearn/svm]
#    rankers: [sklearn/mutual_info]
#    ranker_param: {sklearn/mutual_info: {n_neighbors: [3, 1, 5, 10]}}
#    iterations: 5
#  wrapper: {algorithms: [sklearn/svm], rankers: ['sklearn/forward_*'], num_features: [1, 5, 10], iterations: 5}
