"""Columns of dates as numbers of days. The order of day and month is never guessed."""

import re
from datetime import datetime, timedelta

import pandas as pd

from ..._text import quoted
from .cells import as_text
from .columns import Columns, named_rows
from .numeric_columns import as_numbers

_ORIGIN = datetime(1899, 12, 30)  # A spreadsheet's day 0.
_LAST_SERIAL_DAY = 100_000  # A larger number is written as 20240229.
_TIME_OF_DAY = re.compile(r"[ T:]\d\d?:\d\d.*")
_SEPARATOR = re.compile(r"[-/., ]+")
# For a date whose separators have become hyphens.
_UNAMBIGUOUS = (
    "%Y-%m-%d",
    "%Y%m%d",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%d%b%Y",
    "%d%b%y",
    "%d-%B-%Y",
    "%b-%d-%Y",
    "%B-%d-%Y",
)
_DAY_FIRST = ("%d-%m-%Y", "%d-%m-%y")
_MONTH_FIRST = ("%m-%d-%Y", "%m-%d-%y")


def days_between(table: Columns, start: str, end: str) -> pd.Series:
    """The whole days from one column's date to another's, which have no gaps.

    Raises
    ------
    ValueError
        If a cell is no date, or nothing in either column shows whether the day comes first.
    """
    readings = []
    unread = []
    for order in _possible_orders(table, [start, end]):
        days = pd.DataFrame({name: _as_days(table, name, order) for name in (start, end)})
        if days.notna().all(axis=None):
            readings.append(days[end] - days[start])
        else:
            unread.append(days.isna())
    if not readings:
        fewest = min(unread, key=lambda is_unread: is_unread.sum(axis=None))
        name = fewest.any().idxmax()
        raise ValueError(
            f"Column {quoted(name)} has no date, or one unlike the others, in "
            f"{named_rows(fewest.index[fewest[name]])}. Write all alike, such as 2024-02-29."
        )
    if not readings[0].equals(readings[-1]):
        raise ValueError(
            f"In {quoted(start)} and {quoted(end)}, either the day or the month may come first. "
            "Write the dates with the year first, such as 2024-02-29."
        )
    return readings[0]


def _possible_orders(table: Columns, names: list[str]) -> list[tuple[str, ...]]:
    """Only those who put the day first write a date with points."""
    for name in names:
        if table[name].map(as_text).str.match(r"\d\d?\. ?\d\d?\.").any():
            return [_DAY_FIRST]
    return [_DAY_FIRST, _MONTH_FIRST]


def _as_days(table: Columns, name: str, order: tuple[str, ...]) -> pd.Series:
    """Each cell's day, counted as a spreadsheet does; NaN where it is not of the usual layout.

    A column has one layout: a spreadsheet that converts only some cells has swapped day and month.
    """
    cells = table[name]
    one_day = timedelta(days=1)
    if name in table.calendars:
        origin, step = table.calendars[name]
        return (cells.astype(float) // (one_day / step)) + (origin - _ORIGIN).days

    numbers = as_numbers(cells, ".")
    by_layout = [numbers.where(numbers < _LAST_SERIAL_DAY) // 1]
    text = cells.map(as_text).str.replace(_TIME_OF_DAY, "", regex=True)
    text = text.str.replace(_SEPARATOR, "-", regex=True)
    for layout in (*_UNAMBIGUOUS, *order):
        dates = pd.to_datetime(text, format=layout, errors="coerce")
        by_layout.append((dates - _ORIGIN).dt.days.astype(float))
    return max(by_layout, key=pd.Series.count)
