# The R half of r.py: calls the functions of a worker.R, and checks what they give.

for (package in c("methods", "datasets", "grDevices", "graphics", "stats")) library(package, character.only = TRUE)
options(warn = 1)

plugin <- list(
  start = function(algorithms) character(),
  explain = function(model) NULL,
  selected = function(model) NULL,
  check = function(algorithm, parameters) NULL,
  save = function(model, folder) saveRDS(model, file.path(folder, "model.rds")),
  load = function(folder) readRDS(file.path(folder, "model.rds"))
)

# How packages word it, as in glm, coxph, glmnet and mgcv.
NO_CONVERGENCE <- "(not|n't|failed to) converge|convergence (not|failure)|without convergence|max.* iterations reached"

pending_warnings <- character()
warn <- function(text) pending_warnings <<- c(pending_warnings, as.character(text))

uncalibrated <- function(model, keeps_labels = FALSE) {
  structure(list(model = model, keeps_labels = keeps_labels), class = "uncalibrated")
}

current_folds <- NULL
inner_folds <- function() current_folds

read_plugin <- function(path) {
  attach(list(warn = warn, inner_folds = inner_folds, uncalibrated = uncalibrated), name = "harness")
  source(path, chdir = TRUE)
  defined <- intersect(c(names(plugin), "train", "predict", "decide", "rank", "describe"), ls(globalenv()))
  plugin[defined] <<- mget(defined, globalenv())
  # Left in place, those that R or a package defines too would hide it: a `predict` that calls predict() would recurse.
  rm(list = Filter(function(name) exists(name, parent.env(globalenv())), defined), envir = globalenv())
}

# Gives list(failed, value or message, warnings), and logs the calls that led to an error.
attempt <- function(step, ...) {
  log_calls <- function(error) {
    # By name only: a call that do.call() made holds the whole matrix.
    name <- function(call) if (is.function(call[[1]])) "<function>" else deparse(call[[1]], nlines = 1)
    calls <- vapply(sys.calls(), name, "")
    in_plugin <- calls[-seq_len(max(0, match("plugin_function", calls), na.rm = TRUE))]
    in_plugin <- setdiff(utils::head(in_plugin, -1), c("h", ".handleSimpleError", "stop"))
    if (length(in_plugin)) message("R calls: ", paste(in_plugin, collapse = " > "))
  }
  note_convergence <- function(warning) {
    if (grepl(NO_CONVERGENCE, conditionMessage(warning), ignore.case = TRUE)) warn("the fit did not converge")
  }
  pending_warnings <<- character()
  answer <- tryCatch(
    list(FALSE, withCallingHandlers(step(...), error = log_calls, warning = note_convergence)),
    error = function(error) list(TRUE, one_line(conditionMessage(error)))
  )
  c(answer, list(pending_warnings))
}

# Some packages wrap a message over several lines, with a bullet before it and the error's class after it.
one_line <- function(message) trimws(gsub("\\s+", " ", gsub("\u2716|\u2192 Class: \\w+", "", message)))

call_plugin <- function(name, arguments, extras = list()) {
  plugin_function <- plugin[[name]]
  if (!is.function(plugin_function)) stop("worker.R defines no function `", name, "`")
  arguments <- c(arguments, extras[intersect(names(extras), names(formals(plugin_function)))])
  # The call holds symbols, so that match.call() and warnings do not copy or print the data.
  symbols <- lapply(names(arguments), as.name)
  names(symbols) <- ifelse(names(arguments) %in% names(extras), names(arguments), "")
  eval(as.call(c(quote(plugin_function), symbols)), arguments)
}

seed_with <- function(seed) set.seed(seed, "Mersenne-Twister", "Inversion", "Rejection")

# By position, so that a saved model meets the same names. Padded, because some packages sort features by name.
column_names <- character()
matrix_names <- function(count) {
  if (length(column_names) != count) column_names <<- sprintf("f%0*d", nchar(count), seq_len(count))
  list(NULL, column_names)
}

call_fit <- function(name, x, outcome, extras, folds) {
  current_folds <<- folds
  y <- if (!is.null(outcome$classes)) {
    factor(outcome$classes[outcome$codes + 1], outcome$classes)
  } else if (!is.null(outcome$values)) {
    outcome$values
  } else {
    list2DF(outcome)
  }
  seed_with(extras$seed)
  call_plugin(name, list(x = x, y = y), extras)
}

