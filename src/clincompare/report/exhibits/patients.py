"""Who was studied: the flow of rows, and a baseline table.

These describe the rows of the table, so each row counts once, whatever its weight.
"""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..._text import digits_for, plain_number, quoted
from ...data.follow_up import COMPETING, EVENT
from ...data.labels import Label, heading, label_of
from ...data.reading.cells import as_text
from ...data.study import Study
from ...reporting.intervals import interval_text
from .small_cells import is_few


def _by_outcome(study: Study) -> dict[str, np.ndarray]:
    """A mask for each class, or each way in which follow-up can end, by its name."""
    if study.classes:
        return {quoted(name): study.y == k for k, name in enumerate(study.classes.names)}
    follow_up = study.follow_up
    if follow_up is None:
        return {quoted(study.positive): study.y == 1, quoted(study.negative): study.y == 0}
    deadline = follow_up.timing.deadline
    groups = {study.target: follow_up.ended_in(EVENT)}
    if follow_up.timing.competing:
        groups[f"{follow_up.timing.competing_in_words} first"] = follow_up.ended_in(COMPETING)
    groups[f"censored before {deadline}"] = follow_up.is_lost
    groups[f"event-free at {deadline}"] = follow_up.is_event_free
    return groups


def flow(study: Study) -> pd.DataFrame:
    """The `number` of rows at each step, from the file to each class."""
    n_left_out = study.n_without_outcome + study.n_without_risk + study.n_other_labels
    steps = {"Rows in the file": len(study.y) + n_left_out}
    if study.n_without_risk:
        steps["Left out, having no risk"] = study.n_without_risk
    steps["Left out, having no outcome"] = study.n_without_outcome
    if study.n_other_labels:
        steps["Left out, having another label"] = study.n_other_labels
    steps |= {"Rows analysed": len(study.y), "Patients they belong to": study.groups.max() + 1}
    lead = "Of the rows:" if study.follow_up else "Rows that are"
    for name, rows in _by_outcome(study).items():
        steps[f"{lead} {name}"] = rows.sum()
    steps["Rows with a missing predictor, which were kept"] = study.X.isna().any(axis=1).sum()
    return pd.Series(steps, name="number").rename_axis("step").to_frame()


def levels_of(x: pd.Series, label: Label | None = None) -> dict[str, pd.Series]:
    """A mask of rows for each level or value that occurs, by its name, in the column's order."""
    words = label.levels if label else {}
    levels = {}
    for level in x.dropna().drop_duplicates().sort_values():
        name = level if isinstance(level, str) else plain_number(level, digits=10)
        levels[words.get(as_text(level), name)] = x == level
    return levels


def _count_and_share(rows: pd.Series, among: pd.Series) -> str:
    n = (rows & among).sum()
    return f"{n} ({n / max(among.sum(), 1):.0%})"


def _median_and_quartiles(x: pd.Series, among: pd.Series, patients: np.ndarray) -> str:
    if is_few(patients, among):  # They would be those patients' own values.
        return "–"
    lower, median, upper = x[among].quantile([0.25, 0.5, 0.75])
    return interval_text(lower, upper, partial(plain_number, digits=digits_for(x)), median)


def _summaries(study: Study, name: Any, groups: Iterable[np.ndarray]) -> list[list[str]]:
    """The column's rows of the baseline table: a label, and a cell for each group of rows."""
    x = study.X[name]
    known = [x.notna() & group for group in groups]
    is_category = x.dtype == "category"
    if not is_category and x.nunique() > 2:
        cells = [_median_and_quartiles(x, among, study.groups) for among in known]
        return [[heading(study.labels, name), *cells]]

    summaries = []
    for level, rows in levels_of(x, label_of(study.labels, name)).items():
        cells = [_count_and_share(rows, among) for among in known]
        summaries.append([f"{name}: {level}", *cells])
    # Of a number with two values, such as 0 and 1, the higher says it all.
    return summaries if is_category else summaries[-1:]


def _groups_described(study: Study) -> dict[str, np.ndarray]:
    """The classes; or a whole cohort, and those of it whose follow-up ended early.

    The event-free are not shown, or subtraction would describe any group that is too small to be.
    """
    groups = _by_outcome(study)
    if study.follow_up is None:
        return groups
    groups.popitem()
    described = {"all": np.ones(len(study.y), dtype=bool)}
    for name, rows in groups.items():
        if not is_few(study.groups, rows):
            described[name] = rows
    return described


def baseline_table(study: Study) -> pd.DataFrame:
    """Medians with quartiles, and counts with shares, by outcome.

    Pass the study through `small_cells.printable` first, if the table is for others to read.

    Returns
    -------
    DataFrame
        A row for each number and for each level of a category. The columns are `predictor`, one of
        text for each group of patients, and the number `missing`.
    """
    groups = _groups_described(study)
    rows = []
    for name, x in study.X.items():
        for cells in _summaries(study, name, groups.values()):
            rows.append([*cells, x.isna().sum()])
    headings = [f"{name} (n = {members.sum()})" for name, members in groups.items()]
    return pd.DataFrame(rows, columns=["predictor", *headings, "missing"])
