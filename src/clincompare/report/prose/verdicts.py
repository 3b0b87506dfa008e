"""In words: whether a model's risks are right, and whether it held on other patients.

A fault is *shown* if its interval excludes the ideal, and its estimate is far enough from the ideal
to matter. An estimate as far off whose interval does not exclude the ideal is only *suspected*.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..._text import in_words, quoted
from ...engine.results import Results
from ...evaluation.decisions import ALPHA
from ...reporting.sentences import capitalised
from ...reporting.wording import as_percent, in_prose, number
from ..exhibits.class_tables import named_events

AUC_DROP = 0.05
INTERCEPT_OFF = 0.25  # The odds are then wrong by over a quarter.
LOWEST_SLOPE = 0.8
HIGHEST_SLOPE = 1.25
USELESS_AUC = 0.6  # An interval that ends under this shows a ranking little better than chance.
ENOUGH = 100  # In the smaller class, for a validation (Collins et al. 2016).
RULES = (
    f"A model was said not to hold if its AUC fell by more than {AUC_DROP}, its calibration "
    f"intercept was beyond ±{INTERCEPT_OFF}, or its calibration slope was outside {LOWEST_SLOPE} "
    f"to {HIGHEST_SLOPE}, provided that the fall or the miscalibration was statistically "
    "significant at the 5% level."
)
RULES_OF_CLASSES = (
    f"{RULES} The AUC was averaged over the predicted outcomes, and calibration was tested for "
    "each of them, with a Bonferroni correction."
)
DID_NOT_HOLD = "The model did not hold on"
MISCALIBRATED = "is miscalibrated here, so its risks are unsafe as they stand"


class Fault(NamedTuple):
    """A clause on one thing that is wrong, or may be."""

    text: str
    shown: bool


class Verdict(NamedTuple):
    """Whether a model passed (None if that is unclear), in a few words and with the reasons."""

    passed: bool | None
    short: str
    reasons: str

    def __str__(self) -> str:
        return f"{self.short} {self.reasons}"


def rules_for(results: Results) -> str:
    """When a model was said not to hold, for Methods."""
    return RULES_OF_CLASSES if results.classes else RULES


def _excludes(interval: pd.Series, ideal: float) -> bool:
    return bool(interval["low"] > ideal or interval["high"] < ideal)


def _slope_matters(slope: float) -> bool:
    return slope < LOWEST_SLOPE or slope > HIGHEST_SLOPE


def _matters(metric: str, estimate: float) -> bool:
    is_slope = metric == "calibration_slope"
    return _slope_matters(estimate) if is_slope else abs(estimate) > INTERCEPT_OFF


def is_shown_wrong(own: Results, metric: str) -> bool:
    """Whether one model's calibration slope, or its intercept, has a fault that is shown."""
    interval = own.intervals(metric).iloc[0]
    ideal = 1 if metric == "calibration_slope" else 0
    return _matters(metric, interval["estimate"]) and _excludes(interval, ideal)


def is_failed_test(warning: str) -> bool:
    """Whether a model's warning is one of these verdicts, which an update puts out of date."""
    return warning.startswith(DID_NOT_HOLD) or MISCALIBRATED in warning


def _slope_fault(slope: float) -> str:
    return "too extreme" if slope < 1 else "too cautious"


def on_slope(slope: pd.Series) -> str:
    """A sentence on a calibration slope, from its `estimate`, `low` and `high`."""
    if slope.isna().any():
        return "Its calibration slope cannot be estimated."
    figures = f"the calibration slope is {in_prose('calibration_slope', slope)}, where 1 is ideal"
    fault = _slope_fault(slope["estimate"])
    if _excludes(slope, 1):
        return f"Its risks are {fault}: {figures}."
    if _slope_matters(slope["estimate"]):
        return f"Its risks may well be {fault}: {figures}."
    possible = []
    if slope["low"] < LOWEST_SLOPE:
        possible.append("too extreme")
    if slope["high"] > HIGHEST_SLOPE:
        possible.append("too cautious")
    if possible:
        return f"The data leave open whether its risks are {' or '.join(possible)}: {figures}."
    return f"The spread of its risks is about right: {figures}."


def _risk_fault(subject: str, complaint: str, shown: bool) -> Fault:
    verb = "are" if shown else "may be"
    return Fault(f"{subject} {verb} {complaint}", shown)


def _expected_against_observed(own: Results) -> str:
    observed = own.event.prevalence
    expected = observed / own.intervals("oe_ratio")["estimate"].iloc[0]
    return f"{expected:.1%} on average, against an observed {observed:.1%}"


def _calibration_faults(own: Results) -> list[Fault]:
    """Here and below, `own` holds the results of one method."""
    if own.classes is None:
        return _faults_of_risks(own, "its risks", n_events=1)
    faults = []
    events = named_events(own, own.classes)
    for name, event in events.items():
        faults += _faults_of_risks(event, f"its risks of {quoted(name)}", len(events))
    return faults


