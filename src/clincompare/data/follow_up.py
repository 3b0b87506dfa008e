"""An event by a horizon, where some patients are lost or have a competing event before it."""

from dataclasses import dataclass, replace
from math import inf, isclose
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np

from .._text import counted, in_words, plain_number, quoted
from .outcome import Event, require_prevalence

# How a row's follow-up ends.
CENSORED = 0
EVENT = 1
COMPETING = 2

WIDEST_LOG_RATIO = 20  # of two rates of sampling

DAYS_IN = {
    "year": 365.25,
    "month": 365.25 / 12,
    "week": 7,
    "day": 1,
    "hour": 1 / 24,
    "second": 1 / 86_400,
}


class Timing(NamedTuple):
    """By when a risk is meant, and how the table recorded its follow-up.

    Attributes
    ----------
    horizon : float
        On the scale of the times.
    unit : str
        In the singular, such as "year". It is empty if the table does not say.
    columns : tuple of str
        The column of times, or those of the start and the end.
    competing, censored : tuple of str
        The outcome's labels that stand for each.
    """

    horizon: float
    unit: str = ""
    columns: tuple[str, ...] = ()
    competing: tuple[str, ...] = ()
    censored: tuple[str, ...] = ()

    def in_words(self, time: float) -> str:
        """A length of time: "5 years", or the bare number if the unit is not known."""
        number = plain_number(time, digits=6)
        return counted(number, self.unit) if self.unit else number

    @property
    def deadline(self) -> str:
        """The horizon as it follows "by" or "before": "5 years", or "time 1826"."""
        text = self.in_words(self.horizon)
        return text if self.unit else f"time {text}"

    @property
    def competing_in_words(self) -> str:
        """The competing events' labels, as "'death' or 'transplant'"."""
        return in_words([quoted(label) for label in self.competing], "or")

    def has_horizon_of(self, other: "Timing") -> bool:
        """Whether two horizons are the same, to within a day in a year, as far as units show."""
        if not self.unit or not other.unit:
            return self.horizon == other.horizon
        in_days = self.horizon * DAYS_IN[self.unit]
        return isclose(in_days, other.horizon * DAYS_IN[other.unit], rel_tol=1 / 365)


def require_horizon(horizon: Any) -> None:
    """Refuse a horizon that is not a length of time."""
    is_number = isinstance(horizon, Real) and not isinstance(horizon, bool)
    if not is_number or not 0 < float(horizon) < inf:
        raise ValueError(f"A horizon is a time above 0, such as 5 for 5 years, not {horizon!r}.")


