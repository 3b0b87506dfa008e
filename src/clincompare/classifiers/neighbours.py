"""Classifiers that look for the nearest points: k nearest neighbours and LVQ."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from ._inputs import distinct_rows, draw_seed, require_counts
from .abilities import Abilities
from .base import (
    BinaryClassifier,
    Candidates,
    GridLabels,
    ProbabilityClassifier,
    estimator,
    varies_only,
)
from .kernels.codebook import lvq3, olvq1
from .kernels.votes import TIE, vote_shares

ROWS_AT_ONCE = 512  # Bounds the memory that the distances take.
# R's defaults for LVQ: the neighbours that must get a starting vector right, and how many rows
# each of the two stages shows for each vector.
START_NEIGHBOURS = 5
OLVQ1_STEPS = 40
LVQ3_STEPS = 100


def neighbour_shares(
    X: np.ndarray, y: np.ndarray, counts: np.ndarray, ks: list[int], X_test: np.ndarray
) -> np.ndarray:
    """The positive share of the nearest neighbours' votes, for several weightings and values of k.

    Parameters
    ----------
    X : ndarray of shape (n_points, n_predictors)
    y : ndarray of shape (n_points,)
        The points' classes, 0 or 1.
    counts : ndarray of shape (n_weightings, n_points)
        How many copies of each point may vote, as floats.
    ks : list of int
        Numbers of neighbours. Every point tied with the k-th votes too.
    X_test : ndarray of shape (n_rows, n_predictors)

    Returns
    -------
    ndarray of shape (n_weightings, len(ks), n_rows)
    """
    X = np.asarray(X, dtype=float)
    X_test = np.asarray(X_test, dtype=float)
    if X.shape[1] != X_test.shape[1]:
        raise ValueError(f"X_test has {X_test.shape[1]} columns, and X has {X.shape[1]}.")
    blocks = []
    for start in range(0, len(X_test), ROWS_AT_ONCE):
        distances = cdist(X_test[start : start + ROWS_AT_ONCE], X, "sqeuclidean")
        blocks.append(vote_shares(distances, distances.argsort(axis=1), y, counts, np.array(ks)))
    return np.concatenate(blocks, axis=2)


@estimator
class KNN(ProbabilityClassifier):
    """k nearest neighbours, in which every point tied with the k-th votes, like R's `knn`.

    scikit-learn's takes exactly k, which matters among the copies in a bootstrap sample.

    Parameters
    ----------
    k : int
        Neighbours, by Euclidean distance on the inputs as they are.
    random_state : int or None
        Seeds the coin that settles a tied vote. A row always gets the same toss.

    References
    ----------
    Cover TM, Hart PE (1967). Nearest neighbor pattern classification. IEEE Transactions on
    Information Theory 13, 21-27.

    Venables WN, Ripley BD (2002). Modern Applied Statistics with S, 4th edition. Springer.

    Examples
    --------
    Three points tie for nearest, and all of them vote:

    >>> KNN(k=1).fit([[-1], [1], [1], [5]], [0, 1, 1, 0]).predict_proba([[0]]).round(2)
    array([[0.33, 0.67]])
    """

    k: int = 5
    random_state: Any = None

    abilities = Abilities(scores_grid=True, compiled=True, holds_patients=True)

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        require_counts(k=self.k)
        distinct = distinct_rows(X, y)
        self.counts_ = distinct.counts
        self.points_ = X[distinct.first]
        self.labels_ = y[distinct.first]
        rng = np.random.default_rng(draw_seed(self.random_state))
        self.coin_ = rng.uniform(1, 2, X.shape[1] + 1)

    def _shares(self, X: np.ndarray, ks: list[int]) -> np.ndarray:
        return neighbour_shares(self.points_, self.labels_, self.counts_[None], ks, X)[0]

    def _decide(self, shares: np.ndarray, X: np.ndarray) -> np.ndarray:
        # The toss is a function of the row, so it does not depend on the rows beside it.
        heads = np.sin(1e3 * (X @ self.coin_[1:] + self.coin_[0])) > 0
        return np.where(shares == 0.5, heads, shares > 0.5)

    def _probability(self, X: np.ndarray) -> np.ndarray:
        return self._shares(X, [self.k])[0]

    def _is_positive(self, X: np.ndarray) -> np.ndarray:
        return self._decide(self._probability(X), X)

    def _grid(
        self, candidates: Candidates, X: np.ndarray, y: np.ndarray, X_test: np.ndarray
    ) -> GridLabels:
        if not varies_only(candidates, "k"):
            return super()._grid(candidates, X, y, X_test)
        ks = [candidate.get("k", self.k) for candidate in candidates]
        for k in ks:
            require_counts(k=k)
        self._fit(X, y)  # One sort of the distances serves every k.
        return list(self._decide(self._shares(X_test, ks), X_test))


@estimator
class LVQ(BinaryClassifier):
    """Learning vector quantisation, OLVQ1 then LVQ3 (Kohonen 1990), with R's default settings.

    No maintained Python library has these two rules. The codebook starts from rows that
    leave-one-out 5-NN gets right, shared between the classes by their size. Its size grows with the
    predictors, so with only a few it has one vector a class, and the boundary is a line.

    Parameters
    ----------
    random_state : int or None
        Seeds the first codebook and the order in which rows are shown.

    References
    ----------
    Kohonen T (1990). The self-organizing map. Proceedings of the IEEE 78, 1464-1480.

    Examples
    --------
    >>> X, y = [[x] for x in range(40)], [0] * 20 + [1] * 20
    >>> LVQ(random_state=0).fit(X, y).predict([[5], [35]])
    array([0, 1])
    """

    random_state: Any = None

    abilities = Abilities(compiled=True, holds_patients=True)

    def decision_function(self, X: Any) -> np.ndarray:
        """How much nearer the second class's closest vector is than the first class's."""
        return self._margin(self._test_array(X))

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        rng = np.random.default_rng(draw_seed(self.random_state))
        start = _starting_rows(X, y, rng)
        self.codebook_ = X[start]
        self.labels_ = y[start]
        shown = rng.integers(len(X), size=OLVQ1_STEPS * len(start))
        olvq1(self.codebook_, self.labels_, X, y, shown)
        shown = rng.integers(len(X), size=LVQ3_STEPS * len(start))
        lvq3(self.codebook_, self.labels_, X, y, shown)

    def _margin(self, X: np.ndarray) -> np.ndarray:
        distances = cdist(self.codebook_, X)
        positive = self.labels_ == 1
        return distances[~positive].min(axis=0) - distances[positive].min(axis=0)

    def _is_positive(self, X: np.ndarray) -> np.ndarray:
        return self._margin(X) > 0


def _starting_rows(X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> list[int]:
    """The rows that become the first codebook, as R's `lvqinit` draws them."""
    size = min(round(0.8 * (1 + X.shape[1] / 2)), len(X))
    typical = _right_by_neighbours(X, y, rng)
    start: list[int] = []
    for members in (y == 0, y == 1):
        pool = np.flatnonzero(members & typical)
        if not len(pool):
            pool = np.flatnonzero(members)
        n_vectors = max(1, round(size * members.mean()))
        start.extend(rng.permutation(pool)[:n_vectors])
    return start


def _right_by_neighbours(X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Whether each row's nearest others vote for its class. A coin settles a tie."""
    last = min(START_NEIGHBOURS, len(X) - 1) - 1
    right = []
    for start in range(0, len(X), ROWS_AT_ONCE):
        rows = np.arange(start, min(start + ROWS_AT_ONCE, len(X)))
        distances = cdist(X[rows], X, "sqeuclidean")
        distances[rows - start, rows] = np.inf
        reach = np.partition(distances, last, axis=1)[:, [last]] * (1 + TIE)
        voters = distances <= reach
        agreeing = (voters & (y == y[rows, None])).sum(axis=1)
        coins = rng.integers(2, size=len(rows))
        right.append(2 * agreeing + coins > voters.sum(axis=1))
    return np.concatenate(right)
