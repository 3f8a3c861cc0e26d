# The cheapest direct call of each package, for r_routes.py.
# Rscript r_routes.R FOLDER NAME prints the CPU seconds of one call, on the data that r_routes.py wrote to FOLDER.

arguments <- commandArgs(TRUE)
outcomes <- read.csv(file.path(arguments[1], "outcomes.csv"))
path <- file.path(arguments[1], "values.bin")
values <- matrix(readBin(path, "double", file.size(path) / 8), nrow(outcomes))
colnames(values) <- sprintf("f%05d", seq_len(ncol(values)))

sample_of <- function(x, y) {
  responses <- party::initVariableFrame(data.frame(y), response = TRUE)
  new("LearningSample",
    inputs = party::initVariableFrame(x), responses = responses,
    weights = rep(1, nrow(x)), nobs = nrow(x), ninputs = ncol(x)
  )
}
booster <- function(x, label, rounds, ...) {
  xgboost::xgb.train(list(nthread = 1, ...), xgboost::xgb.DMatrix(x, label = label, nthread = 1), rounds)
}
signed <- function(s) ifelse(s[, "status"], s[, "time"], -s[, "time"])
survival_forest <- function(x, s, ...) ranger::ranger(x = x, y = s, num.threads = 1, verbose = FALSE, ...)

# x and z are the training and the test rows, y the classes, s the survival outcome.
calls <- alist(
  C50 = predict(C50::C5.0(x, y), z, type = "prob"),
  ctree = {
    tree <- party:::ctreefit(sample_of(x, y), party::ctree_control())
    tree@predict_response(party::initVariableFrame(z), type = "prob")
  },
  earth = predict(earth::earth(x, y == 1, glm = list(family = binomial), Use.beta.cache = FALSE), z, type = "response"),
  gausspr = kernlab::predict(kernlab::gausspr(x, y), z, type = "probabilities"),
  glmnet = predict(glmnet::glmnet(x, y, "binomial"), z, s = 0.01, type = "response"),
  kknn = {
    spreads <- apply(x, 2, sd)
    frame <- function(values) data.frame(x = I(t(t(values) / spreads)))
    kknn::kknn(structure(terms(y ~ x), order = ncol(x)), cbind(frame(x), y), frame(z), scale = FALSE)
  },
  ksvm = kernlab::predict(kernlab::ksvm(x, y, prob.model = TRUE), z, type = "probabilities"),
  mlp = predict(RSNNS::mlp(x, RSNNS::decodeClassLabels(y)), z),
  multinom = predict(nnet::multinom(y ~ x, MaxNWts = 1e6, trace = FALSE), data.frame(x = I(z)), type = "probs"),
  naiveBayes = predict(e1071::naiveBayes(x, y), z, type = "raw"),
  randomForest = predict(randomForest::randomForest(x, y), z, type = "prob"),
  randomForestSRC = predict(randomForestSRC::rfsrc(y ~ ., data.frame(x, y)), as.data.frame(z)),
  ranger = predict(ranger::ranger(x = x, y = y, probability = TRUE, num.threads = 1), z, num.threads = 1),
  rpart = predict(rpart::rpart(y ~ x, xval = 0), data.frame(x = I(z))),
  RRF = predict(RRF::RRF(x, y), z, type = "prob"),
  sda = predict(sda::sda(x, y, verbose = FALSE), z, verbose = FALSE),
  svm = predict(e1071::svm(x, y, probability = TRUE, fitted = FALSE), z, probability = TRUE),
  xgboost = predict(booster(x, y == 1, 100, objective = "binary:logistic"), z),
  cforest.importance = {
    forest <- party:::cforestfit(sample_of(x, y), party::cforest_unbiased())
    forest@data@get <- function(...) x
    party::varimp(forest)
  },
  kruskal.test = apply(x, 2, function(column) kruskal.test(column, y)$statistic),
  randomForestSRC.rfsrc = {
    forest <- randomForestSRC::rfsrc(y ~ ., data.frame(x, y))
    randomForestSRC::vimp(forest, colnames(x)[unique(forest$forest$nativeArray$parmID)], importance = "permute")
  },
  randomForestSRC.var.select = randomForestSRC::rfsrc(y ~ ., data.frame(x, y)), # the forest alone
  `glmnet:survival` = predict(glmnet::cv.glmnet(x, s, family = "cox"), z, s = "lambda.min"),
  `randomForestSRC:survival` = {
    forest <- randomForestSRC::rfsrc(Surv(time, status) ~ ., data.frame(x, time = s[, "time"], status = s[, "status"]))
    predict(forest, as.data.frame(z))
  },
  `ranger:survival` = predict(survival_forest(x, s), z, num.threads = 1),
  `xgboost:survival` = predict(booster(x, signed(s), 100, objective = "survival:cox"), z),
  `impurity:survival` = survival_forest(x, s, importance = "impurity"),
  `permutation:survival` = survival_forest(x, s, importance = "permutation"),
  `boosting:survival` = xgboost::xgb.importance(booster(x, signed(s), 2000,
    objective = "survival:cox", eta = 0.05, max_depth = 10, subsample = 0.5, colsample_bytree = 0.5,
    tree_method = "exact"
  ))
)

seconds <- function(columns) {
  rows <- outcomes$train == 1
  data <- list(x = values[rows, columns], z = values[!rows, columns], y = factor(outcomes$class[rows]))
  if (endsWith(arguments[2], ":survival")) data$s <- survival::Surv(outcomes$time[rows], outcomes$event[rows])
  set.seed(1)
  sum(system.time(capture.output(invisible(eval(calls[[arguments[2]]], data))))[1:2])
}

invisible(seconds(1:10)) # loads the package
cat(seconds(seq_len(ncol(values))))
