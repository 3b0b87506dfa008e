"""The forward pass of MARS: add the pair of hinges that lowers the squared error most."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..._kernels import compiled

Hinge = tuple[int, int, float]  # predictor, sign, knot
Term = tuple[Hinge, ...]  # a product of hinges; the intercept is the empty product

MIN_GAIN = 1e-3
# Three guards of R's search, found by comparing its choices with an exhaustive one. A hinge must
# have this share of its variance outside the model; a linear term counts only above this sum of
# squares; and a knot may gain at most twice what the last step did. Nothing but the second
# depends on the predictors' units, and R's predictions change with them in the same way.
NEW_SHARE, NEW_SQUARES, MAX_GROWTH = 0.01, 0.01, 2.0
# A column is dependent when less than this share of its square lies outside the model.
DEPENDENT = 1e-9
# Candidates this close are tied and the first wins; else rounding, and so the units, would choose.
TIED = 1e-9
HINGE, CROSS, RESIDUAL, SPREAD = range(4)


def term_values(term: Term, X: np.ndarray) -> np.ndarray:
    """A term's basis function at each row."""
    values = np.ones(len(X))
    for predictor, sign, knot in term:
        values *= np.maximum(sign * (X[:, predictor] - knot), 0)
    return values


def gcv(rss: float, n_terms: int, n_rows: int, degree: int) -> float:
    """Generalised cross-validation. A term costs 2, or 2.5 where products are allowed."""
    cost = 1 + (n_terms - 1) * (2 if degree == 1 else 2.5)
    return rss / n_rows / (1 - cost / n_rows) ** 2 if cost != n_rows else np.inf


class _Sorted(NamedTuple):
    """Each predictor's rows in order, for sums that run from the top down."""

    x: np.ndarray  # (rank, predictor), ascending
    rows: np.ndarray  # (predictor, depth), descending
    gaps: np.ndarray  # from each of those rows down to the next


# A candidate's knot is given by its depth, the number of rows above it. Candidate 0 is the
# deepest, the linear term. Depths and rows are unsigned, which spares the innermost loops a test
# for negative indices.


@compiled(fastmath={"contract"})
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
            out[0, k, j], out[1, k, j], done = product, other_product, depths[k]


@compiled(error_model="numpy")
def _initial_moments(
    x: np.ndarray, rows: np.ndarray, gaps: np.ndarray, depths: np.ndarray, pair: np.ndarray
) -> np.ndarray:
    """For each candidate: its square, and its products with the linear term and the target.

    `pair` is the parent times the target, and the parent.
    """
    n, moments = len(x), np.zeros((4, len(depths), len(rows)))
    _products(rows, gaps, depths, pair, moments[RESIDUAL : SPREAD + 1])
    for j in range(len(rows)):
        total = first = second = 0.0
        done = np.uint64(0)
        for k in range(len(depths) - 1, -1, -1):
            for depth in range(done, depths[k]):
                gap = gaps[j, depth]
                total += pair[1, rows[j, depth]] ** 2
                second += gap * (2 * first + gap * total)
                first += gap * total
            done = depths[k]
            moments[HINGE, k, j] = second
            moments[SPREAD, k, j] = second - moments[SPREAD, k, j] ** 2 / n
            moments[CROSS, k, j] = second + (x[n - 1 - np.int64(done), j] - x[0, j]) * first
    return moments


@compiled(fastmath={"contract"})
def _project_out(
    rows: np.ndarray,
    gaps: np.ndarray,
    depths: np.ndarray,
    parent: np.ndarray,
    moments: np.ndarray,
    basis: np.ndarray,
    fit: np.ndarray,
) -> None:
    """Leave in `moments` only what lies outside the vectors of `basis`."""
    pair, along = np.zeros((2, len(parent))), np.empty((2, len(depths), len(rows)))
    hinge, cross, residual = moments[HINGE], moments[CROSS], moments[RESIDUAL]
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
                    hinge[k, j] -= along[v, k, j] ** 2
                    cross[k, j] -= along[v, k, j] * along[v, 0, j]
                    residual[k, j] -= along[v, k, j] * fitted


