"""Which columns become predictors, as numbers or categories, and what is kept of the others."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from ..._checks import option
from ..._text import quoted
from .cells import Percent, as_numbers, is_numeric, label_key, numbers_and_marks, without_unit
from .columns import Columns
from .doubts import UNITS_ADVICE, doubts, has_mixed_units, mixed_units
from .identifiers import Kind, kind_of


def predictors(
    table: Columns,
    names: list[str],
    patients: np.ndarray,
    coded: Collection[str],
    wanted: Collection[str],
    decimal: str | None,
) -> pd.DataFrame:
    """Floats and categories. Ids, names and dates are left out, unless `coded` or `wanted`."""
    found, numeric = {}, {}
    for name in names:
        cells, labels = table[name], table.labels_of(name)
        if cells.isna().all():
            _leave_out_empty(table, name)
            continue
        # Labels on a few values, such as the ends of a scale, leave a column numeric.
        if name in coded or name in table.categorical or cells.dropna().isin(list(labels)).all():
            text = table.labels(name, patients)
            if name in coded or name in wanted or not _leaves_out(table, name, text, patients):
                found[name] = table.in_order(name, text)
            continue
        cells, unit = without_unit(cells)
        if name not in wanted and _leaves_out(table, name, cells, patients):
            continue
        if is_numeric(cells) and name not in table.dates:
            found[name] = numeric[name] = cells
            _note_unit(table, name, unit)
        elif name in wanted and (kind := _kind(table, name, cells, patients)):
            raise ValueError(
                f"Column {quoted(name)} {kind.value}, with {cells.nunique()} different texts. If "
                f"they are categories, say so with {option('categories')}."
            )
        else:
            found[name] = table.in_order(name, table.labels(name, patients))
    numbers, marks = numbers_and_marks(numeric, decimal, table.delimiter)
    table.decimals |= marks
    return pd.DataFrame(found | numbers)


def _note_unit(table: Columns, name: str, unit: str) -> None:
    if unit:
        table.units[name] = unit
        table.notes.append(f"Column {quoted(name)} was read as numbers, in {quoted(unit)}.")
    elif any(isinstance(cell, Percent) for cell in table.cells[name]):
        table.notes.append(
            f"In {quoted(name)}, only some cells are formatted as percentages, so 45% was read as "
            "0.45. Check that the other cells are fractions too."
        )


def note_doubts(table: Columns, X: pd.DataFrame, settled: Collection[str]) -> None:
    """Add notes on the predictors that the user has not `settled`."""
    for name in X.columns.difference(list(settled), sort=False):
        table.notes += doubts(name, X[name], table.labels_of(name))


def _leave_out_empty(table: Columns, name: str) -> None:
    if name in table.filled:
        table.leave_out(
            f"Column {quoted(name)} is filled only on rows without an outcome",
            "To use it, move each patient's value to the row that has their outcome.",
        )
    else:
        table.leave_out(f"Column {quoted(name)} is empty")


def _kind(table: Columns, name: str, cells: pd.Series, patients: np.ndarray) -> Kind | None:
    return Kind.DATES if name in table.dates else kind_of(name, cells, patients)


def _leaves_out(table: Columns, name: str, cells: pd.Series, patients: np.ndarray) -> bool:
    kind = _kind(table, name, cells, patients)
    if kind is None:
        return False
    if kind is Kind.DATES and (name in table.dates or not is_numeric(cells)):
        table.leave_out(
            f"Column {quoted(name)} {kind.value}", "Give an age or an interval instead."
        )
    elif is_numeric(cells):
        advice = f"If it is a measurement, name it with {option('trust')}."
        table.leave_out(f"Column {quoted(name)} {kind.value}", advice)
    elif has_mixed_units(cells):
        table.leave_out(mixed_units(name), UNITS_ADVICE)
    else:
        advice = f"If they are categories, say so with {option('categories')}."
        reason = f"Column {quoted(name)} has {cells.nunique()} different texts, so it {kind.value}"
        table.leave_out(reason, advice)
    return True


def without_values(
    columns: dict[str, pd.Series], patients: np.ndarray
) -> tuple[pd.DataFrame | None, tuple[str, ...]]:
    """Columns as ranks, or as codes if they have no order; and the names of the ids among them."""
    hidden, kinds = {}, {name: kind_of(name, cells, patients) for name, cells in columns.items()}
    for name, cells in columns.items():
        if cells.notna().any() and kinds[name] is not Kind.ID and is_numeric(cells):
            hidden[name] = as_numbers(cells, ".").fillna(as_numbers(cells, ",")).rank().to_numpy()
        elif cells.notna().any():
            codes, levels = pd.factorize(cells.map(label_key, "ignore"))
            hidden[name] = pd.Categorical.from_codes(codes, range(len(levels)))
    ids = tuple(name for name in kinds if kinds[name] is Kind.ID)
    return pd.DataFrame(hidden) if hidden else None, ids
