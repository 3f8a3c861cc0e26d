# The client of the H2O server that worker.py starts. `implementation` names the `function` and its `fixed` arguments.
# Each fit first empties the server, so that it never holds more than one model and its frames.

compiler::enableJIT(0)

start <- function(algorithms) {
  suppressPackageStartupMessages(library(h2o))
  make_client_prompt()
  capture.output(suppressWarnings(h2o.init(
    "127.0.0.1", as.integer(Sys.getenv("H2O_PORT")),
    username = Sys.getenv("H2O_USER"), password = Sys.getenv("H2O_PASSWORD"), startH2O = FALSE, ignore_config = TRUE
  )))
  h2o.no_progress()
  c(h2o = h2o.getVersion())
}

# The package is made for a remote cluster. It asks only once a second whether a job is done, and adds a health check
# and a collection of R's garbage to its requests. On a small task that takes several times as long as the fit.
make_client_prompt <- function() {
  wait <- h2o:::.h2o.__waitOnJob
  formals(wait)$pollInterval <- 0.2
  assignInNamespace(".h2o.__waitOnJob", wait, "h2o")
  for (name in c(".h2o.__checkConnectionHealth", ".h2o.gc")) assignInNamespace(name, function() NULL, "h2o")
}

train <- function(x, y, parameters, algorithm, seed) {
  h2o.removeAll()
  # H2O refuses data in which no column varies, and leaves that are too large to allow one split.
  if (all(t(x) == x[1, ]) || all(y == y[1])) {
    warn("no feature varies in the training rows, or the outcome does not")
    return(if (is.factor(y)) c(proportions(table(y))) else mean(y))
  }
  if (!is.null(parameters$min_rows)) parameters$min_rows <- min(parameters$min_rows, nrow(x) %/% 2)
  frame <- as.h2o(data.frame(x, y), "training")
  arguments <- c(alist(y = "y", training_frame = frame), seed = seed, parameters, algorithm$implementation$fixed)
  do.call(algorithm$implementation[["function"]], arguments)
}

predict <- function(model, x, classes) {
  if (is.numeric(model)) return(t(model)[rep(1, nrow(x)), , drop = FALSE])
  as.data.frame(h2o.predict(model, as.h2o(as.data.frame(x), "test")))[, classes %||% "predict"]
}

save <- function(model, folder) {
  if (is.numeric(model)) return(saveRDS(model, file.path(folder, "frequencies.rds")))
  h2o.saveModel(model, folder, filename = "model.h2o")
}

load <- function(folder) {
  h2o.removeAll()
  path <- list.files(folder, full.names = TRUE)
  if (endsWith(path, ".rds")) readRDS(path) else h2o.loadModel(path)
}
