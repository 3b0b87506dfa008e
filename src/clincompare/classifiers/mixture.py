"""Mixture discriminant analysis."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from .._kernels import compiled
from ._inputs import distinct_rows, draw_seed, require_counts
from .abilities import Abilities
from .base import Candidates, GridLabels, ProbabilityClassifier, estimator, varies_only
from .discriminant import RANK_TOLERANCE, whitening

# Slopes and intercepts of each subclass's log weight, and whether it is of the positive class.
Mixture = tuple[np.ndarray, np.ndarray, np.ndarray]
N_STARTS = 5


@compiled(fastmath={"reassoc", "contract"})
def k_means(X: np.ndarray, cluster: np.ndarray, k: int) -> np.ndarray:
    """Improve `cluster` by Hartigan's single-row moves, in place, and return the centres.

    R's k-means makes these moves; they escape optima at which scikit-learn's Lloyd steps stop.
    """
    centres, sizes = np.zeros((k, X.shape[1])), np.zeros(k)
    for row in range(len(X)):
        sizes[cluster[row]] += 1
        for j in range(X.shape[1]):
            centres[cluster[row], j] += (X[row, j] - centres[cluster[row], j]) / sizes[cluster[row]]
    costs = np.empty(k)
    for _ in range(50):
        moved = False
        for row in range(len(X)):
            old = cluster[row]
            if sizes[old] == 1:
                continue
            for c in range(k):
                distance = 0.0
                for j in range(X.shape[1]):
                    distance += (X[row, j] - centres[c, j]) ** 2
                costs[c] = distance * sizes[c] / (sizes[c] + (-1 if c == old else 1))
            new = costs.argmin()
            if costs[new] < costs[old] * (1 - 1e-12):
                sizes[old] -= 1
                sizes[new] += 1
                for j in range(X.shape[1]):
                    centres[old, j] -= (X[row, j] - centres[old, j]) / sizes[old]
                    centres[new, j] += (X[row, j] - centres[new, j]) / sizes[new]
                cluster[row], moved = new, True
        if not moved:
            break
    return centres


def _start(X: np.ndarray, y: np.ndarray, k: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's subclass and each subclass's class: the best k-means by nearest-centre error."""
    rng = np.random.default_rng(seed)
    first = distinct_rows(X, y)[0]
    pools = [first[y[first] == label] for label in (0, 1)]
    positive = np.repeat([False, True], [min(k, len(pool)) for pool in pools])
    tries = []
    for _ in range(N_STARTS):
        subclass, centres = np.empty(len(y), dtype=int), []
        for label, pool in enumerate(pools):
            rows, seeds = X[y == label], X[rng.permutation(pool)[:k]]
            cluster = cdist(rows, seeds, "sqeuclidean").argmin(axis=1)
            centres.append(k_means(rows, cluster, len(seeds)))
            subclass[y == label] = cluster + label * len(centres[0])
        nearest = cdist(X, np.concatenate(centres), "sqeuclidean").argmin(axis=1)
        tries.append(((positive[nearest] != y).sum(), subclass))
    return min(tries, key=lambda attempt: attempt[0])[1], positive


def em_steps(
    Z: np.ndarray, y: np.ndarray, subclass: np.ndarray, positive: np.ndarray
) -> Iterator[Mixture]:
    """The mixture after each EM step, without end, for whitened inputs `Z`.

    The shared covariance is then I - B'B, with one row of B a subclass, so a step inverts a
    matrix of the size of the mixture and not of the predictors.
    """
    membership = np.eye(len(positive))[subclass]
    other_class = np.where(positive == y[:, None], 0, -np.inf)
    settled = False
    while True:
        if not settled:
            sizes = np.maximum(membership.sum(axis=0), 1e-300)
            means = membership.T @ Z / sizes[:, None]
            between = means * np.sqrt(sizes / len(Z))[:, None]
            values, vectors = np.linalg.eigh(between @ between.T)
            inverse = (vectors / np.maximum(1 - values, RANK_TOLERANCE)) @ vectors.T
            slopes = means + means @ between.T @ inverse @ between
            intercepts = np.log(sizes / len(Z)) - (slopes * means).sum(axis=1) / 2
            updated = softmax(Z @ slopes.T + intercepts + other_class, axis=1)
            settled, membership = bool(np.abs(updated - membership).max() < 1e-14), updated
        yield slopes, intercepts, positive


def _positive_share(Z: np.ndarray, mixture: Mixture) -> np.ndarray:
    slopes, intercepts, positive = mixture
    return np.minimum(softmax(Z @ slopes.T + intercepts, axis=1) @ positive, 1)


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

    abilities = Abilities(scores_grid=True, compiled=True)

    def _path(self, X: np.ndarray, y: np.ndarray, n_subclasses: int, n_iter: int) -> list[Mixture]:
        start = _start(X, y, n_subclasses, draw_seed(self.random_state))
        steps = em_steps(self._whiten(X), y, *start)
        return [next(steps) for _ in range(n_iter)]

    def _whiten(self, X: np.ndarray) -> np.ndarray:
        return (X - self.centre_) @ self.basis_

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        require_counts(n_subclasses=self.n_subclasses, n_iter=self.n_iter)
        self.centre_, self.basis_ = whitening(X)
        self.mixture_ = self._path(X, y, self.n_subclasses, self.n_iter)[-1]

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
        self.centre_, self.basis_ = whitening(X)
        longest = max(n_iter for _, n_iter in settings)
        paths = {k: self._path(X, y, k, longest) for k in dict(settings)}
        Z = self._whiten(X_test)
        return [_positive_share(Z, paths[k][n_iter - 1]) > 0.5 for k, n_iter in settings]
