"""What the readers of files give: cells as the file has them, before they mean anything."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from itertools import islice
from typing import Any

import pandas as pd

from .cells import as_text

Row = tuple[int, list[Any]]  # with the line or row number that the user sees
Rows = dict[int, list[Any]]
HEAD_ROWS, HEAD_CELLS = 50, 500_000


@dataclass
class RawTable:
    """Named columns of cells. The index is the line or row number that the user sees."""

    cells: pd.DataFrame
    value_labels: dict[str, dict[Any, str]] = field(default_factory=dict)
    delimiter: str | None = None
    notes: list[str] = field(default_factory=list)
    name: str = "study"
    dates: frozenset[str] = frozenset()  # Columns of numbers that the file declares to be dates.
    encoding_note: str = ""  # Added to a refusal, since garbled names may be its cause.
    # For each column, the lowest and highest value of each range that is declared to be missing.
    missing_ranges: dict[str, list[list[Any]]] = field(default_factory=dict)
    # For a column of `dates`, the day from which it counts, and its step.
    calendars: dict[str, tuple[datetime, timedelta]] = field(default_factory=dict)
    empty_rows: tuple[int, ...] = ()  # Among new patients; they are not in `cells`.


@dataclass(eq=False)
class Grid:
    """One way to read a file, with its header still to be found: a sheet, or a delimiter."""

    read: Callable[[], Iterable[Row]]
    height: Callable[[], float]  # At least the number of rows.
    about: RawTable  # All but the cells.
    sheet: str | None = None

    def rows(self) -> Iterator[Row]:
        """The rows that hold something, one at a time, so that a huge file need not be kept."""
        return ((line, row) for line, row in self.read() if any(map(as_text, row)))

    @cached_property
    def head(self) -> Rows:
        """The first rows, up to any fault: a wrong delimiter may cause one."""
        found: Rows = {}
        with suppress(ValueError):
            for line, row in first_rows(self.rows(), HEAD_ROWS):
                found[line] = row
        return found


def first_rows(rows: Iterable[Row], most: int) -> Iterator[Row]:
    """The first rows; fewer if they are very long."""
    n_cells = 0
    for place, (line, row) in enumerate(islice(rows, most)):
        if (n_cells := n_cells + len(row)) > HEAD_CELLS and place > 2:
            return
        yield line, row
