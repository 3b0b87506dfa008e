"""The training level that a new cell stands for. No other cell has a say in it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from ..._checks import option
from ..._text import quoted
from .cells import as_text, is_number, label_key, natural_order, value_key
from .columns import Columns, as_list
from .rules import Predictor, disguised

_EQUALS = re.compile(r"(?<![<>])=")  # Not the sign in a label such as ">=65".


def level_named(label: Any, predictor: Predictor) -> Any:
    """The level with that name, or None. Case counts only where it did in training."""
    levels = predictor.levels or []
    keys = [as_text] if predictor.notation.keeps_case else [as_text, value_key]
    for key in keys:
        for level in levels:
            if key(level) in (key(label), disguised(key(label))):
                return level
    return None


def _level_coded(code: Any, predictor: Predictor) -> Any:
    """The level that had this code in the training file, or None."""
    labels = {value_key(known): label for known, label in predictor.notation.labels.items()}
    for known, label in labels.items():
        if value_key(label) in labels.keys() - {known}:
            return None  # Where one code is another's label, a cell could mean either.
    key = value_key(code)
    return level_named(labels[key], predictor) if key in labels else None


def _level_of(cell: Any, own_label: str | None, predictor: Predictor) -> Any:
    """A cell's level, or its text if training had no such level."""
    text = as_text(cell if own_label is None else own_label)
    level = level_named(text, predictor)
    if level is None and own_label is None:
        level = _level_coded(cell, predictor)
    elif level is None and not predictor.notation.labels:  # Training had the bare codes.
        level = level_named(cell, predictor)
    return text if level is None else level


def as_levels(cells: pd.Series, own_labels: Mapping[Any, str], predictor: Predictor) -> pd.Series:
    """A column as categories: the training levels in their order, and then any unseen ones.

    `own_labels` are the new file's labels for its codes, if it is from SPSS or Stata.
    """
    known, meaning = list(predictor.levels or []), {}
    for cell in cells.dropna().unique():
        meaning[cell] = _level_of(cell, own_labels.get(cell), predictor)
    unseen = sorted(set(meaning.values()) - set(known), key=natural_order)
    values = [meaning.get(cell) for cell in cells]
    return pd.Series(pd.Categorical(values, [*known, *unseen]), cells.index)


def relabel(table: Columns, wanted: Mapping[str, Predictor], pairs: Any) -> None:
    """Put training labels in the place of the new file's, as the user has paired them.

    A pair that names no column is for every column where the second label is known and the first
    is not.
    """
    changes: dict[str, dict[str, str]] = {name: {} for name in wanted}
    for column, new, old in _parsed(pairs, list(wanted)):
        fitting = []
        for name in [column] if column else wanted:
            if _is_known(old, wanted[name]) and (column or not _is_known(new, wanted[name])):
                fitting.append(name)
        if not fitting:
            where = f"column {quoted(column)} has no" if column else "no column has a"
            other = "" if column else f" and lacks {quoted(new)}"
            raise ValueError(
                f"Cannot read {quoted(new)} as {quoted(old)}: in training, {where} label "
                f"{quoted(old)}{other}. Give {option('relabel')} the new file's label first, as "
                "in Y=yes, or smoker:Y=yes for one column."
            )
        for name in fitting:
            changes[name][new] = old
    for name, predictor in wanted.items():
        if changes[name]:
            key = as_text if predictor.notation.keeps_case else value_key
            olds = {key(new): old for new, old in changes[name].items()}
            found = table.text(name).map(key, "ignore").map(olds)
            table.cells[name] = table[name].mask(found.notna(), found)


def _is_known(label: str, predictor: Predictor) -> bool:
    if predictor.levels is None:
        return is_number(label)
    return level_named(label, predictor) is not None


def _parsed(pairs: Any, columns: Sequence[str]) -> list[tuple[str, str, str]]:
    """Each pair's column, which may be empty, its new label and its training label."""
    by_key, found = {label_key(name): name for name in columns}, []
    for text in as_list(pairs):
        start, colon, rest = text.partition(":")
        column = by_key.get(label_key(start), "") if colon else ""
        labels = [as_text(label) for label in _EQUALS.split(rest if column else text, maxsplit=1)]
        if len(labels) != 2 or not all(labels):
            raise ValueError(
                f"Give {option('relabel')} as NEW=OLD or COLUMN:NEW=OLD, not {quoted(text)}."
            )
        found.append((column, labels[0], labels[1]))
    return found
