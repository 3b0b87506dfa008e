"""Classifiers fitted on all of a plan's resamples at once, fast enough to fit a million times.

A *rule* is a function of four arrays:

X : ndarray of shape (n_rows, n_predictors)
    The table.
y : ndarray of shape (n_rows,)
    1 for a case, and 0 for a control.
counts : ndarray of int, of shape (n_resamples, n_rows)
    How many times each resample trains on each row.
X_new : ndarray of shape (n_new, n_predictors)
    The rows to predict.

It gives the probability of being a case, with the shape (n_resamples, n_new).
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit, logit

from ...classifiers.kernels.grower import as_columns, forest_votes, grow, rank_columns
from ...classifiers.neighbours import neighbour_shares
from ...classifiers.trees import prune

Rule = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], np.ndarray]
# For each resample, its training counts, and the rows to predict as `as_columns` gives them.
Resamples = Iterable[tuple[np.ndarray, np.ndarray]]

RIDGE = 1e-11  # Added to LDA's variances, so that a constant column gets no slope.
VARIANCE_SMOOTHING = 0.01  # The share of the largest variance that naive Bayes adds to each.
NEIGHBOUR_GRID = [1, 5, 15]
N_INNER_FOLDS = 3
RPART_MIN_SPLIT = 20
RPART_MIN_LEAF = 7
RPART_COMPLEXITY = 0.01
FOREST_SIZE = 11


class _Classes(NamedTuple):
    """The controls (first) and the cases (second) of each resample."""

    sizes: np.ndarray  # (2, n_resamples)
    means: np.ndarray  # (2, n_resamples, n_predictors)


def _classes(X: np.ndarray, y: np.ndarray, counts: np.ndarray) -> _Classes:
    counts = np.asarray(counts, dtype=float)
    is_member = np.array([1.0 - y, y])
    sizes = is_member @ counts.T
    sums = counts @ (is_member[:, :, None] * X)
    return _Classes(sizes, sums / sizes[:, :, None])


def lda_rule(X: np.ndarray, y: np.ndarray, counts: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """Linear discriminant analysis, with each resample's own shares of the classes as priors."""
    n_rows, n_predictors = X.shape
    counts = counts.astype(float)
    sizes, means = _classes(X, y, counts)

    # The scatter within the classes is the sum of x x' less each class's size times mean mean'.
    outer_products = (X[:, :, None] * X[:, None, :]).reshape(n_rows, -1)
    scatter = (counts @ outer_products).reshape(-1, n_predictors, n_predictors)
    sums = sizes[:, :, None] * means
    scatter -= sums.transpose(1, 2, 0) @ means.transpose(1, 0, 2)
    degrees_of_freedom = sizes.sum(axis=0) - 2
    covariances = scatter / degrees_of_freedom[:, None, None] + RIDGE * np.eye(n_predictors)

    shifts = means[1] - means[0]
    slopes = np.linalg.solve(covariances, shifts[:, :, None])[:, :, 0]
    midpoints = means.mean(axis=0)
    intercepts = np.log(sizes[1] / sizes[0]) - (slopes * midpoints).sum(axis=1)
    return expit(slopes @ X_new.T + intercepts[:, None])


def equal_priors_lda_rule(
    X: np.ndarray, y: np.ndarray, counts: np.ndarray, X_new: np.ndarray
) -> np.ndarray:
    """LDA with priors of a half each, as in the MCI paper."""
    share_of_cases = counts @ y / counts.sum(axis=1)
    log_odds = logit(lda_rule(X, y, counts, X_new))
    return expit(log_odds - logit(share_of_cases)[:, None])


def naive_bayes_rule(
    X: np.ndarray, y: np.ndarray, counts: np.ndarray, X_new: np.ndarray
) -> np.ndarray:
    """Gaussian naive Bayes, with a hundredth of the largest variance added to each."""
    sizes, means = _classes(X, y, counts)
    mean_squares = _classes(X**2, y, counts).means
    weights = counts / counts.sum(axis=1, keepdims=True)
    overall_variances = weights @ X**2 - (weights @ X) ** 2
    smoothing = VARIANCE_SMOOTHING * overall_variances.max(axis=1, keepdims=True)
    variances = mean_squares - means**2 + smoothing

    # The log of a class's prior times its density is a quadratic in the new row.
    constant = np.log(sizes) - (np.log(variances) + means**2 / variances).sum(axis=2) / 2
    linear = (means / variances) @ X_new.T
    quadratic = (0.5 / variances) @ X_new.T**2
    log_joint = linear - quadratic + constant[:, :, None]
    return expit(log_joint[1] - log_joint[0])


