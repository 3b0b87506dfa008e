"""The file that `predict` writes: CSV, or a workbook if its name ends in .xlsx."""

import csv
from io import BytesIO
from pathlib import Path
from typing import Any

import pandas as pd

from ..._text import csv_text, for_excel
from ...data.reading.workbooks import read_workbook
from ...engine.cache import write_atomically
from ...engine.disk import require_closed


def _is_workbook(out: Path) -> bool:
    return out.suffix.lower() == ".xlsx"


def require_room(out: Path, source: Path) -> None:
    """Refuse to replace the `source`, or any other file but an earlier one of risks."""
    require_closed(out)
    if not out.exists() or out.stat().st_size == 0:
        return
    headings = _headings(out)
    # Kept columns stand after the first. With several classes, "risk" has a class's name after it.
    first, *_, risk, last = headings if len(headings) > 2 else ["", "", ""]
    holds_risks = (first, str(risk).partition("_")[0], last) == ("row", "risk", "flags")
    is_source = source.exists() and out.samefile(source)
    if is_source or not holds_risks:
        raise FileExistsError(f"{out} exists, and is not a file of risks. Choose another name.")


def _headings(file: Path) -> list[Any]:
    """The first row; nothing if the file has more than one sheet, or is no table."""
    try:
        if _is_workbook(file):
            (sheet,) = read_workbook(file, None)
            return next(iter(sheet.head.values()), [])
        with file.open(encoding="utf-8-sig", newline="") as text:
            return next(csv.reader(text), [])
    except (ValueError, csv.Error):
        return []


def write_risks(out: Path, table: pd.DataFrame) -> None:
    """Write the table, whole or not at all."""
    if _is_workbook(out):
        write_atomically(out, _workbook(table))
    else:
        write_atomically(out, for_excel(csv_text(table)))


def _workbook(table: pd.DataFrame) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title = "Risks"
    sheet.freeze_panes = "A2"
    rows = [table.columns, *table.itertuples(index=False)]
    for row, values in enumerate(rows, 1):
        for column, value in enumerate(values, 1):
            if isinstance(value, str):
                cell = sheet.cell(row, column, ILLEGAL_CHARACTERS_RE.sub("\ufffd", value))
                cell.data_type = "s"  # Otherwise "=1+1" would be a formula, and "#N/A" an error.
            elif pd.notna(value):
                sheet.cell(row, column, value)

    content = BytesIO()
    book.save(content)
    return content.getvalue()
