"""Before any fitting: is the table of a workable size, and does anything in it leak?"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from .._paths import DATA
from .study import Study
from .table import ID_NAME, read_study

EXAMPLE = DATA / "glaucoma_m.csv"
MIN_PER_CLASS = 10
MAX_ROWS, MAX_COLUMNS, MAX_MEGABYTES = 20_000, 500, 100
GIVEAWAY = 0.98  # An AUC, or a balanced accuracy, that one honest clinical measure rarely reaches.


def read_for_report(file: str | Path, outcome: str, positive: Any, **options: Any) -> Study:
    """`read_study` within the report's limits. An empty option counts as not given."""
    file = Path(file)
    if file.is_file() and file.stat().st_size > MAX_MEGABYTES * 1e6:
        size = file.stat().st_size / 1e6
        raise ValueError(f"{file.name} is {size:.0f} MB; the limit is {MAX_MEGABYTES} MB.")
    study = read_study(file, outcome, positive, **{k: v for k, v in options.items() if v})
    n_columns = sum(x.nunique() if x.dtype == "category" else 1 for _, x in study.X.items())
    if len(study.y) > MAX_ROWS or n_columns > MAX_COLUMNS:
        raise ValueError(
            f"The table has {len(study.y):,} rows and {n_columns:,} predictors, counting each "
            f"level of a category; the limits are {MAX_ROWS:,} and {MAX_COLUMNS:,}."
        )
    patients = [len(np.unique(study.groups[study.y == label])) for label in (1, 0)]
    if min(patients) < MIN_PER_CLASS:
        raise ValueError(
            f"Too few cases: {patients[0]} patients are {study.positive!r} and {patients[1]} "
            f"{study.negative!r}. A comparison needs at least {MIN_PER_CLASS} in each class."
        )
    return study


def describe_predictors(study: Study) -> pd.DataFrame:
    """Each predictor's kind, gaps and values."""

    def values(x: pd.Series) -> str:
        if x.dtype == "category":
            shown = ", ".join(f"{level} ({n})" for level, n in x.value_counts()[:8].items())
            return f"{shown}, ..." if x.nunique() > 8 else shown
        return f"median {x.median():.4g}, from {x.min():.4g} to {x.max():.4g}"

    rows = [
        (name, "category" if x.dtype == "category" else "number", x.isna().sum(), values(x))
        for name, x in study.X.items()
    ]
    return pd.DataFrame(rows, columns=["predictor", "kind", "missing", "values"])


def leak_warnings(study: Study) -> list[str]:
    """Signs that the results will look better than they should, each with its remedy."""
    found = [w for name, x in study.X.items() for w in _column_warnings(str(name), x, study.y)]
    rows = pd.util.hash_pandas_object(study.X.assign(**{"\0": study.y}), index=False)
    distinct = pd.DataFrame({"row": rows, "patient": study.groups}).drop_duplicates()
    if n_repeated := distinct["row"].duplicated().sum():
        subject = "1 row repeats" if n_repeated == 1 else f"{n_repeated} rows repeat"
        found.append(
            f"{subject} another row in every predictor and the outcome. With few, "
            "coarse predictors that happens by chance. If they are the same patients, remove them "
            "or name the patient column with --patient; otherwise a patient can be tested by a "
            "model that was trained on them."
        )
    return found


def _column_warnings(name: str, x: pd.Series, y: np.ndarray) -> Iterator[str]:
    known, remedy = x.notna().to_numpy(), "If it would not be known at the time of the prediction"
    whole = x.dtype != "category" and (x.dropna() % 1 == 0).all()
    steps = x.diff().dropna() if whole else pd.Series([0])
    in_order = len(steps) > 5 and ((steps > 0).all() or (steps < 0).all())
    consecutive = whole and x.is_unique and x.max() - x.min() < 1.1 * len(x)
    if ID_NAME.fullmatch(name) and (whole or x.dtype == "category") or in_order or consecutive:
        yield (
            f"{name!r} looks like an identifier or a row number, which can give away the outcome "
            "through the order of the rows. Leave it out with --drop, or name it with --patient."
        )
    if _separation(x[known], y[known]) >= GIVEAWAY:
        yield f"{name!r} alone all but gives the outcome away. {remedy}, leave it out with --drop."
    elif abs(known[y == 1].mean() - known[y == 0].mean()) >= 0.8:
        yield f"{name!r} is filled in mostly for one class. {remedy}, leave it out with --drop."


def _separation(x: pd.Series, y: np.ndarray) -> float:
    """How well one column tells the classes apart: 0.5 is not at all, and 1 perfectly."""
    n_positive, n_negative = y.sum(), (1 - y).sum()
    if min(n_positive, n_negative) < 5:
        return 0.5
    best = 0.5
    if x.nunique() <= len(x) / 5:  # Codes, in whatever order.
        best = pd.crosstab(x.to_numpy(), y, normalize="columns").max(axis=1).sum() / 2
    if x.dtype != "category":
        auc = (rankdata(x)[y == 1].mean() - (n_positive + 1) / 2) / n_negative
        best = max(best, auc, 1 - auc)
    return best
