"""The patients: what was read, what looks wrong, and who they are."""

from collections.abc import Sequence

from ...data.study import Study
from ..exhibits import patients, small_cells
from ..layout.assembly import Paper
from ..prose import cautions
from ..request import Request
from ..screening.leaks import Leak


def flow(paper: Paper, study: Study, request: Request) -> None:
    """The outcome, the notes on reading the table, and the flow of patients."""
    paper.step("reading", "patients", settings=[study])
    paper.text(f"The outcome is '{study.column}', and the class to detect is '{study.positive}'.")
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
    """The predictors by outcome, and their odds ratios, without the `private` columns."""
    paper.step("description", "patients")
    described = small_cells.printable(study, private)
    paper.text(small_cells.withheld(study, private))
    caption = "The predictors by outcome: median (quartiles), or number (share of those known)."
    paper.table("baseline", patients.baseline_table(described), caption, show=described.X.size > 0)

    ratios, remark = patients.odds_ratios(described)
    paper.text(remark)
    caption = f"Odds ratios for '{study.positive}', with 95% intervals."
    paper.table("odds_ratios", ratios, caption, show=len(ratios) > 0)
