from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import REFERENCE, line_study, run, toy_study
from scipy import stats
from sklearn.dummy import DummyClassifier
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

import clincompare as cc
from clincompare.classifiers import KNN, LDA, RPart
from clincompare.evaluation import estimates, inference, metrics
from clincompare.studies.test_calibration.simulation import Setting

METHODS = {"lda": LDA(), "knn": KNN(1), "tree": RPart()}


@pytest.mark.parametrize(
    "make_plan", [lambda s: cc.cross_validation(s, 5, 2), lambda s: cc.bootstrap(s, 10)]
)
def test_the_corrected_t_test_by_hand(make_plan):
    study = toy_study()
    plan = make_plan(study)
    results = run(METHODS, study, plan)
    gaps = results.scores("error").eval("lda - knn")
    tested = np.mean([len(test) for test in plan.test])
    error = np.sqrt(gaps.var() * (1 / 10 + tested / (80 - tested)))
    table = results.differences(test="corrected_t")
    expected = [
        gaps.mean(),
        *stats.t.interval(0.95, 9, gaps.mean(), error),
        2 * stats.t.sf(abs(gaps.mean()) / error, 9),
    ]
    assert list(table.loc[0, ["difference", "low", "high", "p"]]) == pytest.approx(expected)
    np.testing.assert_allclose(table["p_adjusted"], multipletests(table["p"], method="holm")[1])


def test_holms_adjustment_passes_over_a_missing_p():
    found = inference._holm(np.array([0.04, np.nan, 0.011, 0.01, 0.7]))
    np.testing.assert_allclose(found, [0.08, np.nan, 0.04, 0.04, 0.7])


@pytest.mark.parametrize("test", ["two_way", "corrected_t"])
@pytest.mark.parametrize("metric", ["error", "sensitivity", "auc"])
def test_the_released_tests_give_their_released_values(test, metric):
    study = toy_study()
    found = run(METHODS, study, cc.bootstrap(study, 10)).differences(metric, test)
    released = pd.read_csv(REFERENCE / "released_differences.csv").set_index(["test", "metric"])
    expected = released.sort_index(kind="stable").loc[test, metric].reset_index(drop=True)
    pd.testing.assert_frame_equal(found, expected)


def fixed_rule(study, plan, wrong):
    """The error of a rule that does not depend on its training rows."""
    predicted = np.where(plan.counts == 0, study.y ^ wrong, np.nan)
    return estimates.measure("error", study.y, predicted, predicted)


@pytest.mark.parametrize("n_repeats", [2, 20])
def test_rules_that_never_change_get_the_paired_t_test_on_patients(n_repeats):
    study, (a, b) = toy_study(), np.random.default_rng(0).random((2, 80)) < [[0.2], [0.4]]
    plan = cc.cross_validation(study, 5, n_repeats)
    found = inference.paired_test(
        fixed_rule(study, plan, a).minus(fixed_rule(study, plan, b)), plan
    )
    assert found.p == pytest.approx(stats.ttest_rel(1.0 * a, 1.0 * b).pvalue)


def test_a_second_copy_of_each_patient_adds_no_evidence():
    y, wrong = np.arange(200) % 2, np.arange(200) < 40
    once, twice = (
        line_study(y, y),
        line_study(np.tile(y, 2), np.tile(y, 2), np.tile(np.arange(200), 2)),
    )
    found = []
    for study, mistakes in ((once, wrong), (twice, np.tile(wrong, 2))):
        plan = cc.cross_validation(study, 5, 2)
        found.append(inference.interval("error", fixed_rule(study, plan, mistakes), plan))
    assert found[0] == pytest.approx(found[1])
    assert found[0][1:] == pytest.approx(proportion_confint(40, 200, method="wilson"), abs=1e-3)


@pytest.mark.parametrize("test", inference.TESTS)
def test_a_method_does_not_differ_from_itself(test):
    study = toy_study()
    results = run({"a": LDA(), "b": LDA()}, study, cc.bootstrap(study, 5))
    assert list(results.differences(test=test).loc[0, ["difference", "p", "p_adjusted"]]) == [
        0,
        1,
        1,
    ]


