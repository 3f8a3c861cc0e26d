# Matrix routes for survival outcomes. Here `predict` gives the risks, and curves as `survival` at the times `steps`.

survival_learners <- list()

# Every method here uses only the order of the times. Ranks keep it and are positive: glmnet refuses a time of 0, and
# xgboost would read an event at 0 as censored.
with_ranked_times <- function(y) data.frame(time = match(y$time, sort(unique(y$time))), event = y$event)

curves_at <- function(prediction, times) {
  from_start <- cbind(1, matrix(prediction$survival, length(prediction$risk)))
  from_start[, findInterval(times, prediction$steps) + 1, drop = FALSE]
}

# Breslow's cumulative hazard for the centred predictor. In logarithms, since an overfitted predictor overflows exp().
breslow_baseline <- function(predictor, y) {
  log_cumsum <- function(logs) Reduce(function(a, b) max(a, b) + log1p(exp(-abs(a - b))), logs, accumulate = TRUE)
  centre <- mean(predictor)
  steps <- sort(unique(y$time[y$event]))
  latest_first <- order(y$time, decreasing = TRUE)
  at_risk <- nrow(y) - findInterval(steps, sort(y$time), left.open = TRUE)
  log_risk <- log_cumsum(predictor[latest_first] - centre)[at_risk]
  log_events <- log(tabulate(y$time[y$event])[steps])
  list(centre = centre, steps = steps, log_hazard = as.double(log_cumsum(log_events - log_risk)))
}

breslow_prediction <- function(baseline, predictor) {
  risk <- predictor - baseline$centre
  list(risk = risk, steps = baseline$steps, survival = exp(-exp(outer(risk, baseline$log_hazard, "+"))))
}

# A learner from a function that trains, and one that gives the log relative hazard.
proportional_hazards <- function(packages, train, predictor, drops_constants = TRUE) {
  list(
    packages = packages,
    drops_constants = drops_constants,
    train = function(x, y, parameters, covariate) {
      fit <- train(x, y, parameters, covariate)
      list(fit = fit, baseline = breslow_baseline(as.double(predictor(fit, x)), y))
    },
    predict = function(model, x) breslow_prediction(model$baseline, as.double(predictor(model$fit, x)))
  )
}

survival_learners$coxph <- proportional_hazards(
  "survival",
  train = function(x, y, parameters, ...) {
    if (ncol(x) > sum(y$event)) {
      stop(
        "an unpenalised Cox model cannot fit ", ncol(x), " features to ", sum(y$event), " events. Keep fewer with ",
        "--ranker and --num-features, use --predictors clinical, or choose a penalised model such as mlr/glmnet"
      )
    }
    coefficients <- coef(with_parameters(survival::coxph(survival::Surv(y$time, y$event) ~ x), parameters))
    replace(coefficients, is.na(coefficients), 0) # a column that others determine, as in one-hot coding, has none
  },
  predictor = function(coefficients, x) x %*% coefficients
)

survival_learners$glmnet_cox <- proportional_hazards(
  "glmnet",
  train = function(x, y, parameters, covariate) {
    # Penalised like the genes, age would count for no more than any one of 20,000.
    penalty <- if (all(covariate)) list(lambda = 0, s = 0) else if (any(covariate)) list(penalty.factor = 1 - covariate)
    train_glmnet(x, survival::Surv(y$time, y$event), modifyList(parameters, c(penalty, list(family = "cox"))))
  },
  predictor = function(model, x) predict_glmnet(model, x, "link")
)

boost_cox <- function(x, y, parameters, ...) {
  boost(x, ifelse(y$event, y$time, -y$time), parameters, objective = "survival:cox")
}

survival_learners$xgboost_cox <- proportional_hazards(
  "xgboost",
  train = boost_cox,
  predictor = function(model, x) predict(model, x, outputmargin = TRUE),
  drops_constants = FALSE
)

grow_ranger_survival <- function(x, y, parameters, ...) {
  outcome <- survival::Surv(y$time, y$event)
  with_parameters(ranger::ranger(x = x, y = outcome, num.threads = 1, verbose = FALSE), parameters)
}

survival_learners$ranger_survival <- list(
  packages = c("ranger", "survival"),
  train = grow_ranger_survival,
  predict = function(model, x) {
    forest <- predict(model, x, num.threads = 1, verbose = FALSE)
    list(risk = rowSums(matrix(forest$chf, nrow(x))), steps = forest$unique.death.times, survival = forest$survival)
  }
)

survival_learners$rfsrc_survival <- list(
  packages = "randomForestSRC",
  train = classifiers$rfsrc$train,
  predict = function(model, x) {
    forest <- predict(model, as.data.frame(x))
    list(risk = forest$predicted, steps = forest$time.interest, survival = forest$survival)
  }
)
