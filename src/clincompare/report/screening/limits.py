"""The sizes of table that the report takes, checked before a huge one has been loaded.

There are three checks, each more exact and more costly than the last: of the file, of its rows as
they stream past, and of the finished study.
"""

import zipfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from ..._checks import option
from ..._text import counted, quoted
from ...data.classes import Classes
from ...data.follow_up import EVENT, FollowUp
from ...data.reading.cells import GAP_MARKS, is_number, label_key, label_keys, value_key
from ...data.reading.grid import HEAD_ROWS, Grid, Row, first_rows
from ...data.reading.identifiers import ID_NAME, MAX_LEVELS, NAMELESS
from ...data.reading.sheet_xml import sheet_parts
from ...data.study import MOST_PREDICTORS, Study

MIN_PER_CLASS = 10
MAX_ROWS = 20_000
MAX_COLUMNS = 20_000
MAX_CELLS = 5_000_000  # of a wide table
MAX_MEGABYTES = 100

_MEGABYTE = 1e6
_CHUNK_BYTES = 2**22
_SAMPLE_ROWS = 200  # The predictors are counted on these.


def _refuse_as_too_long(n_rows: int) -> NoReturn:
    raise ValueError(f"The table has at least {n_rows:,} rows; the limit is {MAX_ROWS:,}.")


def _refuse_as_too_wide(n_columns: int) -> NoReturn:
    raise ValueError(
        f"The table has at least {n_columns:,} predictors, counting each level of a category; "
        f"the limit is {MAX_COLUMNS:,}. {_how_to_narrow()}"
    )


def _check_size(n_rows: int, n_columns: int) -> None:
    """Refuse a table that has at least so many rows and predictors, if that passes a limit."""
    if n_rows > MAX_ROWS:
        _refuse_as_too_long(n_rows)
    if n_columns > MAX_COLUMNS:
        _refuse_as_too_wide(n_columns)
    if n_columns > MOST_PREDICTORS and n_rows * n_columns > MAX_CELLS:
        raise ValueError(
            f"The table has at least {n_rows:,} rows of {n_columns:,} predictors. With over "
            f"{MOST_PREDICTORS} predictors, the limit is {MAX_CELLS:,} cells. {_how_to_narrow()}"
        )


def _how_to_narrow() -> str:
    return (
        f"Leave columns out, in the file or with {option('use')} or {option('drop')}, by a rule "
        "that does not look at the outcome, such as the least variance. Choosing them by the "
        "outcome would make any result look too good."
    )


def check_file(file: Path, sheet_chosen: bool, columns_chosen: bool) -> None:
    """Refuse a file that is too large to open at all.

    A workbook is compressed, so its large sheets are measured too, unless the user has chosen a
    sheet. Their width does not count if the user has chosen among the columns.
    """
    megabytes = file.stat().st_size / _MEGABYTE
    if megabytes > MAX_MEGABYTES:
        raise ValueError(f"{file.name} is {megabytes:.0f} MB; the limit is {MAX_MEGABYTES} MB.")
    if sheet_chosen or not zipfile.is_zipfile(file):
        return
    with zipfile.ZipFile(file) as archive:
        for part in sheet_parts(archive):
            if part.file_size > MAX_MEGABYTES * _MEGABYTE / 2:
                _check_sheet(_row_widths(archive, part), columns_chosen)


