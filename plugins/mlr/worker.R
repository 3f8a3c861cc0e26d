# mlr3's learners and filters, and direct calls of their packages, which are much faster on thousands of features.
# A manifest entry's `implementation` names a stock `learner` or `filter`, or a `route`.

compiler::enableJIT(0) # these functions only call packages, so compiling them would cost more than it saves
options(rf.cores = 1, mc.cores = 1)

# A learner has its `packages`, train(x, y, parameters, covariate, groups) and predict(model, x, classes, times), and
# may have decide(model, x, classes) and explain(model). With `drops_constants`, it never sees a constant column.
learners <- list()
# A ranker has its `packages` and rank(x, y, parameters, groups).
rankers <- list()

for (file in c("common.R", "trees.R", "ensembles.R", "kernels.R", "linear.R", "survival.R", "rankers.R")) source(file)
for (file in c("stock.R", "filters.R", "catalogue.R")) source(file)

route_of <- function(algorithm) {
  implementation <- algorithm$implementation
  if (!is.null(implementation[["learner"]])) return(stock_learner(implementation[["learner"]]))
  if (!is.null(implementation[["filter"]])) return(stock_filter(implementation[["filter"]]))
  routes <- if (algorithm$role == "ranker") rankers else learners
  if (!isTRUE(implementation[["route"]] %in% names(routes))) {
    stop("the manifest's `implementation` needs a key of mlr3, or a `route` out of: ", toString(names(routes)))
  }
  routes[[implementation[["route"]]]]
}

# A null parameter leaves the choice to the library.
arguments_of <- function(algorithm, parameters) {
  modifyList(as.list(algorithm$implementation[["fixed"]]), Filter(Negate(is.null), parameters))
}

start <- function(algorithms) {
  # A faulty entry must not stop the others. Its own fits will give the error.
  packages <- unlist(lapply(algorithms, function(algorithm) tryCatch(prepare(algorithm), error = function(e) NULL)))
  vapply(unique(packages), getNamespaceVersion, "")
}

# Loads an algorithm's packages, and fits a learner once so that no timed fit pays for loading code lazily.
prepare <- function(algorithm) {
  route <- route_of(algorithm)
  lapply(route$packages, loadNamespace)
  if (algorithm$role == "learner") {
    x <- matrix(sin(1:60), 30, dimnames = list(NULL, c("f1", "f2")))
    kind <- route$kind %||% "class"
    y <- switch(kind, class = gl(2, 15), regression = cos(1:30), survival = data.frame(time = 1:30, event = TRUE))
    warm_up <- function() {
      model <- route$train(x, y, arguments_of(algorithm, list()), logical(2), NULL)
      if (inherits(model, "uncalibrated")) return(route$decide(model$model, x, levels(y)))
      route$predict(model, x, levels(y), if (kind == "survival") 1)
    }
    try(suppressWarnings(warm_up()), silent = TRUE)
  }
  route$packages
}

train <- function(x, y, parameters, algorithm, covariate, groups) {
  learner <- route_of(algorithm)
  columns <- varying_columns(x)
  if (!any(columns) || !outcome_varies(y)) {
    warn(paste(if (any(columns)) "the outcome does not vary" else "no feature varies", "in the training rows"))
    return(list(featureless = featureless(y)))
  }
  if (!isTRUE(learner$drops_constants)) columns[] <- TRUE
  model <- learner$train(keep_columns(x, columns), y, arguments_of(algorithm, parameters), covariate[columns], groups)
  if (!inherits(model, "uncalibrated")) return(list(columns = columns, model = model))
  uncalibrated(list(columns = columns, model = model$model), model$keeps_labels)
}

decide <- function(trained, x, algorithm, classes) {
  route_of(algorithm)$decide(trained$model, keep_columns(x, trained$columns), classes)
}

predict <- function(trained, x, algorithm, classes, times) {
  if (!is.null(trained$featureless)) return(trained$featureless(nrow(x), times))
  route_of(algorithm)$predict(trained$model, keep_columns(x, trained$columns), classes, times)
}

explain <- function(trained, algorithm) {
  explain_route <- route_of(algorithm)$explain
  if (is.null(explain_route) || !is.null(trained$featureless)) return(NULL)
  parts <- Filter(Negate(is.null), as.list(explain_route(trained$model)))
  for (name in intersect(names(parts), c("importance", "coefficients"))) {
    parts[[name]] <- for_all_columns(parts[[name]], names(trained$columns))
  }
  parts
}

rank <- function(x, y, parameters, algorithm, groups) {
  if (!any(varying_columns(x)) || !outcome_varies(y)) return(rep(NA, ncol(x)))
  route_of(algorithm)$rank(x, y, arguments_of(algorithm, parameters), groups)
}

save <- function(trained, folder) {
  stock <- if (is.list(trained$model)) trained$model[["learner"]]
  if (inherits(stock, "Learner") && "marshal" %in% stock$properties) stock$marshal()
  saveRDS(trained, file.path(folder, "model.rds"))
}

outcome_varies <- function(y) if (is.data.frame(y)) any(y$event) else any(y != y[1])

# What any learner comes to when there is nothing to learn from: a function that predicts for a number of samples.
featureless <- function(y) {
  if (is.data.frame(y)) {
    baseline <- breslow_baseline(numeric(nrow(y)), y)
    return(function(samples, times) breslow_prediction(baseline, numeric(samples), times))
  }
  average <- if (is.factor(y)) t(c(proportions(table(y)))) else as.matrix(mean(y))
  function(samples, times) average[rep(1, samples), , drop = FALSE]
}

# Packages name the columns that they use, and may name one that was only padding. All others get 0.
for_all_columns <- function(values, columns) {
  values <- as.matrix(values)
  rows <- match(columns, rownames(values), nomatch = nrow(values) + 1)
  rbind(values, 0)[rows, , drop = FALSE]
}
