"""The tables that describe patients: their values, their order, and whom they must not show."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from helpers import REFERENCE, STUDY_INPUTS, toy_study

import clincompare as cc
from clincompare.report.exhibits import patients, small_cells
from clincompare.report.exhibits.ratios import REDUNDANT, odds_ratios
from clincompare.report.screening.leaks import find_leaks


def read(name, **options):
    return cc.read_study(STUDY_INPUTS / name, "event", "yes", **options)


def baseline(study):
    return patients.baseline_table(small_cells.printable(study, [])).set_index("predictor")


def test_years_keep_their_last_digit():
    table = baseline(read("digits.csv"))
    (year,) = table.filter(like="year", axis=0).index
    assert table.loc[year].tolist()[:2] == ["2014 (2012 to 2016)", "2015 (2013 to 2017)"]


@pytest.mark.parametrize(("centre", "spread"), [(7.4, 0.04), (1.02, 0.006), (37, 0.4), (1e5, 30)])
def test_quartiles_have_the_digits_that_tell_them_apart(centre, spread):
    study = toy_study(n=200, p=1, shift=0)
    study = cc.Study(centre + spread * study.X.set_axis(["x"], axis=1), study.y)
    text = baseline(study).iloc[0, 0].replace(",", "")
    printed = [float(part.strip("()")) for part in text.split() if part != "to"]
    exact = np.percentile(study.X["x"][study.y == 1], [50, 25, 75])
    np.testing.assert_allclose(printed, exact, atol=spread / 5)


def test_labelled_levels_are_in_the_order_of_their_codes():
    rows = [name.split(": ")[-1] for name in baseline(read("order.sav")).index]
    grades = ["none", "mild", "moderate", "severe"]
    assert [name for name in rows if name in grades] == grades


def test_codes_are_in_the_order_of_numbers():
    table = toy_study(n=90).X.add_prefix("x")
    table = table.assign(code=np.resize([10, 2, 1], 90), event=np.resize(["yes", "no"], 90))
    study = cc.read_study(table, "event", "yes", categories=["code"])
    assert list(baseline(study).index[-3:]) == ["code: 1", "code: 2", "code: 10"]


def test_a_redundant_term_is_named_and_the_others_are_still_adjusted():
    ratios, remark = odds_ratios(read("aliased.csv"))
    (redundant,) = ratios.index[ratios["adjusted"] == REDUNDANT]
    assert redundant.startswith("gcs") and f"'{redundant}'" in remark
    table = pd.read_csv(STUDY_INPUTS / "aliased.csv").assign(y=lambda t: 1 * (t["event"] == "yes"))
    fit = smf.logit("y ~ I(age / 10) + I(crp / 10) + eye + verbal + motor", table).fit(disp=0)
    terms = ["age, per 10", "crp, per 10", "eye, per 1", "verbal, per 1", "motor, per 1"]
    found = ratios.loc[terms, "adjusted"].str.split().str[0].astype(float)
    np.testing.assert_allclose(found, np.exp(fit.params[1:]), atol=0.005)
    assert found.tolist() == [1.74, 1.42, 0.63, 0.67, 0.73]


def test_a_serial_number_is_left_out_with_a_note():
    with pytest.warns(UserWarning, match="'Sr. No'"):
        assert "Sr. No" not in read("serial.csv").X


def test_a_laboratory_value_is_no_follow_up_time():
    study = read("marker.csv")
    assert "lymphocytes (%)" in study.X and find_leaks(study) == []


@pytest.mark.parametrize("n_patients", [1, 2, 4])
@pytest.mark.parametrize("usual", [0.0, 1.0, np.nan])
def test_a_column_that_singles_out_a_few_patients_is_not_shown_by_outcome(n_patients, usual):
    study = toy_study(p=1)
    study.X["hiv"] = np.where(np.arange(80) < n_patients, 1 - np.nan_to_num(usual), usual)
    shown = small_cells.printable(study, [])
    assert list(shown.X) == [0] and "'hiv'" in small_cells.withheld(study, [])[0]


def test_five_patients_are_shown_but_not_five_rows_of_one():
    study = toy_study(p=1)
    study.X["hiv"] = 1.0 * (np.arange(80) < 5)
    assert "hiv: 1" in baseline(study).index and small_cells.withheld(study, []) == []
    visits = cc.Study(study.X, study.y, np.maximum(np.arange(80), 4))
    assert "hiv: 1" not in baseline(visits).index


def test_a_rare_level_cannot_be_found_by_subtraction():
    study = toy_study(p=1)
    study.X["ward"] = pd.Categorical(["a"] * 50 + ["b"] * 29 + ["c"])
    assert list(baseline(study).index[1:]) == ["ward: a", "ward: b or rare levels"]


def test_the_baseline_table_and_odds_ratios():
    icu = pd.read_csv(REFERENCE / "icu.csv")
    study = cc.read_study(icu, "outcome", 1, use=["age", "admit"])
    table = patients.baseline_table(study).set_index("predictor")
    assert list(table) == ["'1' (n = 40)", "'0' (n = 160)", "missing"]
    ages = "{:g} ({:g} to {:g})".format(*np.percentile(icu["age"][study.y == 1], [50, 25, 75]))
    assert table.iloc[:, 0].tolist() == [ages, "2 (5%)", "38 (95%)"]
    fit = smf.logit("outcome ~ I(age / 10) + I(1 * (admit == 'Elective'))", icu).fit(disp=0)
    ratios = odds_ratios(study)[0]
    assert list(ratios.index) == ["age, per 10", "admit: Elective against Emergency"]
    found = ratios["adjusted"].str.split().str[0].astype(float)
    np.testing.assert_allclose(found, np.exp(fit.params[1:]), atol=0.005)
    (a, b), (c, d) = pd.crosstab(icu["admit"], icu["outcome"]).to_numpy()
    assert ratios["unadjusted"].iloc[1].startswith(f"{b * c / (a * d):.2g} (")
    ward = 1.0 * (np.arange(200) * study.y > 190)
    ratios = odds_ratios(cc.Study(study.X.assign(ward=ward, constant=1.0), study.y))[0]
    assert (ratios["adjusted"] == "none: separation").tolist() == [False, False, True]
