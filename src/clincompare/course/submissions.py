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
from typing import Any, NamedTuple

from ..compendium.jobs import LESSONS
from .key import Exercise, Problem, key_of, require_variant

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


def read_class(folder: Path, skip: Iterable[Path] = ()) -> list[Submission]:
    """A submission for each subfolder, zip file or other file, apart from those to `skip`.

    Files whose names differ only in the lesson are one student's.
    """
    if not folder.is_dir():
        raise ValueError(f"There is no folder {folder}.")
    skipped = {path.resolve() for path in skip}
    submissions: dict[str, Submission] = {}
    for entry in sorted(folder.iterdir()):
        is_sheet = entry.suffix == ".csv"  # Earlier marks, or the list of the class.
        if _is_hidden(entry.name) or is_sheet or entry.resolve() in skipped:
            continue
        student = _student_name(entry)
        if student not in submissions:
            submissions[student] = Submission(student)
        _collect(entry, entry.name, submissions[student])
    return list(submissions.values())


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name in NOT_WORK


def _student_name(entry: Path) -> str:
    """A subfolder's name, or a file's without its ending and a lesson's name."""
    if entry.is_dir():
        return entry.name
    lesson_names = [Path(lesson).name for lesson in LESSONS]
    any_lesson = "|".join([*lesson_names, r"lesson[ _-]?\d{1,2}"])
    rest = re.sub(any_lesson, "", entry.stem, flags=re.IGNORECASE)
    return rest.strip(" _-.") or entry.stem


def _collect(path: Traversable, shown: str, into: Submission) -> None:
    """Add the lessons in a notebook, or anywhere in a folder or a zip file.

    `shown` is the path as the instructor's notes give it.
    """
    ending = Path(path.name).suffix.lower()
    try:
        if ending == ".zip" and path.is_file():
            path = zipfile.Path(BytesIO(path.read_bytes()))
        if path.is_dir():
            for inner in sorted(path.iterdir(), key=lambda each: each.name):
                if not _is_hidden(inner.name):
                    _collect(inner, f"{shown}/{inner.name}", into)
        elif ending == ".ipynb":
            into.works += _read_works(shown, path.read_bytes())
    except UNREADABLE as error:
        into.notes.append(
            f"{shown} is damaged or cannot be read ({type(error).__name__}: {error})."
        )


def _read_works(file: str, content: bytes) -> list[Work]:
    # Not by nbformat, which refuses or warns of faults that Jupyter itself opens.
    notebook = json.loads(content)
    cells = []
    for cell in notebook["cells"]:
        kind = cell["cell_type"]
        source = "".join(cell["source"]).replace("\r\n", "\n")
        cells.append(Cell(kind, source))
    variant = notebook.get("metadata", {}).get("clincompare", {}).get("variant", {})
    require_variant(variant)
    return [Work(file, lesson, variant, cells) for lesson in _lessons_in(cells)]


def _lessons_in(cells: list[Cell]) -> list[str]:
    """By the exercises that a notebook answers, since students rename their files."""
    code = "\n".join(cell.source for cell in cells if cell.kind == "code")
    shares = {lesson: _share_answered(code, lesson) for lesson in LESSONS}
    most_answered = max(shares, key=lambda lesson: shares[lesson])
    # A name that one lesson sets as an exercise, another notebook may use for something else.
    lessons = []
    for lesson, share in shares.items():
        if share > 0.5 or (lesson == most_answered and share > 0):
            lessons.append(lesson)
    return lessons


def _share_answered(code: str, lesson: str) -> float:
    answered = [_has_answer(code, exercise) for exercise in key_of(lesson)]
    return sum(answered) / len(answered)


def _has_answer(code: str, exercise: Exercise | Problem) -> bool:
    """Whether any line starts an answer to the exercise, be it right, wrong or blank."""
    name = exercise.name
    if isinstance(exercise, Exercise):
        start = rf"def +{name} *\(|{name} *= *lambda\b|check_exercise\(.{name}\b"
    else:
        start = rf"{name} *="
    return bool(re.search(rf"(?m)^\s*(?:{start})", code))
