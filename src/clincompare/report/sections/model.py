"""The model: its file, its equation, its effects, and how steady its risks are."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ..._text import counted
from ...data.study import MOST_PREDICTORS, Study
from ...engine.model import Model
from ...engine.published import coefficients_table
from ..effects import Effect
from ..exhibits import equation_tables, model_plots, risk_plots
from ..layout.assembly import Paper
from ..own_words import names_of
from ..prose import findings, model_text
from ..prose.advice import Advice

MOST_PREDICTORS_DRAWN = 15


def saved_model(paper: Paper, model: Model | None, advice: Advice) -> None:
    """Save the model and say how to use it, or say why there is none."""
    paper.step("model", "model")
    if model is None:
        reason = "it would hold ids or dates" if advice.recommended else "no method is recommended"
        paper.text(f"No model is saved, because {reason}.")
        return
    model.save(paper.place_for("model"))
    in_words = replace(model, outcome=advice.study.outcome, selection=advice.study.selection)
    paper.text(findings.on_the_model(in_words, advice.shown))
    if len(model.predictors) < advice.study.X.shape[1] and advice.study.is_wide:
        paper.text(f"It needs only {len(model.predictors)} of the table's columns.")


def equation(paper: Paper, model: Model | None, study: Study, lead: Sequence[str] = ()) -> None:
    """The model's coefficients, if it has any, after any `lead`, with a typical patient's risk."""
    paper.step("equation", "model")
    if model and len(model.predictors) > MOST_PREDICTORS:
        paper.text("Its equation is too long to print. In Python, `Model.equation` gives it.")
        return
    written_out = model.written_out if model else None
    if model is None or written_out is None:
        return
    patient = equation_tables.typical_patient(study.X[[each.name for each in model.predictors]])
    paper.text([*lead, *model_text.how_to_use(model, written_out)])
    worked = equation_tables.worked_example(model, written_out, patient)
    caption = "The equation, in the units of the table, with a worked example."
    paper.table("equation", written_out.by_predictor(), caption, as_read=worked)
    paper.text(model_text.on_the_example(model, written_out, patient))
    columns = equation_tables.columns_table(model, written_out, patient)
    paper.table(
        "equation_columns",
        columns,
        "The predictors that the equation needs.",
        show=not study.is_wide,
    )

    coefficients = coefficients_table(written_out, model.timing)
    if coefficients is not None:
        caption = "The equation, as the validate command reads it."
        paper.table("coefficients", coefficients, caption, decimals=None, show=False)
    hazards = model.baseline_hazards()
    if hazards is not None:
        caption = "The share of each cumulative hazard that falls on each time."
        paper.table("baseline_hazards", hazards, caption, decimals=None, show=False)


def importance(paper: Paper, losses: pd.DataFrame | None, study: Study) -> None:
    """The AUC lost by shuffling. `losses` has a row for each resample, a column a predictor."""
    paper.step("importance", "model")
    if losses is None:
        return
    table = losses.agg(["mean", "min", "max"]).T.sort_values("mean", ascending=False)
    caption = (
        "Permutation importance: the fall in the AUC when a predictor's values are shuffled, as "
        f"the mean and range over {counted(len(losses), 'resample')}."
    )
    paper.table("importance", table.rename_axis("predictor"), caption, decimals=3, show=False)
    drawn = table.head(MOST_PREDICTORS_DRAWN).rename(names_of(study))
    ax = risk_plots.forest(drawn, "AUC lost on held-out patients", 0)
    paper.figure(
        "importance",
        ax,
        f"{caption} A predictor can seem unimportant if another is correlated with it.",
    )


def effects(paper: Paper, found: Sequence[Effect]) -> None:
    """A panel for each of the most important predictors."""
    paper.step("effects", "model")
    if not found:
        return
    caption = (
        "Partial dependence for the most important predictors: the mean predicted risk if every "
        "patient had the value shown. It describes the model, and not the effect of changing that "
        "value in a patient."
    )
    if n_refits := max(effect.refits.shape[1] for effect in found):
        caption += f" The grey marks are from the method as refitted in {n_refits} resamples."
    paper.figure("effects", model_plots.effect_panels(found), caption)
    rows = []
    for effect in found:
        for group, curve in effect.curves.items():
            rows += [(effect.name, value, group, risk) for value, risk in curve.items()]
    table = pd.DataFrame(rows, columns=["predictor", "value", "among", "risk"])
    paper.table("effects", table, "The mean risk at each value.", decimals=3, show=False)


def steadiness(paper: Paper, ranges: pd.DataFrame | None, advice: Advice) -> None:
    """How far a patient's risk moves between resamples, from what `effects.steadiness` gives."""
    paper.step("steadiness", "model")
    if ranges is None:
        return
    if ranges.empty:
        paper.text(
            "There are too few resamples to show how much a patient's predicted risk varies "
            "between them."
        )
        return
    is_bootstrap = advice.results.plan.with_replacement
    weights = advice.study.sampling_weights
    paper.text(model_text.on_steadiness(ranges, weights, advice.threshold, is_bootstrap))
    caption = (
        "The instability of the predicted risks between resamples. Each line covers the middle 90% "
        "of one patient's held-out risks. The dotted line is the threshold."
    )
    paper.figure("steadiness", model_plots.steadiness_plot(ranges, advice.threshold), caption)
