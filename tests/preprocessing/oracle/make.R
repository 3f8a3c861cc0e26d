# Writes the tables beside it, with edgeR 3.40.2 and sva 3.46.0: Rscript make.R FOLDER
suppressMessages({library(edgeR); library(sva)})
set.seed(1)
out <- commandArgs(TRUE)[1]
genes <- 120; group <- factor(rep(c("a","b"), c(12, 6)))
mu <- outer(exp(rnorm(genes, 3, 2)), exp(rnorm(18, 0, 0.8))); mu[1:15, group == "b"] <- 6 * mu[1:15, group == "b"]
counts <- matrix(rnbinom(length(mu), mu = mu, size = 5), genes)
kept <- filterByExpr(counts, group = group)
logs <- matrix(NA, genes, 18); logs[kept, ] <- cpm(calcNormFactors(DGEList(counts[kept, ])), log = TRUE)
batch <- rep(1:3, c(8, 6, 4))
values <- round(matrix(rnorm(40 * 18, 7), 40) * exp(matrix(rnorm(120, 0, .4), 40))[, batch] + matrix(rnorm(120), 40)[, batch], 3); values[3, batch == 2] <- 5
aligned <- ComBat(values, batch)
w <- function(x, n) write.table(x, file.path(out, n), sep = "\t", row.names = FALSE, col.names = FALSE)
w(counts, "counts.tsv"); w(round(logs, 6), "edger_log_cpm.tsv"); w(values, "batches.tsv"); w(round(aligned, 6), "sva_combat.tsv")
