"""A raw table's named columns, from which the outcome, the patients and predictors are taken."""

import warnings
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ..._checks import listing, option, require_known
from ..._text import counted, quoted
from ..outcome import OutcomeLabels
from ..study import Notation
from .cells import (
    GAP_MARKS,
    NO_STORED_VALUE,
    as_text,
    case_matters,
    label_key,
    natural_order,
    one_spelling,
    shown,
    tidy,
    value_key,
)
from .grid import RawTable
from .identifiers import NAMELESS

SHOWN_FROM = 5  # A label that fewer patients have could point to one of them, and is never printed.


def as_list(values: Any) -> list[Any]:
    """Nothing, one value or several, as a list."""
    if values is None:
        return []
    return [values] if isinstance(values, str | Real) else list(values)


def gap_codes(missing: Any) -> list[tuple[str | None, Any]]:
    """Each code for a gap, with its column if it is for only one."""
    if isinstance(missing, Mapping):
        return [(column, code) for column in missing for code in as_list(missing[column])]
    parts = [(code, *str(code).rpartition("=")) for code in as_list(missing)]
    return [(column, own) if column.strip("<>") else (None, code) for code, column, _, own in parts]


def _rows(index: Iterable[Any]) -> str:
    return "row " + ", ".join(map(str, list(index)[:8]))


