"""The sheets of a workbook as on the screen, with merged cells, errors and percentages."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineWorkbook, SheetTypeEnum

from ..._text import counted
from .grid import Grid, RawTable
from .sheet_xml import restore_cells, sheet_parts  # noqa: F401 (released)

# What calamine reads as an empty cell in the formats where nothing else can look it up.
UNSEEN = {".xls": "An error", ".ods": "An error, or any but the first of some merged cells,"}


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise ValueError(f"{path.name} cannot be read as a workbook: {error}") from error


def read_workbook(path: Path, encoding: str | None) -> list[Grid]:
    """A grid for each sheet, which is loaded when it is first looked at."""
    with _refusing(path), closing(CalamineWorkbook.from_path(path)) as book:
        names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    return [_grid(path, name) for name in names]


def _grid(path: Path, name: str) -> Grid:
    about = RawTable(pd.DataFrame())

    @cache
    def cells() -> list[list[Any]]:
        with _refusing(path), closing(CalamineWorkbook.from_path(path)) as book:
            sheet = book.get_sheet_by_name(name)
            rows, merged = sheet.to_python(skip_empty_area=False), sheet.merged_cell_ranges
            if path.suffix.lower() not in UNSEEN:
                restore_cells(path, name, rows)
        for (top, left), (bottom, right) in merged or []:
            down, across = range(len(rows))[top : bottom + 1], range(len(rows[0]) if rows else 0)
            for row, column in product(down, across[left : right + 1]):
                rows[row][column] = rows[top][left]
        if merged:
            blocks = counted(len(merged), "block")
            about.notes.append(f"In {blocks} of merged cells, each cell has its block's value.")
        if (unseen := UNSEEN.get(path.suffix.lower())) and any("" in row for row in rows):
            about.notes.append(
                f"{unseen} counts as a gap in this format. Saved as .xlsx, they can be told apart."
            )
        return rows

    return Grid(lambda: enumerate(cells(), 1), lambda: len(cells()), about, name)
