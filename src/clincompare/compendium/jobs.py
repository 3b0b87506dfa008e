"""The list of reports."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .._checks import require_known
from .._paths import NOTEBOOKS


class Job(NamedTuple):
    """How one report is made.

    Attributes
    ----------
    notebook : str
        Its path under `notebooks/`, without the ending.
    full : dict
        The parameters of the committed report that differ from the notebook's defaults.
    quick : dict
        Further parameters that make the run small.
    """

    notebook: str
    full: Mapping[str, Any] = {}
    quick: Mapping[str, Any] = {}


def _lessons() -> dict[str, Job]:
    """Those that this copy of the library has, by number. The students' copy has none."""
    lessons = {}
    paths = (NOTEBOOKS / "lessons").glob("*.ipynb")
    # Shorter numbers first, since as text "lesson10" comes before "lesson2".
    for path in sorted(paths, key=lambda path: (len(path.stem.partition("_")[0]), path.stem)):
        name = f"lessons/{path.stem}"
        lessons[name] = Job(name)
    return lessons


_MCI = "02_mci_cross_validation"
_QUICK_MCI = {"n_folds": 3, "n_seeds": 2, "mmse_limits": [26], "horizons": [5]}
_THREE_TABLES = "burns,melanoma,subarachnoid"
_QUICK_TABLES = {"tables": _THREE_TABLES, "n_folds": 2, "n_repeats": 2, "n_samples": 4}
_QUICK_COHORTS = {"cohorts": "burns,marrow,melanoma", "n_folds": 2, "n_repeats": 1}
REPLICATIONS = {
    "glaucoma": Job("01_glaucoma_bootstrap", quick={"n_samples": 4}),
    "mci_paquid": Job(_MCI, {"cohort": "paquid"}, _QUICK_MCI),
    "mci_adrc": Job(_MCI, {"cohort": "adrc"}, _QUICK_MCI),
    "mci_simulated": Job(_MCI, {"cohort": "simulated_mci"}, _QUICK_MCI),
}
STUDIES = REPLICATIONS | {
    "calibration": Job("04_test_calibration", quick={"n_datasets": 8}),
    "many_tables": Job("05_many_tables", quick=_QUICK_TABLES),
    "follow_up": Job("06_follow_up", quick=_QUICK_COHORTS),
}
LESSONS = _lessons()
# Glaucoma has about this prevalence from 40 to 80 years of age (Tham et al. 2014).
_EXAMPLE = {"prevalence": 0.035, "title": "Detecting glaucoma from a scan of the optic nerve head"}
EXAMPLE = {
    "example": Job("03_own_data", _EXAMPLE, {"n_samples": 20, "methods": "lda,rpart"}),
    "validation_example": Job("07_validation", quick={"n_samples": 10}),
}
JOBS = STUDIES | EXAMPLE | LESSONS | {"overview": Job("00_overview")}


def select(only: Sequence[str]) -> dict[str, Job]:
    """The jobs of those names, in their usual order; "lessons" is all of them, and none is all."""
    groups = [*STUDIES, *EXAMPLE, "lessons", "overview"]
    for name in only:
        require_known("report", name, [*groups, *LESSONS], most=len(groups) + 1)
    selected = {}
    for name, job in JOBS.items():
        group = name.split("/")[0]
        if not only or name in only or group in only:
            selected[name] = job
    return selected
