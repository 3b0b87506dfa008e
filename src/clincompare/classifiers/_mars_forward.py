"""The forward pass of MARS: add the pair of hinges that lowers the squared error most."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from .kernels import hinges

# Plain tuples, since a saved model holds them.
Hinge = tuple[int, int, float]  # predictor, sign, knot
Term = tuple[Hinge, ...]  # a product of hinges; the intercept is the empty product

# The pass ends when a step gains, or the model leaves, this share of the sum of squares.
MIN_GAIN = 1e-3
# Two rules of R's search, beside those in `kernels.hinges`. A knot may gain at most this many times
# what the last step did, and the pass ends when GCV is this many times the intercept's alone.
MAX_GROWTH = 2.0
MAX_GCV_RATIO = 10
RUN_LEVEL = 0.05  # Friedman's alpha: the chance that a knot follows a run of noise.


def term_values(term: Term, X: np.ndarray) -> np.ndarray:
    """A term's basis function at each row of `X`."""
    values = np.ones(len(X))
    for predictor, sign, knot in term:
        values *= np.maximum(sign * (X[:, predictor] - knot), 0)
    return values


def gcv(rss: float, n_terms: int, n_rows: int, degree: int) -> float:
    """Generalised cross-validation. A term costs 2, or 2.5 where products are allowed."""
    cost = 1 + (n_terms - 1) * (2 if degree == 1 else 2.5)
    if cost == n_rows:
        return np.inf
    return rss / n_rows / (1 - cost / n_rows) ** 2


def _predictors(term: Term) -> frozenset[int]:
    return frozenset(predictor for predictor, _, _ in term)


class _SortedTable(NamedTuple):
    """Each predictor's rows in order, for sums that run from the top down."""

    x: np.ndarray  # (rank, predictor), ascending
    rows: np.ndarray  # (predictor, depth), descending
    gaps: np.ndarray  # from each of those rows down to the next


def _sorted_table(X: np.ndarray) -> _SortedTable:
    order = np.argsort(X, axis=0, kind="stable")
    x = np.ascontiguousarray(np.take_along_axis(X, order, axis=0))
    rows = order[::-1].T.astype(np.uint32, order="C")
    gaps = np.diff(x.T)[:, ::-1].copy()
    return _SortedTable(x, rows, gaps)


def _knot_places(n_rows: int, n_predictors: int, n_nonzero: int) -> np.ndarray:
    """The ranks at which a knot may lie, after rank 0, which stands for the linear term.

    Friedman's (1991) equations 43 and 45 keep knots apart and away from the ends.
    """
    min_span = max(1, int(-np.log2(-np.log(1 - RUN_LEVEL) / (n_predictors * n_nonzero)) / 2.5))
    end_span = int(3 - np.log2(RUN_LEVEL / n_predictors))
    ranks = np.arange(min_span, n_rows - end_span + 1, min_span)
    return np.concatenate([[0], ranks[ranks >= end_span] - 1])


class _Pair(NamedTuple):
    """The best pair of hinges that a parent offers."""

    gain: float
    knot_number: int
    predictor: int
    with_linear: bool


class _Parent:
    """A term that may be multiplied by a new hinge, with the running moments of its candidates.

    Keeping them makes a step cost one pass for each new column, not for each column of the model.
    """

    def __init__(
        self, term: Term, values: np.ndarray, table: _SortedTable, target: np.ndarray
    ) -> None:
        self.term = term
        self.values = values
        self.table = table
        self.predictors = _predictors(term)
        n, p = table.x.shape
        self.places = _knot_places(n, p, int(np.count_nonzero(values)))
        self.depths = (n - 1 - self.places).astype(np.uint64)

        # R wants the parent above zero on the row after the knot, not on the knot's own. It also
        # passes over a knot that repeats the value below it, as copies of a row often do.
        rows_after = table.rows.T[n - 2 - self.places]
        is_new_value = table.x[self.places] > table.x[self.places - 1]
        self.allowed = (values > 0).take(rows_after) & is_new_value
        self.allowed[0] = True
        self.allowed[:, list(self.predictors)] = False

        pair = np.array([values * target, values])
        self.moments = hinges.initial_moments(table.x, table.rows, table.gaps, self.depths, pair)
        self.n_projected = 0

    def best_pair(
        self, basis: np.ndarray, fit: np.ndarray, taken: np.ndarray, ceiling: float
    ) -> _Pair:
        new = slice(self.n_projected, None)
        _, rows, gaps = self.table
        hinges.project_out(rows, gaps, self.depths, self.values, self.moments, basis[new], fit[new])
        self.n_projected = len(basis)
        return _Pair(*hinges.best_pair(self.moments, self.allowed, taken, ceiling))


