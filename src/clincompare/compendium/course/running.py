"""Running a student's answers in a process of their own, with a time limit for each.

That process gets the inputs and never the expected results. It is no sandbox.
"""

import faulthandler
import json
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ..runner import THREADS
from .trials import Result, attempt, stopped

MOST_BYTES = 4 * 2**30
SECONDS_TO_START = 120
TASKS, RESULTS, WATCHDOG = "tasks.pickle", "results.jsonl", "watchdog.log"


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
            (folder / "work").mkdir()
            with (folder / "start.log").open("w") as log, suppress(subprocess.TimeoutExpired):
                subprocess.run(
                    [sys.executable, "-m", __name__, folder],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=log,
                    env=os.environ | dict.fromkeys(THREADS, "1") | {"MPLBACKEND": "agg"},
                    timeout=SECONDS_TO_START + seconds * len(left),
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


def _run(task: Task) -> list[Result] | str:
    names: dict[str, Any] = {"__name__": "__main__", "display": print}
    errors = []
    for statement in task.program:
        try:
            exec(statement, names)
        except (Exception, SystemExit) as error:
            errors.append(stopped(error))
    if task.name not in names:
        return f"The code for {task.name} {errors[0] if errors else 'did not set it'}."
    return attempt(names[task.name], task.inputs)


def _serve(folder: Path) -> None:
    tasks, seconds = pickle.loads((folder / TASKS).read_bytes())
    import scipy.stats  # noqa: F401 (before any clock runs)

    if sys.platform == "linux":  # The one platform that enforces it.
        import resource

        with suppress(ValueError):  # The limit is lower already.
            resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.dup2(sys.stdout.fileno(), sys.stderr.fileno())
    os.chdir(folder / "work")
    with (folder / WATCHDOG).open("w") as watchdog, (folder / RESULTS).open("w") as results:
        for task in tasks:
            # This watchdog needs no interpreter lock, so it also ends a loop in compiled code.
            faulthandler.dump_traceback_later(seconds, exit=True, file=watchdog)
            print(json.dumps(_run(Task(*task))), file=results, flush=True)
    os._exit(0)  # Without waiting for threads that an answer started.


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
