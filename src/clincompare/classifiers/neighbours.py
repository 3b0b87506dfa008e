"""Classifiers that look for the nearest points: k nearest neighbours and LVQ."""

from typing import Any

import numpy as np

from .._kernels import compiled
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

TIE = 1e-4  # Squared distances this close, relatively, count as tied in R's class package.
ROWS_AT_ONCE = 512


@compiled()
def squared_distances(rows: np.ndarray, points: np.ndarray) -> np.ndarray:
    """SciPy's `cdist` with "sqeuclidean", faster for doing several points at once."""
    columns, distances = points.T.copy(), np.zeros((len(rows), len(points)))
    for row in range(len(rows)):
        for j in range(len(columns)):
            value = rows[row, j]
            for point in range(len(points)):
                distances[row, point] += (columns[j, point] - value) ** 2
    return distances


@compiled()
def _kth_least(distances: np.ndarray, k: int) -> np.ndarray:
    """The k-th least of each row, by keeping the k least in order."""
    found, least = np.empty(len(distances)), np.empty(k)
    for row in range(len(distances)):
        least[:] = np.inf
        for distance in distances[row]:
            if distance < least[k - 1]:
                place = k - 1
                while place > 0 and least[place - 1] > distance:
                    least[place] = least[place - 1]
                    place -= 1
                least[place] = distance
        found[row] = least[k - 1]
    return found


@compiled()
def _votes(
    distances: np.ndarray, order: np.ndarray, y: np.ndarray, counts: np.ndarray, ks: np.ndarray
) -> np.ndarray:
    shares = np.empty((len(counts), len(ks), len(order)))
    for row in range(len(order)):
        for voters in range(len(counts)):
            for which in range(len(ks)):
                votes = positive = reach = 0.0
                for neighbour in order[row]:
                    if votes < ks[which]:
                        reach = distances[row, neighbour] * (1 + TIE)
                    elif distances[row, neighbour] > reach:
                        break
                    votes += counts[voters, neighbour]
                    positive += counts[voters, neighbour] * y[neighbour]
                shares[voters, which, row] = positive / votes if votes else 0.5
    return shares


def _nearest_first(distances: np.ndarray, counts: np.ndarray, k: int) -> np.ndarray:
    """Each row's points in order of distance, at least as far as the last that can vote."""
    if distances.shape[1] <= 10 * k or (counts < 1).any():
        return distances.argsort(axis=1)
    # Every point has a vote, so only the nearest k and their ties need sorting.
    reach = _kth_least(distances, k)[:, None] * (1 + TIE)
    width = np.count_nonzero(distances <= reach, axis=1).max()
    near = distances.argpartition(width - 1, axis=1)[:, :width]
    return np.take_along_axis(near, np.take_along_axis(distances, near, 1).argsort(axis=1), 1)


def neighbour_shares(
    X: np.ndarray, y: np.ndarray, counts: np.ndarray, ks: list[int], X_test: np.ndarray
) -> np.ndarray:
    """The positive share of the votes, as an array of (row of `counts`, k, test row).

    Each row of `counts` says how many copies of each row of `X` may vote.
    """
    X, X_test = np.ascontiguousarray(X, dtype=float), np.ascontiguousarray(X_test, dtype=float)
    if X.shape[1] != X_test.shape[1]:  # Compiled code checks no bounds.
        raise ValueError(f"X_test has {X_test.shape[1]} columns, and X has {X.shape[1]}.")
    blocks = []
    for start in range(0, len(X_test), ROWS_AT_ONCE):
        distances = squared_distances(X_test[start : start + ROWS_AT_ONCE], X)
        order = _nearest_first(distances, counts, int(max([1, *ks])))
        blocks.append(_votes(distances, order, y, counts, np.array(ks)))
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
        rows, _, self.counts_ = distinct_rows(X, y)
        self.points_, self.labels_ = X[rows], y[rows]
        rng = np.random.default_rng(draw_seed(self.random_state))
        self.coin_ = rng.uniform(1, 2, X.shape[1] + 1)

    def _shares(self, X: np.ndarray, ks: list[int]) -> np.ndarray:
        return neighbour_shares(self.points_, self.labels_, self.counts_[None], ks, X)[0]

    def _decide(self, shares: np.ndarray, X: np.ndarray) -> np.ndarray:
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
        self._fit(X, y)
        return list(self._decide(self._shares(X_test, ks), X_test))


