"""CHAID: merge each predictor's categories, then split many ways on the most significant."""

from dataclasses import dataclass
from itertools import combinations
from math import comb, log
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc, stirling2
from scipy.stats import rankdata
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from ._significance_tree import SignificanceTree, Split
from .abilities import Abilities
from .base import estimator

MISSING = 0  # The code of a missing value. Bins and levels count from 1; an unseen level is -1.


@dataclass
class Grouping(Split):
    """A branch for each group of category codes."""

    groups: list[list[int]]

    def branch(self, values: np.ndarray) -> np.ndarray:
        found = np.full(len(values), -1)
        for number, group in enumerate(self.groups):
            found[np.isin(values, group)] = number
        return found


def bin_edges(values: np.ndarray, n_bins: int) -> np.ndarray:
    """The upper ends of equal-frequency bins, bar the last. Tied values share a bin."""
    values = np.sort(values[~np.isnan(values)])
    bins = np.floor(n_bins * rankdata(values) / (len(values) + 1))
    return values[:-1][np.diff(bins) > 0]


def pearson_test(table: np.ndarray) -> tuple[float, float]:
    """Pearson's chi-square and its p-value, leaving out classes that the table lacks."""
    table = table[:, table.any(axis=0)]
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    statistic = float(((table - expected) ** 2 / expected).sum())
    df = (table.shape[0] - 1) * (table.shape[1] - 1)
    return statistic, float(chdtrc(df, statistic)) if df else 1.0


def bonferroni_multiplier(n_categories: int, n_groups: int, ordered: bool, floating: bool) -> int:
    """The number of ways to merge the categories into that many groups (Kass 1980)."""
    c, r = n_categories, n_groups
    if not ordered:
        return int(stirling2(c, r, exact=True))
    return comb(c - 2, r - 2) + r * comb(c - 2, r - 1) if floating else comb(c - 1, r - 1)


