"""Labels change what readers see, and no number."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from helpers import clinic_table

import clincompare as cc
from clincompare.data.reading.rules import without_rare_names
from clincompare.report.exhibits.patients import baseline_table
from clincompare.report.exhibits.ratios import odds_ratios
from clincompare.report.own_words import title_for, worded

TABLE = clinic_table(120).drop(columns=["patient", "größe"])
TABLE = TABLE.assign(
    dx=(TABLE["dx"] == "ill") * 1, horm=np.arange(120) % 5 // 3, g=np.arange(120) % 4 % 3
)
LABELS = """Column;Label;Unit;Levels;Reference
PRESSURE;Eye pressure;mmHg;;
site;Clinic;;"Zürich; köln=Cologne; None=at home; Bonn";Cologne
horm;Hormones;;0=no | 1=yes;
dx;Glaucoma;;;
weight;Weight;kg;;
"""


def read(labels=None, folder=None):
    if isinstance(labels, str):
        (folder / "labels.csv").write_text(labels, "cp1252")
        labels = folder / "labels.csv"
    return cc.read_study(TABLE, "dx", 1, labels=labels)


def test_names_units_order_and_references_reach_the_tables(tmp_path):
    study = read(LABELS, tmp_path)
    shown = worded(study)
    assert list(odds_ratios(shown).table.index) == [
        "Eye pressure, per 1 mmHg",
        "Clinic: Zürich against Cologne",
        "Clinic: at home against Cologne",
        "Hormones: yes against no",
        "g, per 1",
    ]
    rows = baseline_table(shown)["predictor"].tolist()
    assert rows[:3] == ["Eye pressure (mmHg)", "Clinic: Zürich", "Clinic: Cologne"]
    assert title_for(study, "A model") == "A model: Glaucoma"
    assert "also labels 'weight'" in study.notes[-1]


def test_a_model_takes_the_files_own_codes_and_gives_the_same_risks(tmp_path):
    cc.fit_final("ridge_logistic", read(LABELS, tmp_path)).save(tmp_path)
    model = cc.Model.load(tmp_path)
    assert model.labels["site"].levels["Köln"] == "Cologne"
    plain = cc.fit_final("ridge_logistic", read()).predict(TABLE)
    pd.testing.assert_frame_equal(model.predict(TABLE), plain)


def test_without_labels_a_0_1_predictor_is_not_per_1():
    assert "horm: 1 against 0" in odds_ratios(read()).table.index


def test_codes_become_categories_only_if_each_is_named():
    for levels, kind in [("2=high; 1=mid; 0=low", "category"), ("0=none; 2=worst", "float64")]:
        study = read(pd.DataFrame({"column": ["g"], "levels": [levels]}))
        assert study.X["g"].dtype == kind
    study = read(pd.DataFrame({"column": ["g"], "levels": ["2=high; 1=mid; 0=low"]}))
    assert list(odds_ratios(worded(study)).table.index)[-2:] == [
        "g: mid against high",
        "g: low against high",
    ]


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_a_files_own_labels_are_taken_and_a_file_of_labels_goes_over_them(suffix, tmp_path):
    write = pyreadstat.write_sav if suffix == "sav" else pyreadstat.write_dta
    words = {"pressure": "Pressure (mmHg)", "horm": "Treated", "g": "Treated", "dx": "Glaucoma"}
    write(TABLE, tmp_path / f"t.{suffix}", column_labels=words)
    labels = pd.DataFrame({"variable": ["site", "pressure"], "label": ["Clinic", None]})
    shown = worded(cc.read_study(tmp_path / f"t.{suffix}", "dx", 1, labels=labels))
    assert list(shown.X) == ["Pressure (mmHg)", "Clinic", "Treated [horm]", "Treated [g]"]
    assert shown.target == "'Glaucoma'"


def test_a_label_gives_the_times_their_unit():
    table = TABLE.assign(t=np.arange(1, 121))
    labels = pd.DataFrame({"column": ["t"], "unit": ["months"]})
    study = cc.read_study(table, "dx", 1, time="t", horizon=60, labels=labels)
    assert study.target == "'1' by 60 months"


def test_a_shared_model_has_no_label_of_a_rare_level(tmp_path):
    table = TABLE.assign(site=["Dr Rare", *TABLE["site"][1:]])
    labels = pd.DataFrame({"column": ["site"], "levels": ["Dr Rare=Rare's practice; Köln"]})
    study = cc.read_study(table, "dx", 1, labels=labels)
    cc.fit_final("lda", without_rare_names(study)).save(tmp_path)
    assert "Rare" not in (tmp_path / "model.json").read_text()


@pytest.mark.parametrize(
    "text, cause",
    [
        ("code,label\nsite,Clinic", "needs a column 'column'"),
        ("column,label\nward,Ward", "labels no column"),
        ("column,label\nsite,A\nSite,B", "Line 3 of labels.csv labels 'site' a second time"),
        ("column,reference\nsite,Bonn", "'site' has no level 'Bonn' to be its reference. It has"),
        ('column,levels\nhorm,"0=no, 1=yes"', "semicolons"),
        ("column,levels\nsite,1=a; 2=b", "none of the levels"),
        ("column,levels\nsite,Köln=town; Zürich=town", "the same words"),
    ],
    ids=range(7),
)
def test_a_faulty_file_gets_a_message_that_names_the_cause(text, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        read(text, tmp_path)
