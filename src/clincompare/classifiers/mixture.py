"""Mixture discriminant analysis."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv
from scipy.spatial.distance import cdist

from ._inputs import distinct_rows, draw_seed, require_counts
from .abilities import Abilities
from .base import Candidates, GridLabels, ProbabilityClassifier, estimator, varies_only
from .discriminant import RANK_TOLERANCE, whitening
from .kernels.hartigan import k_means
from .kernels.softmax import share_out

# Slopes and intercepts of each subclass's log weight, and whether it is of the positive class.
# A plain tuple, since a saved model holds it.
Mixture = tuple[np.ndarray, np.ndarray, np.ndarray]
N_STARTS = 5
SETTLED = 1e-14  # Once no membership changes by this much, further EM steps are skipped.
LEAST_SIZE = 1e-300  # Keeps a subclass that has lost all its rows from dividing by zero.


def _nearest(centres: np.ndarray, X: np.ndarray) -> np.ndarray:
    """The number of each row's nearest centre."""
    return cdist(centres, X, "sqeuclidean").argmin(axis=0)


class _Start(NamedTuple):
    """Where EM begins."""

    subclass: np.ndarray  # (n_rows,) each row's subclass
    positive: np.ndarray  # (n_subclasses,) whether each subclass is of the positive class


class _Starts:
    """The k-means starts on one table, for any number of subclasses."""

    def __init__(self, X: np.ndarray, y: np.ndarray) -> None:
        self.X = X
        self.y = y
        self.class_tables = [X[y == 0], X[y == 1]]
        # The first centres are drawn from each class's distinct rows.
        first = distinct_rows(X, y).first
        self.pools = [first[y[first] == 0], first[y[first] == 1]]

    def best(self, k: int, seed: int) -> _Start:
        """Of several random starts, the first whose nearest centres mislabel the fewest rows."""
        rng = np.random.default_rng(seed)
        sizes = [min(k, len(pool)) for pool in self.pools]
        positive = np.repeat([False, True], sizes)
        fewest_errors = len(self.y) + 1
        for _ in range(N_STARTS):
            clusters = []
            centres = []
            for table, pool in zip(self.class_tables, self.pools, strict=True):
                first_centres = self.X[rng.permutation(pool)[:k]]
                cluster = _nearest(first_centres, table)
                centres.append(k_means(table, cluster, len(first_centres)))
                clusters.append(cluster)
            called = positive[_nearest(np.concatenate(centres), self.X)]
            errors = int(np.count_nonzero(called != self.y))
            if errors < fewest_errors:
                fewest_errors = errors
                best = clusters
        subclass = np.empty(len(self.y), dtype=int)
        subclass[self.y == 0] = best[0]
        subclass[self.y == 1] = best[1] + sizes[0]
        return _Start(subclass, positive)


def _within_inverse(gram: np.ndarray) -> np.ndarray:
    """The inverse of I - `gram`, with no eigenvalue taken to be under `RANK_TOLERANCE`."""
    identity = np.eye(len(gram))
    _, inverse, failed = dposv(identity - gram, identity)
    # The trace bounds the largest eigenvalue, so the slower way is seldom needed.
    if not failed and inverse.trace() < 1 / RANK_TOLERANCE:
        return inverse
    values, vectors = np.linalg.eigh(gram)
    return (vectors / np.maximum(1 - values, RANK_TOLERANCE)) @ vectors.T


def em_steps(Z: np.ndarray, y: np.ndarray, start: _Start) -> Iterator[Mixture]:
    """The mixture after each EM step, without end, for whitened inputs `Z`.

    The shared covariance is then I - B'B, with one row of B a subclass, so a step inverts a
    matrix of the size of the mixture and not of the predictors.
    """
    membership = np.eye(len(start.positive))[start.subclass]
    own_class = start.positive == y[:, None]
    ones = np.ones(len(Z))
    settled = False
    while True:
        if not settled:
            # Maximisation: each subclass's mean and share, and from them its linear discriminant.
            sizes = np.maximum(ones @ membership, LEAST_SIZE)
            means = membership.T @ Z / sizes[:, None]
            shares = sizes / len(Z)
            between = means * np.sqrt(shares)[:, None]
            slopes = means + means @ between.T @ _within_inverse(between @ between.T) @ between
            intercepts = np.log(shares) - (slopes * means).sum(axis=1) / 2

            # Expectation: each row is shared among the subclasses of its own class.
            settled = share_out(Z @ slopes.T, intercepts, own_class, membership) < SETTLED
        yield slopes, intercepts, start.positive


