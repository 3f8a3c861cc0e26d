# Rscript reference.R FOLDER DEPTH LOOPED: time R on FOLDER's data, and write each result beside it.
arguments <- commandArgs(trailingOnly = TRUE)
setwd(arguments[1])
depth <- as.integer(arguments[2])
looped <- as.integer(arguments[3])

outcome <- read.table("outcome.txt")
y <- survival::Surv(outcome[[1]], outcome[[2]])
x <- matrix(readBin("values.bin", "double", file.size("values.bin") / 8), nrow = nrow(outcome))
invisible(lapply(c("glmnet", "praznik"), loadNamespace))

# The file's first line holds the CPU seconds.
record <- function(name, work) {
  spent <- system.time(result <- work)
  write(format(c(spent[["user.self"]] + spent[["sys.self"]], result), digits = 15), paste0(name, ".txt"))
}

record("cox.score", vapply(seq_len(looped), function(j) survival::coxph(y ~ x[, j])$score, numeric(1)))

frame <- as.data.frame(x)
target <- residuals(survival::coxph(y ~ 1), type = "martingale")
for (name in c("mim", "mrmr", "jmi", "jmim", "disr", "njmim", "cmim")) {
  filter <- getExportedValue("praznik", toupper(name))
  record(name, filter(frame, target, k = depth, threads = 1)$selection)
}

record("ridge_cox", {
  model <- glmnet::cv.glmnet(x, y, family = "cox", alpha = 0, foldid = outcome[[3]])
  predict(model, x, s = "lambda.min")
})
