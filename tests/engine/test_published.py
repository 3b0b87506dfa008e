"""A model from a table of coefficients, as people save one."""

import numpy as np
import pandas as pd
import pytest
from helpers import REFERENCE, births, coefficients
from scipy.special import expit

import clincompare as cc
from clincompare.engine.published import coefficients_table

ROWS = {"intercept": -2.125, "(age - 50) / 10": 1.234, "log(CRP)": 0.5, "sex = männlich": -0.75}
PATIENTS = pd.DataFrame({"age": [60, 45], "crp": [1, 20], "sex": ["Männlich", "weiblich"]})
RISKS = expit([-2.125 + 1.234 - 0.75, -2.125 - 0.617 + 0.5 * np.log(20)])


def saved(kind, folder):
    table = coefficients(ROWS)
    path = folder / f"model.{'xlsx' if 'workbook' in kind else 'csv'}"
    if kind == "workbook":
        table.to_excel(path, index=False)
    elif kind == "workbook with a title":
        table.rename(columns=str.title).assign(SE=0.1).to_excel(path, index=False, startrow=2)
    elif kind == "European Excel":
        table.to_csv(
            path, index=False, sep=";", decimal=",", encoding="cp1252", lineterminator="\r\n"
        )
    elif kind == "Excel's UTF-8":
        text = table.to_csv(index=False, lineterminator=",,\r\n") + ",,,\r\n"
        path.write_bytes(text.encode("utf-8-sig"))
    elif kind == "pasted from a paper":
        text = (
            table.to_csv(index=False, sep="\t").replace("-", "−").replace("intercept", "Constant")
        )
        path.write_bytes(text.replace("term\tcoefficient", "Variable \t Beta").encode("utf-16"))
    elif kind == "a column of levels":
        text = "term,level,coefficient\n(Intercept),,-2.125\n(age-50)/10,,1.234\nln(crp),,5E-01\n"
        path.write_text(f"{text}sex,weiblich,ref\nsex,männlich,-.75\n", "utf-8")
    return path


@pytest.mark.parametrize(
    "kind",
    [
        "workbook",
        "workbook with a title",
        "European Excel",
        "Excel's UTF-8",
        "pasted from a paper",
        "a column of levels",
    ],
)
def test_a_table_gives_the_risks_of_a_hand_calculation_however_it_was_saved(kind, tmp_path):
    cc.Model.from_coefficients(saved(kind, tmp_path)).save(tmp_path / "model")
    found = cc.Model.load(tmp_path / "model").predict(PATIENTS)
    np.testing.assert_allclose(found["risk"], RISKS)
    assert found["flags"].tolist() == ["", ""]


def test_a_cox_model_takes_its_baseline_survival():
    rows = {"baseline survival": 0.9, "horizon": 5, "age - 50": 0.03}
    model = cc.Model.from_coefficients(coefficients(rows))
    expected = 1 - 0.9 ** np.exp([0.3, -0.15])
    np.testing.assert_allclose(model.predict(PATIENTS)["risk"], expected)
    assert model.timing.horizon == 5


@pytest.mark.parametrize(
    "text", ['0.9\nage,0.03\nhorizon,"1,826"', '"0,9"\nage,"0,03"\nhorizon,1.826']
)
def test_a_horizon_may_have_a_mark_for_thousands(text, tmp_path):
    (tmp_path / "c.csv").write_text(f"term,coefficient\nbaseline survival,{text}")
    assert cc.Model.from_coefficients(tmp_path / "c.csv").timing.horizon == 1826


def test_a_row_with_a_gap_gets_no_risk_and_a_validation_says_so():
    model = cc.Model.from_coefficients(coefficients({"intercept": 0, "meal_cal > 900": -1}))
    study = cc.load_study("lung_ncctg")
    found = model.predict(study.X)
    assert found["risk"].isna().equals(study.X["meal_cal"].isna())
    assert set(found["flags"]) == {"", "'meal_cal' is missing"}
    with pytest.warns(UserWarning, match=f"no risk for {found['risk'].isna().sum()} of the rows"):
        assert cc.validate({"m": model}, study).intervals("auc").notna().all(axis=None)


@pytest.mark.parametrize(
    "terms, warning",
    [
        (["race = whit", "race = other"], "no row has the model's level 'whit'"),
        (["race = white"], "taken to be 'other' or 'black'"),
    ],
)
def test_labels_that_fall_to_the_reference_level_are_told(terms, warning):
    model = cc.Model.from_coefficients(coefficients(dict.fromkeys(["intercept", *terms], 1)))
    with pytest.warns(UserWarning, match=warning):
        model.predict(births().X)


@pytest.mark.parametrize(
    "text, cause",
    [
        ("term,odds ratio\nage,1.1", "needs a column 'coefficient', and has only 'term', 'odds"),
        ("term,coefficient\nage,0.1", "needs a row 'intercept'"),
        ("term,coefficient\nintercept,0.1", "no term that names a column"),
        ("term,coefficient\nintercept,1\nage,1\nage,2", "line 4 of c.csv: The term age is there"),
        ("term,coefficient\nintercept,1\nage,", "line 3 of c.csv: The term age has no coeff"),
        ("term,coefficient\nintercept,1\n,2", "line 3 of c.csv: There is no term"),
        ("term,coefficient\nintercept,1\nage,0.1 (0.0-0.2)", "as a bare number"),
        ("term,coefficient\nintercept,1\nlog(age,1", "line 3 of c.csv: Cannot read the term"),
        ("term,coefficient\nintercept,1\nspline(age),1", "for each term of the spline"),
        ("term,coefficient\nbaseline survival,92\nage,1", "between 0 and 1"),
    ],
    ids=range(10),
)
def test_a_faulty_table_gets_a_short_message_that_names_the_cause(text, cause, tmp_path):
    (tmp_path / "c.csv").write_text(text)
    with pytest.raises(ValueError) as refusal:
        cc.Model.from_coefficients(tmp_path / "c.csv")
    assert cause in str(refusal.value) and len(str(refusal.value)) < 300


@pytest.mark.parametrize("key", ["birth_weight", "followed/breast_german"])
@pytest.mark.parametrize("method", ["spline_logistic", "formula"])
def test_our_own_table_of_coefficients_gives_our_risks(key, method):
    study = cc.load_study(key)
    text = f"spline(age) * {study.X.select_dtypes('category').columns[-1]}"
    model = cc.fit_final(cc.formula(text) if method == "formula" else method, study)
    again = cc.Model.from_coefficients(coefficients_table(model.written_out, model.timing))
    np.testing.assert_allclose(again.predict(study.X)["risk"], model.risks(study.X), atol=1e-7)


@pytest.mark.parametrize("name", ["cox_formula", "case_control", "updated"])
def test_stored_models_of_version_4_give_their_risks(name):
    patients = pd.read_csv(REFERENCE / "models_v4/risks.csv")
    model = cc.Model.load(REFERENCE / "models_v4" / name)
    np.testing.assert_allclose(model.predict(patients)["risk"], patients[name], rtol=1e-9)
