"""The forward pass of MARS: add the pair of hinges that lowers the squared error most."""

from dataclasses import dataclass, field

import numpy as np

from .._kernels import compiled

Hinge = tuple[int, int, float]  # predictor, sign, knot
Term = tuple[Hinge, ...]  # a product of hinges; the intercept is the empty product

MIN_GAIN = 1e-3
# Three guards of R's search, found by comparing its choices with an exhaustive one. A hinge must
# have this share of its variance outside the model; a linear term counts only above this sum of
# squares, which depends on the units; and a knot may gain at most twice what the last step did.
NEW_SHARE, NEW_SQUARES, MAX_GROWTH = 0.01, 0.01, 2.0
# A column is dependent when less than this share of its square lies outside the model.
DEPENDENT = 1e-9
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


@compiled(fastmath={"reassoc", "contract"})
def _products(
    x: np.ndarray, order: np.ndarray, places: np.ndarray, values: np.ndarray, out: np.ndarray
) -> None:
    """Inner products of `values` with each candidate column, by sums from the top down.

    `x` and `order` are (rank, predictor). Row k of `out` is for the hinge whose knot has rank
    `places[k]`; rank 0 gives the linear term.
    """
    total, product = np.zeros(x.shape[1]), np.zeros(x.shape[1])
    k = len(places) - 1
    for rank in range(len(x) - 2, -1, -1):
        for j in range(x.shape[1]):
            total[j] += values[order[rank + 1, j]]
            product[j] += total[j] * (x[rank + 1, j] - x[rank, j])
        if rank == places[k]:
            for j in range(x.shape[1]):
                out[k, j] = product[j]
            k -= 1


@compiled()
def _initial_moments(
    x: np.ndarray, order: np.ndarray, places: np.ndarray, parent: np.ndarray, target: np.ndarray
) -> np.ndarray:
    """For each candidate: its square, and its products with the linear term and the target."""
    moments = np.zeros((4, len(places), x.shape[1]))
    _products(x, order, places, parent * target, moments[RESIDUAL])
    _products(x, order, places, parent, moments[SPREAD])
    for j in range(x.shape[1]):
        total = first = second = 0.0
        k = len(places) - 1
        for rank in range(len(x) - 2, -1, -1):
            gap = x[rank + 1, j] - x[rank, j]
            total += parent[order[rank + 1, j]] ** 2
            second += gap * (2 * first + gap * total)
            first += gap * total
            if rank == places[k]:
                moments[HINGE, k, j] = second
                moments[SPREAD, k, j] = second - moments[SPREAD, k, j] ** 2 / len(x)
                moments[CROSS, k, j] = second + (x[rank, j] - x[0, j]) * first
                k -= 1
    return moments


@compiled(error_model="numpy")
def _best_pair(
    x: np.ndarray,
    order: np.ndarray,
    places: np.ndarray,
    parent: np.ndarray,
    allowed: np.ndarray,
    moments: np.ndarray,
    new_basis: np.ndarray,
    new_fit: np.ndarray,
    ceiling: float,
) -> tuple[float, int, int]:
    """Project the new basis vectors out of `moments`; return the best gain, knot and predictor."""
    along = np.empty(allowed.shape)
    for vector in range(len(new_basis)):
        _products(x, order, places, parent * new_basis[vector], along)
        for k in range(len(places)):
            for j in range(x.shape[1]):
                moments[HINGE, k, j] -= along[k, j] ** 2
                moments[CROSS, k, j] -= along[k, j] * along[0, j]
                moments[RESIDUAL, k, j] -= along[k, j] * new_fit[vector]
    best, best_k, best_j = 0.0, 0, 0
    for j in range(x.shape[1]):
        square, residual = moments[HINGE, 0, j], moments[RESIDUAL, 0, j]
        is_new = square > max(NEW_SQUARES, DEPENDENT * moments[SPREAD, 0, j])
        inverse = 1 / square if is_new else 0.0
        for k in range(len(places)):
            if not allowed[k, j]:
                continue
            gain, cross = residual**2 * inverse, moments[CROSS, k, j]
            left = moments[HINGE, k, j] - cross**2 * inverse
            if k > 0 and left > NEW_SHARE * moments[SPREAD, k, j] > 0:
                gain += (moments[RESIDUAL, k, j] - cross * residual * inverse) ** 2 / left
            if gain > best * (1 + 1e-9) and (k == 0 or gain <= ceiling):
                best, best_k, best_j = gain, k, j
    return best, best_k, best_j


