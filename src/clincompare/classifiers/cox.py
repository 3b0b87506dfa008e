"""Cox regression, one model a cause, as a classifier of an event by a horizon."""

import warnings
from copy import copy
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from .abilities import Abilities
from .base import Candidates, ProbabilityClassifier, estimator, varies_only
from .partial_likelihood import TIES, RiskSets, maximise

CAUSES = (1, 2)  # The event, and any competing event. 0 is censored.
LARGEST_LOG_RATIO = 100  # Keeps hazards finite where a coefficient is on its way to infinity.
ROWS_AT_ONCE = 500  # Bounds the table of rows by event times.


class FollowUp(Protocol):
    """What Cox regression reads of an outcome."""

    @property
    def time(self) -> np.ndarray:
        """How long each row was followed."""

    @property
    def cause(self) -> np.ndarray:
        """How that ended: one of `CAUSES`, or 0."""

    @property
    def horizon(self) -> float:
        """The time by which the risk is meant."""

    def sampling_weights(self) -> np.ndarray:
        """How many patients each row stands for."""


class Hazard(NamedTuple):
    """One cause's fitted model, as far as the horizon.

    Attributes
    ----------
    slopes : ndarray of shape (n_predictors,)
        The log hazard ratios.
    centre : ndarray of shape (n_predictors,)
        The training means, which are the patient whom the baseline hazard is for.
    times, steps : ndarray of shape (n_times,)
        When the cause occurred, and how much the cumulative baseline hazard rose then.
    """

    slopes: np.ndarray
    centre: np.ndarray
    times: np.ndarray
    steps: np.ndarray

    def ratios(self, X: np.ndarray) -> np.ndarray:
        """Each row's hazard over the baseline hazard."""
        log_ratios = (X - self.centre) @ self.slopes
        return np.exp(log_ratios.clip(-LARGEST_LOG_RATIO, LARGEST_LOG_RATIO))

    def cumulative(self, times: np.ndarray, side: Any) -> np.ndarray:
        """The cumulative baseline hazard at these times ("right"), or just before ("left")."""
        return np.append(0, self.steps.cumsum())[np.searchsorted(self.times, times, side)]


def cumulative_incidence(event: Hazard, competing: Hazard, X: np.ndarray) -> np.ndarray:
    """Each row's risk of the event by the horizon, which a competing event would prevent.

    At each of the event's times, those who are still free of both leave by the two hazards
    together, and the event gets its share of them. So the risk stays within 0 and 1.
    """
    event_before = event.cumulative(event.times, "left")
    competing_before = competing.cumulative(event.times, "left")
    competing_steps = competing.cumulative(event.times, "right") - competing_before

    # These have a row for each patient, and a column for each time.
    of_event = event.ratios(X)[:, None]
    of_competing = competing.ratios(X)[:, None]
    still_free = np.exp(-of_event * event_before - of_competing * competing_before)
    event_step = of_event * event.steps
    both_steps = event_step + of_competing * competing_steps
    leaving = still_free * -np.expm1(-both_steps)
    return (leaving * event_step / both_steps).sum(axis=1).clip(0, 1)


