"""A parameters cell is read twice: by papermill for its help, and by us for its types."""

import ast
import re

import nbformat
import papermill
import pytest
from helpers import ROOT

from clincompare.compendium import parameters
from clincompare.compendium.notebook_files import parameters_cell, read_notebook

NOTEBOOKS = sorted(ROOT.glob("notebooks/**/[0l]*.ipynb"))
VALUES = ["text", 1, 0.5, ["a"], True, None]


def accepted(cell, name):
    """Those of `VALUES` that the parameter takes."""
    taken = []
    for value in VALUES:
        try:
            parameters.check(cell, {name: value})
        except ValueError:
            continue
        taken.append(value)
    return taken


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_papermill_sees_every_parameter_with_its_default_and_help(path):
    cell = parameters_cell(nbformat.read(path, 4))
    seen = papermill.inspect_notebook(path)
    defaults = {name: ast.literal_eval(found["default"]) for name, found in seen.items()}
    assert defaults == parameters.values_in(cell)
    for name, comment in re.findall(r"(?m)^(\w+).*?  # (?:type: \S+ +)?(.*)", cell):
        assert seen[name]["help"] == comment


@pytest.mark.parametrize(
    "notebook, name, expected",
    [
        ("01_glaucoma_bootstrap", "methods", ["text", ["a"]]),
        ("02_mci_cross_validation", "methods", ["text", ["a"]]),
        ("03_own_data", "methods", ["text", ["a"]]),
        ("03_own_data", "positive", ["text", 1, ["a"]]),
        ("03_own_data", "sheet", ["text", 1]),
        ("03_own_data", "threshold", ["text", 1, 0.5]),
        ("05_many_tables", "tables", ["text", ["a"]]),
    ],
)
def test_a_parameter_of_two_types_takes_both_and_no_other(notebook, name, expected):
    assert accepted(parameters_cell(read_notebook(notebook)), name) == expected


@pytest.mark.parametrize(
    "cell", ['cut: float | str = ""  # a risk', 'cut = ""  # type: float|str  a risk']
)
def test_types_are_declared_as_now_or_as_in_earlier_copies(cell):
    assert accepted(cell, "cut") == ["text", 1, 0.5]
    assert parameters.values_in(cell) == {"cut": ""}


def test_a_readers_own_comment_is_not_taken_for_a_type():
    assert accepted("# type: a note\nkind = 1  # type: of study", "kind") == [1]


def test_a_typed_number_is_a_number_where_text_only_means_unset():
    cell = 'threshold = ""  # type: float|str\npositive = "ill"  # type: str|int'
    assert parameters.from_text(cell, "threshold", "0.2") == 0.2
    assert parameters.from_text(cell, "threshold", "") == ""
    assert parameters.from_text(cell, "positive", "1") == "1"
