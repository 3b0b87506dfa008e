"""What is to be predicted. An outcome hides its kind from the rest of the code."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, NamedTuple, Protocol, Self

import numpy as np


class OutcomeLabels(NamedTuple):
    """What 1 and 0 stand for: the outcome's column in the user's table, and their labels."""

    column: str
    positive: str
    negative: str


class Selection(NamedTuple):
    """The labels of an outcome's column that were chosen as its classes.

    Either there are `classes`, or the `positive` labels are merged into one class. Any `negative`
    ones are merged into the other, and then a row with none of these labels is left out.
    """

    positive: tuple[Any, ...] = ()
    negative: tuple[Any, ...] = ()
    classes: tuple[Any, ...] = ()
    ordered: bool = False

    @classmethod
    def of(
        cls, positive: Any = (), negative: Any = (), classes: Any = (), ordered: bool = False
    ) -> "Selection":
        """From any sequences of labels, such as JSON gives."""
        return cls(tuple(positive), tuple(negative), tuple(classes), ordered)

    @property
    def is_plain(self) -> bool:
        """Whether at most one label is named, so that nothing is merged or left out."""
        return len(self.positive) < 2 and not self.negative and not self.classes


class Event(NamedTuple):
    """Something that happens or not. Every metric, interval, figure and table works on one.

    Attributes
    ----------
    name : str
    truth : ndarray of shape (n_rows,)
        1 where it happened, and otherwise 0.
    weights : ndarray of shape (n_rows,)
        How many patients each row stands for. A row whose truth is unknown has weight 0.
    """

    name: str
    truth: np.ndarray
    weights: np.ndarray

    @property
    def prevalence(self) -> float:
        """The weighted share of cases; missing if no row's truth is known."""
        if not self.weights.any():
            return np.nan
        return float(np.average(self.truth, weights=self.weights))

    @property
    def is_known(self) -> np.ndarray:
        """Which rows have a truth that counts."""
        return self.weights > 0

    @property
    def n_in_smaller_class(self) -> int:
        """A count of the rows whose truth is known, whatever their weights."""
        return int(np.bincount(self.truth[self.is_known], minlength=2).min())

    def among(self, rows: np.ndarray) -> "Event":
        """The event in these rows, whose weights stay as they are."""
        return Event(self.name, self.truth[rows], self.weights[rows])


class Outcome(Protocol):
    """What plans, fits and metrics ask of any kind of outcome."""

    def take(self, rows: np.ndarray) -> Self:
        """The outcome of these rows, given by number. A row may come several times."""

    def strata(self) -> np.ndarray:
        """A number from 0 for each row. Folds get equal shares of each."""

    def for_fit(self) -> tuple[np.ndarray, np.ndarray | None]:
        """The `y` and the `sample_weight` that a fit receives, worked out from these rows alone.

        Without weights, which is None, any classifier will do.
        """

    def events(self) -> list[Event]:
        """What the predictions are scored on."""


@dataclass(frozen=True, eq=False)
class TwoClasses:
    """A class to detect, and another.

    Attributes
    ----------
    y : ndarray of shape (n_rows,)
        1 for the class to detect, and 0 for the other.
    weights : ndarray of shape (n_rows,), or None
        How many patients each row stands for, as in a sample that takes too many cases.
    name : str
        What to call the class to detect.
    """

    y: np.ndarray
    weights: np.ndarray | None = None
    name: str = "1"

    def __post_init__(self) -> None:
        if not np.isin(self.y, [0, 1]).all():
            raise ValueError("y must be 0 or 1; read_study takes an outcome with other labels.")
        object.__setattr__(self, "y", np.asarray(self.y, dtype=int))
        if self.weights is not None:
            object.__setattr__(self, "weights", checked_weights(self.weights, len(self.y)))

    def take(self, rows: np.ndarray) -> Self:
        """The outcome of these rows."""
        weights = None if self.weights is None else self.weights[rows]
        return type(self)(self.y[rows], weights, self.name)

    def strata(self) -> np.ndarray:
        """The classes."""
        return self.y

    def for_fit(self) -> tuple[np.ndarray, np.ndarray | None]:
        """The classes, and the weights unless all are 1."""
        if self.weights is None or (self.weights == 1).all():
            return self.y, None
        return self.y, self.weights

    def events(self) -> list[Event]:
        """One event: being of the class to detect."""
        weights = np.ones(len(self.y)) if self.weights is None else self.weights
        return [Event(self.name, self.y, weights)]


@dataclass(frozen=True, eq=False)
class CaseControl:
    """Two classes that were sampled apart, from a population whose share of cases is known.

    A method is fitted to the sample as it is, so any will do, and its log odds are then moved by
    `offset`. In every measure the classes are weighted back to the population.

    Attributes
    ----------
    y : ndarray of shape (n_rows,)
    prevalence : float
    name : str

    References
    ----------
    Prentice RL, Pyke R (1979). Logistic disease incidence models and case-control studies.
    Biometrika 66, 403-411.
    """

    y: np.ndarray
    prevalence: float
    name: str = "1"

    def __post_init__(self) -> None:
        require_prevalence(self.prevalence)

    @property
    def offset(self) -> float:
        """The population's log odds, less those of these rows."""
        odds_in_sample = self.y.sum() / (1 - self.y).sum()
        return float(np.log(self.prevalence / (1 - self.prevalence) / odds_in_sample))

    def take(self, rows: np.ndarray) -> Self:
        """These rows, as a sample of the same population."""
        return replace(self, y=self.y[rows])

    def strata(self) -> np.ndarray:
        """The classes."""
        return self.y

    def for_fit(self) -> tuple[np.ndarray, None]:
        """The classes, with no weights."""
        return self.y, None

    def events(self) -> list[Event]:
        """One event. A row's weight is its class's share of the population, over that here."""
        in_population = np.where(self.y == 1, self.prevalence, 1 - self.prevalence)
        in_sample = np.bincount(self.y)[self.y] / len(self.y)
        return [Event(self.name, self.y, in_population / in_sample)]


def n_in_smallest_class(outcome: Outcome) -> int:
    """The fewest rows that any event has on either side of it."""
    return min(event.n_in_smaller_class for event in outcome.events())


def prevalence_of(outcome: Any) -> float | None:
    """The share of cases in the population, if an outcome is that of a case-control sample."""
    return getattr(outcome, "prevalence", None)


def require_prevalence(prevalence: Any) -> None:
    """Refuse a prevalence that is not a share."""
    if not isinstance(prevalence, Real) or not 0 < float(prevalence) < 1:
        raise ValueError(
            f"A prevalence is a share between 0 and 1, such as 0.05 for 5%, not {prevalence!r}."
        )


def checked_weights(weights: Any, n_rows: int) -> np.ndarray:
    """Weights as floats. Refuse any that are missing, negative, or not one for each row."""
    weights = np.asarray(weights, dtype=float)
    if weights.shape != (n_rows,):
        raise ValueError(f"Give a weight for each of the {n_rows} rows, not {weights.size}.")
    wrong = np.flatnonzero(~np.isfinite(weights) | (weights < 0))
    if wrong.size:
        raise ValueError(
            f"Row {wrong[0]} has the weight {weights[wrong[0]]:g}; a weight is a number from 0 up."
        )
    return weights
