# Writes the files that need no Bioconductor. Run it in this folder.
library(Matrix)
values <- as.matrix(t(read.delim("../inputs/clean/expression.tsv", row.names = 1, check.names = FALSE)))
clinical <- read.delim("../inputs/clean/clinical.tsv", row.names = 1)

saveRDS(Matrix(values, sparse = FALSE), "dense_matrix.rds")
saveRDS(as(Matrix(values, sparse = TRUE), "TsparseMatrix"), "triplets.rds")

# Vectors in the order of the samples, one that names them in another order, and one along the genes.
study <- list(
  x = t(values), status = factor(clinical$status), os = survival::Surv(clinical$os_time, clinical$os_event),
  age = rev(setNames(clinical$age, rownames(clinical))), symbol = tolower(rownames(values))
)
saveRDS(study, "study.rds")

bytes <- as.raw(1:5)
compiled <- compiler::cmpfun(function(x) sapply(x, function(y) switch(y, a = 1)))
from_base <- base::sapply
model <- lm(age ~ sex, clinical)
save(bytes, compiled, from_base, model, values, file = "cluttered.RData")

counts <- round(values * 10)
bootstraps <- matrix(1, nrow(values), 100)
saveRDS(list(abundance = values, counts = counts, infReps = list(S01 = bootstraps), length = values * 0 + 9), "tximport.rds")
