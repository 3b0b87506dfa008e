"""One split, and leaving centres out."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import clinic_table, run, toy_study
from scipy import stats

import clincompare as cc
from clincompare.classifiers import LDA, SVM
from clincompare.design.risks import Calibrated

STUDY = toy_study()


def test_a_holdout_by_numbers_or_by_mask():
    by_mask = cc.holdout(STUDY, np.arange(80) >= 50)
    assert (
        list(by_mask.test[0]) == list(cc.holdout(STUDY, range(50, 80)).test[0]) == [*range(50, 80)]
    )


@pytest.mark.parametrize(
    "rows, told", [([80], "from 0 to 79"), ([], "some to test"), ([0], "its patient has a row")]
)
def test_a_wrong_holdout(rows, told):
    with pytest.raises(ValueError, match=told):
        cc.holdout(replace(STUDY, patients=np.arange(80) // 2), rows)


def test_centres_are_read_left_out_in_turn_and_saved(tmp_path):
    study = cc.read_study(clinic_table(), "dx", "ill", "patient", centre="SITE")
    plan = cc.by_centre(study)
    assert "site" not in study.X and plan.centres == ("Köln", "None", "Zürich")
    assert [set(study.centres[rows]) for rows in plan.test] == [{name} for name in plan.centres]
    for each in (plan, cc.holdout(study, range(25))):
        results = run({"lda": cc.prepared(LDA())}, study, each)
        results.save(tmp_path)
        pd.testing.assert_frame_equal(
            cc.Results.load(tmp_path).intervals("auc").dropna(), results.intervals("auc")
        )


@pytest.mark.parametrize(
    "change, told",
    [
        ({}, "has no centres"),
        ({"centres": ["a"] * 80}, "from one centre"),
        ({"centres": ["a", "b"] * 40, "patients": np.arange(80) // 2}, "in several centres"),
    ],
)
def test_wrong_centres(change, told):
    with pytest.raises(ValueError, match=told):
        cc.by_centre(replace(STUDY, **change))


def test_the_spread_between_centres_is_in_the_interval():
    rng = np.random.default_rng(0)
    y, centres = np.tile([0, 1], 600), np.repeat(np.arange(6), 200)
    x = rng.normal(size=1200) + y * np.linspace(0, 2.5, 6)[centres]
    study = cc.Study(pd.DataFrame({"x": x}), y, centres=centres)
    results = run({"lda": LDA()}, study, cc.by_centre(study))
    aucs, (estimate, low, high) = results.scores("auc")["lda"], results.intervals("auc").iloc[0]
    assert estimate == pytest.approx(aucs.mean())
    assert high - low == pytest.approx(2 * stats.t(5).ppf(0.975) * aucs.sem(), rel=0.1)


def test_calibration_is_learnt_on_patients_that_the_classifier_did_not_see():
    """On noise, a machine that memorises is sure of its own rows, and of their copies."""
    noise = toy_study(n=150, shift=0)
    rows = np.repeat(np.arange(150), 2)
    X, y, new = noise.X.iloc[rows], noise.y[rows], toy_study(seed=1, shift=0).X
    method = Calibrated(SVM(C=100), random_state=0)
    honest, leaky = (method.fit(X, y, g).predict_proba(new)[:, 1].std() for g in (rows, None))
    assert honest < 0.1 and leaky > 2 * honest


def test_tuning_by_log_loss_is_a_grid_search_with_that_score():
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV, PredefinedSplit

    grid = {"C": [0.001, 0.1, 10]}
    tuned = cc.Tuned(LogisticRegression(), grid, random_state=0, log_loss=True)
    folds = PredefinedSplit(tuned._folds(STUDY.y, np.arange(80)))
    search = GridSearchCV(LogisticRegression(), grid, scoring="neg_log_loss", cv=folds)
    expected = -search.fit(STUDY.X, STUDY.y).cv_results_["mean_test_score"]
    np.testing.assert_allclose(tuned.fit(STUDY.X, STUDY.y).errors_, expected)
