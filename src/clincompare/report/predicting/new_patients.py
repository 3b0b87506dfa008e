"""The `predict` command: a report's model and a file of new patients to a file of risks."""

import warnings
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import pandas as pd

from ..._text import counted, quoted
from ...engine.model import Model
from .. import user_model
from .kept_columns import kept_columns
from .risk_file import HEADER, OWN_COLUMNS, require_room, write_risks  # noqa: F401 (released)

EMPTY = "Check: the row is empty"


def predict_file(
    report: Path,
    file: Path,
    out: Path,
    own_code: str,
    trusted: Sequence[str],
    keep: Sequence[str] = (),
    sheet: str | int | None = None,
    encoding: str | None = None,
    **reading: Any,
) -> str:
    """Write the risks beside the columns to `keep`, and return what to say.

    Only an earlier file of risks is replaced. `reading` goes to `Model.predict`.
    """
    require_room(out, file)
    model = _load(report, own_code, trusted)
    raw = model.read(file, sheet, encoding)
    kept = kept_columns(raw, keep).rename(columns={name: f"{name} (kept)" for name in OWN_COLUMNS})
    risks = model.predict(raw, **reading)
    for note in raw.notes:
        if note != raw.encoding_note:  # `predict` has warned of that.
            warnings.warn(note, stacklevel=2)

    # A flag begins with a quotation mark, which a spreadsheet would take for its own.
    flags = risks["flags"].map(lambda text: text and f"Check: {text}")
    table = pd.concat([kept, risks["risk"], flags], axis=1)
    table = table.reindex(sorted([*table.index, *raw.empty_rows])).fillna({"flags": EMPTY})
    write_risks(out, table.rename_axis("row").reset_index())

    said = (
        f"The risks of {quoted(model.outcome.positive)} for {counted(len(risks), 'row')} are in "
        f"{out}. Flagged as unlike the training rows: {(flags != '').sum()}."
    )
    if raw.empty_rows:
        said += f" Empty, and so without a risk: {len(raw.empty_rows)}."
    return said


def _load(report: Path, own_code: str, trusted: Sequence[str]) -> Model:
    if (report / "report.html").exists() and not (report / "model").exists():
        raise FileNotFoundError(f"{report} has no model: its report says why, under 'The model'.")
    with user_model.imported(own_code) if own_code else nullcontext():
        folder = report / "model" if (report / "model").is_dir() else report
        return Model.load(folder, [*trusted, user_model.USER_MODULE] if own_code else trusted)
