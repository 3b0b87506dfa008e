# Risks of multinomial and proportional-odds models. Run it from the project's top folder.
library(MASS)
library(nnet)

liver <- read.csv("data/cholangitis_stage.csv", stringsAsFactors = TRUE)
liver$stage <- factor(liver$stage, c("I", "II", "III", "IV"), ordered = TRUE)
model <- stage ~ age + sex + spiders + bili + albumin + protime

multinomial <- multinom(model, liver, maxit = 5000, reltol = 1e-15, trace = FALSE)
proportional <- polr(model, liver, control = list(maxit = 5000, reltol = 1e-15))
risks <- cbind(predict(multinomial, liver, "probs"), predict(proportional, liver, "probs"))
colnames(risks) <- paste(rep(c("multinom", "polr"), each = 4), colnames(risks), sep = "_")
write.csv(signif(risks, 9), "tests/reference/classes_r.csv", row.names = FALSE, quote = FALSE)
