# What stock mlr3 learners and the packages' usual formula calls give on narrow data. Shares no code with the plugins.
# Rscript mlr_oracle.R FOLDER PLUGIN reads the tables that test_mlr.py wrote there, and writes one for each case.

arguments <- commandArgs(TRUE)
setwd(arguments[1])
train <- read.csv("train.csv")
test <- read.csv("test.csv")
times <- scan("times.csv", quiet = TRUE)
features <- train[names(test)]
x <- as.matrix(features)

case <- function(name, answer) {
  set.seed(7)
  write.table(unclass(answer), paste0(name, ".out"), row.names = FALSE, col.names = FALSE)
}

with_classes <- function(count) cbind(features, y = factor(train[[paste0("y", count)]]))
with_number <- cbind(features, y = train$number)

r44_cases <- function() {
  for (count in 2:3) {
    data <- with_classes(count)
    case(paste0("kknn-", count), kknn::kknn(y ~ ., data, test)$prob)
    case(paste0("mlp-", count), proportions(predict(RSNNS::mlp(x, RSNNS::decodeClassLabels(data$y)), test), 1))
  }
  case("kknn-unscaled", kknn::kknn(y ~ ., data, test, k = 10, scale = FALSE, distance = 1)$prob)
  case("kknn-number", kknn::kknn(y ~ ., with_number, test)$fitted.values)
  case("mlp-number", {
    network <- RSNNS::mlp(x, scale(train$number), linOut = TRUE, learnFuncParams = c(0.02, 0))
    mean(train$number) + sd(train$number) * predict(network, test)
  })
}

class_cases <- function(count) {
  data <- with_classes(count)
  named <- function(name) paste0(name, "-", count)
  task <- mlr3::as_task_classif(data, target = "y")
  stock <- function(key, ...) {
    learner <- mlr3::lrn(paste0("classif.", key), predict_type = "prob", ...)
    learner$train(task)$predict_newdata(test)$prob[, levels(data$y)]
  }
  for (key in c("C50", "gausspr", "ksvm", "multinom", "randomForest", "ranger", "rpart", "svm")) {
    case(named(key), stock(key))
  }
  case(named("glmnet"), stock("glmnet", s = 0.01))
  case(named("svm-decisions"), attr(predict(e1071::svm(y ~ ., data), test, decision.values = TRUE), "decision.values"))
  case(named("ksvm-decisions"), kernlab::predict(kernlab::ksvm(y ~ ., data), test, type = "decision"))
  case(named("randomForestSRC"), stock("rfsrc"))
  case(named("xgboost"), stock("xgboost", nrounds = 100))
  case(named("naiveBayes"), predict(e1071::naiveBayes(y ~ ., data), test, type = "raw"))
  case(named("ctree"), do.call(rbind, predict(party::ctree(y ~ ., data), newdata = test, type = "prob")))
  case(named("RRF"), predict(RRF::RRF(y ~ ., data), test, type = "prob"))
  case(named("sda"), predict(sda::sda(x, data$y, verbose = FALSE), as.matrix(test), verbose = FALSE)$posterior)
  case(named("earth"), {
    each <- predict(earth::earth(y ~ ., data, glm = list(family = binomial)), test, type = "response")
    if (count == 2) cbind(1 - each, each) else proportions(each, 1)
  })
}

regression_cases <- function() {
  data <- with_number
  named <- function(name) paste0(name, "-number")
  task <- mlr3::as_task_regr(data, target = "y")
  stock <- function(key, ...) mlr3::lrn(paste0("regr.", key), ...)$train(task)$predict_newdata(test)$response
  for (key in c("earth", "gausspr", "ksvm", "randomForest", "ranger", "rpart", "svm")) case(named(key), stock(key))
  case(named("randomForestSRC"), stock("rfsrc"))
  case(named("xgboost"), stock("xgboost", nrounds = 100))
  case(named("ctree"), predict(party::ctree(y ~ ., data), newdata = test))
  case(named("RRF"), predict(RRF::RRF(y ~ ., data), test))
  validated <- glmnet::cv.glmnet(x, data$y, foldid = train$grouped_fold)
  case(named("glmnet"), predict(validated, as.matrix(test), s = "lambda.min"))
  case(named("cv_glmnet"), predict(validated, as.matrix(test)))
  case(named("lm"), predict(lm(y ~ ., data), test))
  case(named("impurity"), ranger::ranger(y ~ ., data, num.trees = 50, importance = "impurity")$variable.importance)
  case(named("cforest.importance"), {
    party::varimp(party::cforest(y ~ ., data, controls = party::cforest_unbiased(ntree = 30)))
  })
  case(named("randomForestSRC.var.select"), {
    -randomForestSRC::max.subtree(randomForestSRC::rfsrc(y ~ ., data, ntree = 10))$order[, 1]
  })
}

