"""A table of patients, ready for a comparison."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from .._text import quoted
from .classes import Classes, classes_of, each_of
from .follow_up import FollowUp, follow_up_of
from .labels import Label
from .outcome import CaseControl, Event, OutcomeLabels, Selection, TwoClasses, prevalence_of
from .outcome import Outcome as AnyOutcome

Outcome = OutcomeLabels  # The released name of what `Study.outcome` and `Model.outcome` hold.
MOST_PREDICTORS = 500  # A table with more is wide. Each level of a category counts.


@dataclass(frozen=True)
class Notation:
    """How a file wrote one column, which a model keeps so as to read new rows alike.

    Attributes
    ----------
    decimal : str
        The decimal mark; empty if nothing in the table showed it.
    keeps_case : bool
        Whether labels that differ only in case are different levels, as genotypes are.
    labels : dict
        The label of each code, from an SPSS or Stata file.
    missing_ranges : list
        The lowest and highest value of each range that the file declared to be missing.
    """

    decimal: str = ""
    keeps_case: bool = False
    labels: dict[str, str] = field(default_factory=dict)
    missing_ranges: list[list[float]] = field(default_factory=list)


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """Predictors and an outcome. `load_study` and `read_study` make one.

    Attributes
    ----------
    X : DataFrame of shape (n_rows, n_predictors)
        The predictors, with their categories and missing values.
    y : ndarray of shape (n_rows,)
        1 for the positive class, 0 for the other. With follow-up it is 1 for the event by the
        horizon, and 0 also where that is unknown; `event` has the weights that allow for this.
        With several classes it is each row's place among their names, from 0.
    patients : ndarray or None
        Each row's patient, when a patient may have several rows.
    name : str
        What to call the study.
    positive : str
        What to call the class to detect.
    negative : str
        What to call the other class.
    notes : tuple of str
        What was changed or left out in reading.
    flow : DataFrame or None
        How many people a bundled cohort lost at each step.
    details : DataFrame or None
        Columns that describe the rows and are not predictors. `read_study` puts the columns that
        it left out here, as ranks or codes, so that they can be checked and cannot be printed.
    simulated : bool
        Whether the rows are made up.
    column : str
        The outcome's column in the table that was read.
    identifiers : tuple of str
        The columns of `details` that look like a number or code for each patient.
    trusted : tuple of str
        The columns that the user has checked, which get no warning.
    centres : ndarray or None
        Each row's centre.
    aside : DataFrame or None
        Columns that were asked for beside the predictors, such as an existing score.
    gap_codes : tuple
        Each code that was read as a gap, with its column if it is for only one.
    units : tuple
        Each column whose cells had a unit, with that unit.
    n_without_outcome : int
        The rows that were left out for that reason.
    notations : dict
        How the file wrote each column, the outcome's too.
    doubts : tuple of str
        For a table to validate on, those of the `notes` that put the validation in doubt.
    given_outcome : Outcome or None
        Set where `y` alone does not describe the outcome, as with follow-up.
    labels : dict
        For some columns, the words, unit and levels that readers are to see.
    n_without_risk : int
        Where a column of risks is validated, the rows that were left out for having none.
    selection : Selection
        The outcome's labels that were merged or chosen, by which a second table is read too.
    n_other_labels : int
        The rows that were left out for having a label that was not chosen.
    """

    X: pd.DataFrame
    y: np.ndarray
    patients: np.ndarray | None = None
    name: str = "study"
    positive: str = "1"
    negative: str = "0"
    notes: tuple[str, ...] = ()
    flow: pd.DataFrame | None = None
    details: pd.DataFrame | None = None
    simulated: bool = False
    column: str = "outcome"
    identifiers: tuple[str, ...] = ()
    trusted: tuple[str, ...] = ()
    centres: np.ndarray | None = None
    aside: pd.DataFrame | None = None
    gap_codes: tuple[tuple[str | None, str], ...] = ()
    units: tuple[tuple[str, str], ...] = ()
    n_without_outcome: int = 0
    notations: Mapping[str, Notation] = field(default_factory=dict)
    doubts: tuple[str, ...] = ()
    given_outcome: AnyOutcome | None = None
    labels: Mapping[str, Label] = field(default_factory=dict)
    n_without_risk: int = 0
    selection: Selection = Selection()
    n_other_labels: int = 0

    def __post_init__(self) -> None:
        y = np.asarray(self.y, dtype=int) if self.classes else TwoClasses(self.y).y
        object.__setattr__(self, "y", y)
        if self.classes:
            chosen = Selection(classes=self.classes.names, ordered=self.classes.ordered)
            object.__setattr__(self, "selection", chosen)
        object.__setattr__(self, "X", pd.DataFrame(self.X).reset_index(drop=True))
        if len(self.X) != len(self.y):
            raise ValueError(f"X has {len(self.X)} rows and y has {len(self.y)}.")
        if self.given_outcome is not None and not np.array_equal(y, _y_of(self.given_outcome)):
            raise ValueError("y is not that of the study's outcome: change it by with_outcome.")
        self._check_names("patients", "patient")
        self._check_names("centres", "centre")

    def _check_names(self, attribute: str, role: str) -> None:
        names = getattr(self, attribute)
        if names is None:
            return
        if len(names) != len(self.y) or pd.isna(np.asarray(names)).any():
            raise ValueError(f"{attribute} must name a {role} for every row.")
        object.__setattr__(self, attribute, np.asarray(names))

    @property
    def outcome(self) -> OutcomeLabels:
        """The outcome's column and labels."""
        return OutcomeLabels(self.column, self.positive, self.negative)

    @property
    def response(self) -> AnyOutcome:
        """The outcome itself, from which come the strata, what a fit receives, and the events."""
        if self.given_outcome is None:
            return TwoClasses(self.y, name=self.positive)
        return self.given_outcome

    @property
    def event(self) -> Event:
        """The outcome's first event. Two classes have no other."""
        return self.response.events()[0]

    def event_in(self, rows: np.ndarray) -> Event:
        """That event in these rows, given by number, with weights worked out from them alone."""
        return self.response.take(rows).events()[0]

    @property
    def follow_up(self) -> FollowUp | None:
        """The rows' times, how each ended, and the horizon, if the outcome has them."""
        return follow_up_of(self.given_outcome)

    @property
    def classes(self) -> Classes | None:
        """The names of the classes and each row's, if the study was read with several."""
        return classes_of(self.given_outcome)

    def by_event(self) -> list[Self]:
        """A study of two classes for each event of several. Any other study is its own only one."""
        if self.classes is None:
            return [self]
        rest = "a milder grade" if self.classes.ordered else "another class"
        as_two: dict[str, Any] = {"negative": rest, "given_outcome": None, "selection": Selection()}
        studies = []
        for event in self.classes.events():
            studies.append(replace(self, y=event.truth, positive=event.name, **as_two))
        return studies

    def with_outcome(self, outcome: AnyOutcome) -> Self:
        """The same patients with another outcome, such as one whose rows have weights."""
        return replace(self, y=_y_of(outcome), given_outcome=outcome)

    @property
    def prevalence(self) -> float | None:
        """For a case-control sample, the share of cases in the population that it stands for."""
        return prevalence_of(self.given_outcome)

    def with_prevalence(self, prevalence: float | None) -> Self:
        """The same rows as a case-control sample of a population with that share of cases."""
        if prevalence is None:
            return self
        if self.classes:
            raise ValueError("A prevalence corrects a sample of two classes, and not of several.")
        if self.follow_up:
            return self.with_outcome(replace(self.follow_up, prevalence=prevalence))
        return self.with_outcome(CaseControl(self.y, prevalence, self.positive))

    @property
    def sampling_weights(self) -> np.ndarray:
        """How many of the population each row stands for, whether or not its outcome is known."""
        return self.follow_up.sampling_weights() if self.follow_up else self.event.weights

    @property
    def groups(self) -> np.ndarray:
        """A number for each row's patient; the row's own number when no patients are given."""
        return np.arange(len(self.y)) if self.patients is None else pd.factorize(self.patients)[0]

    @property
    def n_parameters(self) -> int:
        """The slopes of a linear model: a category has one for each level after its first."""
        total = 0
        for _, column in self.X.items():
            total += max(column.nunique() - 1, 1) if column.dtype == "category" else 1
        return total

    @cached_property
    def n_columns(self) -> int:
        """The number of predictors, with each level of a category counted as one."""
        n_levels = self.X.select_dtypes("category").nunique()
        return int(self.X.shape[1] + (n_levels - 1).sum())

    @property
    def is_wide(self) -> bool:
        """Whether there are too many predictors to describe one by one, or for most methods."""
        return self.n_columns > MOST_PREDICTORS

    @property
    def target(self) -> str:
        """What the risk is of, in words: the class, or the event and its horizon."""
        if self.classes:
            return each_of(self.classes.names)
        event = quoted(self.positive)
        return f"{event} by {self.follow_up.timing.deadline}" if self.follow_up else event

    @property
    def class_counts(self) -> str:
        """The sizes of the classes, in words."""
        if self.classes:
            return self.classes.counts_in_words()
        if self.follow_up:
            return self.follow_up.counts_in_words()
        cases = f"{self.y.sum()} {quoted(self.positive)}"
        controls = f"{(1 - self.y).sum()} {quoted(self.negative)}"
        return f"{cases} and {controls}"

    def __repr__(self) -> str:
        return f"<Study {self.name}: {self.X.shape[1]} predictors; {self.class_counts}>"


def _y_of(outcome: AnyOutcome) -> np.ndarray:
    return outcome.y if isinstance(outcome, Classes) else outcome.events()[0].truth
