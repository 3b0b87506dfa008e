"""New patients' rows, read by the training table's rules: for `predict` and `--validate` alike."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._checks import listing
from ..._text import quoted
from ..study import Study
from . import new_levels, new_numbers
from .cells import label_key, label_keys, read_number
from .columns import Columns, gap_codes
from .grid import RawTable
from .numeric_columns import require_decimal_mark
from .rules import Predictor

MISSING = "is missing"
OUTSIDE = "is outside the training range"
UNSEEN = "has a level unseen in training"
_MOST_REASONS = 50  # With more for one row, only the first are named.
_FIRST_REASONS = 5


class Flag(NamedTuple):
    """One way in which a predictor can be unlike its training values, and whether each row is."""

    predictor: Any
    reason: str
    rows: pd.Series


def conformed(
    raw: RawTable,
    predictors: Sequence[Predictor],
    gap_codes: Any = (),
    decimal: str | None = None,
    missing: Any = None,
    relabel: Any = None,
) -> tuple[pd.DataFrame, list[str]]:
    """Read new rows as a model's training table was read.

    Parameters
    ----------
    raw : RawTable
        The new rows. Columns that the model does not need are ignored.
    predictors : sequence of Predictor
        What the model remembers of each column.
    gap_codes : sequence of tuple
        The training table's codes for a gap, as in `Study.gap_codes`.
    decimal, missing, relabel : optional
        The user's options for the new rows, as in `Model.predict`.

    Returns
    -------
    X : DataFrame
        The model's columns, in its order and under its names.
    flags : list of str
        For each row, what is unlike the training rows; empty if nothing is.
    """
    table = Columns(raw, warns=False)
    wanted = matched(table, predictors, raw.name)
    clean(table, wanted, gap_codes, missing, relabel)
    X = read_columns(table, wanted, decimal)

    reasons_by_row: list[list[str]] = [[] for _ in X.index]
    for flag in flagged(X, predictors):
        for row in np.flatnonzero(flag.rows):
            reasons_by_row[row].append(f"{quoted(flag.predictor)} {flag.reason}")
    return X, [_in_brief(reasons) for reasons in reasons_by_row]


def _in_brief(reasons: list[str]) -> str:
    """Among thousands of markers, every row has a hundred that are outside their range."""
    if len(reasons) > _MOST_REASONS:
        reasons = [*reasons[:_FIRST_REASONS], f"and {len(reasons) - _FIRST_REASONS} more"]
    return "; ".join(reasons)


def with_units(study: Study) -> pd.DataFrame:
    """A study's predictors with each unit written back into its cells, for a model to check."""
    X = study.X.copy()
    for name, unit in study.units:
        if name in X:
            numbers = X[name].map(np.format_float_positional, na_action="ignore", trim="-")
            X[name] = numbers.astype(object) + f" {unit}"
    return X


def matched(table: Columns, predictors: Sequence[Predictor], source: str) -> dict[str, Predictor]:
    """Each predictor, under the name that its column has in the new table.

    `source` is what a refusal calls that table.
    """
    present = set(label_keys(table.cells))
    absent = []
    for predictor in predictors:
        if label_key(predictor.name) not in present:
            absent.append(predictor.name)
    if absent:
        message = f"{source} lacks columns that the model needs: {listing(absent)}."
        if predictors[0].is_published:
            message += " A term for a level is written as in sex = male."
        raise ValueError(message)
    return {table.find(predictor.name): predictor for predictor in predictors}


def clean(
    table: Columns, wanted: dict[str, Predictor], trained_gaps: Any, missing: Any, relabel: Any
) -> None:
    """Empty the cells that stand for a gap, in training or by `missing`, and apply `relabel`."""
    codes: dict[str, list[Any]] = {}
    for name, predictor in wanted.items():
        codes[name] = []
        for column, code in trained_gaps:
            if column is None or column == predictor.name:
                codes[name].append(code)
    for column, code in gap_codes(missing):
        names = [table.find(column)] if column else list(wanted)
        for name in names:
            codes.setdefault(name, []).append(code)
    table.declare_missing(codes)

    for name, predictor in wanted.items():
        for low, high in predictor.notation.missing_ranges:
            numbers = table[name].map(read_number, na_action="ignore", decimal=".").astype(float)
            table.cells[name] = table[name].mask(numbers.between(low, high))
    new_levels.relabel(table, wanted, relabel)


def read_columns(table: Columns, wanted: dict[str, Predictor], decimal: str | None) -> pd.DataFrame:
    """The `wanted` columns as numbers and categories, under their training names."""
    require_decimal_mark(decimal)
    numeric_columns = []
    for name, predictor in wanted.items():
        if predictor.levels is None:
            numeric_columns.append(table[name])
    marks_in_file = new_numbers.marks_in(numeric_columns, table.delimiter)

    X = {}
    for name, predictor in wanted.items():
        if predictor.levels is None:
            x = new_numbers.as_numbers_like(table[name], predictor, decimal, marks_in_file)
        else:
            x = new_levels.as_levels(table[name], table.labels_of(name), predictor)
        X[predictor.name] = x
    return pd.DataFrame(X)


def flagged(X: pd.DataFrame, predictors: Sequence[Predictor]) -> Iterator[Flag]:
    """Each flag that a row of `X` could get, whether or not any does."""
    for predictor in predictors:
        x = X[predictor.name]
        yield Flag(predictor.name, MISSING, x.isna())
        if predictor.is_published:
            continue
        if predictor.levels is None:
            yield Flag(predictor.name, OUTSIDE, (x < predictor.low) | (x > predictor.high))
        else:
            yield Flag(predictor.name, UNSEEN, x.notna() & ~x.isin(predictor.levels))
