"""Fitted models as plain arrays, which predict without scikit-learn's internals.

The attributes of these classes are part of the saved format, so a change needs a migration.
"""

from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit, softmax
from sklearn.svm import SVC

from .abilities import Abilities
from .boosting import Boosting
from .kernels.grower import LEAF, Tree, as_columns
from .penalised import Splines


@dataclass
class Line:
    """A logistic model."""

    slopes: np.ndarray
    intercept: float

    abilities = Abilities(holds_patients=False)

    def sums(self, X: Any) -> np.ndarray:
        """Each row's log odds."""
        return np.asarray(X, dtype=float) @ self.slopes + self.intercept

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each class, of shape (n_rows, 2)."""
        risk = expit(self.sums(X))
        return np.column_stack([1 - risk, risk])


@dataclass
class HazardLine:
    """A model whose sum is the log of the cumulative hazard at a horizon, as Cox's is."""

    slopes: np.ndarray
    intercept: float

    abilities = Abilities(holds_patients=False)

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each class, of shape (n_rows, 2)."""
        with np.errstate(over="ignore"):
            risk = -np.expm1(-np.exp(np.asarray(X, dtype=float) @ self.slopes + self.intercept))
        return np.column_stack([1 - risk, risk])


@dataclass
class PerClass:
    """A multinomial model: each class has a sum, and its risk is in proportion to exp(sum)."""

    parts: list[Any]  # a `Line` or a `Boosted` for each class

    abilities = Abilities(holds_patients=False)

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each class, of shape (n_rows, n_classes)."""
        return softmax(np.column_stack([part.sums(X) for part in self.parts]), axis=1)


def as_line(fitted: Any) -> Line | PerClass:
    """A classifier with `coef_` and `intercept_`. Equal priors go into the intercept."""
    if len(fitted.coef_) > 1:
        return PerClass(list(map(Line, fitted.coef_, fitted.intercept_.tolist())))
    shift = 0.0
    if getattr(fitted, "equal_priors", False):
        shift = np.log(fitted.prevalence_ / (1 - fitted.prevalence_))
    return Line(fitted.coef_[0], float(fitted.intercept_[0] - shift))


@dataclass
class Curves:
    """A logistic model on splines."""

    splines: Splines
    line: Line

    abilities = Abilities(holds_patients=False)

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each class, of shape (n_rows, 2)."""
        return self.line.predict_proba(self.splines.transform(X))


@dataclass
class Boosted:
    """Log odds that are a start, plus a step from the leaf of each tree. It takes no gaps."""

    start: float
    trees: list[Tree]  # Each node's one weight is its step.

    abilities = Abilities(holds_patients=False)

    def sums(self, X: Any) -> np.ndarray:
        """Each row's log odds."""
        columns = as_columns(np.asarray(X, dtype=float))
        steps = np.zeros(len(X))
        for tree in self.trees:
            steps += tree.weights[tree.leaves(columns), 0]
        return self.start + steps

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each class, of shape (n_rows, 2)."""
        risk = expit(self.sums(X))
        return np.column_stack([1 - risk, risk])


def as_boosted(fitted: Boosting) -> Boosted | PerClass:
    """From private attributes, since scikit-learn has no public way to these trees."""
    parts = []
    for place, start in enumerate(fitted._baseline_prediction.ravel().tolist()):
        trees = []
        for of_round in fitted._predictors:
            nodes = of_round[place].nodes
            left = np.where(nodes["is_leaf"], LEAF, nodes["left"].astype(int))
            splits = nodes["feature_idx"], nodes["num_threshold"]
            trees.append(_renumbered(left, nodes["right"], *splits, nodes["value"][:, None]))
        parts.append(Boosted(start, trees))
    return PerClass(parts) if len(parts) > 1 else parts[0]


@dataclass
class Averaged:
    """A forest, whose risks are the mean of its leaves' shares of each class. It takes no gaps."""

    trees: list[Tree]

    abilities = Abilities(holds_patients=False)

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each class, of shape (n_rows, n_classes)."""
        # scikit-learn rounds to single precision before it compares with a threshold.
        columns = as_columns(np.asarray(X, dtype=np.float32).astype(float))
        return np.mean([tree.weights[tree.leaves(columns)] for tree in self.trees], axis=0)


def as_averaged(fitted: Any) -> Averaged:
    """A forest of scikit-learn's."""
    trees = []
    for each in fitted.estimators_:
        tree = each.tree_
        children = tree.children_left, tree.children_right
        trees.append(_renumbered(*children, tree.feature, tree.threshold, tree.value[:, 0]))
    return Averaged(trees)


def _renumbered(
    left: np.ndarray,
    right: np.ndarray,
    predictor: np.ndarray,
    threshold: np.ndarray,
    values: np.ndarray,
) -> Tree:
    """A tree of scikit-learn's, level by level, so that a right child follows its left.

    Each array has an item for each node. A leaf's left child is negative.
    """
    order = [0]
    new_left = []
    for node in order:
        if left[node] < 0:
            new_left.append(LEAF)
        else:
            new_left.append(len(order))
            order += [left[node], right[node]]
    predictor = np.where(left < 0, LEAF, predictor.astype(int))
    return Tree(predictor[order], threshold[order], np.array(new_left), values[order])


@dataclass
class Machine:
    """A support vector machine with a radial kernel."""

    vectors: np.ndarray
    weights: np.ndarray
    intercept: float
    gamma: float

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        """Each row's score, which is positive for the class to detect."""
        kernel = np.exp(-self.gamma * cdist(X, self.vectors, "sqeuclidean"))
        return kernel @ self.weights + self.intercept


def with_plain_machine(svm: Any) -> Any:
    """A copy of our `SVM`, with a `Machine` in place of scikit-learn's. A loaded one has it."""
    svm = copy(svm)
    svc = svm.machine_
    if isinstance(svc, SVC):
        gamma = 1 / svc.n_features_in_ if svc.gamma == "auto" else svc.gamma
        svm.machine_ = Machine(svc.support_vectors_, svc.dual_coef_[0], svc.intercept_[0], gamma)
    return svm
