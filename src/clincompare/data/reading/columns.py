"""A raw table's named columns, from which the outcome, the patients and predictors are taken."""

import warnings
from collections.abc import Container, Iterable, Mapping
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ..._checks import listing, require_known
from ..._text import counted, quoted
from ..study import Notation
from .cells import (
    GAP_MARKS,
    NO_STORED_VALUE,
    as_text,
    case_matters,
    label_key,
    natural_order,
    one_spelling,
    tidy,
    value_key,
)
from .grid import RawTable
from .identifiers import NAMELESS

SHOWN_FROM = 5  # A label that fewer patients have could point to one of them, and is never printed.
_MOST_ROWS_NAMED = 8
_MOST_COLUMNS_NAMED = 20


def as_list(values: Any) -> list[Any]:
    """Nothing, one value or several, as a list."""
    if values is None:
        return []
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [values]
    return list(values)


def gap_codes(missing: Any) -> list[tuple[str | None, Any]]:
    """The option `missing` as pairs of a column and a code. The column is None for all columns.

    Examples
    --------
    >>> gap_codes([999, "age=-1", "<=5"])
    [(None, 999), ('age', '-1'), (None, '<=5')]
    """
    pairs: list[tuple[str | None, Any]] = []
    if isinstance(missing, Mapping):
        for column, codes in missing.items():
            for code in as_list(codes):
                pairs.append((column, code))
        return pairs

    for entry in as_list(missing):
        column, _, code = str(entry).rpartition("=")
        if column.strip("<>"):
            pairs.append((column, code))
        else:
            pairs.append((None, entry))
    return pairs


def named_rows(index: Iterable[Any]) -> str:
    """The first few of these rows, for a message: "row 3, 8"."""
    numbers = [str(number) for number in index]
    return "row " + ", ".join(numbers[:_MOST_ROWS_NAMED])


