# Measures of two logistic models on one split of the ICU table. Run in this folder.
icu <- read.csv("icu.csv")
tested <- seq_len(nrow(icu)) %% 2 == 0
y <- icu$outcome[tested]
risk <- function(formula) {
  fit <- glm(formula, binomial, icu[!tested, ], control = list(epsilon = 1e-14))
  predict(fit, icu[tested, ], type = "response")
}
a <- risk(outcome ~ age + systolic + hrtrate)
b <- risk(outcome ~ age)
curves <- lapply(list(a, b), function(r) pROC::roc(y, r, direction = "<", quiet = TRUE))
auc <- pROC::ci.auc(curves[[1]], method = "delong")
gap <- pROC::roc.test(curves[[1]], curves[[2]], method = "delong", paired = TRUE)
found <- sum(a >= 0.2 & y == 1)
wilson <- prop.test(found, sum(y), correct = FALSE)$conf.int
ppv <- prop.test(found, sum(a >= 0.2), correct = FALSE)$conf.int
values <- c(
  auc = auc[2], auc_low = auc[1], auc_high = auc[3],
  gap = unname(-diff(gap$estimate)), gap_low = gap$conf.int[1], gap_high = gap$conf.int[2],
  gap_p = gap$p.value, brier = mean((a - y)^2),
  intercept = unname(coef(glm(y ~ offset(qlogis(a)), binomial))[1]),
  slope = unname(coef(glm(y ~ qlogis(a), binomial))[2]),
  sensitivity = found / sum(y), sensitivity_low = wilson[1], sensitivity_high = wilson[2],
  ppv = found / sum(a >= 0.2), ppv_low = ppv[1], ppv_high = ppv[2]
)
write.csv(data.frame(name = names(values), value = values), "one_split_r.csv", row.names = FALSE)
