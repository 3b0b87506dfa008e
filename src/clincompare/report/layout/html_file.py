"""The report as one HTML file that needs no network."""

import base64
import math
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from ...reporting.tables import INTERVAL, Formatted
from ...reporting.widths import LONGEST_WORD, column_needs, is_long
from .blocks import Block, Section, numbered


class Room(NamedTuple):
    """The width that a table needs, in ems of its own text, as the page's styles set it."""

    usual: int  # with every interval on one line
    tight: int  # with narrow gaps, and intervals that may wrap


def _room(table: Formatted) -> Room:
    columns = column_needs(table.cells)
    # The gaps are twice the `--gap` of page.html.
    usual = sum(column.intervals + 1.2 for column in columns)
    tight = sum(column.least + 0.7 for column in columns)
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


def write_html(path: Path, title: str, sections: list[Section]) -> None:
    """Set the sections as a page. All text is escaped."""
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    templates.filters["base64"] = lambda content: base64.b64encode(content).decode()
    templates.filters["unbroken"] = _unbroken
    templates.filters["room"] = _room
    templates.tests["long"] = is_long
    page = templates.get_template("page.html").render(
        title=title, sections=numbered(sections), rooms=_rooms(sections), longest_word=LONGEST_WORD
    )
    path.write_text(page, encoding="utf-8")


def write_page(report: Any, **text: Any) -> None:
    """The page of version 0.1.0's notebook, from `text` and what a `Report` has shown."""

    def listed(name: str) -> list[Block]:
        return [Block("list", items)] if (items := text.get(name)) else []

    (headline, *findings), study = text["conclusion"], text["study"]
    conclusion = [Block("headline", headline), *(Block("text", line) for line in findings)]
    read = [Block("text", line) for line in (f"{study.class_counts}.", *study.notes)]
    results = [Block("markup", markup, name) for name, markup in report.html.items()]
    methods = [Block("text", text["paragraph"], "methods"), *listed("references")]
    sections = [
        Section("warnings", "Check these before you trust it", listed("leaks")),
        Section("conclusion", "Conclusion", conclusion),
        Section("read", "What was read", read),
        Section("results", "Results", results),
        Section("limits", "Where this is weak", listed("cautions")),
        Section("manuscript", "Methods, for a manuscript", methods),
    ]
    write_html(report.folder / "report.html", f"Comparison of classifiers: {study.name}", sections)