@dataclass(frozen=True, eq=False)
class FollowUp:
    """Whether an event happens by a horizon, as two classes with weights for censoring.

    A row that is censored before the horizon has weight 0. Every other row is weighted by the
    inverse of its chance of having stayed uncensored, and so stands for those who were lost.

    Attributes
    ----------
    time : ndarray of shape (n_rows,)
        How long each row was followed.
    cause : ndarray of shape (n_rows,)
        How that ended: 0 if censored, 1 in the event, and 2 in a competing event.
    timing : Timing
    name : str
        What to call the event.
    prevalence : float or None
        For a sample that took too many of those with the event, as a case-cohort study does, the
        population's cumulative incidence by the horizon.

    References
    ----------
    Gerds TA, Schumacher M (2006). Consistent estimation of the expected Brier score in general
    survival models with right-censored event times. Biometrical Journal 48, 1029-1040.

    Examples
    --------
    The second patient is lost, and those who were still followed then make up for that:

    >>> FollowUp([1, 2, 3, 9], [1, 0, 1, 0], Timing(horizon=5)).events()[0].weights
    array([1. , 0. , 1.5, 1.5])
    """

    time: np.ndarray
    cause: np.ndarray
    timing: Timing
    name: str = "1"
    prevalence: float | None = None

    def __post_init__(self) -> None:
        require_horizon(self.horizon)
        if self.prevalence is not None:
            require_prevalence(self.prevalence)
        time = np.asarray(self.time, dtype=float)
        if time.shape != np.shape(self.cause) or not (np.isfinite(time) & (time >= 0)).all():
            raise ValueError("Every row needs a cause, and a time from 0 up.")
        if not np.isin(self.cause, [CENSORED, EVENT, COMPETING]).all():
            raise ValueError("A cause is 0 if censored, 1 for the event and 2 for a competing one.")
        object.__setattr__(self, "time", time)
        object.__setattr__(self, "cause", np.asarray(self.cause, dtype=int))

    @property
    def horizon(self) -> float:
        """The time by which the risk is meant."""
        return self.timing.horizon

    def ended_in(self, cause: int) -> np.ndarray:
        """Which rows had the event, or a competing event, at or before the horizon."""
        return (self.cause == cause) & (self.time <= self.horizon)

    @property
    def is_event_free(self) -> np.ndarray:
        """Which rows are known to have passed the horizon with no event of either kind.

        As in R's riskRegression, a row that is censored exactly at the horizon is not among them.
        But if such rows outnumber those that go on, the study closed there, and they are.
        """
        beyond = self.time > self.horizon
        at_horizon = (self.time == self.horizon) & (self.cause == CENSORED)
        return beyond | at_horizon if at_horizon.sum() > beyond.sum() else beyond

    @property
    def is_lost(self) -> np.ndarray:
        """Which rows were censored too soon for their outcome to be known."""
        return (self.cause == CENSORED) & ~self.is_event_free

    def counts_in_words(self) -> str:
        """How many rows have ended in each way by the horizon."""
        counts = [f"{self.ended_in(EVENT).sum()} {quoted(self.name)} by {self.timing.deadline}"]
        if n_competing := self.ended_in(COMPETING).sum():
            counts.append(counted(n_competing, "competing event"))
        counts.append(f"{self.is_lost.sum()} censored before then")
        counts.append(f"{self.is_event_free.sum()} followed that long")
        return in_words(counts)

    def take(self, rows: np.ndarray) -> Self:
        """The follow-up of these rows."""
        return replace(self, time=self.time[rows], cause=self.cause[rows])

    def strata(self) -> np.ndarray:
        """1 for the event by the horizon, 0 for a row known to be without it, and 2 if lost."""
        return np.where(self.is_lost, 2, self.ended_in(EVENT))

    def for_fit(self) -> tuple[np.ndarray, np.ndarray | None]:
        """The event by the horizon, and weights from these rows' censoring unless none is lost."""
        if not self.is_event_free.any():
            raise ValueError("No training row is followed as far as the horizon.")
        _, truth, weights = self.events()[0]
        return truth, weights if self.is_lost.any() or self.prevalence else None

    def events(self) -> list[Event]:
        """One event. If no row reaches the horizon, nothing is known of it: all weights are 0."""
        return [self._event(self.sampling_weights())]

    def _event(self, counts: np.ndarray) -> Event:
        """The event, if each row stands for so many patients before any is censored."""
        weights = np.zeros(len(self.time))
        if self.is_event_free.any():
            is_known = ~self.is_lost
            weights[is_known] = counts[is_known] / self._chance_of_staying(counts)[is_known]
        return Event(self.name, self.ended_in(EVENT).astype(int), weights)

    def sampling_weights(self) -> np.ndarray:
        """How many patients each row stands for: 1, unless there is a `prevalence`.

        Then all who had the event, before the horizon or after, are taken to have been sampled at
        one rate, and all others at another. The ratio is that which gives the known incidence.
        """
        prevalence = self.prevalence
        if not prevalence or not self.ended_in(EVENT).any() or not self.is_event_free.any():
            return np.ones(len(self.time))
        from scipy.optimize import brentq

        def counts(log_ratio: float) -> np.ndarray:
            unscaled = np.where(self.cause == EVENT, 1, np.exp(log_ratio))
            return unscaled / unscaled.mean()

        def excess(log_ratio: float) -> float:
            return self._event(counts(log_ratio)).prevalence - prevalence

        if not excess(WIDEST_LOG_RATIO) < 0 < excess(-WIDEST_LOG_RATIO):
            raise ValueError(
                f"No weighting of these rows gives an incidence of {prevalence:g} by "
                f"{self.timing.deadline}: too many of the events come later."
            )
        return counts(brentq(excess, -WIDEST_LOG_RATIO, WIDEST_LOG_RATIO))

    def _chance_of_staying(self, counts: np.ndarray) -> np.ndarray:
        """For each row, the Kaplan-Meier chance of not being lost before its outcome is known.

        At a tie, events of either kind come before the censorings. statsmodels' curve has no such
        rule, so it would count those events among the rows that could have been lost.
        """
        known_at = np.where(self.is_event_free, inf, self.time)
        times, tie = np.unique(self.time[self.is_lost], return_inverse=True)
        n_lost = np.bincount(tie, counts[self.is_lost])
        order = np.argsort(known_at)
        from_here_on = np.append(counts[order][::-1].cumsum()[::-1], 0)
        n_going_on = from_here_on[np.searchsorted(known_at[order], times, side="right")]
        curve = np.cumprod(n_going_on / (n_going_on + n_lost))
        n_steps_before = np.searchsorted(times, known_at, side="left")
        return np.append(1.0, curve)[n_steps_before]


def follow_up_of(outcome: Any) -> FollowUp | None:
    """The outcome itself if it has times, and otherwise None."""
    return outcome if isinstance(outcome, FollowUp) else None
