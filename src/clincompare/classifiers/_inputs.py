"""Checking and condensing what a classifier is given: its table, sizes and seed."""

from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import check_random_state

# A spread or a gap below this share of the values themselves is taken for rounding error.
ROUNDING = 1e-12


def require_counts(**values: Any) -> None:
    """Refuse a size that compiled code, which checks no bounds, could not survive."""
    for name, value in values.items():
        if not isinstance(value, Integral) or int(value) < 1:
            raise ValueError(f"{name} must be a whole number of at least 1, not {value!r}.")


class DistinctRows(NamedTuple):
    """A table's rows without their copies, in order of first appearance."""

    first: np.ndarray  # (n_distinct,) where each first stands in the table
    of_row: np.ndarray  # (n_rows,) which of them each row of the table is
    counts: np.ndarray  # (n_distinct,) how often each stands, as floats


def distinct_rows(X: np.ndarray, y: np.ndarray) -> DistinctRows:
    """Find the rows that are alike in every predictor and in the outcome.

    A third of a bootstrap sample is copies, and a weighted row costs no more than a plain one.
    """
    table = np.ascontiguousarray(np.column_stack([X, y]))
    as_bytes = table.view(f"V{table.itemsize * table.shape[1]}").ravel()
    _, first, inverse, counts = np.unique(
        as_bytes, return_index=True, return_inverse=True, return_counts=True
    )
    # Keep the table's order: the order of the bytes would change with a predictor's units.
    order = np.argsort(first)
    return DistinctRows(first[order], np.argsort(order)[inverse], counts[order].astype(float))


def standardisation(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Column means and standard deviations; an infinite one turns a constant column to 0."""
    centre = X.mean(axis=0)
    spread = X.std(axis=0, ddof=1)
    return centre, np.where(spread > ROUNDING * np.abs(centre), spread, np.inf)


def draw_seed(random_state: Any) -> int:
    """One integer from a scikit-learn `random_state`, for NumPy's or a kernel's generator."""
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))
