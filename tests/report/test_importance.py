"""Permutation importance finds the predictors that matter, among the rows that count."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

import clincompare as cc
from clincompare.data.outcome import TwoClasses
from clincompare.report.importance import N_RESAMPLES, importance


def test_rows_without_weight_count_in_neither_the_fit_nor_the_auc():
    y = np.arange(300) % 2
    is_early = np.arange(300) < 100
    noise = np.random.default_rng(0).normal(size=(300, 2))
    # One predictor tells the classes apart in the early rows, and the other in the rest.
    X = pd.DataFrame(noise + 3 * np.c_[y * is_early, y * ~is_early], columns=["early", "late"])
    plain = cc.Study(X, y)
    weighted = cc.Study(X, y, given_outcome=TwoClasses(y, 1.0 * is_early))
    plan = cc.bootstrap(plain, 12)

    losses = importance(LogisticRegression(), plain, plan)
    assert losses.shape == (N_RESAMPLES, 2) and losses.mean().idxmax() == "late"
    lost = importance(LogisticRegression(), weighted, plan).mean()
    assert lost["early"] > 0.3 and abs(lost["late"]) < 0.05
