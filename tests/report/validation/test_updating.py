from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import births, coefficients, followed_study, in_r
from scipy.special import expit, logit

import clincompare as cc
from clincompare.design.risks import GivenRisk
from clincompare.report.validation import measures, steps, updating
from clincompare.report.validation.request import ValidationRequest

BIRTHS = {"intercept": 3, "log(lwt)": -0.9, "smoke = yes": 0.4, "age - 25": -0.02}
BREAST = {"baseline survival": 0.62, "log(nodes + 1)": 0.658, "log(pgr + 1)": -0.19}


def after(model, study, way):
    entry = updating.ways_to_update(model, study, "auto")[way]
    return updating.updated(model, way, entry, seed=0)


@pytest.mark.parametrize("kind", ["classes", "times"])
def test_each_way_of_updating_is_rs(kind, tmp_path):
    study = births() if kind == "classes" else cc.load_study("followed/breast_rotterdam")
    model = cc.Model.from_coefficients(coefficients(BIRTHS if kind == "classes" else BREAST))
    expected = in_r(f"updating_{kind}")
    log_odds = logit(model.predict(study.X)["risk"])
    lines = {"new_intercept": (expected["new_intercept"], 1), "new_slope": expected["new_slope"]}
    for way, (intercept, slope) in lines.items():
        after(model, study, way).save(tmp_path)
        risks = cc.Model.load(tmp_path).predict(study.X)["risk"]
        np.testing.assert_allclose(logit(risks), intercept + slope * log_odds, atol=1e-6)
    refitted = after(model, study, "refitted").equation()["coefficient"]
    np.testing.assert_allclose(
        refitted.tail(len(expected["refitted"])), expected["refitted"], atol=1e-6
    )


def test_the_mean_calibration_error_is_that_of_rms():
    results = steps.as_it_is(cc.Model.from_coefficients(coefficients(BIRTHS)), births())
    curve, error, _ = measures.calibration(results)
    assert error["estimate"] == pytest.approx(in_r("updating_classes")["mean_error"], abs=1e-3)
    assert (curve["low"] <= curve["observed"]).all() and (curve["observed"] <= curve["high"]).all()


def simulated(true_log_odds, n=2000):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(n, 2)), columns=["a", "b"])
    return cc.Study(X, rng.random(n) < expit(true_log_odds(X["a"], X["b"])))


MODEL = cc.Model.from_coefficients(coefficients({"intercept": -1, "a": 1, "b": 1}))


@pytest.mark.parametrize(
    "truth, way",
    [
        (lambda a, b: a + b - 1, "left_alone"),
        (lambda a, b: a + b, "new_intercept"),
        (lambda a, b: (a + b) / 2 - 1, "new_slope"),
        (lambda a, b: 2 * a - 1, "refitted"),
    ],
)
def test_the_simplest_way_that_mends_the_model_is_chosen(truth, way):
    study = simulated(truth)
    update = steps.update(MODEL, study, ValidationRequest(n_samples=20), n_jobs=1, progress=False)
    assert update.choice.way == way
    true_risks = expit(truth(study.X["a"], study.X["b"]))
    before, now = (
        np.abs(each.risks(study.X) - true_risks).mean() for each in (MODEL, update.model)
    )
    assert now <= before / 2 + 1e-12


def test_a_model_of_noise_gets_no_update():
    study = simulated(lambda a, b: 0 * a, n=300)
    update = steps.update(MODEL, study, ValidationRequest(n_samples=40), n_jobs=1, progress=False)
    assert update.model is None and "no better than" in update.choice.reasons["refitted"]


def test_the_band_holds_a_true_diagonal_and_rules_out_a_false_one():
    for shift, is_right in [(0, True), (0.7, False)]:
        results = steps.as_it_is(MODEL, simulated(lambda a, b, shift=shift: a + b - 1 + shift))
        curve = measures.calibration(results).curve
        covered = curve.index.to_series().between(curve["low"], curve["high"]).mean()
        assert covered > 0.7 if is_right else covered < 0.2


def test_the_patients_needed_for_observed_over_expected_are_rileys():
    study = simulated(lambda a, b: a + b - 1)
    study = replace(study, X=study.X * 0.01)  # With one risk for all, only the outcome varies.
    share = study.y.mean()
    needed = measures.patients_needed(steps.as_it_is(MODEL, study)).at["oe_ratio", "needed"]
    assert needed == pytest.approx((1 - share) / (share * 0.051**2), rel=0.03)


def test_an_update_on_a_case_control_sample_is_for_the_population():
    cohort = simulated(lambda a, b: a + b - 3, n=20_000)
    rows = np.flatnonzero((cohort.y == 1) | (np.arange(20_000) % 10 == 0))
    sample = cc.Study(cohort.X.take(rows), cohort.y[rows]).with_prevalence(cohort.y.mean())
    for way in ("new_intercept", "new_slope", "refitted"):
        found = after(MODEL, sample, way).equation()["coefficient"]
        np.testing.assert_allclose(found, [-3, 1, 1], atol=0.15)


def test_refitting_uses_the_models_own_method_where_it_can():
    study = followed_study()
    classes = cc.Study(study.X, study.y)
    forest, lda = cc.fit_final("random_forest", classes), cc.fit_final("lda", classes)
    assert updating.key_to_refit(forest, classes) == "random_forest"
    assert updating.key_to_refit(lda, study) == "ridge_cox"
    assert updating.key_to_refit(replace(lda, development=None), classes) == "ridge_logistic"
    score = cc.Study(pd.DataFrame({"risk": forest.risks(study.X)}), study.y)
    assert "refitted" not in updating.ways_to_update(
        cc.fit_final(GivenRisk(), score), score, "auto"
    )


def test_an_update_drops_the_verdict_that_it_mends_and_keeps_other_warnings():
    warnings = ("The model did not hold on b.csv. Its risks are too low.", "'x' may be a leak.")
    mended = after(
        replace(MODEL, warnings=warnings), simulated(lambda a, b: a + b), "new_intercept"
    )
    assert mended.warnings == warnings[1:]


def test_two_updates_in_turn_give_one_equation():
    study = simulated(lambda a, b: (a + b) / 2)
    twice = after(after(MODEL, study, "new_intercept"), study, "new_slope")
    once = after(MODEL, study, "new_slope")
    np.testing.assert_allclose(
        *(each.equation()["coefficient"] for each in (once, twice)), atol=1e-8
    )
