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
    """How far each method is behind the table's best."""
    merit = named(metric).direction * scores
    return merit.rsub(merit.max(axis=1), axis=0)


def ranks(scores: pd.DataFrame, metric: str) -> pd.DataFrame:
    """1 for a table's best. A method without a score there comes last, and ties share a rank."""
    return distances(scores, metric).round(12).rank(axis=1, na_option="bottom")


def chances(gains: pd.Series, margin: float, seed: int = 0) -> Chances:
    """The Bayesian signed-rank test of Benavoli et al. (2017), on one method's gain on each table.

    Each draw weighs the tables at random, and asks where the mean of two tables' gains most often
    lies: above the margin, within it or below. baycomp gives the same, one draw at a time.
    """
    values = np.append(0, gains.dropna())
    prior = np.append(PRIOR_TABLES, np.ones(len(values) - 1))
    weights = np.random.default_rng(seed).dirichlet(prior, N_DRAWS)
    means = np.add.outer(values, values) / 2
    regions = (means > margin, np.abs(means) <= margin, means < -margin)
    likeliest = np.argmax([((weights @ region) * weights).sum(axis=1) for region in regions], 0)
    return Chances(*(np.bincount(likeliest, minlength=3) / N_DRAWS).tolist())


def picked_on_other_folds(merit: pd.DataFrame) -> pd.Series:
    """For each fold, the value there of the column with the best mean on its split's other folds.

    The last level of the index is the fold, and the others name the split. The best of many
    columns on the same fold would be flattered by the choice.
    """
    splits = merit.index.droplevel(-1).factorize()[0]
    others = merit.groupby(splits).transform(lambda folds: folds.sum(skipna=False)) - merit
    picked = others.fillna(-np.inf).to_numpy().argmax(axis=1)
    return pd.Series(merit.to_numpy()[np.arange(len(merit)), picked], merit.index)
