"""Notebooks as files: reading them, picking out their cells, and redirecting their links."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import nbformat
from nbformat import NotebookNode

from .._paths import NOTEBOOKS
from . import parameters

LINK = re.compile(
    r"""
    \[(?P<words>[^\]]+)\]
    \(
        (?:[\w./]*/)?  # the folder, which is dropped
        (?: (?P<notebook>\w+)\.ipynb | (?P<page>[\w-]+\.(?:md|html)) )
        (?P<anchor>\#[^)\s]*)?
    \)
    """,
    re.VERBOSE,
)


def read_notebook(name: str) -> NotebookNode:
    """A source notebook, by its path under `notebooks/` without the ending."""
    return nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)


def tagged(notebook: NotebookNode, tag: str) -> list[NotebookNode]:
    """The cells with a tag."""
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


def parameters_cell(notebook: NotebookNode) -> str:
    """The source of the cell that sets the defaults."""
    return tagged(notebook, "parameters")[0].source


def cells_for(notebook: NotebookNode, given: Mapping[str, Any]) -> list[NotebookNode]:
    """The cells that apply with these parameters, and with the defaults of the others.

    A cell whose metadata has `"only_if": {"cohort": ["adrc"]}` applies only to that cohort.
    """
    values = {**parameters.values_in(parameters_cell(notebook)), **given}
    cells = []
    for cell in notebook.cells:
        conditions = cell.metadata.get("only_if", {})
        if all(values[name] in allowed for name, allowed in conditions.items()):
            cells.append(cell)
    return cells


def relinked(markdown: str, address: Callable[[str], str | None]) -> str:
    """Text whose links to notebooks and pages lead to their new addresses.

    Parameters
    ----------
    markdown : str
    address : callable
        Is asked for a notebook by its stem, and for a page of the manual by its file name. If it
        gives None, only the link's words stay.
    """

    def moved(link: re.Match[str]) -> str:
        new_address = address(link["notebook"] or link["page"])
        if not new_address:
            return link["words"]
        anchor = link["anchor"] or ""
        return f"[{link['words']}]({new_address}{anchor})"

    return LINK.sub(moved, markdown)


def relink(notebook: NotebookNode, address: Callable[[str], str | None]) -> None:
    """Point a notebook's links at their new `address`, as `relinked` does."""
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = relinked(cell.source, address)
