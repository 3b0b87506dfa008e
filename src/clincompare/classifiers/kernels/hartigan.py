"""The k-means of R, for the starts of mixture discriminant analysis.

It stands for trying each row in each cluster with NumPy, as the tests do. scikit-learn has only
Lloyd's steps, which stop at optima that these moves escape.
"""

import numpy as np

from .compiling import REORDERED, compiled

MAX_SWEEPS = 50
ROUNDING = 1e-12  # A move must gain more than this share.


@compiled(fastmath=REORDERED)
def k_means(X: np.ndarray, cluster: np.ndarray, k: int) -> np.ndarray:
    """Move single rows between clusters while that lowers the sum of squares (Hartigan 1975).

    Parameters
    ----------
    X : ndarray of shape (n_rows, n_predictors)
    cluster : ndarray of shape (n_rows,)
        Each row's cluster, from 0 to k - 1. It is improved in place.

    Returns
    -------
    ndarray of shape (k, n_predictors)
        The centres.
    """
    centres = np.zeros((k, X.shape[1]))
    sizes = np.zeros(k)
    for row in range(len(X)):
        own = cluster[row]
        sizes[own] = size = sizes[own] + 1
        for j in range(X.shape[1]):
            centres[own, j] += (X[row, j] - centres[own, j]) / size

    costs = np.empty(k)  # What the row adds to each cluster's sum of squares.
    unmoved = 0
    for _ in range(MAX_SWEEPS):
        for row in range(len(X)):
            if unmoved == len(X):  # Every row has been tried against these very centres.
                return centres
            unmoved += 1
            old = cluster[row]
            if sizes[old] == 1:
                continue
            new = 0
            for c in range(k):
                distance = 0.0
                for j in range(X.shape[1]):
                    gap = X[row, j] - centres[c, j]
                    distance += gap * gap
                costs[c] = distance * sizes[c] / (sizes[c] + (-1 if c == old else 1))
                if costs[c] < costs[new]:
                    new = c
            if costs[new] < costs[old] * (1 - ROUNDING):
                sizes[old] = fewer = sizes[old] - 1
                sizes[new] = more = sizes[new] + 1
                for j in range(X.shape[1]):
                    centres[old, j] -= (X[row, j] - centres[old, j]) / fewer
                for j in range(X.shape[1]):
                    centres[new, j] += (X[row, j] - centres[new, j]) / more
                cluster[row] = new
                unmoved = 0
    return centres
