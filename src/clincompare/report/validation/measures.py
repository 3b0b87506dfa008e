"""What a validation adds to the usual measures: the calibration curve's error, and its own size."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...engine.results import Results
from ...evaluation.metrics import named
from ...reporting.weighted import as_repeated_rows
from ..exhibits.risk_plots import TAIL, calibration_curve, span_of

N_SAMPLES = 200
N_POINTS = 60
N_COPIES = 5000  # of weighted rows, in each sample
# The widths of 95% intervals that Riley et al. (2021) aim for.
WIDTHS = {"oe_ratio": 0.2, "calibration_slope": 0.2, "auc": 0.1}


class Calibration(NamedTuple):
    """A smooth calibration curve, and how far from it the risks are on average.

    Attributes
    ----------
    curve : DataFrame
        By risk, the `observed` share of cases, with the `low` and `high` limits of a 95% band.
    error : Series
        The `estimate` of the mean absolute gap, which is the integrated calibration index, with
        its `low` and `high` limits. Noise alone makes it more than 0.
    is_smoothed : bool
        False if there are few distinct risks, and the curve has a point for each.
    """

    curve: pd.DataFrame
    error: pd.Series
    is_smoothed: bool


def calibration(own: Results) -> Calibration:
    """Of one model's results on one table. The limits are from a bootstrap of the patients."""
    predictions = own.of_method(own.methods[0])
    rows = as_repeated_rows(predictions)
    span = span_of([rows])
    curve = calibration_curve(rows, span)
    lowest, highest = np.quantile(rows["probability"], [TAIL, 1 - TAIL])
    grid = np.linspace(lowest, highest, N_POINTS) if curve.is_smoothed else curve.risk

    rng = np.random.default_rng(own.plan.seed)
    patients = pd.factorize(own.plan.groups[predictions["row"]])[0]
    n_patients = patients.max() + 1
    curves, errors = [], []
    for _ in range(N_SAMPLES):
        times_drawn = np.bincount(rng.integers(n_patients, size=n_patients), minlength=n_patients)
        weights = predictions["weight"] * times_drawn[patients]
        sample = as_repeated_rows(predictions.assign(weight=weights), N_COPIES)
        of_sample = calibration_curve(sample, span)
        curves.append(of_sample.at(grid))
        errors.append(of_sample.mean_error(sample["probability"]))

    low, high = np.quantile(curves, [0.025, 0.975], axis=0)
    table = pd.DataFrame({"observed": curve.at(grid), "low": low, "high": high}, grid)
    error = [curve.mean_error(rows["probability"]), *np.quantile(errors, [0.025, 0.975])]
    limits = pd.Series(error, ["estimate", "low", "high"])
    return Calibration(table.rename_axis("risk"), limits, curve.is_smoothed)


def patients_needed(own: Results) -> pd.DataFrame:
    """For each measure, the `width` of its interval, the `aim`, and the patients `needed` for it.

    Riley et al. work from assumed risks. Here each interval is known, and is taken to narrow with
    the square root of the patients. That of observed over expected is put where the ratio is 1.
    """
    rows = {}
    for metric, aim in WIDTHS.items():
        _, low, high = own.intervals(metric).iloc[0]
        width = np.log(high / low) if named(metric).scale == "log" else high - low
        needed = float(f"{own.plan.n_patients * (width / aim) ** 2:.2g}")
        rows[metric] = (width, aim, needed)
    table = pd.DataFrame(rows.values(), pd.Index(rows, name="measure"), ["width", "aim", "needed"])
    return table.assign(needed=np.ceil(table["needed"]).astype("Int64"))
