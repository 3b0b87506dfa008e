"""The area under the ROC curve, patient by patient."""

import numpy as np


def placements(truth: np.ndarray, score: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The placement values of DeLong et al. (1988), from midranks as in Sun and Xu (2014).

    A case's placement is the share of the controls with a lower score, and a control's the share
    of the cases with a higher one. A tie counts a half. In either class their mean is the AUC.

    Parameters
    ----------
    truth : ndarray of shape (n_rows,)
    score : ndarray of shape (n_resamples, n_rows)
        NaN where a row was not tested.
    weights : ndarray of shape (n_rows,)

    Returns
    -------
    ndarray of shape (n_resamples, n_rows)
        NaN where a row was not tested, or its resample tested only one class.
    """
    # The predictions of all resamples in one list, by resample and then by score.
    places = np.flatnonzero(~np.isnan(score))
    places = places[np.argsort(score.take(places))]
    places = places[_stable_order(places // len(truth))]
    resample, row = np.divmod(places, len(truth))
    ranked = score.take(places)

    starts_level = np.ones(len(places), bool)
    starts_level[1:] = (ranked[1:] != ranked[:-1]) | (resample[1:] != resample[:-1])
    level = starts_level.cumsum() - 1  # Predictions that tie in a resample share a level.
    resample_of_level = resample[starts_level]

    is_case = (truth == 1)[row]
    cases = np.bincount(level, weights[row] * is_case)
    controls = np.bincount(level, weights[row] * ~is_case)
    of_a_case = _share_below(controls, resample_of_level)
    of_a_control = 1 - _share_below(cases, resample_of_level)
    found = np.where(is_case, of_a_case[level], of_a_control[level])

    cells = np.full(score.shape, np.nan)
    cells.put(places, found)
    cells[resample_of_level[np.isnan(of_a_case + of_a_control)]] = np.nan
    return cells


def _stable_order(numbers: np.ndarray) -> np.ndarray:
    """NumPy sorts small whole numbers far faster in their smallest type."""
    return np.argsort(numbers.astype(np.min_scalar_type(numbers.max(initial=0))), kind="stable")


def _share_below(weights: np.ndarray, resample: np.ndarray) -> np.ndarray:
    """For each level, the share of its resample's weight that is lower, and half of its own."""
    totals = np.bincount(resample, weights)
    in_earlier_resamples = totals.cumsum() - totals
    below = weights.cumsum() - weights / 2 - in_earlier_resamples[resample]
    totals = np.where(totals > 0, totals, np.nan)
    return below / totals[resample]
