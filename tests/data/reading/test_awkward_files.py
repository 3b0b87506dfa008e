"""Files that are easily misread give the right table, or say what is in doubt."""

import sys

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from helpers import REFERENCE, clinic_table

import clincompare as cc

pytestmark = pytest.mark.filterwarnings("ignore:Column")
INPUTS = REFERENCE / "inputs"
PLAIN = pd.read_csv(INPUTS / "units.csv")  # All the files are made from these 40 patients.


def read(file, **options):
    return cc.read_study(INPUTS / file, **{"outcome": "dx", "positive": "ill"} | options)


def saved(table, folder):
    table.to_csv(folder / "t.csv", index=False)
    return folder / "t.csv"


@pytest.mark.parametrize(
    "file, told",
    [
        ("merged.xlsx", "each cell has its block's value"),
        ("two_headers.xlsx", "header is on line 2"),
        ("footer.csv", "Line 43 has no values, and was skipped as a footer"),
        ("units.csv", "'size' was read as numbers, in 'kg'"),
        ("genotype.csv", "'genotype' looks like genotypes"),
        ("durations.sav", "'stay' holds times, and was read in seconds"),
        ("far_date.sav", "'seen' holds dates, and is not used"),
        ("repeating_forms.csv", "'glucose' is filled only on rows without an outcome"),
    ],
)
def test_all_patients_are_read_and_the_user_is_told(file, told):
    study = read(file)
    pd.testing.assert_frame_equal(
        study.X[["age", "pressure"]], PLAIN[["age", "pressure"]].astype(float)
    )
    assert study.X.notna().all(axis=None) and study.y.sum() == 20
    assert told in " ".join(study.notes)


def test_the_values_themselves():
    assert read("units.csv").X["size"].tolist() == PLAIN["size"].str[:-3].astype(int).tolist()
    assert set(read("genotype.csv").X["genotype"]) == {"AA", "Aa", "aa"}
    stay = read("durations.sav").X["stay"]
    assert stay.is_monotonic_increasing and stay.max() > 24 * 3600


@pytest.mark.parametrize(
    "file, told",
    [
        ("ditto.csv", "quotation mark on line 7 .* up to line 16"),
        ("error_cells.xlsx", r"'pressure' .* '#DIV/0!' \(row 6\).* --missing"),
        ("cyrillic.csv", "was read as windows-1252.* --encoding"),
    ],
)
def test_a_refusal_names_the_place_and_the_remedy(file, told):
    with pytest.raises(ValueError, match=told):
        read(file)


def test_the_remedies_work():
    assert read("error_cells.xlsx", missing="#DIV/0!").X["pressure"].isna().sum() > 0
    assert "read as windows-1252" in read("central_european.csv").notes[0]
    assert "Łódź" in set(read("central_european.csv", encoding="cp1250").X["town"])
    assert "999, labelled 'not known'" in read("labelled_gap.sav").notes[0]
    assert read("labelled_gap.sav", missing="age=999").X["age"].isna().sum() == 2
    with pytest.raises(ValueError, match="Unknown encoding 'klingon'"):
        read("cyrillic.csv", encoding="klingon")


def test_a_comment_of_several_lines_is_one_cell(tmp_path):
    table = PLAIN.assign(remark=["seen twice,\nthen, at home, again\nwell"] + [""] * 39)
    assert len(read(saved(table, tmp_path), drop="remark").y) == 40


def test_a_name_that_occurs_twice_gets_the_group_above_it(tmp_path):
    lines = ["left,,right,,", "iop,cup,iop,rim,dx", "15,3,16,4,ill", "9,2,8,5,well"]
    (tmp_path / "t.csv").write_text("\n".join(lines))
    study = read(tmp_path / "t.csv")
    assert list(study.X) == ["left iop", "cup", "right iop", "rim"]
    assert study.notes == ("Lines 1 and 2 were read together as the header.",)


def test_a_row_of_units_under_the_header(tmp_path):
    units = pd.DataFrame({"age": ["years"], "pressure": ["mmHg"]})
    study = read(saved(pd.concat([units, PLAIN]), tmp_path))
    assert study.X["age"].tolist() == PLAIN["age"].tolist() and "Line 2" in study.notes[0]


def test_different_units_are_not_taken_for_one(tmp_path):
    study = read(saved(PLAIN.replace("77 kg", "170 lb"), tmp_path))
    assert "'size' holds numbers with different units" in study.notes[0]


def test_a_merged_outcome(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        PLAIN.sort_values("dx").set_index(["dx", "age"]).to_excel(book, merge_cells=True)
    assert read(tmp_path / "t.xlsx").y.tolist() == [1] * 20 + [0] * 20


@pytest.mark.parametrize("code", [999, -99, 9999])
def test_a_code_far_from_the_other_values_is_told(code, tmp_path):
    table = PLAIN[["age", "dx"]].assign(count=np.linspace(20, 999, 40).round())
    table.loc[[3, 8], "age"] = code
    (note,) = read(saved(table, tmp_path)).notes
    assert f"'age={code}' to --missing" in note


def test_an_older_spss_file_says_its_encoding(tmp_path):
    path = tmp_path / "t.sav"
    pyreadstat.write_sav(clinic_table()[["pressure", "dx"]].assign(site="K?ln"), path)
    path.write_bytes(path.read_bytes().replace(b"K?ln", b"K\xf6ln"))
    if sys.platform != "win32":  # There pyreadstat cuts the text short, and raises nothing.
        with pytest.raises(ValueError, match="--encoding"):
            read(path)  # It still claims to be UTF-8.
    assert set(read(path, encoding="latin1").X["site"]) == {"Köln"}
    utf8, latin1 = (page.to_bytes(4, "little") for page in (65001, 28591))
    path.write_bytes(path.read_bytes().replace(utf8, latin1).replace(b"UTF-8", b"CP819"))
    study = read(path)
    assert set(study.X["site"]) == {"Köln"}
    assert "is not UTF-8, and was read as" in study.notes[0] and "--encoding" in study.notes[0]


def test_a_path_may_start_at_home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(saved(PLAIN, tmp_path).parent))
    assert len(cc.read_study("~/t.csv", "dx", "ill").y) == 40
