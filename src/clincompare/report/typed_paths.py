"""Where a path that was typed into a notebook leads."""

import os
import sys
from pathlib import Path

from .._checks import ON_COMMAND_LINE
from .._paths import ROOT


def as_meant(typed: str) -> str:
    """The path as it was typed, unless it leads to something only from the project's top folder.

    A notebook runs in its own folder, but JupyterLab shows and copies paths from the top one.
    """
    if not typed or not _is_notebook_in_project():
        return typed
    file, colon, _ = typed.rpartition(".py:")  # A classifier is given as FILE.py:NAME.
    path = Path(f"{file}.py" if colon else typed).expanduser()
    if _is_input(path) or not _is_input(ROOT / path):
        return typed
    return str(ROOT / typed)


def _is_notebook_in_project() -> bool:
    has_shell = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    is_by_hand = has_shell and not os.environ.get(ON_COMMAND_LINE)
    return bool(is_by_hand) and Path.cwd().resolve().is_relative_to(ROOT)


def _is_input(path: Path) -> bool:
    """A file, or a model's or a report's folder. A column of risks may be named like another."""
    return any(os.path.isfile(each) for each in (path, path / "model.json", path / "report.html"))