def nearest_rule(X: np.ndarray, y: np.ndarray, counts: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """The class of the nearest training row.

    Each new row visits the table's rows from the nearest outwards, until every resample has met
    one that it trains on.
    """
    distances = cdist(X_new, X, "sqeuclidean")
    trains = np.ascontiguousarray(counts.T > 0)  # (n_rows, n_resamples)
    trains_as_case = trains & (y == 1)[:, None]
    waiting = np.ones((len(X_new), len(counts)), bool)
    called_case = np.zeros_like(waiting)
    while waiting.any():
        nearest = distances.argmin(axis=1)
        called_case |= waiting & trains_as_case[nearest]
        waiting &= ~trains[nearest]
        distances[np.arange(len(X_new)), nearest] = np.inf
    return np.ascontiguousarray(called_case.T, dtype=float)


def five_nearest_rule(
    X: np.ndarray, y: np.ndarray, counts: np.ndarray, X_new: np.ndarray
) -> np.ndarray:
    """The share of cases among the five nearest training rows."""
    return neighbour_shares(X, y, counts.astype(float), [5], X_new)[:, 0]


def tuned_nearest_rule(
    X: np.ndarray, y: np.ndarray, counts: np.ndarray, X_new: np.ndarray
) -> np.ndarray:
    """Nearest neighbours, with k chosen in each resample by 3-fold cross-validation."""
    n_resamples, n_rows = counts.shape
    # Folds are dealt to distinct rows, so that copies stay together.
    in_turn = np.broadcast_to(np.arange(n_rows) % N_INNER_FOLDS, counts.shape)
    fold_of_row = _generator(counts[0]).permuted(in_turn, axis=1)
    in_fold = fold_of_row == np.arange(N_INNER_FOLDS)[:, None, None]
    test_counts = (counts * in_fold).astype(float)  # (n_folds, n_resamples, n_rows)
    train_counts = counts - test_counts

    # Stacked, the inner folds of all resamples are fitted in one call.
    inner_risks = neighbour_shares(X, y, np.vstack(train_counts), NEIGHBOUR_GRID, X)
    wrong = (inner_risks > 0.5) != y  # (n_folds * n_resamples, n_settings, n_rows)
    mistakes = (wrong * np.vstack(test_counts)[:, None]).sum(axis=2)
    mistakes = mistakes.reshape(N_INNER_FOLDS, n_resamples, -1).sum(axis=0)
    chosen = mistakes.argmin(axis=1)

    risks = neighbour_shares(X, y, counts.astype(float), NEIGHBOUR_GRID, X_new)
    return risks[np.arange(n_resamples), chosen]


@dataclass(frozen=True)
class TreeRule:
    """A rule that grows its trees a resample at a time, so each can predict rows of its own.

    Parameters
    ----------
    risks_by_resample : function
        Takes the table as `as_columns` gives it, the classes and the `Resamples`, and yields each
        resample's risks.
    """

    risks_by_resample: Callable[[np.ndarray, np.ndarray, Resamples], Iterator[np.ndarray]]

    def __call__(
        self, X: np.ndarray, y: np.ndarray, counts: np.ndarray, X_new: np.ndarray
    ) -> np.ndarray:
        """Each resample's risks for `X_new`."""
        resamples = zip(counts, repeat(as_columns(X_new)))
        return np.array(list(self.risks_by_resample(as_columns(X), y, resamples)), float)


def left_out_risks(rule: Rule, X: np.ndarray, y: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """A rule's risks for the rows that each resample leaves out.

    Returns
    -------
    ndarray of shape (n_resamples, n_rows)
        NaN where the resample trains on the row.
    """
    left_out = counts == 0
    if isinstance(rule, TreeRule):
        # Sending the training rows down a tree would take half as long as growing it.
        columns = as_columns(X)
        to_predict = (columns.compress(rows, axis=1) for rows in left_out)
        resamples = zip(counts, to_predict, strict=True)
        found = np.concatenate(list(rule.risks_by_resample(columns, y, resamples)))
    else:
        found = rule(X, y, counts, X).compress(left_out.ravel())
    risks = np.full(counts.shape, np.nan)
    risks.put(np.flatnonzero(left_out), found)
    return risks


@TreeRule
def tree_rule(columns: np.ndarray, y: np.ndarray, resamples: Resamples) -> Iterator[np.ndarray]:
    """The class given by a fully grown tree."""
    ranks = rank_columns(columns)
    for counts, new in resamples:
        yield grow(columns, ranks, y, counts.astype(float)).votes(new)


@TreeRule
def rpart_rule(columns: np.ndarray, y: np.ndarray, resamples: Resamples) -> Iterator[np.ndarray]:
    """The share of cases in the leaf of a tree with rpart's defaults."""
    ranks = rank_columns(columns)
    for counts, new in resamples:
        weights = counts.astype(float)
        tree = grow(columns, ranks, y, weights, min_split=RPART_MIN_SPLIT, min_leaf=RPART_MIN_LEAF)
        controls, cases = tree.weights.T  # in each node, of which the first is the root
        root_error = min(controls[0], cases[0])
        pruned = prune(tree, RPART_COMPLEXITY * root_error)
        share_of_cases = cases / (controls + cases)
        yield share_of_cases[pruned.leaves(new)]


@TreeRule
def forest_rule(columns: np.ndarray, y: np.ndarray, resamples: Resamples) -> Iterator[np.ndarray]:
    """The votes of a small random forest."""
    n_predictors, n_rows = columns.shape
    ranks = rank_columns(columns)
    n_tried = round(np.sqrt(n_predictors))
    # Each tree's rows get numbers of their own, so that one `bincount` serves all the trees.
    offsets = n_rows * np.arange(FOREST_SIZE)[:, None]
    rng = None
    for counts, new in resamples:
        if rng is None:
            rng = _generator(counts)
        training_rows = np.arange(n_rows).repeat(counts)
        n_training = len(training_rows)
        bags = training_rows[rng.integers(n_training, size=(FOREST_SIZE, n_training))]
        seeds = rng.integers(2**31, size=FOREST_SIZE)
        times_drawn = np.bincount((bags + offsets).ravel(), minlength=FOREST_SIZE * n_rows)
        weights = times_drawn.reshape(FOREST_SIZE, n_rows).astype(float)
        yield forest_votes(columns, ranks, y, weights, seeds, n_tried, new) / FOREST_SIZE


def _generator(first_counts: np.ndarray) -> np.random.Generator:
    """Random numbers follow from the plan, which is itself drawn from the study's seed."""
    return np.random.default_rng(first_counts.tolist())
