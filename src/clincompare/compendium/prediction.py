"""The `predict` command: a report's model and a file of new patients to a file of risks."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from .._text import counted, csv_text, quoted
from ..design import user_model
from ..engine.cache import write_atomically
from ..engine.model import Model

HEADER = b"row,risk,flags\n"


def predict_file(
    report: Path, file: Path, out: Path, own_code: str, trusted: Sequence[str], **reading: Any
) -> str:
    """Write the risks, and return what to say. Only an earlier file of risks is replaced."""
    if out.exists() and out.stat().st_size and not out.read_bytes().startswith(HEADER):
        raise FileExistsError(f"{out} exists, and is not a file of risks. Choose another name.")
    if (report / "report.html").exists() and not (report / "model").exists():
        raise FileNotFoundError(f"{report} has no model: its report says why, under 'The model'.")
    with user_model.imported(own_code) if own_code else nullcontext():
        folder = report / "model" if (report / "model").is_dir() else report
        model = Model.load(folder, [*trusted, user_model.MODULE] if own_code else trusted)
    risks = model.predict(file, **reading)
    # A flag begins with a quotation mark, which a spreadsheet would take for its own.
    flags = risks["flags"].map(lambda text: text and f"Check: {text}")
    write_atomically(out, csv_text(risks.assign(flags=flags).reset_index()).encode())
    return (
        f"The risks of {quoted(model.outcome.positive)} for {counted(len(risks), 'row')} are in "
        f"{out}. Flagged as unlike the training rows: {(flags != '').sum()}."
    )