@compiled(fastmath={"reassoc", "contract"})
def _two_nearest(codebook: np.ndarray, x: np.ndarray) -> tuple[int, int, float]:
    """The nearest two vectors, and the ratio of their squared distances."""
    first, second, nearest, next_nearest = 0, 0, np.inf, np.inf
    for vector in range(len(codebook)):
        distance = 0.0
        for j in range(len(x)):
            distance += (codebook[vector, j] - x[j]) ** 2
        if distance < nearest:
            first, second, nearest, next_nearest = vector, first, distance, nearest
        elif distance < next_nearest:
            second, next_nearest = vector, distance
    return first, second, nearest / next_nearest if next_nearest > 0 else 1.0


@compiled()
def _pull(vector: np.ndarray, x: np.ndarray, rate: float) -> None:
    for j in range(len(x)):
        vector[j] += rate * (x[j] - vector[j])


@compiled()
def olvq1(
    codebook: np.ndarray, labels: np.ndarray, X: np.ndarray, y: np.ndarray, shown: np.ndarray
) -> None:
    """Move the nearest vector toward or away from each row shown, at a rate of its own."""
    first_rate = 0.3
    rates = np.full(len(codebook), first_rate)
    for row in shown:
        winner = _two_nearest(codebook, X[row])[0]
        signed = rates[winner] if labels[winner] == y[row] else -rates[winner]
        _pull(codebook[winner], X[row], signed)
        rates[winner] = min(first_rate, rates[winner] / (1 + signed))


@compiled()
def lvq3(
    codebook: np.ndarray, labels: np.ndarray, X: np.ndarray, y: np.ndarray, shown: np.ndarray
) -> None:
    """Move the nearest two vectors, at a rate that falls linearly to zero."""
    first_rate, window, epsilon = 0.03, 0.3, 0.1
    for step, row in enumerate(shown):
        first, second, ratio = _two_nearest(codebook, X[row])
        rate = first_rate * (1 - step / len(shown))
        for vector in (first, second):
            right = labels[vector] == y[row]
            if labels[first] == labels[second]:
                if right:
                    _pull(codebook[vector], X[row], epsilon * rate)
            elif ratio > (1 - window) / (1 + window):
                _pull(codebook[vector], X[row], rate if right else -rate)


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
        size = min(round(0.8 * (1 + X.shape[1] / 2)), len(X))
        typical = _right_by_five_neighbours(X, y, rng)
        start: list[int] = []
        for members in (y == 0, y == 1):
            pool = np.flatnonzero(members & typical if (members & typical).any() else members)
            start.extend(rng.permutation(pool)[: max(1, round(size * members.mean()))])
        self.codebook_, self.labels_ = X[start], y[start]
        olvq1(self.codebook_, self.labels_, X, y, rng.integers(len(X), size=40 * len(start)))
        lvq3(self.codebook_, self.labels_, X, y, rng.integers(len(X), size=100 * len(start)))

    def _margin(self, X: np.ndarray) -> np.ndarray:
        distances, positive = np.sqrt(squared_distances(self.codebook_, X)), self.labels_ == 1
        return distances[~positive].min(axis=0) - distances[positive].min(axis=0)

    def _is_positive(self, X: np.ndarray) -> np.ndarray:
        return self._margin(X) > 0


def _right_by_five_neighbours(X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    right = []
    for start in range(0, len(X), ROWS_AT_ONCE):
        rows = np.arange(start, min(start + ROWS_AT_ONCE, len(X)))
        distances = squared_distances(X[rows], X)
        distances[rows - start, rows] = np.inf
        voters = distances <= _kth_least(distances, min(5, len(X) - 1))[:, None] * (1 + TIE)
        agreeing = (voters & (y == y[rows, None])).sum(axis=1)
        right.append(2 * agreeing + rng.integers(2, size=len(rows)) > voters.sum(axis=1))
    return np.concatenate(right)