class _Parent:
    """A term that may be multiplied by a new hinge, with the running moments of its candidates.

    Keeping them makes a step cost one pass for each new column, not for each column of the model.
    """

    def __init__(
        self, term: Term, values: np.ndarray, x: np.ndarray, order: np.ndarray, target: np.ndarray
    ) -> None:
        n, p = x.shape
        self.term, self.values, self.n_projected = term, values, 0
        # Friedman's (1991) rules against knots that chase runs of noise.
        span = max(1, int(-np.log2(-np.log(0.95) / (p * np.count_nonzero(values))) / 2.5))
        end = int(3 - np.log2(0.05 / p))
        ranks = np.arange(span, n - end + 1, span)
        self.places = np.concatenate([[0], ranks[ranks >= end] - 1])
        # R passes over a knot that repeats the value below it, as copies of a row often do.
        self.allowed = (values[order[self.places]] > 0) & (x[self.places] > x[self.places - 1])
        self.allowed[0] = True
        self.allowed[:, [predictor for predictor, _, _ in term]] = False
        self.moments = _initial_moments(x, order, self.places, values, target)

    def best_pair(
        self, x: np.ndarray, order: np.ndarray, basis: np.ndarray, fit: np.ndarray, ceiling: float
    ) -> tuple[float, int, int]:
        new, self.n_projected = slice(self.n_projected, None), len(basis)
        return _best_pair(
            x,
            order,
            self.places,
            self.values,
            self.allowed,
            self.moments,
            basis[new],
            fit[new],
            ceiling,
        )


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
        m = len(self.terms)
        basis = self.basis[:m]
        first = basis @ values
        rest = values - first @ basis
        second = basis @ rest  # A second sweep restores orthogonality lost to rounding.
        rest -= second @ basis
        if rest @ rest <= DEPENDENT * (values @ values):
            return False
        self.triangle[:m, m], self.triangle[m, m] = first + second, np.sqrt(rest @ rest)
        self.basis[m] = rest / self.triangle[m, m]
        self.terms.append(term)
        return True


def forward_pass(X: np.ndarray, target: np.ndarray, degree: int, max_terms: int) -> ForwardPass:
    """Grow a model for a target of mean 0. A smaller `max_terms` gives a prefix of it."""
    n = len(X)
    order = np.ascontiguousarray(np.argsort(X, axis=0, kind="stable"))
    x = np.take_along_axis(X, order, axis=0)
    model = ForwardPass(np.zeros((max_terms, max_terms)), np.zeros((max_terms, n)), sizes=[1])
    model.add((), np.ones(n))
    parents = [_Parent((), np.ones(n), x, order, target)]
    fit, total = np.zeros(1), target @ target
    rss, gain = total, np.inf
    while 2 * len(model.sizes) + 1 <= max_terms and rss > MIN_GAIN * total:
        basis = model.basis[: len(fit)]
        found = [parent.best_pair(x, order, basis, fit, MAX_GROWTH * gain) for parent in parents]
        best = int(np.argmax([gain for gain, _, _ in found]))
        (gain, k, predictor), parent = found[best], parents[best]
        if gain <= MIN_GAIN * rss:
            break
        knot = float(x[parent.places[k], predictor])
        for sign in (1, -1):
            term = (*parent.term, (predictor, sign, knot))
            values = term_values(term, X)
            if model.add(term, values) and len(term) < degree:
                parents.append(_Parent(term, values, x, order, target))
        fit = model.basis[: len(model.terms)] @ target
        rss = total - fit @ fit
        # R also gives up once the criterion is ten times that of the intercept alone.
        if gcv(rss, len(fit), n, degree) > 10 * gcv(total, 1, n, degree):
            break
        model.sizes.append(len(fit))
    return model
