"""Listing the files that were handed in, in folders and zip files at any depth."""

import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Set
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

# What a damaged zip file raises, or a file of JSON that is not a notebook.
UNREADABLE = (
    OSError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    RuntimeError,
    EOFError,
    zipfile.BadZipFile,
    zlib.error,
)
# What systems and programs leave in a folder. So is whatever starts with a dot or "~$".
LITTER = ("__macosx", "__pycache__", "site-packages", "desktop.ini", "thumbs.db", "$recycle.bin")
MOST_BYTES = 500 * 10**6  # of one notebook or zip file, once it is unpacked
MOST_NESTED_ZIPS = 4
UTF8_NAME = 0x800  # The flag by which a zip file says so.

Parts = tuple[str, ...]


class File(NamedTuple):
    """A file or a folder among those that were handed in.

    Attributes
    ----------
    parts : tuple of str
        Its path from the class's folder. A zip file counts as a folder.
    notebook : path or None
        Where it can be read, if it is a notebook.
    fault : str
        Why it cannot be read, as the end of a sentence. Empty if it can.
    is_folder : bool
    """

    parts: Parts
    notebook: Path | None = None
    fault: str = ""
    is_folder: bool = False


def files_in(path: Path, scratch: Path, skipped: Set[Path], parts: Parts = ()) -> Iterator[File]:
    """The files of a folder or a zip file, or a file itself. Zips are unpacked into `scratch`."""
    if not path.is_dir():
        yield from _opened(path, path.name, scratch, parts, n_zips=0)
        return
    if parts:
        yield File(parts, is_folder=True)  # A student whose folder is empty still gets a row.
    try:
        entries = sorted(path.iterdir())
    except OSError as error:
        yield File(parts, fault=damaged(error), is_folder=True)
        return
    skipped = skipped | {path.resolve()}  # A link may lead back to it.
    for entry in entries:
        inner = (*parts, entry.name)
        if _is_litter(inner) or entry.resolve() in skipped or _is_earlier_marking(entry):
            continue
        yield from files_in(entry, scratch, skipped, inner)


def damaged(error: Exception) -> str:
    """An error in reading a file, as the end of a sentence about that file."""
    return f"is damaged or cannot be read ({type(error).__name__}: {error})."


def _is_litter(parts: Parts) -> bool:
    for name in parts:
        if name.startswith((".", "~$")) or name.lower() in LITTER:
            return True
    # An installed copy of the library keeps the solutions there.
    return "/clincompare/bundled/" in "/".join(["", *parts, ""])


def _is_earlier_marking(entry: Path) -> bool:
    return entry.name.endswith("_files") and (entry / "written.html").is_file()


def _opened(path: Path, name: str, scratch: Path, parts: Parts, n_zips: int) -> Iterator[File]:
    """The file at `path`, which was handed in as `name`, or what it holds if it is a zip file."""
    if name.lower().endswith(".ipynb"):
        yield File(parts or (name,), notebook=path)
    elif name.lower().endswith(".zip"):
        try:
            yield from _unzipped(path, scratch, parts, n_zips + 1)
        except UNREADABLE as error:
            yield File(parts or (name,), fault=damaged(error))
    else:
        yield File(parts or (name,))


def _unzipped(path: Path, scratch: Path, parts: Parts, n_zips: int) -> Iterator[File]:
    if n_zips > MOST_NESTED_ZIPS:
        raise ValueError(f"it is inside {MOST_NESTED_ZIPS} other zip files")
    with zipfile.ZipFile(path) as archive:
        if parts:
            yield File(parts, is_folder=True)
        for member in sorted(archive.infolist(), key=_member_parts):
            inner = (*parts, *_member_parts(member))
            if inner == parts or _is_litter(inner):
                continue
            if member.is_dir() or not inner[-1].lower().endswith((".ipynb", ".zip")):
                yield File(inner, is_folder=member.is_dir())
                continue
            try:
                unpacked = _unpack(archive, member, scratch)
            except UNREADABLE as error:
                yield File(inner, fault=damaged(error))
            else:
                yield from _opened(unpacked, inner[-1], scratch, inner, n_zips)


def _member_parts(member: zipfile.ZipInfo) -> Parts:
    name = member.filename
    if not member.flag_bits & UTF8_NAME:  # macOS writes UTF-8 without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode("utf-8")
    return tuple(part for part in re.split(r"[/\\]", name) if part not in ("", ".", ".."))


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo, scratch: Path) -> Path:
    """Under a name of our own, so that no name in a zip file can lead out of `scratch`."""
    if member.file_size > MOST_BYTES:  # zipfile reads no more than the size that is stated.
        raise ValueError(f"it would unpack to more than {MOST_BYTES // 10**6} MB")
    with (
        archive.open(member) as packed,
        tempfile.NamedTemporaryFile(dir=scratch, delete=False) as unpacked,
    ):
        shutil.copyfileobj(packed, unpacked)
    return Path(unpacked.name)
