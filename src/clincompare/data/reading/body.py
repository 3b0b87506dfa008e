"""The rows below a header: which of them are patients, and whether they fit it."""

import csv
from collections import Counter
from itertools import takewhile
from typing import Any

import pandas as pd

from ..._checks import listing
from .cells import as_text, is_number, label_key, value_key
from .grid import Rows


def table_rows(
    header: list[Any],
    body: Rows,
    outcome: str,
    delimiter: str | None,
    source: str,
    notes: list[str],
) -> pd.DataFrame:
    """The patients' rows, each as wide as the header. What was skipped is added to `notes`."""
    if not body:
        raise ValueError(f"{source} has a header ({listing(header)}) but no rows.")
    if _has_row_names(body, len(header)):
        header = ["", *header]
    if delimiter:
        _refuse_swallowed_rows(header, body, outcome, delimiter, source)
    for from_end, kind in enumerate(("units or a second heading", "a footer")):
        edge = sorted(body, reverse=bool(from_end))
        remarks = sorted(takewhile(lambda line: is_remark(line, body, header, outcome), edge))
        notes += [f"Line {line} has no values, and was skipped as {kind}." for line in remarks]
        for line in remarks:
            del body[line]
    for line, row in body.items():
        if any(map(as_text, row[len(header) :])):
            raise ValueError(
                f"Line {line} of {source} has {len(row)} cells, and the header {len(header)}. "
                "A value that holds the delimiter needs quotation marks."
            )
    if short := [line for line, row in body.items() if len(row) < len(header)]:
        notes.append(
            f"Lines that end early: {len(short)} (first: {short[0]}). The rest is read as missing."
        )
    padded = [(row + [""] * len(header))[: len(header)] for row in body.values()]
    return pd.DataFrame(padded, list(body), header, dtype=object)


def _classes(header: list[Any], rows: Rows, outcome: str) -> tuple[int, list[str]]:
    """The outcome's place, and its two commonest labels."""
    names = [label_key(name) for name in header]
    if not outcome or label_key(outcome) not in names:
        return 0, []
    place = names.index(label_key(outcome))
    labels = Counter(value_key(row[place]) for row in rows.values() if place < len(row))
    del labels[""], labels[label_key(outcome)]
    return place, [label for label, _ in labels.most_common(2)]


def is_remark(line: int, rows: Rows, header: list[Any], outcome: str) -> bool:
    """Whether a line has neither a class nor a number, as a row of units or a footer has not."""
    row = rows[line]
    if any(map(is_number, row)):
        return False
    place, classes = _classes(header, rows, outcome)
    label = value_key(row[place]) if place < len(row) else ""
    has_numbers = any(is_number(cell) for cells in rows.values() for cell in cells)
    # Among rows that are all words, a full row with a third label is a patient.
    looks_different = has_numbers or not label or 2 * len(set(row) - {""}) <= len(header)
    return bool(classes) and label not in classes and looks_different


def _refuse_swallowed_rows(
    header: list[Any], body: Rows, outcome: str, delimiter: str, source: str
) -> None:
    """Rows between two ditto marks become one cell. Unlike a comment's lines, they fit."""
    place, classes = _classes(header, body, outcome)
    for line, row in body.items():
        later = delimiter.join(row).splitlines()[1:]
        for cells in csv.reader(later, delimiter=delimiter, quoting=csv.QUOTE_NONE):
            if len(cells) >= len(header) and value_key(cells[place].strip('"')) in classes:
                raise ValueError(
                    f"A quotation mark on line {line} of {source} opens a cell that swallows the "
                    f"rows up to line {line + len(later)}. Remove the marks on both lines, or "
                    "write out what they stand for."
                )


def _has_row_names(body: Rows, width: int) -> bool:
    """R's write.table numbers every row and gives that column no heading."""
    names = [str(row[0]) for row in body.values() if len(row) == width + 1]
    numbers = [int(name) for name in names if name.isdecimal()]
    overflows = any(as_text(cell) for row in body.values() for cell in row[width:])
    rising = len(numbers) == len(body) and numbers == sorted(set(numbers))
    # One or two rows that merely hold a decimal comma would rise too.
    return overflows and rising and (len(numbers) > 2 or numbers[0] == 1)
