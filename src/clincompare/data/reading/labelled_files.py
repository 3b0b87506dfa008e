"""The reader of SPSS and Stata files, which also hold labels, dates and declared gaps."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import count
from math import inf
from pathlib import Path
from typing import Any

import pandas as pd

from ..._checks import option
from ..._text import quoted
from .cells import as_text
from .grid import HEAD_CELLS, Calendar, Grid, RawTable, Row, encoding_note

# How a column is displayed. SPSS's formats are in capitals, and Stata's begin with a percent sign.
_DATE_FORMAT = re.compile(r"[AEJS]?DATE|QYR|MOYR|WKYR|YMDHMS|%-?(t[cCdwmqhb]|d)")
_TIME_FORMAT = re.compile(r"[DM]?TIME")
_CALENDARS = {
    "[A-Z]": Calendar(datetime(1582, 10, 14), timedelta(seconds=1)),  # SPSS
    "%-?t?d": Calendar(datetime(1960, 1, 1), timedelta(days=1)),  # Stata's days
    "%-?t[cC]": Calendar(datetime(1960, 1, 1), timedelta(milliseconds=1)),  # Stata's times
}


def read_labelled(path: Path, encoding: str | None) -> list[Grid]:
    """The file's one grid, whose rows are read a part at a time."""
    _, metadata = _read(path, encoding, metadataonly=True, user_missing=True)
    about = _described(metadata)
    about.encoding_note = encoding_note(path.name, encoding or metadata.file_encoding)

    def rows() -> Iterator[Row]:
        yield 0, metadata.column_names
        rows_per_part = HEAD_CELLS // max(metadata.number_columns, 1) + 1
        for n_done in count(0, rows_per_part):
            # Without `user_missing`, a value that is declared to be missing becomes NaN.
            part, _ = _read(path, encoding, row_offset=n_done, row_limit=rows_per_part)
            yield from enumerate(part.astype(object).to_numpy().tolist(), n_done + 1)
            if len(part) < rows_per_part:
                return

    def height() -> float:
        return metadata.number_rows or inf

    return [Grid(rows, height, about)]


def _read(path: Path, encoding: str | None, **options: Any) -> tuple[pd.DataFrame, Any]:
    """The cells and the metadata that pyreadstat gives, with its errors as refusals."""
    import pyreadstat

    reader: Any = pyreadstat.read_dta if path.suffix.lower() == ".dta" else pyreadstat.read_sav
    try:
        # Converted, durations would wrap at 24 hours and far dates overflow.
        return reader(str(path), encoding=encoding, disable_datetime_conversion=True, **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise ValueError(
            f"{path.name} cannot be read: {error}. If it is whole, but has older text, name "
            f"its encoding with {option('encoding')}."
        ) from error


def _described(metadata: Any) -> RawTable:
    """What the file says of its columns."""
    about = RawTable(pd.DataFrame(), value_labels=metadata.variable_value_labels)
    for name, words in metadata.column_names_to_labels.items():
        if as_text(words):
            about.column_labels[as_text(name)] = as_text(words)
    for name, display_format in metadata.original_variable_types.items():
        if not display_format:
            continue
        if _TIME_FORMAT.match(display_format):
            about.notes.append(f"Column {quoted(name)} holds times, and was read in seconds.")
        if _DATE_FORMAT.match(display_format):
            about.dates |= {name}
            for pattern, calendar in _CALENDARS.items():
                if re.match(pattern, display_format):
                    about.calendars[name] = calendar
    for name, ranges in metadata.missing_ranges.items():
        about.missing_ranges[name] = [[ends["lo"], ends["hi"]] for ends in ranges]
    return about
