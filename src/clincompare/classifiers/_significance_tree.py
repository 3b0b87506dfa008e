"""What CHAID and QUEST share: trees whose splits are chosen by significance tests."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from .columns import column_names, require_same_columns


@dataclass
class Split:
    """A split on one predictor, with the test that chose it."""

    predictor: int
    conditions: list[str]  # one a branch, in words
    test: str
    statistic: float
    pvalue: float

    def branch(self, values: np.ndarray) -> np.ndarray:
        """Each value's branch, or -1 where it has none."""
        raise NotImplementedError


@dataclass
class Node:
    """The training rows of each class that reach a node, and its split if it has one."""

    counts: np.ndarray
    split: Split | None = None
    children: list["Node"] = field(default_factory=list)


class SignificanceTree(ClassifierMixin, BaseEstimator):
    """Grows, applies and prints a tree, for any number of classes."""

    min_split: int
    max_depth: int
    equal_priors: bool

    def fit(self, X: Any, y: Any) -> Self:
        """Grow the tree on the predictors `X` and the classes `y`."""
        self.columns_ = column_names(X)
        X, y = self._training_arrays(X, y)
        check_classification_targets(y)
        self.classes_, y = np.unique(y, return_inverse=True)
        self.class_weights_ = 1 / np.bincount(y) if self.equal_priors else np.ones(y.max() + 1)
        self.root_ = self._grow(X, y, depth=0)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The class shares, weighted by the priors, of the last node that each row reaches."""
        check_is_fitted(self)
        require_same_columns(self, X)
        X = self._test_array(X)
        shares = np.empty((len(X), len(self.classes_)))
        waiting = [(self.root_, np.arange(len(X)))]
        for node, rows in waiting:
            shares[rows] = self._shares(node)
            if node.split:
                branch = node.split.branch(X[rows, node.split.predictor])
                for number, child in enumerate(node.children):
                    waiting.append((child, rows[branch == number]))
        return shares

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def describe(self) -> str:
        """The tree as indented text: each node's class counts, and its test or its prediction."""
        check_is_fitted(self)
        return "\n".join(self._lines(self.root_, "all", depth=0))

    def _lines(self, node: Node, condition: str, depth: int) -> list[str]:
        """A line for the node that `condition` leads to, and one for each node below it."""
        counts = []
        for label, count in zip(self.classes_, node.counts, strict=True):
            counts.append(f"{count} {label}")
        head = f"{'    ' * depth}{condition} ({', '.join(counts)})"
        split = node.split
        if split is None:
            return [f"{head} -> {self.classes_[self._shares(node).argmax()]}"]
        name = f"x{split.predictor}"
        if hasattr(self, "feature_names_in_"):
            name = self.feature_names_in_[split.predictor]
        lines = [f"{head}: {split.test} {split.statistic:.3f}, p = {split.pvalue:.2g}"]
        for text, child in zip(split.conditions, node.children, strict=True):
            lines += self._lines(child, f"{name} {text}", depth + 1)
        return lines

    def _shares(self, node: Node) -> np.ndarray:
        weighted = node.counts * self.class_weights_
        # Rounded, so that the last bits never break a tie between classes.
        return (weighted / weighted.sum()).round(12)

    def _grow(self, X: np.ndarray, y: np.ndarray, depth: int) -> Node:
        node = Node(np.bincount(y, minlength=len(self.classes_)))
        if depth < self.max_depth and len(y) >= self.min_split and node.counts.max() < len(y):
            node.split = self._best_split(X, y)
        if node.split:
            branch = node.split.branch(X[:, node.split.predictor])
            for number in range(len(node.split.conditions)):
                rows = branch == number
                node.children.append(self._grow(X[rows], y[rows], depth + 1))
        return node

    def _training_arrays(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        raise NotImplementedError

    def _test_array(self, X: Any) -> np.ndarray:
        raise NotImplementedError

    def _best_split(self, X: np.ndarray, y: np.ndarray) -> Split | None:
        raise NotImplementedError
