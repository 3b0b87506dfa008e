"""The lines of `discriminant.py` for bundling, which fits hundreds of them to a few rows each.

They stand for `fisher_line` and `stabilised_line`, and equal them apart from rounding. Each gives
one array: the slopes, and then the intercept.
"""

import numpy as np

from .._inputs import ROUNDING
from ..discriminant import RANK_TOLERANCE, ipred_matrix
from .compiling import compiled
from .spectral import eigenpairs_above

# What `_standardise_within` finds of each column.
MIDPOINT = 0  # Between the two classes' means.
GAP = 1  # Between those means, once scaled.
SCALE = 2  # 1 / its spread within the classes, or 0 if it has none.
LONE_SLOPE = 3  # Its slope, if it varies between the classes alone and so decides alone.


def quick_fisher_line(X: np.ndarray, y: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """As `fisher_line`."""
    Z = np.empty(X.shape)
    summary = np.zeros((4, X.shape[1]))
    prior = _standardise_within(X, y, counts, Z, summary)
    gap = summary[GAP]
    slopes = summary[LONE_SLOPE]
    wide = len(X) < X.shape[1]
    values, vectors = eigenpairs_above(Z @ Z.T if wide else Z.T @ Z, RANK_TOLERANCE)
    if values[0] > RANK_TOLERANCE:
        if wide:
            slopes += (vectors @ ((Z @ gap) @ vectors / values**2)) @ Z * summary[SCALE]
        else:
            slopes += vectors @ (gap @ vectors / values) * summary[SCALE]
    return np.concatenate([slopes, [prior - slopes @ summary[MIDPOINT]]])


def quick_ipred_line(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """As `stabilised_line` in ipred's variant."""
    projection = eigenpairs_above(ipred_matrix(X), 1.0)[1]
    line = quick_fisher_line(X @ projection, y, np.ones(len(y)))
    return np.concatenate([projection @ line[:-1], line[-1:]])


@compiled()
def _standardise_within(
    X: np.ndarray, y: np.ndarray, counts: np.ndarray, Z: np.ndarray, summary: np.ndarray
) -> float:
    """Fill `Z` with the scaled residuals and `summary` as above, and give the prior log odds."""
    n, p = X.shape
    means = np.zeros((2, p))
    sizes = np.zeros(2)
    for row in range(n):
        label = y[row]
        count = counts[row]
        sizes[label] += count
        for j in range(p):
            means[label, j] += count * X[row, j]
    for j in range(p):
        means[0, j] /= sizes[0]
        means[1, j] /= sizes[1]

    squares = np.zeros(p)
    for row in range(n):
        label = y[row]
        weight = np.sqrt(counts[row] / max(sizes[0] + sizes[1] - 2, 1.0))
        for j in range(p):
            Z[row, j] = (X[row, j] - means[label, j]) * weight
            squares[j] += Z[row, j] * Z[row, j]

    for j in range(p):
        gap = means[1, j] - means[0, j]
        spread = np.sqrt(squares[j])
        rounding = ROUNDING * max(abs(means[0, j]), abs(means[1, j]))
        summary[MIDPOINT, j] = (means[0, j] + means[1, j]) / 2
        if spread > rounding:
            summary[GAP, j] = gap / spread
            summary[SCALE, j] = 1 / spread
        elif abs(gap) > rounding:
            summary[LONE_SLOPE, j] = 1 / (RANK_TOLERANCE * gap)
    for row in range(n):
        for j in range(p):
            Z[row, j] *= summary[SCALE, j]
    return np.log(sizes[1] / sizes[0])
