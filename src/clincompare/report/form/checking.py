"""What the form finds out about a table and its options, before any fitting. It has no widgets."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from ..._checks import ON_COMMAND_LINE
from ..._text import counted, quoted
from ...data.reading.columns import Columns
from ...data.reading.identifiers import MAX_LEVELS
from ...data.study import Study
from ..asked_tables import read_tables
from ..entries import check_design
from ..request import OPTIONS, Request
from ..screening.first_table import describe_predictors, file_for_report
from ..screening.leaks import find_leaks

_NO_COLUMN = "\0"  # Stands for the outcome until it is chosen.
_FLAG = re.compile(r"(?<![\w'-])--[a-z][a-z-]*")
_TITLE_OF_FLAG = {option.flag: f"“{option.heading}”" for option in OPTIONS.values()}


class Lists(NamedTuple):
    """What there is to pick from: the table's columns, and the outcome's labels with their rows."""

    columns: list[str]
    labels: dict[str, int]


class Checked(NamedTuple):
    """A study that can be run, and what the command would say of it."""

    study: Study
    summary: str
    notes: list[str]
    private: list[str]


@contextmanager
def _naming_flags() -> Iterator[None]:
    """Messages name flags as the command's do, so that `without_flags` serves both."""
    was_set = ON_COMMAND_LINE in os.environ
    os.environ[ON_COMMAND_LINE] = "1"
    try:
        yield
    finally:
        if not was_set:
            del os.environ[ON_COMMAND_LINE]


def without_flags(message: str) -> str:
    """One of the command's messages, with the name of a field in the place of each flag."""
    return _FLAG.sub(lambda flag: _TITLE_OF_FLAG.get(flag[0], flag[0]), message)


def lists_of(values: Mapping[str, Any]) -> Lists:
    """Read the file as far as its header, and as far as the outcome's labels if that is chosen."""
    outcome = values.get("outcome", "")
    options = {name: values.get(name) for name in ("sheet", "encoding")}
    with _naming_flags():
        table = Columns(file_for_report(values["file"], outcome or _NO_COLUMN, **options), False)
    if outcome not in table.cells:
        return Lists(list(table.cells), {})
    table.declare_missing(None)
    counts = table.labels(outcome).value_counts()
    return Lists(list(table.cells), counts.to_dict() if len(counts) <= MAX_LEVELS else {})


def checked(values: Mapping[str, Any]) -> Checked:
    """Do all that the command does before it fits. A fault raises the command's own error."""
    with _naming_flags():
        request = Request(**{"positive": "", **values})
        study, other = read_tables(request)
        check_design(study, request)
        leaks = find_leaks(study)
    predictors = counted(study.X.shape[1], "predictor")
    summary = f"There are {len(study.y)} rows ({study.class_counts}) and {predictors}."
    notes = [*study.notes, *(leak.text for leak in leaks)]
    if other:
        notes += [f"In {other.name}: {note}" for note in other.notes]
    return Checked(study, summary, notes, [name for leak in leaks for name in leak.private])


def how_read(found: Checked, names: list[str]) -> dict[str, str]:
    """For each of these columns that is a predictor: its kind, its values and its gaps."""
    study = found.study
    shown = Study(study.X.filter(names), study.by_event()[0].y, study.patients)
    described = {}
    for name, kind, n_gaps, values in describe_predictors(shown, found.private).to_numpy():
        gaps = f" It has {counted(n_gaps, 'gap')}." if n_gaps else ""
        described[name] = f"A {kind}: {values}.{gaps}"
    return described


def column_in(message: str, names: list[str]) -> str | None:
    """The column that a message is about, if it begins with one, as those on a column do."""
    for name in names:
        if re.match(rf"(In |Column |In column )?{re.escape(quoted(name))}", message):
            return name
    return None
