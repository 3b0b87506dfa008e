"""The outcome of the table to validate on, read as the first table's was."""

from collections.abc import Iterator
from dataclasses import replace

from ..._checks import listing, option
from ..._text import quoted
from ...data.follow_up import COMPETING, FollowUp, Timing
from ...data.reading import new_levels
from ...data.reading.chosen_labels import merge_into_two, take_classes
from ...data.reading.columns import Columns
from ...data.reading.follow_up_columns import as_two_classes, read_follow_up
from ...data.reading.outcome_column import described_classes, labels_of_outcome, take_outcome
from ...data.reading.rules import Predictor
from ...data.reading.table import Taken
from ...data.study import Notation, Study

ANOTHER_UNIT = 6  # Times that differ by this factor may be in days and weeks, or months and years.


def as_predictor(first: Study) -> Predictor:
    """The first table's outcome as a column of levels, the positive one first."""
    selection = first.selection
    others = list(selection.negative) or [first.negative]
    if first.follow_up:
        others = [*first.follow_up.timing.competing, *first.follow_up.timing.censored]
    notation = first.notations.get(first.column, Notation())
    levels = selection.classes or [*(selection.positive or [first.positive]), *others]
    return Predictor(first.column, list(levels), notation=notation)


def take(table: Columns, name: str, first: Study, decimal: str | None) -> Taken:
    """The outcome in the column of that name. Rows without one leave the table."""
    labels = new_levels.as_levels(table[name], table.labels_of(name), as_predictor(first))
    table.cells[name] = labels.astype(object)
    if first.classes:
        classes = take_classes(table, name, first.selection)
        return Taken(classes.y, first.outcome, classes)
    if not first.selection.is_plain:
        merge_into_two(table, name, first.selection)
    if first.follow_up:
        follow_up = _follow_up(table, name, first.follow_up, decimal)
        y, found = as_two_classes(follow_up, name)
        return Taken(y, first.outcome._replace(negative=found.negative), follow_up, first.selection)
    try:
        y, found = take_outcome(table, name, first.positive)
    except ValueError as error:
        advice = f"Other words for the two classes can be paired with {option('relabel')}."
        raise ValueError(f"{error} {advice}") from error
    return Taken(y, first.outcome._replace(negative=found.negative), None, first.selection)


def _follow_up(table: Columns, name: str, first: FollowUp, decimal: str | None) -> FollowUp:
    timing = first.timing._replace(columns=tuple(table.find_all(first.timing.columns)))
    status = labels_of_outcome(table, name)
    known = [first.name, *timing.competing, *timing.censored]
    unknown = status[~status.isin(known)]
    if not unknown.empty:
        raise ValueError(
            f"{quoted(name)} has {described_classes(unknown)}, and in training it had only "
            f"{listing(known)}. Pair each new label with one of those by {option('relabel')}."
        )
    second = read_follow_up(table, status, first.name, timing, decimal)
    _require_same_unit(first.timing, second.timing)
    return replace(second, timing=second.timing._replace(unit=second.timing.unit or timing.unit))


def _require_same_unit(first: Timing, second: Timing) -> None:
    if first.unit and second.unit and first.unit != second.unit:
        raise ValueError(
            f"Its times are in {second.unit}s, and in training they were in {first.unit}s. "
            "Give both tables the same unit."
        )


def doubts(first: Study, second: Study) -> Iterator[str]:
    """A sentence on each sign that the outcome does not mean the same in both tables."""
    if first.follow_up and second.follow_up:
        yield from _unlike_follow_up(first.follow_up, second.follow_up)
    elif second.negative != first.negative:
        yield (
            f"Its other class is {quoted(second.negative)}, and in training it was "
            f"{quoted(first.negative)}. Check that {quoted(first.positive)} means the same in both "
            f"tables, and pair the labels with {option('relabel')}."
        )


def _unlike_follow_up(first: FollowUp, second: FollowUp) -> Iterator[str]:
    if second.time.max() > ANOTHER_UNIT * first.time.max():
        yield (
            f"Its times run to {second.time.max():g}, and in training they ran to "
            f"{first.time.max():g}. Check that both tables use the same unit."
        )
    if first.ended_in(COMPETING).any() and not (second.cause == COMPETING).any():
        yield (
            f"No patient's follow-up in this table ends in {listing(first.timing.competing)}. If "
            "such patients were recorded as censored, its observed risk is too high."
        )
