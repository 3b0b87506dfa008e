"""How well each method does: the ranking, the paired differences and the calibration."""

import pandas as pd

from ...engine.results import Results
from ...evaluation.metrics import named
from ...reporting.names import label
from ...reporting.wording import is_percent, spelt_out
from ..analysis import best_first
from ..entries import left_out
from ..exhibits import performance, risk_plots
from ..layout.assembly import Paper
from ..prose import class_text, follow_up_text
from ..prose.advice import Advice
from ..request import Request

MEASURES = (
    "The AUC is the chance that a case gets a higher risk than a non-case. The Brier score is the "
    "mean squared error of the risks. The calibration slope is ideally 1. It is under 1 if the "
    "risks are too extreme, and over 1 if they are too cautious (too close to the average)."
)


def predictions(paper: Paper, results: Results, request: Request) -> None:
    """Save every prediction. Other resamples put all later steps out of date."""
    plan = [request.protocol, request.n_samples, request.n_folds, request.n_repeats, request.seed]
    paper.step("fitting", "comparison", settings=plan)
    results.save(paper.place_for("results"))


def ranking(paper: Paper, advice: Advice, intervals: pd.DataFrame, request: Request) -> None:
    """The main table, from the `intervals` that `performance.estimates` gives."""
    question = [advice.metric, advice.margin, advice.threshold, advice.preferred]
    paper.step("ranking", "comparison", settings=question)
    classes = advice.study.classes
    measures = class_text.measures(classes) if classes else MEASURES
    paper.text(
        "Every estimate comes from held-out patients, who were not used to fit the model, using "
        f"{advice.results.plan.description}. {measures}"
    )
    if advice.study.follow_up:
        paper.text(follow_up_text.MEASURES)
    paper.text(left_out(advice.study, request))

    table = performance.in_words(intervals, best_first(advice))
    if not advice.spoilt:
        could_be_best = advice.ranked.index.isin(advice.contenders)
        table.insert(1, "Could be the best", [*could_be_best, None])  # Guessing gets no answer.
    caption = (
        f"Estimates with 95% intervals, ranked by {named(advice.metric).label}. A method could be "
        "the best if no other is significantly better. The last row is guessing, which gives every "
        "patient the same risk."
    )
    paper.table("ranking", table, caption)


def differences(paper: Paper, advice: Advice, from_best: pd.DataFrame) -> None:
    """A forest plot of what `analysis.differences_from_best` gives."""
    paper.step("differences", "comparison")
    percent = is_percent(advice.metric)
    axis_label = f"{named(advice.metric).title} minus that of {spelt_out(advice.ranked.index[0])}"
    if percent:
        axis_label += " (points)"
    ax = risk_plots.forest(from_best.rename(label), axis_label, 0, percent)
    caption = (
        "The difference between each method and the one with the best estimate, with 95% intervals."
    )
    paper.figure("difference_from_best", ax, caption)


def calibration(paper: Paper, results: Results, advice: Advice) -> None:
    """Each method's calibration curve, best first. Several classes have theirs in `classes`."""
    paper.step("calibration", "comparison")
    if results.classes:
        return
    figure = risk_plots.smooth_calibration(results, list(advice.ranked.index))
    caption = (
        "Calibration. Risks can be taken at face value where the smoothed curve follows the "
        "diagonal. The grey bars show the distribution of the predicted risks."
    )
    paper.figure("calibration", figure, caption)
