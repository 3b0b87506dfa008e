import numpy as np
import pandas as pd
import pytest
from helpers import toy_study

import clincompare as cc
from clincompare.data.leaks import leak_warnings

STUDY = toy_study()


@pytest.mark.parametrize("name", ["glaucoma", "adrc", "simulated_mci"])
def test_honest_tables_raise_no_alarm(name):
    assert leak_warnings(cc.load_study(name)) == []


@pytest.mark.parametrize(
    "column, expected",
    [
        (np.random.default_rng(1).permutation(80) + 1001.0, "identifier or a row number"),
        (np.arange(80.0) ** 2, "identifier or a row number"),
        (STUDY.y * 5 + STUDY.X[3] / 2, "gives the outcome away"),
        (pd.Categorical(np.where(STUDY.y, "drops", "none")), "gives the outcome away"),
        (np.where(STUDY.y, STUDY.X[3], np.nan), "filled in mostly for one class"),
    ],
    ids=range(5),
)
def test_a_column_that_leaks(column, expected):
    (warning,) = leak_warnings(cc.Study(STUDY.X.assign(suspect=column), STUDY.y))
    assert "'suspect'" in warning and expected in warning


def test_repeated_rows_unless_they_are_of_one_patient():
    rows = [*range(80), 3, 4]
    X, y = STUDY.X.iloc[rows], STUDY.y[rows]
    assert leak_warnings(cc.Study(X, y))[0].startswith("2 rows repeat")
    assert leak_warnings(cc.Study(X.iloc[:-1], y[:-1]))[0].startswith("1 row repeats")
    assert leak_warnings(cc.Study(X, y, rows)) == []