@estimator
class Cox(ProbabilityClassifier):
    """The risk of an event by a horizon, from proportional hazards for it and for any competing.

    It is fitted to all of the follow-up, so a row that is censored early informs it too. Its study
    must have been read with `time` and `horizon`. statsmodels' `PHReg` gives the same
    coefficients, but loops over the event times in Python, too slowly for tuning in resamples.

    Parameters
    ----------
    penalty : float
        The ridge penalty. Half of it, times the sum of the squared slopes, is taken from the log
        partial likelihood. Behind `prepared`, the slopes are those of standardised numbers.
    ties : {"efron", "breslow"}
        How events at one time are handled. R's default is Efron's way.

    Attributes
    ----------
    hazards_ : list of Hazard
        The event's model, and then that of the competing events, which count as one cause.

    References
    ----------
    Cox DR (1972). Regression models and life-tables. Journal of the Royal Statistical Society B
    34, 187-220.

    Benichou J, Gail MH (1990). Estimates of absolute cause-specific risk in cohort studies.
    Biometrics 46, 813-826.

    Examples
    --------
    >>> import clincompare as cc
    >>> study = cc.load_study("followed/melanoma")
    >>> model = cc.fit_final(cc.prepared(Cox()), study)
    >>> model.predict(study.X[:2])["risk"].round(2).tolist()
    [0.57, 0.12]
    """

    penalty: float = 0.0
    ties: str = "efron"

    abilities = Abilities(scores_risks=True, holds_patients=False)

    def fit(self, X: Any, y: Any, follow_up: FollowUp | None = None) -> Self:
        """Fit a model for each cause.

        Parameters
        ----------
        X : table of shape (n_rows, n_predictors)
        y : array of shape (n_rows,)
            Whether the event came by the horizon. Only its labels are kept.
        follow_up : FollowUp
            The rows' times and causes. `compare`, `fit_final` and `Tuned` pass it.
        """
        X, _ = self._training_arrays(X, y)
        self._fit_causes(_risk_sets(X, follow_up, self.ties), follow_up, starts=None)
        return self

    def _fit_causes(self, causes: list[RiskSets], follow_up: Any, starts: Any) -> None:
        if not 0 <= self.penalty < np.inf:
            raise ValueError(f"penalty must be a number from 0 up, not {self.penalty!r}.")
        self.hazards_ = []
        for place, risk_sets in enumerate(causes):
            start = None if starts is None else starts[place].slopes
            slopes, is_finite = maximise(risk_sets, self.penalty, start)
            if not is_finite:
                message = "A level or a range has none of the events, or all: a slope is infinite."
                warnings.warn(message, ConvergenceWarning, stacklevel=3)
            times, steps = risk_sets.baseline_hazard(slopes)
            in_time = times <= follow_up.horizon
            self.hazards_.append(Hazard(slopes, risk_sets.centre, times[in_time], steps[in_time]))

    def _probability(self, X: np.ndarray) -> np.ndarray:
        if len(self.hazards_) == 1:
            (event,) = self.hazards_
            return -np.expm1(-event.steps.sum() * event.ratios(X))
        event, competing = self.hazards_
        risks = np.empty(len(X))
        for first in range(0, len(X), ROWS_AT_ONCE):
            rows = slice(first, first + ROWS_AT_ONCE)
            risks[rows] = cumulative_incidence(event, competing, X[rows])
        return risks

    def predict_proba_grid(
        self, candidates: Candidates, X: Any, y: Any, X_test: Any, follow_up: Any = None
    ) -> list[np.ndarray] | None:
        """Each penalty's risks, from one sorting of the rows and the last penalty's solution."""
        if not varies_only(candidates, "penalty"):
            return None
        model = copy(self)
        X, _ = model._training_arrays(X, y)
        causes = _risk_sets(X, follow_up, self.ties)
        found = []
        starts = None
        for candidate in candidates:
            model.penalty = candidate.get("penalty", self.penalty)
            model._fit_causes(causes, follow_up, starts)
            starts = model.hazards_
            found.append(model.predict_proba(X_test))
        return found


def _risk_sets(X: np.ndarray, follow_up: FollowUp | None, ties: str) -> list[RiskSets]:
    """Those of each cause that occurs by the horizon. To one cause, the other is censoring."""
    if follow_up is None:
        raise ValueError("Cox regression needs follow-up times, and these rows have none.")
    if ties not in TIES:
        raise ValueError(f"ties must be 'efron' or 'breslow', not {ties!r}.")
    counts = follow_up.sampling_weights()
    causes = []
    for cause in CAUSES:
        happened = follow_up.cause == cause
        if happened[follow_up.time <= follow_up.horizon].any():
            causes.append(RiskSets(X, follow_up.time, happened, ties, counts))
        elif not causes:
            raise ValueError("No training row has the event by the horizon.")
    return causes


def with_plain_baseline(cox: Cox) -> Cox:
    """What is saved. With one cause the risk needs only the sum of the steps, and no one's time."""
    cox = copy(cox)
    if len(cox.hazards_) == 1:
        (event,) = cox.hazards_
        total = event.steps.sum(keepdims=True)
        cox.hazards_ = [event._replace(times=np.zeros(1), steps=total)]
    return cox
