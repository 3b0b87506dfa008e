"""Columns of a new file that are copied beside its risks, as the user knows them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, time, timedelta
from typing import Any

import pandas as pd

from ...data.reading.cells import Percent, as_text
from ...data.reading.columns import Columns
from ...data.reading.grid import RawTable

# A number that a spreadsheet would write back as it stands: not 007, 1.50, 1.500 or a long id.
_PLAIN_NUMBER = re.compile(r"(?=.{1,15}$)(0|-?[1-9]\d*|-?(0|[1-9]\d*)\.\d?[1-9])", re.ASCII)


def kept_columns(raw: RawTable, names: Sequence[str]) -> pd.DataFrame:
    """The columns of those names, with labels for codes, and with ids such as 007 unchanged."""
    table, kept = Columns(raw, warns=False), {}
    headings = list(map(as_text, raw.cells.columns))
    for name in map(table.find, names):
        is_filled = table[name].notna()
        cells = raw.cells.iloc[:, headings.index(name)][is_filled]
        labels, calendar = table.labels_of(name), raw.calendars.get(name)
        values = [_as_known(labels.get(cell, cell), calendar) for cell in cells]
        if raw.delimiter and all(map(_PLAIN_NUMBER.fullmatch, values)):
            values = [_as_known(float(text), None) for text in values]
        kept[name] = pd.Series(values, cells.index, dtype=object)
    return pd.DataFrame(kept, raw.cells.index)


def _as_known(cell: Any, calendar: tuple[datetime, timedelta] | None) -> Any:
    if isinstance(cell, Percent):
        return f"{as_text(cell.shown)}%"
    if calendar and not isinstance(cell, str):
        with suppress(OverflowError):  # A date that no calendar has stays a number.
            moment = calendar[0] + cell * calendar[1]
            return moment.date() if moment.time() == time() else moment
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
