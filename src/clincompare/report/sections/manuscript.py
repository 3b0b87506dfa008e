"""What a manuscript needs: the limitations, Methods and Results, and the TRIPOD+AI checklist."""

from collections.abc import Mapping
from typing import Any

from ..entries import Entry
from ..layout.assembly import Paper
from ..layout.blocks import PARAGRAPH
from ..prose import findings, tripod
from ..prose.advice import Advice
from ..prose.methods_section import methods_text
from .further import Answers


def limits(paper: Paper, advice: Advice, compared: Mapping[str, Entry]) -> None:
    """The weak points that apply to this study."""
    paper.step("limits", "limits")
    paper.items(findings.limits(advice, _methods_of(compared)))


def paragraphs(
    paper: Paper, advice: Advice, compared: Mapping[str, Entry], answers: Answers
) -> None:
    """Methods and Results with their references, and the checklist."""
    paper.step("manuscript", "manuscript")
    methods, references = methods_text(advice, _methods_of(compared), answers.methods)
    paper.text("Methods. " + PARAGRAPH.join(methods), "methods")
    paper.text("Results. " + findings.results_text(advice, answers.findings), "results")
    paper.items(references)

    places = places_in(paper)
    if answers.centres:
        places["centres"] = places["elsewhere"]
    if answers.validation:
        places["external"] = places["elsewhere"]
    paper.table("tripod", tripod.checklist(places), tripod.CAPTION)


def _methods_of(compared: Mapping[str, Entry]) -> dict[str, Any]:
    return {key: entry.method for key, entry in compared.items()}


def places_in(paper: Paper) -> dict[str, str]:
    """The heading under which the checklist can find each section that this report has."""
    places = {}
    for name, section in paper.sections.items():
        if section.blocks or name == "conclusion":  # The conclusion is written last.
            places[name] = section.title
    return places
