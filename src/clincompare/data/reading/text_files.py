"""The reader of text files, whose cells are parted by commas, semicolons or tabs."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
from bs4 import UnicodeDammit

from .grid import Grid, RawTable, Row, encoding_note

_DELIMITERS = (",", ";", "\t")
_USUAL_ENCODINGS = ["utf-8", "windows-1252"]
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")  # With its ending, of whichever system.


def read_text(path: Path, encoding: str | None) -> list[Grid]:
    """A grid for each delimiter that the file may have."""
    encodings = [encoding] if encoding else _USUAL_ENCODINGS
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=encodings)
    text = decoded.unicode_markup or ""
    note = encoding_note(path.name, decoded.original_encoding)

    def height() -> int:
        return max(text.count("\n"), text.count("\r")) + 1

    grids = []
    for delimiter in _DELIMITERS:
        about = RawTable(pd.DataFrame(), delimiter=delimiter, encoding_note=note)
        grids.append(Grid(partial(_rows, text, delimiter), height, about))
    return grids


def _lines(text: str) -> Iterator[str]:
    """The text's lines, one at a time, and then two empty ones of our own."""
    for match in _LINE.finditer(text):
        yield match[0]
    yield "\n"
    yield "\n"


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    """Each row, with the line on which it starts.

    A row is given only once the next has been read, so the last is held back. It is our own empty
    line, unless a quotation mark that was left open has swallowed that.
    """
    reader = csv.reader(_lines(text), delimiter=delimiter, skipinitialspace=True)
    held_line = 0
    held_cells: list[str] = []
    next_line = 1
    try:
        for cells in reader:
            yield held_line, held_cells
            held_line = next_line
            held_cells = cells
            next_line = reader.line_num + 1
    except csv.Error:  # The cell has outgrown the reader's limit.
        raise _never_closed(next_line) from None
    if held_cells:
        raise _never_closed(held_line)


def _never_closed(line: int) -> ValueError:
    return ValueError(f"A quotation mark on line {line} is never closed.")
