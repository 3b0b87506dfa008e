"""New patients' rows, matched by name to the columns that a model was fitted on."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._checks import listing
from .._text import quoted
from .cells import as_text, label_key, read_numbers, value_key, without_unit
from .columns import SHOWN_FROM, Columns
from .grid import RawTable
from .study import Study

HIDDEN = "rare level "


class Predictor(NamedTuple):
    """A column as it was in training: numbers from `low` to `high`, or else `levels`."""

    name: Any
    levels: list[Any] | None
    low: float | None = None
    high: float | None = None
    unit: str = ""


def predictors_of(study: Study) -> list[Predictor]:
    """What a model must remember of its table."""
    units = dict(study.units)
    return [
        Predictor(name, None, float(x.min()), float(x.max()), units.get(str(name), ""))
        if pd.api.types.is_numeric_dtype(x)
        else Predictor(name, sorted(x.dropna().drop_duplicates().tolist(), key=str))
        for name, x in study.X.infer_objects().items()
    ]


def _disguised(level: Any) -> str:
    return HIDDEN + hashlib.sha256(as_text(level).encode()).hexdigest()[:8]


def without_rare_names(study: Study) -> Study:
    """The study with a checksum for the name of each level that could point to a patient."""
    X = study.X.copy()
    for name, x in study.X.select_dtypes("category").items():
        holders = pd.Series(study.groups).groupby(x, observed=False).nunique()
        rare = holders.index[holders < SHOWN_FROM]
        X[name] = x.cat.rename_categories({level: _disguised(level) for level in rare})
    return replace(study, X=X)


def conformed(
    raw: RawTable, predictors: Sequence[Predictor], gap_codes: Any = (), decimal: str | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """The model's columns in its order, and for each row what is unlike the training rows."""
    table = Columns(raw)
    present = set(map(label_key, table.cells))
    if absent := [p.name for p in predictors if label_key(p.name) not in present]:
        raise ValueError(f"{raw.name} lacks columns that the model needs: {listing(absent)}.")
    wanted = {table.find(predictor.name): predictor for predictor in predictors}
    codes = {
        name: [code for column, code in gap_codes if column in (None, predictor.name)]
        for name, predictor in wanted.items()
    }
    table.declare_missing(codes, spare=None)
    numeric = {name: _bare(table[name], p) for name, p in wanted.items() if p.levels is None}
    numbers = read_numbers(numeric, decimal, table.delimiter)
    X = pd.DataFrame(
        {
            p.name: numbers[name] if p.levels is None else _as_levels(table.labels(name), p.levels)
            for name, p in wanted.items()
        }
    )
    flags: list[list[str]] = [[] for _ in X.index]
    for rows, text in _doubts(X, predictors):
        for row in np.flatnonzero(rows):
            flags[row].append(text)
    return X, ["; ".join(row) for row in flags]


def _bare(cells: pd.Series, predictor: Predictor) -> pd.Series:
    cells, unit = without_unit(cells) if cells.notna().any() else (cells, "")
    if unit and predictor.unit and unit.casefold() != predictor.unit.casefold():
        raise ValueError(
            f"Column {quoted(predictor.name)} is in {quoted(unit)}, and the model was fitted on "
            f"{quoted(predictor.unit)}."
        )
    return cells


def _as_levels(text: pd.Series, levels: list[Any]) -> pd.Series:
    exact, loose = ({key(level): level for level in levels} for key in (as_text, value_key))

    def level_of(label: str) -> Any:
        return exact.get(label, exact.get(_disguised(label), loose.get(value_key(label), label)))

    return text.astype(object).map(level_of, "ignore").astype(object).astype("category")


def _doubts(X: pd.DataFrame, predictors: Sequence[Predictor]) -> Iterator[tuple[pd.Series, str]]:
    for name, levels, low, high, _ in predictors:
        x = X[name]
        yield x.isna(), f"{quoted(name)} is missing"
        if levels is None:
            yield (x < low) | (x > high), f"{quoted(name)} is outside the training range"
        else:
            yield x.notna() & ~x.isin(levels), f"{quoted(name)} has a level unseen in training"
