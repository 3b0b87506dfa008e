"""The fits that a comparison needs, and the key under which the cache holds each."""

import hashlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import get_config

from ..data.study import Study
from ..design.plan import Plan
from .fingerprint import fingerprint
from .fitting import ALL_ROWS, fit_resample, seeded

ONLY_FOR_DISPLAY = ("display", "print_changed_only")  # among scikit-learn's settings


class Task(NamedTuple):
    """One method on one resample."""

    method: str
    resample: int


class Split(NamedTuple):
    """The rows, by number, that a resample trains on and tests."""

    train: np.ndarray
    test: np.ndarray


def splits_of(plan: Plan) -> dict[int, Split]:
    """Each resample's split. A bootstrap begins with a fit on all rows, for the apparent error."""
    splits = {}
    if plan.with_replacement:
        every_row = np.arange(len(plan.groups))
        splits[ALL_ROWS] = Split(every_row, every_row)
    for resample, (train, test) in enumerate(plan):
        splits[resample] = Split(train, test)
    return splits


def cache_keys(methods: Mapping[str, Any], study: Study, plan: Plan) -> dict[Task, str]:
    """For each task, a digest of all that its fit depends on.

    The outcome counts whole, with its weights and its code, since `for_fit` works from it.
    """
    settings = dict(get_config())
    for name in ONLY_FOR_DISPLAY:
        settings.pop(name, None)
    data = [_contents(study.X), study.response, plan.groups.tobytes()]
    shared = fingerprint(data, settings, int(plan.seed), seeded, fit_resample)
    of_split = {}
    for resample, split in splits_of(plan).items():
        of_split[resample] = hashlib.sha256(split.train.tobytes()).hexdigest()

    keys = {}
    for key, method in methods.items():
        of_method = fingerprint(shared, key, method)
        for resample in of_split:
            text = f"{of_method}/{resample}/{of_split[resample]}"
            keys[Task(key, resample)] = hashlib.sha256(text.encode()).hexdigest()
    return keys


def _contents(X: pd.DataFrame) -> list[Any]:
    """A table's cells, and each column's name, type and levels."""
    contents: list[Any] = [pd.util.hash_pandas_object(X, index=False).to_numpy().tobytes()]
    for name, kind in X.dtypes.items():
        levels = [str(level) for level in getattr(kind, "categories", [])]
        contents.append((repr(name), str(kind), levels))
    return contents