def _positive_share(Z: np.ndarray, mixture: Mixture) -> np.ndarray:
    slopes, intercepts, positive = mixture
    membership = np.zeros((len(Z), len(positive)))
    share_out(Z @ slopes.T, intercepts, np.ones(membership.shape, dtype=bool), membership)
    return np.minimum(membership @ positive, 1)


@estimator
class MDA(ProbabilityClassifier):
    """Gaussian subclasses with one shared covariance, fitted by EM (Hastie and Tibshirani 1996).

    scikit-learn's mixtures cannot share a covariance between classes.

    Parameters
    ----------
    n_subclasses : int
        Subclasses in each class; at most the class's distinct rows.
    n_iter : int
        EM steps.
    random_state : int or None
        Seeds the k-means starts.

    References
    ----------
    Hastie T, Tibshirani R (1996). Discriminant analysis by Gaussian mixtures. Journal of the Royal
    Statistical Society B 58, 155-176.

    Examples
    --------
    Cases in the middle of the range, which no single cut can find:

    >>> X, y = [[x] for x in range(90)], [0] * 30 + [1] * 30 + [0] * 30
    >>> MDA(random_state=0).fit(X, y).predict([[10], [45], [80]])
    array([0, 1, 0])
    """

    n_subclasses: int = 3
    n_iter: int = 5
    random_state: Any = None

    # A subclass can be one patient, whose values are then its centre.
    abilities = Abilities(scores_grid=True, compiled=True, holds_patients=True)

    def _paths(
        self, X: np.ndarray, y: np.ndarray, ks: Iterable[int], n_iter: int
    ) -> dict[int, list[Mixture]]:
        """For each number of subclasses, the mixture after each step."""
        self.centre_, self.basis_ = whitening(X)
        Z = self._whiten(X)
        starts = _Starts(X, y)
        paths = {}
        for k in ks:
            steps = em_steps(Z, y, starts.best(k, draw_seed(self.random_state)))
            paths[k] = list(islice(steps, n_iter))
        return paths

    def _whiten(self, X: np.ndarray) -> np.ndarray:
        return (X - self.centre_) @ self.basis_

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        require_counts(n_subclasses=self.n_subclasses, n_iter=self.n_iter)
        paths = self._paths(X, y, [self.n_subclasses], self.n_iter)
        self.mixture_ = paths[self.n_subclasses][-1]

    def _probability(self, X: np.ndarray) -> np.ndarray:
        return _positive_share(self._whiten(X), self.mixture_)

    def _grid(
        self, candidates: Candidates, X: np.ndarray, y: np.ndarray, X_test: np.ndarray
    ) -> GridLabels:
        if not varies_only(candidates, "n_subclasses", "n_iter"):
            return super()._grid(candidates, X, y, X_test)
        ks = [candidate.get("n_subclasses", self.n_subclasses) for candidate in candidates]
        n_iters = [candidate.get("n_iter", self.n_iter) for candidate in candidates]
        for k, n_iter in zip(ks, n_iters, strict=True):
            require_counts(n_subclasses=k, n_iter=n_iter)
        # One run of EM serves every number of steps.
        paths = self._paths(X, y, dict.fromkeys(ks), max(n_iters))
        Z = self._whiten(X_test)
        labels: GridLabels = []
        for k, n_iter in zip(ks, n_iters, strict=True):
            labels.append(_positive_share(Z, paths[k][n_iter - 1]) > 0.5)
        return labels
