"""The report while it is being written, and its move into place."""

import os
import sys
from pathlib import Path

from ..._checks import ON_COMMAND_LINE
from ...compendium.notebook_outputs import show_link, show_text
from ...compendium.publishing import OWN_DATA_NOTEBOOK, Draft
from ..layout.assembly import SECTIONS, Paper
from ..layout.blocks import Block
from ..options import Declared
from ..prose.advice import Advice

REPEATED_PATIENTS = "Do not report these figures: patients seem to be repeated."


def tell_terminal(line: str) -> None:
    """A command shows none of the notebook's cells, so its user needs to be told."""
    if os.environ.get(ON_COMMAND_LINE):
        print(line, file=sys.stderr, flush=True)


def _tell_warnings(blocks: list[Block]) -> None:
    for block in blocks:
        for warning in block.content:
            tell_terminal(f"Warning: {warning}")


class DraftPaper(Paper):
    """A `Paper` that is written aside, and leaves the folder `out` alone until it is published.

    Under a command, it names each section as it begins, and ends with the headline and warnings.
    """

    def __init__(self, out: str | Path, notebook: str = OWN_DATA_NOTEBOOK) -> None:
        self._draft = Draft(out, notebook)
        super().__init__(self._draft.folder)

    def _add(self, block: Block) -> None:
        if self._section == "warnings":  # At once, so that a run can be stopped before its fits.
            _tell_warnings([block])
        elif not self.sections[self._section].blocks:
            tell_terminal(f"Writing: {SECTIONS[self._section]}")
        super()._add(block)

    def publish(self, title: str, request: Declared, advice: Advice | None = None) -> None:
        """Write the page and the Word file, replace any earlier report, and show a link."""
        self.write(title, alert=REPEATED_PATIENTS if advice and advice.spoilt else "")
        show_text(self._draft.publish(request.as_parameters()))
        show_link("Open the report", self._draft.address)
        for block in self.sections["conclusion"].blocks:
            if block.kind == "headline":
                tell_terminal(f"\n{block.content}")
        _tell_warnings(self.sections["warnings"].blocks)
