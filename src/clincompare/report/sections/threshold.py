"""Acting on the risks: what happens at the threshold, and at every other."""

import pandas as pd

from ..._text import counted, plain_number
from ...engine.results import Results
from ...reporting.wording import as_percent, spelt_out
from ..exhibits import performance, risk_plots
from ..layout.assembly import Paper
from ..prose.advice import Advice
from ..request import Request
from .classes import add_threshold


def consequences(
    paper: Paper, results: Results, advice: Advice, intervals: pd.DataFrame | None, request: Request
) -> None:
    """What the threshold says, the `intervals` that were found at it, and a slider to move it."""
    paper.step("threshold", "threshold")
    if classes := advice.study.classes:
        add_threshold(paper, results.only([advice.shown]), classes, request.threshold)
        return
    threshold = as_percent(advice.threshold)
    origin = (
        "which is the overall risk of the outcome and serves only as an illustration: choose one "
        "that suits the clinical decision"
    )
    if request.threshold:
        origin = "as you asked"
    odds_against = (1 - advice.threshold) / advice.threshold
    paper.text(
        f"The threshold is {threshold}, {origin}. This threshold implies that finding one case is "
        f"worth {counted(plain_number(odds_against, 2), 'false alarm')}."
    )
    table = performance.in_words(intervals, list(advice.ranked.index))
    caption = (
        f"Performance when a predicted risk of {threshold} or more counts as positive, with 95% "
        "intervals."
    )
    paper.table("at_threshold", table, caption)
    _slider(paper, results, advice)


def _slider(paper: Paper, results: Results, advice: Advice) -> None:
    event = advice.results.event
    n_patients = performance.round_number(event.truth, event.weights)
    stops = performance.slider_stops(advice.threshold)
    rows = performance.slider_rows(results, advice.shown, stops, n_patients)
    text = f"In {n_patients:,} patients, with {spelt_out(advice.shown)} and a threshold of"
    paper.slider(text, advice.threshold, rows, stops)


def decision_curves(paper: Paper, results: Results, advice: Advice) -> None:
    """The leading methods' net benefit at each threshold, and one method's risks by outcome."""
    paper.step("decision curves", "threshold")
    if results.classes:
        return
    ax = risk_plots.decision_curve(results, advice.leading, advice.threshold)
    caption = (
        "Decision curves. A method is useful at the thresholds where its net benefit is above that "
        "of both treating all and treating none."
    )
    paper.figure("decision_curve", ax, caption)

    ax = risk_plots.risks_by_outcome(results, advice.shown, advice.study.outcome, advice.threshold)
    caption = (
        f"Predicted risks from {spelt_out(advice.shown)}, by outcome. The line is the threshold."
    )
    paper.figure("risks", ax, caption)
