"""Moving a finished report into place: all of it or none, and never over a user's file."""

import os
import shutil
import tempfile
import time
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

from .._checks import ON_COMMAND_LINE
from . import manifest
from .manifest import MANIFEST
from .parameters import OWN_DATA, for_the_record
from .scratch import Scratch


def require_writable(out: Path) -> None:
    """Make the folder, and refuse now what `publish` would refuse after the work is done."""
    listed = {(out / name).parent for name in manifest.read(out).get("files_sha256", {})}
    try:
        out.mkdir(parents=True, exist_ok=True)
        for folder in filter(Path.is_dir, [out, *listed]):
            os.rmdir(tempfile.mkdtemp(dir=folder))
    except OSError as error:
        raise OSError(f"Cannot write to the folder {out}: {error.strerror}.") from error


def publish(finished: Path, out: Path) -> list[Path]:
    """Move a finished report into `out`, and return the files that were renamed to make room.

    Only what the last manifest lists, unchanged since, is replaced or removed. If any file cannot
    be moved, as when a spreadsheet has it open, the earlier report is put back.
    """
    earlier, names = manifest.read(out), [*manifest.read(finished)["files_sha256"], MANIFEST]
    ours = [
        name
        for name in earlier.get("files_sha256", {})
        if (out / name).resolve().is_relative_to(out.resolve())
        and manifest.is_unchanged(out, name, earlier)
    ]
    out.mkdir(parents=True, exist_ok=True)
    moves: list[tuple[Path, Path]] = []
    kept: list[Path] = []

    def move(source: Path, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        source.replace(target)
        moves.append((source, target))

    with tempfile.TemporaryDirectory(prefix=".incoming-", dir=out) as folder:
        old, new = Path(folder) / "old", Path(folder) / "new"
        shutil.copytree(finished, new)  # In full first, so that a full disk changes nothing.
        try:
            for name in [*ours, MANIFEST] if earlier else []:
                move(out / name, old / name)
            for name in names:
                for path in ((out / name).parent, out / name):
                    if path.is_file() or (path == out / name and path.exists()):
                        kept.append(free_name(path))
                        move(path, kept[-1])
                move(new / name, out / name)
        except BaseException as error:
            for source, target in reversed(moves):
                target.replace(source)
            if isinstance(error, OSError):
                raise OSError(
                    f"Cannot replace {out / name}: {error.strerror or error}. If a program has it "
                    "open, close it and run again. The earlier report is unchanged."
                ) from error
            raise
    return kept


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
        recorded = for_the_record({name: variables[name] for name in OWN_DATA if name in variables})
        manifest.write(self.folder, "03_own_data", recorded, time.monotonic() - self._start, table)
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
