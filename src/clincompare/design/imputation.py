"""Filling gaps for prediction: from the training rows alone, and never from the outcome.

One value for each gap is then about as good as multiple imputation (Sisk et al. 2023, Statistical
Methods in Medical Research 32, 1461-1477). Ratios need more: see `multiple_imputation`.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from .._checks import require_known
from ..classifiers.abilities import Abilities
from ..classifiers.base import estimator
from ..classifiers.columns import column_names, require_same_columns
from ..data.gaps import FEWEST_GAPS, MEDIAN, WAYS, has_indicators, is_by_model

EM_STEPS = 6  # With half of a column missing, each step about halves what is left to gain.


def is_number(x: pd.Series) -> bool:
    """Whether a column holds numbers, and not levels."""
    return pd.api.types.is_numeric_dtype(x)


def levels_in(x: pd.Series) -> list[str] | None:
    """The levels that a category has, in its own order; None for numbers."""
    if is_number(x):
        return None
    return [str(level) for level in x.dropna().drop_duplicates().sort_values()]


def typical_value(x: pd.Series) -> Any:
    """A number's median, or a category's commonest level. An empty column gets 0, or ""."""
    if x.isna().all():
        return 0.0 if is_number(x) else ""
    return float(x.median()) if is_number(x) else str(x.mode().iloc[0])


def as_block(x: pd.Series, levels: list[str] | None) -> np.ndarray:
    """A column of numbers, or a 0/1 column for each level. It is NaN where the value is unknown."""
    if levels is None:
        return x.to_numpy(dtype=float, na_value=np.nan)[:, None]
    indicators = x.to_numpy(dtype=object).astype(str)[:, None] == np.array(levels, dtype=str)
    return np.where(indicators.any(axis=1, keepdims=True), indicators, np.nan)


def _to_flag(is_gap: np.ndarray) -> list[int]:
    """The columns whose gaps are in enough rows, and differ in enough from each earlier one's."""
    flagged: list[int] = []
    for place in np.flatnonzero(is_gap.sum(axis=0) >= FEWEST_GAPS).tolist():
        n_differing = (is_gap[:, flagged] != is_gap[:, [place]]).sum(axis=0)
        if (n_differing >= FEWEST_GAPS).all():
            flagged.append(place)
    return flagged


