"""Running a student's answers in a process of their own, with a time limit. It is no sandbox."""

import json
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ..compendium.runner import THREADS
from . import worker
from .trials import Result
from .worker import RESULTS, SECONDS_TO_IMPORT, TASKS, WATCHDOG


class Task(NamedTuple):
    """The statements that define an answer, its name, and the inputs to try it on."""

    program: list[str]
    name: str
    inputs: list[Sequence[Any]]


def run_tasks(tasks: Sequence[Task], seconds: float) -> list[list[Result] | str]:
    """Each task's results, or a sentence on why it has none. A new process follows a dead one."""
    found: list[list[Result] | str] = []
    while left := [tuple(task) for task in tasks[len(found) :]]:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            folder = Path(scratch)
            (folder / TASKS).write_bytes(pickle.dumps((left, seconds)))
            with (folder / "start.log").open("w") as log, suppress(subprocess.TimeoutExpired):
                subprocess.run(
                    [sys.executable, "-m", worker.__name__, folder],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=log,
                    env=os.environ | dict.fromkeys(THREADS, "1") | {"MPLBACKEND": "agg"},
                    timeout=SECONDS_TO_IMPORT + seconds * len(left),
                )
            if not (folder / RESULTS).exists():  # Not the student's doing, so it may cost no mark.
                why = (folder / "start.log").read_text(errors="replace").splitlines()[-1:]
                raise RuntimeError(" ".join(["The process that marks did not start.", *why]))
            found += map(json.loads, (folder / RESULTS).read_text().split("\n")[:-1])
            if len(found) < len(tasks):
                timed_out = (folder / WATCHDOG).stat().st_size > 0
                late = f"It was stopped after {seconds:g} seconds. Is there an endless loop?"
                found.append(late if timed_out else "It ended the Python process that ran it.")
    return found
