"""The number that a new cell stands for, by the training table's decimal mark, unit and labels.

Other cells can cause a refusal, but can never change a number.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from ..._checks import option
from ..._text import plain_number, quoted
from .cells import ambiguous_mark, is_number, read_number, split_unit, stray_cells, value_key
from .rules import Predictor


def marks_in(columns: Iterable[pd.Series], delimiter: str | None) -> set[str]:
    """The decimal marks that a file shows, in cells that can be read in only one way."""
    marks: set[str] = set()
    for cells in columns:
        for cell in cells.dropna().unique():
            if isinstance(cell, str) and len(readings := _readings(split_unit(cell)[0])) == 1:
                marks.update(readings)
    return marks or ({","} if delimiter == ";" else set())


def as_numbers_like(
    cells: pd.Series, predictor: Predictor, decimal: str | None, in_file: set[str]
) -> pd.Series:
    """A column as floats. `decimal` is the user's mark, and `in_file` is from `marks_in`."""
    codes = {value_key(label): code for code, label in predictor.notation.labels.items()}

    @lru_cache(maxsize=None, typed=True)  # Typed, as a percent cell equals its bare fraction.
    def number_of(cell: Any) -> float:
        if not is_number(cell) and value_key(cell) in codes:
            return read_number(codes[value_key(cell)], ".")
        bare, unit = split_unit(cell)
        number = read_number(bare, decimal or _mark_of(bare, predictor, in_file))
        return number if np.isnan(number) else _in_training_unit(number, unit, predictor)

    known = cells.dropna()
    numbers = pd.Series([number_of(cell) for cell in known], known.index, dtype=float)
    if numbers.isna().any():
        raise ValueError(
            f"Column {quoted(predictor.name)} had numbers in training, and here holds "
            f"{stray_cells(known[numbers.isna()])}. Correct the cells, name a code for a gap with "
            f"{option('missing')}, or give a label its number with {option('relabel')}."
        )
    return numbers.reindex(cells.index)


def _readings(cell: Any) -> dict[str, float]:
    """A cell's number with each decimal mark that gives one."""
    found = {mark: read_number(cell, mark) for mark in ".,"}
    return {mark: number for mark, number in found.items() if not np.isnan(number)}


def _mark_of(cell: Any, predictor: Predictor, in_file: set[str]) -> str:
    """The decimal mark of one cell. Only one such as 3.500 needs the training table's."""
    readings = _readings(cell)
    if len(set(readings.values())) < 2:
        return next(iter(readings), ".")
    nearest = min(readings, key=lambda mark: _distance(readings[mark], predictor))
    mark = predictor.notation.decimal or nearest
    if in_file - {mark}:
        raise ValueError(ambiguous_mark(predictor.name, cell))
    return mark


def _range(predictor: Predictor) -> tuple[float, float]:
    return predictor.low or 0.0, predictor.high or 0.0


def _distance(number: float, predictor: Predictor) -> float:
    """How far a number is outside the training range, as a share of its own or the end's size."""
    end = float(np.clip(number, *_range(predictor)))
    return abs(number - end) / max(abs(number), abs(end))


def _in_training_unit(number: float, unit: str, predictor: Predictor) -> float:
    name, (low, _) = quoted(predictor.name), _range(predictor)
    if not unit and predictor.unit == "%" and 0 < number <= 1 and number < low / 10:
        raise ValueError(
            f"Column {name} was in '%' in training, and {plain_number(number)} looks like a "
            "fraction. Write it with a percent sign."
        )
    if not unit or unit.casefold() == predictor.unit.casefold():
        return number
    if predictor.unit:
        raise ValueError(
            f"Column {name} is in {quoted(unit)}, and the model was fitted on "
            f"{quoted(predictor.unit)}."
        )
    if unit == "%":
        return _percentage_as_trained(number, predictor)
    in_heading = re.search(rf"(?<![^\W_]){re.escape(unit)}(?![^\W_])", str(predictor.name), re.I)
    if unit == "seconds" or in_heading:  # Times are always read in seconds.
        return number
    raise ValueError(
        f"Column {name} is in {quoted(unit)}, and in training it had numbers with no unit. If they "
        "were in that unit too, remove it from the cells."
    )


def _percentage_as_trained(number: float, predictor: Predictor) -> float:
    """45% as 45 or as 0.45, whichever the bare numbers of the training table were."""
    low, high = _range(predictor)
    if high >= 10:
        return number
    if high <= 1 and "%" not in str(predictor.name):
        return number / 100
    plausible = {value for value in (number, number / 100) if low / 3 <= value <= 3 * high}
    if len(plausible) != 1:
        raise ValueError(
            f"Column {quoted(predictor.name)} had bare numbers from {plain_number(low)} to "
            f"{plain_number(high)} in training, so {plain_number(number)}% may stand for "
            f"{plain_number(number)} or {plain_number(number / 100)}. Write it as it was there."
        )
    return plausible.pop()
