"""The table to validate on: read by the first table's rules, and checked against it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from ..._checks import option
from ..._text import counted, quoted
from ...data.reading import new_levels, new_rows
from ...data.reading.cells import label_key
from ...data.reading.columns import Columns
from ...data.reading.grid import RawTable
from ...data.reading.predictors import note_doubts
from ...data.reading.rules import Predictor, predictors_of
from ...data.reading.unlike import unlike_columns
from ...data.study import Notation, Study
from . import limits

MOST_FLAG_NOTES = 5


def second_study(
    raw: RawTable,
    first: Study,
    patient: str | None = None,
    decimal: str | None = None,
    relabel: Any = None,
) -> Study:
    """The patients of `raw`, with the columns, levels and units of the `first` study.

    A column that is unlike the first study's in most rows is refused, unless that study trusts it.
    """
    table, predictors = Columns(raw, warns=False), predictors_of(first)
    wanted = new_rows.matched(table, predictors, "It")
    outcome, classes = table.find(first.column), _classes(first)
    new_rows.clean(table, wanted | {outcome: classes}, first.gap_codes, None, relabel)
    y, negative = _take_outcome(table, outcome, classes)
    X = new_rows.read_columns(table, wanted, decimal)
    note_doubts(table, X, first.trusted)
    second = Study(
        X,
        y,
        patients=table.patients(table.find(patient)) if patient else None,
        name=raw.name,
        positive=first.positive,
        negative=negative,
        notes=(*table.notes, *_flag_notes(X, predictors)),
        column=first.column,
        trusted=first.trusted,
        units=first.units,
        n_without_outcome=table.n_without_outcome,
    )
    limits.check_study(second)
    doubts = [*_unlike(second, predictors), *_other_class(first, second)]
    return with_doubts(second, [*doubts, *_equal_rows(first, second)])


def with_doubts(study: Study, doubts: Sequence[str]) -> Study:
    """The study with more reasons to doubt a validation on it."""
    return replace(study, notes=(*study.notes, *doubts), doubts=(*study.doubts, *doubts))


def _classes(study: Study) -> Predictor:
    """The outcome as a column of two levels, the positive one first."""
    notation = study.notations.get(study.column, Notation())
    return Predictor(study.column, [study.positive, study.negative], notation=notation)


def _take_outcome(table: Columns, name: str, classes: Predictor) -> tuple[Any, str]:
    """The 0/1 outcome, and the label of the 0s. Rows without one leave the table."""
    labels = new_levels.as_levels(table[name], table.labels_of(name), classes)
    table.cells[name] = labels.astype(object)
    try:
        y, found = table.take_outcome(name, labels.cat.categories[0])
    except ValueError as error:
        advice = f"Other words for the two classes can be paired with {option('relabel')}."
        raise ValueError(f"{error} {advice}") from error
    return y, found.negative


def flag_counts(X: pd.DataFrame, predictors: Sequence[Predictor]) -> pd.DataFrame:
    """The flags that `predict` would give, each with its number of `rows`, commonest first."""
    counts = []
    for name, reason, rows in new_rows.flagged(X, predictors):
        if rows.any():
            counts.append((name, reason, rows.sum()))
    table = pd.DataFrame(counts, columns=["predictor", "flag", "rows"])
    return table.sort_values("rows", ascending=False, kind="stable", ignore_index=True)


def _flag_notes(X: pd.DataFrame, predictors: Sequence[Predictor]) -> Iterator[str]:
    counts = flag_counts(X, predictors)
    for name, reason, n_rows in counts[:MOST_FLAG_NOTES].itertuples(index=False):
        yield f"{quoted(name)} {reason} in {counted(n_rows, 'row')}."
    if (n_others := len(counts) - MOST_FLAG_NOTES) > 0:
        yield f"The report lists {counted(n_others, 'rarer flag')}."


def _unlike(second: Study, predictors: Sequence[Predictor]) -> list[str]:
    """A sentence on each column that differs in many rows; a refusal if one does in most."""
    found = [u for u in unlike_columns(second.X, predictors) if u.name not in second.trusted]
    if refused := [column.text for column in found if column.mostly]:
        way_out = f"If the patients truly differ so much, name the column with {option('trust')}."
        if n_lacking := second.n_without_outcome:
            way_out += f" Besides, {counted(n_lacking, 'row')} with no outcome will be left out."
        raise ValueError(" ".join([*refused, way_out]))
    return [column.text for column in found]


def _other_class(first: Study, second: Study) -> Iterator[str]:
    if second.negative != first.negative:
        yield (
            f"Its other class is {quoted(second.negative)}, and in training it was "
            f"{quoted(first.negative)}. Check that {quoted(first.positive)} means the same in both "
            f"tables, and pair the labels with {option('relabel')}."
        )


def _equal_rows(first: Study, second: Study) -> Iterator[str]:
    seen = pd.util.hash_pandas_object(first.X, index=False)
    new = pd.util.hash_pandas_object(second.X, index=False)
    # Where the training rows repeat each other, equal rows are chance.
    if (n_equal := new.isin(seen).sum()) > len(new) * (0.02 + 3 * seen.duplicated().mean()):
        yield (
            f"{n_equal} of its {len(new)} rows equal a training row. If they are the same "
            "patients, this is no external validation."
        )


def shared_ids(first: RawTable, second: RawTable, study: Study, patient: str | None) -> list[str]:
    """A sentence on each column of ids that has the same ones in both tables."""
    tables, found = [Columns(raw, warns=False) for raw in (first, second)], []
    in_both = set(map(label_key, tables[0].cells)) & set(map(label_key, tables[1].cells))
    for name in [tables[0].find(patient)] if patient else study.identifiers:
        if label_key(name) not in in_both or name in study.trusted:
            continue
        old, new = (table.text(table.find(name)).dropna().map(label_key) for table in tables)
        if not patient and _counts_from_one(old) and _counts_from_one(new):
            continue
        if shared := set(old) & set(new):
            remedy = f"name the column with {option('trust')}" if patient else "rename the column"
            found.append(
                f"{len(shared)} of its {new.nunique()} ids in {quoted(name)} are in the training "
                "table too. If they are the same patients, this is no external validation. If each "
                f"table numbers its own, {remedy}."
            )
    return found


def _counts_from_one(ids: pd.Series) -> bool:
    return list(ids) == [str(number) for number in range(1, len(ids) + 1)]
