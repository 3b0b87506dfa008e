"""Find the table in a file: its sheet or delimiter, and its header. A column's name shows them."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from encodings import search_function
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from ..._checks import listing, option, require_known
from ..._text import quoted
from .body import is_remark, table_rows
from .cells import DATE, as_text, is_number, label_key, label_keys
from .files import READERS, WORKBOOK
from .grid import Grid, RawTable, Rows, holds_something

SizeCheck = Callable[[Grid, list[Any], int], None]  # Given the header's names and its last line.
_SHARE_OF_VALUES = 0.25  # A line with this share of numbers and dates is a patient, not a header.


class Header(NamedTuple):
    """The columns' names, and the one or two lines that they take."""

    names: list[Any]
    first_line: int
    last_line: int


def read_file(
    path: Path,
    outcome: str,
    sheet: str | int | None,
    encoding: str | None,
    check_size: SizeCheck | None = None,
    keep_remarks: bool = False,
) -> RawTable:
    """Read a file by its ending, and find the table in it.

    Parameters
    ----------
    path : Path
    outcome : str
        The outcome's column. Its name shows the sheet, the delimiter and the header, and its
        classes tell patients from a row of units or a footer.
    sheet : str, int or None
        A workbook's sheet, by name or from 0.
    encoding : str or None
    check_size : callable, optional
        Called before the rows are held in memory, so that it can refuse a huge table.
    keep_remarks : bool
        For new patients, who have no outcome to tell them from a footer. No line below the header
        is then skipped, and any column's name will do for `outcome`.

    Returns
    -------
    RawTable
        Its `notes` say what was skipped or assumed.
    """
    path = path.expanduser()
    _require_readable(path, sheet, encoding)
    grids = READERS[path.suffix.lower()](path, encoding)
    if isinstance(grids, RawTable):
        return replace(grids, name=path.name)

    grid = _choose_grid(grids, outcome, sheet)
    source = f"Sheet {quoted(grid.sheet)} of {path.name}" if grid.sheet else path.name
    with told_of_encoding(grid.about):
        # A fault in the first row leaves the head empty. Reading all the rows then names it.
        head = grid.head or dict(grid.rows())
        header = _find_header(head, outcome, source)
        notes = _header_notes(header, head)
        if check_size:
            check_size(grid, header.names, header.last_line)
        body = _rows_below(header, grid)
        class_column = "" if keep_remarks else outcome
        cells = table_rows(header.names, body, class_column, grid.about.delimiter, source, notes)

    notes = [*grid.about.notes, *notes]
    if grid.about.encoding_note:
        notes.insert(0, grid.about.encoding_note)
    if grid.sheet and len(grids) > 1:
        notes.append(f"Of {len(grids)} sheets, {quoted(grid.sheet)} was read.")
    empty_rows = _empty_lines(grid, header.last_line, max(body)) if keep_remarks else ()
    return replace(grid.about, cells=cells, notes=notes, name=path.name, empty_rows=empty_rows)


@contextmanager
def told_of_encoding(table: RawTable) -> Iterator[None]:
    """Add to a refusal which encoding was taken."""
    try:
        yield
    except ValueError as error:
        error.args = (f"{error} {table.encoding_note}".strip(),)
        raise


def _require_readable(path: Path, sheet: str | int | None, encoding: str | None) -> None:
    suffix = path.suffix.lower()
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {quoted(str(path))}.")
    require_known("file type", suffix, READERS)
    if path.stat().st_size == 0:
        raise ValueError(f"{path.name} is empty.")
    if sheet is not None and suffix not in WORKBOOK:
        raise ValueError(f"{path.name} has no sheets, so leave out {option('sheet')}.")
    if encoding and not search_function(encoding.lower()):
        raise ValueError(f"Unknown encoding {quoted(encoding)}. Try utf-8, cp1252 or cp1250.")


def _choose_grid(grids: list[Grid], outcome: str, sheet: str | int | None) -> Grid:
    """The sheet that was asked for, or else the sheet or delimiter that shows the outcome."""
    if sheet is not None:
        return _sheet_asked_for(grids, sheet)
    with_outcome = []
    for grid in grids:
        if _lines_naming(outcome, grid.head):
            with_outcome.append(grid)

    is_workbook = grids[0].sheet is not None
    if is_workbook:
        if len(with_outcome) > 1:
            sheets = listing(grid.sheet for grid in with_outcome)
            raise ValueError(
                f"Sheets {sheets} all have a column {quoted(outcome)}. Choose one with "
                f"{option('sheet')}."
            )
        return max(with_outcome or grids, key=lambda grid: grid.height())

    if not with_outcome and _is_only_column(outcome, grids[0].head):
        return min(grids, key=_regularity)  # Its commas are decimal marks.
    return max(with_outcome or grids, key=_regularity)


