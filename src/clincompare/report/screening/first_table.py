"""Before any fitting: read a table within the report's limits, and say what it holds."""

import warnings
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..._paths import DATA
from ..._text import counted, digits_for, plain_number
from ...data.reading.columns import SHOWN_FROM, as_list, gap_codes
from ...data.reading.doubts import could_be_serial
from ...data.reading.grid import RawTable
from ...data.reading.header import read_file
from ...data.reading.identifiers import kind_of
from ...data.reading.table import read_study
from ...data.study import Study
from . import limits

EXAMPLE = DATA / "glaucoma_m.csv"
MOST_LEVELS_SHOWN = 8


def read_for_report(file: str | Path, outcome: str, positive: Any, **options: Any) -> Study:
    """`read_study` within the report's limits. An empty option counts as not given."""
    return study_for_report(file_for_report(file, outcome, **options), outcome, positive, **options)


def file_for_report(file: str | Path, outcome: str, **options: Any) -> RawTable:
    """The first half of `read_for_report`: a file's cells, unless there are too many."""
    file, options = Path(file).expanduser(), _given(options)
    use, drop = (as_list(options.get(name)) for name in ("use", "drop"))
    unused = drop + [options[role] for role in ("patient", "centre") if role in options]
    if file.is_file():
        limits.check_file(file, "sheet" in options, bool(use or drop))
    gaps = [code for _, code in gap_codes(options.get("missing"))]
    check = partial(limits.check_grid, outcome=outcome, use=use, unused=unused, gaps=gaps)
    return read_file(file, outcome, options.get("sheet"), options.get("encoding"), check)


def study_for_report(table: RawTable, outcome: str, positive: Any, **options: Any) -> Study:
    """The second half: the study in those cells, unless it is too large or too small."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # The notes repeat them.
        study = read_study(table, outcome, positive, **_given(options))
    limits.check_study(study)
    return study


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value}


def describe_predictors(study: Study, private: Iterable[str] | None = None) -> pd.DataFrame:
    """Each predictor's kind, gaps and values, with no value that could point to a patient.

    The `private` columns show none at all. By default they are those that `find_leaks` names.
    """
    if private is None:
        from .leaks import find_leaks  # Not above: a refusal should not wait for scikit-learn.

        private = (name for leak in find_leaks(study) for name in leak.private)
    hidden, rows = set(private), []
    for name, x in study.X.items():
        numeric = x.dtype.kind in "iuf"
        if name in hidden or (not numeric and kind_of(str(name), x, study.groups)):
            values = f"{x.nunique()} different values, not shown"
        else:
            values = _numbers(x.dropna()) if numeric else _levels(x, study.groups)
        rows.append((name, "number" if numeric else "category", x.isna().sum(), values))
    return pd.DataFrame(rows, columns=["predictor", "kind", "missing", "values"])


def _numbers(x: pd.Series) -> str:
    if x.nunique() <= 2:
        counts = x.value_counts().sort_index()
        return ", ".join(f"{plain_number(value)} ({n})" for value, n in counts.items())
    digits = 3 if could_be_serial(x) else digits_for(x, least=4)
    median, low, high = (plain_number(value, digits) for value in x.quantile([0.5, 0, 1]))
    return f"median {median}, from {low} to {high}"


def _levels(x: pd.Series, patients: np.ndarray) -> str:
    holders = pd.Series(patients).groupby(x, observed=True).nunique()
    counts = x.value_counts()[holders.index].sort_values(ascending=False, kind="stable")
    common = counts[holders[counts.index] >= SHOWN_FROM][:MOST_LEVELS_SHOWN]
    parts = [f"{level} ({n})" for level, n in common.items()]
    if n_rare := len(counts) - len(common):
        parts.append(f"{counted(n_rare, 'rare level')} ({counts.sum() - common.sum()})")
    return ", ".join(parts)
