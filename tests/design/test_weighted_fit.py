"""Weights reach the preparation, each fit, the choice among candidates and the calibration."""

import numpy as np
import pandas as pd
import pytest
from helpers import clinic_table
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.svm import SVC

import clincompare as cc
from clincompare.classifiers import LDA
from clincompare.design.preparation import Preparation
from clincompare.design.risks import Calibrated, guessing
from clincompare.design.weighted_fit import fit_with_groups

STUDY = cc.read_study(clinic_table(120), "dx", "ill", "patient")
X, Y, GROUPS = STUDY.X, STUDY.y, STUDY.groups
WEIGHTS = np.random.default_rng(0).integers(1, 4, size=len(Y)) + 2 * Y
COPIES = np.repeat(np.arange(len(Y)), WEIGHTS)
RIDGE = cc.prepared(LogisticRegression(tol=1e-10, max_iter=1000))
TUNED = cc.Tuned(RIDGE, {"C": [0.01, 1]}, log_loss=True, random_state=0)


def risks(method, weights, rows=slice(None)):
    fitted = fit_with_groups(clone(method), X.iloc[rows], Y[rows], GROUPS[rows], weights)
    return fitted.predict_proba(X)[:, 1]


@pytest.mark.parametrize("seed", range(5))
def test_a_weighted_preparation_is_that_of_repeated_rows(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(np.where(rng.random((12, 6)) < 0.3, np.nan, rng.normal(size=(12, 6))))
    weights = rng.integers(3, size=12)
    repeated = Preparation().fit(table.loc[table.index.repeat(weights)])
    found = Preparation().fit_transform(table, sample_weight=weights)
    np.testing.assert_allclose(found, repeated.transform(table), atol=1e-12)


@pytest.mark.parametrize("method", [RIDGE, TUNED, guessing(Y)], ids=type)
def test_whole_number_weights_give_the_fit_of_repeated_rows(method):
    np.testing.assert_allclose(risks(method, WEIGHTS), risks(method, None, COPIES), atol=1e-6)
    assert np.abs(risks(method, WEIGHTS) - risks(method, None)).max() > 0.05


@pytest.mark.parametrize(
    "method",
    [TUNED, cc.rosters.for_report()["ridge_logistic"], Calibrated(cc.prepared(SVC()))],
    ids=["tuned", "with a short cut", "calibrated"],
)
def test_weights_of_1_change_no_fit(method):
    method = clone(method).set_params(random_state=0)
    np.testing.assert_allclose(risks(method, np.ones(len(Y))), risks(method, None), atol=1e-9)


def test_candidates_are_judged_by_their_weighted_loss():
    tuned = fit_with_groups(clone(TUNED), X, Y, GROUPS, WEIGHTS)
    folds = tuned._folds(Y, GROUPS)
    for C, found in zip([0.01, 1], tuned.errors_, strict=True):
        losses = []
        for fold in range(3):
            train, test = COPIES[folds[COPIES] != fold], COPIES[folds[COPIES] == fold]
            fitted = clone(RIDGE).set_params(model__C=C).fit(X.iloc[train], Y[train])
            losses.append(log_loss(Y[test], fitted.predict_proba(X.iloc[test])))
        assert found == pytest.approx(np.mean(losses), abs=1e-6)


def test_calibrated_risks_follow_the_weighted_share_of_cases():
    method = Calibrated(cc.prepared(SVC(C=0.01)), random_state=0)
    weights = np.where(Y == 1, 0.2, 1)
    found = np.average(risks(method, weights), weights=weights)
    assert found == pytest.approx(np.average(Y, weights=weights), abs=0.05)
    assert abs(found - Y.mean()) > 0.2


@pytest.mark.parametrize(
    "method", [cc.prepared(LDA()), Calibrated(cc.prepared(cc.Tuned(LDA(), {})))], ids=type
)
def test_a_classifier_that_would_ignore_the_weights_is_refused(method):
    with pytest.raises(ValueError, match="LDA takes none"):
        risks(method, WEIGHTS)


def test_a_class_whose_weights_are_all_0_is_a_missing_class():
    with pytest.raises(ValueError, match="whose sample_weight is above zero"):
        risks(TUNED, 1.0 * Y)
