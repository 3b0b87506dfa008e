"""The sizes of table that the report takes, checked before a huge one has been loaded."""

import zipfile
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from ..._checks import option
from ..._text import quoted
from ...data.reading.cells import GAP_MARKS, is_number, label_key, value_key
from ...data.reading.grid import HEAD_ROWS, Grid, first_rows
from ...data.reading.identifiers import ID_NAME, MAX_LEVELS, NAMELESS
from ...data.reading.sheet_xml import sheet_parts
from ...data.study import Study

MIN_PER_CLASS = 10
MAX_ROWS, MAX_COLUMNS, MAX_MEGABYTES = 20_000, 500, 100
_GAPS = {"", *map(value_key, GAP_MARKS)}


def _too_long(n_rows: int) -> NoReturn:
    raise ValueError(f"The table has at least {n_rows:,} rows; the limit is {MAX_ROWS:,}.")


def _too_wide(n_columns: int) -> NoReturn:
    raise ValueError(
        f"The table has at least {n_columns:,} predictors, counting each level of a category; "
        f"the limit is {MAX_COLUMNS:,}. Choose some with {option('use')} or {option('drop')}."
    )


def check_file(file: Path, sheet_chosen: bool, columns_chosen: bool) -> None:
    """Refuse a file that is too large to open at all."""
    if (size := file.stat().st_size / 1e6) > MAX_MEGABYTES:
        raise ValueError(f"{file.name} is {size:.0f} MB; the limit is {MAX_MEGABYTES} MB.")
    if sheet_chosen or not zipfile.is_zipfile(file):
        return
    with zipfile.ZipFile(file) as archive:
        for part in sheet_parts(archive):
            if part.file_size > MAX_MEGABYTES * 1e6 / 2:
                for n_rows, width in enumerate(_widths(archive, part), -HEAD_ROWS):
                    if n_rows > MAX_ROWS:
                        _too_long(n_rows)
                    if width > 2 * MAX_COLUMNS and n_rows > 0 and not columns_chosen:
                        _too_wide(MAX_COLUMNS + 1)


def _widths(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[int]:
    """The number of values in each filled row, from the XML: calamine loads a sheet whole."""
    with archive.open(part) as xml:
        rest = b""
        for chunk in iter(partial(xml.read, 2**22), b""):
            *rows, rest = (rest + chunk).split(b"</row>")
            yield from filter(None, (row.count(b"</v>") + row.count(b"</is>") for row in rows))


def check_grid(
    grid: Grid,
    header: list[Any],
    last: int,
    outcome: str,
    use: Collection[str],
    unused: Collection[str],
    gaps: Collection[Any],
) -> None:
    """Refuse a table that is sure to pass a limit, without keeping its rows."""
    names, no_value = [label_key(name) for name in header], _GAPS | set(map(value_key, gaps))
    if label_key(outcome) not in names:
        return
    used, skipped = set(map(label_key, use)), set(map(label_key, [outcome, *unused]))
    place = names.index(label_key(outcome))
    no_outcome = no_value | {names[place]}

    def rows() -> Iterator[tuple[int, list[Any]]]:
        below = ((line, row) for line, row in grid.rows() if line > last and place < len(row))
        return ((line, row) for line, row in below if value_key(row[place]) not in no_outcome)

    sample, n_columns = [row for _, row in first_rows(rows(), 4 * HEAD_ROWS)], 0
    for column, name in enumerate(names):
        is_label = ID_NAME.fullmatch(name) or NAMELESS.fullmatch(str(header[column]))
        if name not in skipped and (name in used if used else not is_label):
            n_columns += _n_predictors([r[column] for r in sample if column < len(r)], no_value)
        if n_columns > MAX_COLUMNS:
            _too_wide(n_columns)
    if grid.height() > MAX_ROWS:
        for n_rows, _ in enumerate(rows(), 1):
            if n_rows > MAX_ROWS:
                _too_long(n_rows)


def _n_predictors(cells: list[Any], no_value: set[str]) -> int:
    """The fewest predictors that a column with these first cells will make."""
    values = {value_key(cell) for cell in cells} - no_value
    if any(map(is_number, values)):
        return 1
    return len(values) if len(values) <= min(MAX_LEVELS, max(3, len(cells) / 5)) else 0


def check_study(study: Study) -> None:
    """Refuse a study that is too large, or has too few patients in a class."""
    n_columns = sum(x.nunique() if x.dtype == "category" else 1 for _, x in study.X.items())
    if len(study.y) > MAX_ROWS:
        _too_long(len(study.y))
    if n_columns > MAX_COLUMNS:
        _too_wide(n_columns)
    patients = [len(np.unique(study.groups[study.y == label])) for label in (1, 0)]
    if min(patients) < MIN_PER_CLASS:
        raise ValueError(
            f"Too few cases: {patients[0]} patients are {quoted(study.positive)} and {patients[1]} "
            f"{quoted(study.negative)}. A comparison needs at least {MIN_PER_CLASS} in each class."
        )
