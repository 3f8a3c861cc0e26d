# mlr3's learners, and direct calls of their packages where mlr3 cannot cope with thousands of features.
# A manifest entry's `implementation` names a stock `learner` or a `route`; docs/families/mlr.md lists its keys.

compiler::enableJIT(0) # these functions only call packages, so compiling them would cost more than it saves
options(rf.cores = 1, mc.cores = 1)

# Evaluates a call with the parameters added as arguments. Unlike do.call(), it keeps the data out of the call, which
# packages store and deparse.
with_parameters <- function(call, parameters) eval.parent(as.call(c(as.list(substitute(call)), parameters)))

without <- function(parameters, names) parameters[setdiff(names(parameters), names)]

# Some libraries stop on a constant column, stop scaling all the others, or never return if no column varies.
varying_columns <- function(x) colSums(x != matrix(x[1, ], nrow(x), ncol(x), byrow = TRUE)) > 0

source("stock.R")
source("classifiers.R")
source("survival.R")
source("rankers.R")

learner_of <- function(implementation) {
  if (!is.null(implementation[["learner"]])) return(stock_learner(implementation[["learner"]]))
  route_of(implementation, c(classifiers, survival_learners))
}

route_of <- function(implementation, routes) {
  if (!isTRUE(implementation[["route"]] %in% names(routes))) {
    stop("the manifest's `implementation` needs an mlr3 `learner`, or a `route` out of: ", toString(names(routes)))
  }
  routes[[implementation[["route"]]]]
}

# A null parameter leaves the choice to the library.
arguments_of <- function(implementation, parameters) {
  modifyList(as.list(implementation[["fixed"]]), Filter(Negate(is.null), parameters))
}

start <- function(algorithms) {
  # A faulty entry must not stop the others. Its own fits will give the error.
  packages <- unlist(lapply(algorithms, function(algorithm) tryCatch(prepare(algorithm), error = function(e) NULL)))
  vapply(unique(packages), getNamespaceVersion, "")
}

# Loads an algorithm's packages, and fits a learner once so that no timed fit pays for loading code lazily.
prepare <- function(algorithm) {
  implementation <- algorithm$implementation
  route <- if (algorithm$role == "ranker") route_of(implementation, rankers) else learner_of(implementation)
  lapply(route$packages, loadNamespace)
  if (algorithm$role == "learner") {
    x <- matrix(sin(1:60), 30, dimnames = list(NULL, c("f1", "f2")))
    survival <- isTRUE(implementation[["route"]] %in% names(survival_learners))
    y <- if (survival) data.frame(time = 1:30, event = TRUE) else gl(2, 15)
    warm_up <- function() route$predict(route$train(x, y, arguments_of(implementation, list()), logical(2)), x)
    try(suppressWarnings(warm_up()), silent = TRUE)
  }
  route$packages
}

train <- function(x, y, parameters, algorithm, covariate) {
  learner <- learner_of(algorithm$implementation)
  trained <- list(columns = varying_columns(x))
  if (!is.factor(y)) {
    trained$times <- sort(unique(y$time))
    y <- with_ranked_times(y)
  }
  if (!any(trained$columns) || !(is.factor(y) || any(y$event))) return(c(trained, list(featureless = featureless(y))))

  if (!isTRUE(learner$drops_constants)) trained$columns[] <- TRUE
  arguments <- arguments_of(algorithm$implementation, parameters)
  c(trained, list(model = learner$train(keep_columns(x, trained$columns), y, arguments, covariate[trained$columns])))
}

predict <- function(trained, x, algorithm, times) {
  answer <- if (is.null(trained$featureless)) {
    learner_of(algorithm$implementation)$predict(trained$model, keep_columns(x, trained$columns))
  } else if (is.null(times)) {
    t(trained$featureless)[rep(1, nrow(x)), , drop = FALSE]
  } else {
    breslow_prediction(trained$featureless, numeric(nrow(x)))
  }
  if (is.null(times)) return(answer)
  list(risk = answer$risk, curves = curves_at(answer, findInterval(times, trained$times)))
}

rank <- function(x, y, parameters, algorithm) {
  if (!any(varying_columns(x)) || !(is.factor(y) || any(y$event))) return(rep(NA, ncol(x)))
  if (!is.factor(y)) y <- with_ranked_times(y)
  route_of(algorithm$implementation, rankers)$rank(x, y, arguments_of(algorithm$implementation, parameters))
}

save <- function(trained, folder) {
  if (inherits(trained$model, "Learner") && "marshal" %in% trained$model$properties) trained$model$marshal()
  saveRDS(trained, file.path(folder, "model.rds"))
}

keep_columns <- function(x, columns) if (all(columns)) x else x[, columns, drop = FALSE]

# What any learner comes to when no column varies, or no event occurs.
featureless <- function(y) if (is.factor(y)) c(proportions(table(y))) else breslow_baseline(numeric(nrow(y)), y)
