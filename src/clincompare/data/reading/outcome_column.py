"""A table's outcome: its two classes, and the rows that have neither."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..._checks import option
from ..._text import quoted
from ..outcome import OutcomeLabels
from ..study import MOST_PREDICTORS
from .cells import shown, value_key
from .columns import SHOWN_FROM, Columns, named_rows

_MOST_CLASSES_NAMED = 8
_LONGEST_LABEL = 40  # In characters.


def take_outcome(table: Columns, name: str, positive: Any) -> tuple[np.ndarray, OutcomeLabels]:
    """Read the outcome, and remove the rows without one from the table.

    Parameters
    ----------
    table : Columns
    name : str
        The outcome's column.
    positive
        The class to detect, in any spelling, or its code in an SPSS or Stata file.

    Returns
    -------
    y : ndarray of shape (n_rows,)
        Whether each remaining row is in that class.
    labels : OutcomeLabels
        The column's name, and the two classes as the table spells them.
    """
    labels = labels_of_outcome(table, name)
    counts = labels.value_counts()
    if len(counts) != 2:
        raise ValueError(_not_two_classes(name, labels))
    positive_label = class_named(positive, list(counts.index), table.labels_of(name))
    if positive_label is None:
        classes = ", ".join(_with_count(label, count) for label, count in counts.items())
        raise ValueError(
            f"The positive label {quoted(positive)} is not in {quoted(name)}, which has {classes}."
        )
    (negative_label,) = counts.index.drop(positive_label)
    y = (labels == positive_label).to_numpy()
    return y, OutcomeLabels(name, positive_label, negative_label)


def labels_of_outcome(table: Columns, name: str) -> pd.Series:
    """Each row's label, under the column's name. The rows without one leave the table."""
    each_row_a_patient = np.arange(len(table[name]))
    labels = table.labels(name, each_row_a_patient)
    _remove_rows_without_outcome(table, labels)
    return labels.dropna().rename(name)


def _remove_rows_without_outcome(table: Columns, labels: pd.Series) -> None:
    """Remove them, and count those that hold anything else."""
    if labels.notna().all():
        return
    is_filled = pd.concat(table.cells.values(), axis=1).notna()
    n_lacking = int((is_filled.any(axis=1) & labels.isna()).sum())
    if n_lacking:
        table.n_without_outcome = n_lacking
        rows_have = "1 row has" if n_lacking == 1 else f"{n_lacking} rows have"
        table.notes.append(f"{rows_have} no outcome and cannot be used.")
    table.keep_rows(labels.notna())


def class_named(name: Any, classes: list[str], value_labels: dict[Any, str]) -> str | None:
    """The class with exactly that name, or else with that key or that code; None if none has."""
    if name in classes:
        return name
    class_of_key = {value_key(label): label for label in classes}
    if value_key(name) in class_of_key:
        return class_of_key[value_key(name)]
    label_of_code = {value_key(code): label for code, label in value_labels.items()}
    if value_key(name) in label_of_code:
        label = label_of_code[value_key(name)]
        return class_of_key.get(value_key(label))
    return None


def labels_named(
    table: Columns, cells: pd.Series, names: Sequence[Any], role: str
) -> tuple[str, ...]:
    """The labels as the table spells them. A name that no row has is taken for a mistake."""
    column = str(cells.name)
    kind = "class" if role == "classes" else f"{role} label"
    labels = []
    for name in names:
        label = class_named(name, list(cells.unique()), table.labels_of(column))
        if label is None:
            raise ValueError(
                f"The {kind} {quoted(name)} is not in {quoted(column)}, which has "
                f"{described_classes(cells)}."
            )
        labels.append(label)
    return tuple(dict.fromkeys(labels))


def _with_count(label: str, count: int) -> str:
    return f"{quoted(label[:_LONGEST_LABEL])} ({count})"


def described_classes(labels: pd.Series) -> str:
    """The labels with their counts, for a message. It shows none that could point to a patient."""
    counts = labels.value_counts()
    if _are_all_rare(counts):
        return f"{len(counts)} different values"
    classes = []
    for label, count in counts.head(_MOST_CLASSES_NAMED).items():
        if count >= SHOWN_FROM:
            classes.append(_with_count(label, count))
        else:
            classes.append(f"{shown(label)} ({named_rows(labels.index[labels == label])})")
    return ", ".join(classes) or "nothing"


def _are_all_rare(counts: pd.Series) -> bool:
    return len(counts) > _MOST_CLASSES_NAMED and counts.max() < SHOWN_FROM


def _not_two_classes(name: str, labels: pd.Series) -> str:
    counts = labels.value_counts()
    start = f"The outcome {quoted(name)} must have two classes, and has {len(counts)}"
    if _are_all_rare(counts):
        transposed = " If each marker has a row and each patient a column, transpose the table."
        return f"{start}.{transposed if len(counts) > MOST_PREDICTORS else ''}"
    message = f"{start}: {described_classes(labels)}."
    if len(counts) > 2:
        message += (
            f" To predict them all, list them in {option('classes')}, and add {option('ordered')} "
            f"if they are grades. To merge them into two, give each to {option('positive')} or "
            f"{option('negative')}. If they say how follow-up ended, give its length with "
            f"{option('time')}. Only a label that means unknown belongs in {option('missing')}."
        )
    return message
