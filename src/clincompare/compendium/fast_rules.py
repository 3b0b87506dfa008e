"""Classifiers fitted on all of a plan's resamples at once, fast enough to fit a million times.

A rule takes a table, a row of training `counts` for each resample, and rows to predict. It gives
the probability of the positive class, one row a resample.
"""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit, logit

from ..classifiers.grower import as_columns, grow, sort_columns
from ..classifiers.neighbours import neighbour_shares
from ..classifiers.trees import prune

Rule = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], np.ndarray]
FOREST_SIZE = 11
NEIGHBOUR_GRID = [1, 5, 15]


def _classes(X: np.ndarray, y: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, ...]:
    """Row weights, sizes and means, each by class and resample."""
    weights = np.stack([counts * (1 - y), counts * y]).astype(float)
    sizes = weights.sum(axis=2)
    return weights, sizes, weights @ X / sizes[:, :, None]


def lda_rule(X: np.ndarray, y: np.ndarray, counts: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """LDA's probabilities at `X_new`, one row for each row of training `counts`."""
    _, sizes, means = _classes(X, y, counts)
    squares = (counts[:, None, :] * X.T) @ X - np.einsum("kb,kbi,kbj->bij", sizes, means, means)
    # The tiny ridge gives a constant column no slope.
    covariances = squares / (sizes.sum(axis=0) - 2)[:, None, None] + 1e-11 * np.eye(X.shape[1])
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
    weights, sizes, means = _classes(X, y, counts)
    shares = counts / counts.sum(axis=1, keepdims=True)
    largest = (shares @ X**2 - (shares @ X) ** 2).max(axis=1, keepdims=True)
    variances = weights @ X**2 / sizes[:, :, None] - means**2 + 0.01 * largest
    constants = np.log(sizes) - (np.log(variances) + means**2 / variances).sum(axis=2) / 2
    logs = means / variances @ X_new.T - 0.5 / variances @ X_new.T**2 + constants[:, :, None]
    return expit(logs[1] - logs[0])


def nearest_rule(X: np.ndarray, y: np.ndarray, counts: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """The class of the nearest training row."""
    distances = cdist(X_new, X)
    found = np.full((len(counts), len(X_new)), np.nan)
    while np.isnan(found).any():
        nearest = distances.argmin(axis=1)
        found = np.where(np.isnan(found) & (counts[:, nearest] > 0), y[nearest], found)
        distances[np.arange(len(X_new)), nearest] = np.inf
    return found


def five_nearest_rule(
    X: np.ndarray, y: np.ndarray, counts: np.ndarray, X_new: np.ndarray
) -> np.ndarray:
    """The share of cases among the five nearest training rows."""
    return neighbour_shares(X, y, counts.astype(float), [5], X_new)[:, 0]


def tuned_nearest_rule(
    X: np.ndarray, y: np.ndarray, counts: np.ndarray, X_new: np.ndarray
) -> np.ndarray:
    """Nearest neighbours, with k chosen in each resample by 3-fold cross-validation."""
    rng = np.random.default_rng(_seed(counts))
    # Folds are dealt to distinct rows, so that copies stay together.
    folds = rng.permuted(np.broadcast_to(np.arange(len(y)) % 3, counts.shape), axis=1)
    tested = (counts * (folds == np.arange(3)[:, None, None])).astype(float)
    inner = neighbour_shares(X, y, np.vstack(counts - tested), NEIGHBOUR_GRID, X)
    mistakes = (((inner > 0.5) != y) * np.vstack(tested)[:, None]).sum(axis=2)
    chosen = mistakes.reshape(3, len(counts), -1).sum(axis=0).argmin(axis=1)
    shares = neighbour_shares(X, y, counts.astype(float), NEIGHBOUR_GRID, X_new)
    return shares[np.arange(len(counts)), chosen]


def tree_rule(X: np.ndarray, y: np.ndarray, counts: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """The class given by a fully grown tree."""
    columns, new_columns = as_columns(X), as_columns(X_new)
    order = sort_columns(columns)
    trees = (grow(columns, order, y, row) for row in counts.astype(float))
    return np.array([tree.votes(new_columns) for tree in trees], dtype=float)


def rpart_rule(X: np.ndarray, y: np.ndarray, counts: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """The share of cases in the leaf of a tree with rpart's defaults."""
    columns, new_columns, found = as_columns(X), as_columns(X_new), []
    order = sort_columns(columns)
    for row in counts.astype(float):
        tree = grow(columns, order, y, row, min_split=20, min_leaf=7)
        tree = prune(tree, 0.01 * tree.weights[0].min())
        found.append((tree.weights[:, 1] / tree.weights.sum(axis=1))[tree.leaves(new_columns)])
    return np.array(found)


def forest_rule(X: np.ndarray, y: np.ndarray, counts: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """The votes of a small random forest."""
    rng, found = np.random.default_rng(_seed(counts)), []
    columns, new_columns = as_columns(X), as_columns(X_new)
    order, tried = sort_columns(columns), round(np.sqrt(X.shape[1]))
    for row in counts:
        bags = rng.choice(np.repeat(np.arange(len(y)), row), (FOREST_SIZE, row.sum()))
        votes = np.zeros(len(X_new))
        for bag, seed in zip(bags, rng.integers(2**31, size=FOREST_SIZE), strict=True):
            drawn = np.bincount(bag, minlength=len(y)).astype(float)
            tree = grow(columns, order, y, drawn, max_features=tried, seed=seed)
            votes += tree.votes(new_columns)
        found.append(votes / FOREST_SIZE)
    return np.array(found)


def _seed(counts: np.ndarray) -> list[int]:
    """Random numbers follow from the plan, which is itself drawn from the study's seed."""
    return counts[0].tolist()
