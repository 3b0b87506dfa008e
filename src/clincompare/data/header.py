"""Find the table in a file: its sheet or delimiter, and its header. A column's name shows them."""

from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from .._checks import listing, require_known
from .cells import label_key, option
from .files import READERS, WORKBOOK, Grid, RawTable, Rows


def read_file(path: Path, outcome: str, sheet: str | int | None, encoding: str | None) -> RawTable:
    """Read a file by its ending. The outcome's name helps to find the header and the sheet."""
    suffix = path.suffix.lower()
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {str(path)!r}.")
    require_known("file type", suffix, READERS)
    if path.stat().st_size == 0:
        raise ValueError(f"{path.name} is empty.")
    if sheet is not None and suffix not in WORKBOOK:
        raise ValueError(f"{path.name} has no sheets, so leave out {option('sheet')}.")
    grids = READERS[suffix](path, encoding)
    if isinstance(grids, RawTable):
        return grids
    headers = {grid: _lines_naming(outcome, grid.rows) for grid in grids}
    likely = [grid for grid in grids if headers[grid]]
    if suffix not in WORKBOOK:
        grid, source = max(likely or grids, key=lambda g: _regularity(g.rows)), path.name
    elif sheet is None and len(likely) > 1:
        raise ValueError(
            f"Sheets {listing(g.sheet for g in likely)} all have a column {outcome!r}. "
            f"Choose one with {option('sheet')}."
        )
    else:
        grid = (
            max(likely or grids, key=lambda g: len(g.rows))
            if sheet is None
            else _sheet(grids, sheet)
        )
        source = f"Sheet {grid.sheet!r} of {path.name}"
    if grid.fault:
        raise ValueError(f"{source}: {grid.fault}")
    table = _below_header(grid.rows, headers[grid], source)
    table.delimiter = grid.delimiter
    if grid.sheet and len(grids) > 1:
        table.notes.append(f"Of {len(grids)} sheets, {grid.sheet!r} was read.")
    return table


def _sheet(grids: list[Grid], sheet: str | int) -> Grid:
    if isinstance(sheet, int) and 0 <= sheet < len(grids):
        return grids[sheet]
    require_known("sheet", sheet, [grid.sheet for grid in grids])
    return next(grid for grid in grids if grid.sheet == sheet)


def _n_filled(row: list[Any]) -> int:
    return sum(bool(str(cell).strip()) for cell in row)


def _lines_naming(column: str, rows: Rows) -> list[int]:
    """Among the first lines, those that could be a header with this column."""
    first = islice((line for line, row in rows.items() if _n_filled(row)), 50)
    wide = (line for line in first if _n_filled(rows[line]) > 1)
    return [line for line in wide if label_key(column) in map(label_key, rows[line])]


def _regularity(rows: Rows) -> int:
    """The right delimiter gives many rows of one width."""
    first = [row for row in rows.values() if any(row)][:50]
    return max(Counter(len(row) for row in first if len(row) > 1).values(), default=0)


def _below_header(rows: Rows, naming: list[int], source: str) -> RawTable:
    rows = {line: row for line, row in rows.items() if _n_filled(row)}
    if not rows:
        raise ValueError(f"{source} is empty.")
    first = list(rows)[:50]
    widest = max(_n_filled(rows[line]) for line in first)
    wide = [line for line in first if 2 * _n_filled(rows[line]) > widest]
    top = max(naming, key=lambda line: _n_filled(rows[line])) if naming else wide[0]
    header, body = rows[top], {line: row for line, row in rows.items() if line > top}
    body = {line: row for line, row in body.items() if row != header}
    if not body:
        raise ValueError(f"{source} has a header ({listing(header)}) but no rows.")
    notes = []
    if top != first[0]:
        notes.append(f"The header is on line {top}; the text above it was skipped.")
    overflowing = [line for line, row in body.items() if _n_filled(row[len(header) :])]
    if overflowing and _has_row_names(body, len(header)):
        header = ["", *header]
    elif overflowing:
        line = overflowing[0]
        raise ValueError(
            f"Line {line} of {source} has {len(body[line])} cells, and the header {len(header)}. "
            "A value that holds the delimiter needs quotation marks."
        )
    short = [line for line, row in body.items() if len(row) < len(header)]
    if short:
        notes.append(
            f"Lines that end early: {len(short)} (first: {short[0]}). The rest is read as missing."
        )
    padded = [(row + [""] * len(header))[: len(header)] for row in body.values()]
    return RawTable(pd.DataFrame(padded, list(body), header, dtype=object), notes=notes)


def _has_row_names(body: Rows, width: int) -> bool:
    """R's write.table numbers every row and gives that column no heading."""
    names = [str(row[0]) for row in body.values() if len(row) == width + 1]
    numbers = [int(name) for name in names if name.isdecimal()]
    return len(numbers) == len(body) and numbers == sorted(set(numbers))
