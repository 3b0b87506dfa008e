"""Before any fitting: read a table within the report's limits, and say what it holds."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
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
from ...data.reading.numeric_columns import has_number_type
from ...data.reading.table import read_study
from ...data.study import Study
from . import limits

EXAMPLE = DATA / "glaucoma_m.csv"
EXAMPLE_LABELS = DATA / "glaucoma_labels.csv"
MOST_LEVELS_SHOWN = 8
MOST_NOTES = 30  # on a wide table
_DIGITS_OF_A_POSSIBLE_ID = 3  # Too few to give away an id or a date.


def file_for_report(file: str | Path, outcome: str, **options: Any) -> RawTable:
    """A file's cells, unless there are too many for the report.

    Parameters
    ----------
    file : path
    outcome : str
        The outcome's column.
    **options
        Those of `read_study`; an empty one counts as not given. Besides the sheet and the encoding,
        they say which rows and columns count towards the limits.
    """
    file = Path(file).expanduser()
    options = _given(options)
    use = as_list(options.get("use"))
    drop = as_list(options.get("drop"))
    if file.is_file():
        limits.check_file(file, sheet_chosen="sheet" in options, columns_chosen=bool(use or drop))

    unused = drop + as_list(options.get("time"))[-1:]
    for role in ("patient", "centre"):
        if role in options:
            unused.append(options[role])
    gaps = [code for _, code in gap_codes(options.get("missing"))]
    check_size = partial(limits.check_grid, outcome=outcome, use=use, unused=unused, gaps=gaps)
    return read_file(file, outcome, options.get("sheet"), options.get("encoding"), check_size)


def study_for_report(table: RawTable, outcome: str, positive: Any, **options: Any) -> Study:
    """`read_study` on the cells from `file_for_report`, unless the study is too large or small."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # The notes repeat them.
        study = read_study(table, outcome, **_given({"positive": positive, **options}))
    limits.check_study(study)
    n_more = len(study.notes) - MOST_NOTES
    if study.is_wide and n_more > 0:
        more = f"There are {n_more:,} more notes on columns, which `read_study` gives in Python."
        return replace(study, notes=(*study.notes[:MOST_NOTES], more))
    return study


def left_out_middle(study: Study) -> list[str]:
    """A warning, if rows were left out for a label that is none of the chosen classes."""
    if not study.n_other_labels:
        return []
    return [
        f"The study left out {counted(study.n_other_labels, 'row')} with another value of the "
        "outcome. Excluding intermediate cases makes a model look better than it is: those "
        "patients are often the hardest to classify, and a clinic cannot exclude them."
    ]


def _given(options: dict[str, Any]) -> dict[str, Any]:
    """Without those that are empty. A 0 may be a label, and stays."""
    return {name: value for name, value in options.items() if value not in (None, "", (), [])}


def describe_predictors(study: Study, private: Iterable[str] | None = None) -> pd.DataFrame:
    """Each predictor's kind, gaps and values, with no value that could point to a patient.

    Parameters
    ----------
    study : Study
    private : iterable of str, optional
        The columns that show no value at all. By default they are those that `find_leaks` names.

    Returns
    -------
    DataFrame
        A row for each `predictor`: its `kind` ("number" or "category"), the count of rows where it
        is `missing`, and its `values` in words.
    """
    hidden = _named_by_leaks(study) if private is None else set(private)
    rows = []
    for name, x in study.X.items():
        is_number = has_number_type(x)
        if name in hidden or (not is_number and kind_of(str(name), x, study.groups)):
            values = f"{x.nunique()} different values, not shown"
        elif is_number:
            values = _describe_numbers(x.dropna())
        else:
            values = _describe_levels(x, study.groups)
        kind = "number" if is_number else "category"
        rows.append((name, kind, x.isna().sum(), values))
    return pd.DataFrame(rows, columns=["predictor", "kind", "missing", "values"])


def _named_by_leaks(study: Study) -> set[str]:
    from .leaks import find_leaks  # Not above: a refusal should not wait for scikit-learn.

    names: set[str] = set()
    for leak in find_leaks(study):
        names.update(leak.private)
    return names


def _describe_numbers(x: pd.Series) -> str:
    if x.nunique() <= 2:
        counts = x.value_counts().sort_index()
        return ", ".join(f"{plain_number(value)} ({count})" for value, count in counts.items())
    digits = _DIGITS_OF_A_POSSIBLE_ID if could_be_serial(x) else digits_for(x, least=4)
    median, low, high = x.quantile([0.5, 0, 1])
    return (
        f"median {plain_number(median, digits)}, from {plain_number(low, digits)} to "
        f"{plain_number(high, digits)}"
    )


def _describe_levels(x: pd.Series, patients: np.ndarray) -> str:
    """The commonest levels with their counts of rows, and one count for all the others."""
    patients_per_level = pd.Series(patients).groupby(x, observed=True).nunique()
    counts = x.value_counts()[patients_per_level.index].sort_values(ascending=False, kind="stable")
    may_be_shown = patients_per_level[counts.index] >= SHOWN_FROM
    shown = counts[may_be_shown].head(MOST_LEVELS_SHOWN)

    parts = [f"{level} ({count})" for level, count in shown.items()]
    n_rare = len(counts) - len(shown)
    if n_rare:
        parts.append(f"{counted(n_rare, 'rare level')} ({counts.sum() - shown.sum()})")
    return ", ".join(parts)
