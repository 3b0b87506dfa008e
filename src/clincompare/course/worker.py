"""The process that runs one student's answers. It gets inputs, and never the expected results."""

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
TASKS, RESULTS, WATCHDOG = "tasks.pickle", "results.jsonl", "watchdog.log"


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
    if name not in names:
        return f"The code for {name} {errors[0] if errors else 'did not set it'}."
    return attempt(names[name], inputs)


def _serve(folder: Path) -> None:
    tasks, seconds = pickle.loads((folder / TASKS).read_bytes())
    if sys.platform == "linux":  # The one platform that enforces it.
        import resource

        with suppress(ValueError):  # The limit is lower already.
            resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.dup2(sys.stdout.fileno(), sys.stderr.fileno())
    (folder / "work").mkdir()
    os.chdir(folder / "work")
    with (folder / WATCHDOG).open("w") as watchdog, (folder / RESULTS).open("w") as results:
        for program, name, inputs in tasks:
            # This watchdog needs no interpreter lock, so it also ends a loop in compiled code.
            faulthandler.dump_traceback_later(SECONDS_TO_IMPORT, exit=True, file=watchdog)
            _execute(line for line in program if line.startswith(("import ", "from ")))
            faulthandler.dump_traceback_later(seconds, exit=True, file=watchdog)
            print(json.dumps(_answer(program, name, inputs)), file=results, flush=True)
    os._exit(0)  # Without waiting for threads that an answer started.


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
