"""Columns of a new file that are copied beside its risks, as the user knows them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import time
from typing import Any

import pandas as pd

from ...data.reading.cells import Percent, as_text
from ...data.reading.columns import Columns
from ...data.reading.grid import Calendar, RawTable

# A number that a spreadsheet would write back as it stands.
_PLAIN_NUMBER = re.compile(
    r"""
    (?=.{1,15}$)                      # Not a long id, whose last digits it would lose
    ( 0 | -?[1-9]\d*                  # Not 007
    | -?(0|[1-9]\d*)\.\d?[1-9]        # Not 1.50, nor 1.234, which may be thousands
    )
    """,
    re.ASCII | re.VERBOSE,
)


def kept_columns(raw: RawTable, names: Sequence[str]) -> pd.DataFrame:
    """The columns of those names, with labels for codes, and with ids such as 007 unchanged.

    Returns
    -------
    DataFrame
        It has the index of `raw.cells`, and each name as the file spells it.
    """
    table = Columns(raw, warns=False)
    headings = [as_text(heading) for heading in raw.cells.columns]
    kept = {}
    for asked_for in names:
        name = table.find(asked_for)
        is_filled = table[name].notna()
        cells = raw.cells.iloc[:, headings.index(name)][is_filled]  # Not the tidied ones.

        labels = table.labels_of(name)
        calendar = raw.calendars.get(name)
        values = [_as_displayed(labels.get(cell, cell), calendar) for cell in cells]
        is_text_file = bool(raw.delimiter)
        if is_text_file and all(_PLAIN_NUMBER.fullmatch(text) for text in values):
            values = [_whole_as_int(float(text)) for text in values]
        kept[name] = pd.Series(values, cells.index, dtype=object)
    return pd.DataFrame(kept, raw.cells.index)


def _as_displayed(cell: Any, calendar: Calendar | None) -> Any:
    """A percentage with its sign, and a date as a date."""
    if isinstance(cell, Percent):
        return f"{as_text(cell.shown)}%"
    if calendar and not isinstance(cell, str):
        with suppress(OverflowError):  # A date that no calendar has stays a number.
            moment = calendar.origin + cell * calendar.step
            is_midnight = moment.time() == time()
            return moment.date() if is_midnight else moment
    return _whole_as_int(cell)


def _whole_as_int(cell: Any) -> Any:
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    return cell
