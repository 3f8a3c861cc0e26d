# Matrix routes for class outcomes. Each has its `packages`, train(x, y, parameters, covariate) and predict(model, x).
# With `drops_constants`, it never sees a column that is constant in the training rows.

classifiers <- list()

indicators <- function(y) `colnames<-`(diag(nlevels(y))[y, , drop = FALSE], levels(y))

# A class with one sample has no variance for naive Bayes, and is missing from one of ksvm's calibration folds.
with_lone_samples_twice <- function(y) c(seq_along(y), which(tabulate(y)[y] == 1))

# For libraries that leave the columns unnamed, and give only the second class's where there are two.
class_probabilities <- function(values, classes, samples) {
  values <- matrix(values, samples)
  if (ncol(values) == 1) values <- cbind(1 - values, values)
  `colnames<-`(values, classes)
}

classifiers$C50 <- list(
  packages = "C50",
  train = function(x, y, parameters, ...) {
    control <- do.call(C50::C5.0Control, without(parameters, c("trials", "rules")))
    with_parameters(C50::C5.0(x, y, control = control), without(parameters, names(control)))
  },
  predict = function(model, x) predict(model, x, type = "prob")
)

# party's formula interface takes minutes on thousands of terms to build this.
learning_sample <- function(x, y) {
  new("LearningSample",
    inputs = party::initVariableFrame(x), responses = party::initVariableFrame(data.frame(y), response = TRUE),
    weights = rep(1, nrow(x)), nobs = nrow(x), ninputs = ncol(x)
  )
}

classifiers$ctree <- list(
  packages = "party",
  train = function(x, y, parameters, ...) {
    party:::ctreefit(learning_sample(x, y), do.call(party::ctree_control, parameters))
  },
  predict = function(model, x) {
    by_sample <- model@predict_response(party::initVariableFrame(x), type = "prob")
    class_probabilities(do.call(rbind, by_sample), model@responses@levels$y, nrow(x))
  }
)

classifiers$earth <- list(
  packages = "earth",
  train = function(x, y, parameters, ...) {
    response <- if (nlevels(y) == 2) indicators(y)[, 2] else indicators(y)
    # The cache only saves time, and takes gigabytes on wide data.
    fit <- with_parameters(
      earth::earth(x, response, glm = list(family = binomial), Use.beta.cache = ncol(x) < 1000), parameters
    )
    list(fit = fit, classes = levels(y))
  },
  predict = function(model, x) {
    each_against_rest <- class_probabilities(predict(model$fit, x, type = "response"), model$classes, nrow(x))
    proportions(each_against_rest, 1)
  }
)

predict_kernlab <- function(model, x) kernlab::predict(model, x, type = "probabilities")

classifiers$gausspr <- list(
  packages = "kernlab",
  drops_constants = TRUE,
  train = function(x, y, parameters, ...) with_parameters(kernlab::gausspr(x, y), parameters),
  predict = predict_kernlab
)

classifiers$ksvm <- list(
  packages = "kernlab",
  drops_constants = TRUE,
  train = function(x, y, parameters, ...) {
    rows <- with_lone_samples_twice(y)
    with_parameters(kernlab::ksvm(x[rows, , drop = FALSE], y[rows], prob.model = TRUE), parameters)
  },
  predict = predict_kernlab
)

# glmnet and xgb.importance() refuse a single column. One of zeros never enters the model.
padded <- function(x) if (ncol(x) == 1) cbind(x, padding = 0) else x

# `s` is a penalty, or the name of a rule by which cross-validation chooses one.
train_glmnet <- function(x, y, parameters) {
  s <- parameters[["s"]] %||% 0.01
  fit_path <- if (is.character(s)) glmnet::cv.glmnet else glmnet::glmnet
  list(fit = with_parameters(fit_path(padded(x), y), without(parameters, "s")), s = s)
}

predict_glmnet <- function(model, x, type) predict(model$fit, padded(x), s = model$s, type = type)

classifiers$glmnet <- list(
  packages = "glmnet",
  train = function(x, y, parameters, ...) {
    parameters$family <- if (nlevels(y) == 2) "binomial" else "multinomial"
    # Given a factor, glmnet refuses a class with one sample.
    c(train_glmnet(x, indicators(y), parameters), list(classes = levels(y)))
  },
  predict = function(model, x) class_probabilities(predict_glmnet(model, x, "response"), model$classes, nrow(x))
)

