"""The sheets of a workbook as on the screen, with merged cells, errors and percentages."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineWorkbook, SheetTypeEnum

from ..._text import counted
from .grid import Grid, RawTable, Row
from .sheet_xml import restore_cells

# What calamine reads as an empty cell in the formats where nothing else can look it up.
_READ_AS_EMPTY = {
    ".xls": "An error",
    ".ods": "An error, or any but the first of some merged cells,",
}


def read_workbook(path: Path, encoding: str | None) -> list[Grid]:
    """A grid for each sheet, which is loaded when it is first looked at.

    A workbook names its own encoding, so `encoding` is only there to fit the other readers.
    """
    with _opened(path) as book:
        sheets = book.sheets_metadata
    grids = []
    for sheet in sheets:
        if sheet.typ == SheetTypeEnum.WorkSheet:  # Others hold charts or macros.
            grids.append(_grid(path, sheet.name))
    return grids


@contextmanager
def _opened(path: Path) -> Iterator[CalamineWorkbook]:
    """The open workbook. Whatever goes wrong while it is open becomes a refusal."""
    try:
        with closing(CalamineWorkbook.from_path(path)) as book:
            yield book
    except Exception as error:
        raise ValueError(f"{path.name} cannot be read as a workbook: {error}") from error


def _grid(path: Path, name: str) -> Grid:
    about = RawTable(pd.DataFrame())

    @cache
    def cells() -> list[list[Any]]:
        return _load_sheet(path, name, about.notes)

    def rows() -> Iterator[Row]:
        return enumerate(cells(), 1)

    def height() -> int:
        return len(cells())

    return Grid(rows, height, about, name)


def _load_sheet(path: Path, name: str, notes: list[str]) -> list[list[Any]]:
    """A sheet's rows. What the user should know of them is added to `notes`."""
    read_as_empty = _READ_AS_EMPTY.get(path.suffix.lower())
    with _opened(path) as book:
        sheet = book.get_sheet_by_name(name)
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
        merged_blocks = sheet.merged_cell_ranges
        if not read_as_empty:
            restore_cells(path, name, rows)

    if merged_blocks:
        for first_cell, last_cell in merged_blocks:
            _fill_block(rows, first_cell, last_cell)
        blocks = counted(len(merged_blocks), "block")
        notes.append(f"In {blocks} of merged cells, each cell has its block's value.")
    if read_as_empty and any("" in row for row in rows):
        notes.append(
            f"{read_as_empty} counts as a gap in this format. Saved as .xlsx, they can be told "
            "apart."
        )
    return rows


def _fill_block(rows: list[list[Any]], first: tuple[int, int], last: tuple[int, int]) -> None:
    """Copy a merged block's first cell to its others. It may reach beyond the filled cells."""
    top, left = first
    bottom, right = last
    for row in rows[top : bottom + 1]:
        for column in range(left, min(right + 1, len(row))):
            row[column] = rows[top][left]
