# Any learner of mlr3, mlr3learners, mlr3extralearners or mlr3proba, by its key, through mlr3's own tasks.

KINDS <- c(classif = "class", regr = "regression", surv = "survival")

# mlr3's probabilities for these come from the library's own calibration, so their decision values are used instead.
STOCK_DECISIONS <- list(classif.svm = svm_decisions, classif.ksvm = ksvm_decisions)

task_type <- function(y) if (is.factor(y)) "classif" else if (is.data.frame(y)) "surv" else "regr"

require_packages <- function(packages, key) {
  absent <- Filter(function(package) !requireNamespace(package, quietly = TRUE), packages)
  if (length(absent)) {
    stop(key, " lacks R packages. Add ", toString(paste0("r-", tolower(absent))), " to environment.yml")
  }
  packages
}

new_learner <- function(key) {
  type <- sub("[.].*", "", key)
  if (type == "surv") require_packages("mlr3proba", key)
  # The later packages are loaded only if the earlier ones lack the key.
  provider <- Find(
    function(package) requireNamespace(package, quietly = TRUE) && mlr3::mlr_learners$has(key),
    c("mlr3", "mlr3learners", "mlr3extralearners")
  )
  if (is.null(provider) || !type %in% names(KINDS)) stop("mlr3 has no learner '", key, "'. A key is like classif.lda")
  lgr::get_logger("mlr3")$set_threshold("warn")
  mlr3::set_threads(suppressWarnings(mlr3::lrn(key)), 1) # it warns of absent packages
}

# mlr3 refuses a value whose condition is unset, such as svm's `cost` without `type`, though the default would meet it.
set_values <- function(parameter_set, values) {
  needed <- parameter_set$deps$on[parameter_set$deps$id %in% names(values)]
  unset <- setdiff(intersect(needed, names(parameter_set$default)), names(parameter_set$values))
  parameter_set$set_values(.values = modifyList(parameter_set$default[unset], values))
}

new_task <- function(x, y, groups = NULL) {
  type <- task_type(y)
  if (type == "surv") {
    # Several learners refuse a time of 0, or take its logarithm.
    y$time[y$time == 0] <- min(y$time[y$time > 0], 1) / 2
    require_packages("mlr3proba", "a survival task")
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
  if (is.null(stock_packages[[key]])) stock_packages[[key]] <- require_packages(new_learner(key)$packages, key)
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
  learner <- new_learner(key)
  decides <- key %in% names(STOCK_DECISIONS) && !calibrates_itself(parameters)
  if (key %in% names(STOCK_DECISIONS)) parameters$probability <- NULL
  if ("prob" %in% learner$predict_types && !decides) learner$predict_type <- "prob"
  if (length(groups) && "foldid" %in% learner$param_set$ids() && is.null(parameters[["foldid"]])) {
    parameters$foldid <- (inner_folds() - 1L) %% (parameters[["nfolds"]] %||% 10L) + 1L
  }
  if (is.factor(y) && is.null(parameters[["foldid"]])) {
    rows <- with_lone_samples_twice(y)
    x <- x[rows, , drop = FALSE]
    y <- y[rows]
  }
  set_values(learner$param_set, parameters)
  task <- new_task(x, y)
  learner$train(task)
  if (endsWith(key, ".glmnet") && is.null(parameters[["lambda"]])) reach_penalty(learner, task)
  model <- list(learner = learner)
  if (is.data.frame(y) && !"distr" %in% learner$predict_types) model$hazards <- stock_hazards(learner, task, y)
  if (decides) uncalibrated(model, keeps_labels = TRUE) else model
}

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
  prediction <- learner$predict_newdata(as.data.frame(x))
  if (!is.null(times)) return(list(risk = prediction$crank, curves = stock_curves(model, prediction, times)))
  if (is.null(classes)) return(prediction$response)
  probabilities <- if (learner$predict_type == "prob") prediction$prob else indicators(prediction$response)
  list(probabilities = probabilities, predicted = prediction$response)
}

stock_curves <- function(model, prediction, times) {
  samples <- length(prediction$crank)
  if (!is.null(model$hazards)) {
    return(breslow_prediction(model$hazards$baseline, model$hazards$slope * prediction$crank, times)$curves)
  }
  own <- prediction$data$distr
  if (is.matrix(own)) return(curves_at(own, as.double(colnames(own)), times, samples))
  matrix(as.matrix(prediction$distr$survival(times)), samples, byrow = TRUE)
}
