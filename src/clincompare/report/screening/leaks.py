"""Signs that a comparison will look better than it should, each with its remedy."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._checks import listing, option
from ..._text import quoted
from ...data.reading.identifiers import Kind, kind_of
from ...data.reading.numeric_columns import has_number_type
from ...data.study import Study
from . import follow_up_signs as signs
from . import giveaways
from .many_columns import with_few_markers, worth_checking
from .repeats import find_repeats

SPOILS = 0.1  # From this share of repeated patients, no method is named as better.
TO_DO = " What to do: "
_MOST_COLUMNS_NAMED = 3
_ALONE = "predicts the outcome almost perfectly on its own"
_GIVES_AWAY = (
    "looks like a follow-up time, which ends when the outcome happens and so gives it away"
)


class Leak(NamedTuple):
    """One warning.

    Attributes
    ----------
    text : str
        What was found, and what to do about it.
    private : tuple of str
        The columns whose values must not be shown.
    spoils : bool
        Whether patients are repeated so often that no verdict holds.
    inflates : bool
        Whether the results may be too good for it. They are not for a column that was left out.
    no_horizon : bool
        Whether patients seem to have been followed over time, so that the risks have no horizon.
    separates : bool
        Whether one predictor tells the classes apart all but perfectly.
    """

    text: str
    private: tuple[str, ...] = ()
    spoils: bool = False
    inflates: bool = True
    no_horizon: bool = False
    separates: bool = False

    @property
    def finding(self) -> str:
        """The warning without its remedy, for those who cannot run the study again."""
        finding, _, _ = self.text.rpartition(TO_DO)
        return finding or self.text


def find_leaks(study: Study) -> list[Leak]:
    """Look for what a classifier can use in this table, and would not have for a new patient.

    Returns
    -------
    list of Leak
        Repeated patients first, then each predictor that may not be what it seems, and last any
        follow-up time that was left out. The columns in `study.trusted` are not checked. An empty
        list does not show that there is no leak. The checks of a wide table allow for its width.
    """
    leaks = []
    settled = set(study.trusted)
    repeated = _repeated_patients(with_few_markers(study))
    if repeated is not None:
        leaks.append(repeated)
        settled.update(repeated.private)
    of_predictors: dict[str, list[Leak]] = {}
    unused: list[Leak] = []
    for event in _as_two_classes(study):  # A column is warned of for the first event that it leaks.
        for name in worth_checking(event):
            if str(name) not in settled and not of_predictors.get(name):
                of_predictors[name] = list(_leaks_of_predictor(str(name), event.X[name], event))
        unused = unused or list(_unused_follow_up(event))
    if study.is_wide:
        of_predictors = _with_giveaways_as_one(of_predictors, study.column in study.trusted)
    for own in of_predictors.values():
        leaks += own
    return leaks + unused


def _as_two_classes(study: Study) -> list[Study]:
    """Its events; and for grades each one alone too, since a column may mark only the middle."""
    events = study.by_event()
    if study.classes and study.classes.ordered:
        events += study.with_outcome(replace(study.classes, ordered=False)).by_event()[1:-1]
    return events


def _with_giveaways_as_one(
    of_predictors: dict[str, list[Leak]], is_settled: bool
) -> dict[str, list[Leak]]:
    """Hundreds of markers may each tell two tissues apart, and one warning will do for them."""
    names = [name for name, own in of_predictors.items() if own and own[0].separates]
    if len(names) <= _MOST_COLUMNS_NAMED:
        return of_predictors
    text = (
        f"Each of {len(names)} markers {_ALONE}: {listing(names, _MOST_COLUMNS_NAMED)}. That may "
        "reflect the disease, or it may be that the classes were measured in different "
        f"batches.{TO_DO}check that the classes were handled alike, and then name the outcome with "
        f"{option('trust')}."
    )
    others = {name: own for name, own in of_predictors.items() if name not in names}
    return others if is_settled else others | {names[0]: [Leak(text)]}


def _repeated_patients(study: Study) -> Leak | None:
    columns, share_copied = find_repeats(study)
    if not columns and not share_copied:
        return None

    if study.patients is None:
        units = "rows"
        start = "Patients seem to have several rows"
        remedy = (
            f"name the column that identifies the patient with {option('patient')}, or keep one "
            "row for each patient."
        )
    else:
        units = "patients"
        start = "Some people seem to count as several patients"
        remedy = "check that the patient column gives each person one id."

    share = max([share_copied, *columns.values()])
    n_patients = study.groups.max() + 1
    how_many = f"{round(share * n_patients)} {units}"
    if columns:
        ids = [name for name in columns if name in study.identifiers]
        names = listing(ids or columns, _MOST_COLUMNS_NAMED)
        sign = (
            f"{how_many} share a value of {names} with another, as they would if it identified the "
            "patient"
        )
        remedy += f" If they are different people, name the column with {option('trust')}."
    else:
        sign = f"about {how_many} are copies or near-copies of another"

    text = (
        f"{start}: {sign}. A model is then tested on people that it was trained on, which favours "
        f"the methods that overfit most.{TO_DO}{remedy}"
    )
    return Leak(text, private=tuple(columns), spoils=share >= SPOILS)


def _leaks_of_predictor(name: str, x: pd.Series, study: Study) -> Iterator[Leak]:
    drop_it = f"leave it out with {option('drop')}"

    kind = kind_of(name, x, study.groups)
    if kind is None and giveaways.numbers_the_rows(x):
        kind = Kind.ID
    if kind:
        yield Leak(
            f"{quoted(name)} {kind.value}, and can give away the outcome through when or where a "
            f"patient was seen.{TO_DO}unless it is a measurement, {drop_it}.",
            private=(name,),
        )

    # A row that is censored early is in neither class.
    has_outcome = study.event.is_known
    known = x.notna().to_numpy() & has_outcome
    y = study.y[known]
    separates = False
    if _is_follow_up(name, x[known], known, study):
        if study.follow_up is None and not signs.is_a_stay(name):
            text = f"{quoted(name)} {_GIVES_AWAY}.{TO_DO}{_use_as_time()}"
            yield Leak(text, no_horizon=True)
            return
        sign = _GIVES_AWAY
    elif giveaways.separates_the_classes(x[known], y, study.groups[known]):
        sign = _ALONE
        separates = True
    elif giveaways.is_filled_for_one_class(x[has_outcome], study.y[has_outcome]):
        sign = "is recorded mostly for one class, so whether it is missing gives the outcome away"
    else:
        return
    remedy = f"if it would not be known at the time of the prediction, {drop_it}."
    yield Leak(f"{quoted(name)} {sign}.{TO_DO}{remedy}", separates=separates)


def _is_follow_up(name: str, x: pd.Series, rows: np.ndarray, study: Study) -> bool:
    """Whether a predictor is a follow-up time. `x` has its values in the rows of that mask."""
    if not has_number_type(x):
        return False
    if study.follow_up and signs.follows_the_times(x, study.follow_up.time[rows]):
        return True
    unit = dict(study.units).get(name, "")
    return (
        signs.is_named_as_follow_up(name, x, study.outcome)
        or signs.is_time_cut_short(name, x, study.y[rows])
        or signs.has_shape_of_follow_up(name, x, study.y[rows], unit)
    )


def _unused_follow_up(study: Study) -> Iterator[Leak]:
    """A warning of follow-up among the columns that were left out, which are known as ranks."""
    if study.details is None or study.follow_up:
        return
    names = []
    for name, column in study.details.items():
        if name in study.trusted or signs.is_a_stay(str(name)):
            continue
        x = column.dropna()
        is_named = signs.is_named_as_follow_up(str(name), x, study.outcome)
        if is_named or signs.is_time_cut_short(str(name), x, study.y[column.notna()]):
            names.append(name)
    if names:
        text = (
            f"The table seems to have a follow-up time, in {listing(names, _MOST_COLUMNS_NAMED)}. "
            "Leaving it out counts a patient who was lost early as one who stayed well."
            f"{TO_DO}{_use_as_time()} If it is something else, or all were followed equally long, "
            f"name it with both {option('drop')} and {option('trust')}."
        )
        yield Leak(text, inflates=False, no_horizon=True)


def _use_as_time() -> str:
    return (
        f"give it to {option('time')} (if it is an age or a date, name the column for the start of "
        "follow-up first), and give the time by which the risk is predicted with "
        f"{option('horizon')}."
    )
