"""A reader can work out a risk from the printed equation, and see what any model does."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from helpers import births, followed_study, run
from openpyxl import Workbook
from openpyxl.utils import get_column_letter
from sklearn.inspection import partial_dependence

import clincompare as cc
from clincompare.report import effects
from clincompare.report.exhibits import equation_tables, gaps

GERMAN = cc.load_study("followed/breast_german")
FORMULA = cc.formula("spline(age) * menopause + size + spline(pgr) + log(nodes) + (er > 10)")
CASES = {
    "splines": ("spline_logistic", GERMAN),
    "Cox formula": (FORMULA, GERMAN),
    "logistic formula": (FORMULA, cc.Study(GERMAN.X, GERMAN.y)),
    "ridge Cox": ("ridge_cox", GERMAN),
    "case-control": ("spline_logistic", cc.Study(GERMAN.X, GERMAN.y).with_prevalence(0.1)),
}


def printed(model, study):
    """The risk as one line of arithmetic on the columns' names, from the table's own text."""
    table = equation_tables.worked_example(
        model, model.written_out, equation_tables.typical_patient(study.X)
    )
    products = [f"({row.coefficient})*{row.term}" for row in table.itertuples()]
    total = "+".join(products).replace("*intercept", "")
    return f"1-exp(-exp({total}))" if model.written_out.is_hazard else f"1/(1+exp(-({total})))"


@pytest.mark.parametrize("case", CASES)
def test_the_printed_equation_gives_the_risks_of_predict(case):
    method, study = CASES[case]
    model = cc.fit_final(method, study)
    python = printed(model, study).replace("^", "**").replace(" = ", " == ")
    names = {"ln": np.log, "exp": np.exp, "max": np.maximum} | dict(study.X.items())
    np.testing.assert_allclose(eval(python, names), model.predict(study.X)["risk"], atol=2e-5)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_so_it_does_in_a_spreadsheet(tmp_path):
    book = Workbook()
    book.active.append([*GERMAN.X, *CASES])
    models = {case: cc.fit_final(*CASES[case]) for case in CASES}
    lines = [printed(models[case], GERMAN) for case in CASES]
    letters = {name: get_column_letter(place) for place, name in enumerate(GERMAN.X, 1)}
    name_or_text = re.compile(r'"[^"]*"|\w+')
    for row, values in enumerate(GERMAN.X.itertuples(index=False), 2):
        cells = {name: f"{letter}{row}" for name, letter in letters.items()}
        typed = [name_or_text.sub(lambda m, c=cells: c.get(m[0], m[0]), line) for line in lines]
        book.active.append([*values, *(f"={line}" for line in typed)])
    book.save(tmp_path / "risks.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "csv", "risks.xlsx"]
    subprocess.run(convert, cwd=tmp_path, check=True, capture_output=True)
    found = pd.read_csv(tmp_path / "risks.csv")
    for case, model in models.items():
        np.testing.assert_allclose(found[case], model.predict(GERMAN.X)["risk"], atol=2e-5)


def test_the_worked_example_adds_up_to_the_models_risk():
    study = births()
    model = cc.fit_final("spline_logistic", study)
    patient = equation_tables.typical_patient(study.X)
    table = equation_tables.worked_example(model, model.written_out, patient)
    total = table["adds to the sum"].astype(float).sum()
    assert 1 / (1 + np.exp(-total)) == pytest.approx(model.predict(patient)["risk"][0], abs=1e-4)


@pytest.mark.parametrize("way", ["median", "median-indicators"])
def test_the_equation_also_serves_a_patient_with_gaps(way):
    study = cc.load_study("cholangitis")
    (method,) = cc.rosters.for_report(keys="ridge_logistic", impute=way).values()
    model = cc.fit_final(method, study)
    total = 0
    for name, level, coefficient, if_missing in model.equation().itertuples(index=False):
        x = study.X.get(name, pd.Series(1.0, study.X.index))
        if level == "missing":
            total += coefficient * x.isna()
        else:
            values = (x == level).where(x.notna()) if level else x
            total += coefficient * values.astype(float).fillna(np.nan_to_num(if_missing))
    np.testing.assert_allclose(1 / (1 + np.exp(-total)), model.risks(study.X))


@pytest.mark.parametrize("key", ["spline_logistic", "random_forest"])
def test_an_effect_is_scikit_learns_partial_dependence(key):
    study = births()
    model = cc.fit_final(key, study)
    age, race = effects.effects(model, study, ["age", "race"], refits=[])
    values = {"age": age.curves.index.to_numpy()}
    expected = partial_dependence(model.classifier, study.X, ["age"], custom_values=values)
    np.testing.assert_allclose(age.curves[""], expected["average"][0], atol=0.01)
    assert list(race.curves.index) == ["black", "other", "white"]


def test_an_interaction_gets_a_curve_for_each_level_of_the_other_predictor():
    study = followed_study()
    model = cc.fit_final(cc.formula("marker * stage + age"), study)
    marker, age = effects.effects(model, study, ["marker", "age"], [model.classifier])
    assert list(marker.curves) == ["stage: I", "stage: II", "stage: III"] and marker.refits.empty
    assert age.curves[""].equals(age.refits[0])


def test_steadiness_is_the_spread_of_each_patients_held_out_risks():
    study = births()
    methods = cc.rosters.for_report(keys="ridge_logistic,rpart")
    results = run(methods, study, cc.bootstrap(study, 40))
    ridge, tree = (effects.steadiness(results, key, 0.3) for key in methods)
    risks = results.of_method("rpart").query("row == 7")["probability"]
    assert tree.loc[7, ["low", "high"]].tolist() == pytest.approx(risks.quantile([0.05, 0.95]))
    assert tree.at[7, "other_side"] == min((risks >= 0.3).mean(), (risks < 0.3).mean())
    assert (ridge["high"] - ridge["low"]).median() < (tree["high"] - tree["low"]).median()


def test_gaps_are_counted_by_outcome_and_pattern_unless_they_are_a_few_patients():
    X = pd.DataFrame(np.ones((40, 3)), columns=[*"abc"])
    X.loc[:9, "a"] = X.loc[:5, "b"] = X.loc[39:, "c"] = np.nan
    study = cc.Study(X, np.arange(40) < 20, centres=np.arange(40) // 10)
    table = gaps.by_predictor(study)
    assert table.loc["a"].tolist() == [10, "25.0%", "50.0%", "0.0%", "0% to 100%"]
    assert table.loc["c"].isna().sum() == 2
    expected = [["Nothing", 29], ["Set 1: 'a', 'b'", 6], ["Any rarer set", 5]]
    assert gaps.patterns(study).to_numpy().tolist() == expected
