"""Resampling plans: which rows train and which rows test, the same for every method."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from .._checks import listing, option, require_known, require_whole
from .._text import counted
from ..data.outcome import n_in_smallest_class
from ..data.study import Study
from .folds import stratified_folds

BOOTSTRAP = "bootstrap"
CROSS_VALIDATION = "cross_validation"
HOLDOUT = "holdout"


@dataclass(frozen=True, eq=False, repr=False)
class Plan:
    """Training and test rows for each resample. Iterating gives (train, test) pairs.

    Attributes
    ----------
    kind : {"bootstrap", "cross_validation", "holdout"}
    train : tuple of ndarray
        Each resample's training rows, with copies in a bootstrap.
    groups : ndarray of shape (n_rows,)
        A number for each row's patient. A resample tests the patients that it does not train on.
    seed : int
        The source of every method's random numbers.
    n_repeats : int
        How often cross-validation runs through the rows.
    stratified : bool
        Whether the folds are known to have been dealt by class.
    centres : tuple of str
        The centre that each fold holds out, if the folds are centres.
    """

    kind: str
    train: tuple[np.ndarray, ...]
    groups: np.ndarray
    seed: int
    n_repeats: int = 1
    stratified: bool = False
    centres: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        require_whole("seed", self.seed, 0)

    @classmethod
    def from_samples(cls, study: Study, rows: Any, seed: int = 0) -> Self:
        """A bootstrap plan from given samples, each a sequence of zero-based row numbers."""
        samples = []
        for number, given in enumerate(getattr(rows, "values", rows)):
            sample = np.asarray(given)
            if sample.ndim != 1 or not sample.size:
                raise ValueError(f"Sample {number} must be a sequence of row numbers.")
            wrong = sample[~np.isin(sample, np.arange(len(study.y)))]
            if wrong.size:
                raise ValueError(
                    f"Sample {number} has row {wrong[0]}; rows run from 0 to {len(study.y) - 1}."
                )
            samples.append(sample.astype(int))
        require_whole("The number of samples", len(samples), 1)
        return cls(BOOTSTRAP, tuple(samples), study.groups, seed)

    @classmethod
    def from_folds(cls, study: Study, fold_of_each_row: Any, seed: int = 0) -> Self:
        """A cross-validation plan from each row's fold, of shape (n_rows,) or (n_repeats, n_rows).

        Any numbers or names will do for the folds. A patient's rows must share one.
        """
        repeats = np.atleast_2d(np.asarray(fold_of_each_row))
        if repeats.shape[1:] != study.y.shape or pd.isna(repeats).any():
            raise ValueError(f"Give a fold for each of the study's {len(study.y)} rows.")
        groups = study.groups
        first_row_of_patient = np.unique(groups, return_index=True)[1][groups]
        train = []
        for folds in repeats:
            names = np.unique(folds)
            require_whole("The number of folds", len(names), 2)
            apart = np.flatnonzero(folds != folds[first_row_of_patient])
            if apart.size:
                rows = f"{first_row_of_patient[apart[0]]} and {apart[0]}"
                raise ValueError(f"Rows {rows} are of one patient but in different folds.")
            for name in names:
                train.append(np.flatnonzero(folds != name))
        return cls(CROSS_VALIDATION, tuple(train), groups, seed, len(repeats))

    @property
    def with_replacement(self) -> bool:
        """Whether this is a bootstrap."""
        return self.kind == BOOTSTRAP

    @property
    def is_one_split(self) -> bool:
        """Whether one fitted model is tested, so that only the test patients are chance."""
        return self.kind == HOLDOUT

    @property
    def description(self) -> str:
        """How the plan was made, as it stands in a sentence."""
        if self.with_replacement:
            return f"{len(self)} bootstrap samples"
        if self.is_one_split:
            return f"one test set of {len(self.test[0])} rows"
        if self.centres:
            return f"leaving out each of {len(self)} centres in turn"
        kind = "stratified cross-validation" if self.stratified else "cross-validation"
        text = f"{len(self) // self.n_repeats}-fold {kind}"
        return f"{text}, repeated {self.n_repeats} times" if self.n_repeats > 1 else text

    @cached_property
    def counts(self) -> np.ndarray:
        """How often each resample (a row) trains on each row of the study (a column)."""
        n = len(self.groups)
        return np.array([np.bincount(rows, minlength=n) for rows in self.train])

    @cached_property
    def n_trained(self) -> np.ndarray:
        """The number of distinct rows that each resample trains on."""
        return np.count_nonzero(self.counts, axis=1)

    @cached_property
    def held_out(self) -> np.ndarray:
        """Whether each resample (a row) tests each row of the study (a column)."""
        return (self.by_patient(self.counts) == 0).take(self.groups, axis=1)

    @cached_property
    def share_held_out(self) -> float:
        """The share of the rows that a resample tests, on average."""
        return float(self.held_out.mean())

    @cached_property
    def test(self) -> tuple[np.ndarray, ...]:
        """Each resample's held-out rows."""
        return tuple(map(np.flatnonzero, self.held_out))

    @cached_property
    def n_patients(self) -> int:
        """The number of patients."""
        return int(np.count_nonzero(np.bincount(self.groups)))

    @cached_property
    def _rows_are_patients(self) -> bool:
        return np.array_equal(self.groups, np.arange(len(self.groups)))

    def count_patients(self, rows: np.ndarray) -> int:
        """The number of patients who have a row in the mask `rows`."""
        marked = rows if self._rows_are_patients else np.bincount(self.groups, rows)
        return int(np.count_nonzero(marked))

    def by_patient(self, cells: np.ndarray) -> np.ndarray:
        """A resample x row table, with each patient's rows added up into one column."""
        if self._rows_are_patients:
            return cells
        return np.array([np.bincount(self.groups, of_resample) for of_resample in cells])

    def __len__(self) -> int:
        return len(self.train)

    def __iter__(self) -> Any:
        return zip(self.train, self.test, strict=True)

    def __repr__(self) -> str:
        return f"<Plan {self.kind}: {len(self)} resamples of {len(self.groups)} rows>"


