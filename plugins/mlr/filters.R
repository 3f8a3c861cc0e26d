# Any filter of mlr3filters, by its key.

# These score each column alone, in a time that grows with the task's width, so they get the columns in blocks.
BLOCKED_FILTERS <- c("anova", "univariate_cox")
FILTER_BLOCK <- 250
# Their score is -log10 of a p-value.
TEST_FILTERS <- c("anova", "kruskal_test", "univariate_cox")
# These ask a learner, and mlr3's default one ignores the features. The parameter `learner` names one, as in "ranger".
LEARNER_FILTERS <- c("importance", "performance", "permutation", "selected_features")
DEFAULT_FILTER_LEARNER <- "rpart"
# These train their learner once, or 50 times, for each column.
MAX_FILTER_COLUMNS <- c(performance = 5000, permutation = 500)

filter_keys <- function() setdiff(mlr3filters::mlr_filters$keys(), "ensemble") # that one is made of other filters

new_filter <- function(key, type = "classif", learner = NULL) {
  if (!key %in% filter_keys()) stop("mlr3filters has no filter '", key, "'")
  lgr::get_logger("mlr3")$set_threshold("warn")
  if (!key %in% LEARNER_FILTERS) return(suppressWarnings(mlr3filters::flt(key)))
  learner <- new_learner(paste0(type, ".", learner %||% DEFAULT_FILTER_LEARNER))
  require_packages(learner$packages)
  if (inherits(learner, "LearnerClassif") && "prob" %in% learner$predict_types) learner$predict_type <- "prob"
  if (key == "importance" && endsWith(learner$id, ".ranger")) learner$param_set$set_values(importance = "impurity")
  mlr3filters::flt(key, learner = learner)
}

configured_filter <- function(key, type, parameters) {
  filter <- new_filter(key, type, parameters[["learner"]])
  set_values(filter$param_set, without(parameters, "learner"))
  filter
}

stock_filter <- function(key) {
  list(
    packages = require_packages(new_filter(key)$packages),
    rank = function(x, y, parameters, groups) {
      filter <- configured_filter(key, task_type(y), parameters)
      require_suited_classes(filter, y)
      columns <- which(varying_columns(x))
      if (isTRUE(length(columns) > MAX_FILTER_COLUMNS[key])) {
        stop(
          "this filter trains a learner for each of the ", length(columns), " features, and is limited to ",
          MAX_FILTER_COLUMNS[key], ". Name fewer with --features, or use mlr3/importance"
        )
      }
      blocks <- if (key %in% BLOCKED_FILTERS) split(columns, seq_along(columns) %/% FILTER_BLOCK) else list(columns)
      score <- function(block) filter$calculate(new_task(x[, block, drop = FALSE], y, groups))$scores
      scores <- unlist(lapply(unname(blocks), score))
      structure(scores, p_values = if (key %in% TEST_FILTERS) 10^-scores)
    }
  )
}
