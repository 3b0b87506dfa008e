"""A table's follow-up: how long each row was followed, and how that ended."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._checks import listing, option
from ..._text import counted, quoted
from ..follow_up import CENSORED, COMPETING, DAYS_IN, EVENT, FollowUp, Timing, require_horizon
from ..outcome import OutcomeLabels
from .cells import value_key
from .columns import Columns, as_list, named_rows
from .dates import days_between
from .identifiers import Kind, kind_of, words
from .numeric_columns import read_numeric_columns, without_unit
from .outcome_column import described_classes, labels_named, labels_of_outcome

_UNITS = {
    "year": r"years?|yrs?",
    "month": r"months?|mos",
    "week": r"weeks?|wks?",
    "day": r"days?",
    "hour": r"hours?|hrs?",
    "second": r"seconds?",
}


class Asked(NamedTuple):
    """The options of `read_study` that describe follow-up, with each column as the table has it."""

    time: Sequence[str]
    horizon: Any
    competing: Sequence[Any]
    censored: Sequence[Any]

    @classmethod
    def of(cls, table: Columns, time: Any, horizon: Any, competing: Any, censored: Any) -> "Asked":
        """From the options as they were given. Refuse any that do not go together."""
        asked = cls(table.find_all(time), horizon, as_list(competing), as_list(censored))
        if not asked.time:
            for name in ("horizon", "competing", "censored"):
                if getattr(asked, name) not in (None, []):
                    raise ValueError(f"{option(name)} needs the follow-up time: {option('time')}.")
            return asked
        if len(asked.time) > 2:
            raise ValueError(f"{option('time')} takes one column, or a start and an end.")
        if horizon is None:
            raise ValueError(
                f"{option('time')} needs {option('horizon')}: the time by which the risk is meant."
            )
        require_horizon(horizon)
        return asked


def take_follow_up(
    table: Columns, outcome: str, positive: Any, asked: Asked, decimal: str | None
) -> FollowUp:
    """Read each row's time and status, and remove the rows without a status from the table.

    Parameters
    ----------
    table : Columns
    outcome : str
        The column that says how each row's follow-up ended.
    positive
        The event's label.
    asked : Asked
    decimal : str or None
        The decimal mark, if the user named it.
    """
    status = labels_of_outcome(table, outcome)
    (event,) = labels_named(table, status, [positive], "positive")
    competing = labels_named(table, status, asked.competing, "competing")
    censored = labels_named(table, status, asked.censored, "censored")
    if status.nunique() == 2 and not competing and not censored:
        censored = tuple(status[status != event].unique())
        table.notes.append(f"In {quoted(outcome)}, {quoted(censored[0])} was read as censored.")
    timing = Timing(float(asked.horizon), "", tuple(asked.time), competing, censored)
    return read_follow_up(table, status, event, timing, decimal)


def read_follow_up(
    table: Columns, status: pd.Series, event: str, timing: Timing, decimal: str | None
) -> FollowUp:
    """The follow-up of the table's rows, once the meaning of each label of `status` is settled.

    The result's `timing` has the unit that this table shows. It is refused if it ends before the
    horizon, or has no event by then.
    """
    cause = _causes(status, event, timing)
    if table.n_without_outcome and not (cause == CENSORED).any():
        raise ValueError(
            f"{quoted(status.name)} is empty in {counted(table.n_without_outcome, 'row')}, and no "
            "row is censored. If an empty cell means censored, write that in it. Otherwise remove "
            "those rows."
        )
    time, unit = _times(table, timing, decimal)
    follow_up = FollowUp(time.to_numpy(), cause, timing._replace(unit=unit), event)
    _require_events_and_survivors(follow_up)
    if n_at_zero := (time == 0).sum():
        table.notes.append(
            f"The time is 0 in {counted(n_at_zero, 'row')}. An event there counts as an event at "
            "once, and a censored row as having no follow-up."
        )
    return follow_up


def as_two_classes(follow_up: FollowUp, column: str) -> tuple[np.ndarray, OutcomeLabels]:
    """A study's `y` and labels: the event by the horizon, against every other row."""
    labels = OutcomeLabels(column, follow_up.name, f"no {follow_up.name}")
    return follow_up.ended_in(EVENT), labels


