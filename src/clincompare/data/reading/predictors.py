"""Which columns become predictors, as numbers or categories, and what is kept of the others."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._checks import option
from ..._text import quoted
from .cells import Percent, label_key
from .columns import Columns
from .doubts import UNITS_ADVICE, doubts, has_mixed_units, mixed_units, worth_doubting
from .identifiers import Kind, kind_of
from .markers import read_markers
from .numeric_columns import as_numbers, is_numeric, read_numeric_columns, without_unit


class LeftOut(NamedTuple):
    """The columns that are no predictors: their ranks or codes, and which of them are ids."""

    details: pd.DataFrame | None
    identifiers: tuple[str, ...]


def read_predictors(
    table: Columns,
    names: list[str],
    patients: np.ndarray,
    categories: Collection[str],
    wanted: Collection[str],
    decimal: str | None,
) -> pd.DataFrame:
    """Read columns as numbers or categories, and leave out empty ones, ids, names and dates.

    Parameters
    ----------
    table : Columns
        Its notes, units and decimal marks are added to.
    names : list of str
        The columns to read.
    patients : ndarray of shape (n_rows,)
        Each row's patient.
    categories : collection of str
        The columns to read as categories, whatever they hold.
    wanted : collection of str
        The columns that the user has named, which are kept even if they look like ids or dates.
    decimal : str or None
        The decimal mark, if the user named it.

    Returns
    -------
    DataFrame
        The columns that are kept, in the order of `names`.
    """
    markers = read_markers(table, [name for name in names if name not in categories], decimal)
    found = {}
    numeric = {}
    for name in names:
        if name in markers:
            found[name] = markers[name]
            continue
        if table[name].isna().all():
            _leave_out_empty(table, name)
            continue

        is_category = name in categories or _is_declared_category(table, name)
        if is_category:
            cells = table.labels(name, patients)
            unit = ""
        else:
            cells, unit = without_unit(table[name])

        if name not in wanted and name not in categories:
            kind = _kind(table, name, cells, patients)
            if kind:
                _leave_out(table, name, cells, kind)
                continue

        if is_category:
            found[name] = table.in_order(name, cells)
        elif is_numeric(cells) and name not in table.dates:
            found[name] = cells  # It keeps its place, and becomes numbers below.
            numeric[name] = cells
            _note_unit(table, name, unit)
        else:
            if name in wanted:
                _refuse_free_text(table, name, cells, patients)
            found[name] = table.in_order(name, table.labels(name, patients))

    # These are read together, since one column may show the decimal mark of another.
    for name, column in read_numeric_columns(numeric, decimal, table.delimiter).items():
        found[name] = column.numbers
        table.decimals[name] = column.decimal
    return pd.DataFrame(found)


def note_doubts(table: Columns, X: pd.DataFrame, settled: Collection[str]) -> None:
    """Add notes on the predictors that the user has not `settled`."""
    for name in worth_doubting(X):
        if name not in settled:
            table.notes.extend(doubts(name, X[name], table.labels_of(name)))


def without_values(columns: dict[str, pd.Series], patients: np.ndarray) -> LeftOut:
    """Columns as ranks, or as codes if they have no order.

    They can then be searched for repeated patients, and no value of theirs can be printed.
    """
    hidden = {}
    identifiers = []
    for name, cells in columns.items():
        if cells.isna().all():
            continue
        is_id = kind_of(name, cells, patients) is Kind.ID
        if is_id:
            identifiers.append(name)
        if not is_id and is_numeric(cells):
            numbers = as_numbers(cells, ".").fillna(as_numbers(cells, ","))
            hidden[name] = numbers.rank().to_numpy()
        else:
            codes, levels = pd.factorize(cells.map(label_key, na_action="ignore"))
            hidden[name] = pd.Categorical.from_codes(codes, range(len(levels)))
    details = pd.DataFrame(hidden) if hidden else None
    return LeftOut(details, tuple(identifiers))


def _is_declared_category(table: Columns, name: str) -> bool:
    """Whether a frame has the column as categories, or its file labels every value.

    Labels on a few values, such as the ends of a scale, leave a column numeric.
    """
    labelled_codes = list(table.labels_of(name))
    return name in table.categorical or table[name].dropna().isin(labelled_codes).all()


def _kind(table: Columns, name: str, cells: pd.Series, patients: np.ndarray) -> Kind | None:
    if name in table.dates:
        return Kind.DATES
    return kind_of(name, cells, patients)


def _refuse_free_text(table: Columns, name: str, cells: pd.Series, patients: np.ndarray) -> None:
    """Refuse ids, names or dates that were asked for, as each would become a category."""
    kind = _kind(table, name, cells, patients)
    if kind:
        raise ValueError(
            f"Column {quoted(name)} {kind.value}, with {cells.nunique()} different texts. If "
            f"they are categories, say so with {option('categories')}."
        )


def _note_unit(table: Columns, name: str, unit: str) -> None:
    if unit:
        table.units[name] = unit
        table.notes.append(f"Column {quoted(name)} was read as numbers, in {quoted(unit)}.")
    elif any(isinstance(cell, Percent) for cell in table.cells[name]):
        table.notes.append(
            f"In {quoted(name)}, only some cells are formatted as percentages, so 45% was read as "
            "0.45. Check that the other cells are fractions too."
        )


def _leave_out_empty(table: Columns, name: str) -> None:
    if name in table.filled:
        table.leave_out(
            f"Column {quoted(name)} is filled only on rows without an outcome",
            "To use it, move each patient's value to the row that has their outcome.",
        )
    else:
        table.leave_out(f"Column {quoted(name)} is empty")


def _leave_out(table: Columns, name: str, cells: pd.Series, kind: Kind) -> None:
    """Leave out a column of ids, names or dates, and say how to keep it if that is a mistake."""
    reason = f"Column {quoted(name)} {kind.value}"
    surely_dates = kind is Kind.DATES and (name in table.dates or not is_numeric(cells))
    if surely_dates:
        advice = "Give an age or an interval instead."
    elif is_numeric(cells):
        advice = f"If it is a measurement, name it with {option('trust')}."
    elif has_mixed_units(cells):
        reason = mixed_units(name)
        advice = UNITS_ADVICE
    else:
        reason = f"Column {quoted(name)} has {cells.nunique()} different texts, so it {kind.value}"
        advice = f"If they are categories, say so with {option('categories')}."
    table.leave_out(reason, advice)
