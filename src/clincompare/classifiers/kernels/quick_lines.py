"""The lines of `discriminant.py` for bundling, which fits hundreds of them to a few rows each.

Each gives its slopes and then its intercept, equal to the plain function's apart from rounding.
"""

import numpy as np

from ..._kernels import compiled
from ..discriminant import RANK_TOLERANCE
from .spectral import eigenpairs_above


def quick_fisher_line(X: np.ndarray, y: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """As `fisher_line`."""
    Z, summary = np.empty(X.shape), np.zeros((4, X.shape[1]))
    prior = _standardise_within(X, y, counts, Z, summary)
    centre, target, scale, slopes = summary[0], summary[1], summary[2], summary[3]
    wide = len(X) < X.shape[1]
    values, vectors = eigenpairs_above(Z @ Z.T if wide else Z.T @ Z, RANK_TOLERANCE)
    if values[0] > RANK_TOLERANCE:
        if wide:
            slopes += (vectors @ ((Z @ target) @ vectors / values**2)) @ Z * scale
        else:
            slopes += vectors @ (target @ vectors / values) * scale
    return np.concatenate([slopes, [prior - slopes @ centre]])


def quick_ipred_line(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """As `stabilised_line` in ipred's variant."""
    shifted = _shifted(X)
    scatter = shifted.T @ shifted
    ratios = scatter / np.where(scatter.diagonal() > 0, scatter.diagonal(), np.inf)[:, None]
    projection = eigenpairs_above(ratios.T @ ratios, 1.0)[1]
    line = quick_fisher_line(X @ projection, y, np.ones(len(y)))
    return np.concatenate([projection @ line[:-1], line[-1:]])


@compiled(error_model="numpy")
def _standardise_within(
    X: np.ndarray, y: np.ndarray, counts: np.ndarray, Z: np.ndarray, summary: np.ndarray
) -> float:
    """Fill `Z` with the scaled residuals, and give the prior log odds.

    The rows of `summary` become the classes' midpoint, their scaled gap, the scale (0 for a
    constant column), and the slopes of columns that decide alone.
    """
    n, p = X.shape
    means, sizes, squares = np.zeros((2, p)), np.zeros(2), np.zeros(p)
    for row in range(n):
        label, count = y[row], counts[row]
        sizes[label] += count
        for j in range(p):
            means[label, j] += count * X[row, j]
    for j in range(p):
        means[0, j], means[1, j] = means[0, j] / sizes[0], means[1, j] / sizes[1]
    for row in range(n):
        label, weight = y[row], np.sqrt(counts[row] / max(sizes[0] + sizes[1] - 2, 1.0))
        for j in range(p):
            Z[row, j] = (X[row, j] - means[label, j]) * weight
            squares[j] += Z[row, j] * Z[row, j]
    for j in range(p):
        gap, spread = means[1, j] - means[0, j], np.sqrt(squares[j])
        rounding = 1e-12 * max(abs(means[0, j]), abs(means[1, j]))
        summary[0, j] = (means[0, j] + means[1, j]) / 2
        if spread > rounding:
            summary[1, j], summary[2, j] = gap / spread, 1 / spread
        elif abs(gap) > rounding:
            summary[3, j] = 1 / (RANK_TOLERANCE * gap)
    for row in range(n):
        for j in range(p):
            Z[row, j] *= summary[2, j]
    return np.log(sizes[1] / sizes[0])


def _shifted(X: np.ndarray) -> np.ndarray:
    """`X` less its means recycled down the columns, and then centred."""
    n, p = X.shape
    recycled = np.empty((n, p))
    recycled[:] = np.add.reduce(X) / n
    shifted = X - recycled.reshape(p, n).T
    shifted -= np.add.reduce(shifted) / n
    return shifted
