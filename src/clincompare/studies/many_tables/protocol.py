"""What the study of many tables compares, and the own-data report's advice on part of a table."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...data.cohorts import catalogue, load_study
from ...data.study import Study
from ...design import rosters
from ...design.plan import bootstrap
from ...evaluation.decisions import MARGIN
from ...report import entries as own_data
from ...report.prose.advice import Advice

TUNING_ROWS = 500
_COSTLY = ("svm", "svm_maroco", "random_forest_maroco")
_SHARED = rosters.adler().keys() & rosters.maroco().keys()
# Where a roster's method differs from Adler's of the same key, it gets another.
_RENAMED = {"maroco": {key: f"{key}_maroco" for key in _SHARED}, "default": {"svm": "svm_report"}}


def studies(keys: str | Iterable[str] = "all") -> dict[str, Study]:
    """The tables of those keys, in alphabetical order."""
    chosen = rosters.select(dict.fromkeys(catalogue().index), keys, "table")
    if len(chosen) < 3:
        raise ValueError("A comparison across tables needs three or more.")
    return {key: load_study(key) for key in sorted(chosen)}


def _renamed(name: str, key: str) -> str:
    return _RENAMED.get(name, {}).get(key, key)


def keys_of(name: str) -> list[str]:
    """The keys that a roster's methods have in `methods`."""
    return [_renamed(name, key) for key in rosters.for_own_data(name)]


def methods() -> rosters.Roster:
    """Every roster's methods, ready for any table."""
    found = {
        _renamed(name, key): method
        for name in ("adler", "maroco", "modern")
        for key, method in rosters.for_own_data(name).items()
    }
    for key in _COSTLY:
        found[key].set_params(max_rows=TUNING_ROWS)
    return found | {"svm_report": rosters.for_report()["svm"]}


class Choice(NamedTuple):
    """What the report recommends, if anything, and the method with its best estimate."""

    recommended: str | None
    best_estimate: str


def advise(study: Study, rows: np.ndarray, n_samples: int, seed: int, cache: str) -> Choice:
    """The default report's choices, had it been given these rows alone."""
    part = Study(study.X.take(rows), study.y[rows])
    asked: dict[str, object] = dict.fromkeys(["model", "score", "recommend", "threshold"], "")
    asked |= {"roster": "default", "methods": "all", "metric": "auc", "margin": MARGIN}
    plan, compared = bootstrap(part, n_samples, seed), own_data.entries(part, asked)
    results = own_data.compare_all(compared, plan, n_jobs=1, cache=cache, progress=False)
    advice = Advice(part, results, "auc", MARGIN, part.y.mean())
    recommended = advice.recommended and _renamed("default", advice.recommended)
    return Choice(recommended, _renamed("default", advice.ranked.index[0]))
