"""The papers' tests on a table of scores, with a row for each resample and a column a method.

They ask whether methods differ on this table, and their p-values fall as resamples are added.
`Results.differences` asks about new patients.
"""

import string
import warnings
from itertools import combinations, permutations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from .._checks import listing, require_known

__all__ = ["Friedman", "friedman", "letters", "mean_rank_comparisons", "pairwise_wilcoxon"]
FEW_BLOCKS = 13


class Friedman(NamedTuple):
    """Friedman's chi-square, with the blocks and methods that it rests on."""

    statistic: float
    df: int
    pvalue: float
    n_blocks: int
    left_out: tuple[str, ...]


def mostly_scored(scores: pd.DataFrame) -> pd.DataFrame:
    """The columns of the methods with a score in at least half of the scored resamples."""
    return scores.loc[:, scores.dropna(how="all").notna().mean() >= 0.5]


def usable_methods(scores: pd.DataFrame) -> list[Any]:
    """The methods of `mostly_scored`. The others are named in a warning."""
    usable = mostly_scored(scores).columns
    left_out = list(scores.columns.drop(usable))
    if left_out:
        message = f"Left out of the tests, for having mostly no score: {listing(left_out)}."
        warnings.warn(message, stacklevel=3)
    return list(usable)


def _without_rounding_noise(values: np.ndarray, scale: float) -> np.ndarray:
    """21/72 - 20/72 and 10/72 - 9/72 differ in the last bit, and must tie all the same."""
    flat = values.ravel()
    order = np.argsort(flat)
    ascending = flat[order]
    is_new_value = np.diff(ascending, prepend=-np.inf) > 1e-12 * scale
    distinct = ascending[is_new_value]
    tied = np.empty(len(flat))
    tied[order] = distinct[is_new_value.cumsum() - 1]
    return tied.reshape(values.shape)


def _ranks(scores: Any) -> pd.DataFrame:
    scores = pd.DataFrame(scores).astype(float)
    blocks = scores[usable_methods(scores)].dropna()
    if blocks.shape[1] < 2 or blocks.empty:
        raise ValueError("A rank test needs two methods with a score on the same resample.")
    values = _without_rounding_noise(blocks.to_numpy(), blocks.abs().max(axis=None))
    return pd.DataFrame(stats.rankdata(values, axis=1), columns=blocks.columns)


def friedman(scores: Any) -> Friedman:
    """Friedman's test on complete blocks, corrected for ties.

    SciPy's refuses two methods, and gives NaN where every score ties.

    Parameters
    ----------
    scores : table of shape (n_resamples, n_methods)

    Examples
    --------
    >>> friedman([[1, 2, 3]] * 5).statistic
    10.0
    """
    ranks = _ranks(scores)
    n, k = ranks.shape
    centred = ranks.to_numpy() - (k + 1) / 2
    between_methods = (centred.sum(axis=0) ** 2).sum()
    total = max((centred**2).sum(), 1e-12)
    statistic = (k - 1) * between_methods / total
    left_out = tuple(pd.DataFrame(scores).columns.drop(ranks.columns))
    return Friedman(float(statistic), k - 1, float(stats.chi2.sf(statistic, k - 1)), n, left_out)


def wilcoxon_p(a: np.ndarray, b: np.ndarray) -> float:
    """The two-sided signed-rank p-value on the blocks that both have; 1 if they never differ.

    `a` and `b` are two methods' scores, of shape (n_resamples,). Zeros are dropped. As in
    SciPy, the test is exact up to 13 blocks, or up to 50 with no tie or zero.
    """
    both = ~np.isnan(a - b)
    if not both.any():
        return np.nan
    differences = (a - b)[both]
    scale = np.abs([a[both], b[both]]).max()
    # With a zero beside them, sizes that are only rounding noise become zero.
    sizes = _without_rounding_noise(np.append(np.abs(differences), 0), scale)[:-1]
    if not sizes.any():
        return 1.0
    signed = np.sign(differences) * sizes
    if len(signed) <= FEW_BLOCKS:
        return _exact_signed_rank_p(signed[signed != 0])
    return float(stats.wilcoxon(signed).pvalue)


def _exact_signed_rank_p(differences: np.ndarray) -> float:
    """Over every choice of signs. With ties SciPy does the same, in 0.3 s for ten folds."""
    ranks = stats.rankdata(np.abs(differences))
    smaller_sum = min(ranks[differences > 0].sum(), ranks[differences < 0].sum())
    every_sum = np.zeros(1)
    for rank in ranks:
        every_sum = np.append(every_sum, every_sum + rank)
    return float(min(2 * np.mean(every_sum <= smaller_sum), 1))


def pairwise_wilcoxon(scores: Any) -> pd.DataFrame:
    """Wilcoxon's signed-rank test for every pair, as a square frame of unadjusted p-values."""
    scores = pd.DataFrame(scores).astype(float)
    methods = usable_methods(scores)
    p_values = pd.DataFrame(1.0, index=methods, columns=methods)
    for a, b in combinations(methods, 2):
        p = wilcoxon_p(scores[a].to_numpy(), scores[b].to_numpy())
        p_values.loc[a, b] = p_values.loc[b, a] = p
    return p_values


def mean_rank_comparisons(scores: Any, adjust: str | None = "bonferroni") -> pd.DataFrame:
    """Dunn's comparison of Friedman mean ranks, as a square frame of p-values.

    `adjust` is "bonferroni", as in SPSS, or None.
    """
    require_known("adjustment", adjust, ["bonferroni", None])
    ranks = _ranks(scores)
    n, k = ranks.shape
    means = ranks.mean().to_numpy()
    standard_error = np.sqrt(k * (k + 1) / (6 * n))
    p_values = 2 * stats.norm.sf(np.abs(means[:, None] - means) / standard_error)
    if adjust:
        n_pairs = k * (k - 1) / 2
        p_values = np.minimum(p_values * n_pairs, 1)
    return pd.DataFrame(p_values, index=ranks.columns, columns=ranks.columns)


def letters(p_values: Any, alpha: float = 0.05) -> pd.Series:
    """Letters such that two methods share one exactly when they do not differ significantly.

    Parameters
    ----------
    p_values : square table
        With the methods as its index and its columns. A missing p-value counts as no difference.
    alpha : float

    Returns
    -------
    Series
        Each method's letters. Past z, a number follows the letter.
    """
    p_values = pd.DataFrame(p_values)
    differ = p_values.loc[p_values.columns].to_numpy(dtype=float) < alpha
    found = [""] * len(differ)
    for number, group in enumerate(_groups_that_do_not_differ(differ | differ.T)):
        rounds, place = divmod(number, len(string.ascii_lowercase))
        for method in group:
            found[method] += string.ascii_lowercase[place] + str(rounds or "")
    return pd.Series(found, index=p_values.columns, name="letters")


def _groups_that_do_not_differ(differ: np.ndarray) -> list[frozenset[int]]:
    """The largest such groups, by Piepho's (2004) insert-and-absorb."""
    groups = {frozenset(range(len(differ)))}
    for a, b in np.argwhere(np.triu(differ, 1)):
        inserted = set()
        for group in groups:
            if a in group and b in group:
                inserted |= {group - {a}, group - {b}}
            else:
                inserted.add(group)
        groups = set(inserted)
        for smaller, larger in permutations(inserted, 2):
            if smaller < larger:
                groups.discard(smaller)
    return sorted(groups, key=sorted)
