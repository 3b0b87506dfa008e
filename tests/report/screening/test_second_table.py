"""The table of `--validate` is read like the first, and says how it differs."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from helpers import STUDY_INPUTS, asked

import clincompare as cc
from clincompare.report.asked_tables import read_tables

FIRST = pd.read_csv(STUDY_INPUTS / "unlike.csv")
SECOND = pd.read_csv(STUDY_INPUTS / "unlike_external_fixed.csv")


@pytest.fixture
def read(tmp_path):
    """The second study, from two frames or files."""

    def second_study(second, first=FIRST, **options):
        files = {"file": first, "validate": second}
        for name, table in files.items():
            if isinstance(table, pd.DataFrame):
                files[name] = tmp_path / f"{name}.csv"
                table.to_csv(files[name], index=False)
        return read_tables(asked(**files, **options))[1]

    return second_study


def test_other_labels_are_refused_and_the_rows_without_an_outcome_are_told(read):
    told = "'ventilated' has a label unseen.*--relabel.*20 rows with no outcome"
    with pytest.raises(ValueError, match=f"Cannot validate on unlike_external.csv: {told}"):
        read(STUDY_INPUTS / "unlike_external.csv")
    other = read(STUDY_INPUTS / "unlike_external.csv", relabel=["Y=yes", "N=no"])
    assert other.n_without_outcome == 20 and other.doubts == ()
    assert "20 rows have no outcome and cannot be used." in other.notes
    models = {"logistic": cc.fit_final("logistic", cc.read_study(FIRST, "event", "yes"))}
    auc = cc.validate(models, other).intervals("auc")["estimate"].item()
    assert auc == pytest.approx(0.76, abs=0.005)


@pytest.mark.parametrize(
    "column, change, told",
    [
        ("crp", lambda x: 10 * x, "'crp' may have another unit"),
        ("crp", lambda x: x / 100, "'crp' may have another unit"),
        ("age", lambda x: 12 * x, "'age' may have another unit"),
        ("age", lambda x: x.where(x.index < 15), "'age' is missing in"),
    ],
)
def test_a_column_that_is_unlike_in_most_rows_is_refused_unless_trusted(read, column, change, told):
    changed = SECOND.assign(**{column: change(SECOND[column])})
    with pytest.raises(ValueError, match=f"{told}.*--trust"):
        read(changed)
    assert read(changed, trust=[column]).doubts == ()


def test_fewer_odd_rows_get_a_warning_and_every_flag_is_counted(read):
    changed = SECOND.dropna().reset_index(drop=True)
    changed.loc[:29, "ventilated"], changed.loc[:2, "age"] = "maybe", 999
    other = read(changed)
    (doubt,) = other.doubts
    assert f"unseen in training in 30 of {len(changed)} rows: 'maybe'" in doubt
    notes = " ".join(other.notes)
    assert "'age' is outside the training range in" in notes and "'age=999' to --missing" in notes


def test_ids_that_are_in_both_tables_are_told(read):
    first = FIRST.assign(patient_id=[f"P{number:04}" for number in range(len(FIRST))])
    numbers = np.arange(len(SECOND)) + len(FIRST) - 25
    second = SECOND.assign(patient_id=[f"P{number:04}" for number in numbers])
    for options in ({"patient": "patient_id"}, {}):
        (doubt,) = read(second, first, **options).doubts
        assert doubt.startswith(f"25 of its {len(SECOND)} ids in 'patient_id' are in the training")
    assert read(second[25:], first).doubts == ()
    numbered = [table.assign(id=np.arange(len(table)) + 1) for table in (SECOND, FIRST)]
    assert read(*numbered).doubts == ()


def test_the_training_rows_themselves_are_no_validation(read):
    assert "rows are identical to a row of the training table" in read(FIRST).doubts[0]


def test_its_sheet_has_an_option_of_its_own(read, tmp_path):
    with pd.ExcelWriter(tmp_path / "two.xlsx") as book:
        FIRST.to_excel(book, sheet_name="here", index=False)
        SECOND.to_excel(book, sheet_name="there", index=False)
    with pytest.raises(ValueError, match="Choose one with --validate-sheet"):
        read(tmp_path / "two.xlsx")
    other = read(tmp_path / "two.xlsx", tmp_path / "two.xlsx", sheet="here", validate_sheet="there")
    assert len(other.y) == SECOND["event"].count()
    with pytest.raises(ValueError, match="omit --validate-sheet"):
        read("", validate_sheet="there")


def test_the_outcome_is_read_by_the_first_tables_codes_and_labels(read, tmp_path):
    codes, expected = {"yes": 2, "no": 1}, read(SECOND).y
    first = FIRST.assign(event=FIRST["event"].map(codes))
    labels = {"event": {2: "yes", 1: "no"}}
    pyreadstat.write_sav(first, tmp_path / "t.sav", variable_value_labels=labels)
    found = read(SECOND.assign(event=SECOND["event"].map(codes)), tmp_path / "t.sav")
    np.testing.assert_array_equal(found.y, expected)
    worded = SECOND.assign(event=SECOND["event"].map({"yes": "dead", "no": "alive"}))
    with pytest.raises(ValueError, match="'yes' is not in 'event'.*--relabel"):
        read(worded)
    other = read(worded, relabel=["dead=yes"])
    np.testing.assert_array_equal(other.y, expected)
    assert other.doubts[0].startswith("Its other class is 'alive'")


def test_it_gets_the_risks_that_predict_gives(read):
    first = pd.read_csv(STUDY_INPUTS / "rows.csv")
    second = first[first["genotype"] != "Aa"].assign(age=lambda table: table["age"] + 0.5)
    model = cc.fit_final("logistic", cc.read_study(first, "event", "yes"))
    found = cc.validate({"m": model}, read(second, first)).predictions["probability"]
    np.testing.assert_array_equal(found, model.predict(second)["risk"])
    assert found[(second["genotype"] == "aa").to_numpy()].mean() > found.mean()
