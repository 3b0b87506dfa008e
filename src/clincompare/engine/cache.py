"""A folder of finished fits, one file each, that several runs may share."""

import gzip
import json
import os
import uuid
import zlib
from pathlib import Path

from .disk import FullDiskError, explain_full_disk
from .fitting import Fit


def write_atomically(path: Path, content: bytes) -> None:
    """Write beside the target and rename, so that a reader sees all of it or none."""
    with explain_full_disk(f"the folder {path.absolute().parent}"):
        _write_and_rename(path, content)


def _write_and_rename(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        aside.write_bytes(content)
        os.replace(aside, path)
    finally:
        aside.unlink(missing_ok=True)


class Cache:
    """Entries are gzipped JSON: the checksum shows damage, and reading one runs no code."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).expanduser()
        with explain_full_disk(f"the cache in {self.folder}"):
            self.folder.mkdir(parents=True, exist_ok=True)

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.json.gz"

    def get(self, key: str) -> Fit | None:
        """The stored fit, or None if it is absent or damaged."""
        try:
            return Fit(**json.loads(gzip.decompress(self._path(key).read_bytes()))[key])
        except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError):
            return None

    def put(self, key: str, fit: Fit) -> None:
        """Store a fit."""
        content = gzip.compress(json.dumps({key: vars(fit)}).encode(), compresslevel=1)
        place = f"the cache in {self.folder}"
        advice = "The fits already there are kept; run again to go on from them"
        try:
            with explain_full_disk(place, f"Make room there. {advice}."):
                _write_and_rename(self._path(key), content)
        except FullDiskError:
            raise
        except OSError as error:
            if self.get(key):  # Another run has stored it, and Windows replaces no open file.
                return
            message = f"Cannot write to {place}: {error.strerror}. {advice}"
            raise OSError(error.errno, message) from error