@estimator
class CHAID(SignificanceTree):
    """Chi-squared automatic interaction detection (Kass 1980), as SPSS grows it.

    Numbers are binned once and only neighbouring bins merge. A DataFrame's other columns are
    nominal. A missing value is a category that may join any group. The CHAID package on PyPI has
    neither the binning nor the Bonferroni step. `describe()` prints the tree.

    Parameters
    ----------
    alpha_split, alpha_merge : float
        The levels at which a node splits and at which two categories stay apart.
    n_bins : int
        Intervals for a numeric predictor.
    min_split, min_leaf : int
        The fewest rows in a node that is split, and in a leaf.
    max_depth : int
        Levels below the root.
    equal_priors : bool
        Label the leaves as if the classes were equally common. The tree is the same.

    References
    ----------
    Kass GV (1980). An exploratory technique for investigating large quantities of categorical data.
    Applied Statistics 29, 119-127.

    Examples
    --------
    One split with three branches:

    >>> X, y = [[x] for x in range(90)], [0] * 30 + [1] * 30 + [0] * 30
    >>> CHAID(n_bins=9).fit(X, y).root_.split.conditions
    ['<= 29', '> 29 and <= 59', '> 59']
    """

    alpha_split: float = 0.05
    alpha_merge: float = 0.05
    n_bins: int = 10
    min_split: int = 5
    min_leaf: int = 1
    max_depth: int = 3
    equal_priors: bool = False

    abilities = Abilities(holds_patients=False)

    def _training_arrays(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        self.levels_ = {
            j: pd.Index(sorted(X.iloc[:, j].dropna().unique(), key=str))
            for j, dtype in enumerate(X.dtypes if isinstance(X, pd.DataFrame) else [])
            if not pd.api.types.is_numeric_dtype(dtype)
        }
        X, y = validate_data(self, self._numbered(X), y, dtype=float, ensure_all_finite="allow-nan")
        self.edges_ = {
            j: bin_edges(X[:, j], self.n_bins) for j in range(X.shape[1]) if j not in self.levels_
        }
        return self._codes(X), y

    def _test_array(self, X: Any) -> np.ndarray:
        X = self._numbered(X)
        return self._codes(
            validate_data(self, X, dtype=float, ensure_all_finite="allow-nan", reset=False)
        )

    def _numbered(self, X: Any) -> Any:
        """`X` with each nominal column replaced by its codes."""
        if self.levels_:
            X = pd.DataFrame(X).copy()
        for j, levels in self.levels_.items():
            place = levels.get_indexer(X.iloc[:, j])
            X.isetitem(j, np.select([X.iloc[:, j].isna(), place < 0], [MISSING, -1], place + 1))
        return X

    def _codes(self, X: np.ndarray) -> np.ndarray:
        codes = X.copy()
        for j, edges in self.edges_.items():
            codes[:, j] = np.where(np.isnan(X[:, j]), MISSING, np.searchsorted(edges, X[:, j]) + 1)
        return codes.astype(int)

    def _merge(self, table: np.ndarray, ordered: bool) -> list[list[int]]:
        """Fuse the most alike categories until all differ; `table` is code x class."""
        groups = [[int(code)] for code in np.flatnonzero(table.any(axis=1))]
        while len(groups) > 1:
            counts = np.array([table[group].sum(axis=0) for group in groups])
            pairs = [
                (a, b)
                for a, b in combinations(range(len(groups)), 2)
                if not ordered or b == a + 1 or groups[a] == [MISSING]
            ]
            alike = {pair: pearson_test(counts[list(pair)])[1] for pair in pairs}
            if len(groups) == 2 or max(alike.values()) <= self.alpha_merge:
                small = np.flatnonzero(counts.sum(axis=1) < self.min_leaf)
                if not len(small):
                    break
                alike = {pair: p for pair, p in alike.items() if small[0] in pair}
            a, b = max(alike, key=alike.__getitem__)
            groups[b] = groups[a] + groups[b]
            del groups[a]
        return groups

    def _best_split(self, X: np.ndarray, y: np.ndarray) -> Split | None:
        found = []
        for j, codes in enumerate(X.T):
            table = np.zeros((codes.max() + 1, len(self.classes_)))
            np.add.at(table, (codes, y), 1)
            groups = self._merge(table, ordered=j in self.edges_)
            if len(groups) < 2:
                continue
            statistic, p = pearson_test(np.array([table[group].sum(axis=0) for group in groups]))
            ways = bonferroni_multiplier(
                sum(map(len, groups)), len(groups), j in self.edges_, MISSING in codes
            )
            adjusted = np.exp(min(log(p) + log(ways), 0)) if p else 0.0
            found.append((adjusted, -statistic, j, groups))
        if not found or min(found)[0] > self.alpha_split:
            return None
        adjusted, negated, j, groups = min(found)
        if j in self.edges_:
            groups = self._close_gaps(j, groups)
        conditions = [self._condition(j, group) for group in groups]
        return Grouping(j, conditions, "chi-square", -negated, adjusted, groups)

    def _close_gaps(self, j: int, groups: list[list[int]]) -> list[list[int]]:
        """Give the bins that this node lacks to the next group up, or else to the last."""
        closed, start = [], 1
        for group in groups:
            end = len(self.edges_[j]) + 1 if group is groups[-1] else max(group)
            closed.append([*({MISSING} & {*group}), *range(start, end + 1)])
            start = end + 1
        return closed

    def _condition(self, j: int, group: list[int]) -> str:
        codes = sorted(code for code in group if code != MISSING)
        if not codes:
            return "missing"
        if j in self.levels_:
            text = "in {" + ", ".join(str(self.levels_[j][code - 1]) for code in codes) + "}"
        else:
            edges = [-np.inf, *self.edges_[j].tolist(), np.inf]
            low, high = edges[codes[0] - 1], edges[codes[-1]]
            sides = [f"{s} {end:g}" for s, end in ((">", low), ("<=", high)) if np.isfinite(end)]
            text = " and ".join(sides) or "present"
        return f"{text} or missing" if MISSING in group else text

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