class JointNormal(NamedTuple):
    """Columns as one normal distribution, which gives a regression for any pattern of gaps.

    scikit-learn's `IterativeImputer` gives much the same values, but is too slow to be refitted
    in every inner fold of every resample.

    Attributes
    ----------
    means, scales, lowest, highest : ndarray of shape (n_columns,)
    precision : ndarray of shape (n_columns, n_columns)
        The inverse of the covariance of the columns, each divided by its scale.

    References
    ----------
    Little RJA, Rubin DB (2019). Statistical Analysis with Missing Data, 3rd edition, chapter 11.
    """

    means: np.ndarray
    scales: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray
    precision: np.ndarray

    @classmethod
    def fit(cls, numbers: np.ndarray) -> Self:
        """By the EM algorithm, with correlations shrunk as by one unrelated row for each column."""
        n_rows, n_columns = numbers.shape
        known = pd.DataFrame(numbers)
        spreads = known.std(ddof=0).to_numpy()
        scales = np.where(spreads > 0, spreads, 1)
        lowest, highest = known.min().fillna(0).to_numpy(), known.max().fillna(0).to_numpy()
        model = cls(known.mean().fillna(0).to_numpy(), scales, lowest, highest, np.eye(n_columns))
        for _ in range(EM_STEPS):
            scaled, uncertainty = model._expected(numbers)
            shift = scaled.mean(axis=0)
            products = (scaled - shift).T @ (scaled - shift) + uncertainty
            covariance = (products + n_columns * np.eye(n_columns)) / (n_rows + n_columns)
            means = model.means + shift * scales
            model = model._replace(means=means, precision=np.linalg.inv(covariance))
        return model

    def _expected(self, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The scaled rows with each gap's expected value, and the sum of the gaps' covariances.

        Rows with the same number of gaps are done together. A loop over the patterns of gaps would
        be plainer, and would add minutes to a report where they are scattered.
        """
        is_gap = np.isnan(numbers)
        scaled = np.where(is_gap, 0, (numbers - self.means) / self.scales)
        pull_of_known = scaled @ self.precision
        n_gaps = is_gap.sum(axis=1)
        uncertainty = np.zeros_like(self.precision)
        for count in np.unique(n_gaps[n_gaps > 0]):
            rows = np.flatnonzero(n_gaps == count)
            gaps = np.nonzero(is_gap[rows])[1].reshape(len(rows), count)  # each row's columns
            patterns, pattern, times = np.unique(
                gaps, axis=0, return_inverse=True, return_counts=True
            )
            among_gaps = (patterns[:, :, None], patterns[:, None, :])
            covariances = np.linalg.inv(self.precision[among_gaps])  # one for each pattern
            np.add.at(uncertainty, among_gaps, times[:, None, None] * covariances)
            pulls = pull_of_known[rows[:, None], gaps]
            for gap in range(count):
                scaled[rows, gaps[:, gap]] = -(covariances[pattern.ravel(), gap] * pulls).sum(
                    axis=1
                )
        return scaled, uncertainty

    def guesses(self, numbers: np.ndarray) -> np.ndarray:
        """Each gap's expected value, kept within its column's range so that a logarithm exists."""
        scaled, _ = self._expected(numbers)
        return (self.means + scaled * self.scales).clip(self.lowest, self.highest)


@dataclass
class Filler:
    """What an `Imputation` has learnt. The lists have an item for each column.

    Attributes
    ----------
    typical : list
        The median, or the commonest level.
    levels : list
        A category's levels, or None.
    flagged : list of int
        The places of the columns that get an indicator of a gap.
    joint : JointNormal or None
        If there is one, it fills the gaps in place of the typical values.
    """

    typical: list[Any]
    levels: list[list[str] | None]
    flagged: list[int]
    joint: JointNormal | None = None

    @classmethod
    def learn(cls, X: pd.DataFrame, way: str) -> Self:
        """From training rows, in one of the `WAYS`."""
        require_known("way to impute", way, WAYS)
        columns = [x for _, x in X.items()]
        filler = cls([typical_value(x) for x in columns], [levels_in(x) for x in columns], [])
        if has_indicators(way):
            filler.flagged = _to_flag(X.isna().to_numpy())
        if is_by_model(way):
            filler.joint = JointNormal.fit(np.hstack(filler._blocks(X)))
        return filler

    def _blocks(self, X: pd.DataFrame) -> list[np.ndarray]:
        return [as_block(x, levels) for (_, x), levels in zip(X.items(), self.levels, strict=True)]

    def _guesses(self, X: pd.DataFrame) -> list[Any]:
        """For each column, what would fill a gap: one value, or one for each row."""
        if self.joint is None:
            return self.typical
        blocks = self._blocks(X)
        ends = np.cumsum([block.shape[1] for block in blocks])
        expected = np.hsplit(self.joint.guesses(np.hstack(blocks)), ends[:-1])
        guesses: list[Any] = []
        for block, levels in zip(expected, self.levels, strict=True):
            if levels is None:
                guesses.append(block[:, 0])
            else:
                guesses.append(np.take(levels, block.argmax(axis=1)) if levels else "")
        return guesses

    def filled(self, X: pd.DataFrame) -> pd.DataFrame:
        """The table without gaps. A category gets its likeliest level."""
        is_gap = X.isna().to_numpy()
        if not is_gap.any():
            return X
        guesses = self._guesses(X)
        X = X.copy()
        for place in np.flatnonzero(is_gap.any(axis=0)):
            kind = float if self.levels[place] is None else object
            values = X.iloc[:, place].to_numpy(dtype=kind, na_value=np.nan)
            X.isetitem(place, np.where(is_gap[:, place], guesses[place], values))
        return X

    def apply(self, X: pd.DataFrame) -> pd.DataFrame:
        """The table without gaps, and then the indicators."""
        if not self.flagged:
            return self.filled(X)
        indicators = X.iloc[:, self.flagged].isna().astype(float).add_suffix(" is missing")
        return pd.concat([self.filled(X), indicators], axis=1)


@estimator
class Imputation(TransformerMixin, BaseEstimator):
    """A step that fills a table's gaps, and leaves its categories as categories.

    Parameters
    ----------
    way : {"median", "median-indicators", "model", "model-indicators"}
        A gap gets the median or the commonest level, or else what the row's other values predict.
        With indicators, each column that has at least five gaps also gets a 0/1 column for them.
        Columns that are missing in nearly the same rows share the first one's.

    Examples
    --------
    >>> X = pd.DataFrame({"left": range(100), "right": [*range(99), None]})
    >>> Imputation("median").fit_transform(X)["right"].iloc[-1].item()
    49.0
    >>> round(Imputation("model").fit_transform(X)["right"].iloc[-1])
    98
    """

    way: str = MEDIAN

    abilities = Abilities(holds_patients=False)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from the training rows. The outcome `y` is never read."""
        self.columns_ = column_names(X)
        self.filler_ = Filler.learn(pd.DataFrame(X).infer_objects(), self.way)
        return self

    def transform(self, X: Any) -> pd.DataFrame:
        """The table without gaps, and then any indicators."""
        require_same_columns(self, X)
        return self.filler_.apply(pd.DataFrame(X))
