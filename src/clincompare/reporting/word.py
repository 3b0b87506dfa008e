"""The report as a Word file, with tables that can be edited."""

import re
from io import BytesIO
from pathlib import Path
from typing import Any

import docx
from docx.oxml import OxmlElement
from docx.shared import Mm, Pt

from .document import Block, Section, numbered

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
MARGIN, A4 = Mm(20), (Mm(210), Mm(297))


def _legal(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)


def write_word(path: Path, title: str, sections: list[Section]) -> None:
    """Everything but the slider."""
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    page = document.sections[0]
    page.page_width, page.page_height = A4
    page.left_margin = page.right_margin = MARGIN
    document.add_heading(_legal(title), 0)
    for section in numbered(sections):
        document.add_heading(_legal(section.title), 1)
        for block in section.blocks:
            _add(document, block)
    document.save(str(path))


def _add(document: Any, block: Block) -> None:
    if block.kind in ("text", "headline", "alert"):
        document.add_paragraph().add_run(_legal(block.content)).bold = block.kind != "text"
    elif block.kind == "list":
        for item in block.content:
            document.add_paragraph(_legal(item), "List Bullet")
    elif block.kind == "figure":
        picture = document.add_picture(BytesIO(block.content))
        shrink = min(1, (A4[0] - 2 * MARGIN) / picture.width, Mm(220) / picture.height)
        picture.width, picture.height = int(shrink * picture.width), int(shrink * picture.height)
        document.paragraphs[-1].paragraph_format.keep_with_next = True
        document.add_paragraph(_legal(block.caption), "Caption")
    elif block.kind == "table":
        caption = document.add_paragraph(_legal(block.caption), "Caption")
        caption.paragraph_format.keep_with_next = True
        _add_table(document, [list(block.content.cells), *block.content.cells.to_numpy()])
        document.add_paragraph()


def _add_table(document: Any, rows: list[Any]) -> None:
    table = document.add_table(0, len(rows[0]), "Table Grid")
    for number, texts in enumerate(rows):
        for cell, text in zip(table.add_row().cells, texts, strict=True):
            run = cell.paragraphs[0].add_run(_legal(text))
            run.font.size, run.bold = Pt(9), number == 0
    table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))  # Repeats on each page.
