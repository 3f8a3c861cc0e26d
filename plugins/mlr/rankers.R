# Routes for rankers. Each gives a score for each column, or scores named by column.

MAX_CONDITIONAL_FEATURES <- 500

rankers$cforest_importance <- list(
  packages = "party",
  rank = function(x, y, parameters, ...) {
    conditional <- isTRUE(parameters$conditional) && ncol(x) > 1
    if (conditional && ncol(x) > MAX_CONDITIONAL_FEATURES) {
      stop(
        "conditional importance would be very slow on ", ncol(x), " features, and is limited to ",
        MAX_CONDITIONAL_FEATURES, ". Leave the parameter `conditional` false"
      )
    }
    controls <- party::cforest_unbiased(ntree = parameters$ntree, mtry = min(parameters$mtry, ncol(x)))
    forest <- party:::cforestfit(learning_sample(x, y), controls)
    # varimp() asks the forest for its inputs. Only conditioning needs them as a data frame, which is slow.
    forest@data@get <- function(...) if (conditional) as.data.frame(x) else x
    varimp <- caching_varimp()
    varimp(forest, conditional = conditional, threshold = parameters$threshold, nperm = parameters$nperm)
  }
)

# party::varimp works out what to condition a feature on anew for every tree and shuffle, though it never changes.
caching_varimp <- function() {
  known <- new.env()
  create_cond_list <- function(cond, threshold, xname, input) {
    if (is.null(known[[xname]])) known[[xname]] <- party:::create_cond_list(cond, threshold, xname, input)
    known[[xname]]
  }
  `environment<-`(party::varimp, list2env(list(create_cond_list = create_cond_list), parent = asNamespace("party")))
}

# The statistic of stats::kruskal.test, ties included, for all columns at once.
rankers$kruskal <- list(
  packages = "stats",
  rank = function(x, y, parameters, ...) {
    ranks <- apply(x, 2, rank) - (nrow(x) + 1) / 2
    statistics <- (nrow(x) - 1) * colSums(rowsum(ranks, y)^2 / tabulate(y)) / colSums(ranks^2)
    structure(statistics, p_values = pchisq(statistics, nlevels(y) - 1, lower.tail = FALSE))
  }
)

# Shuffling a feature that no tree uses changes nothing, so only the others are tried.
rankers$rfsrc_importance <- list(
  packages = "randomForestSRC",
  rank = function(x, y, parameters, ...) {
    forest <- grow_rfsrc(x, y, without(parameters, "importance"))
    used <- colnames(x)[sort(setdiff(forest$forest$nativeArray$parmID, 0))]
    scores <- setNames(numeric(ncol(x)), colnames(x))
    if (length(used)) {
      importance <- randomForestSRC::vimp(forest, used, importance = parameters$importance)$importance
      scores[used] <- as.matrix(importance)[used, 1] # for classes, the first column is over all of them
    }
    scores
  }
)

# The first order of randomForestSRC::max.subtree, which holds a matrix of features x features.
# It is negated, since shallow is better.
rankers$minimal_depth <- list(
  packages = "randomForestSRC",
  rank = function(x, y, parameters, ...) {
    nodes <- grow_rfsrc(x, y, parameters)$forest$nativeArray
    trees <- Filter(function(splits) length(splits) > 1, split(nodes$parmID, nodes$treeID))
    total <- numeric(ncol(x))
    for (splits in trees) total <- total + minimal_depths(splits, ncol(x))
    -total / length(trees)
  }
)

# `splits` holds each node's feature in pre-order, 0 for a leaf. A feature that is not used gets the depth of the tree.
minimal_depths <- function(splits, features) {
  depths <- numeric(length(splits))
  waiting <- 0
  for (node in seq_along(splits)) {
    depths[node] <- waiting[1]
    waiting <- c(if (splits[node] > 0) rep(depths[node] + 1, 2), waiting[-1])
  }
  deepest_first <- intersect(order(depths, decreasing = TRUE), which(splits > 0))
  replace(rep(max(depths), features), splits[deepest_first], depths[deepest_first])
}

rankers$ranger_importance <- list(
  packages = c("ranger", "survival"),
  rank = function(x, y, parameters, ...) grow_ranger(x, y, c(parameters, write.forest = FALSE))$variable.importance
)

rankers$xgboost_gain <- list(
  packages = "xgboost",
  rank = function(x, y, parameters, ...) {
    gains <- split_gains(boost(x, y, parameters))
    if (length(gains)) gains else rep(NA, ncol(x))
  }
)
