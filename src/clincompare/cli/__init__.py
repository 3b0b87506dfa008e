"""The `clincompare` command. What takes seconds to import waits until the input is accepted."""

import argparse
import os
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from io import TextIOWrapper
from types import FrameType

from .._checks import ON_COMMAND_LINE
from .._paths import VERSION
from .._startup import start_quickly
from .._text import plain_warning
from . import app, own_data, reproducing, teaching, validating

SIGNAL_STATUS = 128  # By the shells' custom, a signal ends a program with this plus its number.


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. A fault in the input is one message and status 1, without a traceback."""
    if argv is None:  # Otherwise the process is that of the program which calls this.
        start_quickly()
    arguments = build_parser().parse_args(argv)
    try:
        with _as_a_command():
            return arguments.run(arguments)
    except (ValueError, OSError, RuntimeError) as error:
        print(f"clincompare: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        kept = " The cache keeps the finished fits." if "cache" in arguments else ""
        print(f"\nclincompare: stopped.{kept}", file=sys.stderr)
        return SIGNAL_STATUS + signal.SIGINT


def build_parser() -> argparse.ArgumentParser:
    """The parser of every command. What it parses has the command's function as `run`."""
    parser = argparse.ArgumentParser(prog="clincompare", description="Compare classifiers.")
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    app.add_app(commands)
    own_data.add_compare(commands)
    own_data.add_predict(commands)
    validating.add_validate(commands)
    reproducing.add_reproduce(commands)
    reproducing.add_verify(commands)
    teaching.add_course(commands)
    teaching.add_grade(commands)
    return parser


@contextmanager
def _as_a_command() -> Iterator[None]:
    """Messages name flags, warnings are plain, and SIGTERM tidies up as Ctrl-C does."""
    if isinstance(sys.stdout, TextIOWrapper):  # A Windows code page may lack a name's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    with ExitStack() as undo:
        os.environ[ON_COMMAND_LINE] = "1"
        undo.callback(os.environ.pop, ON_COMMAND_LINE, None)
        undo.callback(setattr, warnings, "formatwarning", warnings.formatwarning)
        warnings.formatwarning = plain_warning
        with suppress(ValueError):  # Only the main thread can take signals.
            earlier_handler = signal.signal(signal.SIGTERM, _exit_on_signal)
            undo.callback(signal.signal, signal.SIGTERM, earlier_handler)
        yield


def _exit_on_signal(number: int, frame: FrameType | None) -> None:
    sys.exit(SIGNAL_STATUS + number)
