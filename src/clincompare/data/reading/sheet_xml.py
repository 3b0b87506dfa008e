"""What calamine leaves out of an .xlsx sheet: errors, formulas without a value, and percentages.

openpyxl has them, but is ten times as slow, and finds no sheet in a Strict Open XML workbook. That
kind differs in its namespaces, so names are matched here without them.
"""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any
from xml.etree.ElementTree import Element, fromstring, iterparse

from .cells import NO_STORED_VALUE, Percent

_BUILT_IN_PERCENT_FORMATS = ("9", "10")
_LITERAL_TEXT = re.compile(r'"[^"]*"|\\.')  # A percent sign in here does not scale the number.
_ERROR_OR_FORMULA = re.compile(rb't="e"|[<:]f[ >]')


def sheet_parts(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """The parts of an .xlsx file that hold its sheets."""
    return [part for part in archive.infolist() if part.filename.startswith("xl/worksheets/")]


def restore_cells(path: Path, sheet: str, rows: list[list[Any]]) -> None:
    """Put those cells into the `rows` that calamine read."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        part, percent_styles = _part_of(sheet, archive), _percent_styles(archive)
        if not percent_styles and not _ERROR_OR_FORMULA.search(archive.read(part)):
            return
        with archive.open(part) as xml:
            for row, column, cell in _cells(xml):
                kind, value = cell.get("t", "n"), cell.findtext("{*}v")
                if kind == "e":
                    _put(rows, row, column, value or "#VALUE!")
                elif cell.find("{*}f") is not None and not value and kind != "str":
                    _put(rows, row, column, NO_STORED_VALUE)
                elif kind == "n" and value and int(cell.get("s", 0)) in percent_styles:
                    _put(rows, row, column, Percent(value))


def _part_of(sheet: str, archive: zipfile.ZipFile) -> str:
    """The name of the part that holds a sheet."""
    targets = {}
    for link in fromstring(archive.read("xl/_rels/workbook.xml.rels")):
        targets[link.get("Id")] = link.attrib["Target"]
    entries = fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    entry = next(entry for entry in entries if entry.get("name") == sheet)
    link_id = next(value for name, value in entry.items() if name.endswith("}id"))
    return "xl/" + targets[link_id].removeprefix("/").removeprefix("xl/")


def _percent_styles(archive: zipfile.ZipFile) -> set[int]:
    """The numbers of the styles that show a fraction as a percentage."""
    if "xl/styles.xml" not in archive.namelist():
        return set()
    styles, formats = fromstring(archive.read("xl/styles.xml")), set(_BUILT_IN_PERCENT_FORMATS)
    for custom in styles.iterfind("{*}numFmts/{*}numFmt"):
        if "%" in _LITERAL_TEXT.sub("", custom.get("formatCode", "")):
            formats.add(custom.attrib["numFmtId"])
    of_cells = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    return {number for number, style in of_cells if style.get("numFmtId") in formats}


def _cells(xml: IO[bytes]) -> Iterator[tuple[int, int, Element]]:
    """Each cell, with its row and column from 0. One that gives no address follows the last."""
    from openpyxl.utils import coordinate_to_tuple

    row = 0
    for _, element in iterparse(xml):
        if element.tag.endswith("}row"):
            row, column = int(element.get("r", row + 1)), 0
            for cell in element.iterfind("{*}c"):
                address = cell.get("r")
                row, column = coordinate_to_tuple(address) if address else (row, column + 1)
                yield row - 1, column - 1, cell
            element.clear()


def _put(rows: list[list[Any]], row: int, column: int, value: Any) -> None:
    """Set a cell, which may lie beyond the last one that had a value."""
    while len(rows) <= row:
        rows.append([""] * len(rows[0] if rows else []))
    if column >= len(rows[row]):
        for cells in rows:
            cells += [""] * (column + 1 - len(cells))
    rows[row][column] = value
