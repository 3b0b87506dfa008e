"""New patients' rows, read by the training table's rules: for `predict` and `--validate` alike."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..._checks import listing
from ..._text import quoted
from ..study import Study
from . import new_levels, new_numbers
from .cells import label_key, read_number, require_decimal_mark
from .columns import Columns, gap_codes
from .grid import RawTable
from .rules import HIDDEN, Predictor, predictors_of, without_rare_names  # noqa: F401 (released)

MISSING, OUTSIDE = "is missing", "is outside the training range"
UNSEEN = "has a level unseen in training"


def conformed(
    raw: RawTable,
    predictors: Sequence[Predictor],
    gap_codes: Any = (),
    decimal: str | None = None,
    missing: Any = None,
    relabel: Any = None,
) -> tuple[pd.DataFrame, list[str]]:
    """The model's columns in its order, and for each row what is unlike the training rows."""
    table = Columns(raw, warns=False)
    wanted = matched(table, predictors, raw.name)
    clean(table, wanted, gap_codes, missing, relabel)
    X = read_columns(table, wanted, decimal)
    flags: list[list[str]] = [[] for _ in X.index]
    for name, reason, rows in flagged(X, predictors):
        for row in np.flatnonzero(rows):
            flags[row].append(f"{quoted(name)} {reason}")
    return X, ["; ".join(row) for row in flags]


def with_units(study: Study) -> pd.DataFrame:
    """A study's predictors with each unit written back into its cells, for a model to check."""
    X = study.X.copy()
    for name, unit in study.units:
        if name in X:
            numbers = X[name].map(np.format_float_positional, "ignore", trim="-")
            X[name] = numbers.astype(object) + f" {unit}"
    return X


def matched(table: Columns, predictors: Sequence[Predictor], source: str) -> dict[str, Predictor]:
    """Each predictor, under the name that its column has in the new table."""
    present = set(map(label_key, table.cells))
    if absent := [p.name for p in predictors if label_key(p.name) not in present]:
        raise ValueError(f"{source} lacks columns that the model needs: {listing(absent)}.")
    return {table.find(predictor.name): predictor for predictor in predictors}


def clean(
    table: Columns, wanted: dict[str, Predictor], trained_gaps: Any, missing: Any, relabel: Any
) -> None:
    """Empty the cells that stand for a gap, in training or by `missing`, and apply `relabel`."""
    codes: dict[str, list[Any]] = {name: [] for name in wanted}
    for name, predictor in wanted.items():
        codes[name] += [code for column, code in trained_gaps if column in (None, predictor.name)]
    for column, code in gap_codes(missing):
        for name in [table.find(column)] if column else wanted:
            codes.setdefault(name, []).append(code)
    table.declare_missing(codes, spare=None)

    for name, predictor in wanted.items():
        for low, high in predictor.notation.missing_ranges:
            numbers = table[name].map(lambda cell: read_number(cell, "."), "ignore").astype(float)
            table.cells[name] = table[name].mask(numbers.between(low, high))
    new_levels.relabel(table, wanted, relabel)


def read_columns(table: Columns, wanted: dict[str, Predictor], decimal: str | None) -> pd.DataFrame:
    """The `wanted` columns as numbers and categories, under their training names."""
    require_decimal_mark(decimal)
    numeric = [table[name] for name, predictor in wanted.items() if predictor.levels is None]
    in_file, X = new_numbers.marks_in(numeric, table.delimiter), {}
    for name, predictor in wanted.items():
        if predictor.levels is None:
            x = new_numbers.as_numbers_like(table[name], predictor, decimal, in_file)
        else:
            x = new_levels.as_levels(table[name], table.labels_of(name), predictor)
        X[predictor.name] = x
    return pd.DataFrame(X)


def flagged(
    X: pd.DataFrame, predictors: Sequence[Predictor]
) -> Iterator[tuple[Any, str, pd.Series]]:
    """Each predictor's name, each reason for a flag, and whether each row has that reason."""
    for predictor in predictors:
        x = X[predictor.name]
        yield predictor.name, MISSING, x.isna()
        if predictor.levels is None:
            yield predictor.name, OUTSIDE, (x < predictor.low) | (x > predictor.high)
        else:
            yield predictor.name, UNSEEN, x.notna() & ~x.isin(predictor.levels)
