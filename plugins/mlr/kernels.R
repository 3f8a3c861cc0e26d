# Routes for support vector machines and Gaussian processes.

# The libraries standardise a numeric outcome only along with the features. Here they always get it standardised, so
# that its units never change the model.
kernel_learner <- function(package, train, probabilities, decide = NULL, weights = function(fit) NULL) {
  list(
    packages = package,
    drops_constants = TRUE,
    train = function(x, y, parameters, ...) {
      if (!is.factor(y)) return(list(fit = train(x, c(scale(y)), parameters), centre = mean(y), spread = sd(y)))
      model <- list(fit = train(x, y, parameters))
      if (is.null(decide) || calibrates_itself(parameters)) model else uncalibrated(model)
    },
    predict = function(model, x, classes, ...) {
      if (!is.null(classes)) return(probabilities(model$fit, x))
      model$centre + model$spread * (if (isS4(model$fit)) kernlab::predict else predict)(model$fit, x)
    },
    decide = function(model, x, classes) decide(model$fit, x, classes),
    explain = function(model) list(importance = weights(model$fit))
  )
}

# The libraries' own probabilities can reverse a good model, so they are used only on request.
calibrates_itself <- function(parameters) isTRUE(parameters[["probability"]] %||% parameters[["prob.model"]])

# kernlab joins pairs of classes by solving equations, whose solution can lie just below 0.
kernlab_probabilities <- function(fit, x) proportions(pmax(kernlab::predict(fit, x, type = "probabilities"), 0), 1)

learners$gausspr <- kernel_learner(
  "kernlab",
  train = function(x, y, parameters) with_parameters(kernlab::gausspr(x, y, fit = FALSE), parameters),
  probabilities = kernlab_probabilities
)

ksvm_decisions <- function(fit, x, classes) kernlab::predict(fit, x, type = "decision")

learners$ksvm <- kernel_learner(
  "kernlab",
  train = function(x, y, parameters) {
    rows <- if (calibrates_itself(parameters)) with_lone_samples_twice(y) else seq_along(y)
    with_parameters(kernlab::ksvm(x[rows, , drop = FALSE], y[rows], fit = FALSE), parameters)
  },
  probabilities = kernlab_probabilities,
  decide = ksvm_decisions
)

# LIBSVM orders the classes as they first appear, and a positive value favours the one before the slash.
svm_decisions <- function(fit, x, classes) {
  values <- attr(predict(fit, x, decision.values = TRUE), "decision.values")
  values <- cbind(values, `colnames<-`(-values, sub("(.*)/(.*)", "\\2/\\1", colnames(values))))
  values[, utils::combn(classes, 2, function(pair) paste0(pair[2], "/", pair[1])), drop = FALSE]
}

learners$svm <- kernel_learner(
  "e1071",
  train = function(x, y, parameters) with_parameters(e1071::svm(x, y, fitted = FALSE), parameters),
  probabilities = function(fit, x) {
    labels <- predict(fit, x, probability = TRUE)
    list(probabilities = attr(labels, "probabilities"), predicted = labels)
  },
  decide = svm_decisions,
  # A linear kernel has a weight for each column, on the scale that the library fitted.
  weights = function(fit) {
    if (fit$kernel != 0 || fit$nclasses > 2 || !fit$tot.nSV) return(NULL)
    favours_first <- is.character(fit$levels) && fit$labels[1] == 1
    crossprod(fit$SV, fit$coefs) * if (favours_first) -1 else 1
  }
)
