"""The saved form of `Results`: JSON and CSV. `docs/library.md` describes the format."""

import hashlib
import io
import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from .._text import not_a_formula
from ..design.plan import Plan
from .cache import write_atomically

FORMAT, VERSION = "clincompare-results", 1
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
    description = {
        "format": FORMAT,
        "version": VERSION,
        "predictions_sha256": _checksum(table),
        "truth": truth,
        "plan": asdict(plan),
        "fits": fits.to_dict("records"),
    }
    write_atomically(folder / "predictions.csv", table.encode())
    write_atomically(folder / "results.json", json.dumps(description, default=_plain).encode())


def _plain(value: np.ndarray | np.generic) -> object:
    return value.tolist()


def _checksum(text: str) -> str:
    # Git may change the line endings on the way to another system.
    return hashlib.sha256(text.replace("\r\n", "\n").encode()).hexdigest()


def load(folder: Path) -> tuple[pd.DataFrame, pd.DataFrame, Plan, np.ndarray]:
    """Read the two files, and refuse a pair that does not belong together."""
    try:
        description = json.loads((folder / "results.json").read_bytes())
        name, version = description["format"], description["version"]
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(
            f"{folder / 'results.json'} is damaged, or is not saved results."
        ) from error
    if (name, version) != (FORMAT, VERSION):
        raise ValueError(
            f"{folder} has format {name!r} version {version}; this release reads {FORMAT!r} "
            f"version {VERSION}. Upgrade clincompare to open it."
        )
    table = (folder / "predictions.csv").read_bytes().decode("utf-8-sig")
    if _checksum(table) != description["predictions_sha256"]:
        raise ValueError(f"{folder / 'predictions.csv'} was changed or cut short after saving.")
    fits = pd.DataFrame(description["fits"])
    fits["failure"] = pd.Series([fit["failure"] for fit in description["fits"]], dtype=object)
    # Read as text first: Python's float() gives back every bit, and older pandas does not.
    rows = pd.read_csv(io.StringIO(table), dtype=object, keep_default_na=False)
    rows = rows.replace({"score": "", "probability": ""}, "nan").astype(NUMBERS)
    names = {not_a_formula(name): name for name in fits["method"].unique()}
    rows["method"] = rows["method"].map(names).astype(fits["method"].dtype)
    stored = description["plan"]
    arrays = {"train": tuple(map(np.array, stored["train"])), "groups": np.array(stored["groups"])}
    plan = Plan(**stored | arrays)
    return rows, fits, plan, np.array(description["truth"])
