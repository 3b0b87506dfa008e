"""Choose the outcome, the patients and the predictors from a table's columns."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..._checks import listing
from ..study import Study
from .columns import Columns, as_list
from .grid import RawTable
from .header import read_file, told_of_encoding
from .predictors import note_doubts, predictors, without_values

Names = str | Iterable[str] | None


def read_study(
    source: str | Path | pd.DataFrame | RawTable,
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
    trust: Names = None,
    centre: str | None = None,
    aside: Names = None,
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
    trust : list of str, optional
        Columns that you have checked: they are not left out as ids or dates, and get no warning.
    centre : str, optional
        The column with each row's hospital or site, for `by_centre`. It is no predictor.
    aside : list of str, optional
        Columns to read into the study's `aside`, whether or not they are predictors.

    Examples
    --------
    >>> table = pd.DataFrame({"iop": [15, 28, 14, 31], "dx": ["ok", "ill", "ok", "Ill "]})
    >>> read_study(table, outcome="dx", positive="ill").y
    array([0, 1, 0, 1])
    """
    if isinstance(source, pd.DataFrame):
        source = RawTable(source.reset_index(drop=True))
    elif not isinstance(source, RawTable):
        source = read_file(Path(source), outcome, sheet, encoding)
    with told_of_encoding(source):
        table = Columns(source)
        outcome = table.find(outcome)
        patient, centre = (None if name is None else table.find(name) for name in (patient, centre))
        used, dropped, coded, trusted, apart = (
            [table.find(name) for name in as_list(names)]
            for names in (use, drop, categories, trust, aside)
        )
        roles = [name for name in (outcome, patient, centre) if name is not None]
        if len(set(roles)) < len(roles) or {*roles} & {*used} or {outcome, patient} & {*apart}:
            raise ValueError(
                "The outcome, the patient, the centre and the predictors must be different columns."
            )
        table.declare_missing(missing, spare=patient)
        y, found = table.take_outcome(outcome, positive)
    patients = None if patient is None else table.patients(patient)
    owners = np.arange(len(y)) if patients is None else patients
    others = [name for name in table.cells if name not in roles]
    chosen = [name for name in used or others if name not in dropped]
    X = predictors(table, chosen, owners, coded, [*used, *trusted], decimal)
    note_doubts(table, X, [*coded, *trusted])
    if unused := [name for name in others if name not in chosen]:
        table.notes.append(f"Left out as asked: {listing(unused)}.")
    if X.shape[1] == 0:
        raise ValueError(" ".join(["No column is left to predict from.", *table.notes]))
    left_out = table.nameless | {name: table.cells[name] for name in others if name not in X}
    details, identifiers = without_values(left_out, owners)
    centres = None if centre is None else table.patients(centre, "centre")
    beside = predictors(table, apart, owners, coded, apart, decimal) if apart else None
    return Study(
        X,
        y,
        patients,
        name=source.name,
        positive=found.positive,
        negative=found.negative,
        notes=tuple(dict.fromkeys(table.notes)),
        details=details,
        column=found.column,
        identifiers=identifiers,
        trusted=tuple(trusted),
        centres=centres,
        aside=beside,
        gap_codes=(*table.gap_codes, *table.declared_gaps()),
        units=tuple(table.units.items()),
        n_without_outcome=table.n_without_outcome,
        notations={name: table.notation(name) for name in (*X, *apart, outcome)},
    )
