"""What each patient does to a resampled estimate, and the variance that follows from it.

`docs/inference.md` derives the parts under the same names, and says which constants were chosen
by simulation. Nothing here is larger than the table of resamples by rows.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from .means import divide_or_zero, mean_of_known

Plan = Any  # A `design.plan.Plan`, of which only arrays and counts are read.


class Allowance(NamedTuple):
    """How much to allow for training. The more a result follows the cut-off, the more it needs."""

    drift: float  # scales the share of the rule's variance that survives averaging
    least_drift: float  # the least such share
    tested_once: float  # in multiples of the patients' part, for rows that show nothing of it


# Chosen by simulation, on other seeds than those of the calibration study.
INSTABILITY = 0.25  # The share of the patients' part that a wholly unstable rule adds.
RANKING = Allowance(drift=1.0, least_drift=0.0, tested_once=1.0)
OVERALL = Allowance(drift=2.5, least_drift=0.0, tested_once=1.0)
ONE_CLASS = Allowance(drift=2.5, least_drift=0.6, tested_once=2.0)


class Expansion(NamedTuple):
    """An estimate, split into what each row and each prediction adds to it.

    Attributes
    ----------
    estimate : float
    influence : ndarray of shape (n_rows,)
        The row's results less the estimate, weighted and added up: u in the manual.
    residuals : ndarray of shape (n_resamples, n_rows)
        Each result less the mean of the row's other results, weighted: W in the manual.
    times : ndarray of shape (n_rows,)
        How often each row was tested.
    prevalence_effect : float
        How far the estimate moves with one standard error in the share of cases.
    """

    estimate: float
    influence: np.ndarray
    residuals: np.ndarray
    times: np.ndarray
    prevalence_effect: float

    def minus(self, other: "Expansion") -> "Expansion":
        """The difference of two estimates, each from its own predictions."""
        return Expansion(
            self.estimate - other.estimate,
            self.influence - other.influence,
            self.residuals - other.residuals,
            np.minimum(self.times, other.times),
            self.prevalence_effect - other.prevalence_effect,
        )

    def within(self, classes: np.ndarray, shares: np.ndarray) -> "Expansion":
        """The same, if each class's total weight is fixed: a row then counts against its class.

        `shares` holds each row's part of the estimate's weight.
        """
        of_class = divide_or_zero(
            np.bincount(classes, self.influence), np.bincount(classes, shares)
        )
        return self._replace(influence=self.influence - shares * of_class[classes])


def expand(
    cells: np.ndarray, weights: np.ndarray, n_strata: int, prevalence_effect: float
) -> Expansion:
    """The first-order expansion of a weighted mean.

    Parameters
    ----------
    cells : ndarray of shape (n_resamples, n_rows)
        Each prediction's result, and NaN where there is none.
    weights : ndarray of that shape, or of shape (n_rows,)
        Over the known cells they add up to 1 in each stratum.
    n_strata : int
        2 for the AUC, of which each class gives the whole; otherwise 1.
    prevalence_effect : float
        As in `Expansion`.
    """
    tested = ~np.isnan(cells)
    times = tested.sum(axis=0)
    results = np.where(tested, cells, 0)
    weights = weights * tested
    estimate = float((weights * results).sum()) / n_strata if times.any() else np.nan
    influence = (weights * (results - np.nan_to_num(estimate))).sum(axis=0)

    # This form of "less the mean of the others" is exactly 0 for a label that never changes.
    deviations = divide_or_zero(times * results - results.sum(axis=0), times - 1)
    if n_strata == 2:
        # Each class's placements hold the whole effect of the resample, which should count once.
        resample_effect = np.nan_to_num(mean_of_known(cells, 1, weights) - estimate)
        deviations -= np.outer(resample_effect / 2, times > 1)
    return Expansion(estimate, influence, weights * deviations, times, prevalence_effect)


def prevalence_effect(rate: float, other_rate: float, n: int, n_other: int) -> float:
    """How far one class's rate moves when its log odds in training move by a standard error.

    A method that favours the larger class is taken to do so in proportion to the log odds, but
    never faster than Bayes' rule would between two normal classes with these rates.

    Parameters
    ----------
    rate, other_rate : float
        The shares that are called rightly, in this class and in the other.
    n, n_other : int
        The sizes of the two classes.
    """
    if math.isnan(rate + other_rate):
        return 0.0
    z = _probit(rate, n)
    z_other = _probit(other_rate, n_other)
    standard_error = math.sqrt(1 / n + 1 / n_other)
    favour = abs(z - z_other) / 2 + standard_error
    log_odds_per_probit = max(abs(math.log(n / n_other)) / favour, z + z_other, 1e-9)
    shift = standard_error / log_odds_per_probit
    return float(ndtr(z + shift) - ndtr(z - shift)) / 2


def _probit(rate: float, n: int) -> float:
    """Half a patient from 0 and from 1, so that it is finite."""
    return ndtri(np.clip(rate, 0.5 / n, 1 - 0.5 / n))


def expansion_variance(
    expansion: Expansion, plan: Plan, n_patients: int, n_resamples: int, allowance: Allowance
) -> float:
    """The estimate's variance between studies: P + C + R + T in the manual.

    `n_patients` and `n_resamples` count those that have a part in the estimate.
    """
    _, influence, residuals, times, prevalence_effect = expansion
    if plan.held_out.shape != residuals.shape:
        raise ValueError("The predictions must have the plan's resamples and rows.")

    def between_patients(of_rows: np.ndarray) -> float:
        of_patients = np.bincount(plan.groups, of_rows)
        return np.square(of_patients).sum() * n_patients / (n_patients - 1)

    patients = between_patients(influence)
    tested_once = allowance.tested_once * between_patients(influence * (times == 1))
    # Stratified folds hold the share of cases fixed, where a bootstrap varies it.
    prevalence = 0.0
    if not plan.with_replacement:
        prevalence = prevalence_effect**2 * len(times) / plan.n_patients
    if not residuals.any():
        return patients + tested_once + prevalence

    share = plan.share_held_out
    by_resample = residuals.sum(axis=1)
    cross = -2 * by_resample @ (plan.held_out @ influence) / share

    # A residual also holds the noise of the mean that it is measured from, so two tests at least.
    repeated = times[times > 1]
    own_noise = 1 - 1 / (repeated.mean() if len(repeated) else 2)
    resampling = own_noise * np.square(by_resample).sum()
    separate = own_noise * np.square(plan.by_patient(residuals)).sum()
    common = max(resampling - separate, 0)

    steadiness = patients / (patients + n_resamples * separate) if patients else 0.0
    surviving = allowance.drift * steadiness * (common / resampling) ** 2 if common else 0.0
    surviving = max(surviving, allowance.least_drift)
    drift = surviving * n_resamples * common * (1 - share) / share
    training = tested_once + INSTABILITY * (1 - steadiness) * patients + drift
    return patients + max(cross, 0) + training + resampling + prevalence
