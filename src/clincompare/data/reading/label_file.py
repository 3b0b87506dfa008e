"""A file of labels: a row for each column, with its name, unit, levels and reference level."""

import re
from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from ..._checks import listing
from ..._text import quoted
from ..labels import Label, label_of
from ..study import Notation, Study
from .cells import as_text, label_key
from .columns import SHOWN_FROM
from .follow_up_columns import unit_in
from .grid import RawTable
from .outcome_column import class_named
from .small_tables import Source, read_small_table

HEADINGS = {
    "column": ("variable", "name"),
    "label": ("description",),
    "unit": ("units",),
    "levels": ("values",),
    "reference": ("reference level",),
}
_EQUALS = re.compile(r"(?<=[^<>\s])\s*=")  # Not the sign in a level such as ">=65".


def labelled(study: Study, raw: RawTable, source: Source | None, recodes: bool = True) -> Study:
    """The study with the labels of its own file, and over them those of any file of labels.

    Parameters
    ----------
    study : Study
    raw : RawTable
        What the study was read from.
    source : path, DataFrame or None
        Its levels may be spelt in any case, or be the codes of an SPSS or Stata file.
    recodes : bool
        Whether a number with over two values becomes a category, if each of them is named or one
        is the reference. It must not, where a model has already settled what the column is.
    """
    labels = {name: Label(words) for name, words in raw.column_labels.items()} | dict(study.labels)
    given: dict[str, Label] = {}
    notes: list[str] = []
    if source is not None:
        given, notes = _read(source, [*map(as_text, raw.cells.columns), *map(str, study.X)])
    X = study.X.copy()
    for name, label in given.items():
        values = _values_of(study, name)
        label = _as_the_study_spells_it(label, name, values, study.notations.get(name, Notation()))
        labels[name] = replace(label, words=label.words or label_of(labels, name).words)
        if name in X and (recodes or X[name].dtype == "category"):
            X[name] = _in_order(X[name], label)
    return _with_unit_of_time(replace(study, X=X, labels=labels, notes=(*study.notes, *notes)))


def _read(source: Source, columns: Iterable[str]) -> tuple[dict[str, Label], list[str]]:
    """Each label, under the name that its column has among these; and a note on any other."""
    table = read_small_table(source, HEADINGS, n_required=1)
    by_key = {label_key(name): name for name in columns}
    labels = {}
    unknown = []
    for line, row in table.cells.map(as_text).iterrows():
        name = by_key.get(label_key(row["column"]))
        if name in labels:
            raise ValueError(f"Line {line} of {table.name} labels {quoted(name)} a second time.")
        if name is None:
            unknown.append(row["column"])
        else:
            labels[name] = Label(
                row["label"], row["unit"], _levels(row["levels"]), row["reference"]
            )
    if not any(label != Label() for label in labels.values()):
        raise ValueError(
            f"{table.name} labels no column of the patients' table. It needs their headings under "
            "'column', and at least one of 'label', 'unit', 'levels' and 'reference'."
        )
    note = f"{table.name} also labels {listing(unknown, most=6)}, which the table does not have."
    return labels, [note] if unknown else []


def _levels(text: str) -> dict[str, str]:
    """From "I; II; III", or from "0=no; 1=yes"."""
    levels = {}
    if re.search(r"=[^;|]*,\s*\w+\s*=", text):
        raise ValueError(f"Put semicolons between the levels of {quoted(text[:60])}, not commas.")
    for entry in filter(str.strip, re.split("[;|]", text)):
        value, *words = _EQUALS.split(entry, maxsplit=1)
        levels[value.strip()] = "".join(words).strip() or value.strip()
    return levels


def _values_of(study: Study, name: str) -> pd.Series:
    """The cells of a column as text; for the outcome, its labels, none of them as a rare one."""
    if name == study.column and study.classes:
        return pd.Series(study.classes.names * SHOWN_FROM)
    if name == study.column:
        timing = study.follow_up.timing if study.follow_up else None
        others = [*timing.competing, *timing.censored] if timing else [study.negative]
        merged = [*study.selection.positive, *study.selection.negative]
        return pd.Series([study.positive, *others, *merged] * SHOWN_FROM)
    for table in (study.X, study.aside):
        if table is not None and name in table:
            return table[name].dropna().astype(object).map(as_text)
    return pd.Series([], dtype=object)


def _as_the_study_spells_it(
    label: Label, name: str, values: pd.Series, notation: Notation
) -> Label:
    """A level that no row has is passed over, since a code book may list it."""
    counts = values.value_counts()
    known = list(counts.index)
    if not known:
        return replace(label, levels={}, reference="")
    has = f"It has {listing(counts.index[counts >= SHOWN_FROM], most=6) or 'only rare values'}."
    levels = {}
    for value, words in label.levels.items():
        if (level := class_named(value, known, notation.labels)) is not None:
            levels[level] = words
    if label.levels and not levels:
        raise ValueError(f"{quoted(name)} has none of the levels that its label lists. {has}")
    shown = [levels.get(level, level) for level in known]
    if len(set(shown)) < len(shown):
        raise ValueError(f"Two levels of {quoted(name)} are given the same words.")

    if not label.reference:
        first = next(iter(levels)) if len(levels) == len(known) else ""
        return replace(label, levels=levels, reference=first)
    by_words = {words: level for level, words in levels.items()}
    reference = class_named(label.reference, known, notation.labels)
    reference = reference or by_words.get(class_named(label.reference, list(by_words), {}) or "")
    if reference is None:
        raise ValueError(
            f"{quoted(name)} has no level {quoted(label.reference)} to be its reference. {has}"
        )
    return replace(label, levels=levels, reference=reference)


def _in_order(x: pd.Series, label: Label) -> pd.Series:
    """A category with the listed levels first. A measurement, or a 0/1, stays a number."""
    if x.dtype != "category":
        if x.nunique() <= 2 or not label.reference:
            return x
        x = x.astype("category").cat.rename_categories(as_text)
    order = dict.fromkeys([*label.levels, *x.cat.categories])
    return x.cat.reorder_categories(list(order))


def _with_unit_of_time(study: Study) -> Study:
    """A label may say in what the times are, where their heading does not."""
    follow_up = study.follow_up
    if follow_up is None or follow_up.timing.unit or not follow_up.timing.columns:
        return study
    label = label_of(study.labels, follow_up.timing.columns[-1])
    timing = follow_up.timing._replace(unit=unit_in(label.unit) or unit_in(label.words))
    return study.with_outcome(replace(follow_up, timing=timing))
