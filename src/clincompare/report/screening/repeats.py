"""Signs that rows which count as different patients are of the same one.

There are three: a column whose repeated values behave like ids, rows that are equal, and rows that
are nearly so. `benchmarks/leaks.py` measures how often they miss, and how often they raise a false
alarm.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from scipy.stats import fisher_exact, mannwhitneyu

from ...data.study import Study
from .follow_up_signs import is_named_as_follow_up
from .near_copies import MOST_ROWS, coordinates, share_of_near_copies

SIGNIFICANCE_LEVEL = 1e-5  # Many columns are tried, and a false alarm costs the conclusion.
MOST_VISITS = 25  # With more rows to a value, on average, a column is a site or a category.

_MANY_VALUES = 10  # A column with fewer is a category or a short scale.
_FEWEST_PAIRS = 9
_FEWEST_VALUES_TO_JUDGE_BY_OUTCOME = 20
_AGREEMENT_OF_ONE_PATIENT = 0.95  # How often two rows of one patient have the same outcome.
_LEAST_SUPERIORITY = 0.75  # How often two patients are further apart than two rows of one.
_TOO_RARE_FOR_CHANCE = 0.01  # The expected number of such equal pairs, in the whole table.

Traits = dict[str, np.ndarray]  # Each column's `coordinates`, with NaN for a gap.


class Repeats(NamedTuple):
    """For each sign that was found, the share of the patients that it concerns.

    Attributes
    ----------
    columns : dict
        That share for each column whose repeated values seem to name a patient.
    copies : float
        The share that equal another patient, or nearly; 0 if there is no sign of any.
    """

    columns: dict[str, float]
    copies: float


def find_repeats(study: Study) -> Repeats:
    """Look at one row of each patient, in the predictors and in the columns that were left out."""
    rng = np.random.default_rng(0)
    _, first_rows = np.unique(study.groups, return_index=True)
    # Shuffled, since a table that is sorted by outcome would otherwise break ties by it.
    rows = rng.permutation(first_rows)
    X = study.X.iloc[rows].rename(columns=str)
    y = study.y[rows]

    candidates = dict(X.items())
    if study.details is not None:
        candidates.update(study.details.iloc[rows].items())
    is_trait = [not _is_by_design(x) for _, x in X.items()]
    traits = X.loc[:, is_trait]

    columns = _columns_that_name_patients(candidates, traits, y, study)
    copies = max(_share_identical(X, y), share_of_near_copies(traits, y, rng))
    return Repeats(columns, float(copies))


def _is_by_design(x: pd.Series) -> bool:
    """Whether a few values are used equally often, as eyes and visits are.

    Two rows of one patient differ in such a column, so it is no trait by which to know them.
    """
    counts = x.value_counts()
    return 1 < len(counts) < _MANY_VALUES and counts.min() == counts.max()


def _columns_that_name_patients(
    candidates: dict[str, pd.Series], traits: pd.DataFrame, y: np.ndarray, study: Study
) -> dict[str, float]:
    """The candidates that behave like ids, each with the share of rows that repeat a value."""
    points = {}
    for name, x in traits.items():
        # Gaps stay gaps: rows that lack the same tests are not alike for that.
        is_gap = x.isna().to_numpy()[:, np.newaxis]
        points[name] = np.where(is_gap, np.nan, coordinates(x))

    found = {}
    for name, x in candidates.items():
        counts = x.value_counts()
        share_repeated = float(counts[counts > 1].sum() / len(x))
        could_be_ids = len(counts) >= _MANY_VALUES and counts.mean() <= MOST_VISITS
        if name in study.trusted or share_repeated == 0 or not could_be_ids:
            continue
        if is_named_as_follow_up(str(name), x, study.outcome):
            continue  # Those who reach the study's end share a time, and an outcome.
        other_traits = dict(points)
        other_traits.pop(name, None)
        if name in study.identifiers or _equal_values_mark_like_rows(x, other_traits, y):
            found[name] = share_repeated
    return found


def _equal_values_mark_like_rows(x: pd.Series, traits: Traits, y: np.ndarray) -> bool:
    """Whether rows with equal values are far more alike than rows with the next value.

    Two people aged 60 are no more alike than one aged 60 and one aged 61. With ids they are. The
    rows are sorted by `x`, and each is paired with the next. Pairs are then compared by whether
    their outcomes agree, and by their distance in the other `traits`.
    """
    codes, levels = pd.factorize(x, sort=is_numeric_dtype(x))
    n_gaps = (codes < 0).sum()  # These sort first.
    order = np.argsort(codes, kind="stable")[n_gaps:][:MOST_ROWS]
    first = order[:-1]
    second = order[1:]
    equal = codes[first] == codes[second]
    n_equal = equal.sum()
    n_unequal = (~equal).sum()
    if min(n_equal, n_unequal) < _FEWEST_PAIRS:
        return False

    same_outcome = y[first] == y[second]
    has_many_values = len(levels) >= _FEWEST_VALUES_TO_JUDGE_BY_OUTCOME
    if has_many_values and same_outcome[equal].mean() >= _AGREEMENT_OF_ONE_PATIENT:
        two_by_two = [
            np.bincount(same_outcome[equal], minlength=2),
            np.bincount(same_outcome[~equal], minlength=2),
        ]
        if fisher_exact(two_by_two, alternative="less").pvalue < SIGNIFICANCE_LEVEL:
            return True

    distance = _squared_distances(traits, first, second)
    test = mannwhitneyu(distance[~equal], distance[equal], alternative="greater")
    is_large = test.statistic >= _LEAST_SUPERIORITY * n_equal * n_unequal
    return bool(test.pvalue < SIGNIFICANCE_LEVEL and is_large)


def _squared_distances(traits: Traits, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Between each pair of rows. A pair that lacks a trait gets the other pairs' mean for it."""
    total = np.zeros(len(first))
    for points in traits.values():
        squares = ((points[first] - points[second]) ** 2).sum(axis=1)
        known = ~np.isnan(squares)
        if known.any():
            total += np.where(known, squares, squares[known].mean())
    return total


def _share_identical(X: pd.DataFrame, y: np.ndarray) -> float:
    """The share of rows that equal another in values too rare to have met by chance."""
    outcome_column = {"\0": y}  # No predictor has this name.
    hashes = pd.util.hash_pandas_object(X.assign(**outcome_column), index=False)
    has_copy = hashes.duplicated(keep=False)

    # For each such row, how many pairs would be as equal if the columns were independent.
    n_pairs = len(X) ** 2 / 2
    expected = np.full(has_copy.sum(), n_pairs)
    for _, x in X.items():
        if x.nunique() >= _MANY_VALUES:  # Coarser columns often say the same thing twice.
            n_with_value = x.astype(object)[has_copy].map(x.value_counts()).to_numpy(float)
            chance_of_match = (n_with_value - 1) / (len(X) - 1)
            expected *= np.nan_to_num(chance_of_match, nan=1)  # A gap is no evidence.
    return float((expected < _TOO_RARE_FOR_CHANCE).sum() / len(X))
