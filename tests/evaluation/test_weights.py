"""Every metric on an event whose rows have weights."""

import numpy as np
import pytest
import statsmodels.api as sm
from helpers import toy_study
from scipy.special import expit, logit
from sklearn import metrics as sklearn_metrics

import clincompare as cc
from clincompare.evaluation import estimates, inference, metrics

STUDY = toy_study(n=90)
PLAN = cc.bootstrap(STUDY, 12)
WEIGHTED = [name for name in metrics.BY_NAME if name != "harrell_c"]


def held_out_risks(seed, plan=PLAN):
    noise = np.random.default_rng(seed).normal(size=plan.held_out.shape)
    return np.where(plan.held_out, expit(STUDY.y - 0.5 + noise).round(1).clip(0.1, 0.9), np.nan)


def measure(metric, y, risks, weights=None):
    return estimates.measure(metric, y, risks.round(), risks, risks, 0.4, weights)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("metric", WEIGHTED)
def test_whole_number_weights_give_the_estimates_of_repeated_rows(metric, seed):
    risks = held_out_risks(seed)
    weights = np.random.default_rng(seed).integers(4, size=90)
    copies = np.repeat(np.arange(90), weights)
    weighted = measure(metric, STUDY.y, risks, weights)
    repeated = measure(metric, STUDY.y[copies], risks[:, copies])
    assert weighted.expansion.estimate == pytest.approx(repeated.expansion.estimate)
    np.testing.assert_allclose(weighted.values, repeated.values)
    of_copies = np.bincount(copies, repeated.expansion.influence, minlength=90)
    np.testing.assert_allclose(weighted.expansion.influence, of_copies, atol=1e-12)
    unweighted = measure(metric, STUDY.y, risks)
    assert weighted.expansion.estimate != pytest.approx(unweighted.expansion.estimate)


@pytest.mark.parametrize("weight", [1, 0.003, 40])
@pytest.mark.parametrize("metric", WEIGHTED)
def test_equal_weights_change_no_interval_and_no_test(metric, weight):
    def findings(weights):
        a, b = (measure(metric, STUDY.y, held_out_risks(seed), weights) for seed in (0, 1))
        tests = [inference.paired_test(a.minus(b), PLAN, test) for test in inference.TESTS]
        return np.concatenate([inference.interval(metric, a, PLAN), *tests])

    np.testing.assert_allclose(findings(np.full(90, weight)), findings(None), atol=1e-10)


def test_on_one_split_the_weighted_measures_are_those_of_other_libraries():
    rng = np.random.default_rng(0)
    y, weights = STUDY.y, rng.exponential(size=90)
    risk = expit(y - 0.5 + rng.normal(size=90)).round(2)
    line = sm.GLM(y, sm.add_constant(logit(risk)), sm.families.Binomial(), var_weights=weights)
    expected = {
        "auc": sklearn_metrics.roc_auc_score(y, risk, sample_weight=weights),
        "brier": sklearn_metrics.brier_score_loss(y, risk, sample_weight=weights),
        "log_loss": sklearn_metrics.log_loss(y, risk, sample_weight=weights),
        "ppv": sklearn_metrics.precision_score(y, risk >= 0.4, sample_weight=weights),
        "calibration_slope": line.fit().params[1],
    }
    found = {name: measure(name, y, risk[None], weights).expansion.estimate for name in expected}
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("metric", ["auc", "brier", "ppv"])
def test_the_standard_error_of_a_weighted_estimate_is_its_spread_between_samples(metric):
    rng, found = np.random.default_rng(0), []
    study = toy_study(n=400)
    plan = cc.Plan("holdout", (np.array([], int),), study.groups, 0)
    for _ in range(400):
        y = rng.integers(2, size=400)
        risk = expit(y - 0.5 + rng.normal(size=400))
        weights = np.where(rng.random(400) < 0.3, 0, 1 + 3 * (risk < 0.5))
        measured = measure(metric, y, risk[None], weights)
        found.append((measured.expansion.estimate, inference.influence(measured, plan).variance))
    values, variances = np.transpose(found)
    assert np.sqrt(variances.mean()) == pytest.approx(values.std(), rel=0.1)
