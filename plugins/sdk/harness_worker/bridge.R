# The R half of r.py: calls the functions of a worker.R, and checks what they give.

for (package in c("methods", "datasets", "grDevices", "graphics", "stats")) library(package, character.only = TRUE)
options(warn = 1)

plugin <- list(
  start = function(algorithms) character(),
  save = function(model, folder) saveRDS(model, file.path(folder, "model.rds")),
  load = function(folder) readRDS(file.path(folder, "model.rds"))
)

read_plugin <- function(path) {
  source(path, chdir = TRUE)
  defined <- intersect(c("start", "train", "predict", "rank", "save", "load"), ls(globalenv()))
  plugin[defined] <<- mget(defined, globalenv())
  # Left in place, those that R or a package defines too would hide it: a `predict` that calls predict() would recurse.
  rm(list = Filter(function(name) exists(name, parent.env(globalenv())), defined), envir = globalenv())
}

# Gives list(failed, value or message), and logs the calls that led to an error.
attempt <- function(step, ...) {
  log_calls <- function(error) {
    # By name only: a call that do.call() made holds the whole matrix.
    name <- function(call) if (is.function(call[[1]])) "<function>" else deparse(call[[1]], nlines = 1)
    calls <- vapply(sys.calls(), name, "")
    own <- calls[-seq_len(max(0, match("plugin_function", calls), na.rm = TRUE))]
    own <- setdiff(utils::head(own, -1), c("h", ".handleSimpleError", "stop"))
    if (length(own)) message("R calls: ", paste(own, collapse = " > "))
  }
  tryCatch(
    list(FALSE, withCallingHandlers(step(...), error = log_calls)),
    error = function(error) list(TRUE, conditionMessage(error))
  )
}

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

call_fit <- function(name, x, outcome, extras) {
  y <- if (is.null(outcome$classes)) list2DF(outcome) else factor(outcome$classes[outcome$codes + 1], outcome$classes)
  seed_with(extras$seed)
  call_plugin(name, list(x = x, y = y), extras)
}

call_start <- function(algorithms) {
  versions <- call_plugin("start", list(algorithms = algorithms))
  if (!is.character(versions) || is.null(names(versions))) versions <- character()
  c(R = format(getRversion()), versions)
}

call_train <- function(x, outcome, extras) {
  list(algorithm = extras$algorithm, model = call_fit("train", x, outcome, extras))
}

call_predict <- function(trained, x, extras) {
  seed_with(1) # some packages break ties at random
  given <- call_plugin("predict", list(model = trained$model, x = x), c(extras, trained["algorithm"]))
  if (is.null(extras$times)) return(class_answer(given, extras$classes, nrow(x)))
  survival_answer(given, extras$times, nrow(x))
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
  list(as.double(t(probabilities)), codes - 1L)
}

survival_answer <- function(given, times, samples) {
  if (!is.list(given) || length(given$risk) != samples || !identical(dim(given$curves), c(samples, length(times)))) {
    stop("`predict` must give list(risk, curves): a risk for each sample, and a matrix of samples x `times`")
  }
  list(as.double(given$risk), as.double(t(given$curves)))
}

call_rank <- function(x, outcome, extras) {
  scores <- drop(call_fit("rank", x, outcome, extras))
  named <- !is.null(names(scores)) && all(names(scores) %in% colnames(x))
  if (!(is.numeric(scores) || all(is.na(scores))) || !(named || length(scores) == ncol(x))) {
    stop("`rank` must give one number for each column of `x`, or numbers named by column")
  }
  as.double(if (named) scores[colnames(x)] else scores)
}

call_save <- function(trained, folder) {
  call_plugin("save", list(model = trained$model, folder = folder), trained["algorithm"])
}

call_load <- function(folder, algorithm) {
  list(algorithm = algorithm, model = call_plugin("load", list(folder = folder), list(algorithm = algorithm)))
}
