"""Making reports."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .._checks import require_known
from .._paths import DOCS, ROOT
from . import parameters
from .jobs import JOBS, REPLICATIONS, Job
from .runner import parameters_cell, read_notebook, run_notebook


def reproduce(
    out: Path,
    jobs: Mapping[str, Job],
    local: Mapping[str, Any],
    quick: bool = False,
    typed: Mapping[str, str] | None = None,
) -> None:
    """Run each job into its folder under `out`.

    `local` (workers, cache, scheduler) and `typed` (parameters as text) go to the notebooks that
    have them. Everything is checked before anything runs.
    """
    typed, local = typed or {}, {**local, "reports_dir": str(out.resolve())}
    cells = {name: parameters_cell(read_notebook(job.notebook)) for name, job in jobs.items()}
    known = {name: parameters.values_in(cell) for name, cell in cells.items()}
    every = dict.fromkeys(key for each in known.values() for key in each if key != "output_dir")
    for parameter in typed:
        require_known("parameter", parameter, every, most=20)
    settings = {}
    for name, job in jobs.items():
        chosen = {k: parameters.from_text(cells[name], k, text) for k, text in typed.items()}
        given = {**job.full, **(job.quick if quick else {}), **local, **chosen}
        settings[name] = {k: v for k, v in given.items() if k in known[name]}
        parameters.check(cells[name], settings[name])
    last_replication = next((name for name in reversed(REPLICATIONS) if name in jobs), None)
    for name, job in jobs.items():
        print(f"Making {out / name}", file=sys.stderr, flush=True)
        run_notebook(
            job.notebook, out / name, settings[name], _links_from(name) | _manual_from(out / name)
        )
        if name == last_replication and name != list(jobs)[-1]:
            folders = ", ".join(str(out / each) for each in REPLICATIONS if each in jobs)
            print(f"The replications are ready to read, in {folders}", file=sys.stderr, flush=True)


def _links_from(report: str) -> dict[str, str]:
    """For each notebook, the way from one report's folder to its first executed copy."""
    stems = {folder: Path(job.notebook).name for folder, job in reversed(JOBS.items())}
    return {
        stem: Path(os.path.relpath(f"{folder}/{stem}.ipynb", report)).as_posix()
        for folder, stem in stems.items()
    }


def _manual_from(folder: Path) -> dict[str, str]:
    """The way to each page of the manual. From outside the project it would name this machine."""
    if not folder.resolve().is_relative_to(ROOT):
        return {}
    return {
        p.name: Path(os.path.relpath(p, folder.resolve())).as_posix() for p in DOCS.glob("*.md")
    }
