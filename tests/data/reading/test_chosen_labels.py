"""Outcomes with more than two labels: merged into two, or read as several classes."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from helpers import FOLLOWED, GRADES, followed_table, graded_table

import clincompare as cc

TABLE = graded_table(90)


def test_labels_are_merged_and_the_rest_are_counted():
    merged = cc.read_study(TABLE, "dx", ["MILD", "severe"])
    assert merged.outcome == ("dx", "mild or severe", "none") and merged.n_other_labels == 0
    assert (merged.y == (TABLE["dx"] != "none")).all()

    ends = cc.read_study(TABLE, "dx", "severe", negative="none")
    kept = TABLE[TABLE["dx"] != "mild"]
    assert (ends.n_other_labels, ends.n_without_outcome) == (30, 0)
    assert (ends.y == (kept["dx"] == "severe")).all() and (ends.X["x"] == kept["x"].values).all()
    assert ends.notes == ("Left out, for having another label in 'dx': 30 rows with 'mild'.",)


def test_a_rare_label_is_counted_and_not_named():
    table = TABLE.assign(dx=TABLE["dx"].mask(TABLE.index == 7, "Kuru").mask(TABLE.index == 8))
    study = cc.read_study(table, "dx", classes=GRADES)
    assert (study.n_other_labels, study.n_without_outcome, len(study.y)) == (1, 1, 88)
    assert "1 row with a rare label (row 7;" in study.notes[1] and "Kuru" not in str(study.notes)


def test_classes_keep_the_order_given_and_grades_have_their_events():
    study = cc.read_study(TABLE, "dx", classes=["Severe", "none ", "mild"])
    assert study.classes.names == ("severe", "none", "mild")
    assert (np.take(study.classes.names, study.y) == TABLE["dx"]).all()
    grades = cc.read_study(TABLE, "dx", classes=GRADES, ordered=True)
    mild, severe = grades.by_event()
    assert (mild.positive, severe.positive) == ("mild or worse", "severe")
    assert (mild.y == (TABLE["dx"] != "none")).all() and severe.y.sum() == 30


def test_spss_classes_are_named_by_code_or_by_label(tmp_path):
    coded = TABLE.assign(dx=TABLE["dx"].map(GRADES.index))
    labels = {"dx": dict(enumerate(GRADES))}
    pyreadstat.write_sav(coded, tmp_path / "t.sav", variable_value_labels=labels)
    study = cc.read_study(tmp_path / "t.sav", "dx", classes=[0, "1", "severe"])
    assert study.classes.names == tuple(GRADES) and (study.y == coded["dx"]).all()
    assert cc.read_study(tmp_path / "t.sav", "dx", [1, 2], negative=0).y.sum() == 60


def test_several_positive_labels_are_a_composite_event():
    table = followed_table()
    options = {"time": "years", "horizon": 5}
    either = sorted(set(table["status"]) - {"alive"})
    study = cc.read_study(table, "status", either, **options)
    assert study.y.sum() == (table["status"].isin(either) & (table["years"] <= 5)).sum()
    with pytest.raises(ValueError, match="other labels belong in"):
        cc.read_study(table, "status", either[0], negative="alive", **FOLLOWED)


@pytest.mark.parametrize(
    "options, told",
    [
        ({"positive": "severe"}, r"has 3: .* list them in --classes .* --negative"),
        ({}, "Name the class to detect"),
        ({"positive": "mild", "classes": GRADES}, "names every class"),
        ({"positive": "mild", "ordered": True}, "needs the grades"),
        ({"classes": ["none", "mild", "Mild"]}, "names a class twice"),
        ({"classes": ["none", "mild", "sever"]}, "The class 'sever' is not in 'dx'"),
        ({"classes": ["none"]}, "2 to 12 different classes"),
        ({"positive": "mild", "negative": ["MILD", "none"]}, "both positive and negative"),
        ({"positive": "mild", "negative": "nil"}, "The negative label 'nil'"),
        ({"classes": GRADES, "prevalence": 0.1}, "two classes, and not of several"),
    ],
)
def test_a_mistake_is_named(options, told):
    with pytest.raises(ValueError, match=told):
        cc.read_study(TABLE, "dx", **options)


def test_too_many_classes_are_refused():
    table = pd.DataFrame({"x": np.linspace(0, 1, 130), "dx": np.arange(130) % 13})
    with pytest.raises(ValueError, match="13 are named"):
        cc.read_study(table, "dx", classes=range(13))
