"""Classifiers fitted on all of a plan's resamples at once, fast enough to fit a million times.

A rule takes a table, a row of training `counts` for each resample, and rows to predict. It gives
the probability of the positive class, one row a resample.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit, logit

from ...classifiers.kernels.grower import as_columns, forest_votes, grow, rank_columns
from ...classifiers.neighbours import neighbour_shares
from ...classifiers.trees import prune

Rule = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], np.ndarray]
Resamples = Iterable[tuple[np.ndarray, np.ndarray]]  # training counts, and columns to predict
FOREST_SIZE = 11
NEIGHBOUR_GRID = [1, 5, 15]


def _classes(X: np.ndarray, y: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sizes and means, each by class and resample."""
    members, counts = np.array([1.0 - y, y]), np.asarray(counts, dtype=float)
    sizes = members @ counts.T
    return sizes, counts @ (members[:, :, None] * X) / sizes[:, :, None]


def lda_rule(X: np.ndarray, y: np.ndarray, counts: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """LDA's probabilities at `X_new`, one row for each row of training `counts`."""
    counts, (n, p) = counts.astype(float), X.shape
    sizes, means = _classes(X, y, counts)
    squares = (counts @ (X[:, :, None] * X[:, None, :]).reshape(n, -1)).reshape(-1, p, p)
    squares -= (sizes[:, :, None] * means).transpose(1, 2, 0) @ means.transpose(1, 0, 2)
    # The tiny ridge gives a constant column no slope.
    covariances = squares / (sizes.sum(axis=0) - 2)[:, None, None] + 1e-11 * np.eye(p)
    slopes = np.linalg.solve(covariances, (means[1] - means[0])[:, :, None])[:, :, 0]
    intercepts = np.log(sizes[1] / sizes[0]) - (slopes * means.mean(axis=0)).sum(axis=1)
    return expit(slopes @ X_new.T + intercepts[:, None])


def equal_priors_lda_rule(
    X: np.ndarray, y: np.ndarray, counts: np.ndarray, X_new: np.ndarray
) -> np.ndarray:
    """LDA with priors of a half each, as in the MCI paper."""
    shares = counts @ y / counts.sum(axis=1)
    return expit(logit(lda_rule(X, y, counts, X_new)) - logit(shares)[:, None])


def naive_bayes_rule(
    X: np.ndarray, y: np.ndarray, counts: np.ndarray, X_new: np.ndarray
) -> np.ndarray:
    """Gaussian naive Bayes, with a hundredth of the largest variance added to each."""
    sizes, means = _classes(X, y, counts)
    shares = counts / counts.sum(axis=1, keepdims=True)
    largest = (shares @ X**2 - (shares @ X) ** 2).max(axis=1, keepdims=True)
    variances = _classes(X**2, y, counts)[1] - means**2 + 0.01 * largest
    constants = np.log(sizes) - (np.log(variances) + means**2 / variances).sum(axis=2) / 2
    logs = means / variances @ X_new.T - 0.5 / variances @ X_new.T**2 + constants[:, :, None]
    return expit(logs[1] - logs[0])


def nearest_rule(X: np.ndarray, y: np.ndarray, counts: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """The class of the nearest training row."""
    distances, trained = cdist(X_new, X, "sqeuclidean"), np.ascontiguousarray(counts.T > 0)
    waiting, found = np.ones((len(X_new), len(counts)), bool), np.zeros((len(X_new), 1), bool)
    while waiting.any():
        nearest = distances.argmin(axis=1)
        found = found | (waiting & (trained & (y == 1)[:, None])[nearest])
        waiting &= ~trained[nearest]
        distances[np.arange(len(X_new)), nearest] = np.inf
    return np.ascontiguousarray(found.T, dtype=float)


def five_nearest_rule(
    X: np.ndarray, y: np.ndarray, counts: np.ndarray, X_new: np.ndarray
) -> np.ndarray:
    """The share of cases among the five nearest training rows."""
    return neighbour_shares(X, y, counts.astype(float), [5], X_new)[:, 0]


def tuned_nearest_rule(
    X: np.ndarray, y: np.ndarray, counts: np.ndarray, X_new: np.ndarray
) -> np.ndarray:
    """Nearest neighbours, with k chosen in each resample by 3-fold cross-validation."""
    rng = _generator(counts[0])
    # Folds are dealt to distinct rows, so that copies stay together.
    folds = rng.permuted(np.broadcast_to(np.arange(len(y)) % 3, counts.shape), axis=1)
    tested = (counts * (folds == np.arange(3)[:, None, None])).astype(float)
    inner = neighbour_shares(X, y, np.vstack(counts - tested), NEIGHBOUR_GRID, X)
    mistakes = (((inner > 0.5) != y) * np.vstack(tested)[:, None]).sum(axis=2)
    chosen = mistakes.reshape(3, len(counts), -1).sum(axis=0).argmin(axis=1)
    shares = neighbour_shares(X, y, counts.astype(float), NEIGHBOUR_GRID, X_new)
    return shares[np.arange(len(counts)), chosen]


@dataclass(frozen=True)
class Grown:
    """A rule that grows its trees a resample at a time, so each can predict rows of its own."""

    each: Callable[[np.ndarray, np.ndarray, Resamples], Iterator[np.ndarray]]

    def __call__(
        self, X: np.ndarray, y: np.ndarray, counts: np.ndarray, X_new: np.ndarray
    ) -> np.ndarray:
        """Each resample's risks for `X_new`."""
        new = as_columns(X_new)
        return np.array([*self.each(as_columns(X), y, ((row, new) for row in counts))], float)


def left_out_risks(rule: Rule, X: np.ndarray, y: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """A rule's risks for the rows that each resample leaves out, and NaN for the others."""
    left_out = counts == 0
    if isinstance(rule, Grown):
        # Sending the training rows down a tree would take half as long as growing it.
        columns = as_columns(X)
        new = (columns.compress(rows, axis=1) for rows in left_out)
        found = np.concatenate([*rule.each(columns, y, zip(counts, new, strict=True))])
    else:
        found = rule(X, y, counts, X).compress(left_out.ravel())
    risks = np.full(counts.shape, np.nan)
    risks.put(np.flatnonzero(left_out), found)
    return risks


@Grown
def tree_rule(columns: np.ndarray, y: np.ndarray, resamples: Resamples) -> Iterator[np.ndarray]:
    """The class given by a fully grown tree."""
    ranks = rank_columns(columns)
    for counts, new in resamples:
        yield grow(columns, ranks, y, counts.astype(float)).votes(new)


@Grown
def rpart_rule(columns: np.ndarray, y: np.ndarray, resamples: Resamples) -> Iterator[np.ndarray]:
    """The share of cases in the leaf of a tree with rpart's defaults."""
    ranks = rank_columns(columns)
    for counts, new in resamples:
        tree = grow(columns, ranks, y, counts.astype(float), min_split=20, min_leaf=7)
        controls, cases = tree.weights.T
        tree = prune(tree, 0.01 * min(controls[0], cases[0]))
        yield (cases / (controls + cases))[tree.leaves(new)]


@Grown
def forest_rule(columns: np.ndarray, y: np.ndarray, resamples: Resamples) -> Iterator[np.ndarray]:
    """The votes of a small random forest."""
    ranks, tried, rng = rank_columns(columns), round(np.sqrt(len(columns))), None
    starts = len(y) * np.arange(FOREST_SIZE)[:, None]  # So that one count serves all trees.
    for counts, new in resamples:
        rng = rng or _generator(counts)
        copies = np.arange(len(y)).repeat(counts)
        bags = copies[rng.integers(len(copies), size=(FOREST_SIZE, len(copies)))]
        seeds = rng.integers(2**31, size=FOREST_SIZE)
        times = np.bincount((bags + starts).ravel(), minlength=FOREST_SIZE * len(y))
        drawn = times.reshape(FOREST_SIZE, -1).astype(float)
        yield forest_votes(columns, ranks, y, drawn, seeds, tried, new) / FOREST_SIZE


def _generator(first_counts: np.ndarray) -> np.random.Generator:
    """Random numbers follow from the plan, which is itself drawn from the study's seed."""
    return np.random.default_rng(first_counts.tolist())
