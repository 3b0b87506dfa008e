"""The training level that a new cell stands for. No other cell has a say in it."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import pandas as pd

from ..._checks import option
from ..._text import quoted
from .cells import as_text, is_number, label_key, natural_order, value_key
from .columns import Columns, as_list
from .rules import Predictor, disguised, key_for

_EQUALS = re.compile(r"(?<![<>])=")  # Not the sign in a label such as ">=65".


class _Pair(NamedTuple):
    """One entry of `relabel`. Its column is empty if the user named none."""

    column: str
    new_label: str
    training_label: str


def as_levels(cells: pd.Series, own_labels: Mapping[Any, str], predictor: Predictor) -> pd.Series:
    """A new column as categories.

    Parameters
    ----------
    cells : Series
    own_labels : mapping
        The new file's labels for its codes, if it is from SPSS or Stata.
    predictor : Predictor
        The column as it was in training.

    Returns
    -------
    Series
        Its categories are the training levels in their order, and then any unseen ones.
    """
    level_of_cell = {}
    for cell in cells.dropna().unique():
        level_of_cell[cell] = _level_of(cell, own_labels.get(cell), predictor)
    known = list(predictor.levels or [])
    unseen = sorted(set(level_of_cell.values()) - set(known), key=natural_order)
    values = [level_of_cell.get(cell) for cell in cells]
    return pd.Series(pd.Categorical(values, categories=known + unseen), cells.index)


def _level_of(cell: Any, own_label: str | None, predictor: Predictor) -> Any:
    """A cell's level, or its text if training had no such level."""
    text = as_text(cell if own_label is None else own_label)
    level = _level_named(text, predictor)
    if level is not None:
        return level
    if own_label is None:  # The cell may be one of the training file's codes.
        level = _level_coded(cell, predictor)
    elif not predictor.notation.labels:  # Training had the bare codes.
        level = _level_named(cell, predictor)
    return text if level is None else level


def _level_named(label: Any, predictor: Predictor) -> Any:
    """The level with that name, or None. Case counts only where it did in training."""
    for key in (as_text, key_for(predictor.notation)):  # The exact spelling comes first.
        names = (key(label), disguised(key(label)))
        for level in predictor.levels or []:
            if key(level) in names:
                return level
    return None


def _level_coded(code: Any, predictor: Predictor) -> Any:
    """The level that had this code in the training file, or None."""
    label_of = {}
    for training_code, label in predictor.notation.labels.items():
        label_of[value_key(training_code)] = label
    for key, label in label_of.items():
        if value_key(label) in label_of and value_key(label) != key:
            return None  # Where one code is another's label, a cell could mean either.
    if value_key(code) not in label_of:
        return None
    return _level_named(label_of[value_key(code)], predictor)


def relabel(table: Columns, wanted: Mapping[str, Predictor], pairs: Any) -> None:
    """Put training labels in the place of the new file's, as the user has paired them.

    Parameters
    ----------
    table : Columns
        The new rows, which are changed in place.
    wanted : mapping
        Each predictor, under the name that its column has in the new table.
    pairs : str, list of str or None
        Each is "NEW=OLD" or "COLUMN:NEW=OLD". One that names no column is for every column where
        the second label is known and the first is not.
    """
    parsed = [_parse_pair(text, wanted) for text in as_list(pairs)]
    replacements: dict[str, dict[str, str]] = {}
    for pair in parsed:
        for name in _columns_for(pair, wanted):
            replacements.setdefault(name, {})[pair.new_label] = pair.training_label

    # A column's labels are all replaced at once, so that two can be swapped.
    for name, predictor in wanted.items():
        if name in replacements:
            key = key_for(predictor.notation)
            by_key = {key(new): old for new, old in replacements[name].items()}
            replaced = table.text(name).map(key, na_action="ignore").map(by_key)
            table.cells[name] = table[name].mask(replaced.notna(), replaced)


def _parse_pair(text: str, columns: Iterable[str]) -> _Pair:
    column_of_key = {label_key(name): name for name in columns}
    column = ""
    equation = text
    start, colon, rest = text.partition(":")
    if colon and label_key(start) in column_of_key:  # Otherwise the colon is part of a label.
        column = column_of_key[label_key(start)]
        equation = rest

    labels = [as_text(label) for label in _EQUALS.split(equation, maxsplit=1)]
    if len(labels) != 2 or not all(labels):
        raise ValueError(
            f"Give {option('relabel')} as NEW=OLD or COLUMN:NEW=OLD, not {quoted(text)}."
        )
    return _Pair(column, labels[0], labels[1])


def _columns_for(pair: _Pair, wanted: Mapping[str, Predictor]) -> list[str]:
    """The columns to which a pair applies; a refusal if there are none."""
    new = quoted(pair.new_label)
    old = quoted(pair.training_label)
    if pair.column:
        if _is_known(pair.training_label, wanted[pair.column]):
            return [pair.column]
        fault = f"column {quoted(pair.column)} has no label {old}"
    else:
        names = []
        for name, predictor in wanted.items():
            has_training_label = _is_known(pair.training_label, predictor)
            if has_training_label and not _is_known(pair.new_label, predictor):
                names.append(name)
        if names:
            return names
        fault = f"no column has a label {old} and lacks {new}"
    raise ValueError(
        f"Cannot read {new} as {old}: in training, {fault}. Give {option('relabel')} the new "
        "file's label first, as in Y=yes, or smoker:Y=yes for one column."
    )


def _is_known(label: str, predictor: Predictor) -> bool:
    if predictor.levels is None:
        return is_number(label)
    return _level_named(label, predictor) is not None
