"""Choose the outcome, the patients and the predictors from a table's columns."""

from collections.abc import Container, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._checks import listing, option
from ..._text import quoted
from ..outcome import Outcome, OutcomeLabels, Selection
from ..study import Study
from .chosen_labels import as_spelt, merge_into_two, selection_asked, take_classes
from .columns import Columns
from .follow_up_columns import Asked, as_two_classes, holds_dates, take_follow_up
from .grid import RawTable
from .header import read_file, told_of_encoding
from .label_file import labelled
from .markers import read_markers
from .outcome_column import take_outcome
from .predictors import note_doubts, read_predictors, without_values
from .small_tables import Source

Names = str | Iterable[str] | None


def read_study(
    source: str | Path | pd.DataFrame | RawTable,
    outcome: str,
    positive: Any = None,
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
    time: Names = None,
    horizon: float | None = None,
    competing: Any = None,
    censored: Any = None,
    prevalence: float | None = None,
    labels: Source | None = None,
    negative: Any = None,
    classes: Any = None,
    ordered: bool = False,
) -> Study:
    """A study from a DataFrame, or a text, Excel, SPSS or Stata file.

    Whatever is skipped, merged or left out is listed in the study's `notes`; a column that is
    left out unasked also raises a warning.

    Parameters
    ----------
    source : path or DataFrame
    outcome : str
        The column with the classes, or with how follow-up ended. Rows without one are left out.
    positive
        The label of the class to detect, or of the event. It is never guessed. A list of labels
        makes one class of them.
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
    time : str or list of two str, optional
        The column with each row's length of follow-up, or those of its start and its end.
    horizon : float, optional
        With `time`, the time by which the risk is meant. For dates it is in years.
    competing, censored : list, optional
        With `time`, the labels of events that rule the event out, and of follow-up that only
        stopped. Of two labels, the other is censored. Of more, each must be named.
    prevalence : float, optional
        For a case-control sample, the share of cases in the population; with `time`, the share
        that has the event by the horizon. Risks and measures are then those of the population.
    labels : path or DataFrame, optional
        A row for each `column`, with its `label`, `unit`, `levels` and `reference`.
    negative : list, optional
        The labels to compare `positive` with. Rows with any other label are left out.
    classes : list, optional
        In place of `positive`, the labels of several classes, each of which gets a risk. Rows with
        any other label are left out.
    ordered : bool
        Whether those are grades, listed from the mildest to the worst.

    Returns
    -------
    Study
        Its `X` holds floats and categories, with a row for each row that has an outcome.

    Raises
    ------
    ValueError
        If the table cannot be read without a guess. The message names the place and the remedy.

    Examples
    --------
    >>> table = pd.DataFrame({"iop": [15, 28, 14, 31], "dx": ["ok", "ill", "ok", "Ill "]})
    >>> read_study(table, outcome="dx", positive="ill").y
    array([0, 1, 0, 1])
    """
    selection = selection_asked(positive, negative, classes, ordered)
    raw = _as_raw_table(source, outcome, sheet, encoding)
    with told_of_encoding(raw):
        table = Columns(raw)
        # From here on, each name is spelled as the table spells it.
        outcome = table.find(outcome)
        patient = None if patient is None else table.find(patient)
        centre = None if centre is None else table.find(centre)
        use = table.find_all(use)
        drop = table.find_all(drop)
        categories = table.find_all(categories)
        trust = table.find_all(trust)
        aside = table.find_all(aside)
        asked = Asked.of(table, time, horizon, competing, censored)
        _require_different_columns(outcome, patient, centre, use, aside)
        _require_own_time_columns(asked.time, [outcome, patient, centre], use + aside)

        table.declare_missing(missing, spare=[patient, *asked.time])
        if not selection.is_plain:
            selection = as_spelt(table, outcome, selection)
        taken = take_any_outcome(table, outcome, selection, asked, decimal)

    patients = None if patient is None else table.patients(patient)
    groups = np.arange(len(taken.y)) if patients is None else patients

    # A start that is no date, such as the age at entry, is known in time to be a predictor.
    times = asked.time if asked.time and holds_dates(table, asked.time[0]) else asked.time[-1:]
    candidates = _except(table.cells, [outcome, patient, centre, *times])
    chosen = _except(use or candidates, set(drop))
    X = read_predictors(table, chosen, groups, categories, {*use, *trust}, decimal)
    note_doubts(table, X, settled=categories + trust)
    unused = _except(candidates, set(chosen))
    if unused:
        table.notes.append(f"Left out as asked: {listing(unused)}.")
    if X.shape[1] == 0:
        raise ValueError(" ".join(["No column is left to predict from.", *table.notes]))

    left_out = dict(table.nameless)
    others = _except(candidates, X.columns)
    for name in _except(others, read_markers(table, others, decimal).columns):
        left_out[name] = table.cells[name]
    details, identifiers = without_values(left_out, groups)

    centres = None if centre is None else table.patients(centre, "centre")
    set_aside = None
    if aside:
        set_aside = read_predictors(table, aside, groups, categories, aside, decimal)
    notations = {name: table.notation(name) for name in (*X, *aside, outcome)}
    study = Study(
        X,
        taken.y,
        patients,
        name=raw.name,
        positive=taken.labels.positive,
        negative=taken.labels.negative,
        notes=tuple(dict.fromkeys(table.notes)),  # A column that is also set aside is read twice.
        details=details,
        column=taken.labels.column,
        identifiers=identifiers,
        trusted=tuple(trust),
        centres=centres,
        aside=set_aside,
        gap_codes=(*table.gap_codes, *table.declared_gaps()),
        units=tuple(table.units.items()),
        n_without_outcome=table.n_without_outcome,
        notations=notations,
        given_outcome=taken.outcome,
        selection=taken.selection,
        n_other_labels=table.n_other_labels,
    )
    return labelled(study, raw, labels).with_prevalence(prevalence)


