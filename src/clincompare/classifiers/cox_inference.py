"""What a paper reports of a Cox model: standard errors, and a test of proportional hazards.

statsmodels' `PHReg` has no such test, and takes seconds for each fit on a few thousand rows.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.stats import chi2

from .partial_likelihood import Expected, RiskSets, maximise

SEPARATED = 100  # A standard error of a log ratio that only a term on its way to infinity has.
FEWEST_TIMES = 3  # With events at fewer times, no trend over them can be tested.


class CoxFit(NamedTuple):
    """An unpenalised Cox regression of one cause.

    Attributes
    ----------
    slopes, errors : ndarray of shape (n_terms,)
        The log hazard ratios, and their standard errors, which are infinite if a slope is.
    p_proportional : ndarray of shape (n_terms,)
        For each term, the p-value of a hazard ratio that is the same at all times.
    p_all_proportional : float
        The same for all terms at once. A term whose slope is infinite is in neither test.
    covariance : ndarray of shape (n_terms, n_terms)
        That of the slopes.
    """

    slopes: np.ndarray
    errors: np.ndarray
    p_proportional: np.ndarray
    p_all_proportional: float
    covariance: np.ndarray


def cox_regression(
    X: np.ndarray, time: np.ndarray, happened: np.ndarray, patients: np.ndarray, counts: Any = None
) -> CoxFit:
    """Fit by Efron's partial likelihood, as R's `coxph` does, and test as its `cox.zph` does.

    Parameters
    ----------
    X : ndarray of shape (n_rows, n_terms)
        No term may follow from the others.
    time : ndarray of shape (n_rows,)
    happened : ndarray of bool, of shape (n_rows,)
        Whether the row's time ends in the cause. Any other row is censored.
    patients : ndarray of shape (n_rows,)
        A number from 0 for each row's patient. If some have several rows, the errors are robust
        to that (Lin and Wei 1989). The tests of proportional hazards are not.
    counts : ndarray of shape (n_rows,), optional
        Sampling weights, the same for all events. The errors are then robust, and there is no test.

    References
    ----------
    Grambsch PM, Therneau TM (1994). Proportional hazards tests and diagnostics based on weighted
    residuals. Biometrika 81, 515-526.
    """
    risk_sets = RiskSets(X, time, happened, "efron", counts)
    slopes, _ = maximise(risk_sets)
    expected = risk_sets.at(slopes)
    inverse = np.linalg.inv(risk_sets.information(expected))
    is_finite = np.abs(inverse.diagonal()) < SEPARATED**2

    covariance = inverse
    if counts is not None or len(set(patients)) < len(patients):
        scores = np.zeros((patients.max() + 1, len(slopes)))
        np.add.at(scores, patients, risk_sets.score_residuals(expected))
        covariance = inverse @ scores.T @ scores @ inverse
    errors = np.sqrt(np.where(is_finite, covariance.diagonal(), np.inf))

    p_of_each = np.full(len(slopes), np.nan)
    p_of_all = np.nan
    if counts is None and is_finite.any() and len(risk_sets.times) >= FEWEST_TIMES:
        score, variance = _trend_in_slopes(risk_sets, expected, inverse)
        score = score[is_finite]
        variance = variance[np.ix_(is_finite, is_finite)]
        p_of_each[is_finite] = chi2.sf(score**2 / variance.diagonal(), 1)
        p_of_all = chi2.sf(score @ np.linalg.pinv(variance) @ score, len(score))
    return CoxFit(slopes, errors, p_of_each, p_of_all, covariance)


def _trend_in_slopes(
    risk_sets: RiskSets, expected: Expected, inverse: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The score for slopes that change along the Kaplan-Meier curve, and its covariance."""
    clock = _share_gone(risk_sets)
    clock -= clock.mean()
    score = clock @ risk_sets.schoenfeld_residuals(expected)
    with_slopes = risk_sets.information(expected, clock)
    variance = risk_sets.information(expected, clock**2) - with_slopes @ inverse @ with_slopes
    return score, variance


def _share_gone(risk_sets: RiskSets) -> np.ndarray:
    """For each event, one minus the Kaplan-Meier curve just before it."""
    event_times = risk_sets.time[risk_sets.events]
    times, tie, n_events = np.unique(event_times, return_inverse=True, return_counts=True)
    n_at_risk = len(risk_sets.time) - np.searchsorted(risk_sets.time, times)
    curve = np.cumprod(1 - n_events / n_at_risk)
    return 1 - np.append(1.0, curve)[tie]
