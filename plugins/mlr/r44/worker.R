# kknn and RSNNS, which conda-forge builds only for R 4.4. `implementation` names the package.

learners <- list()

# The matrix is one term of the formula, since thousands of terms overflow R's stack. kknn then takes it for one feature
# when it scales, weighs and picks its kernel, so each of those is done here per column, as in the usual call.
learners$kknn <- list(
  train = function(x, y, parameters) {
    spreads <- apply(x, 2, sd)
    varying <- spreads > 0 | all(spreads == 0)
    divisors <- if (parameters$scale && any(spreads > 0)) spreads[varying] else 1
    model <- list(y = y, varying = varying, divisors = divisors)
    parameters <- modifyList(parameters, list(scale = FALSE, k = min(parameters$k, nrow(x) - 1)))
    c(model, list(x = scaled(x, model), parameters = parameters))
  },
  predict = function(model, x) {
    formula <- structure(terms(y ~ x), order = ncol(x))
    train <- data.frame(y = model$y, x = I(model$x))
    test <- data.frame(x = I(scaled(x, model)))
    fit <- do.call(kknn::kknn, c(alist(formula, train, test), model$parameters))
    if (is.factor(model$y)) list(probabilities = fit$prob, predicted = fit$fitted.values) else fit$fitted.values
  }
)

scaled <- function(x, model) t(t(x[, model$varying, drop = FALSE]) / model$divisors)

learners$RSNNS <- list(
  train = function(x, y, parameters) {
    # The learning rate suits targets of about 1, whatever the outcome's units.
    model <- if (is.factor(y)) list(classes = levels(y)) else list(centre = mean(y), spread = sd(y))
    targets <- if (is.factor(y)) diag(nlevels(y))[y, ] else if (sd(y) > 0) scale(y) else 0 * y
    network <- do.call(RSNNS::mlp, c(alist(x, targets, linOut = !is.factor(y)), parameters))
    # A stored network has its weights rounded. Using that one from the start makes a saved model predict the same.
    c(model, list(network = unserialize(serialize(network, NULL))))
  },
  predict = function(model, x) {
    outputs <- predict(model$network, x)
    if (is.null(model$classes)) return(model$centre + model$spread * outputs)
    # Each output is a logistic unit of its own, and all can be 0.
    `colnames<-`(proportions(outputs + 1e-12, 1), model$classes)
  }
)

start <- function(algorithms) {
  packages <- unique(vapply(algorithms, function(algorithm) algorithm$implementation$package, ""))
  vapply(packages, function(package) getNamespaceVersion(loadNamespace(package)), "")
}

train <- function(x, y, parameters, algorithm) learners[[algorithm$implementation$package]]$train(x, y, parameters)

predict <- function(model, x, algorithm) learners[[algorithm$implementation$package]]$predict(model, x)
