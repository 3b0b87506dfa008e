"""Dealing rows into folds, for a plan and for the inner folds of a method."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state


def stratified_folds(
    y: np.ndarray, groups: np.ndarray, n_folds: int, rng: np.random.Generator
) -> np.ndarray:
    """Each row's fold: whole groups are shuffled, sorted by stratum and size, and dealt in turn.

    scikit-learn's StratifiedGroupKFold loops over groups in Python, too slowly for inner folds.

    Parameters
    ----------
    y : ndarray of shape (n_rows,)
        Each row's stratum, as a number. A group's is the mean of its rows'.
    groups : ndarray of shape (n_rows,)
    n_folds : int
    rng : Generator

    Returns
    -------
    ndarray of shape (n_rows,)
        Numbers from 0.
    """
    _, group_of_row, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    strata = np.bincount(group_of_row, y) / sizes
    order = np.lexsort([rng.random(len(sizes)), -sizes, strata])
    fold_of_group = np.empty(len(sizes), int)
    fold_of_group[order] = np.arange(len(sizes)) % n_folds
    return fold_of_group[group_of_row]


def generator(random_state: Any) -> np.random.Generator:
    """NumPy's generator, from whatever scikit-learn takes as a `random_state`."""
    return np.random.default_rng(check_random_state(random_state).randint(2**31))
