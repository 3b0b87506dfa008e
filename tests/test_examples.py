"""The examples in docstrings and in the manual."""

import doctest
import pkgutil
import re
import runpy
from importlib import import_module
from operator import attrgetter

from helpers import ROOT

import clincompare as cc


def test_docstrings():
    modules = pkgutil.walk_packages(cc.__path__, "clincompare.")
    found = [doctest.testmod(import_module(m.name)) for m in modules if "__main__" not in m.name]
    assert sum(each.failed for each in found) == 0 < sum(each.attempted for each in found)


def test_the_manual(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for table in ("evaluation.metrics.BY_NAME", "data.files.READERS"):  # The manual adds to them.
        monkeypatch.setattr(f"clincompare.{table}", dict(attrgetter(table)(cc)))
    names = {"__name__": "__main__"}
    for block in re.findall(
        r"(?s)```python\n(.*?)```", (ROOT / "docs/library.md").read_text("utf-8")
    ):
        exec(block, names)
    assert cc.Results.load("my_results").summary().equals(names["results"].summary())


def test_the_readmes_findings_are_those_of_the_reports():
    refreshed = runpy.run_path(ROOT / "docs/findings.py")["refreshed"]
    readme = (ROOT / "README.md").read_text("utf-8")
    assert refreshed(readme) == readme, "Run `make readme`."
    assert refreshed(readme.replace("error rates replicate", "error rates differ")) == readme
