"""The examples in docstrings and in the manual."""

import doctest
import pkgutil
import re
import runpy
from importlib import import_module

import pytest
from helpers import ROOT

import clincompare as cc
from clincompare.data.reading import files
from clincompare.evaluation import metrics


def test_docstrings():
    n_attempted = 0
    for module in pkgutil.walk_packages(cc.__path__, "clincompare."):
        if "__main__" not in module.name:
            found = doctest.testmod(import_module(module.name))
            assert found.failed == 0, module.name
            n_attempted += found.attempted
    assert n_attempted > 0


@pytest.mark.slow
def test_the_manual(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # The manual adds to these tables.
    monkeypatch.setattr(metrics, "BY_NAME", dict(metrics.BY_NAME))
    monkeypatch.setattr(files, "READERS", dict(files.READERS))
    manual = (ROOT / "docs/library.md").read_text("utf-8")
    names = {"__name__": "__main__"}
    for block in re.findall(r"(?s)```python\n(.*?)```", manual):
        exec(block, names)
    assert cc.Results.load("my_results").summary().equals(names["results"].summary())


def test_the_page_on_follow_up():
    page = (ROOT / "docs/follow-up.md").read_text("utf-8")
    names = {}
    for block in re.findall(r"(?s)```python\n(.*?)```", page):
        exec(block, names)
    assert names["results"].intervals("harrell_c")["low"]["cox"] > 0.5


def test_the_readmes_findings_are_those_of_the_reports():
    refreshed = runpy.run_path(ROOT / "docs/findings.py")["refreshed"]
    readme = (ROOT / "README.md").read_text("utf-8")
    assert refreshed(readme) == readme, "Run `make readme`."
    edited = readme.replace("error rates replicate", "error rates differ")
    assert edited != readme and refreshed(edited) == readme
