"""Paths and faulty input in a notebook that is run by hand."""

import pytest
from helpers import ROOT
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from clincompare._checks import ON_COMMAND_LINE
from clincompare.compendium.refusals import show_refusals_briefly
from clincompare.report import typed_paths
from clincompare.report.asked_tables import read_tables
from clincompare.report.request import Request
from clincompare.report.validation.request import ValidationRequest

TABLE = "data/glaucoma_m.csv"


@pytest.fixture
def shell(monkeypatch):
    """IPython, in the folder of the notebooks."""
    shell = InteractiveShell(config=Config(HistoryManager={"enabled": False}))
    monkeypatch.setattr("IPython.get_ipython", lambda: shell)
    monkeypatch.delenv(ON_COMMAND_LINE, raising=False)
    monkeypatch.chdir(ROOT / "notebooks")
    yield shell
    shell.restore_sys_module_state()
    shell.cleanup()


def test_a_path_may_start_at_the_top_folder_or_at_the_notebook(shell):
    for file in (TABLE, f"../{TABLE}"):
        assert len(read_tables(Request(file=file)).study.X) == 196
    request = ValidationRequest(tested="reports/example", model="docs/findings.py:name")
    assert request.tested == str(ROOT / "reports/example")
    assert request.model == str(ROOT / "docs/findings.py:name")
    assert ValidationRequest(tested="data").tested == "data"  # It can only be a column.


def test_the_notebooks_own_folder_comes_first(shell, monkeypatch, tmp_path):
    (tmp_path / "notebooks").mkdir()
    for file in ("a.csv", "b.csv", "notebooks/a.csv"):
        (tmp_path / file).touch()
    monkeypatch.setattr(typed_paths, "ROOT", tmp_path)
    monkeypatch.chdir(tmp_path / "notebooks")
    request = Request(file="a.csv", validate="b.csv")
    assert (request.file, request.validate) == ("a.csv", str(tmp_path / "b.csv"))


def test_a_notebook_elsewhere_never_gets_the_projects_file(shell, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert Request(file=TABLE).file == TABLE


def test_nor_does_a_program(monkeypatch):
    monkeypatch.chdir(ROOT / "notebooks")
    assert Request(file=TABLE).file == TABLE


def test_a_refusal_is_one_line_and_another_error_keeps_its_traceback(shell, capsys):
    show_refusals_briefly(shell)
    shell.push({"read_tables": read_tables, "Request": Request})
    assert not shell.run_cell("read_tables(Request(file='mine.csv'))").success
    assert capsys.readouterr().out.splitlines() == [
        "FileNotFoundError: There is no file 'mine.csv'. "
        f"This notebook runs in the folder {ROOT / 'notebooks'}."
    ]
    assert not shell.run_cell("raise ValueError('Not ours.')").success
    assert "Traceback" in capsys.readouterr().out