@dataclass
class ForwardPass:
    """The independent terms in order of entry, and the QR factors of their columns."""

    triangle: np.ndarray  # (max_terms, max_terms)
    basis: np.ndarray  # (max_terms, n_rows)
    terms: list[Term] = field(default_factory=list)
    # The number of terms after 0, 1, 2, ... pairs.
    sizes: list[int] = field(default_factory=list)

    def add(self, term: Term, values: np.ndarray) -> bool:
        """Add a term by Gram-Schmidt, unless its column depends on the others; say which."""
        m = len(self.terms)
        basis = self.basis[:m]
        along = basis @ values
        rest = values - along @ basis
        # A second sweep restores orthogonality lost to rounding.
        correction = basis @ rest
        rest -= correction @ basis
        outside = rest @ rest
        if outside <= hinges.DEPENDENT * (values @ values):
            return False
        self.triangle[:m, m] = along + correction
        self.triangle[m, m] = np.sqrt(outside)
        self.basis[m] = rest / self.triangle[m, m]
        self.terms.append(term)
        return True

    def size_at(self, max_terms: int) -> int:
        """How many terms the pass would have found under this limit."""
        return self.sizes[: (max_terms + 1) // 2][-1]


def forward_pass(X: np.ndarray, target: np.ndarray, degree: int, max_terms: int) -> ForwardPass:
    """Grow a model pair by pair. A smaller `max_terms` gives a prefix of the same model.

    Parameters
    ----------
    X : ndarray of shape (n_rows, n_predictors)
    target : ndarray of shape (n_rows,)
        Of mean 0.
    degree : int
        The most hinges in one product.
    max_terms : int
        The intercept counts as one, and each pair as two, even if only one of it enters.
    """
    n, p = X.shape
    table = _sorted_table(X)
    model = ForwardPass(np.zeros((max_terms, max_terms)), np.zeros((max_terms, n)), sizes=[1])
    model.add((), np.ones(n))
    parents = [_Parent((), np.ones(n), table, target)]
    # R offers no linear term on the same predictors as a term that the model has, whatever that
    # term's knots. For each set of predictors, these are the ones that would make such a term.
    taken: dict[frozenset[int], np.ndarray] = defaultdict(lambda: np.zeros(p, dtype=bool))

    fit = np.zeros(1)  # The target in the orthonormal basis.
    total = target @ target
    rss = total
    ceiling = np.inf
    while 2 * len(model.sizes) + 1 <= max_terms and rss > MIN_GAIN * total:
        basis = model.basis[: len(fit)]
        offers = []
        for parent in parents:
            offers.append(parent.best_pair(basis, fit, taken[parent.predictors], ceiling))
        best = hinges.first_best(np.array([offer.gain for offer in offers]))
        parent = parents[best]
        pair = offers[best]
        if pair.gain <= MIN_GAIN * rss:
            break
        ceiling = MAX_GROWTH * pair.gain

        knot = float(table.x[parent.places[pair.knot_number], pair.predictor])
        # With the rising hinge, the falling one amounts to the linear term.
        signs = (1, -1) if pair.with_linear else (1,)
        for sign in signs:
            term = (*parent.term, (pair.predictor, sign, knot))
            values = parent.values * np.maximum(sign * (X[:, pair.predictor] - knot), 0)
            if model.add(term, values) and len(term) < degree:
                parents.append(_Parent(term, values, table, target))
        together = parent.predictors | {pair.predictor}
        for member in together:
            taken[together - {member}][member] = True

        fit = model.basis[: len(model.terms)] @ target
        rss = total - fit @ fit
        if gcv(rss, len(fit), n, degree) > MAX_GCV_RATIO * gcv(total, 1, n, degree):
            break
        model.sizes.append(len(fit))
    return model
