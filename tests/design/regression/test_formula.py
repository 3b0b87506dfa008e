import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import births, followed_study, in_r, run

import clincompare as cc
from clincompare.engine import storage
from clincompare.engine.equation import design_of
from clincompare.report.exhibits.stated_ratios import stated_ratios
from clincompare.report.optimism import COX_SLOPE, optimism

LOGISTIC = "spline(lwt) + log(age) + race * smoke"
COX = "rcs(age, 35, 50, 60, 70) * hormone_therapy + size + log(pgr + 1)"


def texts(text, study=None, **options):
    return cc.formula(text, **options).design_for((study or births()).X).texts


def test_a_logistic_formula_has_the_knots_coefficients_and_risks_of_rms():
    study = births()
    model = cc.fit_final(cc.formula(LOGISTIC), study)
    line = model.classifier.model_
    expected = in_r("logistic")
    ours = [line.intercept, *line.slopes]
    np.testing.assert_allclose(ours, list(expected["coefficients"].values()), atol=1e-6)
    np.testing.assert_allclose(model.predict(study.X)["risk"], expected["risks"], atol=1e-6)


def test_with_follow_up_it_is_the_cox_regression_of_r():
    study = cc.load_study("followed/breast_german")
    model = cc.fit_final(cc.formula(COX), study)
    (hazard,) = model.classifier.model_.hazards_
    expected = in_r("cox")
    np.testing.assert_allclose(hazard.slopes, list(expected["coefficients"].values()), atol=1e-6)
    np.testing.assert_allclose(model.predict(study.X)["risk"], expected["risks"], atol=1e-6)


def test_a_splines_ratio_between_its_quartiles_is_the_contrast_of_rms():
    table, _ = stated_ratios(cc.formula(LOGISTIC), births(), seed=0)
    expected = "{:.2f} ({:.2f} to {:.2f})".format(*in_r("logistic")["contrast"])
    assert table.at["lwt: 140 against 110", "adjusted"] == expected
    assert sum(name.startswith("Interaction") for name in table.index) == 2


def veterans():
    """Follow-up stops just past the horizon, so that rms and we score the same pairs."""
    study = cc.load_study("followed/lung_veterans", horizon=200)
    whole = study.follow_up
    cut = replace(whole, time=whole.time.clip(max=201), cause=whole.cause * (whole.time <= 200))
    return study.with_outcome(cut)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["logistic", "cox"])
def test_the_correction_for_optimism_is_that_of_rms_within_monte_carlo_error(kind):
    study, metrics = births(), ["auc", "calibration_slope"]
    text = "spline(lwt, 95, 115, 130, 190) + log(age) + race + smoke"
    if kind == "cox":
        study, metrics = veterans(), ["harrell_c", COX_SLOPE]
        text = " + ".join(study.X)
    found = optimism(cc.formula(text), study, cc.bootstrap(study, 800, seed=0), metrics)
    expected = pd.DataFrame(in_r(f"optimism_{kind}"), metrics)
    np.testing.assert_allclose(found["apparent"], expected["apparent"], atol=1e-3)
    chance = expected["error_of_200"] * np.sqrt(200 / 800 + 200 / 4000)
    assert ((found["optimism"] - expected["optimism"]).abs() / chance).max() < 3


def test_the_model_asks_only_for_the_formulas_columns(tmp_path):
    study = births()
    cc.fit_final(cc.formula("AGE + smoke"), study).save(tmp_path)
    model = cc.Model.load(tmp_path)
    assert model.is_built_in and not model.holds_patients
    new = pd.DataFrame({"smoke": ["Yes", None, "no"], "age": [20, 23, None]})
    filled = pd.DataFrame({"smoke": ["yes", "no", "no"], "age": [20, 23, study.X["age"].median()]})
    assert model.predict(new)["risk"].equals(model.predict(filled)["risk"])


def test_levels_are_set_against_the_first_or_the_one_that_is_named():
    assert texts("race") == ['(race = "other")', '(race = "white")']
    assert texts("race", references={"race": "white"}) == ['(race = "black")', '(race = "other")']
    assert texts("race = WHITE") == ['(race = "white")']
    assert texts("factor(preterm_labours)")[0] == "(preterm_labours = 1)"
    assert texts("age:smoke") == ['age * (smoke = "no")', 'age * (smoke = "yes")']
    assert texts("age + age:smoke") == ["age", 'age * (smoke = "yes")']


def test_a_spline_of_tied_values_keeps_its_knots_where_the_patients_are():
    study = cc.load_study("followed/breast_rotterdam")  # Half have no positive node.
    design = cc.formula("spline(nodes)").design_for(study.X)
    knots = sorted({knot for term in design.terms[1:] for knot in term.knots})
    assert len(knots) == 4 and knots[2] < study.X["nodes"].quantile(0.9)
    with pytest.raises(ValueError, match="needs as many different values, and a has 2"):
        cc.formula("spline(a)").design_for(pd.DataFrame({"a": [0, 1] * 9}))


def test_indicators_of_gaps_become_terms():
    study = cc.load_study("lung_ncctg")
    found = texts("age + meal_cal", study, impute="median-indicators")
    assert found == ["age", "meal_cal", "missing(meal_cal)"]


def test_it_competes_under_competing_events_and_a_sample_may_lack_a_level():
    study = followed_study()
    study.X["stage"] = study.X["stage"].cat.add_categories("IV")
    study.X.loc[0, "stage"] = "IV"
    methods = {
        "formula": cc.formula("marker + age + stage"),
        "cox": cc.prepared(cc.classifiers.Cox()),
    }
    results = run(methods, study, cc.bootstrap(study, 8))
    assert results.failures.empty
    risks = results.predictions.query("row > 0").groupby("method")["probability"]
    np.testing.assert_allclose(risks.get_group("formula"), risks.get_group("cox"), atol=1e-4)


def test_an_unknown_term_stops_a_comparison_before_any_fit():
    with pytest.raises(ValueError, match="Unknown predictor 'agee'. Did you mean 'age'"):
        run({"formula": cc.formula("agee")}, births(), cc.bootstrap(births(), 2))


def test_a_new_value_that_a_term_cannot_take_is_refused_by_name():
    model = cc.fit_final(cc.formula("log(age)"), births())
    with pytest.raises(ValueError, match=r"ln\(age\) has no value in 1 of .* 'age' is 0"):
        model.predict(pd.DataFrame({"age": [20, 0]}))


def test_loading_a_model_runs_nothing_that_its_terms_say(tmp_path):
    model = cc.fit_final(cc.formula("age"), births())
    model.save(tmp_path)
    assert design_of(model.classifier).texts == ["age"]
    description = json.loads((tmp_path / "model.json").read_text())
    marker = tmp_path / "ran"
    description["classifier"]["state"]["recipe"]["state"]["texts"] = [f"open({str(marker)!r}, 'w')"]
    description[storage.SEAL] = storage.seal(description)
    (tmp_path / "model.json").write_text(json.dumps(description))
    with pytest.raises(ValueError, match="Unknown function 'open'"):
        cc.Model.load(tmp_path).predict(births().X)
    assert not marker.exists()
