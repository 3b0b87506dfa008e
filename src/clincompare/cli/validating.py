"""The `validate` command: a finished model, on other patients."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..report.validation.request import VALIDATION_OPTIONS, ValidationRequest
from . import flags

EXAMPLES = """\
examples:
  The model of an earlier report, on another hospital's patients:
    clincompare validate my_report other.xlsx --out validation

  A published model, from a table with the columns term and coefficient:
    clincompare validate coefficients.csv ward.csv --outcome died --positive yes --out validation

  A column of risks from a calculator:
    clincompare validate qrisk cohort.csv --outcome status --positive stroke \\
        --time years --horizon 10 --out validation
"""


def add_validate(commands: Any) -> None:
    """Add `validate`, with a flag for each option of a `ValidationRequest`."""
    parser = flags.add_command(
        commands,
        "validate",
        validate,
        usage="%(prog)s MODEL FILE [--outcome COL --positive LABEL] --out DIR [options]",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    flags.add_report_options(parser, ValidationRequest)


def validate(arguments: argparse.Namespace) -> int:
    """Validate a saved or published model on your patients, and update it for them."""
    typed = {name: flags.value_of(option, arguments) for name, option in VALIDATION_OPTIONS.items()}
    request = ValidationRequest(**typed)
    where = flags.where_to_run(arguments)

    from ..compendium.publishing import VALIDATION_NOTEBOOK, require_writable
    from ..compendium.runner import run_notebook
    from ..report.entries import plan_for
    from ..report.validation.inputs import model_path, read_inputs

    if path := model_path(request.tested):
        _require_kept(path.resolve(), arguments.out.resolve())
        request = replace(request, tested=str(path.absolute()))
    # The notebook does this again. Here a fault is told at once.
    _, study, _ = read_inputs(request)
    plan_for(study, request)
    require_writable(arguments.out)

    print(f"Read {len(study.y)} rows ({study.class_counts}).", file=sys.stderr)
    for note in study.notes:
        print(f"Warning: {note}" if note in study.doubts else note, file=sys.stderr)
    run_notebook(VALIDATION_NOTEBOOK, arguments.out, request.as_parameters() | where)
    print(f"The report is {arguments.out / 'report.html'}")
    return 0


def _require_kept(model: Path, out: Path) -> None:
    """Refuse a report that would replace the very model, or coefficients, that it is about."""
    if model in (out, out / "model", out / "model/model.json") or model.parent == out / "tables":
        raise ValueError(f"The report would replace the model in {out}. Choose another --out.")
