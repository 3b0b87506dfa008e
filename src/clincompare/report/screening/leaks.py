"""Signs that a comparison will look better than it should, each with its remedy."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from ..._checks import listing, option
from ..._text import quoted
from ...data.reading.identifiers import Kind, kind_of
from ...data.study import Study
from . import giveaways
from .repeats import find_repeats

SPOILS = 0.1  # From this share of repeated patients, no method is named as better.
TO_DO = " What to do: "
_MOST_COLUMNS_NAMED = 3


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
    """

    text: str
    private: tuple[str, ...] = ()
    spoils: bool = False
    inflates: bool = True
    no_horizon: bool = False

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
        Repeated patients first, and then each predictor that may not be what it seems. The columns
        in `study.trusted` are not checked. An empty list does not show that there is no leak.
    """
    leaks = []
    settled = set(study.trusted)
    repeated = _repeated_patients(study)
    if repeated is not None:
        leaks.append(repeated)
        settled.update(repeated.private)
    for name, x in study.X.items():
        if str(name) not in settled:
            leaks.extend(_leaks_of_predictor(str(name), x, study))
    return leaks


def _repeated_patients(study: Study) -> Leak | None:
    columns, share_copied = find_repeats(study)
    if not columns and not share_copied:
        return None

    if study.patients is None:
        units = "rows"
        start = "Patients seem to have several rows"
        remedy = (
            f"name the column that says who is who with {option('patient')}, or keep one row of "
            "each."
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
        sign = f"{how_many} share a value of {names} with another, as if it were an id"
        remedy += f" If they are different people, name the column with {option('trust')}."
    else:
        sign = f"about {how_many} are copies or near-copies of another"

    text = (
        f"{start}: {sign}. A model is then tested on people that it was trained on, and those that "
        f"memorise look best.{TO_DO}{remedy}"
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

    known = x.notna().to_numpy()
    unit = dict(study.units).get(name, "")
    if giveaways.is_follow_up(name, x[known], study.y[known], unit):
        sign = (
            "looks like a follow-up time, which ends when the outcome happens and so gives it away"
        )
    elif giveaways.separates_the_classes(x[known], study.y[known], study.groups[known]):
        sign = "alone all but gives the outcome away"
    elif giveaways.is_filled_for_one_class(x, study.y):
        sign = "is filled in mostly for one class"
    else:
        return
    remedy = f"if it would not be known at the time of the prediction, {drop_it}."
    yield Leak(f"{quoted(name)} {sign}.{TO_DO}{remedy}")
