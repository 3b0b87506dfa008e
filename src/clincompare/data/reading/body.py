"""The rows below a header: which of them are patients, and whether they fit it."""

import csv
from collections import Counter
from typing import Any, NamedTuple

import pandas as pd

from ..._checks import listing
from .cells import is_number, label_key, label_keys, value_key
from .grid import Rows, holds_something


class _OutcomeColumn(NamedTuple):
    """Where the outcome is, and its two commonest labels; none if the header lacks it."""

    place: int
    classes: list[str]


def table_rows(
    header: list[Any],
    body: Rows,
    outcome: str,
    delimiter: str | None,
    source: str,
    notes: list[str],
) -> pd.DataFrame:
    """The patients' rows, each as wide as the header.

    Parameters
    ----------
    header : list
        The columns' names.
    body : dict
        The cells of each line below the header. Remarks at its two ends are removed from it.
    outcome : str
        The column whose classes tell patients from remarks; empty to keep every line.
    delimiter : str or None
        A text file's delimiter.
    source : str
        What a refusal calls the file or sheet.
    notes : list of str
        What is skipped or padded is added to it.

    Returns
    -------
    DataFrame
        The cells as they were, with the lines' numbers as its index.
    """
    if not body:
        raise ValueError(f"{source} has a header ({listing(header)}) but no rows.")
    if _has_row_names(body, len(header)):
        header = ["", *header]
    if delimiter:
        _refuse_swallowed_rows(header, body, outcome, delimiter, source)

    for line in _remarks_at_edge(sorted(body), body, header, outcome):
        notes.append(f"Line {line} has no values, and was skipped as units or a second heading.")
        del body[line]
    for line in _remarks_at_edge(sorted(body, reverse=True), body, header, outcome):
        notes.append(f"Line {line} has no values, and was skipped as a footer.")
        del body[line]

    width = len(header)
    rows = []
    short_lines = []
    for line, row in body.items():
        if holds_something(row[width:]):
            raise ValueError(
                f"Line {line} of {source} has {len(row)} cells, and the header {width}. "
                "A value that holds the delimiter needs quotation marks."
            )
        if len(row) < width:
            short_lines.append(line)
        padding = [""] * (width - len(row))
        rows.append(row[:width] + padding)
    if short_lines:
        notes.append(
            f"Lines that end early: {len(short_lines)} (first: {short_lines[0]}). The rest is read "
            "as missing."
        )
    return pd.DataFrame(rows, index=list(body), columns=header, dtype=object)


def is_remark(line: int, rows: Rows, header: list[Any], outcome: str) -> bool:
    """Whether a line has neither a class nor a number, as a row of units or a footer has not."""
    row = rows[line]
    if _has_number(row):
        return False
    place, classes = _outcome_column(header, rows, outcome)
    label = value_key(row[place]) if place < len(row) else ""
    if not classes or label in classes:
        return False

    # Among rows that are all words, a full row with a third label is a patient.
    others_have_numbers = any(_has_number(other) for other in rows.values())
    is_full = len(set(row) - {""}) > len(header) / 2
    return others_have_numbers or not label or not is_full


def _has_number(row: list[Any]) -> bool:
    return any(is_number(cell) for cell in row)


def _remarks_at_edge(lines: list[int], body: Rows, header: list[Any], outcome: str) -> list[int]:
    """Those of the `lines` that come before the first patient among them, from top to bottom."""
    remarks = []
    for line in lines:
        if not is_remark(line, body, header, outcome):
            break
        remarks.append(line)
    return sorted(remarks)


def _outcome_column(header: list[Any], rows: Rows, outcome: str) -> _OutcomeColumn:
    names = label_keys(header)
    outcome_key = label_key(outcome)
    if not outcome or outcome_key not in names:
        return _OutcomeColumn(0, [])
    place = names.index(outcome_key)

    counts: Counter[str] = Counter()
    for row in rows.values():
        if place < len(row):
            counts[value_key(row[place])] += 1
    del counts[""]
    del counts[outcome_key]  # The header may be among the rows.
    classes = [label for label, _ in counts.most_common(2)]
    return _OutcomeColumn(place, classes)


def _refuse_swallowed_rows(
    header: list[Any], body: Rows, outcome: str, delimiter: str, source: str
) -> None:
    """Rows between two ditto marks become one cell. Unlike a comment's lines, they fit."""
    place, classes = _outcome_column(header, body, outcome)
    for line, row in body.items():
        later_lines = delimiter.join(row).splitlines()[1:]
        for cells in csv.reader(later_lines, delimiter=delimiter, quoting=csv.QUOTE_NONE):
            if len(cells) >= len(header) and value_key(cells[place].strip('"')) in classes:
                raise ValueError(
                    f"A quotation mark on line {line} of {source} opens a cell that swallows the "
                    f"rows up to line {line + len(later_lines)}. Remove the marks on both lines, "
                    "or write out what they stand for."
                )


def _has_row_names(body: Rows, width: int) -> bool:
    """R's write.table numbers every row and gives that column no heading."""
    numbers = []
    last_cells = []
    for row in body.values():
        if len(row) != width + 1 or not str(row[0]).isdecimal():
            return False
        numbers.append(int(row[0]))
        last_cells.append(row[-1])
    if not holds_something(last_cells):
        return False  # Each line merely ends in a delimiter.

    rising = numbers == sorted(set(numbers))
    # One or two rows that merely hold a decimal comma would rise too.
    return rising and (len(numbers) > 2 or numbers[0] == 1)
