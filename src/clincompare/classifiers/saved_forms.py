"""Fitted models as plain arrays, which predict without scikit-learn's internals.

The attributes of these classes are part of the saved format, so a change needs a migration.
"""

from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit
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

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each class, of shape (n_rows, 2)."""
        risk = expit(np.asarray(X, dtype=float) @ self.slopes + self.intercept)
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


def as_line(fitted: Any) -> Line:
    """A classifier with `coef_` and `intercept_`. Equal priors go into the intercept."""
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

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each class, of shape (n_rows, 2)."""
        columns = as_columns(np.asarray(X, dtype=float))
        steps = np.zeros(len(X))
        for tree in self.trees:
            steps += tree.weights[tree.leaves(columns), 0]
        risk = expit(self.start + steps)
        return np.column_stack([1 - risk, risk])


def as_boosted(fitted: Boosting) -> Boosted:
    """From private attributes, since scikit-learn has no public way to these trees."""
    trees = [_renumbered(tree.nodes) for (tree,) in fitted._predictors]
    return Boosted(fitted._baseline_prediction.item(), trees)


def _renumbered(nodes: np.ndarray) -> Tree:
    """A tree of scikit-learn's, level by level, so that a right child follows its left."""
    order = [0]
    left = []
    for node in order:
        if nodes[node]["is_leaf"]:
            left.append(LEAF)
        else:
            left.append(len(order))
            order += [nodes[node]["left"], nodes[node]["right"]]
    nodes = nodes[order]
    predictor = np.where(nodes["is_leaf"], LEAF, nodes["feature_idx"].astype(int))
    return Tree(predictor, nodes["num_threshold"].copy(), np.array(left), nodes["value"][:, None])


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
