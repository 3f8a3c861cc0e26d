# Tells the harness which learners and filters mlr3 has, as manifest entries with the id mlr3/<key>.

PREFIX <- "mlr3/"
CITATION <- paste(
  "Lang and others (2019). mlr3: a modern object-oriented machine learning framework in R.",
  "Journal of Open Source Software 4(44)"
)
# nnet does not scale its inputs, and cannot learn from raw expression values.
UNSCALED_LEARNERS <- c("classif.nnet", "regr.nnet", "classif.multinom")
UNUSABLE <- c(
  "[.]tabpfn$" = "it needs a Python package and a download, and workers have no network.",
  "[.]debug$" = "it only tests mlr3 itself.",
  "[.]mob$" = "it needs R functions as parameters. Call it from a plugin of your own.",
  "^surv[.]xgboost" = "mlr3extralearners wrote it for an older xgboost. Use mlr/xgboost."
)
UNDECLARED_PACKAGES <- list(surv.parametric = "survivalmodels")
# Values that keep `harness plugin check` short.
QUICK_CHECK <- list(ntree = 50L, num.trees = 50L, nmc = 2L)

describe <- function(id) {
  if (is.null(id)) {
    keys <- c(learner_keys(), filter_keys())
    return(Filter(Negate(is.null), lapply(keys, function(key) tryCatch(entry_of(key), error = function(error) NULL))))
  }
  key <- substring(id, nchar(PREFIX) + 1)
  if (key %in% filter_keys() || has_learner(key)) list(entry_of(key)) else list()
}

check <- function(algorithm, parameters) {
  key <- algorithm$implementation[["filter"]]
  if (is.null(key)) {
    configured_learner(algorithm$implementation[["learner"]], parameters)
  } else {
    configured_filter(key, "classif", parameters)
  }
}

learner_keys <- function() {
  for (package in c(LEARNER_PACKAGES, "mlr3proba")) requireNamespace(package, quietly = TRUE)
  mlr3::mlr_learners$keys()
}

entry_of <- function(key) {
  entry <- if (key %in% filter_keys()) filter_entry(key) else learner_entry(key)
  quicker <- QUICK_CHECK[names(QUICK_CHECK) %in% names(entry$parameters)]
  c(list(id = paste0(PREFIX, key), citation = CITATION, check = list(parameters = quicker)), entry)
}

learner_entry <- function(key) {
  for (pattern in names(UNUSABLE)) if (grepl(pattern, key)) stop(UNUSABLE[[pattern]])
  learner <- new_learner(key)
  require_packages(c(learner$packages, UNDECLARED_PACKAGES[[key]]))
  parameters <- parameter_schemas(learner$param_set)
  if (key %in% names(STOCK_DECISIONS)) {
    parameters$probability <- list(
      type = "boolean", default = FALSE,
      description = "true takes the library's own calibration, which can reverse the probabilities of a small study."
    )
  }
  list(
    role = "learner", outcomes = list(KINDS[[learner$task_type]]), description = description_of(learner),
    implementation = list(learner = key), parameters = parameters,
    explains = "importance" %in% learner$properties, needs_scaling = key %in% UNSCALED_LEARNERS
  )
}

filter_entry <- function(key) {
  filter <- new_filter(key)
  require_packages(filter$packages)
  any_kind <- key %in% LEARNER_FILTERS || anyNA(filter$task_types)
  parameters <- parameter_schemas(filter$param_set)
  if (key %in% LEARNER_FILTERS) {
    meaning <- "A learner's key without its kind, such as ranger."
    parameters$learner <- list(type = "string", default = DEFAULT_FILTER_LEARNER, description = meaning)
  }
  list(
    role = "ranker", outcomes = as.list(unname(if (any_kind) KINDS else KINDS[filter$task_types])),
    description = description_of(filter), implementation = list(filter = key), parameters = parameters
  )
}

description_of <- function(object) {
  label <- if (is.na(object$label)) object$id else object$label
  paste0(label, if (takes_two_classes_only(object)) ", for two classes only", ".")
}

# The schemas show users what is allowed. `check` leaves the judgement to mlr3, which also knows the special values.
parameter_schemas <- function(set) {
  is_plain <- function(value) is.atomic(value) && length(value) == 1 && !is.na(value) && !is.infinite(value)
  defaults <- modifyList(set$default, set$values)
  schema <- function(id, class, lower, upper, levels, special) {
    allowed <- switch(class,
      ParamDbl = list(type = "number"),
      ParamInt = list(type = "integer"),
      ParamLgl = list(type = "boolean"),
      ParamFct = list(enum = as.list(levels))
    )
    bounds <- Filter(is_plain, list(minimum = lower, maximum = upper))
    default <- list(default = if (is_plain(defaults[[id]])) defaults[[id]])
    c(if (!length(Filter(Negate(is.null), special))) c(allowed, bounds), default)
  }
  ids <- as.character(set$ids())
  setNames(unname(Map(schema, ids, set$class, set$lower, set$upper, set$levels, set$special_vals)), ids)
}
