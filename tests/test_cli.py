"""A fault in the input is a short message and a status of 1."""

import pytest
from helpers import clinic_table, command

from clincompare import cli, rosters
from clincompare.report.screening import limits

TABLE = clinic_table().drop(columns="patient")


def refusal(capsys, *arguments):
    assert cli.main([*map(str, arguments)]) == 1
    message = capsys.readouterr().err
    assert message.startswith("clincompare: ") and message.count("\n") == 1 and len(message) < 450
    return message


@pytest.mark.parametrize(
    "table, options, expected",
    [
        (TABLE.rename(columns={"dx": "diagnosis"}), [], ["Unknown column 'dx'", "'diagnosis'"]),
        (TABLE, ["--drop", "sight"], ["'sight'", "Did you mean 'site'"]),
        (TABLE.replace("ill", "sick"), [], ["'ill' is not in 'dx'", "'sick' (24)", "'well' (36)"]),
        (TABLE.assign(dx="ill"), [], ["has 1: 'ill' (60)"]),
        (TABLE.assign(dx=["ill", "well", "unsure"] * 20), [], ["has 3", "'unsure' (20)"]),
        (TABLE.assign(x=[*range(59), "<5"]), [], ["'x'", "'<5' (row 61)", "--missing"]),
        (TABLE.sort_values("dx")[20:], [], ["Too few cases: 4 patients are 'ill' and 36"]),
        (TABLE.iloc[:0, :0], [], ["is empty"]),
        (None, [], ["There is no file"]),
        (TABLE, ["--methods", "lda", "forrest"], ["Unknown method 'forrest'"]),
        (TABLE, ["--margin", "2"], ["margin must be a fraction", "not 2.0"]),
        (TABLE, ["--threshold", "20"], ["between 0 and 1", "not 20.0"]),
        (TABLE, ["--threshold", "0"], ["between 0 and 1", "not 0.0"]),
        (TABLE, ["--metric", "net_benefit"], ["needs --threshold"]),
        (TABLE, ["--recommend", "knn"], ["Unknown method to recommend 'knn'", "'lda'"]),
        (TABLE, ["--centre", "sight"], ["Unknown column 'sight'"]),
        (TABLE, ["--centre", "dx"], ["must be different columns"]),
        (TABLE, ["--centre", "pressure"], ["column 'pressure' has", "merge the small ones"]),
        (TABLE.assign(h=TABLE["dx"]), ["--centre", "h"], ["only one class is in 'ill', 'well'"]),
        (TABLE, ["--baseline", "sight"], ["Unknown predictor 'sight'"]),
        (TABLE, ["--baseline", "site", "größe", "pressure"], ["names every predictor"]),
        (TABLE, ["--score", "sight"], ["Unknown column 'sight'"]),
        (TABLE, ["--score", "site"], ["'site' must be numbers"]),
        (TABLE.assign(s=TABLE["pressure"][:20]), ["--score", "s"], ["'s' is missing in 40 of"]),
        (TABLE, ["--subgroups", "sight"], ["Unknown column 'sight'"]),
        (TABLE, ["--validate", "absent.csv"], ["There is no file", "absent.csv"]),
        (TABLE, ["--model", "absent.py:mine"], ["There is no file", "absent.py"]),
        (TABLE, ["--model", "mine"], ["FILE.py:NAME"]),
        (TABLE, ["--workers", "0"], ["--workers", "not 0"]),
        (TABLE, ["--samples", "0"], ["samples", "not 0"]),
        (TABLE, ["--protocol", "cross-validation", "--folds", "30"], ["30 folds", "24 'ill'"]),
        (TABLE, ["--formula", "pressure +"], ["formula 'pressure +'", "at its end"]),
        (TABLE, ["--formula", "presure"], ["Unknown predictor 'presure'", "mean 'pressure'"]),
        (TABLE, ["--formula", "site = Bonn"], ["'site' has no level 'Bonn'", "'Köln'"]),
        (TABLE, ["--formula", "spline(site)"], ["'site' holds categories"]),
        (TABLE, ["--formula", "log(pressure - 20)"], ["ln(pressure - 20) has no value in"]),
        (TABLE, ["--formula", "spline(pressure, 7) * spline(größe)"], ["27 terms", "only 24"]),
        (TABLE, ["--prevalence", "5"], ["between 0 and 1", "not 5.0"]),
        (TABLE, ["--validate-prevalence", "0.1"], ["Nothing is given to --validate"]),
        (TABLE, ["--labels", "absent.csv"], ["There is no file", "absent.csv"]),
    ],
    ids=range(40),
)
@pytest.mark.slow  # Methods and plans are refused by the notebook.
def test_compare_names_the_cause_and_the_values(table, options, expected, tmp_path, capsys):
    if table is not None:
        table.to_csv(tmp_path / "t.csv", index=False)
    asked = ["--outcome", "dx", "--positive", "ill", "--out", tmp_path / "out", *options]
    message = refusal(capsys, "compare", tmp_path / "t.csv", *asked)
    assert [part for part in expected if part not in message] == []
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "other, expected",
    [
        (TABLE.drop(columns="site"), "lacks columns that the model needs: 'site'"),
        (TABLE.replace("ill", "sick"), "'ill' is not in 'dx'"),
        (TABLE.assign(pressure=["high", "low"] * 30), "'pressure'"),
        (TABLE.assign(pressure=None), "'pressure' is missing in 60 of 60 rows"),
        (TABLE[:15], "Too few cases"),
    ],
    ids=range(5),
)
def test_a_table_that_does_not_match_cannot_validate(other, expected, tmp_path, capsys):
    TABLE.to_csv(tmp_path / "t.csv", index=False)
    other.to_csv(tmp_path / "other.csv", index=False)
    asked = ["--outcome", "dx", "--positive", "ill", "--out", tmp_path, "--validate"]
    message = refusal(capsys, "compare", tmp_path / "t.csv", *asked, tmp_path / "other.csv")
    assert "Cannot validate on other.csv" in message and expected in message


