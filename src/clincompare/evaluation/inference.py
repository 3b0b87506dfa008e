"""Intervals and tests: how far an estimate from resampling may be from the truth for new patients.

`04_test_calibration` measures the level, power and coverage of everything here.
"""

from collections.abc import Callable, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from .._checks import require_known
from .estimates import Measured
from .influence import ONE_CLASS, Allowance, Plan
from .means import mean_of_known
from .metrics import named
from .variances import (
    Spread,
    corrected_t,
    expanded_spread,
    influence,
    patients_by_stratum,
    two_way,
)

DEFAULT_TEST = "influence"
TESTS: dict[str, Callable[[Measured, Plan], Spread]] = {
    "influence": influence,
    "two_way": two_way,
    "corrected_t": corrected_t,
}
UPPER_TAIL = 0.975  # of a 95% interval


class Difference(NamedTuple):
    """A paired difference, its 95% interval and its two-sided p-value."""

    difference: float
    low: float
    high: float
    p: float


def paired_test(measured: Measured, plan: Plan, test: str = DEFAULT_TEST) -> Difference:
    """Test a paired difference against zero. A resampled one needs at least two resamples.

    Parameters
    ----------
    measured : Measured
        One method's `minus` another's.
    plan : Plan
    test : {"influence", "two_way", "corrected_t"}
        The first tests the difference of the two methods' estimates. The others are defined on
        the mean difference over resamples.
    """
    require_known("test", test, TESTS)
    if test == DEFAULT_TEST:
        difference = measured.expansion.estimate
        least_resamples = 1 if plan.is_one_split else 2
    else:
        difference = float(mean_of_known(measured.values))
        least_resamples = 2
    if measured.n_scored < least_resamples:
        return Difference(difference, np.nan, np.nan, np.nan)

    variance, df = TESTS[test](measured, plan)
    standard_error = np.sqrt(variance)
    if standard_error == 0:
        p = float(difference == 0)
    else:
        p = 2 * stdtr(df, -abs(difference) / standard_error)
    margin = stdtrit(df, UPPER_TAIL) * standard_error
    bound = 1 if named(measured.metric).scale == "share" else np.inf
    low = max(difference - margin, -bound)
    high = min(difference + margin, bound)
    return Difference(difference, low, high, p)


def pairwise(
    measured: Mapping[str, Measured], plan: Plan, test: str = DEFAULT_TEST
) -> pd.DataFrame:
    """`paired_test` for every pair of methods, with Holm's adjustment.

    Returns
    -------
    DataFrame
        A row for each pair: method_a, method_b, difference (a less b), low, high, p, p_adjusted.
    """
    require_known("test", test, TESTS)
    rows = []
    for a, b in combinations(measured, 2):
        rows.append((a, b, *paired_test(measured[a].minus(measured[b]), plan, test)))
    table = pd.DataFrame(rows, columns=["method_a", "method_b", *Difference._fields])
    table["p_adjusted"] = _holm(table["p"].to_numpy(dtype=float))
    return table


def _holm(p: np.ndarray) -> np.ndarray:
    """Holm's (1979) adjustment of the p-values that are not missing.

    statsmodels' `multipletests` runs the garbage collector at each call, which takes about 0.1 s.
    """
    order = np.argsort(p)  # Missing values sort last, and stay missing.
    n_remaining = np.count_nonzero(~np.isnan(p)) - np.arange(len(p))
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum(np.maximum.accumulate(n_remaining * p[order]), 1)
    return adjusted


def interval(metric: str, measured: Measured, plan: Plan) -> tuple[float, float, float]:
    """One method's estimate and 95% interval for the `metric` that was measured.

    Two methods' drifts partly cancel and one method's does not, so it allows for as much drift as
    a class's rate needs, unless it measures risks. On one split the AUC has DeLong's interval.

    Returns
    -------
    estimate, low, high : float
        The limits are missing if there are too few resamples or patients.
    """
    record = named(metric)
    estimate = measured.expansion.estimate
    if record.scale == "share":
        estimate = float(np.clip(estimate, 0, 1))
    least_drift = 0.0 if record.needs == "risks" else ONE_CLASS.least_drift
    allowance = record.allowance._replace(least_drift=least_drift)
    variance, df = expanded_spread(measured, plan, allowance)
    if measured.n_scored < (1 if plan.is_one_split else 2) or np.isnan(variance):
        return estimate, np.nan, np.nan

    quantile = stdtrit(df, UPPER_TAIL)
    margin = quantile * np.sqrt(variance)
    if record.scale == "linear":
        return estimate, estimate - margin, estimate + margin
    if record.scale == "log":
        factor = np.exp(margin / (estimate or 1))
        return estimate, estimate / factor, estimate * factor
    if plan.is_one_split and record.needs == "scores" and variance > 1e-20:
        low, high = estimate - margin, estimate + margin
    else:
        n = _effective_size(measured, plan, estimate, variance, allowance)
        low, high = _wilson(estimate, n, quantile)
    return estimate, float(np.clip(low, 0, estimate)), float(np.clip(high, estimate, 1))


def _wilson(share: float, n: float, quantile: float) -> tuple[float, float]:
    """Wilson's (1927) score interval. statsmodels' takes no quantile of the t distribution."""
    pull = quantile**2 / n
    centre = share + pull / 2
    margin = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return (centre - margin) / (1 + pull), (centre + margin) / (1 + pull)


def _effective_size(
    measured: Measured, plan: Plan, share: float, variance: float, allowance: Allowance
) -> float:
    """The number of independent patients that would give this variance; at most all there are."""
    sizes = np.array(patients_by_stratum(measured, plan))
    most = min(len(sizes) ** 2 / (1 / sizes).sum(), plan.n_patients)
    if plan.is_one_split:
        variance *= 1 - 1 / sizes.min()  # A share of independent rows then counts them all.
    elif measured.expansion.times.max() == 1 and not plan.centres:
        most /= 1 + allowance.tested_once
    if not variance > 0:
        return float(most)
    # Half a patient from the edge, where a binomial variance would be nothing.
    inside = np.clip(share, 0.5 / (most + 1), 1 - 0.5 / (most + 1))
    return float(min(most, inside * (1 - inside) / variance))