call_start <- function(algorithms) {
  versions <- call_plugin("start", list(algorithms = algorithms))
  pending_warnings <<- character() # they are about no fit of the user's
  if (!is.character(versions) || is.null(names(versions))) versions <- character()
  c(R = format(getRversion()), versions)
}

call_train <- function(x, outcome, extras, folds) {
  model <- call_fit("train", x, outcome, extras, folds)
  c(extras["algorithm"], if (inherits(model, "uncalibrated")) unclass(model) else list(model = model))
}

call_decide <- function(trained, x, extras) {
  double_matrix(call_plugin("decide", list(model = trained$model, x = x), c(extras, trained["algorithm"])))
}

call_predict <- function(trained, x, extras) {
  seed_with(1) # some packages break ties at random
  given <- call_plugin("predict", list(model = trained$model, x = x), c(extras, trained["algorithm"]))
  if (!is.null(extras$classes)) return(class_answer(given, extras$classes, nrow(x)))
  if (!is.null(extras$times)) return(survival_answer(given, extras$times, nrow(x)))
  if (!is.numeric(given) || length(given) != nrow(x)) stop("`predict` must give a number for each sample")
  list(as.double(given))
}

class_answer <- function(given, classes, samples) {
  if (!is.list(given) || is.data.frame(given)) given <- list(probabilities = given)
  probabilities <- given$probabilities
  if (NROW(probabilities) != samples || !all(classes %in% colnames(probabilities))) {
    stop("`predict` must give a matrix of probabilities: a row for each sample, a column named after each class")
  }
  probabilities <- as.matrix(probabilities)[, classes, drop = FALSE]
  codes <- if (is.null(given$predicted)) max.col(probabilities, "first") else match(given$predicted, classes)
  if (length(codes) != samples) stop("`predicted` must hold one level of `y` for each sample")
  list(double_matrix(probabilities), codes - 1L)
}

survival_answer <- function(given, times, samples) {
  if (!is.list(given) || length(given$risk) != samples || !identical(dim(given$curves), c(samples, length(times)))) {
    stop("`predict` must give list(risk, curves): a risk for each sample, and a matrix of samples x `times`")
  }
  list(as.double(given$risk), double_matrix(given$curves))
}

double_matrix <- function(values) matrix(as.double(as.matrix(values)), NROW(values))

call_explain <- function(trained) {
  given <- call_plugin("explain", list(model = trained$model), trained["algorithm"])
  forms <- list(importance = as.double, coefficients = double_matrix, intercepts = as.double)
  if (length(given) && !(is.list(given) && !is.null(names(given)) && all(names(given) %in% names(forms)))) {
    stop("`explain` must give NULL, or a list with some of the names ", toString(names(forms)))
  }
  given <- Filter(length, as.list(given))
  Map(function(part, form) form(part), given, forms[names(given)])
}

call_selected <- function(trained) {
  columns <- call_plugin("selected", list(model = trained$model), trained["algorithm"])
  if (!is.null(columns) && !is.numeric(columns)) stop("`selected` must give NULL, or numbers of columns of `x`")
  if (is.null(columns)) NULL else as.integer(columns)
}

call_rank <- function(x, outcome, extras, folds) {
  scores <- call_fit("rank", x, outcome, extras, folds)
  p_values <- attr(scores, "p_values")
  scores <- drop(scores)
  named <- !is.null(names(scores)) && all(names(scores) %in% colnames(x))
  if (!(is.numeric(scores) || all(is.na(scores))) || !(named || length(scores) == ncol(x))) {
    stop("`rank` must give one number for each column of `x`, or numbers named by column")
  }
  if (!length(p_values) %in% c(0, length(scores))) stop("the attribute \"p_values\" must hold one for each score")
  columns <- if (named) match(colnames(x), names(scores)) else seq_along(scores)
  lapply(Filter(length, list(scores = scores, p_values = p_values)), function(values) as.double(values)[columns])
}

call_describe <- function(id) call_plugin("describe", list(id = id))

call_check <- function(algorithm, parameters) {
  call_plugin("check", list(algorithm = algorithm, parameters = parameters))
}

call_save <- function(trained, folder) {
  call_plugin("save", list(model = trained$model, folder = folder), trained["algorithm"])
}

call_load <- function(folder, algorithm) {
  list(algorithm = algorithm, model = call_plugin("load", list(folder = folder), list(algorithm = algorithm)))
}