def bootstrap(study: Study, n_samples: int = 100, seed: int = 2008) -> Plan:
    """Draw as many patients as there are, with replacement. Those who are not drawn are tested.

    Parameters
    ----------
    study : Study
    n_samples : int
        More samples extend the same sequence.
    seed : int
        For the samples, and for every method's random numbers.
    """
    require_whole("n_samples", n_samples, 1)
    require_whole("seed", seed, 0)
    groups = study.groups
    n_patients = groups.max() + 1
    draws = np.random.default_rng(seed).integers(n_patients, size=(n_samples, n_patients))
    if n_patients == len(groups):  # Patients are then numbered as their rows are.
        return Plan(BOOTSTRAP, tuple(draws), groups, seed)
    rows_of = pd.Series(groups).groupby(groups).indices
    samples = []
    for patients in draws:
        samples.append(np.concatenate([rows_of[patient] for patient in patients]))
    return Plan(BOOTSTRAP, tuple(samples), groups, seed)


def cross_validation(study: Study, n_folds: int = 5, n_repeats: int = 1, seed: int = 2011) -> Plan:
    """Folds of whole patients, stratified by the outcome. Each fold is tested in turn.

    Parameters
    ----------
    study : Study
    n_folds : int
    n_repeats : int
        How often the folds are dealt. More repeats extend the same sequence.
    seed : int
        For the folds, and for every method's random numbers.
    """
    require_whole("n_folds", n_folds, 2)
    require_whole("n_repeats", n_repeats, 1)
    require_whole("seed", seed, 0)
    strata = study.response.strata()
    groups = study.groups
    n_patients = groups.max() + 1
    fewest = n_in_smallest_class(study.response)
    if min(fewest, n_patients) < n_folds:
        raise ValueError(
            f"{study.name} is too small for {n_folds} folds: it has {study.class_counts}, "
            f"from {n_patients} patients. Every fold needs a row of each class."
        )
    rng = np.random.default_rng(seed)
    train = []
    for _ in range(n_repeats):
        folds = stratified_folds(strata, groups, n_folds, rng)
        for fold in range(n_folds):
            train.append(np.flatnonzero(folds != fold))
    return Plan(CROSS_VALIDATION, tuple(train), groups, seed, n_repeats, stratified=True)


def holdout(study: Study, test_rows: Any, seed: int = 0) -> Plan:
    """One split, whose intervals are for the very models that are fitted on it.

    Parameters
    ----------
    study : Study
    test_rows : array
        Zero-based row numbers, or a true or false for each row. All other rows train.
    seed : int
        For every method's random numbers.
    """
    given = np.asarray(test_rows)
    every = np.arange(len(study.y))
    if given.dtype == bool and given.shape == every.shape:
        given = every[given]
    if given.ndim != 1 or given.dtype == bool or not np.isin(given, every).all():
        raise ValueError(f"test_rows must be row numbers from 0 to {every[-1]}, or a mask of them.")
    tested = np.isin(every, given)
    if tested.all() or not tested.any():
        raise ValueError("A holdout needs some rows to train on, and some to test.")
    split = every[~tested & np.isin(study.groups, study.groups[tested])]
    if split.size:
        raise ValueError(f"Row {split[0]} would train, but its patient has a row among test_rows.")
    return Plan(HOLDOUT, (every[~tested],), study.groups, seed)


def by_centre(study: Study, seed: int = 0) -> Plan:
    """Leave one centre out. Its intervals are for the mean over new centres."""
    if study.centres is None:
        raise ValueError(f"{study.name} has no centres: name their column with {option('centre')}.")
    names, folds = np.unique(study.centres.astype(str), return_inverse=True)
    if len(names) < 2:
        raise ValueError(f"All rows are from one centre, {listing(names)}; two are needed.")
    moved = pd.Series(folds).groupby(study.groups).nunique() > 1
    if moved.any():
        raise ValueError(
            f"{counted(moved.sum(), 'patient')} with rows in several centres would be both trained "
            "on and tested. Keep each patient in one centre."
        )
    return replace(Plan.from_folds(study, folds, seed), centres=tuple(names.tolist()))


def plan_for_report(
    study: Study, protocol: str, n_samples: int, n_folds: int, n_repeats: int, seed: int
) -> Plan:
    """A "bootstrap" or "cross-validation" plan with enough resamples for an interval."""
    require_known("protocol", protocol, ["bootstrap", "cross-validation"])
    if protocol == "cross-validation":
        return cross_validation(study, n_folds, n_repeats, seed)
    require_whole("The number of samples", n_samples, 2)
    return bootstrap(study, n_samples, seed)
