# Routes for single trees, and for earth's splines, which split columns as trees do.

learners$C50 <- list(
  packages = "C50",
  train = function(x, y, parameters, ...) {
    control <- do.call(C50::C5.0Control, without(parameters, c("trials", "rules")))
    with_parameters(C50::C5.0(x, y, control = control), without(parameters, names(control)))
  },
  predict = function(model, x, ...) predict(model, x, type = "prob"),
  explain = function(model) if (any(model$size > 1)) list(importance = C50::C5imp(model))
)

# party's formula interface takes minutes on thousands of terms to build this.
learning_sample <- function(x, y) {
  new("LearningSample",
    inputs = party::initVariableFrame(x), responses = party::initVariableFrame(data.frame(y), response = TRUE),
    weights = rep(1, nrow(x)), nobs = nrow(x), ninputs = ncol(x)
  )
}

learners$ctree <- list(
  packages = "party",
  train = function(x, y, parameters, ...) {
    party:::ctreefit(learning_sample(x, y), do.call(party::ctree_control, parameters))
  },
  predict = function(model, x, classes, ...) {
    by_sample <- model@predict_response(party::initVariableFrame(x), type = "prob")
    named_by_class(do.call(rbind, by_sample), classes, nrow(x))
  }
)

# Beyond this many columns earth's cache, which only saves time, takes gigabytes.
MAX_CACHED_COLUMNS <- 1000

learners$earth <- list(
  packages = "earth",
  train = function(x, y, parameters, ...) {
    if (is.factor(y)) {
      y <- if (nlevels(y) == 2) indicators(y)[, 2] else indicators(y)
      parameters$glm <- list(family = "binomial")
    }
    with_parameters(earth::earth(x, y, Use.beta.cache = ncol(x) < MAX_CACHED_COLUMNS), parameters)
  },
  predict = function(model, x, classes, ...) {
    values <- named_by_class(predict(model, x, type = "response"), classes, nrow(x))
    if (is.null(classes)) values else proportions(values, 1) # each class was fitted against the rest
  },
  explain = function(model) {
    subsets <- unclass(earth::evimp(model))[, "nsubsets", drop = FALSE]
    list(importance = `rownames<-`(subsets, sub("-unused$", "", rownames(subsets))))
  }
)

learners$rpart <- list(
  packages = "rpart",
  # The matrix is one term of the formula. Cross-validation only fills in a table that is not used.
  train = function(x, y, parameters, ...) {
    model <- with_parameters(rpart::rpart(y ~ x, xval = 0), parameters)
    # rpart names a column after the term and the column, or after the term alone if there is one column.
    columns <- setNames(colnames(x), if (ncol(x) == 1) "x" else paste0("x", colnames(x)))
    importance <- c(numeric(), model$variable.importance)
    list(fit = model, importance = setNames(importance, columns[names(importance)]))
  },
  predict = function(model, x, ...) predict(model$fit, data.frame(x = I(x))),
  explain = function(model) model["importance"]
)
