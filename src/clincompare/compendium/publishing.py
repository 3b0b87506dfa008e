"""Moving a finished report into place: all of it or none, and never over a user's file."""

import os
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .._checks import ON_COMMAND_LINE
from ..engine.disk import NO_ROOM, FullDiskError, explain_full_disk, require_closed
from . import manifest, swap
from .manifest import MANIFEST
from .parameters import for_the_record, names_in
from .scratch import Scratch, explain_full_scratch, start_sweeper

OWN_DATA_NOTEBOOK = "03_own_data"
VALIDATION_NOTEBOOK = "07_validation"


def require_writable(out: Path) -> None:
    """Make the folder, and refuse now what `publish` would refuse after the work is done.

    If an earlier run died while it was publishing, this first puts the folder right.
    """
    try:
        with explain_full_disk(f"the folder {out}"):
            swap.recover(out)
            out.mkdir(parents=True, exist_ok=True)
            for folder in _folders_in_use(out):
                with tempfile.TemporaryFile(dir=folder, buffering=0) as trial:
                    trial.write(b"A full disk still takes an empty file.")
    except FullDiskError:
        raise
    except OSError as error:
        raise OSError(f"Cannot write to the folder {out}: {error.strerror}.") from error
    for name in manifest.read(out).get("files_sha256", {}):
        if (out / name).resolve().is_relative_to(out.resolve()):
            require_closed(out / name)


def _folders_in_use(out: Path) -> list[Path]:
    """`out`, and those of its subfolders that hold files of the last report."""
    folders = [out]
    for name in manifest.read(out).get("files_sha256", {}):
        folder = (out / name).parent
        if folder not in folders and folder.is_dir():
            folders.append(folder)
    return folders


def publish(finished: Path, out: Path) -> list[Path]:
    """Copy a finished report into `out`, whole or not at all.

    Only what the last manifest lists, unchanged since, is replaced or removed. If any file cannot
    be moved, as when a spreadsheet has it open, or if this process is killed, the earlier report
    is put back.

    Parameters
    ----------
    finished : path
        A folder with a manifest. The files that this lists are copied.
    out : path

    Returns
    -------
    list of Path
        The new names of the user's files that were renamed to make room.
    """
    names = [*manifest.read(finished)["files_sha256"], MANIFEST]
    advice = "Make room there and run again. Any earlier report is unchanged."
    with explain_full_disk(f"the folder {out}", advice):
        out.mkdir(parents=True, exist_ok=True)
        with start_sweeper(swap.__file__, out), swap.hidden_folder(out):
            arriving = {}
            for name in names:  # In full first, so that a full disk changes nothing.
                arriving[name] = swap.stage(finished / name, out, name)

            leaving = {}
            for place, name in enumerate(_earlier_report(out)):
                leaving[name] = f"{swap.HIDDEN}/old-{place}"
            folders = _missing_folders(out, names)
            kept = []
            for name in [*folders, *names]:
                is_the_users = name not in leaving and os.path.lexists(out / name)
                if is_the_users:
                    new_name = free_name(out / name)
                    kept.append(new_name)
                    leaving[name] = new_name.relative_to(out).as_posix()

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
    missing = []
    for folder in sorted(needed):
        if not (out / folder).is_dir():
            missing.append(folder.as_posix())
    return missing


def _carry_out(steps: swap.Swap, out: Path) -> None:
    try:
        swap.carry_out(steps, out)
    except OSError as error:
        if error.errno in NO_ROOM:
            raise
        path = _users_end(error) or out
        raise OSError(
            f"Cannot replace {path}: {error.strerror or error}. If a program has it open, close "
            "it and run again. The earlier report is unchanged."
        ) from error


def _users_end(error: OSError) -> str | None:
    """Of a rename's two ends, the user knows the one outside the hidden folder."""
    for end in (error.filename, error.filename2):
        if end and swap.HIDDEN not in str(end):
            return str(end)
    return None


def free_name(path: Path) -> Path:
    """What to rename a file to, so that it is kept: "marks.kept-1.csv", or the next number."""
    number = 1
    while True:
        candidate = path.with_name(f"{path.stem}.kept-{number}{path.suffix}")
        if not candidate.exists():
            return candidate
        number += 1


class Draft:
    """Where a notebook on a user's table writes its report, until all of it is there.

    Parameters
    ----------
    out : path
        The report's place. One that cannot be written to is refused at once.
    notebook : str
        Which notebook it is, for the manifest.

    Attributes
    ----------
    folder : Path
        The temporary folder to write into.
    """

    def __init__(self, out: str | Path, notebook: str = OWN_DATA_NOTEBOOK) -> None:
        self.notebook = notebook
        self.out = Path(out).expanduser()
        require_writable(self.out)
        self._scratch = Scratch()
        self._start = time.monotonic()
        self.folder = self._scratch.path

    def publish(self, variables: Mapping[str, Any]) -> list[str]:
        """Put the report in its place, with a manifest.

        Parameters
        ----------
        variables : mapping
            Holds the notebook's parameters, `file` among them. Any other entry is ignored.

        Returns
        -------
        list of str
            A sentence on each file of the user's that was renamed to make room.
        """
        table = Path(variables["file"]).expanduser() if variables["file"] else None
        given = {}
        for name in names_in(self.notebook):
            if name in variables:
                given[name] = variables[name]
        seconds = time.monotonic() - self._start
        with explain_full_scratch():
            manifest.write(self.folder, self.notebook, for_the_record(given), seconds, table)
        return [in_the_way(path) for path in publish(self.folder, self.out)]

    @property
    def address(self) -> str:
        """The page, as seen from the notebook. The command puts the notebook beside it."""
        return Path(seen_from_notebook(self.out, "."), "report.html").as_posix()


def seen_from_notebook(folder: Path, when_moved: str) -> str:
    """The way to a folder. A command moves the notebook, and then the way is `when_moved`."""
    if os.environ.get(ON_COMMAND_LINE):
        return when_moved
    try:
        return Path(os.path.relpath(folder)).as_posix()
    except ValueError:  # On Windows, no way leads from one drive to another.
        return folder.absolute().as_posix()


def in_the_way(path: Path) -> str:
    """What to say of a file that `publish` renamed."""
    return f"A file of yours was in the way, and is now {path}"