ranker_cases <- function() {
  data <- with_classes(3)
  case("kruskal-p", sapply(features, function(column) kruskal.test(column, data$y)$p.value))
  case("kruskal.test", sapply(features, function(column) kruskal.test(column, data$y)$statistic))
  case("cforest.importance", party::varimp(party::cforest(y ~ ., data, controls = party::cforest_unbiased(ntree = 30))))
  case("cforest.conditional", {
    party::varimp(party::cforest(y ~ ., data, controls = party::cforest_unbiased(ntree = 5)), conditional = TRUE)
  })
  forest <- function() randomForestSRC::rfsrc(y ~ ., data, ntree = 10, nodesize = 15)
  case("randomForestSRC.rfsrc", randomForestSRC::vimp(forest(), importance = "anti")$importance[, "all"])
  case("randomForestSRC.var.select", -randomForestSRC::max.subtree(forest())$order[, 1])
}

survival_cases <- function() {
  data <- cbind(features, train[c("time", "event")])
  outcome <- Surv(data$time, data$event)
  at_times <- function(steps, curves) cbind(1, curves)[, findInterval(times, steps) + 1]
  from_predictor <- function(trained, new) {
    model <- coxph(outcome ~ trained, init = 1, iter.max = 0, ties = "breslow")
    curves <- survfit(model, data.frame(trained = new), ctype = 1)
    cbind(new - mean(trained), at_times(curves$time, t(curves$surv)))
  }
  case("coxph-survival", {
    model <- coxph(Surv(time, event) ~ ., data)
    from_predictor(predict(model), predict(model, test))
  })
  case("stock-coxph", {
    model <- coxph(Surv(time, event) ~ ., data)
    curves <- survfit(model, test)
    cbind(predict(model, test), at_times(curves$time, t(curves$surv)))
  })
  case("glmnet-survival", {
    factors <- c(rep(1, ncol(x) - 1), 0)
    model <- glmnet::cv.glmnet(x, outcome, family = "cox", penalty.factor = factors, foldid = train$survival_fold)
    from_predictor(c(predict(model, x, s = "lambda.min")), c(predict(model, as.matrix(test), s = "lambda.min")))
  })
  boosted <- function(rounds, ...) {
    settings <- list(objective = "survival:cox", nthread = 1, seed = sample.int(.Machine$integer.max, 1), ...)
    xgboost::xgb.train(settings, xgboost::xgb.DMatrix(x, label = ifelse(data$event, data$time, -data$time)), rounds)
  }
  case("xgboost-survival", {
    model <- boosted(10)
    from_predictor(predict(model, x, outputmargin = TRUE), predict(model, as.matrix(test), outputmargin = TRUE))
  })
  case("boosting", {
    model <- boosted(40, eta = 0.05, max_depth = 10, subsample = 0.5, colsample_bytree = 0.5, tree_method = "exact")
    with(xgboost::xgb.importance(model), Gain[match(names(features), Feature)])
  })
  forest <- function(...) ranger::ranger(Surv(time, event) ~ ., data, num.trees = 50, num.threads = 1, ...)
  case("ranger-survival", with(predict(forest(), test), cbind(rowSums(chf), at_times(unique.death.times, survival))))
  for (importance in c("impurity", "permutation")) case(importance, forest(importance = importance)$variable.importance)
  case("randomForestSRC-survival", {
    forest <- randomForestSRC::rfsrc(Surv(time, event) ~ ., data, ntree = 50, nodesize = sum(data$event) %/% 10)
    forest <- predict(forest, test)
    cbind(forest$predicted, at_times(forest$time.interest, forest$survival))
  })
}

main_cases <- function() {
  for (package in c("mlr3learners", "mlr3extralearners", "earth", "survival")) library(package, character.only = TRUE)
  for (count in 2:3) class_cases(count)
  regression_cases()
  ranker_cases()
  survival_cases()
  few <- with_classes(3)[1:6, ]
  case("multinom-wide", predict(nnet::multinom(y ~ ., few, decay = 0.1, trace = FALSE), test, type = "probs"))
  for (s in c(0.01, 1000)) {
    case(paste0("ridge-", s), predict(glmnet::glmnet(x, train$y2, "binomial", alpha = 0, lambda = s), as.matrix(test)))
  }
  case("lda", predict(MASS::lda(y ~ ., with_classes(3), prior = c(0.6, 0.2, 0.2)), test)$posterior)
  case("svm-cost", attr(predict(e1071::svm(y ~ ., with_classes(2), cost = 10), test, TRUE), "decision.values"))
}

if (arguments[2] == "mlr") main_cases() else r44_cases()
