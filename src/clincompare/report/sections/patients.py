"""The patients: what was read, what looks wrong, and who they are."""

from collections.abc import Sequence
from dataclasses import replace

from ..._text import counted
from ...data.study import Study
from ...design.multiple_imputation import impute
from ..asked_tables import columns_of
from ..exhibits import gaps, patients, ratios, small_cells
from ..layout.assembly import Paper
from ..own_words import worded
from ..prose import cautions, sampling_text, wide_text
from ..request import Request
from ..screening.leaks import Leak
from . import classes, follow_up
from .draft import tell_terminal

MOST_ROWS = 30  # in a table of the columns of a wide study


def flow(paper: Paper, study: Study, request: Request) -> None:
    """The outcome, the notes on reading the table, and the flow of patients."""
    paper.step("reading", "patients", settings=[study])
    predictors = counted(study.X.shape[1], "predictor")
    tell_terminal(f"Read {len(study.y)} rows ({study.class_counts}) and {predictors}.")
    for note in study.notes:
        tell_terminal(note)
    aim = "event to predict" if study.follow_up else "class to detect"
    aim = (
        f"a risk is predicted for {study.target}"
        if study.classes
        else f"the {aim} is {study.target}"
    )
    paper.text(f"The outcome is '{study.column}', and {aim}.")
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
        tell_terminal(f"Read {len(other.y)} rows of {other.name} ({other.class_counts}).")
        for note in other.notes:
            if note not in other.doubts:
                tell_terminal(f"In {other.name}: {note}")
        paper.items([f"In {other.name}: {doubt}" for doubt in other.doubts])


def missing(paper: Paper, study: Study) -> None:
    """How much is missing and where, if anything is."""
    paper.step("gaps", "patients")
    if not study.X.isna().any(axis=None):
        return
    study = worded(study)
    paper.text(sampling_text.how_much_is_missing(study))
    if study.is_wide:
        emptiest = study.X.isna().sum().nlargest(MOST_ROWS).index
        table = gaps.by_predictor(replace(study, X=study.X[emptiest]))
        paper.table("missing", table, "The predictors with the most missing values.")
        return
    paper.table("missing", gaps.by_predictor(study), "The missing values in each predictor.")
    has_several = study.X.isna().any().sum() > 1
    caption = "Which predictors are missing together."
    paper.table("missing_patterns", gaps.patterns(study), caption, show=has_several)


def without_markers(study: Study, also: Sequence[str] = ()) -> Study:
    """A wide study with only its first categories, and those columns `also`; any other as it is."""
    if not study.is_wide:
        return study
    names = dict.fromkeys([*columns_of(study.X, also), *study.X.select_dtypes("category")])
    return replace(study, X=study.X[list(names)[:MOST_ROWS]])


def described(study: Study, private: list[str]) -> Study:
    """The study as tables by outcome may show it: in the user's words, and with no small group."""
    without_private = replace(study, X=study.X.drop(columns=private, errors="ignore"))
    return small_cells.printable(worded(without_private), private=())


def description(
    paper: Paper, study: Study, private: list[str], seed: int = 0, baseline: Sequence[str] = ()
) -> None:
    """The predictors by outcome, and their odds or hazard ratios, without the `private` columns."""
    paper.step("description", "patients")
    few = without_markers(study, baseline)
    shown = described(few, private)
    paper.text(small_cells.withheld(few, private))
    caption = (
        "The predictors by outcome: median (quartiles), or number (percentage of those with a "
        "recorded value)."
    )
    paper.table("baseline", patients.baseline_table(shown), caption, show=shown.X.size > 0)

    if study.is_wide:
        paper.text(wide_text.NOT_DESCRIBED)
        return
    imputations = impute(shown, seed)
    if shown.classes:
        classes.add_odds_ratios(paper, shown, imputations)
        return
    if shown.follow_up:
        follow_up.hazard_ratios(paper, shown, shown.follow_up, imputations)
        return
    table, remark = ratios.odds_ratios(shown, imputations)
    paper.text(f"{ratios.ORIGIN_OF_ODDS} {remark}")
    caption = f"Odds ratios for '{shown.positive}', with 95% intervals."
    paper.table("odds_ratios", table, caption, show=len(table) > 0)
