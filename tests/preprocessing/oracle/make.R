# Writes sva_combat.tsv from the made-up batches.tsv, with sva 3.46.0: Rscript make.R FOLDER
suppressMessages(library(sva))
out <- commandArgs(TRUE)[1]
batch <- rep(1:3, c(8, 6, 4))
values <- as.matrix(read.table(file.path(out, "batches.tsv")))
aligned <- ComBat(values, batch)
w <- function(x, n) write.table(x, file.path(out, n), sep = "\t", row.names = FALSE, col.names = FALSE)
w(round(aligned, 6), "sva_combat.tsv")