class Columns:
    """The columns by name, and notes on what was done to them. It `warns` of any left out."""

    def __init__(self, raw: RawTable, warns: bool = True) -> None:
        if raw.cells.empty:
            raise ValueError("The table is empty.")
        self.warns = warns
        self.notes, self.delimiter, self.dates = list(raw.notes), raw.delimiter, raw.dates
        self.value_labels = {as_text(name): labels for name, labels in raw.value_labels.items()}
        self.cells: dict[str, pd.Series] = {}
        self.nameless: dict[str, pd.Series] = {}
        self.missing_ranges = {as_text(name): each for name, each in raw.missing_ranges.items()}
        self.categorical: dict[str, list[str]] = {}  # A frame's own categories, in their order.
        self.repeated: set[str] = set()
        self.units: dict[str, str] = {}
        self.decimals: dict[str, str] = {}
        self.case_kept: set[str] = set()
        self.gap_codes: list[tuple[str | None, str]] = []
        self.n_without_outcome = 0
        self.filled: set[str] = set()  # On any row, with an outcome or without.
        for place, (heading, column) in enumerate(raw.cells.items(), 1):
            name, cells = as_text(heading), pd.Series(map(tidy, column), column.index, object)
            if NAMELESS.fullmatch(name):
                if cells.notna().any():
                    self.nameless[f"column {place}"] = cells
                    self.leave_out(f"Column {place} has no name, as row numbers often have not")
                continue
            if name in self.cells:
                self.repeated.add(name)
            if isinstance(column.dtype, pd.CategoricalDtype):
                self.categorical[name] = list(map(as_text, column.cat.categories))
            self.cells[name] = cells

    def leave_out(self, reason: str, advice: str = "") -> None:
        """Note, and warn, that a column is not used."""
        self.notes.append(f"{reason}, and is not used. {advice}".strip())
        if self.warns:
            warnings.warn(self.notes[-1], stacklevel=4)

    def find(self, name: Any) -> str:
        """The column of that name, whatever its case and spacing if only one fits."""
        alike = [column for column in self.cells if label_key(column) == label_key(name)]
        name = alike[0] if len(alike) == 1 else as_text(name)
        require_known("column", name, self.cells, most=20)
        return name

    def __getitem__(self, name: str) -> pd.Series:
        if name in self.repeated:
            raise ValueError(f"Several columns are called {quoted(name)}. Rename all but one.")
        cells = self.cells[name]
        if (unknown := cells == NO_STORED_VALUE).any():
            raise ValueError(
                f"Column {quoted(name)} has formulas with no stored value, in "
                f"{_rows(cells.index[unknown])}. Open the workbook in a spreadsheet program and "
                "save it, which works them out."
            )
        return cells

    def declare_missing(self, missing: Any, spare: str | None) -> None:
        """Empty the cells that hold a code for a gap. Codes for all columns pass over `spare`."""
        pairs = [(column and self.find(column), code) for column, code in gap_codes(missing)]
        self.gap_codes = [(column, as_text(code)) for column, code in pairs]
        for name, cells in self.cells.items():
            codes = {value_key(code) for c, code in pairs if c == name or not (c or name == spare)}
            gaps = [c for c in cells.dropna().unique() if codes and value_key(c) in codes]
            self.cells[name] = cells.mask(cells.isin([*gaps, *GAP_MARKS]))
        self.filled = {name for name, cells in self.cells.items() if cells.notna().any()}

    def text(self, name: str) -> pd.Series:
        """A column as text, with its file's label in the place of each code."""
        named = self.labels_of(name)
        return self[name].map(lambda cell: as_text(named.get(cell, cell)), "ignore")

    def labels(self, name: str, patients: np.ndarray | None = None) -> pd.Series:
        """A column as text, with one spelling for each label. `patients` lets a note show them."""
        text = self.text(name)
        if case_matters(text):
            self.case_kept.add(name)
            self.notes.append(f"{quoted(name)} looks like genotypes, so its letter case was kept.")
            return text
        return self._respelled(name, text, one_spelling(text), patients)

    def in_order(self, name: str, labels: pd.Series) -> pd.Series:
        """Labels as categories: in the frame's order, by their codes, or else as people sort."""
        order_of = self.categorical.get(name)
        if order_of is None and name in self.value_labels:
            codes = self[name].groupby(labels).first().map(as_text)
            order_of = sorted(codes.index, key=lambda label: natural_order(codes[label]))
        levels = sorted(labels.dropna().unique(), key=natural_order)
        if order_of is not None:
            levels.sort(key=order_of.index)
        return labels.astype("category").cat.reorder_categories(levels)

    def notation(self, name: str) -> Notation:
        """How the file wrote a column that has been read."""
        labels = {as_text(code): as_text(text) for code, text in self.labels_of(name).items()}
        ranges = [pair for pair in self.missing_ranges.get(name, []) if isinstance(pair[0], Real)]
        return Notation(self.decimals.get(name, ""), name in self.case_kept, labels, ranges)

    def labels_of(self, name: str) -> dict[Any, str]:
        """The label of each code, if the file has any."""
        return self.value_labels.get(name, {})

    def declared_gaps(self) -> list[tuple[str | None, str]]:
        """The texts that stand for the file's own missing values, once it is saved as a CSV."""
        found: list[tuple[str | None, str]] = []
        for name, ranges in self.missing_ranges.items():
            for low, high in ranges:
                if isinstance(low, str):
                    found.append((name, low))
                for code, label in self.labels_of(name).items():
                    if low <= code <= high:
                        found.append((name, as_text(label)))
        return found

    def _respelled(
        self, name: str, text: pd.Series, labels: pd.Series, patients: np.ndarray | None = None
    ) -> pd.Series:
        changed = text.notna() & (text != labels)
        if changed.any():
            where = f"{counted(changed.sum(), 'cell')} ({_rows(text.index[changed])})"
            if patients is not None:
                holders = pd.Series(patients, text.index).groupby(labels.to_numpy()).nunique()
                if labels[changed].map(holders).min() >= SHOWN_FROM:
                    where = listing(sorted(set(text[changed])))
            self.notes.append(f"In {quoted(name)}, these were read as another spelling: {where}.")
        return labels

    def take_outcome(self, name: str, positive: Any) -> tuple[np.ndarray, OutcomeLabels]:
        """The 0/1 outcome, and what it stands for. Rows without one leave the table."""
        labels = self.labels(name, np.arange(len(self[name])))
        filled = pd.concat([cells.notna() for cells in self.cells.values()], axis=1).any(axis=1)
        if n_lacking := int((filled & labels.isna()).sum()):
            self.n_without_outcome = n_lacking
            rows = "1 row has" if n_lacking == 1 else f"{n_lacking} rows have"
            self.notes.append(f"{rows} no outcome and cannot be used.")
        for columns in (self.cells, self.nameless):
            columns.update({column: cells[labels.notna()] for column, cells in columns.items()})
        counts = labels.value_counts()
        if len(counts) != 2:
            raise ValueError(_not_two_classes(name, labels))
        keys = {value_key(code): value_key(text) for code, text in self.labels_of(name).items()}
        by_key = {value_key(label): label for label in counts.index}
        chosen = by_key.get(value_key(positive)) or by_key.get(keys.get(value_key(positive), ""))
        chosen = positive if positive in list(counts.index) else chosen
        if chosen is None:
            found = ", ".join(f"{quoted(label[:40])} ({n})" for label, n in counts.items())
            label = f"The positive label {quoted(positive)}"
            raise ValueError(f"{label} is not in {quoted(name)}, which has {found}.")
        outcome = OutcomeLabels(name, chosen, *counts.index.drop(chosen))
        return (labels.dropna() == chosen).to_numpy(), outcome

    def patients(self, name: str, kind: str = "patient") -> np.ndarray:
        """Each row's patient, or centre, as text: 007 and 7 are two people."""
        text = self.text(name)
        if text.isna().any():
            rows = _rows(text.index[text.isna()])
            raise ValueError(f"The {kind} column {quoted(name)} is empty in {rows}.")
        return self._respelled(name, text, one_spelling(text, label_key)).to_numpy(dtype=object)


def _not_two_classes(name: str, labels: pd.Series) -> str:
    counts = labels.value_counts()
    start = f"The outcome {quoted(name)} must have two classes, and has {len(counts)}"
    if len(counts) > 8 and counts.iloc[0] < SHOWN_FROM:
        return f"{start}."
    found = [
        f"{quoted(label[:40])} ({n})"
        if n >= SHOWN_FROM
        else f"{shown(label)} ({_rows(labels.index[labels == label])})"
        for label, n in counts[:8].items()
    ]
    advice = f" A code for a gap can be named with {option('missing')}." if len(counts) > 2 else ""
    return f"{start}: {', '.join(found) or 'nothing'}.{advice}"
