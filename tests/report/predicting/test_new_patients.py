"""The file of risks can be matched to the patients, and the messages fit the command."""

import re
from dataclasses import replace
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import released
from helpers import STUDY_INPUTS

import clincompare as cc
from clincompare.cli import main

TABLE = pd.read_csv(STUDY_INPUTS / "unlike.csv")
MODEL = cc.fit_final("logistic", cc.read_study(TABLE, "event", "yes"))
NEW = "id,name,age,crp,ventilated,risk\n007,=1+1,60,12.5,yes,1\n,,,,,\n7,Łucja,70,20,no,-2\n"
RISKS = MODEL.predict(
    pd.DataFrame({"age": [60, 70], "crp": [12.5, 20], "ventilated": ["yes", "no"]})
)


@pytest.fixture
def predict(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    MODEL.save("model")
    (tmp_path / "new.csv").write_text(NEW, "utf-8")
    return lambda line: main(["predict", "model", *line.split()])


def test_kept_columns_and_empty_rows(predict, capsys):
    for _ in ("new", "replaced"):
        assert predict("new.csv --out risks.csv --keep ID name --keep risk") == 0
    found = pd.read_csv("risks.csv", dtype={"id": str})
    assert list(found) == ["row", "id", "name", "risk (kept)", "risk", "flags"]
    assert found["row"].tolist() == [2, 3, 4] and found["id"].dropna().tolist() == ["007", "7"]
    assert found["name"][0] == "'=1+1" and found["risk (kept)"][2] == -2
    np.testing.assert_allclose(found["risk"], np.insert(RISKS["risk"], 1, np.nan))
    assert found["flags"][1] == "Check: the row is empty"
    assert "Empty, and so without a risk: 1." in capsys.readouterr().out


def test_a_workbook_keeps_text_as_text(predict):
    for _ in ("new", "replaced"):
        assert predict("new.csv --out risks.xlsx --keep id name age") == 0
    header, first, empty, last = openpyxl.load_workbook("risks.xlsx").active.rows
    assert [cell.value for cell in first[:4]] == [2, "007", "=1+1", 60]
    assert first[2].data_type == "s" and last[2].value == "Łucja" and empty[4].value is None
    assert first[4].value == pytest.approx(RISKS["risk"][0])


def test_no_other_file_is_replaced(predict, capsys):
    TABLE.to_excel("mine.xlsx")
    assert predict("new.csv --out risks.csv --keep age crp ventilated") == 0
    for line in ("new.csv --out mine.xlsx", "risks.csv --out risks.csv"):
        assert predict(line) == 1 and "is not a file of risks" in capsys.readouterr().err


def test_an_spss_file_keeps_its_labels_and_dates(predict):
    table = TABLE[:2].assign(seen=date(2024, 2, 29), ward=[1, 2])
    pyreadstat.write_sav(table, "new.sav", variable_value_labels={"ward": {1: "East"}})
    assert predict("new.sav --out risks.csv --keep seen ward") == 0
    found = pd.read_csv("risks.csv")
    assert found["seen"][0] == "2024-02-29" and found["ward"].tolist() == ["East", "2"]


@pytest.mark.parametrize(
    "text, told",
    [
        ("age,crp,ventilated\n60,<5,no\n", "holds '<5' .*--missing.*--relabel"),
        ("age,crp,crp,ventilated\n60,5,6,no\n", "Several columns are called 'crp'"),
        ("age;crp;ventilated\n60;1.500;no\n", "'1.500' .*--decimal"),
        ("60,5,no\n70,6,yes\n", "needs a header"),
    ],
    ids=range(4),
)
def test_a_refusal_names_only_options_that_predict_has(predict, text, told, tmp_path, capsys):
    (tmp_path / "new.csv").write_text(text)
    assert predict("new.csv --out risks.csv") == 1
    message = capsys.readouterr().err
    assert re.search(told, message)
    assert set(re.findall(r"--[a-z-]+", message)) <= set(released.flags()["predict"])
    assert "outcome" not in message and not (tmp_path / "risks.csv").exists()


def test_only_a_training_table_is_asked_for_its_outcome(predict, tmp_path, capsys):
    TABLE.assign(event="").to_csv("new.csv", index=False)
    with pytest.raises(ValueError, match="outcome"):
        cc.read_study(tmp_path / "new.csv", "event", "yes")
    assert predict("new.csv --out risks.csv") == 0
    assert "outcome" not in capsys.readouterr().err


def test_the_options_that_a_refusal_names_settle_it(predict, tmp_path):
    (tmp_path / "new.csv").write_text("age,crp,ventilated\n60,12.5,Y\n70,?,N\n")
    assert predict("new.csv --out risks.csv --missing ? --relabel Y=yes N=no") == 0
    found = pd.read_csv("risks.csv")
    assert found["risk"][0] == pytest.approx(RISKS["risk"][0])
    assert found["flags"][1] == "Check: 'crp' is missing"


def test_a_models_warnings_are_repeated(predict):
    replace(MODEL, warnings=("'crp' may give the outcome away.",)).save("model")
    with pytest.warns(UserWarning, match="'crp' may give the outcome away"):
        assert predict("new.csv --out risks.csv") == 0
