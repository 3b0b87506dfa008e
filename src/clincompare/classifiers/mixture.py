"""Mixture discriminant analysis."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from scipy.linalg.lapack import dposv

from .._kernels import compiled
from ._inputs import distinct_rows, draw_seed, require_counts
from .abilities import Abilities
from .base import Candidates, GridLabels, ProbabilityClassifier, estimator, varies_only
from .discriminant import RANK_TOLERANCE, whitening
from .neighbours import squared_distances

# Slopes and intercepts of each subclass's log weight, and whether it is of the positive class.
Mixture = tuple[np.ndarray, np.ndarray, np.ndarray]
N_STARTS = 5


@compiled(fastmath={"reassoc", "contract"}, error_model="numpy")
def k_means(X: np.ndarray, cluster: np.ndarray, k: int) -> np.ndarray:
    """Improve `cluster` by Hartigan's single-row moves, in place, and return the centres.

    R's k-means makes these moves; they escape optima at which scikit-learn's Lloyd steps stop.
    """
    centres, sizes = np.zeros((k, X.shape[1])), np.zeros(k)
    for row in range(len(X)):
        own = cluster[row]
        sizes[own] = size = sizes[own] + 1
        for j in range(X.shape[1]):
            centres[own, j] += (X[row, j] - centres[own, j]) / size
    costs, unmoved = np.empty(k), 0
    for _ in range(50):
        for row in range(len(X)):
            if unmoved == len(X):  # Every row has been tried against these very centres.
                return centres
            old, unmoved = cluster[row], unmoved + 1
            if sizes[old] == 1:
                continue
            new = 0
            for c in range(k):
                distance = 0.0
                for j in range(X.shape[1]):
                    distance += (X[row, j] - centres[c, j]) ** 2
                costs[c] = distance * sizes[c] / (sizes[c] + (-1 if c == old else 1))
                if costs[c] < costs[new]:
                    new = c
            if costs[new] < costs[old] * (1 - 1e-12):
                sizes[old] = fewer = sizes[old] - 1
                sizes[new] = more = sizes[new] + 1
                for j in range(X.shape[1]):
                    centres[old, j] -= (X[row, j] - centres[old, j]) / fewer
                for j in range(X.shape[1]):
                    centres[new, j] += (X[row, j] - centres[new, j]) / more
                cluster[row], unmoved = new, 0
    return centres


class _Starts:
    """The k-means starts on one table, for any number of subclasses."""

    def __init__(self, X: np.ndarray, y: np.ndarray) -> None:
        first = distinct_rows(X, y)[0]
        self.X, self.y, self.rows = X, y, [X[y == label] for label in (0, 1)]
        self.pools = [first[y[first] == label] for label in (0, 1)]

    def best(self, k: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Each row's subclass and each subclass's class, from the least nearest-centre error."""
        rng = np.random.default_rng(seed)
        positive = np.repeat([False, True], [min(k, len(pool)) for pool in self.pools])
        tries = []
        for _ in range(N_STARTS):
            clusters, centres = [], []
            for rows, pool in zip(self.rows, self.pools, strict=True):
                seeds = self.X[rng.permutation(pool)[:k]]
                clusters.append(squared_distances(seeds, rows).argmin(axis=0))
                centres.append(k_means(rows, clusters[-1], len(seeds)))
            nearest = squared_distances(np.concatenate(centres), self.X).argmin(axis=0)
            tries.append((np.count_nonzero(positive[nearest] != self.y), clusters))
        clusters = min(tries, key=lambda attempt: attempt[0])[1]
        subclass = np.empty(len(self.y), dtype=int)
        subclass[self.y == 0], subclass[self.y == 1] = clusters[0], clusters[1] + len(centres[0])
        return subclass, positive


