"""The cells of a text file, a workbook, or an SPSS or Stata file, as the file has them."""

import csv
import io
from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from typing import Any

import pandas as pd

from .cells import option

TEXT = (".csv", ".tsv", ".txt")
WORKBOOK = (".xlsx", ".xlsm", ".xls", ".ods")
LABELLED = (".sav", ".zsav", ".dta")
Rows = dict[int, list[Any]]  # by line number


@dataclass
class RawTable:
    """Cells as the file has them. The index is the line or row number that the user sees."""

    cells: pd.DataFrame
    value_labels: dict[str, dict[Any, str]] = field(default_factory=dict)
    delimiter: str | None = None
    notes: list[str] = field(default_factory=list)


@dataclass(eq=False)
class Grid:
    """One way to read a file, with its header still to be found: a sheet, or a delimiter."""

    rows: Rows
    sheet: str | None = None
    delimiter: str | None = None
    fault: str | None = None


def _read_text(path: Path, encoding: str | None) -> list[Grid]:
    from charset_normalizer import from_path

    try:
        if encoding:
            text = path.read_bytes().decode(encoding)
        else:
            # Valid UTF-8 is no accident, but the library ranks by how much a table reads as prose.
            readings = from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=inf)
            text = str(max(readings, key=lambda r: "utf_8" in r.could_be_from_charset))
        if "\0" in text[:100]:
            raise UnicodeError("A header holds no null character.")
    except (LookupError, ValueError) as error:
        tried = encoding or "UTF-8, UTF-16 or Windows-1252"
        message = (
            f"{path.name} cannot be read as {tried}. Name its encoding with {option('encoding')}."
        )
        raise ValueError(message) from error
    return [_split(text.removeprefix("\ufeff"), delimiter) for delimiter in ",;\t"]


def _split(text: str, delimiter: str) -> Grid:
    lines = list(io.StringIO(text, newline=""))
    # A last line of our own shows whether a quotation mark is left open at the end.
    reader = csv.reader([*lines, "\n", "end"], delimiter=delimiter, skipinitialspace=True)
    rows, start = {}, 1
    try:
        for row in reader:
            rows[start], start = row, reader.line_num + 1
        start, last = rows.popitem()
        if last == ["end"]:
            return Grid(rows, delimiter=delimiter)
    except csv.Error:
        pass
    return Grid(rows, None, delimiter, f"a quotation mark on line {start} is never closed.")


def _read_workbook(path: Path, encoding: str | None) -> list[Grid]:
    try:
        frames = pd.read_excel(
            path, None, header=None, dtype=object, engine="calamine", na_filter=False
        )
    except Exception as error:
        raise ValueError(f"{path.name} cannot be read as a workbook: {error}") from error
    return [Grid(dict(enumerate(f.to_numpy().tolist(), 1)), name) for name, f in frames.items()]


def _read_labelled(path: Path, encoding: str | None) -> RawTable:
    import pyreadstat

    read: Any = pyreadstat.read_dta if path.suffix.lower() == ".dta" else pyreadstat.read_sav
    try:
        cells, description = read(str(path), encoding=encoding)  # Declared missing becomes NaN.
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise ValueError(f"{path.name} cannot be read: {error}") from error
    return RawTable(cells.set_axis(cells.index + 1), description.variable_value_labels)


# A reader gives a finished table, or the grids among which the header is to be found.
READERS: dict[str, Callable[[Path, str | None], RawTable | list[Grid]]] = {
    **dict.fromkeys(TEXT, _read_text),
    **dict.fromkeys(WORKBOOK, _read_workbook),
    **dict.fromkeys(LABELLED, _read_labelled),
}
