"""The tables of an own-data report, read and checked against what is asked of them."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from .._checks import listing, option, require_known
from .._text import quoted
from .cells import label_key
from .columns import SHOWN_FROM, as_list
from .grid import RawTable
from .identifiers import MAX_LEVELS, kind_of
from .new_rows import conformed, predictors_of
from .screening import EXAMPLE, read_for_report
from .study import Study

READING = ("outcome", "positive", "patient", "use", "drop", "categories", "missing", "trust")
FILE_FORMAT = ("sheet", "encoding", "decimal")
FURTHER = ("centre", "validate", "baseline", "score", "subgroups")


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
    study = read_for_report(asked["file"] or EXAMPLE, aside=aside, **options)
    for name, x in columns_of(study.aside, aside).items():
        if kind := kind_of(name, x, study.groups):
            raise ValueError(f"Column {quoted(name)} {kind.value}, so it is no score or subgroup.")
    _check_score(columns_of(study.aside, score))
    if columns_of(study.X, asked["baseline"], "predictor").shape[1] == study.X.shape[1]:
        raise ValueError(f"{option('baseline')} names every predictor, so none is left to add.")
    study = replace(study, notes=(*study.notes, *_centre_notes(study, asked["centre"])))
    return study, _read_other(study, asked) if asked["validate"] else None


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


def _read_other(study: Study, asked: Mapping[str, Any]) -> Study:
    score = columns_of(study.aside, asked["score"] or None)
    needed = replace(study, X=study.X.assign(**score.reset_index(drop=True)))
    codes = {
        name: [code for column, code in study.gap_codes if column in (None, name)]
        for name in [*needed.X, study.column]
    }
    try:
        other = read_for_report(
            asked["validate"], study.column, study.positive, patient=asked["patient"],
            use=list(needed.X), trust=list(needed.X), missing=codes,
            categories=list(needed.X.select_dtypes("category")),
            encoding=asked["encoding"], decimal=asked["decimal"],
        )  # fmt: skip
        for name, unit in other.units:
            if unit.casefold() != dict(study.units).get(name, unit).casefold():
                raise ValueError(f"Column {quoted(name)} is in another unit, {quoted(unit)}.")
        X = conformed(RawTable(other.X, name="It"), predictors_of(needed))[0]
        _check_score(X[list(score)])
    except ValueError as error:
        raise ValueError(f"Cannot validate on {Path(asked['validate']).name}: {error}") from error
    return replace(other, X=X, notes=tuple(_overlap(study, X)))


def _overlap(study: Study, X: pd.DataFrame) -> list[str]:
    seen, new = (pd.util.hash_pandas_object(t[list(study.X)], index=False) for t in (study.X, X))
    # Where the training rows repeat each other, equal rows are chance.
    if (n_equal := new.isin(seen).sum()) > len(new) * (0.02 + 3 * seen.duplicated().mean()):
        return [
            f"{n_equal} of its {len(new)} rows equal a training row. If they are the same "
            "patients, this is no external validation."
        ]
    return []
