"""The dual problem of a support vector machine, solved to libsvm's tolerance from any start.

It stands for a fit of scikit-learn's `SVC` to each candidate of a grid.

`coef` holds the signed dual coefficients, between `low` and `high`, and `slack` is
label - kernel @ coef. At the optimum one number, the intercept, lies above the slack of every
coefficient that can rise and below that of every one that can fall.
"""

import numpy as np

from .compiling import compiled

TOLERANCE = 1e-3  # libsvm's
MAX_STEPS = 10_000_000  # libsvm's
ROUND = 0.3  # A round on the working rows ends when this share of the violation is left.
LEAST_CURVATURE = 1e-12  # libsvm's, for rows that coincide.


@compiled()
def solve_dual(
    kernel: np.ndarray, low: np.ndarray, high: np.ndarray, coef: np.ndarray, slack: np.ndarray
) -> float:
    """Update `coef` and `slack` in place, and return the intercept.

    Most coefficients rest at a bound, so each round works on the others alone. `kernel` has shape
    (n_rows, n_rows) and ones on its diagonal; the other arrays have a value for each row.
    """
    steps = 0
    while True:
        _, top, bottom = _extremes(low, high, coef, slack)
        free = (low < coef) & (coef < high)
        intercept = slack[free].mean() if free.any() else (top + bottom) / 2
        if top - bottom < TOLERANCE or steps >= MAX_STEPS:
            return intercept
        rising = (slack >= min(intercept, top)) & (coef < high)
        falling = (slack <= max(intercept, bottom)) & (coef > low)
        rows = np.flatnonzero(rising | falling)
        moved = coef[rows]
        part = np.empty((len(rows), len(rows)))
        for a in range(len(rows)):
            for b in range(len(rows)):
                part[a, b] = kernel[rows[a], rows[b]]
        goal = max(TOLERANCE, ROUND * (top - bottom))
        steps += _descend(part, low[rows], high[rows], moved, slack[rows], goal, MAX_STEPS - steps)
        for a, row in enumerate(rows):
            change = moved[a] - coef[row]
            coef[row] = moved[a]
            if change:
                for k in range(len(slack)):
                    slack[k] -= change * kernel[row, k]


@compiled(inline="always")
def _extremes(
    low: np.ndarray, high: np.ndarray, coef: np.ndarray, slack: np.ndarray
) -> tuple[int, float, float]:
    """The row with most slack of those that can rise, that slack, and the least that can fall."""
    i = 0
    top = -np.inf
    bottom = np.inf
    for k in range(len(coef)):
        if slack[k] > top and coef[k] < high[k]:
            i = k
            top = slack[k]
        if slack[k] < bottom and coef[k] > low[k]:
            bottom = slack[k]
    return i, top, bottom


@compiled()
def _descend(
    kernel: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    coef: np.ndarray,
    slack: np.ndarray,
    goal: float,
    max_steps: int,
) -> int:
    """Sequential minimal optimisation with the pairs of Fan, Chen and Lin (2005); counts its steps.

    Each direction is made conjugate to the last (Torres-Barrán, Alaíz and Dorronsoro 2021), which
    ends the zigzag that a high cost brings.
    """
    n = len(coef)
    gains = np.empty(n)
    direction = np.zeros(n)
    effect = np.zeros(n)  # kernel @ direction
    curvature = np.inf
    for steps in range(1, max_steps):
        i, top, bottom = _extremes(low, high, coef, slack)
        if top - bottom < goal:
            return steps

        # Row i rises, and its partner j is the row whose fall gains most.
        for k in range(n):
            gap = max(top - slack[k], 0.0) * (coef[k] > low[k])
            gains[k] = gap * gap / max(1 - kernel[i, k], LEAST_CURVATURE)
        j = 0
        most = 0.0
        for k in range(n):
            if gains[k] > most:
                j = k
                most = gains[k]

        kept = (effect[j] - effect[i]) / curvature
        for k in range(n):
            direction[k] *= kept
            effect[k] = kept * effect[k] + kernel[i, k] - kernel[j, k]
        direction[i] += 1
        direction[j] -= 1
        curvature = max(effect[i] - effect[j], LEAST_CURVATURE)

        length, stopped = _within_bounds((top - slack[j]) / curvature, direction, low, high, coef)
        for k in range(n):
            coef[k] = min(max(coef[k] + length * direction[k], low[k]), high[k])
            slack[k] -= length * effect[k]
        if stopped >= 0:  # The next direction starts afresh.
            coef[stopped] = high[stopped] if direction[stopped] > 0 else low[stopped]
            curvature = np.inf
    return max_steps


@compiled(inline="always")
def _within_bounds(
    length: float, direction: np.ndarray, low: np.ndarray, high: np.ndarray, coef: np.ndarray
) -> tuple[float, int]:
    """As much of a step as the bounds allow, and the row that stops it, or -1."""
    n_outside = 0
    for k in range(len(coef)):  # No branch, so it is quick; and it seldom finds any.
        end = coef[k] + length * direction[k]
        n_outside += (end > high[k]) | (end < low[k])
    stopped = -1
    for k in range(len(coef) if n_outside else 0):
        end = coef[k] + length * direction[k]
        if not low[k] <= end <= high[k]:
            bound = high[k] if direction[k] > 0 else low[k]
            length = (bound - coef[k]) / direction[k]
            stopped = k
    return length, stopped
