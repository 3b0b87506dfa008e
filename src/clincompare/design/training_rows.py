"""The rows that a method is fitted on, which tuning and calibration split again."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import _safe_indexing

from ..data.follow_up import FollowUp
from ..data.outcome import checked_weights
from .weighted_fit import fit_with_groups, require_two_classes


class Rows(NamedTuple):
    """Predictors, with what belongs to each of their rows.

    Attributes
    ----------
    X : table of shape (n_rows, n_predictors)
    y : ndarray of shape (n_rows,)
    groups : ndarray of shape (n_rows,)
        Each row's patient. The copies of a row in a bootstrap sample have the same.
    weights : ndarray of shape (n_rows,), or None
    follow_up : FollowUp or None
    """

    X: Any
    y: np.ndarray
    groups: np.ndarray
    weights: np.ndarray | None = None
    follow_up: FollowUp | None = None

    @classmethod
    def of(
        cls, X: Any, y: Any, groups: Any, sample_weight: Any = None, follow_up: Any = None
    ) -> "Rows":
        """From the arguments of a `fit`. Without groups, each row is a patient."""
        groups = np.arange(len(y)) if groups is None else np.asarray(groups)
        weights = None if sample_weight is None else checked_weights(sample_weight, len(y))
        return cls(X, np.asarray(y), groups, weights, follow_up)

    @property
    def weights_or_ones(self) -> np.ndarray:
        """The weights, for a mean."""
        return np.ones(len(self.y)) if self.weights is None else self.weights

    def take(self, rows: np.ndarray) -> "Rows":
        """These rows, given by number."""
        weights = None if self.weights is None else self.weights[rows]
        follow_up = None if self.follow_up is None else self.follow_up.take(rows)
        X = _safe_indexing(self.X, rows)
        return Rows(X, self.y[rows], self.groups[rows], weights, follow_up)

    def fit(self, estimator: Any) -> Any:
        """Fit an estimator on the rows, and return it."""
        return fit_with_groups(estimator, self.X, self.y, self.groups, self.weights, self.follow_up)

    def split(self, folds: np.ndarray) -> Iterator[tuple["Rows", np.ndarray]]:
        """For each fold, the rows that train, which must hold both classes, and the test rows."""
        for fold in np.unique(folds):
            training = self.take(np.flatnonzero(folds != fold))
            require_two_classes(training.y, training.weights)
            yield training, np.flatnonzero(folds == fold)
