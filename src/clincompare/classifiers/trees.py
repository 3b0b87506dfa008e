"""Single Gini trees, pruned on misclassification as R and SPSS do."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ._inputs import ROUNDING
from .abilities import Abilities
from .base import ProbabilityClassifier, estimator
from .kernels.grower import LEAF, Tree, as_columns, grow, rank_columns

RPART_MAX_DEPTH = 30
SPSS_MIN_GAIN = 1e-4
DIGITS = 12  # Of a probability, so that rounding never breaks a tie between the classes.


def prune(tree: Tree, alpha: float) -> Tree:
    """The smallest subtree that minimises the misclassified weight + `alpha` x leaves."""
    cost = tree.weights.min(axis=1) + alpha
    predictor = tree.predictor.copy()
    for node in np.flatnonzero(predictor != LEAF)[::-1]:
        below = cost[tree.left[node]] + cost[tree.left[node] + 1]
        if below < cost[node] * (1 - ROUNDING):
            cost[node] = below
        else:
            predictor[node] = LEAF
    return tree._replace(predictor=predictor)


def _leaves_below(tree: Tree) -> dict[int, list[int]]:
    """For each node that the root still reaches, its leaves."""
    reached = [0]
    for node in reached:
        if tree.predictor[node] != LEAF:
            reached += [tree.left[node], tree.left[node] + 1]
    below: dict[int, list[int]] = {}
    for node in reversed(reached):
        if tree.predictor[node] == LEAF:
            below[node] = [node]
        else:
            left = tree.left[node]
            below[node] = below[left] + below[left + 1]
    return below


def weakest_link_sequence(tree: Tree) -> Iterator[Tree]:
    """Breiman's nested subtrees, from the smallest with the full tree's risk to the root."""
    risk = tree.weights.min(axis=1)
    alpha = 0.0
    while True:
        tree = prune(tree, alpha)
        yield tree
        if tree.predictor[0] == LEAF:
            return
        # The weakest link is the branch that saves the least risk for each leaf that it adds.
        alpha = np.inf
        for node, leaves in _leaves_below(tree).items():
            if len(leaves) > 1:
                saved = risk[node] - risk[leaves].sum()
                alpha = min(alpha, saved / (len(leaves) - 1))


class _GiniTree(ProbabilityClassifier):
    tree_: Tree
    min_split: int
    min_leaf: int

    def _grown(self, X: np.ndarray, y: np.ndarray, **options: Any) -> Tree:
        options |= {"min_split": self.min_split, "min_leaf": self.min_leaf}
        columns = as_columns(X)
        return grow(columns, rank_columns(columns), y, np.ones(len(y)), **options)

    def _posterior(self, X: np.ndarray) -> np.ndarray:
        # The priors are in the node weights already.
        weights = self.tree_.weights[self.tree_.leaves(as_columns(X))]
        return (weights[:, 1] / weights.sum(axis=1)).round(DIGITS)


@estimator
class RPart(_GiniTree):
    """A classification tree with the defaults of R's rpart (Therneau and Atkinson 1997).

    scikit-learn prunes on impurity; rpart prunes on misclassification.

    Parameters
    ----------
    min_split, min_leaf : int
        The fewest rows in a node that is split, and in a leaf.
    cp : float
        Each split must be worth this share of the root's errors.

    References
    ----------
    Therneau TM, Atkinson EJ (1997). An introduction to recursive partitioning using the RPART
    routines. Technical report 61, Mayo Clinic.

    Examples
    --------
    Cases in the middle of the range, which no single cut can find:

    >>> X, y = [[x] for x in range(90)], [0] * 30 + [1] * 30 + [0] * 30
    >>> RPart().fit(X, y).predict([[10], [45], [80]])
    array([0, 1, 0])
    """

    min_split: int = 20
    min_leaf: int = 7
    cp: float = 0.01

    abilities = Abilities(compiled=True, holds_patients=False)

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        tree = self._grown(X, y, max_depth=RPART_MAX_DEPTH)
        self.tree_ = prune(tree, self.cp * tree.weights[0].min())


@estimator
class CART(_GiniTree):
    """SPSS's CRT (Breiman, Friedman, Olshen and Stone 1984), pruned by the one-SE rule.

    It keeps the smallest subtree whose risk on the training rows is within one standard error
    of the least. scikit-learn has no such pruning.

    Parameters
    ----------
    min_split, min_leaf : int
        The fewest rows in a node that is split, and in a leaf.
    max_depth : int
        Levels below the root.
    equal_priors : bool
        Priors of a half each, in splitting, pruning and labelling.

    References
    ----------
    Breiman L, Friedman JH, Olshen RA, Stone CJ (1984). Classification and Regression Trees.
    Wadsworth.

    Examples
    --------
    Cases in the middle of the range, which no single cut can find:

    >>> X, y = [[x] for x in range(90)], [0] * 30 + [1] * 30 + [0] * 30
    >>> CART().fit(X, y).predict([[10], [45], [80]])
    array([0, 1, 0])
    """

    min_split: int = 5
    min_leaf: int = 1
    max_depth: int = 5
    equal_priors: bool = False

    abilities = Abilities(compiled=True, holds_patients=False)

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        sizes = np.bincount(y)
        priors = np.full(2, 0.5) if self.equal_priors else sizes / len(y)
        weights = tuple(priors / sizes)
        tree = self._grown(
            X, y, class_weights=weights, max_depth=self.max_depth, min_gain=SPSS_MIN_GAIN
        )

        columns = as_columns(X)
        subtrees = list(weakest_link_sequence(tree))
        error_rates = np.empty((len(subtrees), 2))  # In each class.
        for number, subtree in enumerate(subtrees):
            error_rates[number] = np.bincount(y, subtree.votes(columns) != y) / sizes
        risks = error_rates @ priors

        largest = error_rates[0]
        standard_error = np.sqrt((priors**2 * largest * (1 - largest) / sizes).sum())
        good_enough = np.flatnonzero(risks <= risks[0] + standard_error + ROUNDING)
        self.tree_ = subtrees[good_enough[-1]]
