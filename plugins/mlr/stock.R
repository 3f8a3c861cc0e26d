# Any learner of mlr3, mlr3learners, mlr3extralearners or mlr3proba, by its key, through mlr3's own tasks.

KINDS <- c(classif = "class", regr = "regression", surv = "survival")
LEARNER_PACKAGES <- c("mlr3", "mlr3learners", "mlr3extralearners")

# mlr3's probabilities for these come from the library's own calibration, so their decision values are used instead.
STOCK_DECISIONS <- list(classif.svm = svm_decisions, classif.ksvm = ksvm_decisions)

# mlr3 sums their hazards over the times that the test rows happen to bring, so their risk is taken from their curves.
RISK_FROM_CURVES <- c("surv.cforest", "surv.ctree")

task_type <- function(y) if (is.factor(y)) "classif" else if (is.data.frame(y)) "surv" else "regr"

require_packages <- function(packages) {
  absent <- Filter(function(package) !nzchar(system.file(package = package)), packages)
  if (length(absent)) {
    stop(
      "R lacks the package ", paste(absent, collapse = " and "), ". If conda-forge has it for this machine, run ",
      "`harness plugin new more --copy mlr`, add ", paste0("`- r-", tolower(absent), "`", collapse = " and "),
      " to more/environment.yml, and give `--plugin more`."
    )
  }
  packages
}

# The newest mlr3extralearners on conda-forge calls mlr3proba's surv_return() by its former name.
load_mlr3proba <- function() {
  exports <- getNamespaceInfo(loadNamespace(require_packages("mlr3proba")), "exports")
  if (is.null(exports$.surv_return)) exports$.surv_return <- "surv_return"
}

has_learner <- function(key) {
  type <- sub("[.].*", "", key)
  if (type == "surv") load_mlr3proba()
  # The later packages are loaded only if the earlier ones lack the key.
  provides <- function(package) requireNamespace(package, quietly = TRUE) && mlr3::mlr_learners$has(key)
  type %in% names(KINDS) && !is.null(Find(provides, LEARNER_PACKAGES))
}

new_learner <- function(key) {
  if (!has_learner(key)) stop("mlr3 has no learner '", key, "'. A key is like classif.lda")
  lgr::get_logger("mlr3")$set_threshold("warn")
  mlr3::set_threads(suppressWarnings(mlr3::lrn(key)), 1) # it warns of absent packages
}

configured_learner <- function(key, parameters) {
  learner <- new_learner(key)
  if ("prob" %in% learner$predict_types && !is_calibrated_here(key, parameters)) learner$predict_type <- "prob"
  set_values(learner$param_set, if (key %in% names(STOCK_DECISIONS)) without(parameters, "probability") else parameters)
  learner
}

is_calibrated_here <- function(key, parameters) key %in% names(STOCK_DECISIONS) && !calibrates_itself(parameters)

# mlr3 refuses a value whose condition is unset, such as svm's `cost` without `type`, though the default would meet it.
set_values <- function(parameter_set, values) {
  needed <- parameter_set$deps$on[parameter_set$deps$id %in% names(values)]
  unset <- setdiff(intersect(needed, names(parameter_set$default)), names(parameter_set$values))
  parameter_set$set_values(.values = modifyList(parameter_set$default[unset], values))
}

takes_two_classes_only <- function(object) {
  properties <- c(object$properties, if (inherits(object, "Filter")) object$task_properties)
  "twoclass" %in% properties && !"multiclass" %in% properties
}

require_suited_classes <- function(object, y) {
  if (nlevels(y) > 2 && takes_two_classes_only(object)) {
    stop(object$id, " is for two classes, and the outcome has ", nlevels(y), ". Choose two with --keep")
  }
}

new_task <- function(x, y, groups = NULL) {
  type <- task_type(y)
  if (type == "surv") {
    # Several learners refuse a time of 0, or take its logarithm.
    y$time[y$time == 0] <- min(y$time[y$time > 0], 1) / 2
    y$event <- as.integer(y$event)
    load_mlr3proba()
  }
  data <- list2DF(c(as.data.frame(x), if (type == "surv") y else list(y = y), if (length(groups)) list(group = groups)))
  task <- switch(type,
    classif = mlr3::as_task_classif(data, target = "y", id = "training"),
    regr = mlr3::as_task_regr(data, target = "y", id = "training"),
    surv = mlr3proba::as_task_surv(data, time = "time", event = "event", id = "training")
  )
  if (length(groups)) task$set_col_roles("group", "group")
  task
}

