# R's answers for stated regressions, multiple imputation, updating and case-cohort weights.
# Run from the top folder: Rscript tests/reference/regression.R
suppressMessages({library(rms); library(mice); library(jsonlite)})
answers <- list()
read <- function(name) read.csv(file.path("data", name), stringsAsFactors = TRUE, na.strings = "")
risk_by <- function(fit, rows, time) 1 - as.vector(summary(survfit(fit, rows), times = time)$surv)

# A formula, for two classes and for follow-up.
births <- read("tables/birth_weight.csv")
names(births)[names(births) == "mother_weight_lb"] <- "lwt"
distribution <- datadist(births)
options(datadist = "distribution")
logistic <- lrm(outcome ~ rcs(lwt, 4) + log(age) + race * smoke, births, x = TRUE, y = TRUE,
                eps = 1e-12, maxit = 50)
contrast <- contrast(logistic, list(lwt = 140), list(lwt = 110))
answers$logistic <- list(coefficients = as.list(coef(logistic)),
                         risks = unname(predict(logistic, type = "fitted")),
                         contrast = exp(unname(c(contrast$Contrast, contrast$Lower, contrast$Upper))))
options(datadist = NULL)

german <- read("followed/breast_german.csv")
german$event <- german$status != "censored"
precise <- coxph.control(eps = 1e-12, toler.chol = 1e-14, iter.max = 100)
cox <- coxph(Surv(time, event) ~ rcs(age, c(35, 50, 60, 70)) * hormone_therapy + size + log(pgr + 1),
             german, control = precise)
answers$cox <- list(coefficients = as.list(coef(cox)), risks = risk_by(cox, german, 1826))

# Harrell's correction. The spread between runs of 200 samples gives its Monte Carlo error.
corrections <- function(fit) {
  runs <- replicate(20, rms::validate(fit, B = 200)[c("Dxy", "Slope"), c("index.orig", "optimism")])
  runs["Dxy", , ] <- runs["Dxy", , ] / 2 + c(0.5, 0)
  list(apparent = unname(runs[, 1, 1]), optimism = unname(rowMeans(runs[, 2, ])),
       error_of_200 = unname(apply(runs[, 2, ], 1, sd)))
}
set.seed(1)
answers$optimism_logistic <- corrections(
  lrm(outcome ~ rcs(lwt, c(95, 115, 130, 190)) + log(age) + race + smoke, births, x = TRUE, y = TRUE))
veterans <- read("followed/lung_veterans.csv")
veterans$event <- veterans$status != "censored" & veterans$time <= 200
veterans$time <- pmin(veterans$time, 201)
predictors <- setdiff(names(veterans), c("time", "status", "event"))
answers$optimism_cox <- corrections(
  cph(reformulate(predictors, "Surv(time, event)"), veterans, x = TRUE, y = TRUE))

# Pooled ratios, from 400 imputations. Every column is matched, as ours are, categories too.
pooled <- function(table, fit, unused = character()) {
  chosen <- make.predictorMatrix(table)
  chosen[, unused] <- 0
  copies <- mice(table, m = 400, maxit = 8, method = "pmm", predictorMatrix = chosen,
                 printFlag = FALSE, seed = 1)
  found <- pool(lapply(complete(copies, "all"), fit))$pooled
  data.frame(term = as.character(found$term), estimate = found$estimate, error = sqrt(found$t),
             between = sqrt(found$b))
}
columns <- c("age", "bili", "albumin", "chol", "copper", "hepato")
classes <- read("tables/cholangitis.csv")[c(columns, "outcome")]
answers$pooled_odds <- pooled(classes, function(x) glm(outcome ~ ., binomial, x))
followed <- read("followed/cholangitis.csv")
times <- data.frame(followed[c(columns, "time")], death = as.numeric(followed$status == "death"),
                    transplant = as.numeric(followed$status == "transplant"))
times$of_death <- nelsonaalen(times, time, death)
times$of_transplant <- nelsonaalen(times, time, transplant)
answers$pooled_hazards <- pooled(
  times, function(x) coxph(reformulate(columns, "Surv(time, death)"), x), unused = "time")
answers$rubin <- pool.scalar(c(0.5, 0.8, 0.6, 0.9), c(0.04, 0.05, 0.03, 0.06), n = 60, k = 3)[
  c("qbar", "t", "df")]

# Updating a table of coefficients: for two classes, and with weights for censoring.
exact <- glm.control(epsilon = 1e-14, maxit = 100)
updates <- function(y, log_odds, weights) {
  fit <- function(formula) unname(coef(glm(formula, quasibinomial, control = exact,
                                           data = data.frame(y, log_odds, w = weights), weights = w)))
  list(new_intercept = fit(y ~ offset(log_odds)), new_slope = fit(y ~ log_odds))
}
log_odds <- with(births, 3 - 0.9 * log(lwt) + 0.4 * (smoke == "yes") - 0.02 * (age - 25))
answers$updating_classes <- c(
  updates(births$outcome, log_odds, 1),
  list(refitted = unname(coef(glm(outcome ~ log(lwt) + smoke + I(age - 25), binomial, births,
                                  control = exact))),
       mean_error = unname(val.prob(plogis(log_odds), births$outcome, pl = FALSE)["Eavg"])))

rotterdam <- read("followed/breast_rotterdam.csv")
rotterdam$event <- rotterdam$status != "censored"
risk <- with(rotterdam, 1 - 0.62^exp(0.658 * log(nodes + 1) - 0.19 * log(pgr + 1)))
is_case <- rotterdam$event & rotterdam$time <= 1826
is_known <- is_case | rotterdam$time > 1826
# Events come before the censorings of the same day.
staying <- survfit(Surv(time - 0.5 * event, !event) ~ 1, rotterdam)
weights <- is_known / stepfun(staying$time, c(1, staying$surv))(
  ifelse(is_case, rotterdam$time - 0.5, 1826))
refitted <- coxph(Surv(time, event) ~ log(nodes + 1) + log(pgr + 1), rotterdam, control = precise)
answers$updating_times <- c(updates(as.numeric(is_case), qlogis(risk), weights),
                            list(refitted = unname(coef(refitted))))

# A case-cohort sample: every relapse, and each sixth of the other children.
wilms <- read("followed/wilms.csv")
wilms$event <- wilms$status != "censored"
sample <- wilms[wilms$event | seq_len(nrow(wilms)) %% 6 == 0, ]
weighted <- function(ratio) ifelse(sample$event, 1, ratio)
incidence <- function(ratio) {
  1 - summary(survfit(Surv(time, event) ~ 1, sample, weights = weighted(ratio)), times = 1096)$surv
}
ratio <- uniroot(function(ratio) incidence(ratio) - 0.15, c(1, 20), tol = 1e-12)$root
sample$w <- weighted(ratio)
cox <- coxph(Surv(time, event) ~ central_histology + stage, sample, weights = w, robust = TRUE,
             control = precise)
answers$case_cohort <- list(ratio = ratio, slopes = unname(coef(cox)),
                            errors = unname(sqrt(diag(vcov(cox)))),
                            risks = risk_by(cox, sample[1:20, ], 1096))

write_json(answers, "tests/reference/regression_r.json", digits = 12, auto_unbox = TRUE, pretty = TRUE)
