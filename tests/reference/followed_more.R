# What followed_r.R leaves out: Efron's ties, a ridge, hazard ratios, their check, and Harrell's C.
# Rscript followed_more.R FOLDER_OF_COHORTS OUT_FOLDER
suppressMessages({library(survival); library(riskRegression); library(prodlim)})
args <- commandArgs(TRUE)
cohort <- function(key) read.csv(file.path(args[1], paste0(key, ".csv")))
save <- function(table, name) write.csv(table, file.path(args[2], name), row.names = FALSE)

# Burns has many tied times. Each pair of rows is taken for one patient, to try the robust variance.
d <- cohort("burns")
d$pair <- (seq_len(nrow(d)) - 1) %/% 2
model <- Surv(time, status == "infection") ~ I(percent_burned / 10) + I(sex == "female") +
  I(trunk == "no")
fit <- coxph(model, d, x = TRUE)
save(data.frame(
  slope = coef(fit), se = sqrt(diag(vcov(fit))),
  robust_se = sqrt(diag(vcov(coxph(model, d, cluster = pair)))),
  p_proportional = head(cox.zph(fit)$table[, "p"], -1),
  p_global = cox.zph(fit)$table["GLOBAL", "p"]), "burns_ratios.csv")
ridged <- coxph(Surv(time, status == "infection") ~
  ridge(percent_burned / 10, sex == "female", trunk == "no", theta = 5, scale = FALSE), d)
save(data.frame(efron = 1 - c(summary(survfit(fit, d), times = 14)$surv),
  ridge_log_ratio = predict(ridged, type = "lp") - predict(ridged, type = "lp")[1]), "burns_risks.csv")

# One predictor of each cohort as a risk, by its rank, judged on all rows.
catalogue <- read.csv(file.path(args[1], "catalogue.csv"))
rows <- lapply(seq_len(nrow(catalogue)), function(i) {
  entry <- catalogue[i, ]
  d <- cohort(entry$key)
  d$cause <- ifelse(d$status == "censored", 0, ifelse(d$status == entry$event, 1, 2))
  column <- names(d)[sapply(d, function(x) is.numeric(x) && !anyNA(x))][1]
  risk <- rank(d[[column]]) / (nrow(d) + 1)
  s <- Score(list(risk), Hist(time, cause) ~ 1, d, times = entry$horizon, cause = 1, null.model = FALSE)
  never <- ifelse(d$cause == 2, max(d$time) + 1, d$time)
  c <- concordance(Surv(never, d$cause == 1 & d$time <= entry$horizon) ~ risk, reverse = TRUE)
  curve <- summary(survfit(Surv(time, factor(cause, 0:2)) ~ 1, d), times = entry$horizon)
  data.frame(key = entry$key, column, auc = s$AUC$score$AUC, auc_low = s$AUC$score$lower,
    auc_high = s$AUC$score$upper, brier = s$Brier$score$Brier, brier_low = s$Brier$score$lower,
    brier_high = s$Brier$score$upper, harrell_c = c$concordance, c_se = sqrt(c$var),
    observed = curve$pstate[2], observed_se = curve$std.err[2])
})
save(do.call(rbind, rows), "cohort_measures.csv")