class Taken(NamedTuple):
    """A table's outcome, in the parts that a `Study` holds."""

    y: np.ndarray
    labels: OutcomeLabels
    outcome: Outcome | None = None
    selection: Selection = Selection()


def take_any_outcome(
    table: Columns, name: str, selection: Selection, asked: Asked, decimal: str | None
) -> Taken:
    """Read an outcome of any kind. The rows without one, or with one not chosen, leave the table.

    Unless the `selection` is plain, its labels are spelt as the column spells them.
    """
    if asked.time and (selection.classes or selection.negative):
        raise ValueError(
            f"With {option('time')}, the other labels belong in {option('censored')} or "
            f"{option('competing')}, and not in {option('negative')} or {option('classes')}."
        )
    if selection.classes:
        classes = take_classes(table, name, selection)
        labels = OutcomeLabels(name, classes.names[-1], classes.names[0])
        return Taken(classes.y, labels, classes)

    if selection.is_plain:
        positive, selection = selection.positive[0], Selection()
    else:
        positive = merge_into_two(table, name, selection)
    if not asked.time:
        return Taken(*take_outcome(table, name, positive), None, selection)
    follow_up = take_follow_up(table, name, positive, asked, decimal)
    return Taken(*as_two_classes(follow_up, name), follow_up, selection)


def _as_raw_table(
    source: str | Path | pd.DataFrame | RawTable,
    outcome: str,
    sheet: str | int | None,
    encoding: str | None,
) -> RawTable:
    if isinstance(source, RawTable):
        return source
    if isinstance(source, pd.DataFrame):
        return RawTable(source.reset_index(drop=True))
    return read_file(Path(source), outcome, sheet, encoding)


def _require_different_columns(
    outcome: str, patient: str | None, centre: str | None, use: list[str], aside: list[str]
) -> None:
    """Refuse a column with two roles. The centre may be set aside, to serve as a subgroup."""
    roles = [outcome]
    if patient is not None:
        roles.append(patient)
    if centre is not None:
        roles.append(centre)
    has_two_roles = len(set(roles)) < len(roles)
    is_also_predictor = not set(roles).isdisjoint(use)
    is_also_aside = outcome in aside or patient in aside
    if has_two_roles or is_also_predictor or is_also_aside:
        raise ValueError(
            "The outcome, the patient, the centre and the predictors must be different columns."
        )


def _require_own_time_columns(
    time: Sequence[str], roles: list[str | None], predictors: list[str]
) -> None:
    if len(set(time)) < len(time) or not set(time).isdisjoint(roles):
        raise ValueError("The start, the end and the outcome must be different columns.")
    if time and time[-1] in predictors:
        raise ValueError(
            f"{quoted(time[-1])} says when follow-up ended, so it is not known in time to predict."
        )


def _except(names: Iterable[str], excluded: Container[str | None]) -> list[str]:
    return [name for name in names if name not in excluded]
