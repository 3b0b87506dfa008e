"""Signs that rows which count as different patients are of the same one.

`benchmarks/leaks.py` measures how often these checks miss, and how often they cry wolf.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import fisher_exact, mannwhitneyu, norm, rankdata
from sklearn.neighbors import NearestNeighbors

from ...data.study import Study

LEVEL = 1e-5  # Many columns are tried, and a false alarm costs the user the conclusion.
MOST_ROWS = 2000  # More add time, and next to no power.
NEIGHBOURS = 16
MOST_VISITS = 25  # With more rows to a value, on average, a column is a site or a category.


class Repeats(NamedTuple):
    """For each sign that was found, the share of the patients that it concerns."""

    columns: dict[str, float]  # Columns whose repeated values seem to name a patient.
    copies: float


def find_repeats(study: Study) -> Repeats:
    """Look at one row of each patient, in the predictors and in the columns that were left out."""
    rng = np.random.default_rng(0)
    # Shuffled, since a table that is sorted by outcome would otherwise break ties by it.
    rows = rng.permutation(np.unique(study.groups, return_index=True)[1])
    X, y = study.X.iloc[rows].rename(columns=str), study.y[rows]
    left_out = {} if study.details is None else dict(study.details.iloc[rows].items())
    traits = X.loc[:, [not _is_by_design(x) for _, x in X.items()]]
    # Gaps stay gaps: rows that lack the same tests are not alike for that.
    parts = {c: np.where(x.isna().to_frame(), np.nan, _coordinates(x)) for c, x in traits.items()}
    columns = {}
    for name, x in (dict(X.items()) | left_out).items():
        sizes = x.value_counts()
        share = float(sizes[sizes > 1].sum() / len(x))
        if name in study.trusted or not share or sizes.mean() > MOST_VISITS or len(sizes) < 10:
            continue
        others = [part for other, part in parts.items() if other != name]
        if name in study.identifiers or _sets_rows_apart(x, others, y):
            columns[name] = share
    near = _near_copies(traits, y, rng) if len(y) > 2 * NEIGHBOURS and traits.shape[1] else 0
    return Repeats(columns, float(max(_identical(X, y), near)))


def _is_by_design(x: pd.Series) -> bool:
    """Whether a few values are used equally often, as eyes and visits are. Twins differ there."""
    sizes = x.value_counts()
    return 1 < len(sizes) < 10 and sizes.min() == sizes.max()


def _is_ordered(x: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(x)


def _coordinates(x: pd.Series) -> np.ndarray:
    """Ranks from 0 to 1, or a column for each level, scaled to a like distance between rows."""
    if _is_ordered(x):
        return x.astype(float).rank(pct=True).fillna(0.5).to_numpy()[:, None]
    return pd.get_dummies(x).to_numpy(float) * 0.4


def _sets_rows_apart(x: pd.Series, others: list[np.ndarray], y: np.ndarray) -> bool:
    """Whether rows with equal values are far more alike than rows with the next value.

    Two people aged 60 are no more alike than one aged 60 and one aged 61. With ids they are.
    """
    codes, levels = pd.factorize(x, sort=_is_ordered(x))
    order = np.argsort(codes, kind="stable")[(codes < 0).sum() :][:MOST_ROWS]
    a, b = order[:-1], order[1:]
    equal = codes[a] == codes[b]
    if min(equal.sum(), (~equal).sum()) < 9:
        return False
    agree = y[a] == y[b]
    if len(levels) >= 20 and agree[equal].mean() >= 0.95:
        counts = [np.bincount(agree[pairs], minlength=2) for pairs in (equal, ~equal)]
        if fisher_exact(counts, "less").pvalue < LEVEL:
            return True
    distance = np.zeros(len(a))
    for part in others:
        squares = ((part[a] - part[b]) ** 2).sum(axis=1)
        if (known := ~np.isnan(squares)).any():
            distance += np.where(known, squares, squares[known].mean())
    test = mannwhitneyu(distance[~equal], distance[equal], alternative="greater")
    return bool(test.pvalue < LEVEL and test.statistic >= 0.75 * equal.sum() * (~equal).sum())


def _identical(X: pd.DataFrame, y: np.ndarray) -> float:
    """The share of rows that equal another in values too rare to have met by chance."""
    twice = pd.util.hash_pandas_object(X.assign(**{"\0": y}), index=False).duplicated(keep=False)
    chance = np.full(twice.sum(), len(X) ** 2 / 2)
    for _, x in X.items():
        if x.nunique() >= 10:  # Coarser columns often say the same thing twice.
            holders = x.astype(object)[twice].map(x.value_counts()).to_numpy(float)
            chance *= np.nan_to_num((holders - 1) / (len(X) - 1), nan=1)
    return float((chance < 0.01).sum() / len(X))


def _neighbours(X: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """For the first rows, the distances to their nearest other rows, and which those are."""
    points = np.hstack([_coordinates(x) for _, x in X.items()])
    search = NearestNeighbors(n_neighbors=NEIGHBOURS + 1, algorithm="brute").fit(points)
    distances, rows = search.kneighbors(points[:MOST_ROWS])
    itself_last = np.argsort(rows == np.arange(len(rows))[:, None], kind="stable")[:, :-1]
    distances, rows = (np.take_along_axis(table, itself_last, 1) for table in (distances, rows))
    return distances.round(6), rows


def _strangers(X: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Unrelated rows with the same values and rank correlations: a Gaussian copula."""
    codes = np.column_stack([pd.factorize(x, sort=_is_ordered(x))[0] for _, x in X.items()])
    scores = norm.ppf(rankdata(codes, axis=0) / (len(X) + 1))
    _, sizes, axes = np.linalg.svd(scores - scores.mean(axis=0), full_matrices=False)
    ranks = (rng.normal(size=(len(X), len(sizes))) * sizes @ axes).argsort(axis=0).argsort(axis=0)
    rows = np.take_along_axis(codes.argsort(axis=0), ranks, 0)
    return pd.DataFrame({c: X.iloc[rows[:, c], c].array for c in range(X.shape[1])})