def _within_inverse(gram: np.ndarray) -> np.ndarray:
    """The inverse of I - `gram`, with no eigenvalue taken to be under `RANK_TOLERANCE`."""
    identity = np.eye(len(gram))
    _, inverse, failed = dposv(identity - gram, identity)
    # The trace bounds the largest eigenvalue, so the slower way is seldom needed.
    if not failed and inverse.trace() < 1 / RANK_TOLERANCE:
        return inverse
    values, vectors = np.linalg.eigh(gram)
    return (vectors / np.maximum(1 - values, RANK_TOLERANCE)) @ vectors.T


@compiled(error_model="numpy")
def _share_out(
    scores: np.ndarray, intercepts: np.ndarray, open_to: np.ndarray, membership: np.ndarray
) -> float:
    """Set `membership` to each row's softmax over the subclasses open to it; return the change."""
    weights, change = np.empty(len(intercepts)), 0.0
    for row in range(len(scores)):
        top, total = -np.inf, 0.0
        for c in range(len(weights)):
            weights[c] = scores[row, c] + intercepts[c] if open_to[row, c] else -np.inf
            top = max(top, weights[c])
        for c in range(len(weights)):
            weights[c] = np.exp(weights[c] - top) if open_to[row, c] else 0.0
            total += weights[c]
        for c in range(len(weights)):
            share = weights[c] / total
            change = max(change, abs(share - membership[row, c]))
            membership[row, c] = share
    return change


def em_steps(
    Z: np.ndarray, y: np.ndarray, subclass: np.ndarray, positive: np.ndarray
) -> Iterator[Mixture]:
    """The mixture after each EM step, without end, for whitened inputs `Z`.

    The shared covariance is then I - B'B, with one row of B a subclass, so a step inverts a
    matrix of the size of the mixture and not of the predictors.
    """
    membership, ones = np.eye(len(positive))[subclass], np.ones(len(Z))
    own_class = positive == y[:, None]
    settled = False
    while True:
        if not settled:
            sizes = np.maximum(ones @ membership, 1e-300)
            means, shares = membership.T @ Z / sizes[:, None], sizes / len(Z)
            between = means * np.sqrt(shares)[:, None]
            slopes = means + means @ between.T @ _within_inverse(between @ between.T) @ between
            intercepts = np.log(shares) - (slopes * means).sum(axis=1) / 2
            settled = _share_out(Z @ slopes.T, intercepts, own_class, membership) < 1e-14
        yield slopes, intercepts, positive


def _positive_share(Z: np.ndarray, mixture: Mixture) -> np.ndarray:
    slopes, intercepts, positive = mixture
    membership = np.zeros((len(Z), len(positive)))
    _share_out(Z @ slopes.T, intercepts, np.ones(membership.shape, dtype=bool), membership)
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
        Z, starts, paths = self._whiten(X), _Starts(X, y), {}
        for k in ks:
            steps = em_steps(Z, y, *starts.best(k, draw_seed(self.random_state)))
            paths[k] = [next(steps) for _ in range(n_iter)]
        return paths

    def _whiten(self, X: np.ndarray) -> np.ndarray:
        return (X - self.centre_) @ self.basis_

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        require_counts(n_subclasses=self.n_subclasses, n_iter=self.n_iter)
        self.mixture_ = self._paths(X, y, [self.n_subclasses], self.n_iter)[self.n_subclasses][-1]

    def _probability(self, X: np.ndarray) -> np.ndarray:
        return _positive_share(self._whiten(X), self.mixture_)

    def _grid(
        self, candidates: Candidates, X: np.ndarray, y: np.ndarray, X_test: np.ndarray
    ) -> GridLabels:
        if not varies_only(candidates, "n_subclasses", "n_iter"):
            return super()._grid(candidates, X, y, X_test)
        settings = [
            (c.get("n_subclasses", self.n_subclasses), c.get("n_iter", self.n_iter))
            for c in candidates
        ]
        for k, n_iter in settings:
            require_counts(n_subclasses=k, n_iter=n_iter)
        paths = self._paths(X, y, dict(settings), max(n_iter for _, n_iter in settings))
        Z = self._whiten(X_test)
        return [_positive_share(Z, paths[k][n_iter - 1]) > 0.5 for k, n_iter in settings]
