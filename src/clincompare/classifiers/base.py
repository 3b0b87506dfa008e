"""What the two-class estimators share: validation, priors and the grid hook."""

from copy import copy
from dataclasses import dataclass
from typing import Any, Self, TypeVar, dataclass_transform

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .abilities import abilities_of
from .columns import column_names, require_same_columns

T = TypeVar("T")
Candidates = list[dict[str, Any]]
GridLabels = list[np.ndarray | Exception]
# A writable C-ordered copy, so that each kernel is compiled for one array type.
_FOR_KERNELS: dict[str, Any] = {"dtype": np.float64, "order": "C", "copy": True}


@dataclass_transform()
def estimator(cls: type[T]) -> type[T]:
    """Write `__init__` from the annotated attributes, and leave the rest to scikit-learn."""
    return dataclass(eq=False, repr=False)(cls)


def _clean_numbers(X: Any) -> np.ndarray | None:
    """A copy of a table of finite floats, under distinct names of text or none; otherwise None.

    Such a table would pass scikit-learn's checks, which take longer than most of our fits.
    """
    if type(X) is pd.DataFrame and X.columns.inferred_type == "string" and X.columns.is_unique:
        X = X.to_numpy()
    clean = type(X) is np.ndarray and X.dtype == float and X.ndim == 2 and X.size > 0
    return np.array(X, order="C") if clean and np.isfinite(X).all() else None


def _are_codes(y: Any, n_rows: int) -> bool:
    return type(y) is np.ndarray and y.dtype.kind == "i" and y.shape == (n_rows,)


class BinaryClassifier(ClassifierMixin, BaseEstimator):
    """Validates once, so that subclasses work on plain arrays with labels 0 and 1."""

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to numbers `X`, of shape (n_rows, n_predictors), and a two-class outcome `y`."""
        self._fit(*self._training_arrays(X, y))
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The predicted class of each row, of shape (n_rows,)."""
        positive = self._is_positive(self._test_array(X))
        return self.classes_[positive.astype(int)]

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        raise NotImplementedError

    def _is_positive(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _training_arrays(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        self.columns_ = column_names(X)
        numbers = _clean_numbers(X)
        if numbers is not None and _are_codes(y, len(numbers)):
            self._note_columns(numbers.shape[1])
        else:
            numbers, y = validate_data(self, X, y, **_FOR_KERNELS)
            check_classification_targets(y)
        self.classes_, y = np.unique(y, return_inverse=True)
        if len(self.classes_) > 2:
            raise ValueError(f"Only binary classification is supported; found {self.classes_}.")
        if len(self.classes_) < 2:
            raise ValueError("The training rows hold only one class.")
        self.prevalence_ = float(y.mean())
        return numbers, y

    def _note_columns(self, n_columns: int) -> None:
        """What `validate_data` would have recorded."""
        self.n_features_in_ = n_columns
        self.__dict__.pop("feature_names_in_", None)
        if self.columns_ is not None:
            self.feature_names_in_ = np.array(self.columns_, dtype=object)

    def _test_array(self, X: Any) -> np.ndarray:
        if column_names(X) == getattr(self, "columns_", ()):
            numbers = _clean_numbers(X)
            if numbers is not None and numbers.shape[1] == getattr(self, "n_features_in_", None):
                return numbers
        check_is_fitted(self)
        require_same_columns(self, X)
        return validate_data(self, X, reset=False, **_FOR_KERNELS)

    def predict_grid(self, candidates: Candidates, X: Any, y: Any, X_test: Any) -> GridLabels:
        """The hook that `Tuned` calls: each candidate's labels for `X_test`, or its error."""
        X, y = self._training_arrays(X, y)
        labels: GridLabels = []
        for found in self._grid(candidates, X, y, self._test_array(X_test)):
            failed = isinstance(found, Exception)
            labels.append(found if failed else self.classes_[np.asarray(found, int)])
        return labels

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
        """The probability of each class, of shape (n_rows, 2)."""
        positive = self._posterior(self._test_array(X))
        return np.column_stack([1 - positive, positive])

    def _probability(self, X: np.ndarray) -> np.ndarray:
        """The positive class's probability, with the training proportions as priors."""
        raise NotImplementedError

    def _posterior(self, X: np.ndarray) -> np.ndarray:
        return self._with_priors(self._probability(X))

    def _with_priors(self, positive: np.ndarray) -> np.ndarray:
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


def cuts_at_half(model: Any) -> bool:
    """Whether a model's labels are sure to be its risks over a half: by its word, or as above."""
    if abilities_of(model).cuts_at_half:
        return True
    for name in ("predict", "predict_proba", "_is_positive"):
        if getattr(type(model), name, None) is not getattr(ProbabilityClassifier, name):
            return False
    return True


def varies_only(candidates: Candidates, *names: str) -> bool:
    """Whether a grid sets no parameter other than `names`."""
    return all(set(candidate) <= set(names) for candidate in candidates)
