"""The patients: what was read, what looks wrong, and who they are."""

from collections.abc import Sequence
from dataclasses import replace

from ...data.study import Study
from ...design.multiple_imputation import impute
from ..exhibits import gaps, patients, ratios, small_cells
from ..layout.assembly import Paper
from ..own_words import worded
from ..prose import cautions, sampling_text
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
    paper.items([*notes, *sampling_text.on_case_control(worded(study))])
    paper.table("flow", patients.flow(worded(study)), "The flow of patients.")


def warnings(paper: Paper, study: Study, other: Study | None, leaks: Sequence[Leak]) -> None:
    """What was checked; and, at the top of the report, the leaks and any doubts about `other`."""
    paper.step("leaks", "patients")
    *warned, what_was_checked = cautions.checks(study, leaks)
    paper.text(what_was_checked)
    paper.section("warnings")
    paper.items(warned)
    if other:
        paper.items([f"Of {other.name}: {doubt}" for doubt in other.doubts])


def missing(paper: Paper, study: Study) -> None:
    """How much is missing and where, if anything is."""
    paper.step("gaps", "patients")
    if not study.X.isna().any(axis=None):
        return
    study = worded(study)
    paper.text(sampling_text.how_much_is_missing(study))
    paper.table("missing", gaps.by_predictor(study), "The gaps in each predictor.")
    has_several = study.X.isna().any().sum() > 1
    caption = "Which predictors are missing together."
    paper.table("missing_patterns", gaps.patterns(study), caption, show=has_several)


def described(study: Study, private: list[str]) -> Study:
    """The study as tables by outcome may show it: in the user's words, and with no small group."""
    without_private = replace(study, X=study.X.drop(columns=private, errors="ignore"))
    return small_cells.printable(worded(without_private), private=())


def description(paper: Paper, study: Study, private: list[str], seed: int = 0) -> None:
    """The predictors by outcome, and their odds or hazard ratios, without the `private` columns."""
    paper.step("description", "patients")
    shown = described(study, private)
    paper.text(small_cells.withheld(study, private))
    caption = "The predictors by outcome: median (quartiles), or number (share of those known)."
    paper.table("baseline", patients.baseline_table(shown), caption, show=shown.X.size > 0)

    imputations = impute(shown, seed)
    if shown.follow_up:
        follow_up.hazard_ratios(paper, shown, shown.follow_up, imputations)
        return
    table, remark = ratios.odds_ratios(shown, imputations)
    paper.text(remark)
    caption = f"Odds ratios for '{shown.positive}', with 95% intervals."
    paper.table("odds_ratios", table, caption, show=len(table) > 0)
