"""The one pipeline that imputes, encodes and scales, fitted inside each resample."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from ..classifiers.columns import column_names, require_same_columns
from .tuning import Tuned


class Preparation(TransformerMixin, BaseEstimator):
    """Numbers get the training median for gaps and are standardised; categories are one-hot.

    A missing category is a level of its own, and a level unseen in training is all zeros.
    A ColumnTransformer refuses some of the names that people use, and takes longer than most of
    the classifiers.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn medians, scales and levels from the training rows."""
        self.columns_ = column_names(X)
        X = pd.DataFrame(X).infer_objects()
        self.n_features_in_ = X.shape[1]
        self.numeric_ = np.array([pd.api.types.is_numeric_dtype(kind) for kind in X.dtypes])
        imputer = SimpleImputer(strategy="median", keep_empty_features=True)
        steps = (
            make_pipeline(imputer, StandardScaler()),
            OneHotEncoder(handle_unknown="ignore", sparse_output=False),
        )
        parts = zip(steps, self.parts(X, self.numeric_), strict=True)
        self.steps_ = [step.fit(part) if part.size else None for step, part in parts]
        return self

    def transform(self, X: Any) -> np.ndarray:
        """A table of numbers without gaps."""
        require_same_columns(self, X)
        parts = zip(self.steps_, self.parts(pd.DataFrame(X), self.numeric_), strict=True)
        return np.hstack([step.transform(part) for step, part in parts if step is not None])

    @staticmethod
    def parts(X: pd.DataFrame, numeric: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The numbers, and the levels as text, which is empty for a gap."""
        numbers = X.iloc[:, numeric].to_numpy(dtype=float, na_value=np.nan)
        levels = X.iloc[:, ~numeric].to_numpy(dtype=object)
        return numbers, np.where(pd.isna(levels), "", levels).astype(str)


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
