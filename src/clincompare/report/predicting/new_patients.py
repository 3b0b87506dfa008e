"""The `predict` command: a report's model and a file of new patients to a file of risks."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ..._text import counted
from ...engine.model import Model
from .. import user_model
from .kept_columns import kept_columns
from .risk_file import require_room, write_risks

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
    """Write each new patient's risk to a file.

    Parameters
    ----------
    report : Path
        A report's folder, or that of a saved model.
    file : Path
        The new patients.
    out : Path
        The CSV file or workbook to write, with the columns `row`, those to `keep`, `risk` and
        `flags`. Only an earlier file of risks is replaced.
    own_code : str
        The file that defines the model, if it is the user's own; otherwise empty.
    trusted : sequence of str
        What `Model.load` may load, besides what it always does.
    keep : sequence of str
        The columns of `file` to copy beside the risks.
    sheet, encoding : optional
        Those of `file`.
    **reading
        These go to `Model.predict`.

    Returns
    -------
    str
        What to tell the user.
    """
    require_room(out, file)
    model = load_model(report, own_code, trusted)
    raw = model.read(file, sheet, encoding)
    kept = kept_columns(raw, keep)
    risks = model.predict(raw, **reading)
    for note in raw.notes:
        if note != raw.encoding_note:  # `predict` has warned of that.
            warnings.warn(note, stacklevel=2)
    write_risks(out, _table_of_risks(risks, kept, raw.empty_rows))

    n_flagged = (risks["flags"] != "").sum()
    summary = (
        f"The risks of {model.target} for {counted(len(risks), 'row')} are in "
        f"{out}. Flagged as unlike the training rows: {n_flagged}."
    )
    if raw.empty_rows:
        summary += f" Empty, and so without a risk: {len(raw.empty_rows)}."
    return summary


def load_model(report: Path, own_code: str, trusted: Sequence[str]) -> Model:
    """The model in a folder, or in a report's. The arguments are those of `predict_file`."""
    in_report = report / "model"
    if (report / "report.html").exists() and not in_report.exists():
        raise FileNotFoundError(f"{report} has no model: its report says why, under 'The model'.")
    folder = in_report if in_report.is_dir() else report
    if not own_code:
        return Model.load(folder, trusted)
    with user_model.imported(own_code):
        return Model.load(folder, [*trusted, user_model.USER_MODULE])


def _table_of_risks(
    risks: pd.DataFrame, kept: pd.DataFrame, empty_rows: Sequence[int]
) -> pd.DataFrame:
    """A row for each of the file's, empty ones too, so that the two can be laid side by side."""
    kept = kept.rename(columns={name: f"{name} (kept)" for name in ["row", *risks]})
    # A flag begins with a quotation mark, which a spreadsheet would take for its own.
    flags = risks["flags"].map(lambda text: f"Check: {text}" if text else "")
    table = pd.concat([kept, risks.drop(columns="flags"), flags], axis=1)

    all_rows = sorted([*table.index, *empty_rows])
    table = table.reindex(all_rows).fillna({"flags": EMPTY})
    return table.rename_axis("row").reset_index()
