"""The report as a Word file, with tables that can be edited."""

import re
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from typing import Any

import docx
import numpy as np
import pandas as pd
from docx.enum.section import WD_ORIENT
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt

from ...reporting.widths import column_needs
from .blocks import PARAGRAPH, Block, Section, numbered

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
PAGE_WIDTH = Mm(210)  # A4
PAGE_HEIGHT = Mm(297)
MARGIN = Mm(20)
TALLEST_FIGURE = Mm(220)  # It leaves room for the caption.
TABLE_SIZES = (9, 8.5, 8, 7.5, 7)  # in points, tried in turn
PADDING = 3  # in points, on each side of a cell


def _legal(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)


def write_word(path: Path, title: str, sections: list[Section]) -> None:
    """Write the sections that hold something, with everything but the slider."""
    document = docx.Document()
    document.core_properties.author = ""
    document.core_properties.comments = ""
    page = document.sections[0]
    page.page_width = PAGE_WIDTH
    page.page_height = PAGE_HEIGHT
    page.left_margin = MARGIN
    page.right_margin = MARGIN
    _set_padding(document.styles["Table Grid"])
    document.add_heading(_legal(title), 0)
    for section in numbered(sections):
        document.add_heading(_legal(section.title), 1)
        for block in section.blocks:
            _add(document, block)
    document.save(str(path))


def _add(document: Any, block: Block) -> None:
    if block.kind in ("text", "headline", "alert"):
        for paragraph in block.content.split(PARAGRAPH):
            document.add_paragraph().add_run(_legal(paragraph)).bold = block.kind != "text"
    elif block.kind == "list":
        for item in block.content:
            document.add_paragraph(_legal(item), "List Bullet")
    elif block.kind == "figure":
        _add_figure(document, block.content, block.caption)
    elif block.kind == "table":
        _add_table(document, block.content.cells, block.caption)


def _add_figure(document: Any, png: bytes, caption: str) -> None:
    """A picture that is shrunk to fit the page, and stays with its caption."""
    picture = document.add_picture(BytesIO(png))
    text_width = PAGE_WIDTH - 2 * MARGIN
    scale = min(1, text_width / picture.width, TALLEST_FIGURE / picture.height)
    picture.width = int(scale * picture.width)
    picture.height = int(scale * picture.height)
    picture._inline.docPr.set("descr", _legal(caption))  # Word's alternative text
    document.paragraphs[-1].paragraph_format.keep_with_next = True
    document.add_paragraph(_legal(caption), "Caption")


def _add_table(document: Any, cells: pd.DataFrame, caption: str) -> None:
    """A table in the largest type that breaks no word, on a page turned sideways if it must be."""
    needs = pd.DataFrame(column_needs(cells))
    sideways = not _fitting_sizes(needs, _room(document, len(needs)))
    if sideways:
        _turn_page(document)
    room = _room(document, len(needs))
    size = max(_fitting_sizes(needs, room), default=min(TABLE_SIZES))
    widths = [Pt(size * ems + 2 * PADDING) for ems in _column_widths(needs, room / size)]

    document.add_paragraph(_legal(caption), "Caption").paragraph_format.keep_with_next = True
    table = _empty_table(document, widths)
    heading = _add_row(table, list(cells), size, bold=True)
    heading._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))  # Repeats on each page.
    for texts in cells.to_numpy():
        _add_row(table, texts, size, bold=False)
    if sideways:
        _turn_page(document)
    else:
        document.add_paragraph()


def _add_row(table: Any, texts: Iterable[str], size: float, bold: bool) -> Any:
    row = table.add_row()
    row._tr.get_or_add_trPr().append(OxmlElement("w:cantSplit"))  # Stays on one page.
    for cell, text in zip(row.cells, texts, strict=True):
        run = cell.paragraphs[0].add_run(_legal(text))
        run.font.size = Pt(size)
        run.bold = bold
    return row


def _room(document: Any, n_columns: int) -> float:
    """The points that the current page leaves for the text of a row."""
    return document.sections[-1].page_width.pt - 2 * MARGIN.pt - 2 * PADDING * n_columns


def _fitting_sizes(needs: pd.DataFrame, room: float) -> list[float]:
    """The sizes that keep long names whole; if there are none, those that keep ordinary words."""
    for ems in (needs["names"].sum(), needs["least"].sum()):
        sizes = [size for size in TABLE_SIZES if size * ems <= room]
        if sizes:
            return sizes
    return []


def _column_widths(needs: pd.DataFrame, room: float) -> np.ndarray:
    """Widths in ems that fill the room. Each need is met for all columns before the next."""
    widths = np.zeros(len(needs))
    for need in ("least", "names", "intervals", "cells"):
        lacking = np.maximum(needs[need].to_numpy() - widths, 0)
        spare = room - widths.sum()
        if lacking.sum() > spare:
            return widths + spare * lacking / lacking.sum()
        widths += lacking
    return widths + (room - widths.sum()) / len(widths)


def _turn_page(document: Any) -> None:
    page = document.add_section()
    page.page_width, page.page_height = page.page_height, page.page_width
    is_wide = page.page_width > page.page_height
    page.orientation = WD_ORIENT.LANDSCAPE if is_wide else WD_ORIENT.PORTRAIT


def _empty_table(document: Any, widths: list[Pt]) -> Any:
    table = document.add_table(0, len(widths), "Table Grid")
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = width  # Rows that are added later give it to their cells.
    return table


def _set_padding(style: Any) -> None:
    for side in style.element.xpath(".//w:tblCellMar/w:left | .//w:tblCellMar/w:right"):
        side.set(qn("w:w"), str(Pt(PADDING).twips))
