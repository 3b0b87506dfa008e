"""The readers of text files and of SPSS and Stata files, and the list of all readers."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from itertools import chain, count
from math import inf
from pathlib import Path
from typing import Any

import pandas as pd
from bs4 import UnicodeDammit

from ..._checks import option
from ..._text import quoted
from .grid import HEAD_CELLS, Grid, RawTable, Row
from .workbooks import read_workbook

TEXT = (".csv", ".tsv", ".txt")
WORKBOOK = (".xlsx", ".xlsm", ".xls", ".ods")
LABELLED = (".sav", ".zsav", ".dta")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_DATE_FORMAT = re.compile(r"[AEJS]?DATE|QYR|MOYR|WKYR|YMDHMS|%-?(t[cCdwmqhb]|d)")  # SPSS's, Stata's
_TIME_FORMAT = re.compile(r"[DM]?TIME")
_CALENDARS = {  # SPSS's formats, Stata's days, and Stata's times
    "[A-Z]": (datetime(1582, 10, 14), timedelta(seconds=1)),
    "%-?t?d": (datetime(1960, 1, 1), timedelta(days=1)),
    "%-?t[cC]": (datetime(1960, 1, 1), timedelta(milliseconds=1)),
}


def _encoding_note(path: Path, taken: str | None) -> str:
    if (taken or "utf-8").lower() == "utf-8":
        return ""
    return (
        f"{path.name} is not UTF-8, and was read as {taken}. If its letters look wrong, name its "
        f"encoding with {option('encoding')}."
    )


def _read_text(path: Path, encoding: str | None) -> list[Grid]:
    encodings = [encoding] if encoding else ["utf-8", "windows-1252"]
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=encodings)
    text, taken = decoded.unicode_markup or "", decoded.original_encoding
    about = RawTable(pd.DataFrame(), encoding_note=_encoding_note(path, taken))
    return [
        Grid(
            partial(_parse, text, delimiter),
            lambda: max(text.count("\n"), text.count("\r")) + 1,
            replace(about, delimiter=delimiter),
        )
        for delimiter in ",;\t"
    ]


def _parse(text: str, delimiter: str) -> Iterator[Row]:
    # Two empty lines of our own: only a quotation mark that is left open swallows the last.
    lines = chain((line[0] for line in _LINE.finditer(text)), "\n\n")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    last: Row = (0, [])
    start = 1
    try:
        for row in reader:
            yield last
            last, start = (start, row), reader.line_num + 1
    except csv.Error:  # The cell has outgrown the reader's limit.
        last = (start, [""])
    if last[1]:
        raise ValueError(f"A quotation mark on line {last[0]} is never closed.")


def _read_labelled(path: Path, encoding: str | None) -> list[Grid]:
    import pyreadstat

    reader: Any = pyreadstat.read_dta if path.suffix.lower() == ".dta" else pyreadstat.read_sav

    def read(**part: Any) -> Any:
        # Converted, durations would wrap at 24 hours and far dates overflow.
        try:
            return reader(str(path), encoding=encoding, disable_datetime_conversion=True, **part)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
            raise ValueError(
                f"{path.name} cannot be read: {error}. If it is whole, but has older text, name "
                f"its encoding with {option('encoding')}."
            ) from error

    def rows() -> Iterator[Row]:
        yield 0, meta.column_names
        step = HEAD_CELLS // max(meta.number_columns, 1) + 1
        for done in count(0, step):
            cells = read(row_offset=done, row_limit=step)[0]  # Declared missing becomes NaN.
            yield from enumerate(cells.astype(object).to_numpy().tolist(), done + 1)
            if len(cells) < step:
                return

    meta = read(metadataonly=True, user_missing=True)[1]
    about = _described(meta, _encoding_note(path, encoding or meta.file_encoding))
    return [Grid(rows, lambda: meta.number_rows or inf, about)]


def _described(meta: Any, encoding_note: str) -> RawTable:
    """What an SPSS or Stata file says of its columns."""
    about = RawTable(pd.DataFrame(), meta.variable_value_labels, encoding_note=encoding_note)
    for name, written in meta.original_variable_types.items():
        if _TIME_FORMAT.match(written or ""):
            about.notes.append(f"Column {quoted(name)} holds times, and was read in seconds.")
        if _DATE_FORMAT.match(written or ""):
            about.dates |= {name}
            for pattern, calendar in _CALENDARS.items():
                if re.match(pattern, written):
                    about.calendars[name] = calendar
    for name, ranges in meta.missing_ranges.items():
        about.missing_ranges[name] = [[each["lo"], each["hi"]] for each in ranges]
    return about


# A reader gives a finished table, or the grids among which the header is to be found.
READERS: dict[str, Callable[[Path, str | None], RawTable | list[Grid]]] = {
    **dict.fromkeys(TEXT, _read_text),
    **dict.fromkeys(WORKBOOK, read_workbook),
    **dict.fromkeys(LABELLED, _read_labelled),
}
