"""A file as people save it gives the clean table's study."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from helpers import ROOT, clinic_table

import clincompare as cc
from clincompare.data.reading import files

TABLE = clinic_table()
CSV = TABLE.to_csv(index=False)


def assert_clean(path, **options):
    study = cc.read_study(path, "dx", "ill", "patient", **options)
    expected = TABLE[["pressure", "größe", "site"]].astype({"site": "category"})
    pd.testing.assert_frame_equal(study.X, expected, check_categorical=False)
    assert study.y.tolist() == (TABLE["dx"] == "ill").tolist()
    assert study.patients.tolist() == TABLE["patient"].tolist()
    return study


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    "sep, decimal", [(",", "."), (",", ","), (";", ","), (";", "."), ("\t", ",")]
)
def test_delimiters_decimals_and_encodings(sep, decimal, encoding, tmp_path):
    TABLE.to_csv(tmp_path / "t.txt", index=False, sep=sep, decimal=decimal, encoding=encoding)
    assert_clean(tmp_path / "t.txt")


@pytest.mark.parametrize(
    "text",
    [
        "Clinic export, May\n\n" + CSV,
        "Clinic export,,,,\n,,,,\n" + CSV + ",,,,\n\n",
        "sep=,\n" + CSV,
        CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        CSV.replace("\n", "\n\n"),
        CSV.replace("\n", ",,\n"),
        CSV.replace(",", " , "),
        CSV.replace(",ill", ",ILL ", 3).replace("Köln", "köln", 2),
        CSV.replace("ö", "o\u0308"),
        TABLE.to_csv(index=False, quoting=1),
        TABLE[:30].to_csv(index=False) + TABLE[30:].to_csv(index=False),
    ],
    ids=range(12),
)
def test_untidy_text(text, tmp_path):
    (tmp_path / "T.CSV").write_bytes(text.encode())
    assert_clean(tmp_path / "T.CSV")


def test_a_workbook_with_a_title_and_several_sheets(tmp_path):
    path = tmp_path / "t.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Notes": ["about the study"]}).to_excel(book, sheet_name="Read me")
        TABLE.to_excel(book, sheet_name="2024", index=False, startrow=2, startcol=1)
        book.sheets["2024"]["A1"] = "Clinic export"
    assert any("'2024' was read" in note for note in assert_clean(path).notes)
    with pd.ExcelWriter(path, mode="a") as book:
        TABLE[:20].to_excel(book, sheet_name="2025", index=False)
    with pytest.raises(ValueError, match="'2024', '2025'.*--sheet"):
        assert_clean(path)
    assert_clean(path, sheet="2024")


@pytest.mark.parametrize("ending", ["sav", "dta"])
def test_value_labels_and_declared_missing_values(ending, tmp_path):
    labels = {"dx": {1: "well", 2: "ill"}, "site": {1: "Köln", 2: "Zürich", 3: "None"}}
    coded = TABLE.copy()
    for column, label_of_code in labels.items():
        code_of_label = {label: code for code, label in label_of_code.items()}
        coded[column] = TABLE[column].map(code_of_label)
    path = tmp_path / f"t.{ending}"
    if ending == "sav":
        labels["größe"] = {999: "not measured"}
        pyreadstat.write_sav(
            coded.fillna(999), path, variable_value_labels=labels, missing_ranges={"größe": [999]}
        )
    else:
        coded.to_stata(path, value_labels=labels, write_index=False, version=118)
    study = assert_clean(path)
    assert (cc.read_study(path, "dx", 2, "patient").y == study.y).all()


def test_gap_marks_are_gaps_while_none_and_padded_ids_stay(tmp_path):
    gaps = [" ", "999", "NA", "NaN", "#N/A", "."]
    columns = {"id": ["007", "07", "7"] * 3, "symptom": ["None", "Mild", " "] * 3}
    table = pd.DataFrame(columns).assign(x=[*gaps, "1.5", "2", "3"], dx=[*"ababababa"])
    table.to_csv(tmp_path / "t.csv", index=False)
    study = cc.read_study(tmp_path / "t.csv", "dx", "a", "id", missing=999)
    assert set(study.patients) == {"007", "07", "7"}
    assert study.X["symptom"].value_counts().to_dict() == {"None": 3, "Mild": 3}
    np.testing.assert_array_equal(study.X["x"], [np.nan] * 6 + [1.5, 2, 3])


@pytest.mark.parametrize("heading", ['"",', "", "Unnamed: 0,", "X,"])
def test_row_numbers_are_no_predictor(heading, glaucoma, tmp_path):
    header, *lines = (ROOT / "data/glaucoma_m.csv").read_text().splitlines()
    numbered = [f'"{number}",{line}' for number, line in enumerate(lines, 1)]
    (tmp_path / "t.csv").write_text("\n".join([heading + header, *numbered]))
    with pytest.warns(UserWarning, match="not used"):
        study = cc.read_study(tmp_path / "t.csv", "Class", "glaucoma")
    pd.testing.assert_frame_equal(study.X, glaucoma.X)
    assert "row" in study.notes[0]


def test_an_ambiguous_mark_asks_for_the_option(tmp_path):
    (tmp_path / "t.csv").write_text("cells;dx\n1,234;a\n2,500;b\n")
    with pytest.raises(ValueError, match="'1,234'.*--decimal"):
        cc.read_study(tmp_path / "t.csv", "dx", "a")
    for mark, first in ((",", 1.234), (".", 1234)):
        assert cc.read_study(tmp_path / "t.csv", "dx", "a", decimal=mark).X["cells"][0] == first


@pytest.mark.parametrize("level", ["€5", "α", "Ж", "≥65", "患者", "½", "°C"])
def test_a_short_utf8_file_keeps_its_symbols(level, tmp_path):
    for n_rows in (4, 10, 20):
        rows = [f"{row / 7:.2f},{[level, 'no'][row % 2]},{'ab'[row > 1]}" for row in range(n_rows)]
        (tmp_path / "t.csv").write_text("\n".join(["x,band,dx", *rows]), "utf-8")
        assert set(cc.read_study(tmp_path / "t.csv", "dx", "a").X["band"]) == {level, "no"}


def test_another_encoding_by_name(tmp_path):
    (tmp_path / "t.csv").write_bytes(CSV.encode("mac_roman"))
    assert_clean(tmp_path / "t.csv", encoding="mac_roman")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
def test_an_unmarked_wide_encoding_asks_for_the_option(encoding, tmp_path):
    (tmp_path / "t.csv").write_bytes(CSV.encode(encoding))
    with pytest.raises(ValueError, match="--encoding"):
        assert_clean(tmp_path / "t.csv")
    assert_clean(tmp_path / "t.csv", encoding=encoding)


@pytest.mark.parametrize(
    "name, text, message",
    [
        ("t.csv", CSV.replace("P004", '"P004'), "line 6 is never closed"),
        ("t.csv", CSV.replace("P004,", "P004,1,"), "Line 6 of t.csv has 6 cells"),
        ("t.csv", "patient,x,dx\n", "no rows"),
        ("t.xlsx", CSV, "cannot be read as a workbook"),
        ("t.sav", CSV, "cannot be read"),
        ("t.json", CSV, "Unknown file type '.json'"),
    ],
    ids=range(6),
)
def test_a_broken_file_is_refused(name, text, message, tmp_path):
    (tmp_path / name).write_bytes(text.encode())
    with pytest.raises(ValueError, match=message):
        assert_clean(tmp_path / name)


def test_a_new_file_format_is_one_reader(tmp_path, monkeypatch):
    monkeypatch.setitem(files.READERS, ".json", lambda path, _: files.RawTable(pd.read_json(path)))
    pd.DataFrame({"x": [1, 2, 3], "Dx": ["ill", "well", "ill"]}).to_json(tmp_path / "t.json")
    assert cc.read_study(tmp_path / "t.json", "dx", "ill").outcome == ("Dx", "ill", "well")
