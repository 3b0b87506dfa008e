"""Which update `validate` chooses, when the right one is known.

A ridge regression is fitted to half of each bundled table. The patients of the other half are
drawn up to a set size, and get simulated outcomes from that model, or from a changed one. The cost
of a choice is the mean distance of the saved model's risks from the true ones.
"""

import argparse
import warnings
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import special

import clincompare as cc
from clincompare.report.validation import steps

TRUTHS = ("right", "odds doubled", "slope of a half", "a predictor changed")
SIZES = (300, 1500)
LEAST_SPREAD = 0.5  # of the log odds. A model with less has nothing to update.
SETTINGS = {"protocol": "bootstrap", "n_samples": 40, "n_folds": 5, "n_repeats": 1}


def log_odds_of(model, X):
    return special.logit(model.risks(X).clip(1e-9, 1 - 1e-9))


def true_log_odds(truth, log_odds, X):
    if truth == "odds doubled":
        return log_odds + np.log(2)
    if truth == "slope of a half":
        return log_odds.mean() + (log_odds - log_odds.mean()) / 2
    if truth == "a predictor changed":  # It gains an odds ratio of 2 for each standard deviation.
        x = X.select_dtypes("number").iloc[:, 0]
        return log_odds + np.log(2) * ((x - x.mean()) / x.std()).fillna(0).to_numpy()
    return log_odds


def choices(key, seed):
    rng = np.random.default_rng(seed)
    table = cc.load_study(key)
    first, second = np.array_split(rng.permutation(len(table.y)), 2)
    model = cc.fit_final("ridge_logistic", cc.Study(table.X.take(first), table.y[first]))
    has_numbers = table.X.select_dtypes("number").shape[1] > 0
    if log_odds_of(model, table.X).std() < LEAST_SPREAD or not has_numbers:
        return []
    rows = []
    for size in SIZES:
        for truth in TRUTHS:
            X = table.X.take(rng.choice(second, size)).reset_index(drop=True)
            risks = special.expit(true_log_odds(truth, log_odds_of(model, X), X))
            study = replace(cc.Study(X, rng.random(size) < risks), trusted=tuple(X))
            request = SimpleNamespace(impute="median", seed=0, **SETTINGS)
            with warnings.catch_warnings(action="ignore"):
                update = steps.update(model, study, request, n_jobs=1, progress=False)
            before, after = (
                np.abs(each.risks(X) - risks).mean() for each in (model, update.model or model)
            )
            rows.append((size, truth, update.choice.way or "none", 100 * before, 100 * after))
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--repeats", type=int, default=2)
    arguments = parser.parse_args()
    tasks = []
    for number, key in enumerate(cc.catalogue().index):
        for repeat in range(arguments.repeats):
            tasks.append(delayed(choices)(key, (arguments.seed, number, repeat)))
    rows = [row for part in Parallel(-1)(tasks) for row in part]
    found = pd.DataFrame(rows, columns=["patients", "truth", "way", "before", "after"])
    counts = pd.crosstab([found["patients"], found["truth"]], found["way"])
    costs = found.groupby(["patients", "truth"])[["before", "after"]].mean().round(1)
    print(counts.join(costs).to_string())


if __name__ == "__main__":
    main()
