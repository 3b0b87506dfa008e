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

from ..compendium.kernel import ONE_THREAD_NO_WINDOWS
from . import worker
from .trials import Result
from .worker import RESULTS, SECONDS_TO_IMPORT, TASKS, WATCHDOG

START_LOG = "start.log"
AS_IN_JUPYTER = {"PYTHONIOENCODING": "utf-8"}  # A Windows code page cannot print a sign such as ≈.


class Task(NamedTuple):
    """The statements that define an answer, its name, and the inputs to try it on."""

    program: list[str]
    name: str
    inputs: list[Sequence[Any]]


def run_tasks(tasks: Sequence[Task], seconds: float) -> list[list[Result] | str]:
    """Run answers in order. If one ends the process, a new process runs the rest.

    Parameters
    ----------
    tasks : sequence of Task
    seconds : float
        The time limit for each task, not counting its imports.

    Returns
    -------
    list
        For each task, its result on each input, or a sentence on why it has none.
    """
    outcomes: list[list[Result] | str] = []
    while len(outcomes) < len(tasks):
        remaining = tasks[len(outcomes) :]
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            folder = Path(scratch)
            _run_worker(remaining, seconds, folder)
            outcomes += _read_outcomes(folder)
            if len(outcomes) < len(tasks):
                outcomes.append(_why_it_ended(folder, seconds))
    return outcomes


def _run_worker(tasks: Sequence[Task], seconds: float, folder: Path) -> None:
    # As plain tuples, or the worker would import this module, and all that it imports.
    plain_tasks = [tuple(task) for task in tasks]
    (folder / TASKS).write_bytes(pickle.dumps((plain_tasks, seconds)))
    with (folder / START_LOG).open("w") as log, suppress(subprocess.TimeoutExpired):
        subprocess.run(
            # Without -P, a random.py in the instructor's folder would be imported for Python's own.
            [sys.executable, "-P", "-m", worker.__name__, folder],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=log,
            env=os.environ | ONE_THREAD_NO_WINDOWS | AS_IN_JUPYTER,
            timeout=SECONDS_TO_IMPORT + seconds * len(tasks),
        )


def _read_outcomes(folder: Path) -> list[list[Result] | str]:
    if not (folder / RESULTS).exists():  # Not the student's doing, so it may cost no mark.
        last_words = (folder / START_LOG).read_text(errors="replace").splitlines()[-1:]
        raise RuntimeError(" ".join(["The process that marks did not start.", *last_words]))
    whole_lines = (folder / RESULTS).read_text().split("\n")[:-1]
    return [json.loads(line) for line in whole_lines]


def _why_it_ended(folder: Path, seconds: float) -> str:
    timed_out = (folder / WATCHDOG).stat().st_size > 0
    if timed_out:
        return f"It was stopped after {seconds:g} seconds. Is there an endless loop?"
    return "It ended the Python process that ran it."