def _faults_of_risks(own: Results, subject: str, n_events: int) -> list[Fault]:
    faults = []
    intercept = _widened(own.intervals("calibration_intercept").iloc[0], n_events)
    if abs(intercept["estimate"]) > INTERCEPT_OFF:
        side = "too low" if intercept["estimate"] > 0 else "too high"
        complaint = f"{side} ({_expected_against_observed(own)})"
        faults.append(_risk_fault(subject, complaint, _excludes(intercept, 0)))
    slope = _widened(own.intervals("calibration_slope").iloc[0], n_events)
    if _slope_matters(slope["estimate"]):
        subject = "they" if faults else subject
        estimate = number("calibration_slope", slope["estimate"])
        complaint = f"{_slope_fault(slope['estimate'])} (calibration slope {estimate})"
        faults.append(_risk_fault(subject, complaint, _excludes(slope, 1)))
    return faults


def _widened(interval: pd.Series, n_events: int) -> pd.Series:
    """Bonferroni's allowance, without which one of several classes would often fail by chance."""
    factor = ndtri(ALPHA / 2 / n_events) / ndtri(ALPHA / 2)
    return interval["estimate"] + factor * (interval - interval["estimate"])


def _ranking_faults(own: Results, expected: pd.Series | None) -> list[Fault]:
    auc = own.intervals("auc").iloc[0]
    if expected is not None and expected["estimate"] - auc["estimate"] > AUC_DROP:
        return [_fall_in_auc(expected, auc)]
    if auc["low"] > 0.5:
        return []
    return [Fault("it is not shown to rank patients better than chance", auc["high"] < USELESS_AUC)]


def _fall_in_auc(before: pd.Series, after: pd.Series) -> Fault:
    # The interval of a difference of independent estimates, from their own intervals.
    margin = np.hypot(before["estimate"] - before["low"], after["high"] - after["estimate"])
    text = (
        f"its AUC fell from {number('auc', before['estimate'])} to "
        f"{number('auc', after['estimate'])}"
    )
    if before["estimate"] - after["estimate"] > margin:
        return Fault(text, shown=True)
    return Fault(f"{text}, which may be chance", shown=False)


def _decision_faults(own: Results, threshold: float) -> list[Fault]:
    benefit, treat_all = own.net_benefit([threshold]).iloc[0]
    if benefit >= max(treat_all, 0):
        return []
    rival = "everyone" if treat_all > 0 else "no one"
    text = f"acting on it at a threshold of {as_percent(threshold)} did worse than treating {rival}"
    return [Fault(text, shown=False)]


def _passed(faults: list[Fault]) -> bool | None:
    if any(fault.shown for fault in faults):
        return False
    return None if faults else True


def _fewest(own: Results) -> int:
    return min(each.event.n_in_smaller_class for each in own.by_event())


def _reasons(faults: list[Fault], if_faultless: str, own: Results) -> str:
    clauses = if_faultless
    if faults:
        clauses = in_words([fault.text for fault in faults])
    text = f"{capitalised(clauses)}."
    fewest = _fewest(own)
    if _passed(faults) is not False and fewest < ENOUGH:
        text += f" The smaller class has only {fewest} rows, and a firm verdict needs {ENOUGH}."
    return text


def on_validation(
    results: Results,
    method: str,
    table: str,
    expected: pd.Series | None = None,
    threshold: float | None = None,
) -> Verdict:
    """Whether a model held on another table.

    Parameters
    ----------
    results : Results
        What `validate` gives.
    method, table : str
        The model's key, and the table's name.
    expected : Series, optional
        The AUC in development, with its interval.
    threshold : float, optional
        The risk at which the model should do better than treating everyone, or no one.
    """
    own = results.only([method])
    faults = [*_ranking_faults(own, expected), *_calibration_faults(own)]
    if threshold and not own.classes:
        faults += _decision_faults(own, threshold)
    held = "held" if _fewest(own) >= ENOUGH else "seems to have held"
    short = {
        True: f"The model {held} on {table}.",
        False: f"{DID_NOT_HOLD} {table}.",
        None: f"It is unclear whether the model held on {table}.",
    }
    fine = (
        "it still discriminated between the outcomes, and its predicted risks were close to those "
        "observed"
    )
    passed = _passed(faults)
    return Verdict(passed, short[passed], _reasons(faults, fine, own))


def on_given_risks(results: Results, method: str, name: str, threshold: float) -> Verdict:
    """Whether an existing score's risks can be used as they are.

    Parameters
    ----------
    results : Results
        What `validate` gives.
    method, name : str
        The score's key, and what readers call it.
    threshold : float
        Doing harm at this risk is among the reasons, but only calibration decides the verdict.
    """
    own = results.only([method])
    faults = _calibration_faults(own)
    verb = "is" if own.event.n_in_smaller_class >= ENOUGH else "seems"
    short = {
        True: f"The score {name} {verb} well calibrated here.",
        False: f"The score {name} {MISCALIBRATED}.",
        None: f"The score {name} may be miscalibrated here.",
    }
    passed = _passed(faults)
    reasons = _reasons(
        faults + _decision_faults(own, threshold),
        "its predicted risks are close to those observed",
        own,
    )
    return Verdict(passed, short[passed], reasons)
