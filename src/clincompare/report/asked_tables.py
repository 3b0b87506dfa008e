"""The tables of an own-data report, read and checked against what is asked of them."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from .._checks import listing, option, options_renamed, require_known
from .._text import quoted
from ..data.reading.cells import label_key
from ..data.reading.columns import SHOWN_FROM, as_list
from ..data.reading.grid import RawTable
from ..data.reading.header import told_of_encoding
from ..data.reading.identifiers import MAX_LEVELS, kind_of
from ..data.study import Study
from .screening.first_table import EXAMPLE, file_for_report, study_for_report
from .screening.second_table import second_study, shared_ids, with_doubts

READING = ("outcome", "positive", "patient", "use", "drop", "categories", "missing", "trust")
FILE_FORMAT = ("sheet", "encoding", "decimal")
FURTHER = ("centre", "validate", "baseline", "score", "subgroups")
SECOND_FORMAT = {name: f"validate_{name}" for name in FILE_FORMAT}
SECOND_TABLE = (*SECOND_FORMAT.values(), "relabel")  # A released notebook has none of these.
PLAN = ("protocol", "n_samples", "n_folds", "n_repeats", "seed")
DESIGN = (*PLAN, "roster", "methods", "model", "margin", "metric", "threshold", "recommend")
OWN_DATA = ("file", *READING, *FILE_FORMAT, *FURTHER, *SECOND_TABLE, *DESIGN)
RANKINGS = ("auc", "brier", "log_loss", "net_benefit", "error", "accuracy", "balanced_accuracy")


def columns_of(table: pd.DataFrame | None, names: Any, kind: str = "column") -> pd.DataFrame:
    """The columns of those names, whatever their case and spacing."""
    table = pd.DataFrame() if table is None else table
    loose = {label_key(name): name for name in table}
    found = [name if name in table else loose.get(label_key(name), name) for name in as_list(names)]
    for name in found:
        require_known(kind, name, table, most=20)
    return table[list(dict.fromkeys(found))]


def read_tables(asked: Mapping[str, Any]) -> tuple[Study, Study | None]:
    """The study, and the one to validate on. `asked` has the report's options by name."""
    options = {name: asked[name] for name in (*READING, *FILE_FORMAT, "centre")}
    score = as_list(asked["score"] or None)
    wanted = set(map(label_key, [*as_list(asked["use"]), *as_list(asked["baseline"])]))
    options["drop"] = as_list(asked["drop"]) + [s for s in score if label_key(s) not in wanted]
    aside = score + as_list(asked["subgroups"])
    raw = file_for_report(asked["file"] or EXAMPLE, **options)
    study = study_for_report(raw, aside=aside, **options)
    for name, x in columns_of(study.aside, aside).items():
        if kind := kind_of(name, x, study.groups):
            raise ValueError(f"Column {quoted(name)} {kind.value}, so it is no score or subgroup.")
    _check_score(columns_of(study.aside, score))
    if columns_of(study.X, asked["baseline"], "predictor").shape[1] == study.X.shape[1]:
        raise ValueError(f"{option('baseline')} names every predictor, so none is left to add.")
    study = replace(study, notes=(*study.notes, *_centre_notes(study, asked["centre"])))
    if asked["validate"]:
        return study, _read_other(study, raw, asked)
    for name in SECOND_TABLE:
        if asked.get(name):
            raise ValueError(f"Nothing is given to {option('validate')}, so omit {option(name)}.")
    return study, None


def _check_score(score: pd.DataFrame) -> None:
    for name, x in score.items():
        if x.dtype == "category":
            raise ValueError(f"The score {quoted(name)} must be numbers, and holds text.")
        if x.isna().any():
            raise ValueError(
                f"The score {quoted(name)} is missing in {x.isna().sum()} of the rows. All methods "
                "must be judged on the same patients: fill it in, or remove those rows."
            )


def _centre_notes(study: Study, column: str) -> list[str]:
    if study.centres is None:
        return []
    rows = pd.DataFrame({"y": study.y, "patient": study.groups}).groupby(study.centres).nunique()
    if len(rows) > MAX_LEVELS or rows["patient"].min() < SHOWN_FROM:
        raise ValueError(
            f"The centre column {quoted(column)} has {len(rows)} values, and the smallest has "
            f"{rows['patient'].min()} of the patients. At most {MAX_LEVELS} centres, of at least "
            f"{SHOWN_FROM} patients, can be left out in turn: merge the small ones."
        )
    one_class = listing(rows.index[rows["y"] < 2])
    if (rows["y"] == 2).sum() < 2:
        lacking = f"; only one class is in {one_class}" if one_class else ", and has only one"
        raise ValueError(f"{quoted(column)} needs two centres with both classes{lacking}.")
    return [f"A centre with only one class has no AUC: {one_class}."] if one_class else []


def _read_other(study: Study, first: RawTable, asked: Mapping[str, Any]) -> Study:
    score = columns_of(study.aside, asked["score"] or None)
    needed = replace(study, X=study.X.assign(**score.reset_index(drop=True)))
    file, patient = Path(asked["validate"]), asked["patient"]
    sheet = asked.get("validate_sheet")
    encoding = asked.get("validate_encoding") or asked["encoding"]
    decimal = asked.get("validate_decimal") or asked["decimal"] or None
    try:
        with options_renamed(SECOND_FORMAT):
            raw = file_for_report(
                file, study.column, use=list(needed.X), sheet=sheet, encoding=encoding
            )
            with told_of_encoding(raw):
                other = second_study(raw, needed, patient, decimal, asked.get("relabel"))
        _check_score(other.X[list(score)])
    except ValueError as error:
        raise ValueError(f"Cannot validate on {file.name}: {error}") from error
    return with_doubts(other, shared_ids(first, raw, study, patient))
