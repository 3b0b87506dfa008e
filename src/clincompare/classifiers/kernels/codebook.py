"""Kohonen's two rules for moving a codebook, with the defaults of R's class package.

They stand for the same loops over the rows in Python; the tests work their steps by hand. Each
moves `codebook`, of shape (n_vectors, n_predictors), in place. `labels` has each vector's class,
and `shown` the rows of `X` and `y` in the order that they are shown.
"""

import numpy as np

from .compiling import REORDERED, compiled

OLVQ1_FIRST_RATE = 0.3
LVQ3_FIRST_RATE = 0.03
WINDOW = 0.3  # How near the border between two classes' vectors a row must be to move them.
EPSILON = 0.1  # The share of the rate at which two vectors of one class move.


@compiled(fastmath=REORDERED, forceinline=True)
def _two_nearest(codebook: np.ndarray, x: np.ndarray) -> tuple[int, int, float]:
    """The nearest two vectors, and the ratio of their squared distances."""
    first = second = 0
    nearest = next_nearest = np.inf
    for vector in range(len(codebook)):
        distance = 0.0
        for j in range(len(x)):
            gap = codebook[vector, j] - x[j]
            distance += gap * gap
        if distance < nearest:
            second = first
            next_nearest = nearest
            first = vector
            nearest = distance
        elif distance < next_nearest:
            second = vector
            next_nearest = distance
    ratio = nearest / next_nearest if next_nearest > 0 else 1.0
    return first, second, ratio


@compiled()
def _pull(vector: np.ndarray, x: np.ndarray, rate: float) -> None:
    for j in range(len(x)):
        vector[j] += rate * (x[j] - vector[j])


@compiled()
def olvq1(
    codebook: np.ndarray, labels: np.ndarray, X: np.ndarray, y: np.ndarray, shown: np.ndarray
) -> None:
    """Move the nearest vector toward or away from each row shown, at a rate of its own."""
    rates = np.full(len(codebook), OLVQ1_FIRST_RATE)
    for row in shown:
        winner = _two_nearest(codebook, X[row])[0]
        signed = rates[winner] if labels[winner] == y[row] else -rates[winner]
        _pull(codebook[winner], X[row], signed)
        rates[winner] = min(OLVQ1_FIRST_RATE, rates[winner] / (1 + signed))


@compiled()
def lvq3(
    codebook: np.ndarray, labels: np.ndarray, X: np.ndarray, y: np.ndarray, shown: np.ndarray
) -> None:
    """Move the nearest two vectors, at a rate that falls linearly to zero."""
    for step, row in enumerate(shown):
        first, second, ratio = _two_nearest(codebook, X[row])
        rate = LVQ3_FIRST_RATE * (1 - step / len(shown))
        for vector in (first, second):
            right = labels[vector] == y[row]
            if labels[first] == labels[second]:
                if right:
                    _pull(codebook[vector], X[row], EPSILON * rate)
            elif ratio > (1 - WINDOW) / (1 + WINDOW):
                _pull(codebook[vector], X[row], rate if right else -rate)
