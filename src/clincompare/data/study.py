"""A table of patients, ready for a comparison."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._text import quoted


class Outcome(NamedTuple):
    """What `y` stands for: its column in the user's table, and the labels of 1 and 0."""

    column: str
    positive: str
    negative: str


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
    """Predictors and a two-class outcome. `load_study` and `read_study` make one.

    Attributes
    ----------
    X : DataFrame
        The predictors, with their categories and missing values.
    y : ndarray
        1 for the positive class, 0 for the other.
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

    def __post_init__(self) -> None:
        if not np.isin(self.y, [0, 1]).all():
            raise ValueError("y must be 0 or 1; read_study takes an outcome with other labels.")
        object.__setattr__(self, "X", pd.DataFrame(self.X).reset_index(drop=True))
        object.__setattr__(self, "y", np.asarray(self.y, dtype=int))
        if len(self.X) != len(self.y):
            raise ValueError(f"X has {len(self.X)} rows and y has {len(self.y)}.")
        for role in ("patients", "centres"):
            if (names := getattr(self, role)) is not None:
                object.__setattr__(self, role, np.asarray(names))
                if len(names) != len(self.y) or pd.isna(names).any():
                    raise ValueError(f"{role} must name a {role[:-1]} for every row.")

    @property
    def outcome(self) -> Outcome:
        """The outcome's column and labels."""
        return Outcome(self.column, self.positive, self.negative)

    @property
    def groups(self) -> np.ndarray:
        """A number for each row's patient; the row's own number when no patients are given."""
        return np.arange(len(self.y)) if self.patients is None else pd.factorize(self.patients)[0]

    @property
    def n_parameters(self) -> int:
        """The slopes of a linear model: a category has one for each level after its first."""
        return sum(
            max(x.nunique() - 1, 1) if x.dtype == "category" else 1 for _, x in self.X.items()
        )

    @property
    def class_counts(self) -> str:
        """The sizes of the two classes, in words."""
        positive, negative = quoted(self.positive), quoted(self.negative)
        return f"{self.y.sum()} {positive} and {(1 - self.y).sum()} {negative}"

    def __repr__(self) -> str:
        return f"<Study {self.name}: {self.X.shape[1]} predictors; {self.class_counts}>"
