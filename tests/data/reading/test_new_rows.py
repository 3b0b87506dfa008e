"""New rows are read by the training table's rules, whatever their file and their neighbours."""

import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from helpers import STUDY_INPUTS, percent_workbook
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import clincompare as cc
from clincompare.data.reading.rules import without_rare_names

ROWS = pd.read_csv(STUDY_INPUTS / "rows.csv")
PERCENT = pd.read_csv(STUDY_INPUTS / "percent.csv")
FRACTIONS = PERCENT.assign(
    ejection_fraction=PERCENT["ejection_fraction"].str[:-1].astype(int) / 100
)
GRADES = {1: "none", 2: "mild", 10: "severe"}


def fitted(source, method="logistic", **options):
    return cc.fit_final(method, cc.read_study(source, "event", "yes", **options))


def risks(model, source, **options):
    return model.predict(source, **options)["risk"].to_numpy()


def text_file(folder, *lines):
    (folder / "new.csv").write_text("\n".join(lines), "utf-8")
    return folder / "new.csv"


WRITERS = {
    "comma.csv": lambda table, path: table.to_csv(path, index=False),
    "semicolon.csv": lambda table, path: table.to_csv(path, index=False, sep=";", decimal=","),
    "tab.txt": lambda table, path: table.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "book.xlsx": lambda table, path: table.to_excel(path, index=False),
    "spss.sav": pyreadstat.write_sav,
    "stata.dta": lambda table, path: table.fillna({"genotype": ""}).to_stata(
        path, write_index=False
    ),
}


def category_codes(table):
    return table.assign(genotype=table["genotype"].cat.codes).fillna(0)


BY_CODES = make_pipeline(
    ColumnTransformer([("codes", FunctionTransformer(category_codes), ["crp", "genotype"])]),
    LogisticRegression(),
)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize(
    "method", ["ridge_logistic", "rpart", BY_CODES], ids=["line", "tree", "own"]
)
def test_a_rows_risk_depends_neither_on_the_other_rows_nor_on_the_format(method, name, tmp_path):
    model, rng = fitted(STUDY_INPUTS / "rows.csv", method), np.random.default_rng(0)
    table = ROWS.drop(columns="event")[:40].copy()
    table.loc[::7, "crp"], table.loc[::9, "genotype"], table.loc[5, "genotype"] = np.nan, None, "AB"
    expected = risks(model, table)
    assert np.ptp(expected) > 0.2
    for size in (1, 1, 1, 2, 3, 5, 40):
        rows = rng.choice(len(table), size, replace=False)
        WRITERS[name](table.iloc[rows], tmp_path / name)
        np.testing.assert_allclose(risks(model, tmp_path / name), expected[rows], atol=1e-12)


def test_a_genotype_keeps_its_case_when_the_new_file_has_no_heterozygote():
    study = cc.read_study(STUDY_INPUTS / "rows.csv", "event", "yes")
    model, new = cc.fit_final("logistic", study), pd.read_csv(STUDY_INPUTS / "rows_new.csv")
    assert set(new["genotype"]) == {"AA", "aa"}
    expected = model.classifier.predict_proba(new[list(study.X)])[:, 1]
    np.testing.assert_allclose(risks(model, STUDY_INPUTS / "rows_new.csv"), expected)
    flags = fitted(ROWS[ROWS["genotype"] != "aa"]).predict(new)["flags"]
    assert flags[new["genotype"] == "aa"].str.contains("unseen").all()


@pytest.mark.parametrize("decimal, ferritin", [(".", 3.5), (",", 3500)])
def test_an_ambiguous_number_has_the_training_tables_decimal_mark(decimal, ferritin, tmp_path):
    ROWS.to_csv(tmp_path / "t.csv", index=False, sep="\t", decimal=decimal)
    model, other = fitted(tmp_path / "t.csv"), "." if decimal == "," else ","
    header, row = "age\tcrp\tgenotype\tferritin", "60\t10\taa\t3.500"
    expected = risks(model, pd.DataFrame([[60, 10, "aa", ferritin]], columns=header.split()))
    for neighbours in ([], [f"50\t2{decimal}5\tAA\t900"]):
        assert risks(model, text_file(tmp_path, header, row, *neighbours))[0] == expected[0]
    contradicted = text_file(tmp_path, header, row, f"50\t2{other}5\tAA\t900")
    with pytest.raises(ValueError, match="'ferritin'.*'3.500'.*--decimal"):
        model.predict(contradicted)
    assert risks(model, contradicted, decimal=other)[0] != expected[0]


