"""A temporary folder that is removed even if this process is killed."""

import shutil
import subprocess
import sys
import tempfile
import weakref
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Self

from ..engine.disk import explain_full_disk

# Each line of its input is a process group, to be ended before the folder is removed. One that has
# ended by itself comes again with a minus sign, since its number may by then be another's.
_SWEEPER = """
import os, shutil, signal, sys, time
numbers = [int(line) for line in sys.stdin.read().split()]
for number in [each for each in numbers if each > 0 and -each not in numbers]:
    try:
        getattr(os, "killpg", os.kill)(number, signal.SIGTERM)
    except OSError:
        pass
for attempt in range(50):  # Windows removes nothing that a dying process still has open.
    time.sleep(0.2)
    shutil.rmtree(sys.argv[1], ignore_errors=True)
    if not os.path.exists(sys.argv[1]):
        break
"""

# On Windows, closing a console ends every process that is attached to it.
_OWN_CONSOLE = 0
if sys.platform == "win32":
    _OWN_CONSOLE = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP


def start_sweeper(*arguments: str | Path) -> subprocess.Popen[str]:
    """Run Python in a process that outlives this one, and whose input ends when this one does.

    A sweeper reads its input to the end and then tidies up, which a killed process cannot do.
    """
    return subprocess.Popen(
        [sys.executable, "-I", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        text=True,
        start_new_session=True,  # Out of reach of a signal to our whole group.
        creationflags=_OWN_CONSOLE,
    )


def explain_full_scratch() -> AbstractContextManager[None]:
    """Around code that writes to a `Scratch`, whose own name would mean nothing to the user."""
    advice = "Make room there, or set TMPDIR to another folder, and run again."
    return explain_full_disk(f"the temporary folder {tempfile.gettempdir()}", advice)


class Scratch:
    """A new, private folder at `path`, until `remove` or the end of a `with` block."""

    def __init__(self) -> None:
        with explain_full_scratch():
            self.path = Path(tempfile.mkdtemp())
        self._sweeper = start_sweeper("-c", _SWEEPER, self.path)
        self.remove = weakref.finalize(self, _remove, self.path, self._sweeper)

    def is_used_by(self, pid: int) -> None:
        """End that process and its group as well, should this one be killed."""
        print(pid, file=self._sweeper.stdin, flush=True)

    def is_left_by(self, pid: int) -> None:
        """Leave that process's number alone from now on."""
        self.is_used_by(-pid)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.remove()


def _remove(path: Path, sweeper: subprocess.Popen[str]) -> None:
    shutil.rmtree(path, ignore_errors=True)
    sweeper.kill()
    sweeper.communicate()
