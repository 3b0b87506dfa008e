"""CPU time of two Cox models on bootstrap samples, beside that of R's riskRegression::Score.

On the German breast cancer trial, both sides fit each model on every sample, and give the AUC and
the Brier score at five years, with intervals for each model and for their difference. R draws
its own samples, and its estimates are leave-one-out bootstrap ones, so they are near ours and not
equal. Loading packages and reading the table are not timed.
"""

import argparse
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import clincompare as cc

ROOT = Path(__file__).resolve().parents[1]
FILE = ROOT / "data/followed/breast_german.csv"
FEW = ["size", "grade", "nodes"]
IN_R = """
suppressMessages({library(survival); library(riskRegression)})
args <- commandArgs(TRUE)
set.seed(0)
d <- read.csv(args[1], stringsAsFactors = TRUE)
d$status <- as.integer(d$status != "censored")
seconds <- system.time({
  all <- coxph(Surv(time, status) ~ age + menopause + size + grade + nodes + pgr + er +
    hormone_therapy, d, x = TRUE)
  few <- coxph(Surv(time, status) ~ size + grade + nodes, d, x = TRUE)
  s <- Score(list(all = all, few = few), Surv(time, status) ~ 1, d, times = 1826,
    null.model = FALSE, split.method = args[3], B = as.integer(args[2]), progress.bar = NULL)
})
print(s$AUC$score); print(s$AUC$contrasts); print(s$Brier$score); print(s$Brier$contrasts)
cat(seconds[["user.self"]] + seconds[["sys.self"]], "\\n")
"""


def time_ours(n_samples: int) -> float:
    cox = cc.prepared(cc.classifiers.Cox())
    study = cc.read_study(FILE, "status", "recurrence or death", time="time", horizon=1826)
    start = time.process_time()
    plan = cc.bootstrap(study, n_samples)
    where = {"n_jobs": 1, "progress": False}
    results = cc.compare({"all": cox}, study, plan, **where)
    fewer = replace(study, X=study.X[FEW])
    results = results.beside(cc.compare({"few": cox}, fewer, plan, **where))
    for metric in ("auc", "brier"):
        print(metric, results.intervals(metric).round(3), sep="\n")
        print(results.differences(metric)[["difference", "low", "high"]].round(3))
    return time.process_time() - start


def time_r(n_samples: int, split_method: str) -> float:
    command = ["Rscript", "-e", IN_R, str(FILE), str(n_samples), split_method]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True)
    *tables, seconds = done.stdout.splitlines()
    print(*tables, sep="\n")
    return float(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=100)
    parser.add_argument("--split-method", choices=["loob", "bootcv"], default="loob")
    arguments = parser.parse_args()
    ours = time_ours(arguments.samples)
    of_r = time_r(arguments.samples, arguments.split_method)
    print(f"CPU seconds: ours {ours:.2f}, R {of_r:.2f}, and R / ours {of_r / ours:.1f}")


if __name__ == "__main__":
    main()
