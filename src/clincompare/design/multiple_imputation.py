"""Many completed copies of a table, for ratios and their intervals. They see the outcome.

These are chained equations with predictive mean matching. statsmodels' `MICEData` takes no
category of over two levels, and scikit-learn's `IterativeImputer` draws each gap apart, and so
leaves out the uncertainty that the gaps of a column share.

References
----------
White IR, Royston P, Wood AM (2011). Multiple imputation using chained equations: issues and
guidance for practice. Statistics in Medicine 30, 377-399.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ..data.follow_up import COMPETING, EVENT
from ..data.study import Study
from .imputation import as_block, levels_in

FEWEST_COPIES = 20
MOST_COPIES = 50
N_ROUNDS = 8
N_DONORS = 5
MOST_TERMS = 50  # In one column's regression. Beyond that, it takes the most correlated.
ROWS_PER_TERM = 3
TIE_BREAK = 1e-8  # in standard deviations
RIDGE = 1e-4  # For each row. It lets redundant terms in, and moves no estimate that matters.


@dataclass(frozen=True)
class Imputations:
    """A table, and for each copy of it the rows that give their values to each column's gaps."""

    X: pd.DataFrame
    donors: list[dict[Any, np.ndarray]]

    def __len__(self) -> int:
        return len(self.donors)

    def __iter__(self) -> Iterator[pd.DataFrame]:
        for of_copy in self.donors:
            completed = self.X.copy()
            for name, donors in of_copy.items():
                source = np.arange(len(completed))
                source[self.X[name].isna()] = donors
                completed[name] = self.X[name].array.take(source)
            yield completed


class _Incomplete(NamedTuple):
    """A column with gaps: its rows, and its own and its predictors' places among the numbers."""

    known: np.ndarray
    gaps: np.ndarray
    own: np.ndarray
    predictors: np.ndarray


def n_copies_for(X: pd.DataFrame) -> int:
    """The percentage of incomplete rows, as White et al. advise, but from 20 to 50."""
    percent_incomplete = ceil(100 * X.isna().any(axis=1).mean())
    return min(max(percent_incomplete, FEWEST_COPIES), MOST_COPIES)


def impute(study: Study, seed: int = 0, n_copies: int | None = None) -> Imputations:
    """Complete the predictors many times over. A table without gaps gets no copies.

    Parameters
    ----------
    study : Study
        Each column needs at least one value.
    seed : int
    n_copies : int, optional
        By default it is what `n_copies_for` gives.
    """
    is_gap = study.X.isna()
    if not is_gap.any(axis=None):
        return Imputations(study.X, [])
    n_copies = n_copies or n_copies_for(study.X)

    of_outcome = _outcome_terms(study)
    blocks = [of_outcome, *(as_block(x, levels_in(x)) for _, x in study.X.items())]
    numbers = np.hstack(blocks)
    spreads = np.nanstd(numbers, axis=0)
    numbers = (numbers - np.nanmean(numbers, axis=0)) / np.where(spreads > 0, spreads, 1)
    ends = np.cumsum([block.shape[1] for block in blocks])

    columns = {}
    for name, start, end in zip(study.X, ends[:-1], ends[1:], strict=True):
        if is_gap[name].any():
            known, own = np.flatnonzero(~is_gap[name]), np.arange(start, end)
            predictors = _predictors_for(own, numbers[known], n_always=of_outcome.shape[1])
            columns[name] = _Incomplete(known, np.flatnonzero(is_gap[name]), own, predictors)
    rng = np.random.default_rng(seed)
    return Imputations(study.X, [_chain(numbers, columns, rng) for _ in range(n_copies)])


def _outcome_terms(study: Study) -> np.ndarray:
    """The class; or for each cause, whether it occurred and its Nelson-Aalen cumulative hazard.

    See White and Royston (2009), Statistics in Medicine 28, 1982-1998.
    """
    follow_up = study.follow_up
    if follow_up is None:
        return np.column_stack([study.y == k for k in range(1, max(study.y.max(), 1) + 1)]) * 1.0
    _, moment = np.unique(follow_up.time, return_inverse=True)
    n_at_risk = np.bincount(moment)[::-1].cumsum()[::-1]
    terms = []
    for cause in (EVENT, COMPETING):
        happened = follow_up.cause == cause
        if happened.any():
            terms += [happened, (np.bincount(moment, happened) / n_at_risk).cumsum()[moment]]
    return np.column_stack(terms)


def _predictors_for(own: np.ndarray, known_rows: np.ndarray, n_always: int) -> np.ndarray:
    """The first `n_always` columns, and as many others as the known rows can bear."""
    centred = np.nan_to_num(known_rows)
    strength = np.abs(centred.T @ centred[:, own]).max(axis=1)
    others = np.setdiff1d(np.arange(n_always, centred.shape[1]), own)
    strongest_first = others[np.argsort(-strength[others], kind="stable")]
    n_others = min(MOST_TERMS, len(known_rows) // ROWS_PER_TERM)
    return np.append(np.arange(n_always), strongest_first[:n_others])


def _chain(
    numbers: np.ndarray, columns: dict[Any, _Incomplete], rng: np.random.Generator
) -> dict[Any, np.ndarray]:
    """Fill the gaps at random, and then again and again from the other columns."""
    numbers = numbers.copy()
    donors = {}
    n_rounds = N_ROUNDS if len(columns) > 1 else 1
    for round_number in range(1 + n_rounds):
        for name, column in columns.items():
            if round_number == 0:
                donors[name] = rng.choice(column.known, len(column.gaps))
            else:
                donors[name] = _matched(numbers, column, rng)
            numbers[np.ix_(column.gaps, column.own)] = numbers[np.ix_(donors[name], column.own)]
    return donors


def _matched(numbers: np.ndarray, column: _Incomplete, rng: np.random.Generator) -> np.ndarray:
    """For each gap, one of the five known rows whose predicted value is nearest to its own.

    The gaps are predicted by a regression on a Bayesian bootstrap of the known rows, so that each
    copy reflects what is not known about the coefficients.
    """
    design = np.column_stack([np.ones(len(numbers)), numbers[:, column.predictors]])
    known, target = design[column.known], numbers[np.ix_(column.known, column.own)]
    of_known = known @ _least_squares(known, target, np.ones(len(known)))
    of_gaps = design[column.gaps] @ _least_squares(known, target, rng.exponential(size=len(known)))

    # Rows that are predicted alike, as by categories alone, must all have a turn as donors. So
    # each gap is first moved onto its nearest known row, and then the ties are broken at random.
    scattered = of_known + rng.normal(0, TIE_BREAK, of_known.shape)
    tree = KDTree(scattered)
    _, closest = tree.query(of_gaps)
    starts = of_known[closest] + rng.normal(0, TIE_BREAK, of_gaps.shape)
    _, nearest = tree.query(starts, k=np.arange(min(N_DONORS, len(known))) + 1)
    picked = rng.integers(nearest.shape[1], size=len(nearest))
    return column.known[nearest[np.arange(len(nearest)), picked]]


def _least_squares(X: np.ndarray, target: np.ndarray, weights: np.ndarray) -> np.ndarray:
    weighted = X.T * weights
    return np.linalg.solve(weighted @ X + RIDGE * len(X) * np.eye(X.shape[1]), weighted @ target)
