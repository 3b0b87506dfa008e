"""The saved form of `Results`: JSON and CSV. `docs/library.md` describes the format."""

import hashlib
import io
import json
from collections.abc import Iterator
from dataclasses import asdict
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._text import not_a_formula
from ..data.classes import Classes, risk_columns
from ..data.follow_up import FollowUp, Timing
from ..data.outcome import checked_weights
from ..design.plan import BOOTSTRAP, CROSS_VALIDATION, HOLDOUT, Plan
from .cache import write_atomically
from .tasks import splits_of

FORMAT = "clincompare-results"
# 2 adds weights and follow-up, 3 a prevalence, and 4 classes. Results take the least they need.
VERSION = 4
SEAL = "description_sha256"
NUMBERS = {
    "resample": int,
    "row": int,
    "truth": int,
    "predicted": int,
    "score": float,
    "probability": float,
}


class Stored(NamedTuple):
    """The parts of `Results`. `rows` holds the held-out predictions and the apparent ones."""

    rows: pd.DataFrame
    fits: pd.DataFrame
    plan: Plan
    truth: np.ndarray
    weights: np.ndarray
    follow_up: FollowUp | None = None
    prevalence: float | None = None
    classes: Classes | None = None


def save(folder: Path, stored: Stored) -> None:
    """Write the two files."""
    safe_names = {name: not_a_formula(name) for name in stored.fits["method"].unique()}
    rows = stored.rows.assign(method=stored.rows["method"].map(safe_names))
    table = rows.to_csv(index=False, lineterminator="\n")
    plan = asdict(stored.plan)
    description = {
        "format": FORMAT,
        "version": 1,
        "predictions_sha256": _checksum(table),
        "truth": stored.truth,
        "stratified": plan.pop("stratified"),  # Beside the plan, where 0.1.0 passes over it.
        "centres": plan.pop("centres"),
        "plan": plan,
        "fits": stored.fits.to_dict("records"),
    }
    if stored.follow_up or (stored.weights != 1).any():
        description |= {"version": 2, "weights": stored.weights}
    if stored.follow_up:
        parts = {name: getattr(stored.follow_up, name) for name in ("time", "cause", "name")}
        description["follow_up"] = parts | {"timing": stored.follow_up.timing._asdict()}
    if stored.prevalence:
        description |= {"version": 3, "prevalence": stored.prevalence}
    if stored.classes:
        classes = {"names": stored.classes.names, "ordered": stored.classes.ordered}
        description |= {"version": 4, "weights": stored.weights, "classes": classes}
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
    values = dict(description)
    values.pop(SEAL, None)
    return _checksum(json.dumps(values, sort_keys=True, default=_plain))


def read_description(file: Path, name: str, version: int) -> dict[str, Any]:
    """A JSON file of ours, if it has that format, in that version or an earlier one."""
    try:
        description = json.loads(file.read_bytes())
        found_name = description["format"]
        found_version = description["version"]
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{file} is damaged, or was not saved by clincompare.") from error
    if found_name != name or found_version not in range(1, version + 1):
        raise ValueError(
            f"{file.parent} has format {found_name!r} version {found_version}; this release reads "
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
        fault = next(_contradictions(description, stored), None)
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
    truth = np.array(description["truth"])
    weights = np.ones(len(truth))
    if description["version"] >= 2:
        weights = checked_weights(description["weights"], len(truth))
    classes = None
    if parts := description.get("classes"):
        classes = Classes(truth, **parts)
        risks = risk_columns(classes.names)
        rows[risks] = rows[risks].replace("", "nan").astype(float)
    prevalence = description.get("prevalence")
    follow_up = None
    if parts := description.get("follow_up"):
        follow_up = FollowUp(
            **parts | {"timing": timing_from(parts["timing"])}, prevalence=prevalence
        )
    return Stored(rows, fits, plan, truth, weights, follow_up, prevalence, classes)


def timing_from(stored: dict[str, Any]) -> Timing:
    """A `Timing` from its fields as JSON gives them back, with lists for tuples."""
    fields = dict(stored)
    for name in ("columns", "competing", "censored"):
        fields[name] = tuple(fields[name])
    return Timing(**fields)


def _contradictions(description: dict[str, Any], stored: Stored) -> Iterator[str]:
    """Where the description disagrees with the predictions. For 0.1.0's, this is the only check."""
    rows, fits, plan, truth, *_ = stored
    if "predictions_sha256" not in description:
        yield "it has no checksum of the predictions"
    if len(truth) != len(plan.groups) or (truth[rows["row"]] != rows["truth"]).any():
        yield "its outcomes are not those of the predictions"
    n_repeats = {BOOTSTRAP: 1, CROSS_VALIDATION: plan.held_out.sum(axis=0), HOLDOUT: len(plan)}
    if np.any(n_repeats.get(plan.kind, 0) != plan.n_repeats):
        yield "its plan is not of the kind that it says"

    splits = splits_of(plan)
    tasks = list(zip(fits["method"], fits["resample"], strict=True))
    if sorted(tasks) != sorted(product(set(fits["method"]), splits)):
        yield "it does not list one fit for each method and resample"
    if rows["method"].isna().any() or fits[["parameters", "warnings"]].isna().any(axis=None):
        yield "a method, or part of a fit's record, is missing"
    predicted = {task: sorted(part) for task, part in rows.groupby(["method", "resample"])["row"]}
    for (method, resample), failure in zip(tasks, fits["failure"], strict=True):
        expected = list(splits[resample].test) if failure is None else []
        if predicted.get((method, resample), []) != expected:
            yield f"resample {resample} does not test the rows that were predicted"
