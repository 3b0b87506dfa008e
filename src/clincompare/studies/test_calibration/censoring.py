"""Tables from a followed cohort, with censoring that we impose, so that what it hides is known."""

import warnings
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.stats import rankdata, zscore
from sklearn.exceptions import ConvergenceWarning

from ...classifiers.cox import Cox
from ...data.cohorts import load_study
from ...data.follow_up import CENSORED, EVENT, FollowUp
from ...data.study import Study
from ...design.plan import Plan
from ...report.screening.limits import MIN_PER_CLASS
from .populations import RULES

WEIGHTED = ("lda", "naive_bayes", "rpart")  # Keys of `RULES`. Their counts may be any weights.
HAZARD_RATIO_OF_LOSS = 2  # For each SD of a predictor's rank, where censoring depends on one.


class Cohort(NamedTuple):
    """Everybody whose outcome at the horizon is known. The unit of `X` is the cohort's SD."""

    X: pd.DataFrame
    follow_up: FollowUp


class Drawn(NamedTuple):
    """A table as a researcher would have it, and its follow-up had nobody been lost."""

    study: Study
    complete: FollowUp


@cache
def complete_cohort(key: str) -> Cohort:
    """A bundled followed cohort, without those who were lost before its horizon."""
    study = load_study(f"followed/{key}")
    assert study.follow_up is not None
    known = np.flatnonzero(~study.follow_up.is_lost)
    X = pd.get_dummies(study.X.take(known), drop_first=True).astype(float)
    return Cohort((X - X.mean()) / X.std(), study.follow_up.take(known))


@dataclass(frozen=True)
class Censored:
    """Tables drawn with replacement from a cohort, whose patients leave at a constant rate.

    Parameters
    ----------
    cohort : str
        A key of the followed cohorts.
    n_patients : int
        In each table.
    lost : float
        The expected share who leave before their outcome at the horizon is known.
    depends_on : str
        A predictor whose higher values leave sooner. By default leaving is pure chance.
    """

    cohort: str
    n_patients: int
    lost: float
    depends_on: str = ""

    @cached_property
    def rates_of_loss(self) -> np.ndarray:
        """Each member's hazard of leaving, at the level that loses the wanted share."""
        X, follow_up = complete_cohort(self.cohort)
        relative = np.ones(len(X)) / follow_up.horizon
        if self.depends_on:
            relative *= HAZARD_RATIO_OF_LOSS ** zscore(rankdata(X[self.depends_on]))
        exposure = relative * np.minimum(follow_up.time, follow_up.horizon)

        def excess(level: float) -> float:
            return np.mean(1 - np.exp(-level * exposure)) - self.lost

        return brentq(excess, 0, 100) * relative

    def draw(self, rng: np.random.Generator) -> Drawn:
        """One table, drawn again until a report would take it."""
        X, everybody = complete_cohort(self.cohort)
        while True:
            rows = rng.integers(len(X), size=self.n_patients)
            complete = everybody.take(rows)
            leaves_at = rng.exponential(1 / self.rates_of_loss[rows])
            cause = np.where(leaves_at < complete.time, CENSORED, complete.cause)
            seen = replace(complete, time=np.minimum(leaves_at, complete.time), cause=cause)
            if min(seen.ended_in(EVENT).sum(), seen.is_event_free.sum()) >= MIN_PER_CLASS:
                study = Study(X.take(rows), seen.ended_in(EVENT), given_outcome=seen)
                return Drawn(study, complete)


def held_out_risks(study: Study, plan: Plan) -> dict[str, np.ndarray]:
    """The risks of Cox regression, and of the `WEIGHTED` rules with each training set's weights.

    Returns
    -------
    dict from a method to an ndarray of shape (n_resamples, n_rows)
        NaN for a training row.
    """
    assert study.follow_up is not None
    X = study.X.to_numpy()
    weights = np.zeros(plan.counts.shape)
    of_cox = np.full(plan.counts.shape, np.nan)
    for resample, (train, test) in enumerate(plan):
        trained_on = study.follow_up.take(train)
        weights[resample] = np.bincount(train, trained_on.events()[0].weights, len(X))
        # An infinite slope, from a level without events, is part of what is being tried.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            cox = Cox().fit(X[train], study.y[train], trained_on)
        of_cox[resample, test] = cox.predict_proba(X[test])[:, 1]

    risks = {"cox": of_cox}
    for method in WEIGHTED:
        risks[method] = np.where(plan.held_out, RULES[method](X, study.y, weights, X), np.nan)
    return risks
