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

# The types of a cell, in its attribute "t".
_NUMBER = "n"
_ERROR = "e"
_TEXT_FROM_FORMULA = "str"


def sheet_parts(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """The parts of an .xlsx file that hold its sheets."""
    parts = []
    for part in archive.infolist():
        if part.filename.startswith("xl/worksheets/"):
            parts.append(part)
    return parts


def restore_cells(path: Path, sheet: str, rows: list[list[Any]]) -> None:
    """Put a sheet's errors, unworked formulas and percentages into the rows that calamine read."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        part = _part_of(sheet, archive)
        percent_styles = _percent_styles(archive)
        if not percent_styles and not _ERROR_OR_FORMULA.search(archive.read(part)):
            return  # Most sheets have none of them, and need not be parsed.
        with archive.open(part) as xml:
            for row, column, cell in _cells(xml):
                value = _lost_value(cell, percent_styles)
                if value is not None:
                    _put(rows, row, column, value)


def _lost_value(cell: Element, percent_styles: set[int]) -> str | Percent | None:
    """What a cell holds, if calamine does not say so; otherwise None."""
    kind = cell.get("t", _NUMBER)
    stored = cell.findtext("{*}v")
    has_formula = cell.find("{*}f") is not None
    if kind == _ERROR:
        return stored or "#VALUE!"
    if has_formula and not stored and kind != _TEXT_FROM_FORMULA:
        return NO_STORED_VALUE
    if kind == _NUMBER and stored and int(cell.get("s", 0)) in percent_styles:
        return Percent(stored)
    return None


def _part_of(sheet: str, archive: zipfile.ZipFile) -> str:
    """The name of the part that holds a sheet."""
    targets = {}
    for link in fromstring(archive.read("xl/_rels/workbook.xml.rels")):
        targets[link.get("Id")] = link.attrib["Target"]
    target = targets[_link_to(sheet, archive)]
    return "xl/" + target.removeprefix("/").removeprefix("xl/")


def _link_to(sheet: str, archive: zipfile.ZipFile) -> str:
    """The id of the link from the workbook to a sheet."""
    workbook = fromstring(archive.read("xl/workbook.xml"))
    for entry in workbook.iterfind(".//{*}sheet"):
        for attribute, value in entry.items():
            if entry.get("name") == sheet and attribute.endswith("}id"):
                return value
    raise ValueError("it has no link to one of its sheets")


def _percent_styles(archive: zipfile.ZipFile) -> set[int]:
    """The numbers of the styles that show a fraction as a percentage."""
    if "xl/styles.xml" not in archive.namelist():
        return set()
    styles = fromstring(archive.read("xl/styles.xml"))

    percent_formats = set(_BUILT_IN_PERCENT_FORMATS)
    for custom in styles.iterfind("{*}numFmts/{*}numFmt"):
        code = _LITERAL_TEXT.sub("", custom.get("formatCode", ""))
        if "%" in code:
            percent_formats.add(custom.attrib["numFmtId"])

    found = set()
    for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
        if style.get("numFmtId") in percent_formats:
            found.add(number)
    return found


def _cells(xml: IO[bytes]) -> Iterator[tuple[int, int, Element]]:
    """Each cell, with its row and column from 0. One that gives no address follows the last."""
    from openpyxl.utils import coordinate_to_tuple

    row = 0
    for _, element in iterparse(xml):
        if not element.tag.endswith("}row"):
            continue
        row = int(element.get("r", row + 1))
        column = 0
        for cell in element.iterfind("{*}c"):
            address = cell.get("r")
            if address:
                row, column = coordinate_to_tuple(address)
            else:
                column += 1
            yield row - 1, column - 1, cell
        element.clear()


def _put(rows: list[list[Any]], row: int, column: int, value: Any) -> None:
    """Set a cell, which may lie beyond the last one that had a value."""
    width = len(rows[0]) if rows else 0
    while len(rows) <= row:
        rows.append([""] * width)
    if column >= len(rows[row]):
        for cells in rows:
            cells += [""] * (column + 1 - len(cells))
    rows[row][column] = value
