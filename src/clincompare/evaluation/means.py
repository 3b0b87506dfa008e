"""Weighted means of arrays with gaps."""

from typing import Any

import numpy as np


def mean_of_known(values: np.ndarray, axis: int | None = None, weights: Any = 1.0) -> np.ndarray:
    """The mean without the NaNs, and NaN where nothing is left.

    `np.nanmean` takes no weights, and warns of each empty slice.

    Parameters
    ----------
    values : ndarray
    axis : int, optional
    weights : array
        Broadcast against `values`.
    """
    known = ~np.isnan(values)
    total = (np.where(known, values, 0) * weights).sum(axis)
    with np.errstate(invalid="ignore"):
        return total / (known * weights).sum(axis)


def divide_or_zero(numerator: Any, denominator: Any) -> np.ndarray:
    """The ratio, and 0 where the denominator is not positive."""
    return numerator / np.where(denominator > 0, denominator, np.inf)
