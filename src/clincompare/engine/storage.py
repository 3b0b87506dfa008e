"""The saved form of `Results`: JSON and CSV. `docs/library.md` describes the format."""

import hashlib
import io
import json
from collections.abc import Iterator
from dataclasses import asdict
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._text import not_a_formula
from ..design.plan import BOOTSTRAP, CROSS_VALIDATION, HOLDOUT, Plan
from .cache import write_atomically
from .fitting import ALL_ROWS

FORMAT, VERSION = "clincompare-results", 1
Stored = tuple[pd.DataFrame, pd.DataFrame, Plan, np.ndarray]  # rows, fits, plan and truth
SEAL = "description_sha256"
NUMBERS = dict.fromkeys(["resample", "row", "truth", "predicted"], int) | {
    "score": float,
    "probability": float,
}


def save(
    folder: Path, rows: pd.DataFrame, fits: pd.DataFrame, plan: Plan, truth: np.ndarray
) -> None:
    """Write the two files."""
    names = {name: not_a_formula(name) for name in fits["method"].unique()}
    table = rows.assign(method=rows["method"].map(names)).to_csv(index=False, lineterminator="\n")
    stored = asdict(plan)
    description = {
        "format": FORMAT,
        "version": VERSION,
        "predictions_sha256": _checksum(table),
        "truth": truth,
        "stratified": stored.pop("stratified"),  # Beside the plan, where 0.1.0 passes over it.
        "centres": stored.pop("centres"),
        "plan": stored,
        "fits": fits.to_dict("records"),
    }
    description[SEAL] = seal(description)
    write_atomically(folder / "predictions.csv", table.encode())
    write_atomically(folder / "results.json", json.dumps(description, default=_plain).encode())


def _plain(value: np.ndarray | np.generic) -> object:
    return value.tolist()


def _checksum(text: str) -> str:
    # Git may change the line endings on the way to another system.
    return hashlib.sha256(text.replace("\r\n", "\n").encode()).hexdigest()


def seal(description: dict[str, Any]) -> str:
    """A checksum of the values, whatever their order and spacing in the file."""
    values = {key: value for key, value in description.items() if key != SEAL}
    return _checksum(json.dumps(values, sort_keys=True, default=_plain))


def read_description(file: Path, name: str, version: int) -> dict[str, Any]:
    """A JSON file of ours, if it has that format, in that version or an earlier one."""
    try:
        description = json.loads(file.read_bytes())
        found = description["format"], description["version"]
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{file} is damaged, or was not saved by clincompare.") from error
    if found[0] != name or found[1] not in range(1, version + 1):
        raise ValueError(
            f"{file.parent} has format {found[0]!r} version {found[1]}; this release reads "
            f"{name!r} version {version}. Upgrade clincompare to open it."
        )
    return description


def load(folder: Path) -> Stored:
    """Read the two files, and refuse them if either was changed."""
    damaged = f"{folder / 'results.json'} is damaged"
    description = read_description(folder / "results.json", FORMAT, VERSION)
    is_sealed = description.keys() & {SEAL, "stratified"}  # What 0.1.0 saved has neither.
    if is_sealed and description.get(SEAL) != seal(description):
        raise ValueError(f"{damaged}: it was changed after saving.")
    table = (folder / "predictions.csv").read_bytes().decode("utf-8-sig")
    if _checksum(table) != description.get("predictions_sha256", _checksum(table)):
        raise ValueError(f"{folder / 'predictions.csv'} was changed or cut short after saving.")
    try:
        stored = _parsed(description, table)
        fault = next(_contradictions(description, *stored), None)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"{damaged}: a part is missing or malformed ({error}).") from error
    if fault:
        raise ValueError(f"{damaged}: {fault}.")
    return stored


def _parsed(description: dict[str, Any], table: str) -> Stored:
    fits = pd.DataFrame(description["fits"])
    fits["failure"] = pd.Series([fit["failure"] for fit in description["fits"]], dtype=object)
    # Read as text first: Python's float() gives back every bit, and older pandas does not.
    rows = pd.read_csv(io.StringIO(table), dtype=object, keep_default_na=False)
    rows = rows.replace({"score": "", "probability": ""}, "nan").astype(NUMBERS)
    names = {not_a_formula(name): name for name in fits["method"].unique()}
    rows["method"] = rows["method"].map(names).astype(fits["method"].dtype)
    stored = description["plan"]
    plan = Plan(
        stored["kind"],
        tuple(np.array(rows, dtype=int) for rows in stored["train"]),
        np.array(stored["groups"]),
        stored["seed"],
        stored["n_repeats"],
        description.get("stratified", False),
        tuple(description.get("centres", ())),
    )
    return rows, fits, plan, np.array(description["truth"])


def _contradictions(
    description: dict[str, Any], rows: pd.DataFrame, fits: pd.DataFrame, plan: Plan, truth: Any
) -> Iterator[str]:
    """Where the description disagrees with the predictions. For 0.1.0's, this is the only check."""
    if "predictions_sha256" not in description:
        yield "it has no checksum of the predictions"
    if len(truth) != len(plan.groups) or (truth[rows["row"]] != rows["truth"]).any():
        yield "its outcomes are not those of the predictions"
    n_repeats = {BOOTSTRAP: 1, CROSS_VALIDATION: plan.held_out.sum(axis=0), HOLDOUT: len(plan)}
    if np.any(n_repeats.get(plan.kind, 0) != plan.n_repeats):
        yield "its plan is not of the kind that it says"
    tested = dict(enumerate(plan.test))
    tested |= {ALL_ROWS: np.arange(len(truth))} if plan.with_replacement else {}
    tasks = list(zip(fits["method"], fits["resample"], strict=True))
    if sorted(tasks) != sorted(product(set(fits["method"]), tested)):
        yield "it does not list one fit for each method and resample"
    if rows["method"].isna().any() or fits[["parameters", "warnings"]].isna().any(axis=None):
        yield "a method, or part of a fit's record, is missing"
    predicted = {task: sorted(part) for task, part in rows.groupby(["method", "resample"])["row"]}
    for task, failure in zip(tasks, fits["failure"], strict=True):
        if predicted.get(task, []) != (list(tested[task[1]]) if failure is None else []):
            yield f"resample {task[1]} does not test the rows that were predicted"