def _sheet_asked_for(grids: list[Grid], sheet: str | int) -> Grid:
    if isinstance(sheet, int) and 0 <= sheet < len(grids):
        return grids[sheet]
    names: list[Any] = [grid.sheet for grid in grids]
    require_known("sheet", sheet, names)
    return grids[names.index(sheet)]


def _regularity(grid: Grid) -> int:
    """How many of the first rows have the commonest width. The right delimiter gives many."""
    widths: Counter[int] = Counter()
    for row in grid.head.values():
        if len(row) > 1:
            widths[len(row)] += 1
    return max(widths.values(), default=0)


def _is_only_column(column: str, head: Rows) -> bool:
    first_row = next(iter(head.values()), [])
    return len(first_row) == 1 and label_key(first_row[0]) == label_key(column)


def _filled(row: list[Any]) -> list[str]:
    """The text of each cell that has any."""
    texts = []
    for cell in row:
        text = as_text(cell)
        if text:
            texts.append(text)
    return texts


def _lines_naming(column: str, head: Rows) -> list[int]:
    """The lines that could be a header with this column. A title has only one cell."""
    lines = []
    for line, row in head.items():
        if label_key(column) in label_keys(row) and len(_filled(row)) > 1:
            lines.append(line)
    return lines


def _find_header(head: Rows, outcome: str, source: str) -> Header:
    """The fullest line that names the outcome, joined with a neighbour that completes it."""
    if not head:
        raise ValueError(f"{source} is empty.")
    candidates = _lines_naming(outcome, head)
    if candidates:
        line = max(candidates, key=lambda candidate: len(_filled(head[candidate])))
    else:
        line = _guess_header_line(head, outcome, source)
    names = head[line]

    below = head.get(line + 1, [])
    if _completes(below, names) and is_remark(line + 1, head, names, outcome):
        return Header(_joined(names, below), line, line + 1)

    above = head.get(line - 1, [])
    is_title = len(set(_filled(above))) <= 1
    if _completes(above, names) and not is_title and len(above) <= len(names):
        return Header(_joined(above, names), line - 1, line)
    return Header(names, line, line)


def _header_notes(header: Header, head: Rows) -> list[str]:
    notes = []
    if header.first_line != min(head):
        notes.append(f"The header is on line {header.first_line}; the text above it was skipped.")
    if header.first_line != header.last_line:
        notes.append(
            f"Lines {header.first_line} and {header.last_line} were read together as the header."
        )
    return notes


def _guess_header_line(head: Rows, column: str, source: str) -> int:
    """The first wide line, whose names a refusal can list, unless they are a patient's values."""
    widest = max(len(_filled(row)) for row in head.values())
    for line in head:
        cells = _filled(head[line])
        if len(cells) > widest / 2:
            break

    if "\0" in "".join(cells):
        raise ValueError(
            f"{source} is not plain text. If it is, name its encoding with {option('encoding')}."
        )
    n_values = 0
    for cell in cells:
        if is_number(cell) or DATE.fullmatch(cell):
            n_values += 1
    if n_values >= _SHARE_OF_VALUES * len(cells):
        raise ValueError(
            f"No line of {source} has the name {quoted(column)}, and line {line} holds values. "
            "The table needs a header that names its columns."
        )
    return line


def _completes(other: list[Any], header: list[Any]) -> bool:
    """Whether the `other` line names a column that the header leaves blank or names twice."""
    names = [as_text(cell) for cell in header]
    times_used = Counter(names)
    for name, cell in zip(names, other, strict=False):
        needs_a_name = not name or times_used[name] > 1
        if needs_a_name and as_text(cell) not in ("", name):
            return True
    return False


def _joined(upper: list[Any], lower: list[Any]) -> list[str]:
    """The lower line's names, or else the upper's; both where a name would occur twice."""
    pairs = []
    times_used: Counter[str] = Counter()
    for upper_cell, lower_cell in zip_longest(upper, lower, fillvalue=""):
        upper_name = as_text(upper_cell)
        lower_name = as_text(lower_cell)
        pairs.append((upper_name, lower_name))
        times_used[lower_name or upper_name] += 1

    names = []
    group = ""  # A name in the upper line also stands over the blank cells to its right.
    for upper_name, lower_name in pairs:
        group = upper_name or group
        if lower_name and times_used[lower_name] > 1:
            names.append(f"{group} {lower_name}".strip())
        else:
            names.append(lower_name or upper_name)
    return names


def _rows_below(header: Header, grid: Grid) -> Rows:
    """The rows under the header, without the copies of it that pasted exports leave."""
    copies = (header.names, grid.head[header.last_line])
    body = {}
    for line, row in grid.rows():
        if line > header.last_line and row not in copies:
            body[line] = row
    return body


def _empty_lines(grid: Grid, after: int, before: int) -> tuple[int, ...]:
    lines = []
    for line, row in grid.read():
        if after < line < before and not holds_something(row):
            lines.append(line)
    return tuple(lines)
