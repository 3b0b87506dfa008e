"""Faulty input in a notebook that is run by hand: its message, without a traceback."""

import traceback
from pathlib import Path
from types import TracebackType
from typing import Any

from .._paths import PACKAGE


def show_refusals_briefly(shell: Any) -> None:
    """From now on, let IPython's `shell` show our own refusals as their messages alone.

    The cell still fails. Any other error keeps its traceback, which is needed to find its cause.
    """
    shell.set_custom_exc((ValueError, FileNotFoundError), _show)


def _show(shell: Any, kind: type, error: Any, trace: TracebackType, **_: Any) -> None:
    if _is_refusal(trace):
        message = f"{kind.__name__}: {error}"
        if isinstance(error, FileNotFoundError):
            message += f" This notebook runs in the folder {Path.cwd()}."
        error._render_traceback_ = lambda: [message]  # IPython shows this, where there is one.
    shell.showtraceback((kind, error, trace), running_compiled_code=True)


def _is_refusal(trace: TracebackType) -> bool:
    """Whether this package raised the error on purpose, and so worded it for a user."""
    origin = traceback.extract_tb(trace)[-1]
    is_ours = Path(origin.filename).resolve().is_relative_to(PACKAGE)
    return is_ours and (origin.line or "").startswith("raise ")
