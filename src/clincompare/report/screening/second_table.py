"""The table to validate on: read by the first table's rules, and checked against it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from ..._checks import option
from ..._text import counted, quoted
from ...data.reading import new_rows
from ...data.reading.cells import label_key, label_keys
from ...data.reading.columns import Columns
from ...data.reading.grid import RawTable
from ...data.reading.predictors import note_doubts
from ...data.reading.rules import Predictor, predictors_of
from ...data.reading.table import Taken
from ...data.reading.unlike import unlike_columns
from ...data.study import MOST_PREDICTORS, Study
from . import limits, second_outcome
from .first_table import left_out_middle

MOST_FLAG_NOTES = 5
# The share of rows that may equal a training row by chance: a little in any table, and more where
# the training rows repeat each other.
_EQUAL_BY_CHANCE = 0.02
_TIMES_THE_TRAINING_SHARE = 3


def second_study(
    raw: RawTable,
    first: Study,
    patient: str | None = None,
    decimal: str | None = None,
    relabel: Any = None,
) -> Study:
    """The patients of a second table, with the columns, levels and units of the first.

    Parameters
    ----------
    raw : RawTable
        The second table.
    first : Study
        The training study.
    patient : str, optional
        The column that says which rows are of one patient.
    decimal, relabel : optional
        The user's options for the second table, as in `Model.predict`.

    Returns
    -------
    Study
        Its `doubts` say what puts a validation on it in doubt.

    Raises
    ------
    ValueError
        If a column is unlike the first study's in most rows, unless that study trusts it.
    """
    table = Columns(raw, warns=False)
    predictors = predictors_of(first)
    wanted = new_rows.matched(table, predictors, source="It")
    outcome = table.find(first.column)
    classes = second_outcome.as_predictor(first)
    with_outcome = wanted | {outcome: classes}
    new_rows.clean(table, with_outcome, first.gap_codes, missing=None, relabel=relabel)

    taken = second_outcome.take(table, outcome, first, decimal)
    second = study_by_rules(table, wanted, taken, raw.name, patient, decimal, first.trusted)
    doubts = [*second_outcome.doubts(first, second), *_equal_rows(first, second)]
    return with_doubts(replace(second, labels=first.labels), doubts)


def study_by_rules(
    table: Columns,
    wanted: dict[str, Predictor],
    taken: Taken,
    name: str,
    patient: str | None,
    decimal: str | None,
    trusted: Sequence[str],
) -> Study:
    """A table whose outcome has been taken, with its `wanted` columns read and checked.

    `name` is the study's. The other arguments, and the result, are as in `second_study`.
    """
    predictors = list(wanted.values())
    X = new_rows.read_columns(table, wanted, decimal)
    note_doubts(table, X, settled=trusted)
    study = Study(
        X,
        taken.y,
        patients=table.patients(table.find(patient)) if patient else None,
        name=name,
        positive=taken.labels.positive,
        negative=taken.labels.negative,
        notes=(*dict.fromkeys(table.notes), *_flag_notes(X, predictors)),
        column=taken.labels.column,
        trusted=tuple(trusted),
        gap_codes=tuple(table.gap_codes),
        units=tuple((each.name, each.unit) for each in predictors if each.unit),
        n_without_outcome=table.n_without_outcome,
        notations={str(each.name): each.notation for each in predictors},
        given_outcome=taken.outcome,
        selection=taken.selection,
        n_other_labels=table.n_other_labels,
    )
    try:
        limits.check_study(study)
    except ValueError as error:
        if not study.n_other_labels:
            raise
        advice = f"If they mean one of the classes, pair them with {option('relabel')}."
        raise ValueError(
            f"{error} {study.n_other_labels} rows have other labels. {advice}"
        ) from error
    return with_doubts(study, [*_check_columns(study, predictors), *left_out_middle(study)])


def with_doubts(study: Study, doubts: Sequence[str]) -> Study:
    """The study with more reasons to doubt a validation on it."""
    return replace(study, notes=(*study.notes, *doubts), doubts=(*study.doubts, *doubts))


def flag_counts(X: pd.DataFrame, predictors: Sequence[Predictor]) -> pd.DataFrame:
    """The flags that `predict` would give to these rows.

    Returns
    -------
    DataFrame
        Each `predictor` and `flag` that occurs, with its number of `rows`, the commonest first.
    """
    counts = []
    for flag in new_rows.flagged(X, predictors):
        if flag.rows.any():
            counts.append((flag.predictor, flag.reason, flag.rows.sum()))
    table = pd.DataFrame(counts, columns=["predictor", "flag", "rows"])
    return table.sort_values("rows", ascending=False, kind="stable", ignore_index=True)


def _flag_notes(X: pd.DataFrame, predictors: Sequence[Predictor]) -> Iterator[str]:
    if len(predictors) > MOST_PREDICTORS:  # Hundreds of so many have a row outside their range.
        return
    counts = flag_counts(X, predictors)
    for name, reason, n_rows in counts.head(MOST_FLAG_NOTES).itertuples(index=False):
        yield f"{quoted(name)} {reason} in {counted(n_rows, 'row')}."
    n_others = len(counts) - MOST_FLAG_NOTES
    if n_others > 0:
        yield f"The report lists {counted(n_others, 'rarer flag')}."


def _check_columns(second: Study, predictors: Sequence[Predictor]) -> list[str]:
    """A sentence on each column that differs in many rows; a refusal if one does in most."""
    doubts = []
    refusals = []
    for column in unlike_columns(second.X, predictors):
        if column.name in second.trusted:
            continue
        if column.mostly:
            refusals.append(column.text)
        else:
            doubts.append(column.text)
    if not refusals:
        return doubts

    way_out = f"If the patients truly differ so much, name the column with {option('trust')}."
    if second.n_without_outcome:
        rows = counted(second.n_without_outcome, "row")
        way_out += f" Besides, {rows} with no outcome will be left out."
    raise ValueError(" ".join([*refusals, way_out]))


def _equal_rows(first: Study, second: Study) -> Iterator[str]:
    training_rows = pd.util.hash_pandas_object(first.X, index=False)
    new = pd.util.hash_pandas_object(second.X, index=False)
    n_equal = new.isin(training_rows).sum()
    by_chance = _EQUAL_BY_CHANCE + _TIMES_THE_TRAINING_SHARE * training_rows.duplicated().mean()
    if n_equal > len(new) * by_chance:
        yield (
            f"{n_equal} of its {len(new)} rows are identical to a row of the training table. If "
            "they are the same patients, this is not an external validation."
        )


def shared_ids(first: RawTable, second: RawTable, study: Study, patient: str | None) -> list[str]:
    """A sentence on each column of ids that has some of the same ones in both tables.

    Parameters
    ----------
    first, second : RawTable
        The training table and the one to validate on. A study does not keep the ids themselves.
    study : Study
        The study of the first table.
    patient : str or None
        The column of ids. Without it, each of `study.identifiers` is compared.
    """
    old_table = Columns(first, warns=False)
    new_table = Columns(second, warns=False)
    in_both = set(label_keys(old_table.cells)) & set(label_keys(new_table.cells))
    if patient:
        names = [old_table.find(patient)]
        remedy = f"name the column with {option('trust')}"
    else:
        names = list(study.identifiers)
        remedy = "rename the column"

    sentences = []
    for name in names:
        if label_key(name) not in in_both or name in study.trusted:
            continue
        old_ids = _ids(old_table, name)
        new_ids = _ids(new_table, name)
        if not patient and _counts_from_one(old_ids) and _counts_from_one(new_ids):
            continue  # They are only row numbers.
        shared = set(old_ids) & set(new_ids)
        if shared:
            sentences.append(
                f"{len(shared)} of its {new_ids.nunique()} ids in {quoted(name)} are in the "
                "training table too. If they are the same patients, this is not an external "
                f"validation. If each table numbers its patients separately, {remedy}."
            )
    return sentences


def _ids(table: Columns, name: str) -> pd.Series:
    return table.text(table.find(name)).dropna().map(label_key)


def _counts_from_one(ids: pd.Series) -> bool:
    return list(ids) == [str(number) for number in range(1, len(ids) + 1)]