def test_where_training_showed_no_mark_its_range_decides(tmp_path):
    model = fitted(ROWS[["crp", "ferritin", "event"]])
    expected = risks(model, pd.DataFrame({"crp": [3.5], "ferritin": [3500]}))
    assert risks(model, text_file(tmp_path, "crp,ferritin", "3.500,3.500")) == expected


def test_a_file_of_one_column_is_not_split_at_its_decimal_commas(tmp_path):
    model = fitted(ROWS[["crp", "event"]])
    expected = risks(model, pd.DataFrame({"crp": [1.5, 2.25, 3.5]}))
    found = risks(model, text_file(tmp_path, "crp", "1,5", "2,25", "3,5"))
    np.testing.assert_array_equal(found, expected)


def test_one_row_with_a_stray_comma_is_not_shifted(tmp_path):
    with pytest.raises(ValueError, match="has 3 cells"):
        fitted(ROWS[["age", "crp", "event"]]).predict(text_file(tmp_path, "age,crp", "60,3,5"))


def test_a_percentage_is_the_same_in_a_csv_and_in_a_workbook(tmp_path):
    found = risks(fitted(STUDY_INPUTS / "percent.csv"), STUDY_INPUTS / "percent.xlsx")
    assert found.mean() == pytest.approx(0.383, abs=0.001)
    book = percent_workbook(FRACTIONS, "ejection_fraction", tmp_path / "t.xlsx")
    whole = FRACTIONS.assign(ejection_fraction=100 * FRACTIONS["ejection_fraction"])
    for training in (book, FRACTIONS, whole):
        for new in (book, STUDY_INPUTS / "percent.csv"):
            np.testing.assert_allclose(risks(fitted(training), new), found)


def test_a_fraction_is_not_taken_for_a_percentage():
    with pytest.raises(
        ValueError, match="'ejection_fraction' was in '%'.*0.46 looks like a fraction"
    ):
        fitted(PERCENT).predict(FRACTIONS)


def test_a_percent_sign_that_is_only_text_does_not_scale_the_cell(tmp_path):
    book = percent_workbook(FRACTIONS, "ejection_fraction", tmp_path / "t.xlsx", '0.00"%"')
    assert cc.read_study(book, "event", "yes").X["ejection_fraction"][0] == 0.46


def test_a_unit_is_refused_unless_training_or_the_heading_had_it():
    table = ROWS[["age", "event"]].assign(weight=ROWS["crp"] + 60)
    with pytest.raises(ValueError, match="'weight' is in 'lb', and in training it had numbers"):
        fitted(table).predict(pd.DataFrame({"age": [60, 60], "weight": ["70", "98 lb"]}))
    model = fitted(table.rename(columns={"weight": "weight_kg"}))
    found = risks(model, pd.DataFrame({"age": 60, "weight_kg": ["70", "70 kg", "70KG"]}))
    assert np.ptp(found) == 0
    in_pounds = cc.read_study(table.assign(weight="150 lb"), "event", "yes")
    with pytest.raises(ValueError, match="'weight' is in 'lb'"):
        cc.validate({"m": fitted(table)}, in_pounds)


@pytest.fixture
def coded():
    """A table as SPSS holds it, with a labelled category, a labelled scale and declared gaps."""
    table = ROWS[["age", "event"]].assign(grade=ROWS["genotype"].map({"AA": 1, "Aa": 2, "aa": 10}))
    table["pain"] = np.resize([0, 3, 5, 8, 10, 97, 99], len(table))
    return table


def spss(table, path, grades=GRADES):
    labels = {"grade": grades, "pain": {0: "no pain", 99: "refused"}}
    gaps = {"pain": [{"lo": 90, "hi": 99}]}
    pyreadstat.write_sav(table, path, variable_value_labels=labels, missing_ranges=gaps)
    return path


def test_an_spss_files_codes_labels_and_gaps_are_known_in_a_csv(coded, tmp_path):
    fitted(spss(coded, tmp_path / "t.sav")).save(tmp_path)
    model = cc.Model.load(tmp_path)
    expected = model.predict(tmp_path / "t.sav").reset_index(drop=True)
    assert set(expected["flags"]) == {"", "'pain' is missing"}
    labelled = coded.replace({"grade": GRADES, "pain": {0: "No pain", 99: "refused"}})
    for table in (coded, labelled):
        table.to_csv(tmp_path / "new.csv", index=False)
        found = model.predict(tmp_path / "new.csv").reset_index(drop=True)
        pd.testing.assert_frame_equal(found, expected)
    recoded = coded.assign(grade=coded["grade"].map({1: 2, 2: 1, 10: 3}))
    other = spss(recoded, tmp_path / "other.sav", {2: "none", 1: "mild", 3: "severe"})
    np.testing.assert_array_equal(risks(model, other), expected["risk"])


