"""Compiled training of a logistic network by BFGS; with no hidden units it is a logistic model.

It stands for textbook BFGS with the whole inverse Hessian (`plain_bfgs` in the tests).

Weights are one vector: a row of input weights for each hidden unit, then the output's. Inputs
carry a last column of ones, and the output's bias is the last weight. A unit's `sums` are its
weighted inputs, and every array of activity has one row a unit, so that loops run along the cases.
"""

import numpy as np
from scipy.special import expit

from .compiling import REORDERED, compiled
from .vectorised import BLOCK, SATURATION, log, logistic

NEARLY_ZERO = 1e-80  # Keeps the logarithm of a saturated output finite.
LEAST_MOVE = 1e-15
# The line search takes a step that gains this share of what the slope promises.
SUFFICIENT_DECREASE = 1e-4
STEP_SHRINK = 0.2
# The stopping rules, `abstol` and `reltol` in R's nnet.
PERFECT_FIT = 1e-4
RELATIVE_TOLERANCE = 1e-8


def with_ones(X: np.ndarray) -> np.ndarray:
    """`X` with the column of ones that carries the biases."""
    return np.column_stack([X, np.ones(len(X))])


def network_output(X: np.ndarray, weights: np.ndarray, n_hidden: int) -> np.ndarray:
    """The output for inputs that already have their column of ones."""
    if n_hidden:
        hidden = saturated(unit_sums(X, weights[: -n_hidden - 1].reshape(n_hidden, -1)))
        X = with_ones(hidden.T)
        weights = weights[-n_hidden - 1 :]
    return saturated(unit_sums(X, weights[None]))[0]


