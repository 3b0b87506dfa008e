"""A `Report` that also remembers what it showed, to write it as a page and a Word file."""

import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..._text import quoted
from ...compendium.notebook_outputs import Report, show_text
from ...reporting.tables import Formatted
from ..exhibits.performance import PERCENTS
from .blocks import Block, Section
from .html_file import write_html
from .word_file import write_word

# In the order of the page, which is not the order in which they can be worked out.
SECTIONS = {
    "warnings": "Check these before you trust it",
    "conclusion": "Conclusion",
    "comparison": "How well each method does",
    "validation": "How well the model does",
    "classes": "Class by class",
    "markers": "The steadiest markers",
    "threshold": "Acting on the risks",
    "stated": "The stated regression",
    "added": "What the other predictors add",
    "elsewhere": "On other patients",
    "updating": "Updating the model",
    "groups": "In subgroups",
    "model": "The model",
    "patients": "The patients",
    "limits": "Where this is weak",
    "manuscript": "For a manuscript",
    "appendix": "Appendix",
}
WITHOUT_RESULTS = ("warnings", "conclusion", "patients")  # No alert heads these sections.


@dataclass
class Step:
    """What one run of one cell has added to the paper."""

    basis: list[Any]  # the `traces` of the steps above it, as they were when it ran
    traces: list[Any]  # its settings and what it showed, in a form that can be compared
    blocks: list[tuple[str, Block]] = field(default_factory=list)  # each with its section
    paths: list[Path] = field(default_factory=list)

    def remove_files(self) -> None:
        """Delete the files and folders that the step wrote."""
        for path in self.paths:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)


class Paper(Report):
    """The own-data report, gathered from what a notebook's cells show.

    What is shown goes into the `section` that was named last, which is a key of `SECTIONS`. A cell
    that begins a `step` can be run again: its new output replaces the old.

    Parameters
    ----------
    folder : path
        Gets `tables/`, `figures/` and, from `write`, the page and the Word file.
    """

    def __init__(self, folder: str | Path) -> None:
        super().__init__(folder)
        self._steps: dict[str, Step] = {}
        self.step("start", "patients")

    def step(self, name: str, section: str, settings: Sequence[Any] = ()) -> None:
        """Begin a step in that section, and remove whatever an earlier run of it left.

        If it shows something else than before, or has other `settings`, the steps below it are
        out of date, and have to be run again before the paper is written.
        """
        if name in self._steps:
            self._steps[name].remove_files()
        self._step = Step(self._traces_above(name), list(settings))
        self._steps[name] = self._step  # A step that is run again keeps its place.
        self.section(section)

    def _traces_above(self, name: str) -> list[Any]:
        traces: list[Any] = []
        for other, step in self._steps.items():
            if other == name:
                break
            traces += step.traces
        return traces

    def section(self, name: str) -> None:
        """Go on in that section."""
        self._section = name

    @property
    def sections(self) -> dict[str, Section]:
        """Every section, with what the steps have put in it."""
        sections = {name: Section(name, title) for name, title in SECTIONS.items()}
        for step in self._steps.values():
            for name, block in step.blocks:
                sections[name].blocks.append(block)
        return sections

    def place_for(self, name: str) -> Path:
        """The path of a folder that belongs to this step, such as the model's."""
        self._step.paths.append(self.folder / name)
        return self.folder / name

    def _path(self, kind: str, file: str) -> Path:
        path = super()._path(kind, file)
        self._step.paths.append(path)
        return path

    def _add(self, block: Block) -> None:
        self._step.blocks.append((self._section, block))
        self._step.traces.append(block.content.plain() if block.kind == "table" else block)

    def text(self, paragraphs: str | Iterable[str], name: str = "") -> None:
        """Show paragraphs, exactly as written. `name` is their id on the page."""
        paragraphs = [paragraphs] if isinstance(paragraphs, str) else list(paragraphs)
        for paragraph in paragraphs:
            self._add(Block("text", paragraph, name))
        if paragraphs:
            show_text(paragraphs)

    def headline(self, text: str) -> None:
        """Show the one sentence that matters most."""
        self._add(Block("headline", text))
        show_text(text)

    def items(self, items: Sequence[str]) -> None:
        """Show a list, if it has anything."""
        if items:
            self._add(Block("list", list(items)))
            show_text(items)

    def slider(
        self,
        label: str,
        threshold: float,
        rows: list[dict[str, str]],
        stops: Sequence[float] = PERCENTS,
    ) -> None:
        """Add a slider, to the page alone. It opens at the stop nearest to `threshold`.

        `stops` are thresholds, as fractions. `rows` has one item for each: its figures, as text,
        by their labels.
        """
        start = int(np.abs(np.subtract(stops, threshold)).argmin())
        percents = [f"{100 * stop:g}" for stop in stops]
        self._add(Block("slider", (start, percents, rows), caption=label))

    def _show_table(self, name: str, formatted: Formatted) -> None:
        self._add(Block("table", formatted, name, formatted.caption))
        super()._show_table(name, formatted)

    def figure(self, name: str, drawing: Any, alt: str) -> None:
        """Save and show a figure, whose caption is `alt`."""
        super().figure(name, drawing, alt)
        png = (self.folder / "figures" / f"{name}.png").read_bytes()
        self._add(Block("figure", png, name, alt))

    def write(self, title: str, alert: str = "") -> None:
        """Write `report.html` and `report.docx`. An `alert` heads each section with results."""
        for name, step in self._steps.items():
            if step.basis != self._traces_above(name):
                raise ValueError(
                    f"The step {quoted(name)} is out of date, because a cell above it has changed. "
                    "Run its cell again, and all below it. The earlier report is unchanged."
                )
        sections = list(self.sections.values())
        for section in sections:
            if alert and section.blocks and section.name not in WITHOUT_RESULTS:
                section.blocks.insert(0, Block("alert", alert))
        write_html(self.folder / "report.html", title, sections)
        write_word(self.folder / "report.docx", title, sections)
