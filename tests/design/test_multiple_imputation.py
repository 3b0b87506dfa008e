import runpy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, in_r

import clincompare as cc
from clincompare.design.multiple_imputation import impute
from clincompare.evaluation.pooling import rubin
from clincompare.report.exhibits import ratios
from clincompare.report.exhibits.ratio_fits import pooled, regression_for

COLUMNS = ["age", "bili", "albumin", "chol", "copper", "hepato"]
N_COPIES = 100
N_COPIES_IN_R = 400


def terms_of(X):
    return X.assign(hepato=X["hepato"] == "yes").astype(float)


def test_rubins_rules_are_those_of_mice():
    estimates, variances = [[0.5], [0.8], [0.6], [0.9]], [[0.04], [0.05], [0.03], [0.06]]
    (estimate,), (error,), (df,) = rubin(np.array(estimates), np.array(variances), 57)
    assert [estimate, error**2, df] == pytest.approx(list(in_r("rubin").values()))


@pytest.mark.parametrize(
    "key, answer", [("cholangitis", "pooled_odds"), ("followed/cholangitis", "pooled_hazards")]
)
def test_pooled_ratios_are_those_of_mice_within_monte_carlo_error(key, answer):
    study = cc.load_study(key)
    study = replace(study, X=study.X[COLUMNS])
    found = pooled(map(terms_of, impute(study, 0, N_COPIES)), regression_for(study)).table
    expected = pd.DataFrame(in_r(answer)).tail(len(COLUMNS)).set_axis(COLUMNS)
    chance = expected["between"] * np.sqrt(1 / N_COPIES + 1 / N_COPIES_IN_R)
    assert ((found["estimate"] - expected["estimate"]).abs() / chance).max() < 3
    np.testing.assert_allclose(found["error"], expected["error"], rtol=0.1)


def test_each_copy_keeps_the_known_values_and_takes_the_others_from_them():
    study = cc.load_study("cholangitis")
    first, second = impute(study, n_copies=2)
    assert not first.isna().any(axis=None) and not first.equals(second)
    assert first.mask(study.X.isna()).equals(study.X)
    assert all(first[name].isin(study.X[name]).all() for name in first)


def test_rows_that_are_predicted_alike_all_serve_as_donors():
    X = pd.DataFrame({"ward": pd.Categorical(["a", "b"] * 300), "x": np.arange(600.0)})
    X.loc[400:, "x"] = np.nan
    (copy,) = impute(cc.Study(X, np.arange(600) // 2 % 2), n_copies=1)
    assert copy["x"][400:].nunique() > 100


def test_a_table_with_no_complete_row_still_gets_adjusted_ratios():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(900, 3)), columns=[*"abc"])
    y = rng.random(900) < 1 / (1 + np.exp(-X["a"]))
    study = cc.Study(X.mask(np.arange(900)[:, None] % 3 == np.arange(3)), y)
    table, remark = ratios.odds_ratios(study)
    assert "No row is complete" in remark and ratios.COMPLETE not in table
    estimates = table["adjusted"].str.split().str[0].astype(float)
    np.testing.assert_allclose(np.log(estimates), [1, 0, 0], atol=0.3)


def test_the_complete_rows_own_ratios_stand_beside_the_pooled_ones():
    study = cc.load_study("lung_ncctg")
    table, remark = ratios.odds_ratios(study)
    complete = study.X.notna().all(axis=1)
    alone, _ = ratios.odds_ratios(cc.Study(study.X[complete], study.y[complete]))
    assert table.at["age, per 10", ratios.COMPLETE] == alone.at["age, per 10", "adjusted"]
    assert table.at["age, per 10", "adjusted"] != alone.at["age, per 10", "adjusted"]
    assert "all 186 rows" in remark and "137 complete rows" in remark


@pytest.mark.slow
def test_pooled_intervals_cover_where_the_complete_rows_do_not():
    """A small run of the benchmark, whose own figures are in docs/gaps.md."""
    one_study = runpy.run_path(ROOT / "benchmarks/pooled_intervals.py")["one_study"]
    found = pd.concat(one_study((0, number), with_times=False) for number in range(60))
    covers = found.groupby(["way", "term"])["covers"].mean()
    assert covers["pooled"].mean() > 0.9 and covers["complete rows", "age"] < 0.75
