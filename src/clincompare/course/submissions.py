"""Finding each student's notebooks in the folder that was handed in."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib.resources.abc import Traversable
from io import BytesIO
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from ..compendium.jobs import LESSONS
from .key import Exercise, Problem, key_of, require_variant

UNREADABLE = (
    OSError, ValueError, LookupError, TypeError, AttributeError, RuntimeError, EOFError,
    zipfile.BadZipFile, zlib.error,
)  # fmt: skip
NOT_WORK = ("__MACOSX", "site-packages", "clincompare")  # and whatever starts with a dot


class Cell(NamedTuple):
    """A cell's kind, "code" or "markdown", and its text."""

    kind: str
    source: str


class Work(NamedTuple):
    """One lesson, as a student handed it in."""

    file: str
    lesson: str
    variant: dict[str, Any]
    cells: list[Cell]


@dataclass
class Submission:
    """What one student handed in, and what of it could not be used."""

    student: str
    works: list[Work] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def _answers(code: str, exercise: Exercise | Problem) -> bool:
    name = exercise.name
    function = rf"def +{name} *\(|{name} *= *lambda\b|check_exercise\(.{name}\b"
    start = function if isinstance(exercise, Exercise) else rf"{name} *="
    return bool(re.search(rf"(?m)^\s*(?:{start})", code))


def _lessons_in(cells: list[Cell]) -> list[str]:
    """By the exercises that it answers, since students rename their files."""
    code = "\n".join(cell.source for cell in cells if cell.kind == "code")
    shares = {lesson: fmean(_answers(code, each) for each in key_of(lesson)) for lesson in LESSONS}
    # A name that one lesson sets as an exercise, another notebook may use for something else.
    most = max(shares, key=shares.__getitem__)
    return [n for n, share in shares.items() if share > 0.5 or (n == most and share > 0)]


def _read(file: str, content: bytes) -> list[Work]:
    # Not by nbformat, which refuses or warns of faults that Jupyter itself opens.
    notebook = json.loads(content)
    cells = [
        Cell(cell["cell_type"], "".join(cell["source"]).replace("\r\n", "\n"))
        for cell in notebook["cells"]
    ]
    variant = notebook.get("metadata", {}).get("clincompare", {}).get("variant", {})
    require_variant(variant)
    return [Work(file, lesson, variant, cells) for lesson in _lessons_in(cells)]


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name in NOT_WORK


def _collect(path: Traversable, shown: str, into: Submission) -> None:
    """Add the lessons in a notebook, or anywhere in a folder or a zip file."""
    ending = Path(path.name).suffix.lower()
    try:
        if ending == ".zip" and path.is_file():
            path = zipfile.Path(BytesIO(path.read_bytes()))
        if path.is_dir():
            for inner in sorted(path.iterdir(), key=lambda each: each.name):
                if not _is_hidden(inner.name):
                    _collect(inner, f"{shown}/{inner.name}", into)
        elif ending == ".ipynb":
            into.works += _read(shown, path.read_bytes())
    except UNREADABLE as error:
        into.notes.append(
            f"{shown} is damaged or cannot be read ({type(error).__name__}: {error})."
        )


def _student(entry: Path) -> str:
    """A subfolder's name, or a file's without its ending and a lesson's name."""
    if entry.is_dir():
        return entry.name
    stems = [*(Path(lesson).name for lesson in LESSONS), r"lesson[ _-]?\d"]
    return re.sub("|".join(stems), "", entry.stem, flags=re.I).strip(" _-.") or entry.stem


def read_class(folder: Path, skip: Iterable[Path] = ()) -> list[Submission]:
    """A submission for each subfolder, zip file or other file, apart from those to `skip`."""
    if not folder.is_dir():
        raise ValueError(f"There is no folder {folder}.")
    skipped, found = {path.resolve() for path in skip}, dict[str, Submission]()
    for entry in sorted(folder.iterdir()):
        is_sheet = entry.suffix == ".csv"  # Earlier marks, or the list of the class.
        if not (_is_hidden(entry.name) or is_sheet or entry.resolve() in skipped):
            student = _student(entry)
            _collect(entry, entry.name, found.setdefault(student, Submission(student)))
    return list(found.values())
