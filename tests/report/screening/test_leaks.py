import numpy as np
import pandas as pd
import pytest
from helpers import REFERENCE, clinic_table, toy_study, visits_table

import clincompare as cc
from clincompare.report.screening.leaks import find_leaks

pytestmark = pytest.mark.filterwarnings("ignore:Column")
STUDY = toy_study()


def leaks_in(table, **options):
    return find_leaks(cc.read_study(table, "dx", "ill", **options))


@pytest.mark.parametrize("name", ["glaucoma", "adrc", "simulated_mci"])
def test_honest_tables_raise_no_alarm(name):
    assert find_leaks(cc.load_study(name)) == []


@pytest.mark.parametrize(
    "column, expected",
    [
        (np.random.default_rng(1).permutation(80) + 1001.0, "identifier or a row number"),
        (np.arange(80.0) ** 2, "identifier or a row number"),
        (STUDY.y * 5 + STUDY.X[3] / 2, "almost perfectly"),
        (pd.Categorical(np.where(STUDY.y, "drops", "none")), "almost perfectly"),
        (np.where(STUDY.y, STUDY.X[3], np.nan), "recorded mostly for one class"),
    ],
    ids=range(5),
)
def test_a_column_that_leaks(column, expected):
    (leak,) = find_leaks(cc.Study(STUDY.X.assign(suspect=column), STUDY.y))
    assert "'suspect'" in leak.text and expected in leak.text


def test_the_first_release_still_gets_the_warnings_as_text():
    from clincompare.own_data.screening import leak_warnings

    study = cc.Study(STUDY.X.assign(suspect=STUDY.y), STUDY.y)
    (leak,) = find_leaks(study)
    assert leak_warnings(study) == [leak.text]


def test_repeated_rows_unless_they_are_of_one_patient():
    rows = [*range(80), 3, 4]
    X, y = STUDY.X.iloc[rows], STUDY.y[rows]
    (leak,) = find_leaks(cc.Study(X, y))
    assert "about 4 rows are copies" in leak.text and not leak.spoils
    assert find_leaks(cc.Study(X, y, rows)) == []


@pytest.mark.parametrize(
    "column, change, options",
    [
        ("code", lambda code: code, {}),
        ("code", lambda code: code, {"drop": "code"}),
        ("code", lambda code: code, {"use": [*"abc"]}),
        ("病人", lambda code: code.str[1:].astype(int), {}),
        ("v1", lambda code: code.str[1:].astype(int) * 7 % 101, {"drop": "v1"}),
        ("geboren", lambda code: pd.to_datetime(code.str[1:].astype(int) * 97, unit="D"), {}),
    ],
    ids=range(6),
)
def test_repeated_patients_are_found_by_what_a_column_holds(column, change, options):
    table = visits_table().sample(frac=1, random_state=0)
    table[column] = change(table.pop("code"))
    (leak,) = leaks_in(table, **options)
    assert leak.spoils and f"'{column}'" in leak.text and "--patient" in leak.text


@pytest.mark.parametrize("seed", range(5))
def test_repeated_patients_are_found_by_near_copies(seed):
    (leak,) = leaks_in(visits_table(seed=seed).drop(columns="code"))
    assert leak.spoils and "near-copies" in leak.text


def test_the_patient_column_settles_it_and_is_not_asked_for_again():
    table = visits_table()
    assert leaks_in(table, patient="code") == []
    (leak,) = leaks_in(table.assign(sample=range(200)), patient="sample")
    assert leak.spoils and "'code'" in leak.text and "--patient" not in leak.text


@pytest.mark.parametrize("shift", [0, 2, 5])
def test_strangers_are_not_taken_for_twins_however_strong_the_signal(shift):
    for seed in range(100, 112):
        leaks = find_leaks(toy_study(seed=seed, p=5, shift=shift))
        assert not any(leak.spoils for leak in leaks)


def test_coarse_predictors_repeat_by_chance():
    icu = pd.read_csv(REFERENCE / "icu.csv").drop(columns=["age", "systolic", "hrtrate"])
    assert icu.duplicated().sum() > 40
    assert find_leaks(cc.read_study(icu, "outcome", 1)) == []


def followed(name):
    table, rng = clinic_table(200).drop(columns="patient"), np.random.default_rng(0)
    planned = rng.uniform(730, 1826, 200)
    return table.assign(**{name: planned * np.where(table["dx"] == "ill", rng.random(200), 1)})


@pytest.mark.parametrize("name", ["futime", "Follow-up (days)", "time", "v7"])
def test_a_follow_up_time(name):
    (leak,) = leaks_in(followed(name))
    assert f"'{name}' looks like a follow-up time" in leak.text and not leak.spoils
    assert leaks_in(followed(name), trust=name) == []


@pytest.mark.parametrize("name", ["prothrombin time", "years of smoking", "platelets"])
def test_a_measurement_is_no_follow_up_time(name):
    assert leaks_in(clinic_table(200).rename(columns={"pressure": name})) == []


@pytest.mark.parametrize("name", ["platelets", "CD4", "x (mg/dl)"])
def test_a_heading_tells_a_test_that_is_low_in_cases_from_a_follow_up_time(name):
    assert leaks_in(followed("v7")) != []
    assert leaks_in(followed(name)) == []
