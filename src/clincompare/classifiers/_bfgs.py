"""Compiled training of a logistic network by BFGS; with no hidden units it is a logistic model.

Weights are one vector: a row of input weights for each hidden unit, then the output's. Inputs
carry a last column of ones, and the output's bias is the last weight.
"""

import numpy as np

from .._kernels import compiled

# Sums may be reordered, which lets them use vector instructions.
VECTORISED = {"reassoc", "contract"}
# A unit is exactly 0 or 1 beyond this input, as in R's nnet. Bundling's trees see the ties.
SATURATION = 15.0
LOG_OF_ZERO = float(np.log(1e-80))
SUFFICIENT_DECREASE, STEP_SHRINK = 1e-4, 0.2
PERFECT_FIT, RELATIVE_TOLERANCE = 1e-4, 1e-8


@compiled(fastmath=VECTORISED, inline="always")
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@compiled(fastmath=VECTORISED, inline="always")
def _add(target: np.ndarray, factor: float, source: np.ndarray) -> None:
    for i in range(len(target)):
        target[i] += factor * source[i]


@compiled(inline="always")
def _logistic(z: float) -> float:
    if abs(z) > SATURATION:
        return 1.0 if z > 0 else 0.0
    return 1 / (1 + np.exp(-z))


@compiled(fastmath=VECTORISED)
def forward(X: np.ndarray, weights: np.ndarray, hidden: np.ndarray, output: np.ndarray) -> None:
    """Fill `hidden` (rows x units) and `output` with the network's activations."""
    n_inputs, n_hidden = X.shape[1], hidden.shape[1]
    for row in range(len(X)):
        if n_hidden == 0:
            z = _dot(X[row], weights)
        else:
            z = weights[-1]
            for unit in range(n_hidden):
                inputs = weights[unit * n_inputs : (unit + 1) * n_inputs]
                hidden[row, unit] = _logistic(_dot(X[row], inputs))
                z += weights[n_hidden * n_inputs + unit] * hidden[row, unit]
        output[row] = _logistic(z)


@compiled(fastmath=VECTORISED)
def loss(
    y: np.ndarray, counts: np.ndarray, weights: np.ndarray, decay: float, output: np.ndarray
) -> float:
    """Summed cross-entropy plus decay times the sum of squared weights."""
    total = decay * _dot(weights, weights)
    for row in range(len(y)):
        right = output[row] if y[row] == 1 else 1 - output[row]
        if right < 1:
            total -= counts[row] * (np.log(right) if right > 0 else LOG_OF_ZERO)
    return total


@compiled(fastmath=VECTORISED)
def gradient(
    X: np.ndarray,
    y: np.ndarray,
    counts: np.ndarray,
    weights: np.ndarray,
    decay: float,
    hidden: np.ndarray,
    output: np.ndarray,
) -> np.ndarray:
    """The gradient of `loss`, from the activations that `forward` left."""
    n_inputs, n_hidden = X.shape[1], hidden.shape[1]
    slope = 2 * decay * weights
    for row in range(len(X)):
        miss = counts[row] * (output[row] - y[row])
        if miss == 0:
            continue
        if n_hidden == 0:
            _add(slope, miss, X[row])
            continue
        slope[-1] += miss
        for unit in range(n_hidden):
            active, outgoing = hidden[row, unit], n_hidden * n_inputs + unit
            slope[outgoing] += miss * active
            share = miss * weights[outgoing] * active * (1 - active)
            _add(slope[unit * n_inputs : (unit + 1) * n_inputs], share, X[row])
    return slope


@compiled(fastmath=VECTORISED)
def _direction(
    slope: np.ndarray, steps: np.ndarray, changes: np.ndarray, curvatures: np.ndarray
) -> np.ndarray:
    """The BFGS direction by the two-loop recursion, over every step since the last restart."""
    direction = -slope
    shares = np.empty(len(curvatures))
    for k in range(len(curvatures) - 1, -1, -1):
        shares[k] = _dot(steps[k], direction) / curvatures[k]
        _add(direction, -shares[k], changes[k])
    for k in range(len(curvatures)):
        _add(direction, shares[k] - _dot(changes[k], direction) / curvatures[k], steps[k])
    return direction


@compiled(fastmath=VECTORISED)
def train(
    X: np.ndarray,
    y: np.ndarray,
    counts: np.ndarray,
    start: np.ndarray,
    n_hidden: int,
    decay: float,
    max_iter: int,
) -> np.ndarray:
    """Minimise `loss` by the variable metric method with backtracking (Nash 1990)."""
    weights, trial = start.copy(), start.copy()
    hidden, output = np.empty((len(X), n_hidden)), np.empty(len(X))
    steps, changes = np.empty((max_iter, len(start))), np.empty((max_iter, len(start)))
    curvatures = np.empty(max_iter)
    forward(X, weights, hidden, output)
    best = loss(y, counts, weights, decay, output)
    slope = gradient(X, y, counts, weights, decay, hidden, output)
    stored, iteration = 0, 1
    while iteration < max_iter:
        direction = _direction(slope, steps, changes, curvatures[:stored])
        descent = _dot(direction, slope)
        length, value, moved = 1.0, best, descent < 0
        while moved:
            moved = False
            for i in range(len(weights)):
                trial[i] = weights[i] + length * direction[i]
                moved |= abs(trial[i] - weights[i]) > 1e-15
            forward(X, trial, hidden, output)
            value = loss(y, counts, trial, decay, output)
            if value <= best + SUFFICIENT_DECREASE * length * descent:
                break
            length *= STEP_SHRINK
        stalled = value < PERFECT_FIT or best - value <= RELATIVE_TOLERANCE * best
        if moved:
            weights, trial, best = trial, weights, value
        if stalled or not moved:
            # Stop only when plain steepest descent makes no progress either.
            if stored == 0:
                break
            stored = 0
            continue
        new_slope = gradient(X, y, counts, weights, decay, hidden, output)
        for i in range(len(weights)):
            steps[stored, i] = length * direction[i]
            changes[stored, i] = new_slope[i] - slope[i]
        curvatures[stored] = _dot(steps[stored], changes[stored])
        usable = curvatures[stored] > 0 and stored < 2 * len(weights)
        stored = stored + 1 if usable else 0
        slope, iteration = new_slope, iteration + 1
    return weights


def with_ones(X: np.ndarray) -> np.ndarray:
    """`X` with the column of ones that carries the biases."""
    return np.column_stack([X, np.ones(len(X))])


def network_output(X: np.ndarray, weights: np.ndarray, n_hidden: int) -> np.ndarray:
    """The output for inputs that already have their column of ones."""
    output = np.empty(len(X))
    forward(X, weights, np.empty((len(X), n_hidden)), output)
    return output
