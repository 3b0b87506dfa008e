"""The report while it is being written, and its move into place."""

from pathlib import Path

from ...compendium.notebook_outputs import show_link, show_text
from ...compendium.publishing import OWN_DATA_NOTEBOOK, Draft
from ..layout.assembly import Paper
from ..options import Declared
from ..prose.advice import Advice

REPEATED_PATIENTS = "Do not report these figures: patients seem to be repeated."


class DraftPaper(Paper):
    """A `Paper` that is written aside, and leaves the folder `out` alone until it is published."""

    def __init__(self, out: str | Path, notebook: str = OWN_DATA_NOTEBOOK) -> None:
        self._draft = Draft(out, notebook)
        super().__init__(self._draft.folder)

    def publish(self, title: str, request: Declared, advice: Advice | None = None) -> None:
        """Write the page and the Word file, replace any earlier report, and show a link."""
        self.write(title, alert=REPEATED_PATIENTS if advice and advice.spoilt else "")
        show_text(self._draft.publish(request.as_parameters()))
        show_link("Open the report", self._draft.address)
