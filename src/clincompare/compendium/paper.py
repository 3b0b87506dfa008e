"""A `Report` that also remembers what it showed, to write it as a page and a Word file."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ..reporting.document import Block, Section
from ..reporting.page import write_html
from ..reporting.tables import Formatted
from ..reporting.word import write_word
from .report import Report, show_text

# In the order of the page, which is not the order in which they can be worked out.
SECTIONS = {
    "warnings": "Check these before you trust it",
    "conclusion": "Conclusion",
    "comparison": "How well each method does",
    "threshold": "Acting on the risks",
    "added": "What the other predictors add",
    "elsewhere": "On other patients",
    "groups": "In subgroups",
    "model": "The model",
    "patients": "The patients",
    "limits": "Where this is weak",
    "manuscript": "For a manuscript",
    "appendix": "Appendix",
}


class Paper(Report):
    """What is shown goes into the `section` that was named last."""

    def __init__(self, folder: str | Path) -> None:
        super().__init__(folder)
        self.sections = {name: Section(name, title) for name, title in SECTIONS.items()}
        self.section("patients")

    def section(self, name: str) -> None:
        """Go on in that section."""
        self._blocks = self.sections[name].blocks

    def text(self, paragraphs: str | Iterable[str], name: str = "") -> None:
        """Show paragraphs, exactly as written."""
        paragraphs = [paragraphs] if isinstance(paragraphs, str) else list(paragraphs)
        self._blocks += [Block("text", paragraph, name) for paragraph in paragraphs]
        if paragraphs:
            show_text(paragraphs)

    def headline(self, text: str) -> None:
        """Show the one sentence that matters most."""
        self._blocks.append(Block("headline", text))
        show_text(text)

    def items(self, items: Sequence[str]) -> None:
        """Show a list, if it has anything."""
        if items:
            self._blocks.append(Block("list", list(items)))
            show_text(items)

    def slider(self, label: str, threshold: float, rows: list[dict[str, str]]) -> None:
        """On the page alone: a row of figures for each whole percent from 1 to 99."""
        start = min(max(round(100 * threshold), 1), 99)
        self._blocks.append(Block("slider", (start, rows), caption=label))

    def _show_table(self, name: str, formatted: Formatted) -> None:
        self._blocks.append(Block("table", formatted, name, formatted.caption))
        super()._show_table(name, formatted)

    def figure(self, name: str, drawing: Any, alt: str) -> None:
        """Save and show a figure, whose caption is `alt`."""
        super().figure(name, drawing, alt)
        png = (self.folder / "figures" / f"{name}.png").read_bytes()
        self._blocks.append(Block("figure", png, name, alt))

    def write(self, title: str, alert: str = "") -> None:
        """Write `report.html` and `report.docx`. An `alert` heads each section with results."""
        heading = [Block("alert", alert)] if alert else []
        sections = [
            s if name in ("warnings", "conclusion", "patients") or not s.blocks
            else Section(name, s.title, heading + s.blocks)
            for name, s in self.sections.items()
        ]  # fmt: skip
        write_html(self.folder / "report.html", title, sections)
        write_word(self.folder / "report.docx", title, sections)
