"""Choose the outcome, the patients and the predictors from a table's columns."""

import re
import warnings
from collections.abc import Iterable, Mapping
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._checks import listing, require_known
from .cells import (
    GAP_MARKS,
    as_text,
    is_numeric,
    label_key,
    one_spelling,
    option,
    read_numbers,
    value_key,
)
from .files import RawTable
from .header import read_file
from .study import Outcome, Study

MAX_LEVELS = 50
NAMELESS = re.compile(r"|Unnamed: \d+(\.\d+)?|\.\.\.\d+")  # As pandas and R rename an empty name.
ID_NAME = re.compile(
    r"X|(?i:(.*[\W_])?id|id[\W_].*|(row|case|record|subject|patient)[\W_]*(id|no|nr|number|names?)?"
    r"|index|no\.?|nr\.?|#)"
)
Names = str | Iterable[str] | None


def read_study(
    source: str | Path | pd.DataFrame,
    outcome: str,
    positive: Any,
    patient: str | None = None,
    *,
    use: Names = None,
    drop: Names = None,
    categories: Names = None,
    missing: Any = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> Study:
    """A study from a DataFrame, or a text, Excel, SPSS or Stata file.

    Whatever is skipped, merged or left out is listed in the study's `notes`; a column that is
    left out unasked also raises a warning.

    Parameters
    ----------
    source : path or DataFrame
    outcome : str
        The column with the two classes. Rows without one are left out.
    positive
        The label of the class to detect. It is never guessed.
    patient : str, optional
        The column that says which rows are of one patient.
    use, drop : list of str, optional
        The only predictors to use, or columns to leave out.
    categories : list of str, optional
        Columns of codes, to be read as categories.
    missing : list or dict, optional
        Codes for a gap: for all columns, or for one as "COLUMN=CODE" or {column: codes}.
    sheet : str or int, optional
        A workbook's sheet, by name or from 0; needed only if several hold the outcome.
    encoding, decimal : str, optional
        Needed only when a message asks for them.

    Examples
    --------
    >>> table = pd.DataFrame({"iop": [15, 28, 14, 31], "dx": ["ok", "ill", "ok", "Ill "]})
    >>> read_study(table, outcome="dx", positive="ill").y
    array([0, 1, 0, 1])
    """
    if isinstance(source, pd.DataFrame):
        raw, name = RawTable(source.reset_index(drop=True)), "study"
    else:
        raw, name = read_file(Path(source), outcome, sheet, encoding), Path(source).name
    table = _Table(raw)
    outcome = table.find(outcome)
    patient = None if patient is None else table.find(patient)
    used, dropped, coded = ([table.find(c) for c in _as_list(n)] for n in (use, drop, categories))
    if outcome == patient or outcome in used or patient in used:
        raise ValueError("The outcome, the patient and the predictors must be different columns.")
    table.declare_missing(missing, spare=patient)
    y, found = table.take_outcome(outcome, positive)
    patients = None if patient is None else table.patients(patient)
    candidates = used or [column for column in table.cells if column not in (outcome, patient)]
    X = table.predictors([c for c in candidates if c not in dropped], coded, bool(used), decimal)
    if unused := [
        c for c in table.cells if c in dropped or c not in (*candidates, outcome, patient)
    ]:
        table.notes.append(f"Left out as asked: {listing(unused)}.")
    if X.shape[1] == 0:
        raise ValueError(" ".join(["No column is left to predict from.", *table.notes]))
    notes = tuple(table.notes)
    return Study(X, y, patients, name, found.positive, found.negative, notes, column=found.column)


def _as_list(values: Any) -> list[Any]:
    if values is None:
        return []
    return [values] if isinstance(values, str | Real) else list(values)


def _tidy(cell: Any) -> Any:
    """A number as it is, anything else as text, and None for an empty cell."""
    if isinstance(cell, Real) and not isinstance(cell, bool):
        return None if np.isnan(float(cell)) else cell
    return as_text(cell) or None


class _Table:
    """The named, non-empty columns of a raw table, and notes on what was done to them."""

    def __init__(self, raw: RawTable) -> None:
        self.notes, self.delimiter = list(raw.notes), raw.delimiter
        self.value_labels = {as_text(name): labels for name, labels in raw.value_labels.items()}
        self.cells: dict[str, pd.Series] = {}
        self.categorical, self.repeated = set(), set()
        for place, (heading, column) in enumerate(raw.cells.items(), 1):
            name, cells = as_text(heading), pd.Series(map(_tidy, column), column.index, object)
            if NAMELESS.fullmatch(name):
                if cells.notna().any():
                    self._leave_out(f"Column {place} has no name, as row numbers often have not")
                continue
            if name in self.cells:
                self.repeated.add(name)
            if isinstance(column.dtype, pd.CategoricalDtype):
                self.categorical.add(name)
            self.cells[name] = cells
        if raw.cells.empty:
            raise ValueError("The table is empty.")

    def _leave_out(self, reason: str) -> None:
        self.notes.append(f"{reason}, and is not used.")
        warnings.warn(self.notes[-1], stacklevel=4)

    def find(self, name: Any) -> str:
        """The column of that name, whatever its case and spacing if only one fits."""
        alike = [column for column in self.cells if label_key(column) == label_key(name)]
        name = alike[0] if len(alike) == 1 else as_text(name)
        require_known("column", name, self.cells)
        return name

    def column(self, name: str) -> pd.Series:
        if name in self.repeated:
            raise ValueError(f"Several columns are called {name!r}. Rename them, or use --drop.")
        return self.cells[name]

    def declare_missing(self, missing: Any, spare: str | None) -> None:
        """Empty the cells that hold a code for a gap. Codes for all columns pass over `spare`."""
        pairs: list[tuple[str | None, Any]] = []
        if isinstance(missing, Mapping):
            pairs = [(self.find(c), code) for c in missing for code in _as_list(missing[c])]
        else:
            for code in _as_list(missing):
                column, _, own = str(code).rpartition("=")
                pairs.append((self.find(column), own) if column.strip("<>") else (None, code))
        for name, cells in self.cells.items():
            codes = {value_key(code) for c, code in pairs if c == name or not (c or name == spare)}
            gaps = [c for c in cells.dropna().unique() if codes and value_key(c) in codes]
            self.cells[name] = cells.mask(cells.isin([*gaps, *GAP_MARKS]))

    def _labels(self, name: str, key: Any = value_key) -> pd.Series:
        named = self.value_labels.get(name, {})
        text = self.column(name).map(lambda cell: as_text(named.get(cell, cell)), "ignore")
        labels = one_spelling(text, key)
        if labels.nunique() < text.nunique():
            merged = listing(sorted(set(text.dropna()) - set(labels.dropna())))
            self.notes.append(f"In {name!r}, these were read as another spelling: {merged}.")
        return labels

    def take_outcome(self, name: str, positive: Any) -> tuple[np.ndarray, Outcome]:
        """The 0/1 outcome, and what it stands for. Rows without one leave the table."""
        labels = self._labels(name)
        filled = pd.concat([cells.notna() for cells in self.cells.values()], axis=1).any(axis=1)
        if n_lacking := (filled & labels.isna()).sum():
            rows = "1 row has" if n_lacking == 1 else f"{n_lacking} rows have"
            self.notes.append(f"{rows} no outcome and cannot be used.")
        self.cells = {column: cells[labels.notna()] for column, cells in self.cells.items()}
        counts = labels.value_counts()
        found = ", ".join(f"{label[:40]!r} ({n})" for label, n in counts[:8].items()) or "nothing"
        if len(counts) != 2:
            message = f"The outcome {name!r} must have two classes, and has {len(counts)}: {found}."
            if len(counts) > 2:
                message += f" A code for a gap can be named with {option('missing')}."
            raise ValueError(message)
        keys = {
            value_key(code): value_key(text)
            for code, text in self.value_labels.get(name, {}).items()
        }
        by_key = {value_key(label): label for label in counts.index}
        chosen = by_key.get(value_key(positive)) or by_key.get(keys.get(value_key(positive), ""))
        if chosen is None:
            raise ValueError(
                f"The positive label {positive!r} is not in {name!r}, which has {found}."
            )
        return (labels.dropna() == chosen).to_numpy(), Outcome(
            name, chosen, *counts.index.drop(chosen)
        )

    def patients(self, name: str) -> np.ndarray:
        """Each row's patient, as text: 007 and 7 are two people."""
        labels = self._labels(name, label_key)
        if labels.isna().any():
            rows = ", ".join(map(str, labels.index[labels.isna()][:8]))
            raise ValueError(f"The patient column {name!r} is empty in row {rows}.")
        return labels.to_numpy(dtype=object)

    def predictors(
        self, names: list[str], coded: list[str], insist: bool, decimal: str | None
    ) -> pd.DataFrame:
        """Floats and categories. Unless the user `insist`s, identifiers are left out."""
        found, numeric = {}, {}
        for name in names:
            cells = self.column(name)
            known, declared = cells.dropna(), name in coded or name in self.categorical
            # Labels on a few values, such as the ends of a scale, leave a column numeric.
            labelled = known.isin(list(self.value_labels.get(name, {}))).all()
            if known.empty:
                self._leave_out(f"Column {name!r} is empty")
            elif not insist and len(names) > 1 and ID_NAME.fullmatch(name) and _counts_rows(cells):
                self._leave_out(f"Column {name!r} numbers the rows")
            elif not (declared or labelled) and is_numeric(cells):
                found[name] = numeric[name] = cells
            elif not (declared or labelled) and _is_free_text(known):
                if insist:
                    raise ValueError(
                        f"Column {name!r} has {known.nunique()} different texts, such as "
                        f"{listing(known.unique()[:3])}. If they are categories, say so with "
                        f"{option('categories')}."
                    )
                self._leave_out(
                    f"Column {name!r} has {known.nunique()} different texts, like an identifier, "
                    "a date or a comment"
                )
            else:
                found[name] = self._labels(name).astype("category")
        return pd.DataFrame(found | read_numbers(numeric, decimal, self.delimiter))


def _counts_rows(cells: pd.Series) -> bool:
    numbers = pd.to_numeric(cells, errors="coerce")
    return bool((numbers % 1 == 0).all() and (numbers.diff().iloc[1:] > 0).all())


def _is_free_text(known: pd.Series) -> bool:
    return known.map(label_key).nunique() > min(MAX_LEVELS, max(10, len(known) / 2))
