"""Sentences on a validation's calibration and size, and on updating the model."""

import pandas as pd

from ..._text import counted, in_words, plain_number, quoted
from ...data.study import Study
from ...design.rosters import MAJORITY
from ...engine.results import Results
from ...reporting.intervals import interval_text
from ...reporting.names import spelt_out
from ...reporting.sentences import capitalised
from ...reporting.wording import as_percent, in_prose, metric_name, number
from ..validation.measures import N_SAMPLES, Calibration
from ..validation.updating import LEAST_GAIN, LEFT_ALONE, NEW_INTERCEPT, NEW_SLOPE, REFITTED, Choice
from .class_text import measures_for_methods
from .findings import Analysis
from .verdicts import ENOUGH

_WAYS = {
    LEFT_ALONE: "keeping the original model",
    NEW_INTERCEPT: "a new intercept",
    NEW_SLOPE: "a new intercept with a new slope",
    REFITTED: "refitting",
}


def on_calibration(own: Results, curve: Calibration) -> Analysis:
    """Observed over expected, and the mean error of the risks. `own` holds one model's results."""
    ratio = own.intervals("oe_ratio").iloc[0]
    observed = own.event.prevalence
    estimate, low, high = 100 * curve.error
    error = interval_text(low, high, "{:.1f}".format, estimate, named=True)
    return Analysis(
        "The calibration curve was smoothed by lowess, and summarised by the integrated "
        "calibration index, which is the mean absolute difference between the curve and the "
        f"predicted risks (Austin and Steyerberg 2019). Intervals for both came from {N_SAMPLES} "
        "bootstrap samples. The precision of the validation was judged by the criteria of Riley et "
        "al. 2021.",
        f"The observed risk was {observed:.1%} and the mean predicted risk "
        f"{observed / ratio['estimate']:.1%}, a ratio of {in_prose('oe_ratio', ratio)}. The "
        "integrated calibration index (the mean absolute error of the predicted risks), in "
        f"percentage points, was {error}.",
    )


def on_size(own: Results, needed: pd.DataFrame) -> str:
    """Whether the table was large enough: by the rule of thumb, and by its intervals' widths."""
    fewest = own.event.n_in_smaller_class
    n_patients = own.plan.n_patients
    too_wide = needed[needed["width"] > needed["aim"]]
    count = f"{fewest:,} rows in its smaller outcome class, where {ENOUGH} is the usual minimum"
    if fewest < ENOUGH:
        text = f"The sample was too small for a firm verdict: it has {count}."
    elif too_wide.empty:
        return f"The sample was large enough: it has {count}, and its intervals are narrow."
    else:
        text = f"The sample was large enough for a verdict: it has {count}."
    if too_wide.empty:
        return text
    widest = too_wide["needed"].idxmax()
    return (
        f"{text} Precise estimates of every measure would take about {too_wide['needed'].max():,} "
        f"patients, and the sample has {n_patients:,}. The measure that needs the most is the "
        f"{metric_name(widest)}."
    )


def on_updating(held_out: Results, choice: Choice, refit: str) -> Analysis:
    """How the ways were compared, and which was chosen. `refit` says what refitting fitted."""
    ways = in_words([_WAYS[way] for way in held_out.methods if way != MAJORITY])
    weighted = ", weighted for censoring" if held_out.follow_up else ""
    how = (
        f"We compared {ways} (Steyerberg et al. 2004), each on held-out patients, using "
        f"{held_out.plan.description}. The intercept and slope were those of a logistic regression "
        f"on the log odds of the model's risk{weighted}."
    )
    if REFITTED in held_out.methods:
        how += f" Refitting used {refit}."
    how += (
        " We chose the simplest option that corrected any miscalibration found in the validation "
        "and had a lower Brier score than a reference model that gave every patient the same risk. "
        "An option was passed over if a more extensive update had a significantly lower Brier "
        f"score, by more than {LEAST_GAIN:.0%} of the reference's score."
    )
    reasons = [f"{capitalised(_WAYS[way])} {reason}." for way, reason in choice.reasons.items()]
    brier = held_out.intervals("brier")["estimate"]
    if choice.way is None:
        return Analysis(how, " ".join([advice_on_updating(choice), *reasons]))
    score = f"Its held-out Brier score was {number('brier', brier[choice.way])}"
    if choice.way == LEFT_ALONE:
        updates = brier.drop([LEFT_ALONE, MAJORITY])
        score += f", and that of the best update was {number('brier', updates.min())}."
    else:
        score += f", against {number('brier', brier[LEFT_ALONE])} for the original model."
    return Analysis(how, " ".join([advice_on_updating(choice), score, *reasons]))


def advice_on_updating(choice: Choice) -> str:
    """One short sentence, for the first screen."""
    if choice.way is None:
        return "No way of updating it is good enough."
    if choice.way == LEFT_ALONE:
        return "No update is shown to be needed."
    return f"The simplest update that is good enough is {_WAYS[choice.way]}."


def on_the_correction(intercept: float, slope: float) -> str:
    """The two numbers of a recalibration."""
    times = "" if slope == 1 else f"{plain_number(slope)} times "
    sign = "plus" if intercept >= 0 else "minus"
    return f"The new log odds are {times}the old ones, {sign} {plain_number(abs(intercept))}."


def for_methods(study: Study, origin: str, gaps: list[str], threshold: float) -> str:
    """What was validated, and on what. The study has been `worded`."""
    grouping = (
        "" if study.patients is None else ", and allow for clustering of rows within patients"
    )
    measures = (
        "We report the area under the ROC curve (AUC), the Brier score, the ratio of observed to "
        "expected events, the calibration intercept and slope, and net benefit (Vickers and Elkin "
        f"2006) at a risk threshold of {as_percent(threshold)}."
    )
    return " ".join(
        [
            f"We validated {origin}, without refitting, for the risk of {study.target}. The "
            f"outcome was {quoted(study.column)}, and the model used "
            f"{counted(study.X.shape[1], 'predictor')}.",
            *gaps,
            measures_for_methods(study.classes) if study.classes else measures,
            "Confidence intervals are based on each patient's influence on the "
            f"estimates{grouping}.",
        ]
    )


def refit_in_words(key: str | None) -> str:
    """What refitting fitted: a method with that key, or else the model's own terms."""
    return spelt_out(key) if key else "the model's own terms, with no penalty"
