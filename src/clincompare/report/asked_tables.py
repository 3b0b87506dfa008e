"""The tables of an own-data report, read and checked against what is asked of them."""

from dataclasses import replace
from inspect import signature
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from .._checks import listing, option, options_renamed, require_known
from .._text import quoted
from ..data.outcome import n_in_smallest_class
from ..data.reading.cells import label_key
from ..data.reading.columns import SHOWN_FROM, as_list
from ..data.reading.grid import RawTable
from ..data.reading.header import told_of_encoding
from ..data.reading.identifiers import MAX_LEVELS, kind_of
from ..data.reading.table import read_study
from ..data.study import Study
from .request import FILE_FORMAT, OPTIONS, SECOND_TABLE, Request
from .screening.first_table import EXAMPLE, EXAMPLE_LABELS, file_for_report, study_for_report
from .screening.second_table import second_study, shared_ids, with_doubts

MOST_GAPS_IN_SCORE = 0.5


class Tables(NamedTuple):
    """The study, and the one to validate on, if any was asked for."""

    study: Study
    other: Study | None


def read_tables(request: Request) -> Tables:
    """Read the request's files, and refuse any option that does not fit their columns.

    The columns of the score and of the subgroups are in the study's `aside`.
    """
    file = request.file or EXAMPLE
    reading = _reading_options(request)
    if not request.file:
        reading["labels"] = request.labels or EXAMPLE_LABELS
    aside = _score_names(request) + as_list(request.subgroups)

    raw = file_for_report(file, **reading)
    study = study_for_report(raw, aside=aside, **reading)
    _check_not_identifiers(columns_of(study.aside, aside), study)
    _check_score(columns_of(study.aside, _score_names(request)))
    _check_baseline(study, request)
    study = replace(study, notes=(*study.notes, *_centre_notes(study, request.centre)))

    if request.validate:
        return Tables(study, _read_other(study, raw, request))
    for name, value in request.values_of(SECOND_TABLE).items():
        if value:
            raise ValueError(f"Nothing is given to {option('validate')}, so omit {option(name)}.")
    return Tables(study, None)


def columns_of(table: pd.DataFrame | None, names: Any, kind: str = "column") -> pd.DataFrame:
    """The columns of those names, whatever their case and spacing, each once.

    `names` is one name or several. `kind` is what the refusal of an unknown one calls it.
    """
    if table is None:
        table = pd.DataFrame()
    headings = {label_key(heading): heading for heading in table}
    found = []
    for name in as_list(names):
        heading = name if name in table else headings.get(label_key(name), name)
        require_known(kind, heading, table, most=20)
        if heading not in found:
            found.append(heading)
    return table[found]


def _reading_options(request: Request) -> dict[str, Any]:
    """Each option that has the name of a parameter of `read_study`, and so is meant for it."""
    options = {}
    for name in signature(read_study).parameters:
        if name in OPTIONS:
            options[name] = getattr(request, name)
    options["drop"] = _dropped(request)
    return options


def _score_names(request: Request) -> list[str]:
    return as_list(request.score or None)


def _dropped(request: Request) -> list[str]:
    """The columns to leave out: the score too, unless it is named as a predictor."""
    predictors = as_list(request.use) + as_list(request.baseline)
    wanted = {label_key(name) for name in predictors}
    dropped = as_list(request.drop)
    for name in _score_names(request):
        if label_key(name) not in wanted:
            dropped.append(name)
    return dropped


def _check_not_identifiers(aside: pd.DataFrame, study: Study) -> None:
    for name, column in aside.items():
        if kind := kind_of(name, column, study.groups):
            raise ValueError(f"Column {quoted(name)} {kind.value}, so it is no score or subgroup.")


def _check_score(score: pd.DataFrame) -> None:
    for name, column in score.items():
        if column.dtype == "category":
            raise ValueError(f"The score {quoted(name)} must be numbers, and holds text.")
        if column.isna().mean() > MOST_GAPS_IN_SCORE:
            raise ValueError(
                f"The score {quoted(name)} is missing in {column.isna().sum()} of the rows, which "
                "is most of them. To compare with it, keep only the rows that have it."
            )


def _check_baseline(study: Study, request: Request) -> None:
    baseline = columns_of(study.X, request.baseline, "predictor")
    if len(baseline.columns) == len(study.X.columns):
        raise ValueError(f"{option('baseline')} names every predictor, so none is left to add.")


def _centre_notes(study: Study, column: str) -> list[str]:
    """Refuse centres that cannot be left out in turn, and name any that has only one class."""
    if study.centres is None:
        return []
    rows = pd.DataFrame({"patient": study.groups}).groupby(study.centres)
    counts = rows["patient"].nunique()
    fewest_patients = counts.min()
    if len(counts) > MAX_LEVELS or fewest_patients < SHOWN_FROM:
        raise ValueError(
            f"The centre column {quoted(column)} has {len(counts)} values, and the smallest has "
            f"{fewest_patients} of the patients. At most {MAX_LEVELS} centres, of at least "
            f"{SHOWN_FROM} patients, can be left out in turn: merge the small ones."
        )
    without_auc = []
    for centre, members in rows.indices.items():
        if n_in_smallest_class(study.response.take(members)) == 0:
            without_auc.append(centre)
    one_class = listing(without_auc)
    if study.classes and len(counts) - len(without_auc) < 2:
        raise ValueError(f"{quoted(column)} needs two centres that each have all the classes.")
    if study.classes:
        return [f"A centre that lacks a class has no AUC: {one_class}."] if one_class else []
    if len(counts) - len(without_auc) < 2:
        lacking = f"; only one class is in {one_class}" if one_class else ", and has only one"
        raise ValueError(f"{quoted(column)} needs two centres with both classes{lacking}.")
    lack = "no event by the horizon, or nobody followed that long," if study.follow_up else ""
    note = f"A centre with {lack or 'only one class'} has no AUC: {one_class}."
    return [note] if one_class else []


def _read_other(study: Study, first: RawTable, request: Request) -> Study:
    """The table to validate on, read by the first one's rules. It must have the score too."""
    score = columns_of(study.aside, _score_names(request))
    needed = replace(study, X=study.X.assign(**score.reset_index(drop=True)))
    file = Path(request.validate)
    encoding = request.validate_encoding or request.encoding
    decimal = request.validate_decimal or request.decimal or None
    own_options = {name: f"validate_{name}" for name in request.values_of(FILE_FORMAT)}
    try:
        with options_renamed(own_options):
            raw = file_for_report(
                file,
                study.column,
                use=list(needed.X),
                sheet=request.validate_sheet,
                encoding=encoding,
            )
            with told_of_encoding(raw):
                other = second_study(raw, needed, request.patient, decimal, request.relabel)
        _check_score(other.X[list(score)])
    except ValueError as error:
        raise ValueError(f"Cannot validate on {file.name}: {error}") from error
    other = other.with_prevalence(request.validate_prevalence)
    return with_doubts(other, shared_ids(first, raw, study, request.patient))
