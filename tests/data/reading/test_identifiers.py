"""Columns that say who or when are left out, and measurements that resemble them are not."""

import numpy as np
import pandas as pd
import pytest
from helpers import clinic_table

import clincompare as cc
from clincompare.report.screening.first_table import describe_predictors

pytestmark = pytest.mark.filterwarnings("ignore:Column")
RNG = np.random.default_rng(0)


def drawn(low, high):
    return low + RNG.choice(high - low, 60, replace=False)


def read(name, values, **options):
    return cc.read_study(clinic_table().assign(**{name: values}), "dx", "ill", "patient", **options)


@pytest.mark.parametrize(
    "name, values",
    [
        ("MRN", drawn(10**6, 10**7)),
        ("v1", drawn(10**6, 10**7)),
        ("SUBJID", drawn(100, 999)),
        ("phone", drawn(2 * 10**9, 9 * 10**9)),
        ("kontakt", [f"+49 30 {number}" for number in drawn(10**6, 10**7)]),
        ("v2", [f"{number:05}" for number in drawn(1, 999)]),
        ("seen", drawn(43_000, 45_000)),
        ("dob", drawn(10_000, 30_000)),
        ("v3", pd.to_datetime(drawn(0, 9000), unit="D").strftime("%d.%m.%Y")),
        ("v4", pd.to_datetime(drawn(0, 9000), unit="D").strftime("%Y%m%d").astype(int)),
    ],
    ids=range(10),
)
def test_an_id_or_a_date_is_left_out_and_named(name, values):
    study = read(name, values)
    assert name not in study.X and f"Column '{name}'" in study.notes[0]


@pytest.mark.parametrize(
    "name, values",
    [
        ("platelets", drawn(100, 450) * 1000),
        ("birth weight", drawn(2000, 4500)),
        ("red cells", drawn(380, 590) * 10_000),
        ("income", drawn(12_000, 90_000)),
        ("year", RNG.integers(1995, 2020, 60)),
        ("lipid", drawn(100, 300)),
    ],
    ids=range(6),
)
def test_a_measurement_is_kept(name, values):
    assert read(name, values).X[name].tolist() == list(values)


def test_the_user_has_the_last_word_and_the_values_stay_hidden():
    ids = drawn(10**6, 10**7)
    assert read("MRN", ids, trust="MRN").X["MRN"].tolist() == list(ids)
    shown = describe_predictors(read("MRN", ids, use="MRN"))
    assert shown["values"].tolist() == ["60 different values, not shown"]


def test_a_level_of_few_patients_is_counted_and_not_shown():
    shown = describe_predictors(read("ward", ["north"] * 57 + ["Quarantine"] * 3, use="ward"))
    assert shown["values"].tolist() == ["north (57), 1 rare level (3)"]


def test_numbers_are_described_as_people_write_them():
    columns = {"platelets": np.linspace(150_000, 346_400, 60), "smoker": [1] * 35 + [0] * 25}
    study = cc.read_study(clinic_table().assign(**columns), "dx", "ill", use=list(columns))
    assert describe_predictors(study)["values"].tolist() == [
        "median 248,200, from 150,000 to 346,400",
        "0 (25), 1 (35)",
    ]
