# Writes the cohort and R's results that test_oracles.py compares with. Run it in this folder.
# Last run with survival 3.8.12, riskRegression 2026.3.11 and pROC 1.19.1.
library(survival)
library(riskRegression)
library(pROC)

set.seed(1)
n <- 150
cohort <- data.frame(age = round(rnorm(n, 60, 10)), stage = sample(c("I", "II", "III"), n, TRUE), gene = rnorm(n))
cohort$clinical <- round((cohort$age - 60) / 20 + (cohort$stage == "III") / 2, 4)
cohort$score <- round(cohort$clinical + 0.7 * cohort$gene, 4)
# Whole months, so that events tie with each other, with censoring and with the reported times.
event_time <- ceiling(rexp(n, exp(cohort$score) / 40))
followed <- ceiling(runif(n, 5, 90))
cohort$time <- pmin(event_time, followed)
cohort$event <- as.integer(event_time <= followed)
cohort$case <- rbinom(n, 1, plogis(1.5 * cohort$score))
cohort$age[1:4] <- NA
cohort$gene <- NULL
write.table(cohort, "cohort.tsv", sep = "\t", quote = FALSE, row.names = FALSE)

times <- c(12, 36, 60)
risks <- 1 - exp(-outer(exp(cohort$score), times / 40))
scores <- Score(list(risks), Surv(time, event) ~ 1, cohort, times = times, null.model = FALSE)
auc <- scores$AUC$score
brier <- scores$Brier$score

complete <- na.omit(cohort)
complete$stage <- relevel(factor(complete$stage), "II")
complete$added <- resid(lm(score ~ age + stage, complete))
cox <- coxph(Surv(time, event) ~ scale(added) + age + stage, complete)
logistic <- glm(case ~ scale(added) + age + stage, binomial, complete)
linear <- lm(time ~ scale(added) + age + stage, complete)
whole <- function(fit) update(fit, . ~ scale(score) + age + stage)
wald <- function(fit) cbind(coef(fit), confint.default(fit))
student <- function(fit) cbind(coef(fit), confint(fit))
paired <- roc.test(roc(cohort$case, cohort$score, quiet = TRUE), roc(cohort$case, cohort$clinical, quiet = TRUE))

rows <- function(what, values) data.frame(what, setNames(data.frame(values), c("value", "ci_low", "ci_high")))
results <- rbind(
  rows("auc", auc[, c("AUC", "lower", "upper")]),
  rows("brier", brier[, c("Brier", "lower", "upper")]),
  rows("hazard_ratio", exp(rbind(wald(cox), wald(whole(cox))[1, ]))),
  rows("odds_ratio", exp(rbind(wald(logistic)[-1, ], wald(whole(logistic))[2, ]))),
  rows("difference", rbind(student(linear)[-1, ], student(whole(linear))[2, ])),
  rows("auroc_gain", cbind(-diff(paired$estimate), t(paired$conf.int)))
)
write.table(results, "results.tsv", sep = "\t", quote = FALSE, row.names = FALSE)
