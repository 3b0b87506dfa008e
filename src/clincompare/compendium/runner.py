"""Making one report from one notebook, for Make and the command line alike."""

import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from . import kernel, manifest, parameters
from .notebook_files import cells_for, parameters_cell, read_notebook, relink, tagged
from .publishing import in_the_way, publish, require_writable
from .scratch import Scratch, explain_full_scratch


def run_notebook(
    name: str, out: Path, given: Mapping[str, Any], links: Mapping[str, str] | None = None
) -> None:
    """Run a notebook aside and, only if it succeeds, move it and its files into `out`.

    Parameters
    ----------
    name : str
        The notebook's path under `notebooks/`, without the ending.
    out : path
        Gets the executed notebook, its tables and figures, and a manifest.
    given : dict
        The parameters that differ from the defaults. They are checked before anything runs.
    links : dict, optional
        The way from `out` to each notebook, by its stem, and to each page of the manual, by its
        file name. Of any other link, only the words stay.
    """
    start = time.monotonic()
    notebook = read_notebook(name)
    parameters.check(parameters_cell(notebook), given)
    defaults = parameters.values_in(parameters_cell(notebook))
    notebook.cells = cells_for(notebook, given)

    with _made_for_report(out), explain_full_scratch(), Scratch() as scratch:
        aside = scratch.path / "report"
        aside.mkdir()
        injected = dict(given)
        if "output_dir" in defaults:
            injected["output_dir"] = str(aside)
        executed = kernel.execute(notebook, injected, scratch, name)

        recorded = parameters.for_the_record(given)
        _remove_noise(executed, recorded)
        relink(executed, (links or {}).get)
        nbformat.write(executed, aside / f"{Path(name).name}.ipynb")

        settings = parameters.for_the_record(defaults | recorded)
        users_table = Path(given["file"]).expanduser() if given.get("file") else None
        manifest.write(aside, name, settings, time.monotonic() - start, users_table)
        for path in publish(aside, out):
            print(in_the_way(path), file=sys.stderr)


@contextmanager
def _made_for_report(out: Path) -> Iterator[None]:
    """Make the folder and try it. If it is new and the run leaves it empty, it is removed again."""
    is_new = not out.exists()
    require_writable(out)
    try:
        yield
    finally:
        if is_new and out.is_dir() and not any(out.iterdir()):
            out.rmdir()


def _remove_noise(notebook: NotebookNode, recorded: dict[str, Any]) -> None:
    """Drop times, paths and progress bars, so that an unchanged result is an unchanged file."""
    notebook.metadata.pop("papermill", None)
    for cell in tagged(notebook, "injected-parameters"):
        if recorded:
            lines = [f"{name} = {value!r}" for name, value in recorded.items()]
            cell.source = "\n".join(["# Parameters", *lines])
            cell.id = "injected-parameters"
        else:
            notebook.cells.remove(cell)
    for cell in notebook.cells:
        cell.metadata.pop("papermill", None)
        cell.metadata.pop("execution", None)
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
