"""The variance of a resampled estimate, by each of three tests. `docs/inference.md` has them."""

from typing import NamedTuple

import numpy as np

from .estimates import Measured
from .influence import Allowance, Plan, expansion_variance
from .means import mean_of_known
from .metrics import named


class Spread(NamedTuple):
    """The variance of an estimate, and its degrees of freedom."""

    variance: float
    df: float


def influence(measured: Measured, plan: Plan) -> Spread:
    """The variance from each patient's influence, as one who is tested and as one who trains."""
    record = named(measured.metric)
    variance, df = expanded_spread(measured, plan, record.allowance)
    if variance > 0 and (plan.is_one_split or record.needs == "risks"):
        return Spread(variance, df)
    n = plan.count_patients(measured.expansion.times > 0)
    return Spread(_at_least_one_patient(variance, n), df)


def _at_least_one_patient(variance: float, n_patients: int) -> float:
    """Identical results in a sample do not show that they are identical."""
    return max(variance, 1 / max(n_patients, 1) ** 2)


def expanded_spread(measured: Measured, plan: Plan, allowance: Allowance) -> Spread:
    """The variance from the estimate's expansion, in the form that suits the plan."""
    n = min(patients_by_stratum(measured, plan))
    if n < 2:
        return Spread(np.nan, 1)
    if plan.is_one_split:
        return Spread(_between_patients(measured, plan), np.inf)
    if plan.centres:
        variance = max(_between_centres(measured, plan), _between_patients(measured, plan))
        return Spread(variance, max(measured.n_scored - 1, 1))
    variance = expansion_variance(measured.expansion, plan, n, measured.n_scored, allowance)
    return Spread(variance, n - 1)


def patients_by_stratum(measured: Measured, plan: Plan) -> list[int]:
    """The number of patients who were tested, in each of the metric's strata."""
    return [plan.count_patients(stratum & measured.tested) for stratum in measured.strata]


def _between_patients(measured: Measured, plan: Plan) -> float:
    """The variance from who was tested, for models that are fixed. For the AUC it is DeLong's."""
    of_rows = measured.expansion.influence.copy()
    for rows, n in zip(measured.strata, patients_by_stratum(measured, plan), strict=True):
        of_rows[rows] *= np.sqrt(n / (n - 1))
    return float(np.square(np.bincount(plan.groups, of_rows)).sum())


def _between_centres(measured: Measured, plan: Plan) -> float:
    n_centres = measured.n_scored
    if n_centres < 2:
        return np.nan
    of_centres = plan.held_out @ measured.expansion.influence / len(measured.strata)
    return of_centres @ of_centres * n_centres / (n_centres - 1)


def corrected_t(measured: Measured, plan: Plan) -> Spread:
    """Nadeau and Bengio (2003): s^2 (1/J + n_test/n_train), counting distinct rows."""
    known = ~np.isnan(measured.values)
    values = measured.values[known]
    n_train = plan.n_trained[known].sum()
    n_test = len(values) * len(plan.groups) - n_train
    return Spread(values.var(ddof=1) * (1 / len(values) + n_test / n_train), len(values) - 1)


def two_way(measured: Measured, plan: Plan) -> Spread:
    """The variance from which patients were tested, plus that from which were trained on.

    The first part treats each patient's mean result as one observation. The second is half the
    variance between resamples that is left once each row's mean is taken out; the half was
    chosen by simulation. When no row is tested twice it cannot be estimated, and is taken to
    equal the first, as it about does for the least stable rules.
    """
    n = min(patients_by_stratum(measured, plan))
    if n < 2:
        return Spread(np.nan, 1)
    times = measured.times
    weights = np.broadcast_to(measured.weights, times.shape)
    row_means = mean_of_known(measured.cells, axis=0)

    of_rows = np.zeros(len(times))
    for stratum in measured.strata:
        rows = stratum & measured.tested
        deviations = row_means[rows] - np.average(row_means[rows], weights=weights[rows])
        of_rows[rows] = deviations * weights[rows] / weights[rows].sum()
    patients = np.square(np.bincount(plan.groups, of_rows)).sum() * n / (n - 1)

    training = patients
    if times.max() > 1:
        residuals = (measured.cells - row_means) * np.sqrt(times / np.maximum(times - 1, 1))
        training = np.nanvar(mean_of_known(residuals, axis=1, weights=weights)) / 2
    return Spread(_at_least_one_patient(patients + training, n), n - 1)