def test_bare_codes_in_training_are_known_in_an_spss_file(coded, tmp_path):
    model = fitted(coded.drop(columns="pain"), categories="grade")
    np.testing.assert_array_equal(
        risks(model, spss(coded, tmp_path / "t.sav")), risks(model, coded)
    )


def test_a_rare_levels_label_is_not_saved_and_its_code_is_known(coded, tmp_path):
    coded.loc[:1, "grade"] = 4
    file = spss(coded, tmp_path / "t.sav", GRADES | {4: "Quarantine", 5: "Unused"})
    study = cc.read_study(file, "event", "yes")
    cc.fit_final("ridge_logistic", study).save(tmp_path / "named")
    with_names = (tmp_path / "named/model.json").read_text()
    assert "Quarantine" in with_names and "Unused" in with_names
    cc.fit_final("ridge_logistic", without_rare_names(study)).save(tmp_path)
    assert not re.search("(?i)quarantine|unused", (tmp_path / "model.json").read_text())
    new = coded[:1].assign(age=60.0)
    for written in (4, "QUARANTINE"):
        assert cc.Model.load(tmp_path).predict(new.assign(grade=written))["flags"][0] == ""


def test_other_labels_are_warned_of_and_can_be_paired():
    model = fitted(STUDY_INPUTS / "unlike.csv")
    expected = risks(model, STUDY_INPUTS / "unlike_external_fixed.csv")
    new = STUDY_INPUTS / "unlike_external.csv"
    with pytest.warns(UserWarning, match="'ventilated' has a label unseen.*'N', 'Y'.*--relabel"):
        model.predict(new)
    for pairs in (["Y=yes", "n=NO"], ["Ventilated:Y=yes", "ventilated:N=no"]):
        np.testing.assert_array_equal(risks(model, new, relabel=pairs), expected)
    for pairs, message in [("Y=yse", "no column has a label 'yse'"), ("Y", "as NEW=OLD")]:
        with pytest.raises(ValueError, match=message):
            model.predict(new, relabel=pairs)


def test_labels_can_be_swapped_or_given_numbers():
    table = pd.read_csv(STUDY_INPUTS / "unlike.csv")
    model, swap = fitted(table), ["ventilated:yes=no", "ventilated:no=yes"]
    swapped = table.assign(ventilated=table["ventilated"].map({"yes": "no", "no": "yes"}))
    np.testing.assert_array_equal(risks(model, swapped, relabel=swap), risks(model, table))
    numbers = table.assign(ventilated=1 * (table["ventilated"] == "yes"))
    model = fitted(numbers)
    with pytest.raises(ValueError, match="'ventilated' had numbers in training.*--relabel"):
        model.predict(table)
    found = risks(model, table, relabel=["yes=1", "no=0"])
    np.testing.assert_array_equal(found, risks(model, numbers))


def workbook_with(value, path):
    ROWS.to_excel(path, index=False)
    book = openpyxl.load_workbook(path)
    book.active["B4"] = value
    book.save(path)
    return path


def test_a_formula_with_no_stored_value_is_refused_if_its_column_is_used(tmp_path):
    book = workbook_with("=A4/2", tmp_path / "t.xlsx")
    for read in (fitted, fitted(ROWS).predict):
        with pytest.raises(ValueError, match="'crp' has formulas with no stored value, in row 4"):
            read(book)
    assert len(fitted(book, drop="crp").predict(book)) == len(ROWS)


def test_an_error_cell_in_a_strict_workbook_is_named(tmp_path):
    strict = {
        b"schemas.openxmlformats.org/spreadsheetml/2006": b"purl.oclc.org/ooxml/spreadsheetml",
        b"schemas.openxmlformats.org/officeDocument/2006": b"purl.oclc.org/ooxml/officeDocument",
    }
    with (
        zipfile.ZipFile(workbook_with("#DIV/0!", tmp_path / "t.xlsx")) as usual,
        zipfile.ZipFile(tmp_path / "strict.xlsx", "w") as archive,
    ):
        for part in usual.namelist():
            content = usual.read(part)
            for old, new in strict.items():
                content = content.replace(old, new)
            archive.writestr(part, content)
    with pytest.raises(ValueError, match=r"'crp' .* '#DIV/0!' \(row 4\)"):
        fitted(tmp_path / "strict.xlsx")