def _causes(status: pd.Series, event: str, timing: Timing) -> np.ndarray:
    cause_of = {event: EVENT}
    for cause, labels in ((COMPETING, timing.competing), (CENSORED, timing.censored)):
        for label in labels:
            if cause_of.setdefault(label, cause) != cause:
                raise ValueError(
                    f"The label {quoted(label)} can be only one of positive, competing and "
                    "censored."
                )
    unnamed = status[~status.isin(cause_of)]
    if not unnamed.empty:
        raise ValueError(
            f"{quoted(status.name)} also has {described_classes(unnamed)}. Name each label: with "
            f"{option('competing')} if it rules the event out, as death does, or with "
            f"{option('censored')} if follow-up only stopped."
        )
    return status.map(cause_of).to_numpy(dtype=int)


def _times(table: Columns, timing: Timing, decimal: str | None) -> tuple[pd.Series, str]:
    """Each row's time, and the unit if anything shows it."""
    for name in timing.columns:
        _require_filled(table, name)
    if holds_dates(table, timing.columns[-1]) or holds_dates(table, timing.columns[0]):
        time, unit = _years_between_dates(table, timing), "year"
    else:
        time, unit = _from_numbers(table, timing.columns, decimal)
    if (time < 0).any():
        fault = f"{quoted(timing.columns[0])} is negative"
        if len(timing.columns) == 2:
            fault = f"{quoted(timing.columns[1])} comes before {quoted(timing.columns[0])}"
        raise ValueError(f"{fault} in {named_rows(time.index[time < 0])}: no time can be under 0.")
    return time, unit


def holds_dates(table: Columns, name: str) -> bool:
    """Whether a column holds dates, by its file's word or by its cells."""
    each_row_a_patient = np.arange(len(table[name]))
    return name in table.dates or kind_of(name, table[name], each_row_a_patient) is Kind.DATES


def _require_filled(table: Columns, name: str) -> None:
    cells = table[name]
    if cells.isna().any():
        raise ValueError(
            f"The time column {quoted(name)} is empty in {named_rows(cells.index[cells.isna()])}. "
            "Every row needs one: for a censored patient it is the last contact."
        )
    for_all_columns = [code for column, code in table.gap_codes if not column]
    keys = set(cells.map(value_key))
    kept = [code for code in for_all_columns if value_key(code) in keys]
    if kept:
        table.notes.append(f"In {quoted(name)}, {listing(kept)} was read as a time, not as a gap.")


def _years_between_dates(table: Columns, timing: Timing) -> pd.Series:
    for name in timing.columns:
        if len(timing.columns) == 1 or not holds_dates(table, name):
            raise ValueError(
                f"With dates, {option('time')} needs two columns of them, the start and the end; "
                f"it was given {listing(timing.columns)}."
            )
    days = days_between(table, *timing.columns)
    # Five years are 1826.25 days, so a study that closes after 1826 has reached that horizon.
    is_last_day = days == np.floor(timing.horizon * DAYS_IN["year"])
    return (days / DAYS_IN["year"]).mask(is_last_day, timing.horizon)


def _from_numbers(
    table: Columns, names: Sequence[str], decimal: str | None
) -> tuple[pd.Series, str]:
    """One column of times, or the end less the start, such as of two ages."""
    bare = {}
    for name in names:
        bare[name], unit_of_cells = without_unit(table[name])
    advice = "Correct the cells, or remove those rows."
    columns = read_numeric_columns(bare, decimal, table.delimiter, advice)
    time = columns[names[-1]].numbers
    if len(names) == 2:
        time = (time - columns[names[0]].numbers).round(10)  # 72.3 less 67.3 is then exactly 5.
    return time, unit_in(unit_of_cells) or unit_in(names[-1])


def unit_in(text: str) -> str:
    """The unit of time that a heading or a label names, in the singular; empty if none."""
    for unit, pattern in _UNITS.items():
        if re.search(rf"\b({pattern})\b", words(text)):
            return unit
    return ""


def _require_events_and_survivors(follow_up: FollowUp) -> None:
    timing = follow_up.timing
    horizon = timing.in_words(timing.horizon)
    longest = timing.in_words(float(f"{follow_up.time.max(initial=0):.4g}"))
    if not follow_up.is_event_free.any():
        raise ValueError(
            f"The horizon of {horizon} is past the follow-up, which ends at {longest}. Choose an "
            f"earlier one with {option('horizon')}, on the scale of the times."
        )
    if not follow_up.ended_in(EVENT).any():
        raise ValueError(
            f"Too few events: no row has {quoted(follow_up.name)} by the horizon of {horizon}, and "
            f"follow-up runs to {longest}. Give {option('horizon')} on the scale of the times."
        )
