"""Whole columns as numbers: their common unit, and which mark is for decimals."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd

from ..._checks import option
from ..._text import quoted
from .cells import DECIMAL_MARKS, read_number, shown, split_unit

_MOST_STRAY_CELLS_SHOWN = 5


class NumericColumn(NamedTuple):
    """A column as floats, and its decimal mark, which is empty if the table shows none."""

    numbers: pd.Series
    decimal: str


def without_unit(cells: pd.Series) -> tuple[pd.Series, str]:
    """The bare numbers and their unit, if every cell has the same one; otherwise no change."""
    bare_numbers = {}
    common_unit = ""
    for cell in cells.dropna():
        bare, unit = split_unit(cell)
        if not unit:
            return cells, ""
        if common_unit and unit.casefold() != common_unit.casefold():
            return cells, ""
        bare_numbers[cell] = bare
        common_unit = unit
    return cells.map(bare_numbers.get, na_action="ignore"), common_unit


def as_numbers(cells: pd.Series, decimal: str) -> pd.Series:
    """The cells, which are text or numbers, as floats; NaN where one is not a number."""
    known = cells.dropna()
    if len(known) > 0 and all(_has_percent_sign(cell) for cell in known):
        known = known.map(lambda cell: cell.removesuffix("%").rstrip())
    numbers = {cell: read_number(cell, decimal) for cell in known.unique()}
    return known.map(numbers).astype(float).reindex(cells.index)


def _has_percent_sign(cell: Any) -> bool:
    return isinstance(cell, str) and cell.endswith("%")


def is_numeric(cells: pd.Series) -> bool:
    """Whether at least half of the cells, or of the distinct values, are numbers."""
    known = cells.dropna()
    readable = as_numbers(known, ".").notna() | as_numbers(known, ",").notna()
    share_of_cells = readable.mean()
    share_of_values = readable[~known.duplicated()].mean()
    return bool(max(share_of_cells, share_of_values) >= 0.5)


def has_number_type(x: pd.Series) -> bool:
    """Whether a finished column holds integers or floats, and not categories or truth values."""
    return x.dtype.kind in "iuf"


def require_decimal_mark(decimal: str | None) -> None:
    """Refuse anything but a point, a comma or nothing."""
    if decimal is not None and decimal not in DECIMAL_MARKS:
        raise ValueError(f"The decimal mark must be '.' or ',', not {decimal!r}.")


def read_numeric_columns(
    columns: dict[str, pd.Series], decimal: str | None, delimiter: str | None, advice: str = ""
) -> dict[str, NumericColumn]:
    """Read columns as numbers. One that could be read both ways follows the others in the file.

    Parameters
    ----------
    columns : dict of Series
        The cells of every numeric column of one table, without units.
    decimal : str or None
        The decimal mark, if the user named it.
    delimiter : str or None
        A text file's delimiter. Semicolons make a point doubtful.
    advice : str
        What to do about a cell that is no number, if the columns are not predictors.

    Raises
    ------
    ValueError
        If a cell is no number, or nothing shows whether a mark is for decimals or thousands.
    """
    require_decimal_mark(decimal)
    marks_to_try = [decimal] if decimal else DECIMAL_MARKS
    readings = {}
    marks_in_file: set[str] = set()
    for name, cells in columns.items():
        readings[name] = _complete_readings(name, cells, marks_to_try, advice)
        if len(readings[name]) == 1:
            marks_in_file.update(readings[name])

    found = {}
    for name, by_mark in readings.items():
        if len(by_mark) == 1:
            (mark,) = by_mark
        elif len(marks_in_file) == 1:
            (mark,) = marks_in_file
        elif by_mark["."].equals(by_mark[","]):
            mark = ""
        else:
            # A point is taken to be for decimals, unless something speaks for a comma.
            is_ambiguous = (by_mark["."] - by_mark[","]).abs() > 0
            example = columns[name][is_ambiguous].iloc[0]
            if marks_in_file or "," in example or delimiter == ";":
                raise ValueError(ambiguous_mark(name, example))
            mark = "."
        found[name] = NumericColumn(by_mark[mark or "."], mark)
    return found


def _complete_readings(
    name: str, cells: pd.Series, marks: Sequence[str], advice: str
) -> dict[str, pd.Series]:
    """The column's numbers by each mark with which every cell is one; a refusal if none is."""
    complete = {}
    failures = []
    for mark in marks:
        numbers = as_numbers(cells, mark)
        unread = cells[cells.notna() & numbers.isna()]
        if unread.empty:
            complete[mark] = numbers
        else:
            failures.append(unread)
    if not complete:
        fewest = min(failures, key=len)
        if advice:
            raise ValueError(
                f"Column {quoted(name)} must be numbers, and holds {stray_cells(fewest)}. {advice}"
            )
        raise ValueError(
            f"Column {quoted(name)} is mostly numbers but also holds {stray_cells(fewest)}. "
            f"Correct the cells, name a code for a gap with {option('missing')}, or use "
            f"{option('categories')} or {option('drop')}."
        )
    return complete


def ambiguous_mark(name: Any, example: str) -> str:
    """What to say of a cell such as 1,234."""
    return (
        f"In column {quoted(name)}, the mark in {quoted(example)} may be for decimals or for "
        f"thousands. Give the decimal mark with {option('decimal')}."
    )


def stray_cells(cells: pd.Series) -> str:
    """The first few cells that should be numbers and are not, with their rows."""
    examples = []
    for row, cell in cells.drop_duplicates().head(_MOST_STRAY_CELLS_SHOWN).items():
        examples.append(f"{shown(cell)} (row {row})")
    return ", ".join(examples)