def unit_sums(X: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`weights @ X.T`. Unlike BLAS it rounds a case alike wherever it stands, so ties stay ties."""
    return np.einsum("uj,ij->ui", weights, np.ascontiguousarray(X))


def saturated(sums: np.ndarray) -> np.ndarray:
    """The units' activity."""
    return np.where(np.abs(sums) > SATURATION, sums > 0, expit(sums))


def training_table(X: np.ndarray, y: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """What `train` reads: a row for each predictor, then the ones, the outcome and the counts."""
    table = np.zeros((X.shape[1] + 3, len(X) + -len(X) % BLOCK))
    cases = table[:, : len(X)]
    cases[:-3] = X.T
    cases[-3] = 1
    cases[-2] = y
    cases[-1] = counts
    return table


def train(
    table: np.ndarray, start: np.ndarray, n_hidden: int, decay: float, max_iter: int
) -> np.ndarray:
    """Minimise the summed cross-entropy plus `decay` times the sum of squared weights.

    Parameters
    ----------
    table : ndarray
        The rows to fit, from `training_table`.
    start : ndarray of shape (n_weights,)
        With p predictors there are `n_hidden * (p + 2) + 1` weights, or p + 1 with no hidden unit.
    n_hidden, decay, max_iter
        As `size`, `decay` and `maxit` in R's nnet.

    Returns
    -------
    ndarray of shape (n_weights,)
        The weights at which the search stopped.
    """
    weights = np.zeros(len(start) + -len(start) % BLOCK)
    weights[: len(start)] = start
    _minimise(table[:-2], table[-2], table[-1], weights, int(n_hidden), float(decay), int(max_iter))
    return weights[: len(start)]


@compiled(fastmath=REORDERED)
def _minimise(
    inputs: np.ndarray,
    y: np.ndarray,
    counts: np.ndarray,
    weights: np.ndarray,
    n_hidden: int,
    decay: float,
    max_iter: int,
) -> None:
    """The variable metric method with backtracking (Nash 1990), in place."""
    n_inputs, n = inputs.shape
    size = len(weights)
    n_units = max(n_hidden, 1)
    n_incoming = n_units * n_inputs
    n_weights = n_incoming + (n_hidden + 1 if n_hidden else 0)

    by_weight = np.zeros((6, size))
    trial = by_weight[0]
    direction = by_weight[1]
    slope = by_weight[2]
    new_slope = by_weight[3]  # Without the decay.
    change = by_weight[4]  # In the slope, over the last step.
    product = by_weight[5]
    by_unit = np.zeros((4, n_units, n))
    sums = by_unit[0]
    rates = by_unit[1]  # How the sums change along the direction.
    active = by_unit[2]
    shares = by_unit[3]  # The loss's derivatives by the sums.
    output = np.zeros(n) if n_hidden else active[0]
    memory = min(max_iter, 2 * n_weights + 1) + 1
    directions = np.zeros((memory, size))
    band = np.zeros((4, memory))

    # Views of the parts that belong to each layer.
    direction_in = direction[:n_incoming].reshape(n_units, n_inputs)
    slope_in = new_slope[:n_incoming].reshape(n_units, n_inputs)
    outgoing = trial[n_incoming:n_weights]
    slope_out = new_slope[n_incoming:n_weights]

    np.dot(weights[:n_incoming].reshape(n_units, n_inputs), inputs, sums)
    best = decay * _move(weights, 0.0, direction, trial)[0]
    best += _cross_entropy(sums, 0.0, rates, outgoing, y, counts, active, output)
    stored = 0  # The updates since the last restart from steepest descent.
    length = 0.0
    for _ in range(1, max_iter):
        _back_propagate(y, counts, outgoing, active, output, shares, slope_out)
        np.dot(shares, inputs.T, slope_in)
        curvature = 0.0
        for i in range(size):
            new = new_slope[i] + 2 * decay * weights[i]
            change[i] = new - slope[i]
            slope[i] = new
            curvature += length * direction[i] * change[i]
        if curvature > 0 and stored < 2 * n_weights:
            stored += 1
            _update(directions, band, stored, slope, change, length, curvature, product)
        else:
            stored = 0

        # Search along the new direction, and if that stalls, along the steepest descent.
        while True:
            descent = 0.0
            for i in range(size):
                if stored == 0:
                    directions[0, i] = -slope[i]
                direction[i] = directions[stored, i]
                descent += direction[i] * slope[i]
            # The sums are linear in the step's length, so the search never touches the inputs.
            np.dot(direction_in, inputs, rates)
            length = 1.0
            value = best
            moved = descent < 0
            while moved:
                squares, moved = _move(weights, length, direction, trial)
                value = decay * squares
                enough = best + SUFFICIENT_DECREASE * length * descent
                if value <= enough:  # Often the decay alone rules a long step out.
                    value += _cross_entropy(
                        sums, length, rates, outgoing, y, counts, active, output
                    )
                    if value <= enough:
                        break
                length *= STEP_SHRINK
            stalled = value < PERFECT_FIT or best - value <= RELATIVE_TOLERANCE * best
            if moved:
                best = value
                for i in range(size):
                    weights[i] = trial[i]
                for unit in range(n_units):
                    for row in range(n):
                        sums[unit, row] += length * rates[unit, row]
                if not stalled:
                    break
            if stored == 0:  # Stop only when plain steepest descent makes no progress either.
                return
            stored = 0


@compiled(fastmath=REORDERED, forceinline=True)
def _move(
    weights: np.ndarray, length: float, direction: np.ndarray, trial: np.ndarray
) -> tuple[float, bool]:
    """Fill `trial`; give its sum of squares, and whether it differs from `weights`."""
    squares = 0.0
    moved = 0
    for i in range(len(weights)):
        trial[i] = weights[i] + length * direction[i]
        squares += trial[i] * trial[i]
        moved += abs(trial[i] - weights[i]) > LEAST_MOVE
    return squares, moved > 0


@compiled(fastmath=REORDERED, forceinline=True)
def _cross_entropy(
    sums: np.ndarray,
    length: float,
    rates: np.ndarray,
    outgoing: np.ndarray,
    y: np.ndarray,
    counts: np.ndarray,
    active: np.ndarray,
    output: np.ndarray,
) -> float:
    """The loss after a step of this `length`. It fills `active` and `output`."""
    for unit in range(len(sums)):
        for row in range(len(y)):
            active[unit, row] = logistic(sums[unit, row] + length * rates[unit, row])
    if len(outgoing):  # Otherwise the only unit is the output.
        bias = outgoing[-1]
        for row in range(len(y)):
            output[row] = bias
        for unit in range(len(sums)):
            weight = outgoing[unit]
            for row in range(len(y)):
                output[row] += weight * active[unit, row]
        for row in range(len(y)):
            output[row] = logistic(output[row])
    total = 0.0
    for row in range(len(y)):
        right = output[row] if y[row] == 1 else 1 - output[row]
        total -= counts[row] * log(max(right, NEARLY_ZERO))
    return total


@compiled(fastmath=REORDERED, forceinline=True)
def _back_propagate(
    y: np.ndarray,
    counts: np.ndarray,
    outgoing: np.ndarray,
    active: np.ndarray,
    output: np.ndarray,
    shares: np.ndarray,
    slope: np.ndarray,
) -> None:
    """The cross-entropy's derivatives: `shares` by the sums, and `slope` by `outgoing`."""
    if len(outgoing) == 0:
        for row in range(len(y)):
            shares[0, row] = counts[row] * (output[row] - y[row])
    for unit in range(len(outgoing) - 1):
        weight = outgoing[unit]
        by_weight = 0.0
        by_bias = 0.0
        for row in range(len(y)):
            miss = counts[row] * (output[row] - y[row])
            level = active[unit, row]
            by_weight += miss * level
            by_bias += miss
            shares[unit, row] = miss * weight * level * (1 - level)
        slope[unit] = by_weight
        slope[-1] = by_bias


@compiled(fastmath=REORDERED, forceinline=True)
def _update(
    directions: np.ndarray,
    band: np.ndarray,
    k: int,
    slope: np.ndarray,
    change: np.ndarray,
    length: float,
    curvature: float,
    product: np.ndarray,
) -> None:
    """BFGS's update of the inverse Hessian H for the last step, and `directions[k]` = -H `slope`.

    An update lies in the plane of the last direction and the next. So H = I + D'TD, where D is
    the directions since the last restart and T is tridiagonal. That takes a quarter of the
    two-loop recursion's reading of memory. The rows of `band` are T's diagonal, T's entries left
    of it, and two to work in.
    """
    diagonal = band[0]
    beside = band[1]
    along = band[2]
    shares = band[3]
    diagonal[k] = beside[k] = 0.0
    if k == 1:
        diagonal[0] = 0.0
    np.dot(directions[:k], slope, along[:k])
    for j in range(k):
        shares[j] = beside[j] * along[j - 1] + diagonal[j] * along[j] + beside[j + 1] * along[j + 1]
    np.dot(shares[:k], directions[:k], product)
    # With s the step, y the change and g the slope: Hy = Hg + the last direction.
    y_H_y = g_H_y = descent = 0.0
    for i in range(len(slope)):
        product[i] += slope[i]
        H_y = product[i] + directions[k - 1, i]
        y_H_y += change[i] * H_y
        g_H_y += slope[i] * H_y
        descent += directions[k - 1, i] * (slope[i] - change[i])
    # The update is `growth` ss' - (Hy s' + s y'H) / curvature.
    growth = (1 + y_H_y / curvature) / curvature
    s_g = length * along[k - 1]
    of_last = length * (growth * s_g - g_H_y / curvature)
    of_product = -length * descent / curvature
    for i in range(len(slope)):
        from_last = (s_g / curvature - of_last) * directions[k - 1, i]
        directions[k, i] = from_last - of_product * product[i]
    # Hy = ((1 - of_last) x the last direction - the next) / of_product.
    beside[k] = length / (curvature * of_product)
    diagonal[k - 1] += growth * length * length - 2 * beside[k] * (1 - of_last)
