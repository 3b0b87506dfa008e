"""Find the table in a file: its sheet or delimiter, and its header. A column's name shows them."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from encodings import search_function
from pathlib import Path
from typing import Any

import pandas as pd

from ..._checks import listing, option, require_known
from ..._text import quoted
from .body import is_remark, table_rows
from .cells import DATE, as_text, is_number, label_key
from .files import READERS, WORKBOOK
from .grid import Grid, RawTable, Rows

SizeCheck = Callable[[Grid, list[Any], int], None]  # Given the header and its last line.


def read_file(
    path: Path,
    outcome: str,
    sheet: str | int | None,
    encoding: str | None,
    check_size: SizeCheck | None = None,
    keep_remarks: bool = False,
) -> RawTable:
    """Read a file by its ending. The outcome's name helps to find the header and the sheet.

    New patients have no outcome to tell them from a footer, so for them remarks are kept, and any
    column's name will do.
    """
    path, suffix = path.expanduser(), path.suffix.lower()
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {quoted(str(path))}.")
    require_known("file type", suffix, READERS)
    if path.stat().st_size == 0:
        raise ValueError(f"{path.name} is empty.")
    if sheet is not None and suffix not in WORKBOOK:
        raise ValueError(f"{path.name} has no sheets, so leave out {option('sheet')}.")
    if encoding and not search_function(encoding.lower()):
        raise ValueError(f"Unknown encoding {quoted(encoding)}. Try utf-8, cp1252 or cp1250.")
    grids = READERS[suffix](path, encoding)
    if isinstance(grids, RawTable):
        return replace(grids, name=path.name)
    grid = _likeliest(grids, outcome) if sheet is None else _sheet(grids, sheet)
    source = f"Sheet {quoted(grid.sheet)} of {path.name}" if grid.sheet else path.name
    with told_of_encoding(grid.about):
        header, last, notes = _header(grid.head or dict(grid.rows()), outcome, source)
        if check_size:
            check_size(grid, header, last)
        body = {line: row for line, row in grid.rows() if line > last}
        body = {line: row for line, row in body.items() if row not in (header, grid.head[last])}
        classes = "" if keep_remarks else outcome
        cells = table_rows(header, body, classes, grid.about.delimiter, source, notes)
    if grid.sheet and len(grids) > 1:
        notes.append(f"Of {len(grids)} sheets, {quoted(grid.sheet)} was read.")
    notes = [note for note in (grid.about.encoding_note, *grid.about.notes, *notes) if note]
    empty = _empty_rows(grid, last, max(body)) if keep_remarks else ()
    return replace(grid.about, cells=cells, notes=notes, name=path.name, empty_rows=empty)


def _empty_rows(grid: Grid, header: int, last: int) -> tuple[int, ...]:
    """The empty lines between the header and the last row."""
    return tuple(line for line, row in grid.read() if header < line < last and not _filled(row))


@contextmanager
def told_of_encoding(table: RawTable) -> Iterator[None]:
    """Add to a refusal which encoding was taken."""
    try:
        yield
    except ValueError as error:
        error.args = (f"{error} {table.encoding_note}".strip(),)
        raise


def _likeliest(grids: list[Grid], outcome: str) -> Grid:
    likely = [grid for grid in grids if _lines_naming(outcome, grid.head)]
    if grids[0].sheet is None:
        if not likely and _is_only_column(outcome, grids[0].head):
            return min(grids, key=lambda grid: _regularity(grid.head))  # Its commas are decimals.
        return max(likely or grids, key=lambda grid: _regularity(grid.head))
    if len(likely) > 1:
        raise ValueError(
            f"Sheets {listing(grid.sheet for grid in likely)} all have a column "
            f"{quoted(outcome)}. Choose one with {option('sheet')}."
        )
    return max(likely or grids, key=lambda grid: grid.height())


def _sheet(grids: list[Grid], sheet: str | int) -> Grid:
    if isinstance(sheet, int) and 0 <= sheet < len(grids):
        return grids[sheet]
    require_known("sheet", sheet, [grid.sheet for grid in grids])
    return next(grid for grid in grids if grid.sheet == sheet)


def _filled(row: list[Any]) -> list[str]:
    return [text for text in map(as_text, row) if text]


def _lines_naming(column: str, head: Rows) -> list[int]:
    """The lines that could be a header with this column."""
    key, wide = label_key(column), (line for line in head if len(_filled(head[line])) > 1)
    return [line for line in wide if key in map(label_key, head[line])]


def _is_only_column(column: str, head: Rows) -> bool:
    first_row = next(iter(head.values()), [])
    return list(map(label_key, first_row)) == [label_key(column)]


def _regularity(head: Rows) -> int:
    """The right delimiter gives many rows of one width."""
    return max(Counter(len(row) for row in head.values() if len(row) > 1).values(), default=0)


def _header(head: Rows, outcome: str, source: str) -> tuple[list[Any], int, list[str]]:
    """The columns' names, the last line that they take, and notes."""
    if not head:
        raise ValueError(f"{source} is empty.")
    naming = _lines_naming(outcome, head)
    if naming:
        line = max(naming, key=lambda n: len(_filled(head[n])))
    else:
        line = _guess(head, outcome, source)
    header, above, below = head[line], head.get(line - 1, []), head.get(line + 1, [])
    first, last, notes = line, line, []
    if below and _completes(below, header) and is_remark(line + 1, head, header, outcome):
        header, last = _joined(header, below), line + 1
    elif _completes(above, header) and len(set(_filled(above))) > 1 and len(above) <= len(header):
        header, first = _joined(above, header), line - 1
    if first != min(head):
        notes.append(f"The header is on line {first}; the text above it was skipped.")
    if first != last:
        notes.append(f"Lines {first} and {last} were read together as the header.")
    return header, last, notes


def _guess(head: Rows, column: str, source: str) -> int:
    """The first wide line, whose names a refusal can list, unless they are a patient's values."""
    widest = max(len(_filled(row)) for row in head.values())
    line = next(line for line, row in head.items() if 2 * len(_filled(row)) > widest)
    cells = _filled(head[line])
    if any("\0" in cell for cell in cells):
        raise ValueError(
            f"{source} is not plain text. If it is, name its encoding with {option('encoding')}."
        )
    if 4 * sum(is_number(cell) or bool(DATE.fullmatch(cell)) for cell in cells) >= len(cells):
        raise ValueError(
            f"No line of {source} has the name {quoted(column)}, and line {line} holds values. "
            "The table needs a header that names its columns."
        )
    return line


def _completes(other: list[Any], header: list[Any]) -> bool:
    """Whether a line names a column that the header leaves blank or names twice."""
    names = Counter(map(as_text, header))
    pairs = zip(map(as_text, header), map(as_text, other), strict=False)
    return any(extra not in ("", name) and (not name or names[name] > 1) for name, extra in pairs)


def _joined(upper: list[Any], lower: list[Any]) -> list[str]:
    """The lower line's names, or else the upper's; both where a name would occur twice."""
    lines = pd.DataFrame([list(map(as_text, row)) for row in (upper, lower)]).T.fillna("")
    names = lines[1].where(lines[1] != "", lines[0])
    groups = lines[0].mask(lines[0] == "").ffill().fillna("")
    twice = names.duplicated(keep=False) & (lines[1] != "")
    return list(names.mask(twice, (groups + " " + names).str.strip()))
