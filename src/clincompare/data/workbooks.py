"""The sheets of a workbook as they look on the screen, with merged cells and errors."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineWorkbook, SheetTypeEnum

from .._text import counted
from .grid import Grid, RawTable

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
            for row, column, error in _errors(path, name):
                rows[row][column] = error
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


def sheet_parts(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """The parts of an .xlsx file that hold its sheets."""
    return [part for part in archive.infolist() if part.filename.startswith("xl/worksheets/")]


def _errors(path: Path, sheet: str) -> Iterator[tuple[int, int, str]]:
    """Cells such as #DIV/0!, which calamine empties. openpyxl has them, at a tenth of the speed."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        if not any(b't="e"' in archive.read(part) for part in sheet_parts(archive)):
            return
    from openpyxl import load_workbook

    with (
        warnings.catch_warnings(action="ignore"),  # About styles and extensions that it skips.
        path.open("rb") as file,
    ):
        cells = load_workbook(file, read_only=True, data_only=True)[sheet]
        cells.reset_dimensions()
        found = [cell for row in cells.iter_rows() for cell in row if cell.data_type == "e"]
    yield from ((cell.row - 1, cell.column - 1, cell.value) for cell in found)
