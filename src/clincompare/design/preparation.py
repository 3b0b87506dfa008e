"""The one pipeline that imputes, encodes and scales, fitted inside each resample."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from ..classifiers.columns import column_names, require_same_columns
from .tuning import Tuned


def _parts(X: pd.DataFrame, numeric: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The numbers, and the levels as text, which is empty for a gap."""
    if numeric.all():
        return X.to_numpy(dtype=float, na_value=np.nan), np.empty((len(X), 0), str)
    cells = X.to_numpy(dtype=object)
    gaps = pd.isna(cells)
    numbers = np.where(gaps, np.nan, cells)[:, numeric].astype(float)
    return numbers, np.where(gaps, "", cells)[:, ~numeric].astype(str)


class Recipe(NamedTuple):
    """What a `Preparation` has learnt."""

    numeric: np.ndarray  # which columns are numbers
    medians: np.ndarray
    means: np.ndarray
    scales: np.ndarray
    levels: list[list[str]]

    def apply(self, X: pd.DataFrame) -> np.ndarray:
        """The standardised numbers, and then a column for each level."""
        numbers, labels = _parts(X, self.numeric)
        numbers = (np.where(np.isnan(numbers), self.medians, numbers) - self.means) / self.scales
        marks = (x[:, None] == levels for x, levels in zip(labels.T, self.levels, strict=True))
        return np.hstack([numbers, *marks])


class Preparation(TransformerMixin, BaseEstimator):
    """Numbers get the training median for gaps and are standardised; categories are one-hot.

    A missing category is a level of its own, and a level unseen in training is all zeros.
    A ColumnTransformer refuses some of the names that people use, and with scikit-learn's imputer
    and encoder it takes longer than most of the classifiers.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn medians, scales and levels from the training rows."""
        self.columns_ = column_names(X)
        X = pd.DataFrame(X).infer_objects()
        self.n_features_in_ = X.shape[1]
        numeric = np.array([pd.api.types.is_numeric_dtype(kind) for kind in X.dtypes])
        numbers, labels = _parts(X, numeric)
        medians = means = scales = np.empty(0)
        if numeric.any():
            gaps = np.isnan(numbers)
            medians = np.nanmedian(np.where(gaps.all(axis=0), 0, numbers), axis=0)
            scaler = StandardScaler().fit(np.asfortranarray(np.where(gaps, medians, numbers)))
            means, scales = scaler.mean_, scaler.scale_
        levels = [np.unique(column).tolist() for column in labels.T]
        self.recipe_ = Recipe(numeric, medians, means, scales, levels)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """A table of numbers without gaps."""
        require_same_columns(self, X)
        if (X := pd.DataFrame(X)).shape[1] != self.n_features_in_:
            raise ValueError(f"X has {X.shape[1]} columns, and the fit had {self.n_features_in_}.")
        return self.recipe_.apply(X)


def prepared(estimator: Any) -> Any:
    """`estimator` behind imputation, encoding and scaling that see only its training rows.

    The result is a `Pipeline` whose last step is called "model". Given a `Tuned`, the pipeline
    goes inside it, so that each inner fold is prepared afresh.
    """
    if not isinstance(estimator, Tuned):
        return Pipeline([("prepare", Preparation()), ("model", estimator)])
    inner = estimator.estimator
    steps = inner.steps if isinstance(inner, Pipeline) else [("model", inner)]
    if not isinstance(steps[0][1], Preparation):
        inner = Pipeline([("prepare", Preparation()), *steps])
    return clone(estimator).set_params(estimator=inner)
