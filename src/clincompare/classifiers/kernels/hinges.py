"""The two searches of MARS: for the best pair of hinges to add, and the order to drop terms in.

They stand for refitting by `numpy.linalg.lstsq` with each candidate (`plain_forward_pass` in the
tests).

A candidate is a parent term times a hinge. Its knot is given by its depth, the number of rows above
it, and candidate 0 is the deepest: the linear term. Depths and rows are unsigned, which spares the
innermost loops a test for negative indices. The arrays that recur are

    rows     (n_predictors, n_rows)      each predictor's rows, from its greatest value down
    gaps     (n_predictors, n_rows - 1)  from each of those values down to the next
    depths   (n_knots,)
    moments  (4, n_knots, n_predictors)  for each candidate, the sums named below
"""

import numpy as np

from .compiling import FUSED, REORDERED, compiled

# Two guards of R's search, found by comparing its choices with an exhaustive one. Only the second
# depends on the predictors' units, and R's predictions change with them in the same way.
NEW_SHARE = 0.01  # A hinge must have this share of its variance outside the model.
NEW_SQUARES = 0.01  # A linear term counts only above this sum of squares.
# A column is dependent when less than this share of its square lies outside the model.
DEPENDENT = 1e-9
# Candidates this close are tied and the first wins; else rounding, and so the units, would choose.
TIED = 1e-9

# The moments. The first three count only the part of a column that lies outside the model.
HINGE = 0  # Its sum of squares.
CROSS = 1  # Its product with the linear term.
RESIDUAL = 2  # Its product with the target.
SPREAD = 3  # Its sum of squares about its mean.


@compiled(fastmath=FUSED)
def _products(
    rows: np.ndarray, gaps: np.ndarray, depths: np.ndarray, pair: np.ndarray, out: np.ndarray
) -> None:
    """Inner products of two vectors with each candidate column, as (vector, knot, predictor).

    Each sum waits on its last addition, so a second vector costs next to nothing.
    """
    for j in range(len(rows)):
        total = product = other_total = other_product = 0.0
        done = np.uint64(0)
        for k in range(len(depths) - 1, -1, -1):
            for depth in range(done, depths[k]):
                total += pair[0, rows[j, depth]]
                product += total * gaps[j, depth]
                other_total += pair[1, rows[j, depth]]
                other_product += other_total * gaps[j, depth]
            out[0, k, j] = product
            out[1, k, j] = other_product
            done = depths[k]


@compiled()
def initial_moments(
    x: np.ndarray, rows: np.ndarray, gaps: np.ndarray, depths: np.ndarray, pair: np.ndarray
) -> np.ndarray:
    """The moments of a parent's candidates, before anything is projected out.

    `x` is the table with each column sorted. `pair` is the parent times the target, and the parent.
    """
    n = len(x)
    moments = np.zeros((4, len(depths), len(rows)))
    _products(rows, gaps, depths, pair, moments[RESIDUAL : SPREAD + 1])
    for j in range(len(rows)):
        # Sums of the squared parent times the hinge to the power 0, 1 and 2.
        total = first = second = 0.0
        done = np.uint64(0)
        for k in range(len(depths) - 1, -1, -1):
            for depth in range(done, depths[k]):
                gap = gaps[j, depth]
                parent = pair[1, rows[j, depth]]
                total += parent * parent
                second += gap * (2 * first + gap * total)
                first += gap * total
            done = depths[k]
            column_sum = moments[SPREAD, k, j]
            moments[HINGE, k, j] = second
            moments[SPREAD, k, j] = second - column_sum * column_sum / n
            moments[CROSS, k, j] = second + (x[n - 1 - np.int64(done), j] - x[0, j]) * first
    return moments


