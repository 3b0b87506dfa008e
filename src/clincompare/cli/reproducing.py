"""The commands that run the studies again: `reproduce` and `verify`."""

import argparse
from pathlib import Path
from typing import Any

from ..compendium.jobs import STUDIES, select
from . import flags
from .flags import SEVERAL, path


def add_reproduce(commands: Any) -> None:
    """Add `reproduce`."""
    parser = flags.add_command(commands, "reproduce", reproduce)
    reports = ", ".join([*STUDIES, "example", "lessons", "overview"])
    add = parser.add_argument
    add("--out", required=True, type=path, metavar="DIR", help="gets a folder for each report")
    add("--quick", action="store_true", help="few resamples: a check that everything runs")
    add("--only", **SEVERAL, metavar="REPORT", help=reports)
    add("-p", "--parameter", **SEVERAL, metavar="NAME=VALUE", help="set a notebook parameter")
    flags.add_where_to_run(parser)


def reproduce(arguments: argparse.Namespace) -> int:
    """Run the replications, the calibration and the lessons."""
    from ..compendium.reproduce import reproduce as make_reports

    typed = {}
    for text in arguments.parameter:
        if "=" not in text:
            raise ValueError(f"Give a parameter as NAME=VALUE, not {text!r}.")
        name, value = text.split("=", 1)
        typed[name] = value
    jobs = select(arguments.only)
    make_reports(arguments.out, jobs, flags.where_to_run(arguments), arguments.quick, typed)
    return 0


def add_verify(commands: Any) -> None:
    """Add `verify`."""
    parser = flags.add_command(commands, "verify", verify)
    add = parser.add_argument
    add("--reports", type=path, default=Path("reports"), metavar="DIR", help="default: reports")
    add("--only", **SEVERAL, metavar="STUDY", help=", ".join(STUDIES))
    flags.add_where_to_run(parser, with_cache=False)


def verify(arguments: argparse.Namespace) -> int:
    """Recompute the studies without the cache, and compare with the stored tables."""
    from ..compendium.verify import verify as tables_agree

    agree = tables_agree(arguments.reports, arguments.only, flags.where_to_run(arguments))
    return 0 if agree else 1
