# What several routes need.

# Evaluates a call with the parameters added as arguments. Unlike do.call(), it keeps the data out of the call, which
# packages store and deparse.
with_parameters <- function(call, parameters) eval.parent(as.call(c(as.list(substitute(call)), parameters)))

without <- function(parameters, names) parameters[setdiff(names(parameters), names)]

# Some libraries stop on a constant column, stop scaling all the others, or never return if no column varies.
varying_columns <- function(x) colSums(x != matrix(x[1, ], nrow(x), ncol(x), byrow = TRUE)) > 0

keep_columns <- function(x, columns) if (all(columns)) x else x[, columns, drop = FALSE]

# glmnet and xgb.importance() refuse a single column. A second one of zeros never enters the model.
padded <- function(x) if (ncol(x) == 1) cbind(x, padding = 0) else x

indicators <- function(y) `colnames<-`(diag(nlevels(y))[y, , drop = FALSE], levels(y))

# A class with one sample has no variance for naive Bayes, and is missing from one of ksvm's own calibration folds.
with_lone_samples_twice <- function(y) c(seq_along(y), if (is.factor(y)) which(tabulate(y)[y] == 1))

# For libraries that leave the columns unnamed, and give only the second class's where there are two.
# Without classes the values are a regression's, and stay as they are.
named_by_class <- function(values, classes, samples) {
  if (is.null(classes)) return(values)
  values <- matrix(values, samples)
  if (ncol(values) == 1) values <- cbind(1 - values, values)
  `colnames<-`(values, classes)
}

# An explanation from a matrix whose first row holds the intercepts.
linear_model <- function(weights) {
  weights <- as.matrix(weights)
  if (ncol(weights) == 2) weights <- weights[, 2, drop = FALSE] - weights[, 1] # two classes have one log odds
  list(intercepts = weights[1, ], coefficients = weights[-1, , drop = FALSE])
}
