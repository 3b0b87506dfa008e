"""What goes wrong only on Windows, imitated so that every system tests it."""

import os
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from helpers import command, run, toy_study

import clincompare as cc
from clincompare import cli
from clincompare.classifiers import LDA
from clincompare.compendium import manifest, publishing
from clincompare.compendium.jobs import LESSONS
from clincompare.course.student_copy import key_notebook
from clincompare.engine import cache

CODE_PAGE = {"PYTHONIOENCODING": "cp1252"}
TABLE = pd.DataFrame({"x": range(40), "dx": ["no", "yes", "no", "no", "yes"] * 8})


@pytest.fixture
def model_and_patients(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = TABLE.assign(x=TABLE["x"] % 7 / 2)
    cc.fit_final("logistic", cc.read_study(table, "dx", "yes")).save("model")
    table.assign(town="Łódź").to_csv("new.csv", index=False)


@pytest.fixture
def open_in_excel(monkeypatch):
    """From now on, no file of that name can be replaced."""
    replace = os.replace

    def hold(name):
        def refuse(source, target):
            if Path(target).name == name:
                raise PermissionError(13, "Access is denied")
            replace(source, target)

        monkeypatch.setattr(os, "replace", refuse)

    return hold


@pytest.mark.slow
def test_a_name_that_the_code_page_lacks_is_written_and_excel_can_read_it(model_and_patients):
    arguments = ["predict", "model", "new.csv", "--keep", "town", "--out", "Łódź.csv"]
    done = command(*arguments, env=os.environ | CODE_PAGE, encoding="cp1252")
    assert done.returncode == 0, done.stderr
    written = Path("Łódź.csv").read_bytes()
    assert written.startswith(b"\xef\xbb\xbf") and "Łódź".encode() in written


@pytest.mark.slow
def test_a_right_answer_may_print_a_sign_that_the_code_page_lacks(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    notebook = key_notebook(next(iter(LESSONS)), {})
    answer = next(cell for cell in notebook.cells if cell.source.startswith("def error_rate("))
    answer.source = "def error_rate(a, b):\n    print('≈')\n    return np.mean(a != b)"
    (tmp_path / "class").mkdir()
    nbformat.write(notebook, tmp_path / "class/Łucja.ipynb")
    assert cli.main(["grade", str(tmp_path / "class"), "--out", str(tmp_path / "marks.csv")]) == 0
    assert (tmp_path / "marks.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    (row,) = pd.read_csv(tmp_path / "marks.csv").to_dict("records")
    assert row["student"] == "Łucja" and row["total"] == row["out_of"] > 0


def test_open_risks_are_refused_and_kept(model_and_patients, open_in_excel, capsys):
    arguments = ["predict", "model", "new.csv", "--out", "risks.csv"]
    assert cli.main(arguments) == 0
    before = Path("risks.csv").read_bytes()
    open_in_excel("risks.csv")
    assert cli.main(arguments) != 0
    assert "close it" in capsys.readouterr().err and Path("risks.csv").read_bytes() == before


def test_an_open_report_is_refused_before_the_work(tmp_path, open_in_excel):
    (tmp_path / "report.docx").write_text("earlier")
    manifest.write(tmp_path, "notebook", {}, 0, None)
    publishing.require_writable(tmp_path)
    open_in_excel("report.docx")
    with pytest.raises(OSError, match=r"report\.docx: Access is denied.*close it"):
        publishing.require_writable(tmp_path)


def test_a_folder_on_another_drive_is_linked_by_its_whole_path(tmp_path, monkeypatch):
    def no_way(path):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    with monkeypatch.context() as windows:
        windows.setattr(os.path, "relpath", no_way)
        assert publishing.seen_from_notebook(tmp_path, ".") == tmp_path.as_posix()


def test_a_fit_that_another_run_has_just_stored_is_no_fault(tmp_path, monkeypatch):
    write = cache._write_and_rename

    def beaten_to_it(path, content):
        write(path, content)
        raise PermissionError(13, "Access is denied")

    study = toy_study()
    plan = cc.cross_validation(study, 4)
    expected = run({"lda": LDA()}, study, plan).summary()
    monkeypatch.setattr(cache, "_write_and_rename", beaten_to_it)
    found = run({"lda": LDA()}, study, plan, cache=tmp_path).summary()
    pd.testing.assert_frame_equal(found, expected)
