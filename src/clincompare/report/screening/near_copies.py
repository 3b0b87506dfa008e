"""Rows so like another that they seem to be of the same patient, measured again.

What counts as too alike is judged against simulated rows, which have the table's values and
correlations and are all of different patients.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from scipy.stats import norm, rankdata
from sklearn.neighbors import NearestNeighbors

MOST_ROWS = 2000  # More add time, and next to no power.
N_NEIGHBOURS = 16
_FIRST_FURTHER_NEIGHBOUR = 5  # Those before it may be more rows of the same patient.
_LEVEL_SCALE = 0.4  # With it, a category parts two rows about as much as a column of ranks does.
_N_SIMULATIONS = 3

# How far beyond chance the share of close rows must be: a share, and some rows besides.
_LEAST_EXCESS_SHARE = 0.05
_LEAST_EXCESS_ROWS = 10
# How much better the nearest neighbour must agree in outcome: in all, and in standard errors.
_LEAST_ADVANTAGE = 0.1
_ERRORS_ABOVE_ZERO = 4
_ERRORS_ABOVE_SIMULATED = 2.5


class _Neighbours(NamedTuple):
    """Each row's nearest others, nearest first. Both have the shape (n_rows, N_NEIGHBOURS)."""

    distances: np.ndarray
    rows: np.ndarray


class _Agreement(NamedTuple):
    """For each row: whether its nearest neighbour has its outcome, and how many further ones do."""

    nearest: np.ndarray
    further: np.ndarray  # As a share.

    @property
    def advantage(self) -> np.ndarray:
        """How much better the nearest agrees."""
        return self.nearest - self.further


def share_of_near_copies(X: pd.DataFrame, y: np.ndarray, rng: np.random.Generator) -> float:
    """Roughly the share of rows with a near-copy, by either of two signs; 0 if neither is clear.

    Parameters
    ----------
    X : DataFrame
        Numbers and categories, with gaps. The rows are in random order, since only the first
        `MOST_ROWS` are looked at.
    y : ndarray of shape (n_rows,)
        The 0/1 outcome.
    rng : Generator
        For the simulated rows.
    """
    if len(y) <= 2 * N_NEIGHBOURS or X.shape[1] == 0:
        return 0.0
    neighbours = _nearest_neighbours(X)
    by_distance = _share_by_distance(neighbours, X, rng)
    by_outcome = _share_by_outcome(neighbours, X, y, rng)
    return max(by_distance, by_outcome)


def coordinates(x: pd.Series) -> np.ndarray:
    """A column as points: its ranks from 0 to 1, or a scaled indicator for each level.

    Returns
    -------
    ndarray of shape (n_rows, 1) or (n_rows, n_levels)
        A gap has the middle rank, or no level.
    """
    if is_numeric_dtype(x):
        ranks = x.astype(float).rank(pct=True).fillna(0.5)
        return ranks.to_numpy()[:, np.newaxis]
    return pd.get_dummies(x).to_numpy(float) * _LEVEL_SCALE


def _share_by_distance(neighbours: _Neighbours, X: pd.DataFrame, rng: np.random.Generator) -> float:
    """A near-copy is much closer than the rows of different patients ever get."""
    observed = neighbours.distances[:, 0]
    simulated = _nearest_neighbours(_simulate_unrelated(X, rng)).distances[:, 0]
    close = np.quantile(simulated, 0.02) / 2
    by_chance = (simulated <= close).mean()  # Not 0 if the predictors are few and coarse.
    excess = (observed <= close).mean() - by_chance
    if excess > by_chance + _LEAST_EXCESS_SHARE + _LEAST_EXCESS_ROWS / len(observed):
        return excess
    return 0.0


def _share_by_outcome(
    neighbours: _Neighbours, X: pd.DataFrame, y: np.ndarray, rng: np.random.Generator
) -> float:
    """A near-copy has the same outcome, where the next rows, nearly as close, often have not."""
    agreement = _agreement(neighbours, y)
    advantage = agreement.advantage.mean()
    # Neighbours are often mutual, and count twice.
    standard_error = np.sqrt(2 * agreement.advantage.var() / len(agreement.advantage))
    if advantage <= max(_LEAST_ADVANTAGE, _ERRORS_ABOVE_ZERO * standard_error):
        return 0.0

    excess = advantage - _simulated_advantage(X, y, rng)
    if excess <= max(_LEAST_ADVANTAGE, _ERRORS_ABOVE_SIMULATED * standard_error):
        return 0.0
    advantage_if_all_were_copies = 1 - agreement.further.mean()
    return advantage / advantage_if_all_were_copies


def _simulated_advantage(X: pd.DataFrame, y: np.ndarray, rng: np.random.Generator) -> float:
    """The nearest row agrees best among different patients too, if the classes lie apart."""
    advantages = []
    for _ in range(_N_SIMULATIONS):
        classes = [_simulate_unrelated(X[y == label], rng) for label in np.unique(y)]
        order = rng.permutation(len(y))
        simulated_X = pd.concat(classes).iloc[order]
        simulated_y = np.sort(y)[order]
        advantages.append(_agreement(_nearest_neighbours(simulated_X), simulated_y).advantage)
    return float(np.mean(advantages))


def _agreement(neighbours: _Neighbours, y: np.ndarray) -> _Agreement:
    own_outcome = y[: len(neighbours.rows), np.newaxis]
    agrees = y[neighbours.rows] == own_outcome
    return _Agreement(agrees[:, 0], agrees[:, _FIRST_FURTHER_NEIGHBOUR:].mean(axis=1))


def _nearest_neighbours(X: pd.DataFrame) -> _Neighbours:
    """Those of the first `MOST_ROWS` rows, from among all the rows."""
    points = np.hstack([coordinates(x) for _, x in X.items()])
    search = NearestNeighbors(n_neighbors=N_NEIGHBOURS + 1, algorithm="brute").fit(points)
    distances, rows = search.kneighbors(points[:MOST_ROWS])

    # Among exact copies a row need not be its own first neighbour. So move it last, and cut there.
    is_itself = rows == np.arange(len(rows))[:, np.newaxis]
    others = np.argsort(is_itself, kind="stable")[:, :-1]
    distances = np.take_along_axis(distances, others, axis=1)
    rows = np.take_along_axis(rows, others, axis=1)
    return _Neighbours(distances.round(6), rows)  # Rounded, so that copies are at exactly 0.


def _simulate_unrelated(X: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Independent rows with the same values and rank correlations: a Gaussian copula."""
    codes = np.empty(X.shape, dtype=np.intp)
    for place, (_, x) in enumerate(X.items()):
        codes[:, place], _ = pd.factorize(x, sort=is_numeric_dtype(x))
    normal_scores = norm.ppf(rankdata(codes, axis=0) / (len(X) + 1))

    # Normal draws with the scores' covariance, but for a factor, which ranks do not feel.
    centred = normal_scores - normal_scores.mean(axis=0)
    _, singular_values, axes = np.linalg.svd(centred, full_matrices=False)
    draws = (rng.normal(size=(len(X), len(singular_values))) * singular_values) @ axes

    # Each draw is replaced by the column's own value of the same rank.
    ranks = draws.argsort(axis=0).argsort(axis=0)
    source_rows = np.take_along_axis(codes.argsort(axis=0), ranks, axis=0)
    simulated = {}
    for place in range(X.shape[1]):
        simulated[place] = X.iloc[source_rows[:, place], place].array
    return pd.DataFrame(simulated)
