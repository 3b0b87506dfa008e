"""Whether risks can be taken at face value: observed over expected, and calibration (Cox 1958).

All are found from every held-out prediction at once. Each function returns, for each prediction,
the estimate plus that prediction's influence on it, so that their weighted mean is the estimate.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from .means import divide_or_zero, mean_of_known

CERTAINTY = 0.001  # A risk of exactly 0 or 1 counts as this far inside, wherever a log is taken.
MOST_NEWTON_STEPS = 100


def inside(risk: np.ndarray) -> np.ndarray:
    """Risks whose logarithms are finite."""
    risk = np.array(risk, dtype=float)
    risk[risk == 0] = CERTAINTY
    risk[risk == 1] = 1 - CERTAINTY
    return risk


class _Pooled(NamedTuple):
    """The predictions of all resamples, one after another."""

    places: np.ndarray  # in the flattened table of resamples by rows
    y: np.ndarray
    log_odds: np.ndarray
    weights: np.ndarray

    @property
    def has_both_classes(self) -> bool:
        return bool(0 < self.y.sum() < len(self.y))


def _pooled(truth: np.ndarray, risk: np.ndarray, weights: np.ndarray | None) -> _Pooled:
    places = np.flatnonzero(~np.isnan(risk))
    rows = places % len(truth)
    return _Pooled(
        places,
        y=np.asarray(truth, dtype=float)[rows],
        log_odds=logit(inside(risk.take(places))),
        weights=np.ones(len(rows)) if weights is None else weights[rows],
    )


def observed_over_expected(
    truth: np.ndarray, risk: np.ndarray, weights: np.ndarray, follow_up: Any
) -> np.ndarray:
    """The weighted share of cases over the mean risk: above 1 if the risks are too low.

    Weights for censoring make up for unknown outcomes, and every row's risk is known. So with a
    `follow_up` the mean risk has only the sampling weights, and the share is the Aalen-Johansen
    estimate. The other arguments are those of `intercept`.
    """
    counts = weights if follow_up is None else follow_up.sampling_weights()
    # A resample in which no outcome is known has nothing to set its risks against.
    has_outcomes = ~np.isnan(risk) @ weights > 0
    risk = np.where(has_outcomes[:, None], risk, np.nan)
    tested = ~np.isnan(risk)
    expected = mean_of_known(risk, weights=counts)
    if not expected > 0:
        return np.full(risk.shape, np.nan)
    observed = mean_of_known(np.where(tested, truth, np.nan), weights=weights)
    ratio = observed / expected
    times = tested.sum(axis=0)
    stands_for = divide_or_zero(weights, counts) * (times @ counts) / (times @ weights)
    return ratio + (stands_for * (truth - observed) - ratio * (risk - expected)) / expected


def intercept(truth: np.ndarray, risk: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Of a logistic regression with the log odds as an offset: 0 if risks are right on average.

    Parameters
    ----------
    truth, weights : ndarray of shape (n_rows,)
    risk : ndarray of shape (n_resamples, n_rows)

    Returns
    -------
    ndarray of shape (n_resamples, n_rows)
        All NaN if the tested rows are of one class.
    """
    cells = np.full(risk.shape, np.nan)
    pooled = _pooled(truth, risk, weights)
    if not pooled.has_both_classes:
        return cells

    def observed_less_expected(shift: float) -> float:
        return (pooled.weights * (pooled.y - expit(pooled.log_odds + shift))).sum()

    reach = np.abs(pooled.log_odds).max() + 40  # Beyond it, every risk rounds to 0 or to 1.
    shift = brentq(observed_less_expected, -reach, reach)
    fitted = expit(pooled.log_odds + shift)
    information = np.average(fitted * (1 - fitted), weights=pooled.weights)
    cells.put(pooled.places, shift + (pooled.y - fitted) / information)
    return cells


def slope(truth: np.ndarray, risk: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Of a logistic regression on the log odds: under 1 if the risks are too extreme.

    The arguments are those of `intercept`. The slope does not exist, and all is NaN, if each fit
    gives everyone one risk, or if the risks separate the classes. statsmodels gives the same, too
    slowly for the calibration study.
    """
    cells = np.full(risk.shape, np.nan)
    pooled = _pooled(truth, risk, weights)
    varies = (np.fmax.reduce(risk, axis=1) > np.fmin.reduce(risk, axis=1)).any()
    if not varies or not pooled.has_both_classes or _is_separated(pooled):
        return cells

    design = np.vstack([np.ones(len(pooled.y)), pooled.log_odds])
    coefficients = np.zeros(2)
    for _ in range(MOST_NEWTON_STEPS):
        fitted = expit(coefficients @ design)
        residuals = pooled.y - fitted
        information = design * (pooled.weights * fitted * (1 - fitted)) @ design.T
        covariance = np.linalg.pinv(information)
        step = covariance @ (design @ (pooled.weights * residuals))
        coefficients += step
        if np.abs(step).max() < 1e-9:
            influence = pooled.weights.sum() * (covariance[1] @ design) * residuals
            cells.put(pooled.places, coefficients[1] + influence)
            break
    return cells


def _is_separated(pooled: _Pooled) -> bool:
    cases = pooled.log_odds[pooled.y == 1]
    controls = pooled.log_odds[pooled.y == 0]
    return controls.max() <= cases.min() or cases.max() <= controls.min()
