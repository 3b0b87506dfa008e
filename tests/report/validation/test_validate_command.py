"""`clincompare validate`, on a saved model, a table of coefficients and a column of risks."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from helpers import FOLLOWED, REFERENCE, coefficients, command, followed_table

import clincompare as cc
from clincompare import cli
from clincompare.report.validation import cohorts
from clincompare.report.validation.inputs import read_inputs
from clincompare.report.validation.request import ValidationRequest

NEW = followed_table(400, seed=1)
TERMS = {"intercept": -0.5, "marker": 0.9, "stage = II": 0, "stage = III": 1.0}
TWO_CLASSES = ["--outcome", "relapsed", "--positive", "1"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = cc.read_study(followed_table(300), "status", "relapse", **FOLLOWED)
    cc.fit_final("ridge_cox", study).save("saved")
    coefficients(TERMS).to_csv("terms.csv", index=False)
    risk = (1 / (1 + np.exp(0.5 - NEW["marker"]))).round(3)
    table = NEW.assign(relapsed=(NEW["status"] == "relapse") * 1, risk=risk.mask(NEW.index < 7))
    table.assign(percent=(100 * risk).round(1).astype(str) + "%").to_csv("new.csv", index=False)
    return tmp_path


def inputs(tested, file="new.csv", **options):
    return read_inputs(ValidationRequest(tested=tested, file=file, **options))


def test_a_saved_model_needs_no_options_and_its_cohort_stands_beside_the_new_one(folder):
    model, study, _ = inputs("saved")
    assert study.target == "'relapse' by 5 years" and study.follow_up.timing.competing == ("death",)
    table = cohorts.side_by_side(model, study).set_index("characteristic")
    assert table.loc["Rows"].tolist() == ["300", "400"]
    shares = [f"{(each['stage'] == 'II').mean():.0%}" for each in (followed_table(300), NEW)]
    assert table.loc["stage: II"].tolist() == shares


def test_the_outcome_may_have_another_column_and_other_labels(folder):
    codes = NEW["status"].map({"alive": 0, "relapse": 1, "death": 2})
    NEW.drop(columns="status").assign(end=codes).to_csv("coded.csv", index=False)
    options = {
        "outcome": "end",
        "positive": 1,
        "time": ["years"],
        "competing": [2],
        "censored": [0],
    }
    _, coded, _ = inputs("saved", "coded.csv", **options)
    np.testing.assert_array_equal(coded.event.weights, inputs("saved").study.event.weights)
    _, study, _ = inputs("saved", outcome="relapsed", positive=1)
    assert "no follow-up times were given" in study.doubts[0]


def test_a_column_of_risks_may_be_in_percent_and_may_have_gaps(folder):
    model, study, _ = inputs("Risk", outcome="relapsed", positive=1)
    in_percent, whole, _ = inputs("percent", outcome="relapsed", positive=1)
    assert (study.n_without_risk, len(study.y), len(whole.y)) == (7, 393, 400)
    np.testing.assert_allclose(in_percent.risks(whole.X)[7:], model.risks(study.X))


def test_a_published_models_gaps_are_filled_from_these_patients(folder):
    table = pd.read_csv("new.csv")
    table.assign(marker=table["marker"].mask(table.index < 30)).to_csv("gaps.csv", index=False)
    model, study, _ = inputs(
        "terms.csv", "gaps.csv", outcome="relapsed", positive=1, impute="median"
    )
    filled = study.X.fillna({"marker": table["marker"][30:].median()})
    expected = cc.Model.from_coefficients("terms.csv").predict(filled)["risk"]
    np.testing.assert_allclose(model.risks(study.X), expected)


@pytest.mark.parametrize("name", ["v1/LDA", "v3/ridge_cox"])
def test_a_model_of_an_earlier_format_has_no_cohort_to_show(name):
    model = cc.Model.load(REFERENCE / f"models_{name}")
    assert cohorts.side_by_side(model, cc.load_study("glaucoma")).empty


@pytest.mark.parametrize(
    "tested, rows, options, cause",
    [
        ("absent.csv", {}, TWO_CLASSES, "no saved model or file of coefficients at absent.csv"),
        ("riks", {}, TWO_CLASSES, "'riks' is no saved model, no file of coefficients, and no col"),
        ("age", {}, TWO_CLASSES, "'age' does not hold risks"),
        ("stage", {}, TWO_CLASSES, "'stage' does not hold risks"),
        ("terms.csv", {}, [], "give --outcome and --positive"),
        ("terms.csv", {"markr": 1}, TWO_CLASSES, "lacks columns that the model needs: 'markr'"),
        ("terms.csv", {"stageIV": 1}, TWO_CLASSES, "as in sex = male"),
        ("terms.csv", {"log(marker)": 1}, TWO_CLASSES, "ln(marker) has no value"),
        ("terms.csv", {"status = relaps": 1}, TWO_CLASSES, "no row has the model's level 'relaps'"),
        ("terms.csv", {"status": 1}, TWO_CLASSES, "'status' must be numbers for this model"),
        ("terms.csv", {"relapsed": 1}, TWO_CLASSES, "both the outcome and part of the model"),
        ("saved", {}, ["--horizon", "3"], "and the horizon of new.csv is 3 years"),
        (
            "saved",
            {},
            ["--positive", "death", "--competing", "relapse", "--censored", "alive"],
            "positive class",
        ),
        ("saved", {}, ["--out", "saved"], "would replace the model"),
    ],
    ids=range(14),
)
def test_a_fault_is_one_short_message(tested, rows, options, cause, folder, capsys):
    coefficients(TERMS | rows).to_csv("terms.csv", index=False)
    assert cli.main(["validate", tested, "new.csv", "--out", "out", *options]) == 1
    message = capsys.readouterr().err
    assert cause in message and message.count("\n") == 1 and len(message) < 450
    assert not (folder / "out").exists()


@pytest.mark.slow
@pytest.mark.parametrize("tested, options", [("saved", []), ("risk", TWO_CLASSES)])
def test_the_command_writes_a_report_and_a_model_that_predicts(tested, options, folder):
    title = "<b>Ours</b> & theirs"
    quick = ["--samples", 10, "--workers", 1, "--title", title]
    done = command("validate", tested, "new.csv", "--out", "out", *options, *quick)
    assert done.returncode == 0, done.stderr
    page = BeautifulSoup((folder / "out/report.html").read_text("utf-8"), "html.parser")
    assert page.h1.text == title and "new.csv" in page.find(class_="headline").text
    assert (folder / "out/report.docx").exists()
    assert str(folder) not in (folder / "out/07_validation.ipynb").read_text("utf-8")

    model, study, _ = inputs(
        tested, **dict(zip(["outcome", "positive"], options[1::2], strict=False))
    )
    expected = cc.validate({"validated": model}, replace(study, doubts=())).intervals("oe_ratio")
    table = pd.read_csv(folder / "out/tables/validation.csv", index_col=0)
    assert table.at["oe_ratio", "estimate"] == pytest.approx(expected.iloc[0]["estimate"])
    assert command("predict", "out", "new.csv", "--out", "risks.csv").returncode == 0
    assert pd.read_csv("risks.csv")["risk"][7:].between(0, 1).all()