@compiled(error_model="numpy")
def _best_pair(
    moments: np.ndarray, allowed: np.ndarray, taken: np.ndarray, ceiling: float
) -> tuple[float, int, int, bool]:
    """The best gain, its knot and predictor, and whether the linear term is part of it.

    `taken` marks the predictors whose linear term is not on offer.
    """
    hinge, cross, residual = moments[HINGE], moments[CROSS], moments[RESIDUAL]
    spread, (n_knots, p) = moments[SPREAD], allowed.shape
    inverse, linear, gains = np.zeros(p), np.zeros(p), np.empty((n_knots, p))
    for j in range(p):
        if not taken[j] and hinge[0, j] > max(NEW_SQUARES, DEPENDENT * spread[0, j]):
            inverse[j] = 1 / hinge[0, j]
        gains[0, j] = linear[j] = residual[0, j] ** 2 * inverse[j] if allowed[0, j] else 0.0
    most = linear.copy()
    for k in range(1, n_knots):
        for j in range(p):  # Without branches, so that several predictors are done at once.
            left = hinge[k, j] - cross[k, j] ** 2 * inverse[j]
            along = residual[k, j] - cross[k, j] * residual[0, j] * inverse[j]
            gain = linear[j] + along**2 / left
            is_new = (left > NEW_SHARE * spread[k, j]) & (spread[k, j] > 0)
            gains[k, j] = gain if allowed[k, j] & is_new & (gain <= ceiling) else 0.0
            most[j] = max(most[j], gains[k, j])
    predictor = _first_best(most)
    knot = _first_best(gains[:, predictor].copy())
    return gains[knot, predictor], knot, predictor, inverse[predictor] > 0


@compiled()
def _first_best(gains: np.ndarray) -> int:
    best = 0
    for index in range(1, len(gains)):
        if gains[index] > gains[best] * (1 + TIED):
            best = index
    return best


def _predictors(term: Term) -> frozenset[int]:
    return frozenset(predictor for predictor, _, _ in term)


class _Parent:
    """A term that may be multiplied by a new hinge, with the running moments of its candidates.

    Keeping them makes a step cost one pass for each new column, not for each column of the model.
    """

    def __init__(self, term: Term, values: np.ndarray, table: _Sorted, target: np.ndarray) -> None:
        x, (n, p) = table.x, table.x.shape
        self.term, self.values, self.table, self.n_projected = term, values, table, 0
        self.predictors = _predictors(term)
        # Friedman's (1991) rules against knots that chase runs of noise.
        span = max(1, int(-np.log2(-np.log(0.95) / (p * np.count_nonzero(values))) / 2.5))
        end = int(3 - np.log2(0.05 / p))
        ranks = np.arange(span, n - end + 1, span)
        self.places = places = np.concatenate([[0], ranks[ranks >= end] - 1])
        self.depths = (n - 1 - places).astype(np.uint64)
        # R wants the parent above zero on the row after the knot, not on the knot's own. It also
        # passes over a knot that repeats the value below it, as copies of a row often do.
        after = table.rows.T[n - 2 - places]
        self.allowed = (values > 0).take(after) & (x[places] > x[places - 1])
        self.allowed[0] = True
        self.allowed[:, list(self.predictors)] = False
        self.moments = _initial_moments(*table, self.depths, np.array([values * target, values]))

    def best_pair(
        self, basis: np.ndarray, fit: np.ndarray, taken: np.ndarray, ceiling: float
    ) -> tuple[float, int, int, bool]:
        new, self.n_projected = slice(self.n_projected, None), len(basis)
        _, rows, gaps = self.table
        _project_out(rows, gaps, self.depths, self.values, self.moments, basis[new], fit[new])
        return _best_pair(self.moments, self.allowed, taken, ceiling)


