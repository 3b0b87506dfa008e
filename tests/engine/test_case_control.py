"""A sample that takes too many cases, brought back to its population."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import REFERENCE, bundled, in_r, run, toy_study
from scipy.special import logit
from sklearn.svm import SVC

import clincompare as cc
from clincompare.data.follow_up import EVENT, FollowUp
from clincompare.design.risks import GivenRisk, guessing
from clincompare.report.exhibits.ratio_fits import on_complete_rows, regression_for
from clincompare.report.prose.advice import Advice

WILMS = bundled("followed/wilms.csv")
RELAPSED = WILMS["status"] == "relapse"
SAMPLE = WILMS[RELAPSED | (WILMS.index % 6 == 5)]  # 50% cases, in place of 14%
READINGS = {"two classes": {"drop": "time"}, "follow-up": {"time": "time", "horizon": 1096}}


def wilms(table, kind, **options):
    return cc.read_study(table, "status", "relapse", **READINGS[kind], **options)


@pytest.mark.parametrize(
    "kind, key",
    [
        ("two classes", "ridge_logistic"),
        ("two classes", "lda"),
        ("follow-up", "ridge_logistic"),
        ("follow-up", "cox"),
    ],
)
def test_a_corrected_sample_of_wilms_has_the_cohorts_mean_risk_and_net_benefit(kind, key):
    cohort = wilms(WILMS, kind)
    sample = wilms(SAMPLE, kind, prevalence=cohort.event.prevalence)
    found = {}
    for name, study in {
        "cohort": cohort,
        "sample": sample,
        "as it is": wilms(SAMPLE, kind),
    }.items():
        results = run(cc.rosters.for_report(keys=key), study, cc.bootstrap(study, 15))
        on_cohort = cc.validate({key: cc.fit_final(key, study)}, cohort)
        found[name] = (
            results.intervals("net_benefit", 0.15).iloc[0],
            on_cohort.intervals("oe_ratio"),
        )
    benefit = found["cohort"][0]
    assert benefit["low"] < found["sample"][0]["estimate"] < benefit["high"]
    assert found["as it is"][0]["estimate"] > benefit["high"]
    # The mean risk is within the interval of the cohort's share if their ratio's interval has 1.
    assert found["sample"][1].at[key, "low"] < 1 < found["sample"][1].at[key, "high"]
    assert found["as it is"][1].at[key, "high"] < 0.5


def test_only_the_intercept_moves_and_the_auc_does_not():
    study = toy_study(n=200)
    sample = study.with_prevalence(0.05)
    before, after = (
        cc.fit_final("lda", each).equation()["coefficient"] for each in (study, sample)
    )
    np.testing.assert_allclose(after - before, [logit(0.05) - logit(0.4), 0, 0, 0, 0], atol=1e-12)
    methods = cc.rosters.for_report() | {"no risks": SVC()}
    plan = cc.bootstrap(study, 4)
    aucs = [run(methods, each, plan).scores("auc") for each in (study, sample)]
    np.testing.assert_allclose(*aucs, atol=1e-12)


def test_predictive_values_and_net_benefit_are_those_of_bayes_rule():
    study = toy_study(n=200).with_prevalence(0.05)
    methods = {"lda": cc.classifiers.LDA(), "guess": guessing(study.y)}
    results = run(methods, study, cc.cross_validation(study)).at(0.1)
    found = {
        name: results.intervals(name).at["lda", "estimate"]
        for name in ("sensitivity", "specificity", "ppv", "net_benefit")
    }
    hits, alarms = 0.05 * found["sensitivity"], 0.95 * (1 - found["specificity"])
    assert found["ppv"] == pytest.approx(hits / (hits + alarms))
    assert found["net_benefit"] == pytest.approx(hits - alarms / 9)
    np.testing.assert_allclose(results.of_method("guess")["probability"], 0.05)


def test_a_given_risk_is_for_the_population_already_and_its_interval_is_that_of_two_samples():
    rng = np.random.default_rng(0)
    y = np.arange(400) % 2
    risk = rng.beta(1 + 2 * y, 10)
    study = cc.Study(pd.DataFrame({"risk": risk}), y).with_prevalence(0.1)
    results = cc.validate({"given": cc.fit_final(GivenRisk(), study)}, study)
    np.testing.assert_allclose(results.predictions["probability"], risk)
    called = risk >= 0.2
    variance = 0.1**2 * called[y == 1].var() / 200 + (0.9 / 4) ** 2 * called[y == 0].var() / 200
    estimate, _, high = results.intervals("net_benefit", 0.2).iloc[0]
    assert high - estimate == pytest.approx(1.96 * np.sqrt(variance), rel=0.01)


def test_a_case_cohort_samples_weights_ratios_and_risks_are_rs():
    study = wilms(SAMPLE, "follow-up", prevalence=0.15, use=["central_histology", "stage"])
    expected = in_r("case_cohort")
    weights = study.sampling_weights
    assert weights.max() / weights.min() == pytest.approx(expected["ratio"], rel=1e-6)
    terms = study.X.assign(central_histology=study.X["central_histology"] == "unfavourable")
    fit = on_complete_rows(terms.astype(float), regression_for(study)).table
    np.testing.assert_allclose(fit["estimate"], expected["slopes"], atol=1e-6)
    np.testing.assert_allclose(fit["error"], expected["errors"], atol=1e-6)
    risks = cc.fit_final(cc.formula("central_histology + stage"), study).risks(study.X[:20])
    np.testing.assert_allclose(risks, expected["risks"], atol=1e-6)


def test_with_follow_up_a_weight_counts_as_that_many_copies():
    study = wilms(SAMPLE, "follow-up")
    whole = study.follow_up
    rows = np.repeat(np.arange(len(study.y)), np.where(whole.cause == EVENT, 1, 3))
    copied = cc.Study(study.X.take(rows), study.y[rows]).with_outcome(whole.take(rows))
    weighted = study.with_prevalence(copied.event.prevalence)
    model = cc.fit_final("cox", copied)
    for metric in ("auc", "harrell_c", "brier", "oe_ratio"):
        first, second = (
            cc.validate({"m": model}, each).intervals(metric) for each in (copied, weighted)
        )
        assert first.at["m", "estimate"] == pytest.approx(second.at["m", "estimate"])


def test_the_sample_size_is_judged_on_the_sample_as_it_was_drawn():
    study = toy_study(n=200)
    needed = []
    for each in (study, study.with_prevalence(0.02)):
        methods = {"lda": cc.classifiers.LDA(), "majority": guessing(each.y)}
        results = run(methods, each, cc.cross_validation(study, 5, 2))
        needed.append(Advice(each, results, "auc", 0.02, 0.1).riley.needed)
    del needed[0]["a precise overall risk"]
    assert needed[0] == needed[1]


@pytest.mark.parametrize("kind", READINGS)
def test_saved_results_keep_their_prevalence(kind, tmp_path):
    study = wilms(SAMPLE[::4], kind, prevalence=0.14)
    results = run(cc.rosters.for_report(keys="ridge_logistic"), study, cc.bootstrap(study, 3))
    results.save(tmp_path)
    again = cc.Results.load(tmp_path)
    assert again.intervals("oe_ratio").equals(results.intervals("oe_ratio"))
    assert not again.intervals("brier").equals(replace(again, prevalence=None).intervals("brier"))


def test_stored_results_of_version_3_open():
    results = cc.Results.load(REFERENCE / "saved_v3")
    assert results.prevalence == results.follow_up.prevalence == 0.1
    assert results.event.prevalence == pytest.approx(0.1)


@pytest.mark.parametrize("prevalence", [0, 1, 14, "0.1", np.nan])
def test_a_prevalence_is_a_share(prevalence):
    with pytest.raises(ValueError, match="between 0 and 1"):
        toy_study().with_prevalence(prevalence)


def test_an_incidence_that_the_rows_cannot_give_is_refused():
    timing = wilms(SAMPLE, "follow-up").follow_up.timing
    with pytest.raises(ValueError, match="too many of the events come later"):
        FollowUp([9, 2000, 3000, 4000], [1, 1, 1, 0], timing, prevalence=0.5).events()
