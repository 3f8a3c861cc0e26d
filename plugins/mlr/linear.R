# Routes for linear models.

GLMNET_PATH_STEP <- 0.8 # the ratio of one penalty to the last, where a path is continued
GLMNET_PATH_FLOOR <- 1e-6 # as a share of where the path had ended. Below it, the next step is the last

# `s` is a penalty, or the name of a rule by which cross-validation chooses one.
train_glmnet <- function(x, y, parameters, ...) {
  s <- parameters[["s"]] %||% 0.01
  parameters <- without(parameters, "s")
  strata <- if (is.data.frame(y)) y$event else if (is.factor(y)) y
  if (is.data.frame(y)) {
    parameters$family <- "cox"
    y <- survival::Surv(time_ranks(y), y$event)
  } else if (is.factor(y)) {
    parameters$family <- if (nlevels(y) == 2) "binomial" else "multinomial"
    y <- indicators(y) # given a factor, glmnet refuses a class with one sample
  }
  x <- padded(x)
  if (is.character(s)) {
    validated <- validate_glmnet(x, y, strata, parameters)
    model <- list(path = validated$glmnet.fit, s = validated[[s]])
  } else {
    model <- list(path = path_through(s, x, y, parameters), s = s)
  }
  if (all(glmnet_weights(model)[colnames(x), ] == 0)) warn("the penalty leaves no feature in the model")
  model
}

# glmnet reports each penalty that it gave up on, in every fold, and stops its path before it. That loses no model.
without_path_warnings <- function(fitting) {
  withCallingHandlers(fitting, warning = function(warning) {
    if (grepl("lambda value", conditionMessage(warning))) invokeRestart("muffleWarning")
  })
}

validate_glmnet <- function(x, y, strata, parameters) {
  folds <- inner_folds()
  if (max(folds) < 3) stop("choosing the penalty needs at least 3 groups of samples. Give the parameter `s` a number")
  # glmnet fails in a fold that holds out a whole class, or every event. Half the weight of such rows moves to another.
  confined <- if (!is.null(strata)) which(ave(folds, strata, FUN = function(fold) all(fold == fold[1])) == 1)
  if (length(confined)) {
    rows <- c(seq_len(nrow(x)), confined)
    parameters$weights <- ifelse(rows %in% confined, 0.5, 1)
    folds <- c(folds, folds[confined] %% max(folds) + 1)
    x <- x[rows, ]
    y <- y[rows, ]
  }
  without_path_warnings(with_parameters(glmnet::cv.glmnet(x, y, foldid = folds), parameters))
}

# Asked for a penalty beyond its path, glmnet predicts with the nearest one on it. So the path is made to reach `s`.
path_through <- function(s, x, y, parameters) {
  fit <- function(...) without_path_warnings(with_parameters(glmnet::glmnet(x, y, ...), parameters))
  arguments <- list(x, y, parameters)
  if (!identical(arguments, last_path$arguments)) { # settings that differ only in `s` share the library's own path
    last_path$path <- fit()
    last_path$arguments <- arguments
  }
  penalties <- penalties_through(s, last_path$path$lambda)
  if (is.null(penalties)) return(last_path$path)
  path <- fit(lambda = penalties)
  if (path$jerr != 0) warn("the fit did not converge at the penalty `s`, so a larger penalty was used")
  path
}

last_path <- new.env()

# A path that ends at `s`, or NULL if glmnet's `default` path passes it. The first of that path's penalties stands for infinity.
penalties_through <- function(s, default) {
  if (length(default) > 1 && s >= min(default) && s <= default[2]) return(NULL)
  further <- min(default) * GLMNET_PATH_STEP^seq_len(log(GLMNET_PATH_FLOOR, GLMNET_PATH_STEP))
  c(Filter(function(penalty) penalty > s, c(default, further)), s)
}

# A row for each column, after one for the intercept if the model has one; a column for each of several classes.
glmnet_weights <- function(model) {
  weights <- coef(model$path, s = model$s)
  as.matrix(if (is.list(weights)) do.call(cbind, weights) else weights)
}

learners$glmnet <- list(
  packages = "glmnet",
  train = train_glmnet,
  predict = function(model, x, classes, ...) {
    named_by_class(predict(model$path, padded(x), s = model$s, type = "response"), classes, nrow(x))
  },
  explain = function(model) linear_model(glmnet_weights(model))
)

# nnet's optimiser holds a matrix of weights x weights, which is gigabytes on wide data. From weights of 0 it never
# leaves the span of the training rows, so it takes the same steps in an orthonormal basis of that span.
learners$multinom <- list(
  packages = "nnet",
  train = function(x, y, parameters, ...) {
    basis <- if (ncol(x) > nrow(x)) qr.Q(qr(t(x), LAPACK = TRUE))
    frame <- list(y = y, x = in_basis(x, basis))
    fit <- with_parameters(nnet::multinom(y ~ x, frame, MaxNWts = .Machine$integer.max, trace = FALSE), parameters)
    if (fit$convergence != 0) warn("the fit did not converge within `maxit` iterations")
    list(fit = fit, basis = basis, columns = colnames(x))
  },
  predict = function(model, x, classes, ...) {
    named_by_class(predict(model$fit, data.frame(x = I(in_basis(x, model$basis))), type = "probs"), classes, nrow(x))
  },
  explain = function(model) {
    parts <- linear_model(t(rbind(0, coef(model$fit)))) # the first class is the reference
    if (!is.null(model$basis)) parts$coefficients <- model$basis %*% parts$coefficients
    rownames(parts$coefficients) <- model$columns
    parts
  }
)

in_basis <- function(x, basis) if (is.null(basis)) x else x %*% basis

learners$sda <- list(
  packages = "sda",
  drops_constants = TRUE,
  train = function(x, y, parameters, ...) with_parameters(sda::sda(x, y, verbose = FALSE), parameters),
  predict = function(model, x, ...) predict(model, x, verbose = FALSE)$posterior,
  explain = function(model) linear_model(rbind(model$alpha, t(unclass(model$beta))))
)