def test_no_mistakes_still_leave_doubt():
    study = toy_study(shift=30)
    low, high = (
        run({"lda": LDA()}, study, cc.bootstrap(study, 20)).intervals().loc["lda", ["low", "high"]]
    )
    assert low == 0 and high == pytest.approx(
        proportion_confint(0, 80, method="wilson")[1], abs=2e-3
    )


@pytest.mark.parametrize("rule", ["lda", "1nn", "tree"])
def test_the_simulations_rules_equal_compare(rule):
    setting = Setting(rule, n_rows=70, prevalence=0.3)
    study = setting.draw(np.random.default_rng(0))
    plan = cc.bootstrap(study, 8)
    slow = run(setting.methods(), study, plan).predictions.groupby("method")
    for (_, rows), fast in zip(slow, setting.scores(study, plan.counts, study), strict=True):
        np.testing.assert_allclose(fast[rows["resample"], rows["row"]], rows["score"], atol=1e-9)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("make_plan", [cc.bootstrap, cc.cross_validation])
def test_case_19_an_auc_near_one_has_a_high_lower_limit(make_plan, seed):
    y = (np.arange(300) % 3 == 0).astype(int)
    study = line_study(np.random.default_rng(seed).normal(size=300) + 4.6 * y, y)
    found = run({"lda": LDA()}, study, make_plan(study)).intervals("auc").loc["lda"]
    assert found["estimate"] > 0.995 and found["low"] > 0.95


def assert_one_estimate(results):
    for metric in metrics.METRICS:
        shown, pairs = results.intervals(metric)["estimate"], results.differences(metric)
        gaps = shown[pairs["method_a"]].to_numpy() - shown[pairs["method_b"]].to_numpy()
        np.testing.assert_allclose(pairs["difference"], gaps, atol=1e-12)
    error, accuracy = results.intervals("error"), results.intervals("accuracy")
    np.testing.assert_allclose(error + accuracy[["estimate", "high", "low"]].to_numpy(), 1)
    same = ["sensitivity", "specificity", "auc"]
    shown = pd.DataFrame({metric: results.intervals(metric)["estimate"] for metric in same})
    pd.testing.assert_frame_equal(shown, results.summary()[same])


def test_case_20_a_difference_is_that_of_the_estimates():
    study = cc.read_study(REFERENCE / "icu.csv", "outcome", "1")
    methods = cc.rosters.for_own_data(keys="random_forest") | {"majority": DummyClassifier()}
    results = run(methods, study, cc.bootstrap(study, 20, 0))
    assert list((100 * results.intervals()["estimate"]).round(1)) == [17.0, 20.0]
    assert round(100 * results.differences()["difference"][0], 1) == -3.0
    assert_one_estimate(results)


@pytest.mark.parametrize("seed", range(4))
def test_one_estimate_with_patients_and_failed_fits(seed):
    study = toy_study(seed=seed, n=83)
    study = replace(study, patients=np.random.default_rng(seed).integers(50, size=83))
    plan = cc.bootstrap(study, 8) if seed % 2 else cc.cross_validation(study, 4, 2)
    results = run(METHODS, study, plan)
    kept = results.predictions.query("not (method == 'knn' and resample in [1, 4])")
    assert_one_estimate(replace(results, predictions=kept))


@pytest.mark.parametrize("metric", metrics.METRICS)
def test_swapping_two_methods_mirrors_their_difference(metric):
    study = toy_study()
    plan = cc.cross_validation(study, 5, 3)
    a, b, _ = run(METHODS, study, plan).measured(metric).values()
    gap, low, high, p = inference.paired_test(a.minus(b), plan)
    assert inference.paired_test(b.minus(a), plan) == pytest.approx((-gap, -high, -low, p))


@pytest.mark.filterwarnings("error")
def test_a_method_that_lost_one_of_two_repeats_is_still_compared():
    study = toy_study()
    results = run(METHODS, study, cc.cross_validation(study, 4, 2))
    kept = results.predictions.query("not (method == 'knn' and resample >= 4)")
    pairs = replace(results, predictions=kept).differences()
    assert len(pairs) == 3 and pairs["p"].between(0, 1).all()
