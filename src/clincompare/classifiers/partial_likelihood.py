"""Cox's partial likelihood for one cause, and Newton's method for its maximum."""

from typing import Any, NamedTuple

import numpy as np

TIES = ("efron", "breslow")
MOST_STEPS = 100
MOST_HALVINGS = 30
SETTLED = 1e-10  # The gain in log likelihood, for each event, that the next step must promise.
STILL_MOVING = 0.1  # A step that moves a log hazard ratio this far, for no gain, has no end.


class Likelihood(NamedTuple):
    """A log likelihood, its gradient, and minus its matrix of second derivatives."""

    value: float
    score: np.ndarray
    information: np.ndarray


class Expected(NamedTuple):
    """What some slopes imply for the rows and the events, both in order of time."""

    ratios: np.ndarray  # (n_rows, 1): each row's count, times its hazard over that at the centre
    totals: np.ndarray  # (n_events, 1): their sum over each event's risk set
    means: np.ndarray  # (n_events, n_predictors): the predictors there, weighted by the ratios


class RiskSets:
    """Rows in order of time, so that each event's risk set is the rows from some place on.

    Parameters
    ----------
    X : ndarray of shape (n_rows, n_predictors)
    time : ndarray of shape (n_rows,)
    happened : ndarray of bool, of shape (n_rows,)
        Whether the row's time ends in the event. Any other row is censored.
    ties : {"efron", "breslow"}
        Breslow gives tied events the same risk set. Efron takes from it a growing fraction of
        each of them, as if they had come in an unknown order.
    counts : ndarray of shape (n_rows,), optional
        How many patients each row stands for in a risk set. All events must have the same.
    """

    def __init__(
        self, X: np.ndarray, time: np.ndarray, happened: np.ndarray, ties: str, counts: Any = None
    ) -> None:
        order = np.argsort(time, kind="stable")
        self._order = order
        self.centre = X.mean(axis=0)
        self.X = X[order] - self.centre
        self.time = time[order]
        self.events = np.flatnonzero(happened[order])
        self._counts = 1.0 if counts is None else counts[order] / counts[happened].mean()

        # A tie is the events at one time. Most hold only one.
        self.times, self._tie_starts, self._tie, sizes = np.unique(
            self.time[self.events], return_index=True, return_inverse=True, return_counts=True
        )
        self._first_at_risk = np.searchsorted(self.time, self.times)[self._tie]
        self._n_ties_reached = np.searchsorted(self.times, self.time, side="right")
        self._fractions = np.zeros(len(self.events))
        if ties == "efron":
            place_in_tie = np.arange(len(self.events)) - self._tie_starts[self._tie]
            self._fractions = place_in_tie / sizes[self._tie]

    def _over_risk_sets(self, values: np.ndarray) -> np.ndarray:
        """For each event, the sum of the rows of `values`, which is 2-D, over its risk set."""
        from_here_on = values[::-1].cumsum(axis=0)[::-1]
        of_tied = np.add.reduceat(values[self.events], self._tie_starts)[self._tie]
        return from_here_on[self._first_at_risk] - self._fractions[:, None] * of_tied

    def _while_at_risk(self, values: np.ndarray) -> np.ndarray:
        """For each row, the sum of the rows of `values` over the events that it was at risk for."""
        by_tie = np.add.reduceat(values, self._tie_starts)
        so_far = np.vstack([np.zeros(values.shape[1]), by_tie.cumsum(axis=0)])
        sums = so_far[self._n_ties_reached]
        taken_away = np.add.reduceat(self._fractions[:, None] * values, self._tie_starts)
        sums[self.events] -= taken_away[self._tie]
        return sums

    def at(self, slopes: np.ndarray) -> Expected:
        """What a model with these slopes expects of each event."""
        ratios = (self._counts * np.exp(self.X @ slopes))[:, None]
        totals = self._over_risk_sets(ratios)
        return Expected(ratios, totals, self._over_risk_sets(ratios * self.X) / totals)

    def schoenfeld_residuals(self, expected: Expected) -> np.ndarray:
        """For each event, the predictors of its patient less their means in the risk set."""
        return self.X[self.events] - expected.means

    def information(self, expected: Expected, weights: Any = 1.0) -> np.ndarray:
        """The sum of the predictors' covariances in the risk sets, with a weight for each event.

        That is one sum over the rows, each counted for the events that are expected of it.
        """
        weights = np.reshape(weights, (-1, 1))
        counts = expected.ratios * self._while_at_risk(weights / expected.totals)
        return (counts * self.X).T @ self.X - (weights * expected.means).T @ expected.means

    def score_residuals(self, expected: Expected) -> np.ndarray:
        """What each row of the table, in its own order, adds to the score."""
        hazard = self._while_at_risk(1 / expected.totals)
        centred = self.X * hazard - self._while_at_risk(expected.means / expected.totals)
        residuals = -expected.ratios * centred
        sizes = np.bincount(self._tie)[:, None]
        means_of_tie = np.add.reduceat(expected.means, self._tie_starts) / sizes
        residuals[self.events] += self.X[self.events] - means_of_tie[self._tie]
        return residuals[np.argsort(self._order)]

    def likelihood(self, slopes: np.ndarray, penalty: float = 0.0) -> Likelihood:
        """The log partial likelihood at these slopes, less a ridge penalty."""
        expected = self.at(slopes)
        value = np.log(expected.ratios[self.events] / expected.totals).sum()
        return Likelihood(
            value - penalty * (slopes @ slopes) / 2,
            self.schoenfeld_residuals(expected).sum(axis=0) - penalty * slopes,
            self.information(expected) + penalty * np.eye(len(slopes)),
        )

    def baseline_hazard(self, slopes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The event times, and each one's step in the cumulative hazard of a row at the centre."""
        totals = self._over_risk_sets((self._counts * np.exp(self.X @ slopes))[:, None])
        return self.times, np.add.reduceat(1 / totals[:, 0], self._tie_starts)


def maximise(
    risk_sets: RiskSets, penalty: float = 0.0, start: np.ndarray | None = None
) -> tuple[np.ndarray, bool]:
    """The slopes that maximise the penalised partial likelihood, and whether all are finite.

    Redundant columns, such as an indicator for every level, share their effect. If a level has no
    events the likelihood has no maximum, and the slopes are those at which it stops rising.
    """
    slopes = np.zeros(risk_sets.X.shape[1]) if start is None else start
    # Scaled to one spread, so that what counts as redundant does not depend on the units.
    spreads = risk_sets.X.std(axis=0)
    spreads[spreads <= 1e-12 * np.abs(risk_sets.centre)] = np.inf
    current = risk_sets.likelihood(slopes, penalty)
    for _ in range(MOST_STEPS):
        information = current.information / np.outer(spreads, spreads)
        step = np.linalg.lstsq(information, current.score / spreads, rcond=1e-13)[0] / spreads
        if step @ current.score <= SETTLED * len(risk_sets.events):
            is_finite = np.abs(risk_sets.X @ step).max(initial=0) < STILL_MOVING
            return slopes + step * is_finite, bool(is_finite)
        for _ in range(MOST_HALVINGS):
            with np.errstate(all="ignore"):  # A step that overflows is halved like any other.
                trial = risk_sets.likelihood(slopes + step, penalty)
            if trial.value > current.value and np.isfinite(trial.information).all():
                break
            step /= 2
        else:
            break
        slopes, current = slopes + step, trial
    return slopes, False
