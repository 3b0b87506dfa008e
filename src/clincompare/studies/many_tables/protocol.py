"""What the study of many tables compares, and the own-data report's advice on part of a table."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...data.cohorts import catalogue, load_study
from ...data.study import Study
from ...design import rosters
from ...design.plan import bootstrap
from ...evaluation.decisions import MARGIN
from ...report import entries
from ...report.prose.advice import Advice
from ...report.request import Request

TUNING_ROWS = 500  # The methods that are slow to tune choose their settings on this many rows.
_SLOW_TO_TUNE = ("svm", "svm_maroco", "random_forest_maroco")
_IN_BOTH_PAPERS = rosters.adler().keys() & rosters.maroco().keys()


def studies(keys: str | Iterable[str] = "all") -> dict[str, Study]:
    """The bundled tables of those keys, in alphabetical order.

    `keys` is "all", or three or more keys of the catalogue, as a list or with commas between them.
    """
    chosen = rosters.select(dict.fromkeys(catalogue().index), keys, "table")
    if len(chosen) < 3:
        raise ValueError("A comparison across tables needs three or more.")
    return {key: load_study(key) for key in sorted(chosen)}


def _renamed(roster: str, key: str) -> str:
    """A method's key here. One that differs from Adler's method of the same key gets another."""
    if roster == "maroco" and key in _IN_BOTH_PAPERS:
        return f"{key}_maroco"
    if roster == "default" and key == "svm":
        return "svm_report"
    return key


def keys_of(name: str) -> list[str]:
    """The keys that a roster's methods have in `methods`."""
    return [_renamed(name, key) for key in rosters.for_own_data(name)]


def methods() -> rosters.Roster:
    """Every roster's methods, each under a key of its own and ready for any table."""
    every_method = {}
    for roster in ("adler", "maroco", "modern"):
        for key, method in rosters.for_own_data(roster).items():
            every_method[_renamed(roster, key)] = method
    every_method["svm_report"] = rosters.for_report()["svm"]
    for key in _SLOW_TO_TUNE:
        every_method[key].set_params(max_rows=TUNING_ROWS)
    return every_method


class Choice(NamedTuple):
    """What the report recommends, if anything, and the method with its best estimate."""

    recommended: str | None
    best_estimate: str


def advise(study: Study, rows: np.ndarray, n_samples: int, seed: int, cache: str) -> Choice:
    """The default report's choices, had it been given these rows alone.

    Parameters
    ----------
    study : Study
    rows : ndarray of int
        The positions of the rows that the report sees.
    n_samples, seed : int
        The number of its bootstrap samples, and their seed.
    cache : str
        A folder that keeps finished fits, or "" for none.

    Returns
    -------
    Choice
        With the keys that the two methods have in `methods`.
    """
    part = Study(study.X.take(rows), study.y[rows])
    plan = bootstrap(part, n_samples, seed)
    compared = entries.entries(part, Request())
    results = entries.compare_all(compared, plan, n_jobs=1, cache=cache, progress=False)
    advice = Advice(part, results, "auc", MARGIN, part.y.mean())
    recommended = advice.recommended and _renamed("default", advice.recommended)
    return Choice(recommended, _renamed("default", advice.ranked.index[0]))
