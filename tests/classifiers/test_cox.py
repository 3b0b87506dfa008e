"""Cox regression against R and statsmodels."""

import numpy as np
import pandas as pd
import pytest
from helpers import REFERENCE, followed_study, run, toy_study
from sklearn.exceptions import ConvergenceWarning
from statsmodels.duration.hazard_regression import PHReg

import clincompare as cc
from clincompare.classifiers import Cox
from clincompare.data.follow_up import FollowUp, Timing

STUDY = followed_study()
NUMBERS = STUDY.X[["marker", "age"]]


def fitted(X=NUMBERS, follow_up=STUDY.follow_up, **settings):
    return Cox(**settings).fit(X, follow_up.ended_in(1), follow_up)


@pytest.mark.parametrize("ties", ["efron", "breslow"])
@pytest.mark.parametrize("seed", range(3))
def test_each_causes_slopes_are_statsmodels(ties, seed):
    study = followed_study(seed=seed)
    X, time, cause = study.X[["marker", "age"]], study.follow_up.time.round(), study.follow_up.cause
    model = fitted(X, FollowUp(time, cause, Timing(5)), ties=ties)
    for number, hazard in enumerate(model.hazards_, 1):
        expected = PHReg(time, X.to_numpy(), cause == number, ties=ties).fit().params
        np.testing.assert_allclose(hazard.slopes, expected, atol=1e-7)


def test_efrons_risks_and_the_ridge_are_rs():
    study, in_r = (
        cc.load_study("followed/burns"),
        pd.read_csv(REFERENCE / "followed/burns_risks.csv"),
    )
    X = np.column_stack(
        [study.X.percent_burned / 10, study.X.sex == "female", study.X.trunk == "no"]
    )
    risks = fitted(X, study.follow_up).predict_proba(X)[:, 1]
    np.testing.assert_allclose(risks, in_r["efron"], atol=1e-8)
    log_ratios = (X - X[0]) @ fitted(X, study.follow_up, penalty=5).hazards_[0].slopes
    np.testing.assert_allclose(log_ratios, in_r["ridge_log_ratio"], atol=1e-7)


def test_units_and_redundant_or_constant_columns_change_no_risk():
    other = NUMBERS.assign(age=NUMBERS.age * 1e6 + 1e9, twice=2 * NUMBERS.marker, fixed=0.1)
    np.testing.assert_allclose(
        fitted(other).predict_proba(other), fitted().predict_proba(NUMBERS), atol=1e-8
    )


def test_risks_stay_within_0_and_1_far_outside_the_data():
    far = pd.DataFrame({"marker": [-1e4, -9, 9, 1e4, 1e4], "age": [60, 200, 0, 60, 1e5]})
    risks = fitted().predict_proba(far)[:, 1]
    assert ((risks >= 0) & (risks <= 1)).all() and risks[0] < 1e-9 and risks[3] > 0.999


def test_a_level_without_events_is_told_and_gets_no_risk():
    X = NUMBERS.assign(spared=1.0 * (STUDY.follow_up.cause != 1) * (np.arange(200) < 40))
    with pytest.warns(ConvergenceWarning, match="a slope is infinite"):
        risks = fitted(X).predict_proba(X)[:, 1]
    assert risks[X.spared == 1].max() < 1e-5 < risks[X.spared == 0].min()


def test_a_grid_scored_at_once_equals_one_fit_a_penalty():
    grid = [{"penalty": penalty} for penalty in (100, 3, 0)]
    at_once = Cox().predict_proba_grid(grid, NUMBERS, STUDY.y, NUMBERS[:9], STUDY.follow_up)
    apart = [fitted(**each).predict_proba(NUMBERS[:9]) for each in grid]
    np.testing.assert_allclose(at_once, apart, atol=1e-8)


@pytest.mark.parametrize("key", ["cox", "ridge_cox"])
def test_a_gap_gets_the_median_of_all_rows_lost_or_not(key):
    study = cc.load_study("followed/cholangitis")
    equation = cc.fit_final(key, study).equation().set_index("predictor")
    assert equation.at["chol", "if_missing"] == study.X["chol"].median()


@pytest.mark.parametrize("key", ["cox", "ridge_cox"])
def test_without_times_it_stops_the_run_and_says_what_to_give(key):
    study = toy_study()
    with pytest.raises(ValueError, match="Cox needs follow-up times: give --time"):
        run(cc.rosters.for_report(keys=key), study, cc.bootstrap(study, 2))


@pytest.mark.parametrize("settings", [{"penalty": -1}, {"ties": "exact"}], ids=str)
def test_a_faulty_setting_is_named(settings):
    with pytest.raises(ValueError, match=f"{next(iter(settings))} must be"):
        fitted(**settings)
