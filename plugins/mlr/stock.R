# Any classification learner of mlr3, mlr3learners or mlr3extralearners, by its key.

stock_learner <- function(key) {
  # The later packages are loaded only if the earlier ones lack the key.
  provider <- Find(
    function(package) requireNamespace(package, quietly = TRUE) && mlr3::mlr_learners$has(key),
    c("mlr3", "mlr3learners", "mlr3extralearners")
  )
  if (is.null(provider) || !startsWith(key, "classif.")) {
    stop("mlr3 has no classification learner '", key, "'. In the manifest, `learner` is a key like classif.lda")
  }
  if (is.null(stock_packages[[key]])) stock_packages[[key]] <- required_packages(key)
  list(
    packages = stock_packages[[key]],
    train = function(x, y, parameters, ...) train_stock(key, x, y, parameters),
    predict = predict_stock
  )
}

stock_packages <- new.env()

required_packages <- function(key) {
  lgr::get_logger("mlr3")$set_threshold("warn")
  packages <- suppressWarnings(mlr3::lrn(key))$packages
  absent <- Filter(function(package) !requireNamespace(package, quietly = TRUE), packages)
  if (length(absent)) {
    stop(key, " lacks R packages. Add ", toString(paste0("r-", tolower(absent))), " to environment.yml")
  }
  packages
}

train_stock <- function(key, x, y, parameters) {
  learner <- mlr3::set_threads(mlr3::lrn(key), 1)
  learner$param_set$set_values(.values = parameters)
  if ("prob" %in% learner$predict_types) learner$predict_type <- "prob"
  rows <- with_lone_samples_twice(y)
  learner$train(mlr3::as_task_classif(data.frame(x[rows, , drop = FALSE], y = y[rows]), target = "y", id = "training"))
}

predict_stock <- function(learner, x) {
  if ("marshal" %in% learner$properties) learner$unmarshal()
  prediction <- learner$predict_newdata(as.data.frame(x))
  probabilities <- if (learner$predict_type == "prob") prediction$prob else indicators(prediction$response)
  list(probabilities = probabilities, predicted = prediction$response)
}
