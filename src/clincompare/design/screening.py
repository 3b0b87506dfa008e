"""Keeping the most promising of very many columns, as a step inside each training set."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_selection import f_classif
from sklearn.pipeline import Pipeline

from ..classifiers.abilities import Abilities
from ..classifiers.base import estimator

N_KEPT = 200


def f_statistics(X: Any, y: np.ndarray) -> np.ndarray:
    """Each column's variance between the classes over that within them; 0 if it is constant."""
    with warnings.catch_warnings(action="ignore"):  # It would list thousands of constant columns.
        return np.nan_to_num(f_classif(X, y)[0])


@dataclass
class Kept:
    """What a `Screen` has learnt: the places of the columns that it keeps."""

    places: np.ndarray

    def apply(self, X: Any) -> np.ndarray:
        """Those columns."""
        return np.asarray(X)[:, self.places]


@estimator
class Screen(TransformerMixin, BaseEstimator):
    """The columns whose means differ most between the classes, by the F statistic.

    It is `SelectKBest`, but passes over rows of weight 0, whose class is unknown.
    """

    n_kept: int = N_KEPT

    abilities = Abilities(holds_patients=False)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Rank the columns on the training rows."""
        is_known = np.ones(len(y), bool) if sample_weight is None else sample_weight > 0
        f = f_statistics(np.asarray(X)[is_known], np.asarray(y)[is_known])
        best_first = np.argsort(-f, kind="stable")
        self.kept_ = Kept(np.sort(best_first[: self.n_kept]))
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The columns that are kept."""
        return self.kept_.apply(X)


def chosen_markers(fitted: Any) -> list[Any] | None:
    """The table's columns that have a slope in a screened regression; None for any other method."""
    steps = fitted.named_steps if isinstance(fitted, Pipeline) else {}
    if not isinstance(steps.get("screen"), Screen) or "prepare" not in steps:
        return None
    if not hasattr(fitted[-1], "coef_"):
        return None
    places = steps["screen"].kept_.places[fitted[-1].coef_.any(axis=0)]
    columns = np.unique(steps["prepare"].recipe_.sources()[places]).tolist()
    names = steps["prepare"].columns_
    return [names[column] for column in columns] if names else columns
