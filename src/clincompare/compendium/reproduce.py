"""The list of reports, and making them."""

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from .._checks import require_known
from .._paths import NOTEBOOKS
from . import parameters
from .runner import parameters_cell, read_notebook, run_notebook


class Job(NamedTuple):
    """A notebook, its parameters, and those that make it small."""

    notebook: str
    full: Mapping[str, Any] = {}
    quick: Mapping[str, Any] = {}


_MCI = "02_mci_cross_validation"
_QUICK_MCI = {"n_folds": 3, "n_seeds": 2, "mmse_limits": [26], "horizons": [5]}
STUDIES = {
    "glaucoma": Job("01_glaucoma_bootstrap", quick={"n_samples": 4}),
    "mci_paquid": Job(_MCI, {"cohort": "paquid"}, _QUICK_MCI),
    "mci_adrc": Job(_MCI, {"cohort": "adrc"}, _QUICK_MCI),
    "mci_simulated": Job(_MCI, {"cohort": "simulated_mci"}, _QUICK_MCI),
    "calibration": Job("04_test_calibration", quick={"n_datasets": 8}),
}
LESSONS = {
    f"lessons/{path.stem}": Job(f"lessons/{path.stem}")
    for path in sorted((NOTEBOOKS / "lessons").glob("*.ipynb"))
}
JOBS = STUDIES | LESSONS | {"overview": Job("00_overview")}


def select(only: Sequence[str]) -> dict[str, Job]:
    """The jobs of those names, in their usual order; "lessons" is all six, and none is all."""
    for name in only:
        require_known("report", name, [*STUDIES, "lessons", "overview", *LESSONS])
    return {n: job for n, job in JOBS.items() if not only or {n, n.split("/")[0]} & set(only)}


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
    for parameter in typed:
        require_known("parameter", parameter, sorted(set().union(*known.values()) - {"output_dir"}))
    settings = {}
    for name, job in jobs.items():
        chosen = {k: parameters.from_text(cells[name], k, text) for k, text in typed.items()}
        given = {**job.full, **(job.quick if quick else {}), **local, **chosen}
        settings[name] = {k: v for k, v in given.items() if k in known[name]}
        parameters.check(cells[name], settings[name])
    for name, job in jobs.items():
        print(f"Making {out / name}", file=sys.stderr, flush=True)
        run_notebook(job.notebook, out / name, settings[name], _links_from(name))


def _links_from(report: str) -> dict[str, str]:
    """For each notebook, the way from one report's folder to its first executed copy."""
    stems = {folder: Path(job.notebook).name for folder, job in reversed(JOBS.items())}
    return {
        stem: Path(os.path.relpath(f"{folder}/{stem}.ipynb", report)).as_posix()
        for folder, stem in stems.items()
    }