@compiled(fastmath=FUSED)
def project_out(
    rows: np.ndarray,
    gaps: np.ndarray,
    depths: np.ndarray,
    parent: np.ndarray,
    moments: np.ndarray,
    basis: np.ndarray,
    fit: np.ndarray,
) -> None:
    """Leave in `moments` only what lies outside the orthonormal rows of `basis`.

    `fit` is the target's product with each of those rows.
    """
    hinge = moments[HINGE]
    cross = moments[CROSS]
    residual = moments[RESIDUAL]
    pair = np.zeros((2, len(parent)))
    along = np.empty((2, len(depths), len(rows)))
    for start in range(0, len(basis), 2):
        n_vectors = min(2, len(basis) - start)
        for v in range(n_vectors):
            for row in range(len(parent)):
                pair[v, row] = parent[row] * basis[start + v, row]
        _products(rows, gaps, depths, pair, along)
        for v in range(n_vectors):
            fitted = fit[start + v]
            for k in range(len(depths)):
                for j in range(len(rows)):
                    hinge[k, j] -= along[v, k, j] * along[v, k, j]
                    cross[k, j] -= along[v, k, j] * along[v, 0, j]
                    residual[k, j] -= along[v, k, j] * fitted


@compiled()
def best_pair(
    moments: np.ndarray, allowed: np.ndarray, taken: np.ndarray, ceiling: float
) -> tuple[float, int, int, bool]:
    """The best gain, its knot and predictor, and whether the linear term is part of it.

    `allowed` marks the candidates on offer, and `taken` the predictors whose linear term is not.
    A knot that gains more than `ceiling` is passed over.
    """
    hinge = moments[HINGE]
    cross = moments[CROSS]
    residual = moments[RESIDUAL]
    spread = moments[SPREAD]
    n_knots, p = allowed.shape

    inverse = np.zeros(p)  # Of the linear term's sum of squares; 0 where it is not on offer.
    linear_gain = np.zeros(p)
    gains = np.empty((n_knots, p))
    for j in range(p):
        if not taken[j] and hinge[0, j] > max(NEW_SQUARES, DEPENDENT * spread[0, j]):
            inverse[j] = 1 / hinge[0, j]
        if allowed[0, j]:
            linear_gain[j] = residual[0, j] * residual[0, j] * inverse[j]
        gains[0, j] = linear_gain[j]

    most = linear_gain.copy()
    for k in range(1, n_knots):
        for j in range(p):  # Without branches, so that several predictors are done at once.
            left = hinge[k, j] - cross[k, j] * cross[k, j] * inverse[j]
            along = residual[k, j] - cross[k, j] * residual[0, j] * inverse[j]
            gain = linear_gain[j] + along * along / left
            is_new = (left > NEW_SHARE * spread[k, j]) & (spread[k, j] > 0)
            gains[k, j] = gain if allowed[k, j] & is_new & (gain <= ceiling) else 0.0
            most[j] = max(most[j], gains[k, j])
    predictor = first_best(most)
    knot = first_best(gains[:, predictor].copy())
    return gains[knot, predictor], knot, predictor, inverse[predictor] > 0


@compiled()
def first_best(gains: np.ndarray) -> int:
    """The position of the greatest gain, or of the first that is tied with it."""
    best = 0
    for index in range(1, len(gains)):
        if gains[index] > gains[best] * (1 + TIED):
            best = index
    return best


@compiled(fastmath=REORDERED)
def backward_pass(inverse: np.ndarray, fit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Drop every term but the intercept, the least useful first.

    Parameters
    ----------
    inverse : ndarray of shape (n_terms, n_terms)
        The inverse of the triangle of the terms' QR factors. It is overwritten, since dropping a
        term projects its row out of the others.
    fit : ndarray of shape (n_terms,)
        The target in the orthonormal basis.

    Returns
    -------
    leaving, costs : ndarray of shape (n_terms - 1,)
        The terms in the order that they leave, and what each adds to the residual sum of squares.
    """
    m = len(fit)
    leaving = np.zeros(m - 1, dtype=np.int64)
    costs = np.full(m - 1, np.inf)
    present = np.ones(m, dtype=np.bool_)
    for step in range(m - 1):
        for term in range(1, m):
            if present[term]:
                slope = square = 0.0
                for i in range(m):
                    slope += inverse[term, i] * fit[i]
                    square += inverse[term, i] * inverse[term, i]
                cost = slope * slope / square
                if cost < costs[step] * (1 - TIED):
                    leaving[step] = term
                    costs[step] = cost
        present[leaving[step]] = False
        gone = inverse[leaving[step]]
        gone = gone / np.sqrt(np.dot(gone, gone))
        for term in range(1, m):
            if present[term]:
                along = 0.0
                for i in range(m):
                    along += inverse[term, i] * gone[i]
                for i in range(m):
                    inverse[term, i] -= along * gone[i]
    return leaving, costs