@compiled(fastmath={"reassoc", "contract"})
def _extend(basis: np.ndarray, triangle: np.ndarray, m: int, values: np.ndarray) -> bool:
    """Make `values` column `m` of the QR factors, unless it depends on those before it."""
    rest, along = values.copy(), np.zeros(m)
    for _ in range(2):  # A second sweep restores orthogonality lost to rounding.
        for vector in range(m):
            step = 0.0
            for row in range(len(rest)):
                step += basis[vector, row] * rest[row]
            for row in range(len(rest)):
                rest[row] -= step * basis[vector, row]
            along[vector] += step
    outside = whole = 0.0
    for row in range(len(rest)):
        outside += rest[row] ** 2
        whole += values[row] ** 2
    if outside <= DEPENDENT * whole:
        return False
    for vector in range(m):
        triangle[vector, m] = along[vector]
    triangle[m, m] = length = np.sqrt(outside)
    for row in range(len(rest)):
        basis[m, row] = rest[row] / length
    return True


@dataclass
class ForwardPass:
    """The independent terms in order of entry, and the QR factors of their columns."""

    triangle: np.ndarray
    basis: np.ndarray
    terms: list[Term] = field(default_factory=list)
    # The number of terms after 0, 1, 2, ... pairs.
    sizes: list[int] = field(default_factory=list)

    def add(self, term: Term, values: np.ndarray) -> bool:
        """Add a term unless its column depends on the others."""
        if added := _extend(self.basis, self.triangle, len(self.terms), values):
            self.terms.append(term)
        return added

    def size_at(self, max_terms: int) -> int:
        """How many terms the pass would have found under this limit."""
        return self.sizes[: (max_terms + 1) // 2][-1]


def forward_pass(X: np.ndarray, target: np.ndarray, degree: int, max_terms: int) -> ForwardPass:
    """Grow a model for a target of mean 0. A smaller `max_terms` gives a prefix of it."""
    n, p = X.shape
    order = np.argsort(X, axis=0, kind="stable")
    x = np.ascontiguousarray(np.take_along_axis(X, order, axis=0))
    table = _Sorted(x, order[::-1].T.astype(np.uint32, order="C"), np.diff(x.T)[:, ::-1].copy())
    model = ForwardPass(np.zeros((max_terms, max_terms)), np.zeros((max_terms, n)), sizes=[1])
    model.add((), np.ones(n))
    parents = [_Parent((), np.ones(n), table, target)]
    # R offers no linear term on the same predictors as a term that the model has, whatever that
    # term's knots. For each set of predictors, these are the ones that would make such a term.
    taken: dict[frozenset[int], np.ndarray] = defaultdict(lambda: np.zeros(p, dtype=bool))
    fit, total = np.zeros(1), target @ target
    rss, gain = total, np.inf
    while 2 * len(model.sizes) + 1 <= max_terms and rss > MIN_GAIN * total:
        basis, ceiling = model.basis[: len(fit)], MAX_GROWTH * gain
        found = [each.best_pair(basis, fit, taken[each.predictors], ceiling) for each in parents]
        best = _first_best(np.array([pair[0] for pair in found]))
        (gain, k, predictor, with_linear), parent = found[best], parents[best]
        if gain <= MIN_GAIN * rss:
            break
        knot = float(x[parent.places[k], predictor])
        # With the rising hinge, the falling one amounts to the linear term.
        for sign in (1, -1) if with_linear else (1,):
            term = (*parent.term, (predictor, sign, knot))
            values = parent.values * np.maximum(sign * (X[:, predictor] - knot), 0)
            if model.add(term, values) and len(term) < degree:
                parents.append(_Parent(term, values, table, target))
        for member in (together := _predictors(term)):
            taken[together - {member}][member] = True
        fit = model.basis[: len(model.terms)] @ target
        rss = total - fit @ fit
        # R also gives up once the criterion is ten times that of the intercept alone.
        if gcv(rss, len(fit), n, degree) > 10 * gcv(total, 1, n, degree):
            break
        model.sizes.append(len(fit))
    return model
