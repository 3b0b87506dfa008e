"""What the two-class estimators share: validation, priors and the grid hook."""

from copy import copy
from dataclasses import dataclass
from typing import Any, Self, TypeVar, dataclass_transform

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .columns import column_names, require_same_columns

T = TypeVar("T")
Candidates = list[dict[str, Any]]
GridLabels = list[np.ndarray | Exception]


@dataclass_transform()
def estimator(cls: type[T]) -> type[T]:
    """Write `__init__` from the annotated attributes, and leave the rest to scikit-learn."""
    return dataclass(eq=False, repr=False)(cls)


class BinaryClassifier(ClassifierMixin, BaseEstimator):
    """Validates once, so that subclasses work on plain arrays with labels 0 and 1."""

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to the predictors `X` and the two-class outcome `y`."""
        self._fit(*self._training_arrays(X, y))
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The predicted class of each row."""
        positive = self._is_positive(self._test_array(X))
        return self.classes_[positive.astype(int)]

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        raise NotImplementedError

    def _is_positive(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _training_arrays(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        self.columns_ = column_names(X)
        # A writable C-ordered copy, so that each kernel is compiled for one array type.
        X, y = validate_data(self, X, y, dtype=np.float64, order="C", copy=True)
        check_classification_targets(y)
        self.classes_, y = np.unique(y, return_inverse=True)
        if len(self.classes_) > 2:
            raise ValueError(f"Only binary classification is supported; found {self.classes_}.")
        if len(self.classes_) < 2:
            raise ValueError("The training rows hold only one class.")
        self.prevalence_ = float(y.mean())
        return X, y

    def _test_array(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        require_same_columns(self, X)
        return validate_data(self, X, dtype=np.float64, order="C", copy=True, reset=False)

    def predict_grid(self, candidates: Candidates, X: Any, y: Any, X_test: Any) -> GridLabels:
        """The hook that `Tuned` calls: each candidate's labels for `X_test`, or its error."""
        X, y = self._training_arrays(X, y)
        found = self._grid(candidates, X, y, self._test_array(X_test))
        return [f if isinstance(f, Exception) else self.classes_[f.astype(int)] for f in found]

    def _grid(
        self, candidates: Candidates, X: np.ndarray, y: np.ndarray, X_test: np.ndarray
    ) -> GridLabels:
        """One fit a candidate. Families that can share work between candidates override it."""
        found: GridLabels = []
        for candidate in candidates:
            model = copy(self)
            model.__dict__.update(candidate)
            try:
                model._fit(X, y)
                found.append(model._is_positive(X_test))
            except ValueError as error:
                found.append(error)
        return found

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class ProbabilityClassifier(BinaryClassifier):
    """A classifier that predicts the class whose probability exceeds a half."""

    equal_priors = False

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each class, one row a case."""
        positive = self._posterior(self._test_array(X))
        return np.column_stack([1 - positive, positive])

    def _probability(self, X: np.ndarray) -> np.ndarray:
        """The positive class's probability, with the training proportions as priors."""
        raise NotImplementedError

    def _posterior(self, X: np.ndarray) -> np.ndarray:
        positive = self._probability(X)
        if not self.equal_priors:
            return positive
        # Passes a half exactly where the plain probability passes the training prevalence.
        weighted = positive * (1 - self.prevalence_)
        return weighted / (weighted + (1 - positive) * self.prevalence_)

    def _is_positive(self, X: np.ndarray) -> np.ndarray:
        return self._posterior(X) > 0.5


class LinearClassifier(ProbabilityClassifier):
    """A classifier whose log odds are `X @ coef_[0] + intercept_[0]`."""

    def _set_line(self, slopes: np.ndarray, intercept: float) -> None:
        self.coef_, self.intercept_ = slopes[None, :], np.array([intercept])

    def _probability(self, X: np.ndarray) -> np.ndarray:
        return expit(X @ self.coef_[0] + self.intercept_[0])


def varies_only(candidates: Candidates, *names: str) -> bool:
    """Whether a grid sets no parameter other than `names`."""
    return all(set(candidate) <= set(names) for candidate in candidates)
