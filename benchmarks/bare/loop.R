# FOLDER, SPLITS: splits of the example with nothing but ranger.
arguments <- commandArgs(trailingOnly = TRUE)
folder <- arguments[[1]]
clinical <- read.delim(file.path(folder, "clinical.tsv"))
lines <- readLines(file.path(folder, "expression.tsv.gz"))[-1]
values <- matrix(scan(text = sub("^[^\t]*\t", "", lines), quiet = TRUE), length(lines), byrow = TRUE)
colnames(values) <- paste0("f", seq_len(ncol(values)))
kept <- clinical$lineage == "B" & clinical$mol.biol %in% c("BCR/ABL", "NEG")
values <- values[kept, ]
classes <- factor(clinical$mol.biol[kept])
for (split in seq_len(as.integer(arguments[[2]]))) {
  train <- sample(nrow(values), round(nrow(values) * 2 / 3))
  model <- ranger::ranger(x = values[train, ], y = classes[train], probability = TRUE, num.threads = 1)
  predict(model, values[-train, ], num.threads = 1)
}
