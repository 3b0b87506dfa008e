"""Moving a finished report into place: all of it or none, and never over a user's file."""

import os
import tempfile
import time
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

from .._checks import ON_COMMAND_LINE
from ..engine.disk import NO_ROOM, FullDiskError, explain_full_disk
from . import manifest, swap
from .manifest import MANIFEST
from .parameters import for_the_record, names_in
from .scratch import Scratch, explain_full_scratch, start_sweeper


def require_writable(out: Path) -> None:
    """Make the folder, and refuse now what `publish` would refuse after the work is done.

    If an earlier run died while it was publishing, this first puts the folder right.
    """
    try:
        with explain_full_disk(f"the folder {out}"):
            swap.recover(out)
            out.mkdir(parents=True, exist_ok=True)
            listed = {(out / name).parent for name in manifest.read(out).get("files_sha256", {})}
            for folder in filter(Path.is_dir, [out, *listed]):
                with tempfile.TemporaryFile(dir=folder, buffering=0) as trial:
                    trial.write(b"A full disk still takes an empty file.")
    except FullDiskError:
        raise
    except OSError as error:
        raise OSError(f"Cannot write to the folder {out}: {error.strerror}.") from error


def publish(finished: Path, out: Path) -> list[Path]:
    """Copy a finished report into `out`, and return the files that were renamed to make room.

    Only what the last manifest lists, unchanged since, is replaced or removed. If any file cannot
    be moved, as when a spreadsheet has it open, or if this process is killed, the earlier report
    is put back.
    """
    names = [*manifest.read(finished)["files_sha256"], MANIFEST]
    advice = "Make room there and run again. Any earlier report is unchanged."
    with explain_full_disk(f"the folder {out}", advice):
        out.mkdir(parents=True, exist_ok=True)
        with start_sweeper(swap.__file__, out), swap.hidden_folder(out):
            # In full first, so that a full disk changes nothing.
            arriving = {name: swap.stage(finished / name, out, name) for name in names}
            replaced, folders = _earlier_report(out), _missing_folders(out, names)
            leaving = {name: f"{swap.HIDDEN}/old-{place}" for place, name in enumerate(replaced)}
            kept = []
            for name in [*folders, *names]:
                if name not in replaced and os.path.lexists(out / name):
                    kept.append(free_name(out / name))
                    leaving[name] = kept[-1].relative_to(out).as_posix()
            _carry_out(swap.Swap(leaving, folders, arriving), out)
    return [path for path in kept if os.path.lexists(path)]


def _earlier_report(out: Path) -> list[str]:
    """The files that the last run wrote, and that nobody has changed since."""
    earlier = manifest.read(out)
    if not earlier:
        return []
    names = []
    for name in earlier["files_sha256"]:
        inside = (out / name).resolve().is_relative_to(out.resolve())
        if inside and manifest.is_unchanged(out, name, earlier):
            names.append(name)
    return [*names, MANIFEST]


def _missing_folders(out: Path, names: list[str]) -> list[str]:
    """The folders that these files need and `out` lacks, outermost first."""
    needed: set[Path] = set()
    for name in names:
        needed.update(Path(name).parents)
    return [folder.as_posix() for folder in sorted(needed) if not (out / folder).is_dir()]


def _carry_out(steps: swap.Swap, out: Path) -> None:
    try:
        swap.carry_out(steps, out)
    except OSError as error:
        if error.errno in NO_ROOM:
            raise
        # Of a rename's two ends, the user knows the one outside the hidden folder.
        ends = [str(end) for end in (error.filename, error.filename2) if end]
        path = next((end for end in ends if swap.HIDDEN not in end), out)
        raise OSError(
            f"Cannot replace {path}: {error.strerror or error}. If a program has it open, close "
            "it and run again. The earlier report is unchanged."
        ) from error


def free_name(path: Path) -> Path:
    """What to rename a file to, so that it is kept."""
    names = (path.with_name(f"{path.stem}.kept-{number}{path.suffix}") for number in count(1))
    return next(name for name in names if not name.exists())


class Draft:
    """Where the own-data notebook writes its report, until all of it is there."""

    def __init__(self, out: str | Path) -> None:
        self.out = Path(out).expanduser()
        require_writable(self.out)
        self._scratch, self._start = Scratch(), time.monotonic()
        self.folder = self._scratch.path

    def publish(self, variables: Mapping[str, Any]) -> list[str]:
        """Put the report in its place, and say which files were renamed to make room."""
        table = Path(variables["file"]).expanduser() if variables["file"] else None
        names = [name for name in names_in("03_own_data") if name in variables]
        recorded = for_the_record({name: variables[name] for name in names})
        seconds = time.monotonic() - self._start
        with explain_full_scratch():
            manifest.write(self.folder, "03_own_data", recorded, seconds, table)
        return [in_the_way(path) for path in publish(self.folder, self.out)]

    @property
    def address(self) -> str:
        """The page, as seen from the notebook. The command puts the notebook beside it."""
        return Path(seen_from_notebook(self.out, "."), "report.html").as_posix()


def seen_from_notebook(folder: Path, when_moved: str) -> str:
    """The way to a folder. A command moves the notebook, and then the way is `when_moved`."""
    moved = os.environ.get(ON_COMMAND_LINE)
    return when_moved if moved else Path(os.path.relpath(folder)).as_posix()


def in_the_way(path: Path) -> str:
    """What to say of a file that `publish` renamed."""
    return f"A file of yours was in the way, and is now {path}"
