"""The command that a filled form stands for, and a run of it that can be watched and stopped."""

import os
import re
import shlex
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...compendium.scratch import Scratch
from ..request import OPTIONS

_FITS_DONE = re.compile(r"Fitting:.*\| *(\d+)/(\d+) ")
_FAILURE = "clincompare: "


def _as_word(value: Any) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def arguments_of(values: Mapping[str, Any]) -> list[str]:
    """The arguments of `compare` for these options of a `Request`, apart from its `--out`."""
    file = values["file"]
    arguments = ["compare", f"./{file}" if file.startswith("-") else file]
    for name, value in values.items():
        option = OPTIONS[name]
        words = [_as_word(each) for each in (value if isinstance(value, list) else [value])]
        if option.positional:
            continue
        if value is True:
            arguments.append(option.flag)
        elif any(word.startswith("-") for word in words):  # It would be taken for a flag.
            arguments += [f"{option.flag}={word}" for word in words]
        elif option.repeats:
            arguments += [part for word in words for part in (option.flag, word)]
        else:
            arguments += [option.flag, *words]
    return arguments


def as_typed(arguments: Sequence[str]) -> str:
    """The command as one line for this machine's terminal."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["clincompare", *arguments])


class Run:
    """The command in a process of its own. The callbacks are called from another thread.

    Parameters
    ----------
    arguments : sequence of str
    scratch : Scratch
        Its working folder. It is ended if this process is, before that folder is removed.
    on_progress : callable
        Is given the number of fits that are done, and the number in all.
    on_end : callable
        Is given this run.

    Attributes
    ----------
    lines : list of str
        What it has printed, without its progress bars.
    """

    def __init__(
        self,
        arguments: Sequence[str],
        scratch: Scratch,
        on_progress: Callable[[int, int], None],
        on_end: Callable[["Run"], None],
    ) -> None:
        self.lines: list[str] = []
        self.was_stopped = False
        self._process = subprocess.Popen(
            [sys.executable, "-m", "clincompare", *arguments],
            cwd=scratch.path,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
        scratch.is_used_by(self._process.pid)
        self._scratch = scratch
        threading.Thread(target=self._watch, args=(on_progress, on_end), daemon=True).start()

    def _watch(
        self, on_progress: Callable[[int, int], None], on_end: Callable[["Run"], None]
    ) -> None:
        assert self._process.stdout is not None
        with self._process:
            for line in self._process.stdout:  # A bar's carriage return ends a line too.
                if progress := _FITS_DONE.match(line):
                    on_progress(int(progress[1]), int(progress[2]))
                elif line.strip():
                    self.lines.append(line.strip())
        self._scratch.is_left_by(self._process.pid)
        on_end(self)

    def stop(self) -> None:
        """End it. The command tidies up, and its cache keeps the fits that are done."""
        self.was_stopped = True
        self._process.terminate()

    @property
    def failure(self) -> str:
        """Why it gave no result; empty if it gave one."""
        if self._process.returncode == 0:
            return ""
        return self.lines[-1].removeprefix(_FAILURE) if self.lines else "It ended without a reason."