def _near_copies(X: pd.DataFrame, y: np.ndarray, rng: np.random.Generator) -> float:
    """Roughly the share of rows with a twin, by either of two signs; 0 if neither is clear."""
    distances, rows = _neighbours(X)
    # A twin is much closer than strangers ever get.
    apart = _neighbours(_strangers(X, rng))[0][:, 0]
    near = np.quantile(apart, 0.02) / 2
    by_chance = (apart <= near).mean()  # Not 0 if the predictors are few and coarse.
    close = (distances[:, 0] <= near).mean() - by_chance
    # A twin shares the outcome, where the next rows, which are nearly as close, often do not.
    gain, room = _gain(rows, y)
    error = np.sqrt(2 * gain.var() / len(gain))  # Neighbours are often mutual, and count twice.
    clear = gain.mean() > max(0.1, 4 * error)
    telling = clear and gain.mean() - _gain_of_strangers(X, y, rng) > max(0.1, 2.5 * error)
    return max(
        close if close > by_chance + 0.05 + 10 / len(rows) else 0,
        gain.mean() / room if telling else 0,
    )


def _gain_of_strangers(X: pd.DataFrame, y: np.ndarray, rng: np.random.Generator) -> float:
    """The nearest row agrees best among them too, if the predictors tell the classes apart."""
    gains = []
    for _ in range(3):
        alike, order = [_strangers(X[y == k], rng) for k in np.unique(y)], rng.permutation(len(y))
        gains.append(_gain(_neighbours(pd.concat(alike).iloc[order])[1], np.sort(y)[order])[0])
    return float(np.mean(gains))


def _gain(neighbours: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    """How much better each row's nearest neighbour shares its outcome than further ones do, and
    the most that this could be on average."""
    agree = y[neighbours] == y[: len(neighbours), None]
    further = agree[:, NEIGHBOURS // 3 :].mean(axis=1)
    return agree[:, 0] - further, 1 - further.mean()
