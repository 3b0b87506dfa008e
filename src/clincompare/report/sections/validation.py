"""A model on other patients, and its updating: what `validate` and `compare --validate` share."""

from collections.abc import Collection

import pandas as pd

from ...data.study import Study
from ...design.rosters import MAJORITY
from ...engine.equation import design_of
from ...engine.model import Model
from ...engine.recalibration import Recalibrated
from ...engine.results import Results
from ...evaluation.decisions import against
from ...evaluation.metrics import named
from ...reporting.wording import ranged
from ..exhibits import patients, performance, risk_plots
from ..layout.assembly import Paper
from ..own_words import worded
from ..prose import class_text, validation_text
from ..prose.findings import Analysis
from ..screening.second_table import MOST_FLAG_NOTES, flag_counts
from ..validation import cohorts, measures, updating
from ..validation.steps import Update
from .follow_up import add_risk_groups
from .patients import MOST_ROWS, described


def add_calibration(paper: Paper, own: Results, study: Study) -> Analysis:
    """Add the calibration of one model's results on a study, and whether that was large enough."""
    curve = measures.calibration(own)
    answer = validation_text.on_calibration(own, curve)
    paper.text(answer.finding)
    caption = (
        f"Calibration on {study.name}, with a 95% band. The grey bars show the distribution of the "
        "predicted risks."
    )
    ax = risk_plots.banded_calibration(own, curve.curve, curve.is_smoothed)
    paper.figure("validation_calibration", ax, caption)
    paper.table("validation_calibration", curve.curve, caption, decimals=3, show=False)
    error = curve.error.to_frame().T
    paper.table("validation_mean_error", error, "The mean calibration error.", show=False)
    add_risk_groups(
        paper, "validation_risk_groups", own, worded(study), f"the model's risk in {study.name}"
    )

    needed = measures.patients_needed(own)
    on_size = validation_text.on_size(own, needed)
    paper.text(on_size)
    caption = (
        "The width of each 95% interval, the width that is aimed for, and the number of patients "
        "needed to reach it."
    )
    needed = needed.rename(lambda metric: named(metric).title)
    as_read = needed.assign(needed=needed["needed"].map("{:,.0f}".format, na_action="ignore"))
    paper.table("validation_size", needed, caption, as_read=as_read)
    return answer._replace(finding=f"{answer.finding} {on_size}")


def add_patients(paper: Paper, model: Model, study: Study, private: Collection[str] = ()) -> None:
    """Add who is in the study, beside the model's own patients, and which rows are unlike those."""
    caption = f"The flow of patients in {study.name}."
    paper.table("validation_flow", patients.flow(worded(study)), caption)
    paper.items([note for note in study.notes if note not in study.doubts])
    flags = flag_counts(study.X, model.predictors)
    caption = f"The rows of {study.name} that are unlike the training rows."
    if study.is_wide:
        paper.table(
            "validation_flags",
            flags.head(MOST_ROWS),
            f"{caption} Only the commonest differences are listed.",
        )
        return
    paper.table("validation_flags", flags, caption, show=len(flags) > MOST_FLAG_NOTES)

    both = cohorts.side_by_side(model, study, private)
    if len(both):
        caption = (
            "The two cohorts: median (quartiles), or percentage of those with a recorded value."
        )
        paper.table("cohorts", both, caption)
    table = patients.baseline_table(described(study, list(private)))
    paper.table("validation_baseline", table, f"The patients of {study.name}, by outcome.")


def update(
    paper: Paper,
    found: Update | None,
    model: Model | None,
    study: Study | None,
    folder: str,
    saves_unchanged: bool = True,
) -> Analysis | None:
    """The ways of updating `model` for the study, and the one that is saved in `folder`."""
    paper.step("updating", "updating")
    if model and study and model.classes:
        paper.text(class_text.NO_UPDATING)
    if found is None or model is None or study is None:
        return None
    key = None if design_of(model.classifier) else updating.key_to_refit(model, study)
    answer = validation_text.on_updating(
        found.held_out, found.choice, validation_text.refit_in_words(key)
    )
    paper.text(answer.finding)
    caption = "Each way of updating, on patients that it was not fitted to, with 95% intervals."
    paper.table("updating", _ways(found), caption)
    is_unchanged = found.choice.way == updating.LEFT_ALONE
    if found.model is None or (is_unchanged and not saves_unchanged):
        return answer

    found.model.save(paper.place_for(folder))
    if is_unchanged:
        paper.text(f"The folder {folder}/ holds the model with its coefficients unchanged.")
        return answer
    saved = [f"The folder {folder}/ holds the updated model, fitted on all rows of {study.name}."]
    if found.choice.way != updating.REFITTED and isinstance(found.model.classifier, Recalibrated):
        correction = found.model.classifier
        saved.append(validation_text.on_the_correction(correction.intercept, correction.slope))
    saved.append("The updated model needs a validation of its own, in other patients.")
    paper.text(" ".join(saved))
    return answer


def _ways(found: Update) -> pd.DataFrame:
    results = found.held_out
    intervals = performance.estimates(results, ["brier", "auc", "calibration_slope"])
    table = performance.in_words(intervals, [*updating.ways_in(results), MAJORITY])
    gaps = against(results.differences("brier"), updating.LEFT_ALONE).set_index("method_a")
    changes = gaps[["difference", "low", "high"]].apply(lambda row: ranged("brier", row), axis=1)
    table.insert(1, "Change from left alone", changes)
    is_chosen = [None if way == MAJORITY else way == found.choice.way for way in table.index]
    return table.assign(Chosen=is_chosen)
