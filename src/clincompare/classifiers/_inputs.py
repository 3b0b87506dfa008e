"""Checking and condensing what a classifier is given: its table, sizes and seed."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_random_state


def require_counts(**values: Any) -> None:
    """Refuse a size that compiled code, which checks no bounds, could not survive."""
    for name, value in values.items():
        if not isinstance(value, Integral) or int(value) < 1:
            raise ValueError(f"{name} must be a whole number of at least 1, not {value!r}.")


def distinct_rows(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each distinct row's first position, each row's distinct row, and the counts as floats.

    A third of a bootstrap sample is copies, and a weighted row costs no more than a plain one.
    """
    table = np.ascontiguousarray(np.column_stack([X, y]))
    as_bytes = table.view(f"V{table.itemsize * table.shape[1]}").ravel()
    _, first, inverse, counts = np.unique(
        as_bytes, return_index=True, return_inverse=True, return_counts=True
    )
    # Keep the table's order: the order of the bytes would change with a predictor's units.
    order = np.argsort(first)
    return first[order], np.argsort(order)[inverse], counts[order].astype(float)


def standardisation(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Column means and standard deviations; an infinite one turns a constant column to 0."""
    centre, spread = X.mean(axis=0), X.std(axis=0, ddof=1)
    return centre, np.where(spread > 1e-12 * np.abs(centre), spread, np.inf)


def draw_seed(random_state: Any) -> int:
    """One integer from a scikit-learn `random_state`, for NumPy's or a kernel's generator."""
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))
