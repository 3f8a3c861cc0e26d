# The client of the H2O server that worker.py starts. `implementation` names the `function` and its `fixed` arguments.
# The server holds one model, and a frame only while a request uses it.

start <- function(algorithms) {
  suppressPackageStartupMessages(library(h2o))
  # The package asks once a second whether a job is done, which would round every time up to that.
  wait <- h2o:::.h2o.__waitOnJob
  formals(wait)$pollInterval <- 0.05
  assignInNamespace(".h2o.__waitOnJob", wait, "h2o")
  capture.output(suppressWarnings(h2o.init(
    "127.0.0.1", as.integer(Sys.getenv("H2O_PORT")),
    username = Sys.getenv("H2O_USER"), password = Sys.getenv("H2O_PASSWORD"), startH2O = FALSE, ignore_config = TRUE
  )))
  h2o.no_progress()
  c(h2o = h2o.getVersion())
}

train <- function(x, y, parameters, algorithm, seed) {
  h2o.removeAll()
  frame <- as.h2o(data.frame(x, y), "training")
  on.exit(h2o.rm(frame))
  arguments <- c(alist(y = "y", training_frame = frame), seed = seed, parameters, algorithm$implementation$fixed)
  do.call(algorithm$implementation[["function"]], arguments)
}

predict <- function(model, x, classes) {
  frame <- as.h2o(as.data.frame(x), "test")
  predictions <- h2o.predict(model, frame)
  on.exit(h2o.rm(list(frame, predictions)))
  as.data.frame(predictions)[classes]
}

save <- function(model, folder) h2o.saveModel(model, folder, filename = "model.h2o")

load <- function(folder) {
  h2o.removeAll()
  h2o.loadModel(file.path(folder, "model.h2o"))
}
