"""Notes on predictors that were read as they stand, and may mean something else."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from ..._checks import listing, option
from ..._text import counted, quoted
from ..study import MOST_PREDICTORS
from .cells import QUANTITY, as_text
from .identifiers import FEW_VALUES, FIVE_DIGITS, are_unrounded, are_whole

UNITS_ADVICE = "If it is a measurement, write all of it in one unit, and without signs."

_GAP_CODE = re.compile(r"-?(9+[78]?|9{2,}\.9+|8{2,}|7{2,})|-[178]")  # 999, 98, 99.9, -88, -1
_LONG_GAP_CODES = (99, 999, 9999, 99999)
_SPREADSHEET_ERROR = re.compile(r"#[^\s#]+[!?]|Err:\d+")
_MOST_GAP_CODES = 3  # At each end of a column's values, such as 97, 98 and 99.
_MOST_STEPS_OF_A_SCALE = 4  # With units, such as doses of "5 mg" and "1 g".


def worth_doubting(X: pd.DataFrame) -> list[str]:
    """The columns to look at: all, or in a wide table those that are likely to have a fault.

    Those are its categories, and the numbers that end in a long code for a gap, such as 999.
    """
    if X.shape[1] <= MOST_PREDICTORS:
        return list(X)
    numbers = X.select_dtypes("number")
    has_code = numbers.min().abs().isin(_LONG_GAP_CODES) | numbers.max().isin(_LONG_GAP_CODES)
    return [name for name in X if has_code.get(name, True)]


def doubts(name: str, x: pd.Series, labels: Mapping[Any, str]) -> Iterator[str]:
    """What to tell the user about one predictor. `labels` are an SPSS or Stata file's."""
    if x.dtype == "category":
        return _doubts_of_categories(name, x)
    return _doubts_of_numbers(name, x, labels)


def _doubts_of_categories(name: str, x: pd.Series) -> Iterator[str]:
    if has_mixed_units(x):
        yield f"{mixed_units(name)}, and was read as categories. {UNITS_ADVICE}"
    errors = []
    for level in x.cat.categories:
        if _SPREADSHEET_ERROR.fullmatch(level):
            errors.append(level)
    if errors:
        yield (
            f"In {quoted(name)}, the spreadsheet's error {listing(errors)} was read as a "
            f"category. If it is a gap, say so with {option('missing')}."
        )


def _doubts_of_numbers(name: str, x: pd.Series, labels: Mapping[Any, str]) -> Iterator[str]:
    for code in _likely_gap_codes(x, labels):
        value = as_text(code)
        setting = quoted(f"{name}={value}")
        if code in labels:
            value += f", labelled {quoted(labels[code])},"
        rows = counted((x == code).sum(), "row")
        yield (
            f"In {quoted(name)}, {value} is far from the other values, and was used as a number in "
            f"{rows}. If it stands for a gap, give {setting} to {option('missing')}."
        )
    if could_be_serial(x):
        yield (
            f"Column {quoted(name)} holds long whole numbers that seldom repeat. If they are ids "
            f"or dates, leave it out with {option('drop')}."
        )


def _likely_gap_codes(x: pd.Series, labels: Mapping[Any, str]) -> list[float]:
    """Values such as 999 or -99, and labelled ones, that lie well outside the rest."""
    values = pd.Series(x.dropna().unique()).sort_values()
    extremes = {*values.head(_MOST_GAP_CODES), *values.tail(_MOST_GAP_CODES)}
    suspects = []
    for value in sorted(extremes):
        if value in labels or _GAP_CODE.fullmatch(as_text(value)):
            suspects.append(value)

    codes = []
    for suspect in suspects:
        # Neither 998 nor 9999 may hide that 999 is far out, but a 9 may be a true value.
        is_fellow_code = values.isin(suspects) & (values.abs() >= abs(suspect) / 2)
        if _is_far_from(suspect, values[~is_fellow_code]):
            codes.append(suspect)
    return codes


def _is_far_from(value: float, rest: pd.Series) -> bool:
    """Whether it is over half their range away from the `rest`, or is alone in being negative."""
    if len(rest) < 2:
        return False
    low = rest.min()
    high = rest.max()
    distance = max(value - high, low - value)
    return distance > (high - low) / 2 or (value < -1 and low >= 0)


def could_be_serial(x: pd.Series) -> bool:
    """Whether a column of numbers would pass for ids or dates, though also for counts."""
    known = x.dropna()
    are_long = known.quantile(0.25) >= FIVE_DIGITS and known.min() > 0 and are_whole(known)
    seldom_repeat = known.nunique() > max(FEW_VALUES, len(known) / 5)
    return bool(are_long and seldom_repeat and are_unrounded(known))


def mixed_units(name: str) -> str:
    """The start of a sentence on a column that `has_mixed_units`."""
    return f"Column {quoted(name)} holds numbers with different units or signs beside them"


def has_mixed_units(cells: pd.Series) -> bool:
    """Whether most of a column's values are quantities, and more of them than a scale has."""
    values = cells.dropna().unique()
    n_quantities = 0
    numbers = set()
    units = set()
    for value in values:
        parts = QUANTITY.fullmatch(as_text(value).lstrip("<>≤≥=~ "))
        if parts:
            n_quantities += 1
            numbers.add(parts["number"])
            units.add(parts["unit"])
    return n_quantities > len(values) / 2 and len(numbers) > max(_MOST_STEPS_OF_A_SCALE, len(units))
