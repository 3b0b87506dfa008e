"""Tables by outcome show no group of patients so small that a reader could tell who they are."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from ..._checks import listing
from ...data.reading.columns import SHOWN_FROM
from ...data.study import Study

POOLED = "rare levels"


def is_few(patients: np.ndarray, rows: pd.Series | np.ndarray) -> bool:
    """Whether some rows, given by a mask or by number, belong to too few patients to be shown.

    `patients` has a number for each row's patient, as `Study.groups` does.
    """
    return len(set(patients[np.asarray(rows)])) < SHOWN_FROM


def printable(study: Study, private: Collection[str]) -> Study:
    """The study with rare levels pooled, and without the columns that single out a few patients.

    Nor does it have the `private` columns.
    """
    X = study.X.drop(columns=list(private), errors="ignore")
    for name in list(X):
        if _singles_out(X[name], study.groups):
            del X[name]
        elif X[name].dtype == "category":
            X[name] = _pooled(X[name], study.groups)
    return replace(study, X=X)


def withheld(study: Study, private: Collection[str]) -> list[str]:
    """A sentence that names the columns that `printable` leaves out for their few patients."""
    names = []
    for name, x in study.X.items():
        if name not in private and _singles_out(x, study.groups):
            names.append(name)
    if not names:
        return []
    return [
        "To protect patients' privacy, the tables by outcome leave out any predictor for which "
        f"fewer than {SHOWN_FROM} patients have a value, or differ from the rest: "
        f"{listing(names)}."
    ]


def _singles_out(x: pd.Series, patients: np.ndarray) -> bool:
    """Whether only a few patients have a value, or one that is not the commonest."""
    if is_few(patients, x.notna()):
        return True
    differs = x.notna() & (x != x.mode().iloc[0])
    return bool(differs.any()) and is_few(patients, differs)


def _pooled(x: pd.Series, patients: np.ndarray) -> pd.Series:
    """Rare levels as one. If they are still too few, the next smallest level joins them."""
    x = x.cat.remove_unused_categories()
    rare = [level for level in x.cat.categories if is_few(patients, x == level)]
    if not rare:
        return x
    name = POOLED
    if is_few(patients, x.isin(rare)):
        next_smallest = x.value_counts().drop(rare).idxmin()
        rare.append(next_smallest)
        name = f"{next_smallest} or {POOLED}"
    kept = [level for level in x.cat.categories if level not in (*rare, name)]
    renamed = x.astype(object).mask(x.isin(rare), name)
    return renamed.astype(pd.CategoricalDtype([*kept, name]))
