"""The patients: what was read, what looks wrong, and who they are."""

from collections.abc import Sequence

from ...data.study import Study
from ..exhibits import patients, ratios, small_cells
from ..layout.assembly import Paper
from ..prose import cautions
from ..request import Request
from ..screening.leaks import Leak
from . import follow_up


def flow(paper: Paper, study: Study, request: Request) -> None:
    """The outcome, the notes on reading the table, and the flow of patients."""
    paper.step("reading", "patients", settings=[study])
    aim = "event to predict" if study.follow_up else "class to detect"
    paper.text(f"The outcome is '{study.column}', and the {aim} is {study.target}.")
    notes = list(study.notes)
    if request.score:
        notes.append(f"The existing score is '{request.score}'.")
    paper.items(notes)
    paper.table("flow", patients.flow(study), "The flow of patients.")


def warnings(paper: Paper, study: Study, other: Study | None, leaks: Sequence[Leak]) -> None:
    """What was checked; and, at the top of the report, the leaks and any doubts about `other`."""
    paper.step("leaks", "patients")
    *warned, what_was_checked = cautions.checks(study, leaks)
    paper.text(what_was_checked)
    paper.section("warnings")
    paper.items(warned)
    if other:
        paper.items([f"Of {other.name}: {doubt}" for doubt in other.doubts])


def description(paper: Paper, study: Study, private: list[str]) -> None:
    """The predictors by outcome, and their odds or hazard ratios, without the `private` columns."""
    paper.step("description", "patients")
    described = small_cells.printable(study, private)
    paper.text(small_cells.withheld(study, private))
    caption = "The predictors by outcome: median (quartiles), or number (share of those known)."
    paper.table("baseline", patients.baseline_table(described), caption, show=described.X.size > 0)

    if study.follow_up:
        follow_up.hazard_ratios(paper, described, study.follow_up)
        return
    table, remark = ratios.odds_ratios(described)
    paper.text(remark)
    caption = f"Odds ratios for '{study.positive}', with 95% intervals."
    paper.table("odds_ratios", table, caption, show=len(table) > 0)
