# `x` is a numeric matrix, samples x features, with no missing value. `y` is a factor or a numeric vector.
# R's generator is seeded for you. Load packages up here with library(), and list them in environment.yml.
# With several learners, add the argument `algorithm` to a function and look at `algorithm$id`.

class_means <- function(x, y) rowsum(x, y) / tabulate(y)

# Gives the model, which can be any object.
train <- function(x, y, parameters) {
  if (is.numeric(y)) return(list(centroids = x, values = y, temperature = parameters$temperature))
  list(centroids = class_means(x, y), temperature = parameters$temperature)
}

# Gives a number for each sample, or its probabilities with a column named after each class.
predict <- function(model, x) {
  distances <- apply(model$centroids, 1, function(centroid) sqrt(colSums((t(x) - centroid)^2)), simplify = FALSE)
  distances <- do.call(cbind, distances)
  weights <- exp((apply(distances, 1, min) - distances) / model$temperature)
  weights <- weights / rowSums(weights)
  if (is.null(model$values)) weights else weights %*% model$values
}

# Gives a score for each column. Larger is better; NA or NaN, as here for a constant column, is no score.
rank <- function(x, y) {
  gaps <- apply(class_means(x, y), 2, function(means) max(means) - min(means))
  spreads <- apply(x, 2, sd)
  ifelse(spreads > 0, gaps / spreads, NA)
}
