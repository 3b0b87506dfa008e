"""Making several reports in one run, with the links between them."""

import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from joblib import cpu_count

from .._checks import require_known
from .._paths import DOCS, ROOT
from . import parameters
from .jobs import JOBS, REPLICATIONS, Job
from .notebook_files import parameters_cell, read_notebook
from .runner import run_notebook

MOST_PARAMETERS_LISTED = 20  # in the message on one that is unknown


def reproduce(
    out: Path,
    jobs: Mapping[str, Job],
    local: Mapping[str, Any],
    quick: bool = False,
    typed: Mapping[str, str] | None = None,
) -> None:
    """Run each job into its folder under `out`. Everything is checked before anything runs.

    Parameters
    ----------
    out : path
    jobs : dict
        Each job, by the name of its folder.
    local : dict
        Where and how to run: workers, cache and scheduler.
    quick : bool
        Whether to run at small size.
    typed : dict, optional
        Parameters as text from the command line. Like those of `local`, each goes to the
        notebooks that have it.
    """
    typed = typed or {}
    local = {**local, "reports_dir": str(out.resolve())}
    if local.get("n_jobs") == -1:
        # A study makes many comparisons, and a given number of workers stays ready between them.
        local["n_jobs"] = cpu_count()
    cells = {}
    for name, job in jobs.items():
        cells[name] = parameters_cell(read_notebook(job.notebook))
    _require_known_parameters(typed, cells.values())
    settings = {}
    for name, job in jobs.items():
        settings[name] = _settings(job, cells[name], local, quick, typed)

    replications = [name for name in REPLICATIONS if name in jobs]
    last_job = list(jobs)[-1] if jobs else None
    for name, job in jobs.items():
        print(f"Making {out / name}", file=sys.stderr, flush=True)
        links = _links_to_notebooks(name) | _links_to_manual(out / name)
        run_notebook(job.notebook, out / name, settings[name], links)
        if replications and name == replications[-1] and name != last_job:
            folders = ", ".join(str(out / each) for each in replications)
            print(f"The replications are ready to read, in {folders}", file=sys.stderr, flush=True)


def _require_known_parameters(names: Iterable[str], cells: Iterable[str]) -> None:
    """Refuse a name that none of these parameters cells sets."""
    known = {}
    for cell in cells:
        known.update(parameters.values_in(cell))
    known.pop("output_dir", None)  # The runner sets it.
    for name in names:
        require_known("parameter", name, known, most=MOST_PARAMETERS_LISTED)


def _settings(
    job: Job, cell: str, local: Mapping[str, Any], quick: bool, typed: Mapping[str, str]
) -> dict[str, Any]:
    """The checked parameters of one job, whose parameters cell is `cell`. Typed ones prevail."""
    wanted = dict(job.full)
    if quick:
        wanted.update(job.quick)
    wanted.update(local)
    for name, text in typed.items():
        wanted[name] = parameters.from_text(cell, name, text)

    declared = parameters.values_in(cell)
    settings = {}
    for name, value in wanted.items():
        if name in declared:
            settings[name] = value
    parameters.check(cell, settings)
    return settings


def _links_to_notebooks(report: str) -> dict[str, str]:
    """For each notebook, the way from one report's folder to its first executed copy."""
    links = {}
    for folder, job in JOBS.items():
        stem = Path(job.notebook).name
        if stem not in links:
            links[stem] = Path(os.path.relpath(f"{folder}/{stem}.ipynb", report)).as_posix()
    return links


def _links_to_manual(folder: Path) -> dict[str, str]:
    """The way to each page of the manual. From outside the project it would name this machine."""
    folder = folder.resolve()
    if not folder.is_relative_to(ROOT):
        return {}
    links = {}
    for page in DOCS.glob("*.md"):
        links[page.name] = Path(os.path.relpath(page, folder)).as_posix()
    return links
