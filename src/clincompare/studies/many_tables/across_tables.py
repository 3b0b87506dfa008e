"""Comparing methods over independent tables. Scores have a row a table, and a column a method."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...evaluation.metrics import named

PRIOR_TABLES = 0.5  # The prior is this much of a table on which the two methods tie.
N_DRAWS = 20_000


class Chances(NamedTuple):
    """The probability that a method is typically better, practically equal or worse."""

    better: float
    equal: float
    worse: float


def distances(scores: pd.DataFrame, metric: str) -> pd.DataFrame:
    """How far each method is behind the table's best, whichever way the `metric` points."""
    merit = named(metric).direction * scores
    best = merit.max(axis=1)
    return merit.rsub(best, axis=0)


def ranks(scores: pd.DataFrame, metric: str) -> pd.DataFrame:
    """1 for a table's best. A method without a score there comes last, and ties share a rank."""
    behind = distances(scores, metric).round(12)  # So that rounding error cannot break a tie.
    return behind.rank(axis=1, na_option="bottom")


def chances(gains: pd.Series, margin: float, seed: int = 0) -> Chances:
    """The Bayesian signed-rank test of one method against another.

    Each draw weighs the tables at random, and asks where the mean of two tables' gains most often
    lies: above the margin, within it or below. baycomp gives the same, one draw at a time.

    Parameters
    ----------
    gains : Series of shape (n_tables,)
        By how much the first method is better on each table. Missing values are left out.
    margin : float
        The largest gain or loss at which the two are practically equal.
    seed : int

    Returns
    -------
    Chances
        The share of draws in which each of the three regions is the likeliest.

    References
    ----------
    Benavoli, Corani, Demšar and Zaffalon (2017). Time for a change: a tutorial for comparing
    multiple classifiers through Bayesian analysis. Journal of Machine Learning Research 18(77).
    """
    observed = gains.dropna()
    values = np.append(0, observed)
    concentration = np.append(PRIOR_TABLES, np.ones(len(observed)))
    weights = np.random.default_rng(seed).dirichlet(concentration, N_DRAWS)

    walsh_averages = np.add.outer(values, values) / 2
    regions = [walsh_averages > margin, np.abs(walsh_averages) <= margin, walsh_averages < -margin]
    masses = []
    for region in regions:
        # A pair of tables weighs the product of its two weights.
        masses.append(((weights @ region) * weights).sum(axis=1))
    likeliest = np.argmax(masses, axis=0)
    shares = np.bincount(likeliest, minlength=len(regions)) / N_DRAWS
    return Chances(*shares.tolist())


def picked_on_other_folds(merit: pd.DataFrame) -> pd.Series:
    """For each fold, the value there of the method with the best mean on its split's other folds.

    The best of many methods on the same fold would be flattered by the choice. Of methods that
    tie, the first is picked.

    Parameters
    ----------
    merit : DataFrame of shape (n_folds_in_all, n_methods)
        Scores, of which higher is better. The last level of the index is the fold, and the others
        name the split. A method that failed in any fold of a split is not picked there.

    Returns
    -------
    Series
        With the index of `merit`.
    """
    splits, _ = merit.index.droplevel(-1).factorize()
    on_all_folds = merit.groupby(splits).transform(lambda folds: folds.sum(skipna=False))
    on_other_folds = (on_all_folds - merit).round(12)  # So that the last bit decides no tie.
    picked = on_other_folds.fillna(-np.inf).to_numpy().argmax(axis=1)
    return pd.Series(merit.to_numpy()[np.arange(len(merit)), picked], merit.index)
