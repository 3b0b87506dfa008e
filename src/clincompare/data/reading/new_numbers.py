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
from .cells import DECIMAL_MARKS, is_number, read_number, split_unit, value_key
from .numeric_columns import ambiguous_mark, stray_cells
from .rules import Predictor

_SURELY_PERCENT_FROM = 10  # Bare numbers that reach this are no fractions.
_PLAUSIBLE_FACTOR = 3  # How far beyond the training range a percentage may be.


def marks_in(columns: Iterable[pd.Series], delimiter: str | None) -> set[str]:
    """The decimal marks that a file shows, in cells that can be read in only one way.

    Failing any, semicolons between the cells speak for a comma.
    """
    texts: set[str] = set()
    for cells in columns:
        texts.update(cell for cell in cells if isinstance(cell, str))
    marks: set[str] = set()
    for text in texts:
        readings = _readings(split_unit(text).bare)
        if len(readings) == 1:
            marks.update(readings)
    if not marks and delimiter == ";":
        return {","}
    return marks


def as_numbers_like(
    cells: pd.Series, predictor: Predictor, decimal: str | None, marks_in_file: set[str]
) -> pd.Series:
    """A new column as floats, in the unit that it had in training.

    Parameters
    ----------
    cells : Series
    predictor : Predictor
        The column as it was in training.
    decimal : str or None
        The decimal mark, if the user named it.
    marks_in_file : set of str
        What `marks_in` gives for the new file.

    Raises
    ------
    ValueError
        If a cell is no number, has another unit, or could stand for two numbers.
    """
    code_of_label = {}
    for code, label in predictor.notation.labels.items():
        code_of_label[value_key(label)] = code

    @lru_cache(maxsize=None, typed=True)  # Typed, as a percent cell equals its bare fraction.
    def number_of(cell: Any) -> float:
        if not is_number(cell) and value_key(cell) in code_of_label:
            return read_number(code_of_label[value_key(cell)], ".")
        bare, unit = split_unit(cell)
        mark = decimal or _mark_of(bare, predictor, marks_in_file)
        number = read_number(bare, mark)
        if np.isnan(number):
            return number
        return _in_training_unit(number, unit, predictor)

    known = cells.dropna()
    numbers = pd.Series([number_of(cell) for cell in known], known.index, dtype=float)
    if numbers.isna().any():
        was = (
            "must be numbers for this model"
            if predictor.is_published
            else "had numbers in training"
        )
        raise ValueError(
            f"Column {quoted(predictor.name)} {was}, and here holds "
            f"{stray_cells(known[numbers.isna()])}. Correct the cells, name a code for a gap with "
            f"{option('missing')}, or give a label its number with {option('relabel')}."
        )
    return numbers.reindex(cells.index)


def _readings(cell: Any) -> dict[str, float]:
    """A cell's number with each decimal mark that gives one."""
    readings = {}
    for mark in DECIMAL_MARKS:
        number = read_number(cell, mark)
        if not np.isnan(number):
            readings[mark] = number
    return readings


def _mark_of(cell: Any, predictor: Predictor, marks_in_file: set[str]) -> str:
    """The decimal mark of one cell. Only one such as 3.500 needs the training table's."""
    readings = _readings(cell)
    if "," not in readings:
        return "."
    if "." not in readings:
        return ","
    if readings["."] == readings[","]:
        return "."

    if predictor.is_published:  # There was no training table, so only the file can tell.
        if len(marks_in_file) > 1 or (not marks_in_file and "," in cell):
            raise ValueError(ambiguous_mark(predictor.name, cell))
        return next(iter(marks_in_file), ".")
    mark = predictor.notation.decimal
    if not mark:  # Training showed none, so take the reading that is nearer to its numbers.
        mark = min(readings, key=lambda each: _distance_outside(readings[each], predictor))
    if marks_in_file - {mark}:
        raise ValueError(ambiguous_mark(predictor.name, cell))
    return mark


def _distance_outside(number: float, predictor: Predictor) -> float:
    """How far a number is outside the training range, as a share of its own or the end's size."""
    low, high = predictor.whole_range
    nearest = float(np.clip(number, low, high))
    return abs(number - nearest) / max(abs(number), abs(nearest))


def _in_training_unit(number: float, unit: str, predictor: Predictor) -> float:
    name = quoted(predictor.name)
    if not unit:
        low, _ = predictor.whole_range
        looks_like_a_fraction = 0 < number <= 1 and number < low / 10
        if predictor.unit == "%" and looks_like_a_fraction:
            raise ValueError(
                f"Column {name} was in '%' in training, and {plain_number(number)} looks like a "
                "fraction. Write it with a percent sign."
            )
        return number

    if unit.casefold() == predictor.unit.casefold():
        return number
    if predictor.unit:
        raise ValueError(
            f"Column {name} is in {quoted(unit)}, and the model was fitted on "
            f"{quoted(predictor.unit)}."
        )

    # The cell has a unit, and the training table had bare numbers.
    if unit == "%":
        return _percentage_as_trained(number, predictor)
    if unit == "seconds":  # Times are always read in seconds.
        return number
    if _is_word_of(unit, str(predictor.name)):
        return number
    raise ValueError(
        f"Column {name} is in {quoted(unit)}, and in training it had numbers with no unit. If they "
        "were in that unit too, remove it from the cells."
    )


def _is_word_of(unit: str, heading: str) -> bool:
    """Whether a heading names the unit, as "weight_kg" names "kg" and does not name "g"."""
    letter_or_digit = r"[^\W_]"
    on_its_own = f"(?<!{letter_or_digit}){re.escape(unit)}(?!{letter_or_digit})"
    return bool(re.search(on_its_own, heading, re.IGNORECASE))


def _percentage_as_trained(number: float, predictor: Predictor) -> float:
    """45% as 45 or as 0.45, whichever the bare numbers of the training table were."""
    low, high = predictor.whole_range
    fraction = number / 100
    if high >= _SURELY_PERCENT_FROM:
        return number
    if high <= 1 and "%" not in str(predictor.name):
        return fraction

    plausible = set()
    for value in (number, fraction):
        if low / _PLAUSIBLE_FACTOR <= value <= _PLAUSIBLE_FACTOR * high:
            plausible.add(value)
    if len(plausible) != 1:
        raise ValueError(
            f"Column {quoted(predictor.name)} had bare numbers from {plain_number(low)} to "
            f"{plain_number(high)} in training, so {plain_number(number)}% may stand for "
            f"{plain_number(number)} or {plain_number(fraction)}. Write it as it was there."
        )
    return plausible.pop()
