"""The one pipeline that imputes, encodes and scales, fitted inside each resample."""

from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.pipeline import Pipeline

from .._checks import require_known
from ..classifiers.abilities import Abilities
from ..classifiers.columns import column_names, require_same_columns
from ..data.gaps import MEDIAN, WAYS
from .imputation import Imputation
from .screening import Screen
from .tuning import Tuned


class _Coded(NamedTuple):
    """A category's column. Code -1 is a gap, whose name is empty and comes last."""

    codes: np.ndarray
    names: np.ndarray

    @classmethod
    def of(cls, cells: Any) -> Self:
        if not isinstance(cells, pd.Categorical):
            cells = np.asarray(cells, dtype=object)
            cells = pd.Categorical(np.where(pd.isna(cells), "", cells).astype(str))
        return cls(cells.codes, np.array([*map(str, cells.categories.tolist()), ""]))

    def levels(self) -> list[str]:
        """The names that occur, in order."""
        return sorted(set(self.names[np.unique(self.codes)].tolist()))


def _parts(X: pd.DataFrame, numeric: np.ndarray) -> tuple[np.ndarray, list[_Coded]]:
    """The numbers, and the categories."""
    if numeric.all():
        return X.to_numpy(dtype=float, na_value=np.nan), []
    numbers = []
    categories = []
    for is_number, (_, x) in zip(numeric, X.items(), strict=True):
        if is_number:
            numbers.append(x.to_numpy(dtype=float, na_value=np.nan))
        else:
            categories.append(_Coded.of(x.array))
    return np.reshape(numbers, (len(numbers), len(X))).T, categories


