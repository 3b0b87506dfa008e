"""Measures of risks, against R, dcurves, statsmodels and hand calculations."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import REFERENCE, given_risks, run, toy_study
from scipy.special import expit, logit
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline

import clincompare as cc
from clincompare.classifiers import KNN, LDA, SVM, Logistic
from clincompare.evaluation.sample_size import riley

R = pd.read_csv(REFERENCE / "one_split_r.csv", index_col="name")["value"]


@pytest.fixture(scope="module")
def one_split():
    def on(*columns):
        return make_pipeline(make_column_transformer(("passthrough", list(columns))), Logistic())

    study = cc.read_study(REFERENCE / "icu.csv", "outcome", 1)
    methods = {"a": on("age", "systolic", "hrtrate"), "b": on("age")}
    return run(methods, study, cc.holdout(study, range(1, 200, 2)))


@pytest.mark.parametrize("metric", ["auc", "sensitivity", "ppv"])
def test_on_one_split_the_intervals_are_rs(metric, one_split):
    expected = R[[metric, f"{metric}_low", f"{metric}_high"]]
    assert list(one_split.intervals(metric, 0.2).loc["a"]) == pytest.approx(list(expected))


def test_on_one_split_the_difference_calibration_and_net_benefit(one_split):
    gap = one_split.differences("auc").loc[0, ["difference", "low", "high", "p"]]
    assert list(gap) == pytest.approx(list(R[["gap", "gap_low", "gap_high", "gap_p"]]))
    assert one_split.intervals("brier").loc["a", "estimate"] == pytest.approx(R["brier"])
    line = one_split.calibration().loc["a", ["intercept", "slope"]]
    assert list(line) == pytest.approx(list(R[line.index]), rel=1e-5)
    curves = pd.read_csv(REFERENCE / "one_split_dcurves.csv", index_col="threshold")
    pd.testing.assert_frame_equal(one_split.net_benefit(curves.index)[list(curves)], curves)


def test_the_known_answer_with_a_risk_at_the_threshold():
    y, risk = [1, 0, 1, 0, 0, 1, 0, 0, 0, 1], [0.9, 0.6, 0.4, 0.3, 0.2, 0.2, 0.1, 0.1, 0.8, 0.7]
    results = given_risks(y, m=risk)
    found = [results.intervals(m, 0.2).iloc[0, 0] for m in ("auc", "brier", "net_benefit")]
    assert found == pytest.approx([0.7291667, 0.225, 0.3])
    line = results.calibration().loc["m", ["slope", "intercept"]]
    assert list(line) == pytest.approx([0.582332, -0.1836433], abs=1e-6)
    assert list(results.net_benefit([0.2]).loc[0.2]) == pytest.approx([0.3, 0.25])


@pytest.mark.parametrize("seed", range(3))
def test_the_slopes_interval_is_the_sandwich_of_statsmodels(seed):
    rng = np.random.default_rng(seed)
    risk = expit(rng.normal(size=300))
    y = (rng.random(300) < expit(0.6 * logit(risk) - 0.4)).astype(int)
    fit = sm.GLM(y, sm.add_constant(logit(risk)), sm.families.Binomial()).fit(cov_type="HC0")
    found = given_risks(y, m=risk).calibration().loc["m", ["slope_low", "slope_high"]]
    assert list(found) == pytest.approx(list(fit.conf_int()[1]), abs=1e-3)


@pytest.fixture(scope="module")
def resampled():
    study = toy_study(n=120)
    return run({"lda": LDA(), "1nn": KNN(1), "svm": SVM()}, study, cc.bootstrap(study, 12))


@pytest.mark.parametrize(
    "metric, oracle",
    [
        ("balanced_accuracy", lambda y, risk: metrics.balanced_accuracy_score(y, risk >= 0.3)),
        ("ppv", lambda y, risk: metrics.precision_score(y, risk >= 0.3)),
        ("npv", lambda y, risk: metrics.precision_score(y, risk >= 0.3, pos_label=0)),
        ("brier", metrics.brier_score_loss),
        ("log_loss", metrics.log_loss),
    ],
)
def test_each_resamples_score_is_scikit_learns(metric, oracle, resampled):
    parts = resampled.only(["lda"]).predictions.groupby("resample")
    expected = [oracle(part["truth"], part["probability"]) for _, part in parts]
    assert list(resampled.at(0.3).scores(metric)["lda"]) == pytest.approx(expected)
    estimate, low, high = resampled.intervals(metric, 0.3).loc["lda"]
    assert low < estimate < high and estimate == pytest.approx(np.mean(expected), rel=0.1)


def test_certain_risks_are_finite_and_no_risk_is_missing(resampled):
    error, loss = (resampled.intervals(m)["estimate"] for m in ("error", "log_loss"))
    assert loss["1nn"] == pytest.approx(
        -error["1nn"] * np.log(0.001) - (1 - error["1nn"]) * np.log(0.999)
    )
    assert resampled.calibration().notna().all(axis=1).tolist() == [True, True, False]
    curve = resampled.net_benefit([0.3]).loc[0.3, resampled.methods]
    np.testing.assert_allclose(curve, resampled.intervals("net_benefit", 0.3)["estimate"])
    assert np.isnan(loss["svm"]) and np.isnan(curve["svm"])


def test_a_slope_that_does_not_exist_is_missing():
    results = given_risks([0, 0, 1, 1], apart=[0.1, 0.2, 0.7, 0.8], flat=[0.4] * 4)
    assert results.calibration()["slope"].isna().all()


@pytest.mark.parametrize("threshold", [None, 0, 20, "0.2"])
def test_net_benefit_needs_a_risk_as_its_threshold(threshold, resampled):
    with pytest.raises(ValueError, match="threshold"):
        resampled.intervals("net_benefit", threshold)


@pytest.mark.parametrize(
    "given, expected",  # From pmsampsize 0.1.0.
    [
        ((24, 0.174, 0.288), [623, 662, 221]),
        ((10, 0.07, 0.06), [1450, 483, 101]),
        ((3, 0.5, 0.4), [52, 61, 385]),
    ],
)
def test_rileys_criteria(given, expected):
    assert list(riley(*given).values()) == pytest.approx(expected, rel=0.005)


def test_rileys_fourth_criterion():
    # The worked example of Riley et al. (2020).
    assert riley(10, 0.3, 0.2, 0.05)["a small mean absolute error"] == 461
    assert len(riley(31, 0.3, 0.2, 0.05)) == 3
