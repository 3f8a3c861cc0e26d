# Routes for survival outcomes, and the curves that they share.

# Every method here uses only the order of the times. Ranks keep it and are positive: glmnet refuses a time of 0, and
# xgboost would read an event at 0 as censored.
time_ranks <- function(y) match(y$time, sort(unique(y$time)))

# Step functions, which have the values `survival` from the times `steps` on, as samples x `times`.
curves_at <- function(survival, steps, times, samples) {
  cbind(1, matrix(survival, samples))[, findInterval(times, steps) + 1, drop = FALSE]
}

# Breslow's cumulative hazard for the centred predictor. In logarithms, since an overfitted predictor overflows exp().
breslow_baseline <- function(predictor, y) {
  log_cumsum <- function(logs) Reduce(function(a, b) max(a, b) + log1p(exp(-abs(a - b))), logs, accumulate = TRUE)
  centre <- mean(predictor)
  steps <- sort(unique(y$time[y$event]))
  latest_first <- order(y$time, decreasing = TRUE)
  at_risk <- nrow(y) - findInterval(steps, sort(y$time), left.open = TRUE)
  log_risk <- log_cumsum(predictor[latest_first] - centre)[at_risk]
  log_events <- log(tabulate(match(y$time[y$event], steps), length(steps)))
  list(centre = centre, steps = steps, log_hazard = as.double(log_cumsum(log_events - log_risk)))
}

breslow_prediction <- function(baseline, predictor, times) {
  risk <- predictor - baseline$centre
  survival <- exp(-exp(outer(risk, baseline$log_hazard, "+")))
  list(risk = risk, curves = curves_at(survival, baseline$steps, times, length(risk)))
}

# A learner from a function that trains, one that gives the log relative hazard, and one that explains the fit.
proportional_hazards <- function(packages, train, predictor, explain, drops_constants = TRUE) {
  list(
    kind = "survival",
    packages = packages,
    drops_constants = drops_constants,
    train = function(x, y, parameters, covariate, ...) {
      fit <- train(x, y, parameters, covariate)
      list(fit = fit, baseline = breslow_baseline(as.double(predictor(fit, x)), y))
    },
    predict = function(model, x, classes, times) {
      breslow_prediction(model$baseline, as.double(predictor(model$fit, x)), times)
    },
    explain = function(model) {
      parts <- explain(model$fit)
      c(parts, if (!is.null(parts$coefficients)) list(intercepts = -model$baseline$centre))
    }
  )
}

learners$coxph <- proportional_hazards(
  "survival",
  train = function(x, y, parameters, ...) {
    if (ncol(x) > sum(y$event)) {
      stop(
        "an unpenalised Cox model cannot fit ", ncol(x), " features to ", sum(y$event), " events. Keep fewer with ",
        "--ranker and --num-features, use --predictors clinical, or choose a penalised model such as mlr/glmnet"
      )
    }
    fit <- withCallingHandlers(
      with_parameters(survival::coxph(survival::Surv(time_ranks(y), y$event) ~ x), parameters),
      warning = function(warning) {
        if (grepl("infinite", conditionMessage(warning))) warn("a coefficient grows without limit: too few events")
      }
    )
    # A column that others determine, as in one-hot coding, has no coefficient.
    setNames(replace(coef(fit), is.na(coef(fit)), 0), colnames(x))
  },
  predictor = function(coefficients, x) x %*% coefficients,
  explain = function(coefficients) list(coefficients = coefficients)
)

learners$glmnet_cox <- proportional_hazards(
  "glmnet",
  train = function(x, y, parameters, covariate) {
    # Penalised like the genes, age would count for no more than any one of 20,000.
    penalty <- if (all(covariate)) list(s = 0) else if (any(covariate)) list(penalty.factor = 1 - covariate)
    train_glmnet(x, y, modifyList(parameters, as.list(penalty)))
  },
  predictor = function(model, x) predict(model$path, padded(x), s = model$s),
  explain = function(model) list(coefficients = glmnet_weights(model))
)

learners$xgboost_cox <- proportional_hazards(
  "xgboost",
  train = boost,
  predictor = function(model, x) predict(model, padded(x), outputmargin = TRUE),
  explain = learners$xgboost$explain,
  drops_constants = FALSE
)

# A learner from a function that grows a forest on the ranks of the times, and one that gives its own curves.
survival_forest <- function(packages, grow, curves, explain = NULL) {
  list(
    kind = "survival",
    packages = packages,
    train = function(x, y, parameters, ...) list(forest = grow(x, y, parameters), times = sort(unique(y$time))),
    predict = function(model, x, classes, times) {
      predicted <- curves(model$forest, x)
      steps <- model$times[predicted$ranks]
      list(risk = predicted$risk, curves = curves_at(predicted$survival, steps, times, nrow(x)))
    },
    explain = if (!is.null(explain)) function(model) explain(model$forest)
  )
}

learners$ranger_survival <- survival_forest(
  c("ranger", "survival"),
  grow = grow_ranger,
  curves = function(forest, x) {
    predicted <- predict(forest, x, num.threads = 1, verbose = FALSE)
    risk <- rowSums(matrix(predicted$chf, nrow(x)))
    list(risk = risk, ranks = predicted$unique.death.times, survival = predicted$survival)
  },
  explain = learners$ranger$explain
)

# The library's node size of 15 leaves a small study's trees without a split, and so gives everyone the same risk.
survival_node_size <- function(y) min(15, max(1, sum(y$event) %/% 10))

learners$rfsrc_survival <- survival_forest(
  "randomForestSRC",
  grow = function(x, y, parameters) grow_rfsrc(x, y, modifyList(list(nodesize = survival_node_size(y)), parameters)),
  curves = function(forest, x) {
    predicted <- predict(forest, as.data.frame(x))
    list(risk = predicted$predicted, ranks = predicted$time.interest, survival = predicted$survival)
  }
)