def _check_sheet(widths: Iterator[int], columns_chosen: bool) -> None:
    for n_passed, width in enumerate(widths):
        n_rows = n_passed - HEAD_ROWS  # The first rows may be titles and the header.
        # Up to half of the columns may turn out to be no predictors.
        _check_size(n_rows, 0 if columns_chosen else width // 2)


def _row_widths(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[int]:
    """The number of values in each filled row, from the XML: calamine loads a sheet whole."""
    with archive.open(part) as xml:
        unfinished_row = b""
        while chunk := xml.read(_CHUNK_BYTES):
            *rows, unfinished_row = (unfinished_row + chunk).split(b"</row>")
            for row in rows:
                n_values = row.count(b"</v>") + row.count(b"</is>")  # The latter is inline text.
                if n_values:
                    yield n_values


def check_grid(
    grid: Grid,
    header: list[Any],
    last_header_line: int,
    outcome: str,
    use: Collection[str],
    unused: Collection[str],
    gaps: Collection[Any],
) -> None:
    """Refuse a table that is sure to pass a limit, without keeping its rows.

    Parameters
    ----------
    grid, header, last_header_line
        What `read_file` gives to its `check_size`.
    outcome : str
        The outcome's column. Rows without one do not count.
    use : collection of str
        The only predictors, if the user named any.
    unused : collection of str
        The columns that are no predictors.
    gaps : collection
        The user's codes for a gap.
    """
    names = label_keys(header)
    if label_key(outcome) not in names:
        return  # `read_study` will say so.
    outcome_place = names.index(label_key(outcome))
    gap_keys = {value_key(code) for code in ("", *GAP_MARKS, *gaps)}
    not_a_class = gap_keys | {label_key(outcome)}  # The header may be repeated.

    def rows_with_outcome() -> Iterator[Row]:
        for line, row in grid.rows():
            has_the_cell = line > last_header_line and outcome_place < len(row)
            if has_the_cell and value_key(row[outcome_place]) not in not_a_class:
                yield line, row

    sample = list(first_rows(rows_with_outcome(), _SAMPLE_ROWS))
    n_columns = 0
    for place in _places_of_predictors(header, use, [outcome, *unused]):
        cells = []
        for _, row in sample:
            if place < len(row):
                cells.append(row[place])
        n_columns += _fewest_predictors(cells, gap_keys)
        _check_size(len(sample), n_columns)

    if grid.height() > MAX_ROWS or grid.height() * n_columns > MAX_CELLS:
        for n_rows, _ in enumerate(rows_with_outcome(), 1):
            _check_size(n_rows, n_columns)


def _places_of_predictors(
    header: list[Any], use: Collection[str], unused: Collection[str]
) -> Iterator[int]:
    """Where the columns are that will be predictors, as far as their names tell."""
    used_keys = set(label_keys(use))
    unused_keys = set(label_keys(unused))
    for place, heading in enumerate(header):
        key = label_key(heading)
        if used_keys:
            is_candidate = key in used_keys
        else:
            is_candidate = not (ID_NAME.fullmatch(key) or NAMELESS.fullmatch(str(heading)))
        if is_candidate and key not in unused_keys:
            yield place


def _fewest_predictors(cells: list[Any], gap_keys: set[str]) -> int:
    """The fewest predictors that a column with these first cells will make."""
    values = set()
    for value in map(value_key, cells):
        if value not in gap_keys:
            if is_number(value):
                return 1
            values.add(value)
    most_for_a_sure_category = min(MAX_LEVELS, max(3, len(cells) / 5))
    if len(values) <= most_for_a_sure_category:
        return len(values)
    return 0  # It may be left out as names or comments.


def check_study(study: Study) -> None:
    """Refuse a study that is too large, or has too few patients in a class."""
    _check_size(len(study.y), study.n_columns)
    if study.classes:
        _check_classes(study.classes, study.groups)
        return
    if study.follow_up:
        _check_follow_up(study.follow_up, study.groups)
    n_positive = len(np.unique(study.groups[study.y == 1]))
    n_negative = len(np.unique(study.groups[study.y == 0]))
    if min(n_positive, n_negative) < MIN_PER_CLASS:
        raise ValueError(
            f"Too few cases: {n_positive} patients are {quoted(study.positive)} and {n_negative} "
            f"{quoted(study.negative)}. A comparison needs at least {MIN_PER_CLASS} in each class."
        )


def _check_classes(classes: Classes, patients: np.ndarray) -> None:
    for place, name in enumerate(classes.names):
        n_patients = len(np.unique(patients[classes.y == place]))
        if n_patients < MIN_PER_CLASS:
            raise ValueError(
                f"Too few patients: {quoted(name)} has {n_patients}, and a comparison needs at "
                f"least {MIN_PER_CLASS} in each class. Merge it with a class like it in the table, "
                f"or leave it out of {option('classes')}."
            )


def _check_follow_up(follow_up: FollowUp, patients: np.ndarray) -> None:
    deadline = follow_up.timing.deadline
    n_events = len(np.unique(patients[follow_up.ended_in(EVENT)]))
    if n_events < MIN_PER_CLASS:
        raise ValueError(
            f"Too few events: {counted(n_events, 'patient')} had {quoted(follow_up.name)} by "
            f"{deadline}, and a comparison needs {MIN_PER_CLASS}. A later {option('horizon')} may "
            "have more."
        )
    n_followed = len(np.unique(patients[follow_up.is_event_free]))
    if n_followed < MIN_PER_CLASS:
        raise ValueError(
            f"The horizon is too late: follow-up goes past {deadline} for "
            f"{counted(n_followed, 'patient')}, and a comparison needs {MIN_PER_CLASS}. Choose an "
            f"earlier {option('horizon')}."
        )
