# Routes for forests and boosted trees.

# RRF is a fork of randomForest, with the same interface.
breiman_forest <- function(package) {
  list(
    packages = package,
    train = function(x, y, parameters, ...) {
      grow <- getExportedValue(package, package)
      with_parameters(grow(x, y), parameters)
    },
    predict = function(model, x, classes, ...) {
      unclass(predict(model, x, type = if (is.null(classes)) "response" else "prob"))
    },
    explain = function(model) model["importance"]
  )
}

learners$randomForest <- breiman_forest("randomForest")
learners$RRF <- breiman_forest("RRF")

grow_rfsrc <- function(x, y, parameters, ...) {
  formula <- if (is.data.frame(y)) Surv(time, event) ~ . else y ~ .
  outcome <- if (is.data.frame(y)) list(time = time_ranks(y), event = as.integer(y$event)) else list(y = y)
  frame <- list2DF(c(outcome, as.data.frame(x)))
  with_parameters(randomForestSRC::rfsrc(formula, frame), parameters)
}

learners$rfsrc <- list(
  packages = "randomForestSRC",
  train = grow_rfsrc,
  predict = function(model, x, ...) predict(model, as.data.frame(x))$predicted
)

# Summing the splits' gains costs nothing and draws no random number, so the forest is the same with it.
grow_ranger <- function(x, y, parameters, ...) {
  if (is.data.frame(y)) y <- survival::Surv(time_ranks(y), y$event)
  parameters <- modifyList(list(importance = "impurity", probability = is.factor(y)), parameters)
  with_parameters(ranger::ranger(x = x, y = y, num.threads = 1, verbose = FALSE), parameters)
}

learners$ranger <- list(
  packages = "ranger",
  train = grow_ranger,
  predict = function(model, x, ...) predict(model, x, num.threads = 1, verbose = FALSE)$predictions,
  explain = function(model) list(importance = model$variable.importance)
)

boost <- function(x, y, parameters, ...) {
  if (is.data.frame(y)) {
    parameters$objective <- "survival:cox"
    y <- ifelse(y$event, 1, -1) * time_ranks(y)
  } else if (is.factor(y)) {
    parameters$objective <- if (nlevels(y) == 2) "binary:logistic" else "multi:softprob"
    if (nlevels(y) > 2) parameters$num_class <- nlevels(y)
    y <- as.integer(y) - 1
  }
  settings <- c(without(parameters, "nrounds"), list(nthread = 1, seed = sample.int(.Machine$integer.max, 1)))
  data <- xgboost::xgb.DMatrix(padded(x), label = y, nthread = 1)
  xgboost::xgb.train(settings, data, nrounds = parameters[["nrounds"]] %||% 100, verbose = 0)
}

# Each used column's share of the gain of all splits.
split_gains <- function(booster) with(xgboost::xgb.importance(booster), setNames(as.double(Gain), Feature))

learners$xgboost <- list(
  packages = "xgboost",
  train = boost,
  predict = function(model, x, classes, ...) named_by_class(predict(model, padded(x)), classes, nrow(x)),
  explain = function(model) list(importance = split_gains(model))
)
