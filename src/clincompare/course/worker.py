"""The process that runs one student's answers. It gets inputs, and never the expected results.

One is started for each student, so it imports nothing but NumPy and the standard library.
"""

import faulthandler
import json
import os
import pickle
import signal
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from .trials import Result, attempt, stopped

MOST_BYTES = 4 * 2**30
SECONDS_TO_IMPORT = 120
# The files through which it talks to `running.py`.
TASKS = "tasks.pickle"
RESULTS = "results.jsonl"
WATCHDOG = "watchdog.log"
# A program sets this name if the student gave the check something other than the exercise's name.
CHECKED = "_given_to_the_check"


def _execute(statements: Iterable[str]) -> tuple[dict[str, Any], list[str]]:
    """The names that they set, and their errors. As in a notebook, the rest runs after one."""
    names: dict[str, Any] = {"__name__": "__main__", "display": print}
    errors = []
    for statement in statements:
        try:
            exec(statement, names)
        except (Exception, SystemExit) as error:
            errors.append(stopped(error))
    return names, errors


def _answer(program: list[str], name: str, inputs: list[Any]) -> list[Result] | str:
    names, errors = _execute(program)
    if CHECKED in names:
        name = CHECKED
    if name not in names:
        what_happened = errors[0] if errors else "did not set it"
        return f"The code for {name} {what_happened}."
    return attempt(names[name], inputs)


def _limit_memory() -> None:
    if sys.platform == "linux":  # The one platform that enforces it.
        import resource

        with suppress(ValueError):  # The limit is lower already.
            resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))


def _serve(folder: Path) -> None:
    """Run the folder's tasks, and write a line of JSON as soon as each has ended."""
    tasks, seconds = pickle.loads((folder / TASKS).read_bytes())
    _limit_memory()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.dup2(sys.stdout.fileno(), sys.stderr.fileno())
    (folder / "work").mkdir()
    os.chdir(folder / "work")
    with (folder / WATCHDOG).open("w") as watchdog, (folder / RESULTS).open("w") as results:
        for program, name, inputs in tasks:
            # Imports are run first, so that a slow one does not count against the time limit.
            imports = [line for line in program if line.startswith(("import ", "from "))]
            # This watchdog needs no interpreter lock, so it also ends a loop in compiled code.
            faulthandler.dump_traceback_later(SECONDS_TO_IMPORT, exit=True, file=watchdog)
            _execute(imports)
            faulthandler.dump_traceback_later(seconds, exit=True, file=watchdog)
            outcome = _answer(program, name, inputs)
            print(json.dumps(outcome), file=results, flush=True)
    os._exit(0)  # Without waiting for threads that an answer started.


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
