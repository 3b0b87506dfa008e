"""What the readers of files give: cells as the file has them, before they mean anything."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import pandas as pd

from ..._checks import option
from .cells import as_text

# Both pair a row's cells with the line or row number that the user sees.
Row = tuple[int, list[Any]]
Rows = dict[int, list[Any]]

HEAD_ROWS = 50  # The header is looked for among these.
HEAD_CELLS = 500_000  # The most that is held in memory before a table's size has been checked.
_FEWEST_HEAD_ROWS = 3


class Calendar(NamedTuple):
    """How a file writes a date as a number: as so many steps since an origin."""

    origin: datetime
    step: timedelta


@dataclass
class RawTable:
    """Named columns of cells, with what their file says about them.

    Attributes
    ----------
    cells : DataFrame
        Its index is the line or row number that the user sees.
    value_labels : dict
        For a column of an SPSS or Stata file, the label of each code.
    delimiter : str or None
        A text file's delimiter.
    notes : list of str
        What was skipped or assumed in reading.
    name : str
        The file's name.
    dates : frozenset of str
        The columns of numbers that the file declares to be dates.
    encoding_note : str
        Which encoding was taken. It is added to a refusal, since garbled names may be its cause.
    missing_ranges : dict
        For a column, the lowest and highest value of each range that is declared to be missing.
    calendars : dict
        For a column of `dates`, what its numbers count.
    empty_rows : tuple of int
        The empty lines among new patients. They are not in `cells`.
    column_labels : dict
        For a column of an SPSS or Stata file, its name in words.
    """

    cells: pd.DataFrame
    value_labels: dict[str, dict[Any, str]] = field(default_factory=dict)
    delimiter: str | None = None
    notes: list[str] = field(default_factory=list)
    name: str = "study"
    dates: frozenset[str] = frozenset()
    encoding_note: str = ""
    missing_ranges: dict[str, list[list[Any]]] = field(default_factory=dict)
    calendars: dict[str, Calendar] = field(default_factory=dict)
    empty_rows: tuple[int, ...] = ()
    column_labels: dict[str, str] = field(default_factory=dict)


@dataclass(eq=False)
class Grid:
    """One way to read a file, with its header still to be found: a sheet, or a delimiter.

    Attributes
    ----------
    read : callable
        Gives each line's number and its list of cells, from the start, whenever it is called.
    height : callable
        Gives a number that is at least that of the rows.
    about : RawTable
        All that is known of the table but its cells.
    sheet : str or None
        The sheet's name, in a workbook.
    """

    read: Callable[[], Iterable[Row]]
    height: Callable[[], float]
    about: RawTable
    sheet: str | None = None

    def rows(self) -> Iterator[Row]:
        """The rows that hold something, one at a time, so that a huge file need not be kept."""
        for line, row in self.read():
            if holds_something(row):
                yield line, row

    @cached_property
    def head(self) -> Rows:
        """The first rows, up to any fault: a wrong delimiter may cause one."""
        found: Rows = {}
        with suppress(ValueError):
            for line, row in first_rows(self.rows(), HEAD_ROWS):
                found[line] = row
        return found


def holds_something(cells: Iterable[Any]) -> bool:
    """Whether any of the cells is more than a gap or spaces."""
    return any(as_text(cell) for cell in cells)


def first_rows(rows: Iterable[Row], most: int) -> Iterator[Row]:
    """The first rows; fewer than `most` if they are very long."""
    n_cells = 0
    for n_given, (line, row) in enumerate(islice(rows, most)):
        n_cells += len(row)
        if n_cells > HEAD_CELLS and n_given >= _FEWEST_HEAD_ROWS:
            return
        yield line, row


def encoding_note(file_name: str, encoding: str | None) -> str:
    """What to tell the user about the encoding that a file was read in; nothing for UTF-8."""
    if not encoding or encoding.lower() == "utf-8":
        return ""
    return (
        f"{file_name} is not UTF-8, and was read as {encoding}. If its letters look wrong, name "
        f"its encoding with {option('encoding')}."
    )
