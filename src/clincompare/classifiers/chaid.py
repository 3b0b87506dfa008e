"""CHAID: merge each predictor's categories, then split many ways on the most significant."""

from dataclasses import dataclass
from itertools import combinations
from math import comb, log
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc, stirling2
from scipy.stats import rankdata
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from ._significance_tree import SignificanceTree, Split
from .abilities import Abilities
from .base import estimator

# Codes of a category. Bins and levels count from 1.
MISSING = 0
UNSEEN = -1


@dataclass
class Grouping(Split):
    """A branch for each group of category codes."""

    groups: list[list[int]]

    def branch(self, values: np.ndarray) -> np.ndarray:
        found = np.full(len(values), -1)
        for number, group in enumerate(self.groups):
            found[np.isin(values, group)] = number
        return found


class _Offer(NamedTuple):
    """A predictor's merged categories, and their test against the classes."""

    predictor: int
    groups: list[list[int]]
    statistic: float
    adjusted_pvalue: float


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
    """The number of ways to merge the categories into that many groups (Kass 1980).

    Of `ordered` categories only neighbours merge, but a `floating` one may join any group.
    """
    if not ordered:
        return int(stirling2(n_categories, n_groups, exact=True))
    if not floating:
        return comb(n_categories - 1, n_groups - 1)
    alone = comb(n_categories - 2, n_groups - 2)
    in_a_group = n_groups * comb(n_categories - 2, n_groups - 1)
    return alone + in_a_group


def _group_counts(table: np.ndarray, groups: list[list[int]]) -> np.ndarray:
    """Counts by (group, class), from counts by (code, class)."""
    return np.array([table[group].sum(axis=0) for group in groups])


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
        self.levels_ = {}
        if isinstance(X, pd.DataFrame):
            for j, dtype in enumerate(X.dtypes):
                if not pd.api.types.is_numeric_dtype(dtype):
                    self.levels_[j] = pd.Index(sorted(X.iloc[:, j].dropna().unique(), key=str))
        X, y = validate_data(self, self._numbered(X), y, dtype=float, ensure_all_finite="allow-nan")
        self.edges_ = {}
        for j in range(X.shape[1]):
            if j not in self.levels_:
                self.edges_[j] = bin_edges(X[:, j], self.n_bins)
        return self._codes(X), y

    def _test_array(self, X: Any) -> np.ndarray:
        X = self._numbered(X)
        X = validate_data(self, X, dtype=float, ensure_all_finite="allow-nan", reset=False)
        return self._codes(X)

    def _numbered(self, X: Any) -> Any:
        """`X` with each nominal column replaced by its codes."""
        if self.levels_:
            X = pd.DataFrame(X).copy()
        for j, levels in self.levels_.items():
            place = levels.get_indexer(X.iloc[:, j])
            codes = np.select([X.iloc[:, j].isna(), place < 0], [MISSING, UNSEEN], place + 1)
            X.isetitem(j, codes)
        return X

    def _codes(self, X: np.ndarray) -> np.ndarray:
        """`X`, already numbered, with each number replaced by the code of its bin."""
        codes = X.copy()
        for j, edges in self.edges_.items():
            codes[:, j] = np.where(np.isnan(X[:, j]), MISSING, np.searchsorted(edges, X[:, j]) + 1)
        return codes.astype(int)

    def _merge(self, table: np.ndarray, ordered: bool) -> list[list[int]]:
        """Fuse the most alike categories until all differ; `table` is code x class."""
        groups = [[int(code)] for code in np.flatnonzero(table.any(axis=1))]
        while len(groups) > 1:
            counts = _group_counts(table, groups)
            pvalues = {}  # Of each pair of groups that may merge.
            for a, b in combinations(range(len(groups)), 2):
                if not ordered or b == a + 1 or groups[a] == [MISSING]:
                    pvalues[a, b] = pearson_test(counts[[a, b]])[1]
            if len(groups) == 2 or max(pvalues.values()) <= self.alpha_merge:
                # All differ, but a group that is too small for a leaf must still join another.
                small = np.flatnonzero(counts.sum(axis=1) < self.min_leaf)
                if not len(small):
                    break
                for pair in list(pvalues):
                    if small[0] not in pair:
                        del pvalues[pair]
            a, b = max(pvalues, key=lambda pair: pvalues[pair])
            groups[b] = groups[a] + groups[b]
            del groups[a]
        return groups

    def _offer(self, j: int, codes: np.ndarray, y: np.ndarray) -> _Offer | None:
        """The split on predictor `j`, unless all its categories merge."""
        ordered = j in self.edges_
        table = np.zeros((codes.max() + 1, len(self.classes_)))
        np.add.at(table, (codes, y), 1)
        groups = self._merge(table, ordered)
        if len(groups) < 2:
            return None
        statistic, pvalue = pearson_test(_group_counts(table, groups))
        n_categories = sum(len(group) for group in groups)
        ways = bonferroni_multiplier(n_categories, len(groups), ordered, MISSING in codes)
        # In logarithms, since the number of ways can pass the largest float.
        adjusted = np.exp(min(log(pvalue) + log(ways), 0)) if pvalue else 0.0
        return _Offer(j, groups, statistic, adjusted)

    def _best_split(self, X: np.ndarray, y: np.ndarray) -> Split | None:
        offers = []
        for j, codes in enumerate(X.T):
            offer = self._offer(j, codes, y)
            if offer is not None and offer.adjusted_pvalue <= self.alpha_split:
                offers.append(offer)
        if not offers:
            return None
        best = min(offers, key=lambda offer: (offer.adjusted_pvalue, -offer.statistic))
        j = best.predictor
        groups = self._close_gaps(j, best.groups) if j in self.edges_ else best.groups
        conditions = [self._condition(j, group) for group in groups]
        return Grouping(j, conditions, "chi-square", best.statistic, best.adjusted_pvalue, groups)

    def _close_gaps(self, j: int, groups: list[list[int]]) -> list[list[int]]:
        """Give the bins that this node lacks to the next group up, or else to the last."""
        last_bin = len(self.edges_[j]) + 1
        closed = []
        start = 1
        for group in groups:
            end = last_bin if group is groups[-1] else max(group)
            missing = [MISSING] if MISSING in group else []
            closed.append(missing + list(range(start, end + 1)))
            start = end + 1
        return closed

    def _condition(self, j: int, group: list[int]) -> str:
        """A group of predictor `j`'s codes, in words."""
        codes = sorted(set(group) - {MISSING})
        if not codes:
            return "missing"
        if j in self.levels_:
            levels = [str(self.levels_[j][code - 1]) for code in codes]
            text = "in {" + ", ".join(levels) + "}"
        else:
            edges = [-np.inf, *self.edges_[j].tolist(), np.inf]
            low = edges[codes[0] - 1]
            high = edges[codes[-1]]
            limits = []
            if np.isfinite(low):
                limits.append(f"> {low:g}")
            if np.isfinite(high):
                limits.append(f"<= {high:g}")
            text = " and ".join(limits) or "present"
        return f"{text} or missing" if MISSING in group else text

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