def _medians(numbers: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """Each column's median without its gaps, and 0 for an empty column."""
    medians = np.zeros(numbers.shape[1])
    known = ~np.isnan(numbers)
    if weights is None:
        # Apart, since `nanmedian` on every column would add a tenth to a report's fits.
        complete = known.all(axis=0)
        with_gaps = known.any(axis=0) & ~complete
        medians[complete] = np.median(numbers[:, complete], axis=0)
        if with_gaps.any():
            medians[with_gaps] = np.nanmedian(numbers[:, with_gaps], axis=0)
        return medians
    for column, counted in enumerate(known.T & (weights > 0)):
        if counted.any():
            medians[column] = _weighted_median(numbers[counted, column], weights[counted])
    return medians


def _weighted_median(values: np.ndarray, weights: np.ndarray) -> float:
    """NumPy's weighted quantile is the lower of two middle values, and this is their mean."""
    lower = np.quantile(values, 0.5, weights=weights, method="inverted_cdf")
    upper = -np.quantile(-values, 0.5, weights=weights, method="inverted_cdf")
    return float(lower + upper) / 2


def _scaling(numbers: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The means and scales of `StandardScaler`, without the time that its checks take."""
    if not np.isfinite(numbers).all():
        raise ValueError("The predictors include infinity.")
    if numbers.shape[1] == 0:
        return np.zeros(0), np.ones(0)
    means = np.average(numbers, axis=0, weights=weights)
    spreads = np.sqrt(np.average((numbers - means) ** 2, axis=0, weights=weights))
    rounding = len(numbers) * np.finfo(float).eps * np.abs(means)
    return means, np.where(spreads > rounding, spreads, 1)


class Recipe(NamedTuple):
    """What a `Preparation` has learnt."""

    numeric: np.ndarray  # which columns are numbers
    medians: np.ndarray
    means: np.ndarray
    scales: np.ndarray
    levels: list[list[str]]

    def apply(self, X: pd.DataFrame) -> np.ndarray:
        """The standardised numbers, and then a column for each level."""
        return self.encoded(*_parts(X, self.numeric))

    def encoded(self, numbers: np.ndarray, categories: list[_Coded]) -> np.ndarray:
        """The same, for a table already taken apart."""
        filled = np.where(np.isnan(numbers), self.medians, numbers)
        blocks = [(filled - self.means) / self.scales]
        for category, levels in zip(categories, self.levels, strict=True):
            indicators_of_code = category.names[:, None] == levels
            blocks.append(indicators_of_code[category.codes])
        return np.hstack(blocks)

    def sources(self) -> np.ndarray:
        """For each column that it gives, the place of the table's column that this comes from."""
        n_levels = [len(levels) for levels in self.levels]
        of_levels = np.flatnonzero(~self.numeric).repeat(n_levels)
        return np.concatenate([np.flatnonzero(self.numeric), of_levels])

    def of_columns(self, is_kept: np.ndarray) -> "Recipe":
        """The recipe for a table that has only the columns of that mask."""
        numbers = is_kept[self.numeric]
        levels = list(compress(self.levels, is_kept[~self.numeric]))
        learnt = self.medians[numbers], self.means[numbers], self.scales[numbers]
        return Recipe(self.numeric[is_kept], *learnt, levels)


class Preparation(TransformerMixin, BaseEstimator):
    """Numbers get the training median for gaps and are standardised; categories are one-hot.

    A missing category is a level of its own, and a level unseen in training is all zeros.
    A ColumnTransformer refuses some of the names that people use, and with scikit-learn's imputer
    and encoder it takes longer than most of the classifiers.
    """

    abilities = Abilities(holds_patients=False)

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn medians, scales and levels from the training rows."""
        self._learn(X, sample_weight)
        return self

    def fit_transform(self, X: Any, y: Any = None, **options: Any) -> np.ndarray:
        """As `fit` and then `transform`, reading the table once."""
        if type(self) is not Preparation:  # A subclass may have changed either.
            return super().fit_transform(X, y, **options)
        numbers, categories = self._learn(X, options.get("sample_weight"))
        return self.recipe_.encoded(numbers, categories)

    def _learn(self, X: Any, weights: Any) -> tuple[np.ndarray, list[_Coded]]:
        weights = None if weights is None else np.asarray(weights, dtype=float)
        self.columns_ = column_names(X)
        X = pd.DataFrame(X).infer_objects()
        self.n_features_in_ = X.shape[1]
        numeric = np.array([pd.api.types.is_numeric_dtype(kind) for kind in X.dtypes.tolist()])
        numbers, categories = _parts(X, numeric)
        medians = _medians(numbers, weights)
        # By columns, so that each sum comes in one order however the table lay in memory.
        filled = np.asfortranarray(np.where(np.isnan(numbers), medians, numbers))
        means, scales = _scaling(filled, weights)
        levels = [category.levels() for category in categories]
        self.recipe_ = Recipe(numeric, medians, means, scales, levels)
        return numbers, categories

    def transform(self, X: Any) -> np.ndarray:
        """A table of numbers without gaps."""
        require_same_columns(self, X)
        X = pd.DataFrame(X)
        if X.shape[1] != self.n_features_in_:
            raise ValueError(f"X has {X.shape[1]} columns, and the fit had {self.n_features_in_}.")
        return self.recipe_.apply(X)


class Encoding(Preparation):
    """Categories are one-hot, and numbers stay as they are, for a method that handles gaps."""

    abilities = Abilities(holds_patients=False)

    def transform(self, X: Any) -> np.ndarray:
        """The numbers with their gaps, and then a column for each level."""
        encoded = super().transform(X)
        numbers, _ = _parts(pd.DataFrame(X), self.recipe_.numeric)
        encoded[:, : numbers.shape[1]] = numbers
        return encoded


@dataclass
class Prepared:
    """A fitted model behind a `recipe`, whose `apply` turns a table into what the model takes."""

    recipe: Any
    model: Any

    abilities = Abilities(wraps="model")

    def around(self, model: Any) -> "Prepared":
        """The same, with another form of the model behind it."""
        return Prepared(self.recipe, model)

    def __getattr__(self, method: str) -> Any:
        if method not in ("predict", "predict_proba", "decision_function"):
            raise AttributeError(method)
        inner = getattr(self.model, method)
        return lambda X: inner(self.recipe.apply(X))


def prepared(estimator: Any, impute: str = MEDIAN) -> Any:
    """`estimator` behind imputation, encoding and scaling that see only its training rows.

    The result is a `Pipeline` whose last step is called "model". Given a `Tuned`, the pipeline
    goes inside it, so that each inner fold is prepared afresh.

    Parameters
    ----------
    estimator : classifier
    impute : {"median", "median-indicators", "model", "model-indicators"}
        By default a missing number gets the median, and a missing category is a level of its own.
        `Imputation` describes the other ways.
    """
    first: list[tuple[str, Any]] = [("prepare", Preparation())]
    if impute != MEDIAN:
        require_known("way to impute", impute, WAYS)
        first.insert(0, ("impute", Imputation(impute)))
    if isinstance(estimator, Pipeline) and isinstance(estimator[0], Screen):
        return Pipeline([*first, *estimator.steps])
    if not isinstance(estimator, Tuned):
        return Pipeline([*first, ("model", estimator)])
    inner = estimator.estimator
    steps = inner.steps if isinstance(inner, Pipeline) else [("model", inner)]
    if not isinstance(steps[0][1], Preparation | Imputation):
        inner = Pipeline([*first, *steps])
    return clone(estimator).set_params(estimator=inner)
