"""The reader for each ending of a file's name."""

from collections.abc import Callable
from pathlib import Path

from .grid import Grid, RawTable
from .labelled_files import read_labelled
from .text_files import read_text
from .workbooks import read_workbook

TEXT = (".csv", ".tsv", ".txt")
WORKBOOK = (".xlsx", ".xlsm", ".xls", ".ods")
LABELLED = (".sav", ".zsav", ".dta")

# A reader takes a path, and the encoding if the user named one. It gives a finished table, or the
# grids among which the header is to be found.
Reader = Callable[[Path, str | None], RawTable | list[Grid]]

READERS: dict[str, Reader] = {
    **dict.fromkeys(TEXT, read_text),
    **dict.fromkeys(WORKBOOK, read_workbook),
    **dict.fromkeys(LABELLED, read_labelled),
}
