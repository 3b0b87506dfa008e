"""The report as one HTML file that needs no network."""

import base64
import math
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from ...reporting.tables import INTERVAL, Formatted
from ...reporting.widths import LONGEST_WORD, column_needs, is_long
from .blocks import Section, numbered

# The space between two columns, in ems: twice each `--gap` of page.html.
USUAL_GAP = 1.2
TIGHT_GAP = 0.7


class Room(NamedTuple):
    """The width that a table needs, in ems of its own text, as the page's styles set it."""

    usual: int  # with every interval on one line
    tight: int  # with narrow gaps, and intervals that may wrap


def _room(table: Formatted) -> Room:
    columns = column_needs(table.cells)
    usual = sum(column.intervals + USUAL_GAP for column in columns)
    tight = sum(column.least + TIGHT_GAP for column in columns)
    return Room(math.ceil(usual), math.ceil(tight))


def _rooms(sections: list[Section]) -> list[Room]:
    rooms = []
    for section in sections:
        for block in section.blocks:
            if block.kind == "table":
                rooms.append(_room(block.content))
    return rooms


def _unbroken(cell: str) -> Markup:
    """A cell whose interval wraps as a whole, and whose long name wraps between its words."""
    markup = INTERVAL.sub(r"<span>\g<0></span>", str(escape(cell)))
    return Markup(markup.replace("_", "_<wbr>") if is_long(cell) else markup)


def templates() -> Environment:
    """The templates of this folder, in which all text is escaped."""
    loader = PackageLoader(__package__, ".")
    found = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    found.filters["base64"] = lambda content: base64.b64encode(content).decode()
    found.filters["unbroken"] = _unbroken
    found.filters["room"] = _room
    found.tests["long"] = is_long
    return found


def write_html(path: Path, title: str, sections: list[Section]) -> None:
    """Write the sections that hold something as one page."""
    template = templates().get_template("page.html")
    page = template.render(
        title=title, sections=numbered(sections), rooms=_rooms(sections), longest_word=LONGEST_WORD
    )
    path.write_text(page, encoding="utf-8")