@pytest.mark.parametrize(
    "source, expected",
    [("1/0", "m.py failed: ZeroDivisionError"), ("min = 1", "'min'"), ("mine = 1", "is no scikit")],
)
def test_a_file_without_a_classifier(source, expected, tmp_path, capsys):
    TABLE.to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "m.py").write_text(source)
    asked = ["--outcome", "dx", "--positive", "ill", "--out", tmp_path, "--model"]
    assert expected in refusal(
        capsys, "compare", tmp_path / "t.csv", *asked, tmp_path / "m.py:mine"
    )


def test_a_table_past_the_size_limit(tmp_path, capsys):
    TABLE.sample(limits.MAX_ROWS + 1, replace=True, random_state=0).to_csv(
        tmp_path / "t.csv", index=False
    )
    asked = ["--outcome", "dx", "--positive", "ill", "--out", tmp_path]
    assert "20,001 rows" in refusal(capsys, "compare", tmp_path / "t.csv", *asked)


def test_an_unwritable_folder_is_refused_before_the_fits(tmp_path, capsys):
    TABLE.to_csv(tmp_path / "t.csv", index=False)
    asked = ["--outcome", "dx", "--positive", "ill", "--out", tmp_path / "t.csv/out"]
    asked += ["--cache", tmp_path / "cache"]
    assert "Cannot write to the folder" in refusal(capsys, "compare", tmp_path / "t.csv", *asked)
    assert not (tmp_path / "cache").exists()


def test_an_unknown_method_lists_every_key(tmp_path, capsys):
    TABLE.to_csv(tmp_path / "t.csv", index=False)
    asked = ["--outcome", "dx", "--positive", "ill", "--out", tmp_path]
    message = refusal(capsys, "compare", tmp_path / "t.csv", *asked, "--methods", "x")
    keys = rosters.adler() | rosters.maroco() | rosters.default()
    assert [key for key in keys if f"'{key}'" not in message] == []


@pytest.mark.parametrize("label", ['Crohn\'s "sévère"', "a\\b", "می\u200cشود"])
def test_a_label_is_shown_as_it_was_written(label, tmp_path, capsys):
    TABLE.replace("ill", label).to_csv(tmp_path / "t.csv", index=False)
    asked = ["--outcome", "dx", "--positive", "ill", "--out", tmp_path]
    assert f"'{label}' (24)" in refusal(capsys, "compare", tmp_path / "t.csv", *asked)


@pytest.mark.parametrize(
    "options, expected",
    [
        (["-p", "n_sample=3"], "Unknown parameter 'n_sample'. Did you mean 'n_samples'?"),
        (["-p", "n_samples=few"], "'n_samples' must be of type int, not 'few'"),
        (["-p", "seed"], "NAME=VALUE"),
        (["--only", "glaucomma"], "Unknown report 'glaucomma'"),
    ],
)
def test_reproduce_checks_before_it_runs(options, expected, tmp_path, capsys):
    assert expected in refusal(capsys, "reproduce", "--out", tmp_path, *options)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_a_file_in_the_working_folder_hides_no_library(tmp_path):
    (tmp_path / "random.py").write_text("raise SystemExit(3)")
    assert command("--version", cwd=tmp_path).returncode == 0
