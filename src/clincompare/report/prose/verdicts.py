"""In words: whether a model's risks are right, and whether it held on other patients.

A fault is *shown* if its interval excludes the ideal, and its estimate is far enough from the ideal
to matter. An estimate as far off whose interval does not exclude the ideal is only *suspected*.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._text import in_words
from ...engine.results import Results
from ...reporting.wording import as_percent, in_prose, number

AUC_DROP = 0.05
INTERCEPT_OFF = 0.25  # The odds are then wrong by over a quarter.
SLOPES = (0.8, 1.25)
ENOUGH = 100  # In the smaller class, for a validation (Collins et al. 2016).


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


def _is_off(row: pd.Series, ideal: float) -> bool:
    return bool(row["low"] > ideal or row["high"] < ideal)


def on_slope(slope: pd.Series) -> str:
    """A sentence on a calibration slope and its interval."""
    if slope.isna().any():
        return "Its calibration slope cannot be estimated."
    figures = f"calibration slope {in_prose('calibration_slope', slope)}, where 1 is right"
    fault = "too extreme" if slope["estimate"] < 1 else "too cautious"
    if _is_off(slope, 1):
        return f"Its risks are {fault}: {figures}."
    if not SLOPES[0] <= slope["estimate"] <= SLOPES[1]:
        return f"Its risks may well be {fault}: {figures}."
    possible = []
    if slope["low"] < SLOPES[0]:
        possible.append("too extreme")
    if slope["high"] > SLOPES[1]:
        possible.append("too cautious")
    if possible:
        return f"The data leave open whether its risks are {' or '.join(possible)}: {figures}."
    return f"The spread of its risks is about right: {figures}."


def _calibration_faults(own: Results) -> list[Fault]:
    intercept = own.intervals("calibration_intercept").iloc[0]
    slope, faults = own.intervals("calibration_slope").iloc[0], []
    if abs(intercept["estimate"]) > INTERCEPT_OFF:
        shown, mean_risk = _is_off(intercept, 0), own.predictions["probability"].mean()
        text = (
            f"its risks {'are' if shown else 'may be'} too "
            f"{'low' if intercept['estimate'] > 0 else 'high'} ({mean_risk:.1%} on average, where "
            f"{own.truth.mean():.1%} had the outcome)"
        )
        faults.append(Fault(text, shown))
    if slope["estimate"] < SLOPES[0] or slope["estimate"] > SLOPES[1]:
        shown, fault = _is_off(slope, 1), "extreme" if slope["estimate"] < 1 else "cautious"
        subject = "they" if faults else "its risks"
        faults.append(Fault(f"{subject} {'are' if shown else 'may be'} too {fault}", shown))
    return faults


def _ranking_faults(own: Results, expected: pd.Series | None) -> list[Fault]:
    auc = own.intervals("auc").iloc[0]
    if expected is not None and (drop := expected["estimate"] - auc["estimate"]) > AUC_DROP:
        # The interval of a difference of independent estimates, from their own intervals.
        margin = np.hypot(expected["estimate"] - expected["low"], auc["high"] - auc["estimate"])
        before, after = (number("auc", row["estimate"]) for row in (expected, auc))
        if drop > margin:
            return [Fault(f"its AUC fell from {before} to {after}", True)]
        return [Fault(f"its AUC fell from {before} to {after}, which may be chance", False)]
    if not auc["low"] > 0.5:
        return [Fault("it is not shown to rank patients better than chance", auc["high"] < 0.6)]
    return []


def _decision_faults(own: Results, threshold: float) -> list[Fault]:
    benefit, treat_all = own.net_benefit([threshold]).iloc[0]
    if benefit >= max(treat_all, 0):
        return []
    rival = "everyone" if treat_all > 0 else "no one"
    text = f"acting on it at {as_percent(threshold)} did worse than treating {rival}"
    return [Fault(text, False)]


def _passed(faults: list[Fault]) -> bool | None:
    if any(fault.shown for fault in faults):
        return False
    return None if faults else True


def _smaller_class(own: Results) -> int:
    return int(np.bincount(own.truth).min())


def _reasons(faults: list[Fault], otherwise: str, own: Results) -> str:
    clauses = in_words([fault.text for fault in faults]) if faults else otherwise
    text = f"{clauses[0].upper()}{clauses[1:]}."
    if _passed(faults) is not False and (fewest := _smaller_class(own)) < ENOUGH:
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
    if threshold:
        faults += _decision_faults(own, threshold)
    held = "held" if _smaller_class(own) >= ENOUGH else "seems to have held"
    short = {
        True: f"The model {held} on {table}.",
        False: f"The model did not hold on {table}.",
        None: f"It is unclear whether the model held on {table}.",
    }
    fine = "it still told the classes apart, and its risks were about right"
    return Verdict(_passed(faults), short[_passed(faults)], _reasons(faults, fine, own))


def on_given_risks(results: Results, method: str, name: str, threshold: float) -> Verdict:
    """Whether an existing score's risks can be used as they are. `results` are on one split."""
    own = results.only([method])
    faults = _calibration_faults(own)
    verb = "is" if _smaller_class(own) >= ENOUGH else "seems"
    short = {
        True: f"The score {name} {verb} well calibrated here.",
        False: f"The score {name} is miscalibrated here, so its risks are unsafe as they stand.",
        None: f"The score {name} may be miscalibrated here.",
    }
    passed = _passed(faults)
    reasons = _reasons(faults + _decision_faults(own, threshold), "its risks are about right", own)
    return Verdict(passed, short[passed], reasons)