class Columns:
    """A table's tidied columns by name, and a record of what has been done in reading them.

    Parameters
    ----------
    raw : RawTable
    warns : bool
        Whether a column that is left out raises a warning, as well as getting a note.

    Attributes
    ----------
    cells : dict of Series
        Each named column. Indexing the table itself gives the same, but refuses a faulty column.
    nameless : dict of Series
        The columns that hold something and have no name, as "column 3".
    notes : list of str
        What was changed or left out.
    delimiter, dates, calendars, value_labels, missing_ranges
        As in `RawTable`.
    categorical : dict
        A frame's own categories, in their order.
    repeated : set of str
        The names that several columns have.
    filled : set of str
        The columns that hold something on any row, with an outcome or without.
    gap_codes : list
        Each code that was read as a gap, after its column or None.
    units, decimals : dict
        The unit and the decimal mark of each column that was read as numbers.
    case_kept : set of str
        The columns whose labels are told apart by their letter case.
    n_without_outcome : int
        The rows that were left out for that reason.
    n_other_labels : int
        The rows that were left out for an outcome that is none of the chosen classes.
    """

    def __init__(self, raw: RawTable, warns: bool = True) -> None:
        if raw.cells.empty:
            raise ValueError("The table is empty.")
        self.warns = warns
        self.notes = list(raw.notes)
        self.delimiter = raw.delimiter
        self.dates = raw.dates
        self.calendars = raw.calendars
        self.value_labels = _with_tidy_names(raw.value_labels)
        self.missing_ranges = _with_tidy_names(raw.missing_ranges)

        self.cells: dict[str, pd.Series] = {}
        self.nameless: dict[str, pd.Series] = {}
        self.categorical: dict[str, list[str]] = {}
        self.repeated: set[str] = set()
        self.filled: set[str] = set()
        self.gap_codes: list[tuple[str | None, str]] = []
        self.units: dict[str, str] = {}
        self.decimals: dict[str, str] = {}
        self.case_kept: set[str] = set()
        self.n_without_outcome = 0
        self.n_other_labels = 0

        for place, (heading, column) in enumerate(raw.cells.items(), 1):
            name = as_text(heading)
            cells = pd.Series([tidy(cell) for cell in column], index=column.index, dtype=object)
            if NAMELESS.fullmatch(name):
                if cells.notna().any():
                    self.nameless[f"column {place}"] = cells
                    self.leave_out(f"Column {place} has no name, as row numbers often have not")
                continue
            if name in self.cells:
                self.repeated.add(name)
            if isinstance(column.dtype, pd.CategoricalDtype):
                self.categorical[name] = [as_text(level) for level in column.cat.categories]
            self.cells[name] = cells

    def __getitem__(self, name: str) -> pd.Series:
        if name in self.repeated:
            raise ValueError(f"Several columns are called {quoted(name)}. Rename all but one.")
        cells = self.cells[name]
        has_no_value = cells == NO_STORED_VALUE
        if has_no_value.any():
            raise ValueError(
                f"Column {quoted(name)} has formulas with no stored value, in "
                f"{named_rows(cells.index[has_no_value])}. Open the workbook in a spreadsheet "
                "program and save it, which works them out."
            )
        return cells

    def find(self, name: Any) -> str:
        """The column of that name, whatever its case and spacing if only one fits."""
        alike = self._names_by_key.get(label_key(name), [])
        found = alike[0] if len(alike) == 1 else as_text(name)
        if found not in self.cells:
            require_known("column", found, self.cells, most=_MOST_COLUMNS_NAMED)
        return found

    @cached_property
    def _names_by_key(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self.cells:
            names.setdefault(label_key(name), []).append(name)
        return names

    def find_all(self, names: Any) -> list[str]:
        """`find` for no name, one name or several."""
        return [self.find(name) for name in as_list(names)]

    def leave_out(self, reason: str, advice: str = "") -> None:
        """Note, and warn, that a column is not used."""
        note = f"{reason}, and is not used. {advice}".strip()
        self.notes.append(note)
        if self.warns:
            warnings.warn(note, stacklevel=4)

    def keep_rows(self, is_kept: pd.Series) -> None:
        """Remove the other rows from every column."""
        if is_kept.all():
            return
        for columns in (self.cells, self.nameless):
            for name, cells in columns.items():
                columns[name] = cells[is_kept]

    def declare_missing(self, missing: Any, spare: Container[str | None] = ()) -> None:
        """Empty the cells that hold one of the usual marks for a gap, or a code in `missing`.

        A code for all columns passes over those in `spare`: 999 may be a patient's number.
        """
        self.gap_codes = []
        for column, code in gap_codes(missing):
            if column:
                column = self.find(column)
            self.gap_codes.append((column, as_text(code)))

        self.filled = set()
        for name, cells in self.cells.items():
            keys = set()
            for column, code in self.gap_codes:
                if column == name or (not column and name not in spare):
                    keys.add(value_key(code))
            self.cells[name] = _without_gap_codes(cells, keys)
            if self.cells[name].notna().any():
                self.filled.add(name)

    def labels_of(self, name: str) -> dict[Any, str]:
        """The label of each code, if the file has any."""
        return self.value_labels.get(name, {})

    def text(self, name: str) -> pd.Series:
        """A column as text, with its file's label in the place of each code."""
        labels = self.labels_of(name)
        return self[name].map(lambda cell: as_text(labels.get(cell, cell)), na_action="ignore")

    def labels(self, name: str, patients: np.ndarray | None = None) -> pd.Series:
        """A column as text, with one spelling for each label.

        Given each row's patient, the note on changed spellings can show those of common labels.
        """
        text = self.text(name)
        if case_matters(text):
            self.case_kept.add(name)
            self.notes.append(f"{quoted(name)} looks like genotypes, so its letter case was kept.")
            return text
        labels = one_spelling(text)
        self._note_spellings(name, text, labels, patients)
        return labels

    def patients(self, name: str, kind: str = "patient") -> np.ndarray:
        """Each row's patient, or centre, as text: 007 and 7 are two people."""
        text = self.text(name)
        if text.isna().any():
            rows = named_rows(text.index[text.isna()])
            raise ValueError(f"The {kind} column {quoted(name)} is empty in {rows}.")
        ids = one_spelling(text, label_key)
        self._note_spellings(name, text, ids, patients=None)
        return ids.to_numpy(dtype=object)

    def in_order(self, name: str, labels: pd.Series) -> pd.Series:
        """Labels as categories: in the frame's order, by their codes, or else as people sort."""
        order = self.categorical.get(name)
        if order is None and name in self.value_labels:
            code_of = self[name].groupby(labels).first().map(as_text)
            order = sorted(code_of.index, key=lambda label: natural_order(code_of[label]))
        levels = sorted(labels.dropna().unique(), key=natural_order)
        if order is not None:
            levels.sort(key=order.index)
        return labels.astype("category").cat.reorder_categories(levels)

    def notation(self, name: str) -> Notation:
        """How the file wrote a column that has been read."""
        labels = {}
        for code, label in self.labels_of(name).items():
            labels[as_text(code)] = as_text(label)
        numeric_ranges: list[list[Any]] = []
        for low, high in self.missing_ranges.get(name, []):
            if isinstance(low, Real):
                numeric_ranges.append([low, high])
        return Notation(
            decimal=self.decimals.get(name, ""),
            keeps_case=name in self.case_kept,
            labels=labels,
            missing_ranges=numeric_ranges,
        )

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

    def _note_spellings(
        self, name: str, before: pd.Series, after: pd.Series, patients: np.ndarray | None
    ) -> None:
        """Note the spellings that were changed, or only their rows if a label may be rare."""
        changed = before.notna() & (before != after)
        if not changed.any():
            return
        which = f"{counted(changed.sum(), 'cell')} ({named_rows(before.index[changed])})"
        if patients is not None:
            n_patients = pd.Series(patients, before.index).groupby(after.to_numpy()).nunique()
            if after[changed].map(n_patients).min() >= SHOWN_FROM:
                which = listing(sorted(set(before[changed])))
        self.notes.append(f"In {quoted(name)}, these were read as another spelling: {which}.")


def _with_tidy_names(by_column: Mapping[str, Any]) -> dict[str, Any]:
    return {as_text(name): value for name, value in by_column.items()}


def _without_gap_codes(cells: pd.Series, keys: set[str]) -> pd.Series:
    """The cells, emptied where they hold a usual mark for a gap or have one of these keys."""
    gaps = list(GAP_MARKS)
    if keys:
        for cell in cells.dropna().unique():
            if value_key(cell) in keys:
                gaps.append(cell)
    is_gap = cells.isin(gaps)
    return cells.mask(is_gap) if is_gap.any() else cells
