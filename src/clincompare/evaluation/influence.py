"""What each patient does to a resampled estimate, and the variance that follows from it.

`docs/inference.md` derives the parts under the same names, and says which constants were chosen
by simulation. Nothing here is larger than the table of resamples by rows.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

Plan = Any  # A `design.plan.Plan`, of which only arrays and counts are read.


class Allowance(NamedTuple):
    """How much to allow for training. The more a result follows the cut-off, the more it needs."""

    drift: float  # scales the share of the rule's variance that survives averaging
    least_drift: float  # the least such share
    tested_once: float  # in multiples of the patients' part, for rows that show nothing of it


# Chosen by simulation, on other seeds than those of the calibration study.
FLICKER = 0.25
RANKING = Allowance(drift=1.0, least_drift=0.0, tested_once=1.0)
OVERALL = Allowance(drift=2.5, least_drift=0.0, tested_once=1.0)
ONE_CLASS = Allowance(drift=2.5, least_drift=0.6, tested_once=2.0)


class Expansion(NamedTuple):
    """An estimate, split into what each row and each prediction adds to it."""

    estimate: float
    influence: np.ndarray  # for each row: its weighted mean result, less the estimate
    residuals: np.ndarray  # for each resample and row: the result, less the row's other results
    times: np.ndarray  # how often each row was tested
    lean: float  # how far the estimate moves with one standard error in the share of cases

    def minus(self, other: "Expansion") -> "Expansion":
        """The difference of two estimates, each from its own predictions."""
        return Expansion(
            self.estimate - other.estimate,
            self.influence - other.influence,
            self.residuals - other.residuals,
            np.minimum(self.times, other.times),
            self.lean - other.lean,
        )


def expand(cells: np.ndarray, weights: np.ndarray, n_strata: int, lean: float) -> Expansion:
    """Expand a weighted mean of `cells`. The weights of each stratum add up to 1."""
    tested = weights > 0
    results, times = np.where(tested, cells, 0), tested.sum(axis=0)
    weighted = weights * results
    estimate = weighted.sum() / n_strata if times.any() else np.nan
    influence = weighted.sum(axis=0) - estimate * weights.sum(axis=0)
    residuals = (times * results - results.sum(axis=0)) / np.maximum(times - 1, 1)
    if n_strata == 2:
        # Each class's placements have the resample's AUC as their mean, so it would count twice.
        with np.errstate(invalid="ignore"):
            excess = weighted.sum(axis=1) / weights.sum(axis=1) - estimate
        residuals -= np.nan_to_num(excess)[:, None] / 2
    residuals *= weights * (times > 1)
    return Expansion(float(estimate), influence, residuals, times, lean)


def lean(rate: float, other_rate: float, n: int, n_other: int) -> float:
    """How far one class's rate moves when its log odds in training move by a standard error.

    A method that favours the larger class is taken to do so in proportion to the log odds, but
    never faster than Bayes' rule would between two normal classes with these rates.
    """
    if np.isnan(rate + other_rate):
        return 0.0
    sizes = np.array([n, n_other])
    z, z_other = ndtri(np.clip([rate, other_rate], 0.5 / sizes, 1 - 0.5 / sizes))
    standard_error = np.sqrt((1 / sizes).sum())
    favour = abs(z - z_other) / 2 + standard_error
    shift = standard_error / max(abs(np.log(n / n_other)) / favour, z + z_other, 1e-9)
    return float(ndtr(z + shift) - ndtr(z - shift)) / 2


def expansion_variance(
    expansion: Expansion, plan: Plan, n_patients: int, n_resamples: int, allowance: Allowance
) -> float:
    """The estimate's variance between studies."""
    _, influence, residuals, times, lean = expansion

    def between_patients(influence: np.ndarray) -> float:
        return (np.bincount(plan.groups, influence) ** 2).sum() * n_patients / (n_patients - 1)

    patients = between_patients(influence)
    untried = allowance.tested_once * between_patients(influence * (times == 1))
    # Stratified folds hold the share of cases fixed, where a bootstrap varies it.
    class_share = 0.0 if plan.with_replacement else lean**2 * len(times) / plan.n_patients
    if not residuals.any():
        return patients + untried + class_share

    totals, held_out = residuals.sum(axis=1), plan.held_out.mean()
    cross = -2 * totals @ (plan.held_out @ influence) / held_out
    # A residual also holds the noise of the mean that it is measured from, so two tests at least.
    own_noise = 1 - 1 / (times[times > 1].mean() if times.max() > 1 else 2)
    resampling = own_noise * totals @ totals
    separate = own_noise * np.square(plan.by_patient(residuals)).sum()
    common = max(resampling - separate, 0)

    steadiness = patients / (patients + n_resamples * separate) if patients else 0.0
    surviving = allowance.drift * steadiness * (common / resampling) ** 2 if common else 0.0
    surviving = max(surviving, allowance.least_drift)
    drift = surviving * n_resamples * common * (1 - held_out) / held_out
    training = untried + FLICKER * (1 - steadiness) * patients + drift
    return patients + max(cross, 0) + training + resampling + class_share