stock_learner <- function(key) {
  if (is.null(stock_packages[[key]])) stock_packages[[key]] <- require_packages(new_learner(key)$packages)
  list(
    kind = KINDS[[sub("[.].*", "", key)]],
    packages = stock_packages[[key]],
    drops_constants = TRUE,
    train = function(x, y, parameters, covariate, groups) train_stock(key, x, y, parameters, groups),
    predict = predict_stock,
    decide = function(model, x, classes) STOCK_DECISIONS[[key]](model$learner$model, x, classes),
    explain = function(model) {
      # Some learners have the property, and stop unless a parameter asked for importances.
      if ("importance" %in% model$learner$properties) {
        list(importance = tryCatch(pmax(model$learner$importance(), 0), error = function(error) NULL))
      }
    }
  )
}

stock_packages <- new.env()

train_stock <- function(key, x, y, parameters, groups) {
  learner <- configured_learner(key, parameters)
  require_suited_classes(learner, y)
  if (length(groups) && "foldid" %in% learner$param_set$ids() && is.null(parameters[["foldid"]])) {
    learner$param_set$set_values(foldid = (inner_folds() - 1L) %% (parameters[["nfolds"]] %||% 10L) + 1L)
  } else if (is.factor(y)) {
    rows <- with_lone_samples_twice(y)
    x <- x[rows, , drop = FALSE]
    y <- y[rows]
  }
  task <- new_task(stock_columns(learner, x), y)
  learner$train(task)
  if (endsWith(key, ".glmnet") && is.null(parameters[["lambda"]])) reach_penalty(learner, task)
  model <- list(learner = learner)
  if (is.data.frame(y) && !"distr" %in% learner$predict_types) model$hazards <- stock_hazards(learner, task, y)
  if (key %in% RISK_FROM_CURVES) model$event_times <- sort(unique(y$time[y$event]))
  if (is_calibrated_here(key, parameters)) uncalibrated(model, keeps_labels = TRUE) else model
}

stock_columns <- function(learner, x) if ("glmnet" %in% learner$packages) padded(x) else x

# As in path_through(), a penalty beyond glmnet's own path must not be taken for the nearest one on it.
reach_penalty <- function(learner, task) {
  path <- learner$model[["model"]] %||% learner$model
  s <- learner$param_set$values[["s"]] %||% learner$param_set$default[["s"]]
  if (!is.null(penalties <- penalties_through(s, path$lambda))) {
    learner$param_set$set_values(lambda = penalties, s = s)
    learner$train(task)
  }
}

# For a learner that only ranks samples, a Cox model turns its risk into curves. mlr3proba's own way to compose them is
# not used, since it gives a higher risk a longer life.
stock_hazards <- function(learner, task, y) {
  risk <- learner$predict(task)$crank
  slope <- coef(suppressWarnings(survival::coxph(survival::Surv(y$time, y$event) ~ risk, ties = "breslow")))
  slope <- max(slope, 0, na.rm = TRUE)
  list(slope = slope, baseline = breslow_baseline(slope * risk, y))
}

predict_stock <- function(model, x, classes, times) {
  learner <- model$learner
  if ("marshal" %in% learner$properties) learner$unmarshal()
  prediction <- learner$predict_newdata(as.data.frame(stock_columns(learner, x)))
  if (!is.null(times)) {
    risk <- prediction$crank
    if (!is.null(model$event_times)) risk <- rowSums(1 - stock_curves(model, prediction, model$event_times))
    return(list(risk = risk, curves = stock_curves(model, prediction, times)))
  }
  if (is.null(classes)) return(prediction$response)
  probabilities <- if (learner$predict_type == "prob") prediction$prob else indicators(prediction$response)
  list(probabilities = probabilities, predicted = prediction$response)
}

stock_curves <- function(model, prediction, times) {
  samples <- length(prediction$crank)
  if (!is.null(model$hazards)) {
    return(breslow_prediction(model$hazards$baseline, model$hazards$slope * prediction$crank, times)$curves)
  }
  survival <- prediction$data$distr
  if (is.matrix(survival)) return(curves_at(survival, as.double(colnames(survival)), times, samples))
  matrix(as.matrix(prediction$distr$survival(times)), samples, byrow = TRUE)
}
