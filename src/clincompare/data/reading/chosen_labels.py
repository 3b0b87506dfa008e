"""An outcome whose classes the user has chosen among its labels: some merged, some left out."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..._checks import listing, option
from ..._text import counted, in_words, quoted
from ..classes import MOST_CLASSES, Classes
from ..outcome import Selection
from .columns import SHOWN_FROM, Columns, as_list, named_rows
from .outcome_column import labels_named, labels_of_outcome


def selection_asked(positive: Any, negative: Any, classes: Any, ordered: bool) -> Selection:
    """From the options of `read_study` as they were given. Refuse any that do not go together."""
    asked = Selection.of(as_list(positive), as_list(negative), as_list(classes), ordered)
    if asked.classes and (asked.positive or asked.negative):
        raise ValueError(
            f"{option('classes')} names every class, so leave out {option('positive')} and "
            f"{option('negative')}."
        )
    if ordered and not asked.classes:
        raise ValueError(
            f"{option('ordered')} needs the grades in {option('classes')}, the mildest first."
        )
    if not asked.classes and not asked.positive:
        raise ValueError(
            f"Name the class to detect with {option('positive')}, or several classes with "
            f"{option('classes')}."
        )
    return asked


def as_spelt(table: Columns, name: str, asked: Selection) -> Selection:
    """The selection with each label as the column spells it. One that no row has is refused."""
    labels = labels_of_outcome(table, name)
    spelt = {}
    for role in ("positive", "negative", "classes"):
        spelt[role] = labels_named(table, labels, getattr(asked, role), role)
    if len(spelt["classes"]) < len(asked.classes):
        raise ValueError(f"{option('classes')} names a class twice: {listing(asked.classes)}.")
    if in_both := [label for label in spelt["positive"] if label in spelt["negative"]]:
        raise ValueError(f"{listing(in_both)} cannot be both positive and negative.")
    return Selection(**spelt, ordered=asked.ordered)


def merge_into_two(table: Columns, name: str, selection: Selection) -> str:
    """Give the positive labels one name, and the negative ones another. Return the first name.

    If there are negative labels, the rows with any other label leave the table.
    """
    labels = labels_of_outcome(table, name)
    merged: dict[str, str] = {}
    for members in (selection.positive, selection.negative):
        merged |= dict.fromkeys(members, " or ".join(members))
    table.cells[name] = labels.astype(object).replace(merged)
    if selection.negative:
        _leave_out_others(table, labels, list(merged))
    return merged[selection.positive[0]]


def take_classes(table: Columns, name: str, selection: Selection) -> Classes:
    """Read an outcome of several classes. The rows with any other label leave the table."""
    labels = _leave_out_others(table, labels_of_outcome(table, name), selection.classes)
    return Classes(labels.map(selection.classes.index), selection.classes, selection.ordered)


def _leave_out_others(table: Columns, labels: pd.Series, chosen: Sequence[str]) -> pd.Series:
    """Remove and count the rows whose label was not chosen, and return the labels that stay."""
    is_chosen = labels.isin(chosen)
    others = labels[~is_chosen]
    if len(others):
        table.n_other_labels = len(others)
        table.notes.append(
            f"Left out, for having another label in {quoted(labels.name)}: {_in_words(others)}."
        )
    table.keep_rows(is_chosen)
    return labels[is_chosen]


def _in_words(others: pd.Series) -> str:
    """How many rows have each label. A report prints this, so a rare label is not named."""
    counts = others.value_counts()
    common = counts[counts >= SHOWN_FROM].head(MOST_CLASSES)
    parts = [f"{count} rows with {listing([label])}" for label, count in common.items()]
    rare = others.index[~others.isin(common.index)]
    if len(rare):
        where = f"{named_rows(rare)}; check for a slip of typing"
        parts.append(f"{counted(len(rare), 'row')} with a rare label ({where})")
    return in_words(parts)