# nnet's optimiser holds a matrix of weights x weights, which is gigabytes on wide data. From weights of 0 it never
# leaves the span of the training rows, so it takes the same steps in an orthonormal basis of that span.
classifiers$multinom <- list(
  packages = "nnet",
  train = function(x, y, parameters, ...) {
    basis <- if (ncol(x) > nrow(x)) qr.Q(qr(t(x), LAPACK = TRUE))
    frame <- list(y = y, x = in_basis(x, basis))
    fit <- with_parameters(nnet::multinom(y ~ x, frame, MaxNWts = .Machine$integer.max, trace = FALSE), parameters)
    list(fit = fit, basis = basis)
  },
  predict = function(model, x) {
    values <- predict(model$fit, data.frame(x = I(in_basis(x, model$basis))), type = "probs")
    class_probabilities(values, model$fit$lev, nrow(x))
  }
)

in_basis <- function(x, basis) if (is.null(basis)) x else x %*% basis

predict_votes <- function(model, x) unclass(predict(model, x, type = "prob"))

classifiers$randomForest <- list(
  packages = "randomForest",
  train = function(x, y, parameters, ...) with_parameters(randomForest::randomForest(x, y), parameters),
  predict = predict_votes
)

classifiers$RRF <- list(
  packages = "RRF",
  train = function(x, y, parameters, ...) with_parameters(RRF::RRF(x, y), parameters),
  predict = predict_votes
)

grow_rfsrc <- function(x, y, parameters) {
  formula <- if (is.factor(y)) y ~ . else Surv(time, event) ~ .
  outcome <- if (is.factor(y)) list(y = y) else list(time = y$time, event = as.integer(y$event))
  frame <- list2DF(c(outcome, as.data.frame(x)))
  with_parameters(randomForestSRC::rfsrc(formula, frame), parameters)
}

classifiers$rfsrc <- list(
  packages = "randomForestSRC",
  train = function(x, y, parameters, ...) grow_rfsrc(x, y, parameters),
  predict = function(model, x) predict(model, as.data.frame(x))$predicted
)

classifiers$ranger <- list(
  packages = "ranger",
  train = function(x, y, parameters, ...) {
    with_parameters(ranger::ranger(x = x, y = y, probability = TRUE, num.threads = 1, verbose = FALSE), parameters)
  },
  predict = function(model, x) predict(model, x, num.threads = 1, verbose = FALSE)$predictions
)

classifiers$rpart <- list(
  packages = "rpart",
  # The matrix is one term of the formula. Cross-validation only fills in a table that is not used.
  train = function(x, y, parameters, ...) with_parameters(rpart::rpart(y ~ x, xval = 0), parameters),
  predict = function(model, x) predict(model, data.frame(x = I(x)), type = "prob")
)

classifiers$sda <- list(
  packages = "sda",
  drops_constants = TRUE,
  train = function(x, y, parameters, ...) with_parameters(sda::sda(x, y, verbose = FALSE), parameters),
  predict = function(model, x) predict(model, x, verbose = FALSE)$posterior
)

classifiers$svm <- list(
  packages = "e1071",
  drops_constants = TRUE,
  train = function(x, y, parameters, ...) {
    with_parameters(e1071::svm(x, y, probability = TRUE, fitted = FALSE), parameters)
  },
  predict = function(model, x) {
    labels <- predict(model, x, probability = TRUE)
    list(probabilities = attr(labels, "probabilities"), predicted = labels)
  }
)

boost <- function(x, label, parameters, ...) {
  settings <- c(without(parameters, "nrounds"), list(..., nthread = 1, seed = sample.int(.Machine$integer.max, 1)))
  data <- xgboost::xgb.DMatrix(x, label = label, nthread = 1)
  xgboost::xgb.train(settings, data, nrounds = parameters[["nrounds"]] %||% 100, verbose = 0)
}

classifiers$xgboost <- list(
  packages = "xgboost",
  train = function(x, y, parameters, ...) {
    fit <- if (nlevels(y) == 2) {
      boost(x, as.integer(y) - 1, parameters, objective = "binary:logistic")
    } else {
      boost(x, as.integer(y) - 1, parameters, objective = "multi:softprob", num_class = nlevels(y))
    }
    list(fit = fit, classes = levels(y))
  },
  predict = function(model, x) class_probabilities(predict(model$fit, x), model$classes, nrow(x))
)
