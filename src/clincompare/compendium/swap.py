"""Swapping many files of a folder so that, whatever stops it, all are swapped or none.

The new files wait in a hidden folder. Every rename is written there, in a journal, before the
first is made, and deleting the journal is the one step that makes the swap final. While a journal
exists, `recover` can put everything back.

The sweeper runs this file as a script, so it imports nothing but the standard library.
"""

import hashlib
import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

HIDDEN = ".incoming-report"
NEW = f"{HIDDEN}/new"
JOURNAL = f"{HIDDEN}/journal.json"


class Swap(NamedTuple):
    """The steps, in their order. Every name is relative to the folder."""

    leaving: dict[str, str]  # each file that makes room, and where it goes
    folders: list[str]  # those to be made, outermost first
    arriving: dict[str, str]  # each file that waits in `NEW`, and its SHA-256


@contextmanager
def hidden_folder(out: Path) -> Iterator[None]:
    """Keep other runs out, and make `HIDDEN`. At the end, a swap that is not final is undone."""
    with _locked(out):
        _undo_and_tidy(out)
        try:
            (out / HIDDEN).mkdir()
            yield
        finally:
            _undo_and_tidy(out)


def stage(source: Path, out: Path, name: str) -> str:
    """Copy a file to where it waits, and return its SHA-256."""
    (out / NEW / name).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(source, out / NEW / name)
    return _checksum(source)


def carry_out(swap: Swap, out: Path) -> None:
    """Make the swap, inside `hidden_folder`."""
    unfinished = out / f"{JOURNAL}.part"
    with unfinished.open("w") as file:
        json.dump(swap._asdict(), file)
        file.flush()
        os.fsync(file.fileno())  # Or a power cut could leave a journal that cannot be read.
    unfinished.replace(out / JOURNAL)
    for name, aside in swap.leaving.items():
        if os.path.lexists(out / name):  # Where case is ignored, two names can be one file.
            (out / name).replace(out / aside)
    for name in swap.folders:
        (out / name).mkdir()
    for name in swap.arriving:
        (out / NEW / name).replace(out / name)
    (out / JOURNAL).unlink()


def recover(out: Path) -> None:
    """Put right what a run that was killed has left in `out`, if anything."""
    if (out / HIDDEN).exists():
        with _locked(out):
            _undo_and_tidy(out)


def _undo_and_tidy(out: Path) -> None:
    if (out / JOURNAL).exists():
        _undo(_read_journal(out), out)
        (out / JOURNAL).unlink()  # First, since `_undo` trusts what is in the hidden folder.
    if (out / HIDDEN).exists():
        shutil.rmtree(out / HIDDEN)


def _read_journal(out: Path) -> Swap:
    """The folder may have come from someone else, so its journal may name nothing outside it."""
    swap = Swap(**json.loads((out / JOURNAL).read_bytes()))
    for name in [*swap.leaving, *swap.leaving.values(), *swap.folders, *swap.arriving]:
        if Path(name).anchor or ".." in Path(name).parts:
            raise ValueError(f"{out / HIDDEN} is damaged. Delete it and run again.")
    return swap


def _undo(swap: Swap, out: Path) -> None:
    """Reverse the steps that were made. This may itself be stopped, and run again."""
    for name, checksum in swap.arriving.items():
        arrived = (out / name).is_file() and not (out / NEW / name).exists()
        if arrived and _checksum(out / name) == checksum:  # If edited since, it is the user's.
            (out / name).replace(out / NEW / name)
    for name in reversed(swap.folders):
        with suppress(OSError):  # It was not made yet, or holds a file of the user's.
            (out / name).rmdir()
    for name, aside in reversed(swap.leaving.items()):
        if os.path.lexists(out / aside) and not os.path.lexists(out / name):
            (out / name).parent.mkdir(parents=True, exist_ok=True)  # The user may have tidied up.
            (out / aside).replace(out / name)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Wait for any live run, so that its swap is not taken for a dead one's."""
    if sys.platform == "win32":  # It cannot lock a folder.
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # Nor can some network disks.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


if __name__ == "__main__":
    sys.stdin.read()  # It ends when the run has finished, or has been killed.
    recover(Path(sys.argv[1]))
