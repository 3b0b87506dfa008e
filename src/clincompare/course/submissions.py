"""Finding each student's lessons in what was handed in."""

import json
import re
import tempfile
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from .._text import in_words
from ..compendium.jobs import LESSONS
from .key import Exercise, Problem, key_of, require_variant
from .owners import Pile, as_file_name, sort_by_student
from .unpacking import UNREADABLE, File, damaged, files_in


class Cell(NamedTuple):
    """A cell's kind, "code" or "markdown", and its text, with what else the editor has kept."""

    kind: str
    source: str
    id: str = ""
    execution_count: int | None = None
    printed: str = ""


class Work(NamedTuple):
    """One lesson, as a student handed it in."""

    file: str
    lesson: str
    variant: dict[str, Any]
    cells: list[Cell]
    records_variant: bool = True  # An editor may have replaced the metadata that holds it.


@dataclass
class Submission:
    """What one student handed in, and what of it could not be used."""

    student: str
    works: list[Work] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_class(folder: Path, skip: Iterable[Path] = ()) -> list[Submission]:
    """A submission for each student in a folder, a zip file or one notebook.

    Paths in `skip` belong to no student. A warning names the other files that do not.
    """
    if not folder.exists():
        raise ValueError(f"There is no folder or file {folder}.")
    skipped = {path.resolve() for path in skip}
    with tempfile.TemporaryDirectory() as scratch:
        files = list(files_in(folder, Path(scratch), skipped))
        if folder.is_file():
            files = _without_wrapping(files)
        piles, nameless = sort_by_student(files)
        named = [_read_pile(pile) for pile in piles]
        unnamed = [_read_pile(_own_pile(file)) for file in nameless if file.notebook or file.fault]

    if _is_one_students(named, unnamed):
        return [_as_one_student(folder, unnamed)]
    strays = []
    for file in nameless:
        is_sheet = file.parts[-1].lower().endswith(".csv")  # Earlier marks, or the class's list.
        if not (file.notebook or file.fault or is_sheet):
            strays.append("/".join(file.parts))
    if strays:
        warnings.warn(
            f"Only notebooks (.ipynb) and zip files are read, so not {in_words(strays)}.",
            stacklevel=2,
        )
    return named + unnamed


def _without_wrapping(files: list[File]) -> list[File]:
    """A zip file's contents without the one folder that holds them, if it is a class's folder."""
    inner = [file._replace(parts=file.parts[1:]) for file in files if len(file.parts) > 1]
    tops = {file.parts[0] for file in files}
    n_students = len(sort_by_student(inner)[0])
    return inner if len(tops) == 1 and n_students > 1 else files


def _own_pile(file: File) -> Pile:
    shown = "/".join(file.parts)
    doubt = f"The name {shown} does not say whose work it is, so it has a row of its own."
    return Pile(as_file_name(shown), [file], [doubt])


def _is_one_students(named: Sequence[Submission], unnamed: Sequence[Submission]) -> bool:
    """Whether the only lessons are several different ones, under the names that they came with."""
    lessons = []
    for submission in unnamed:
        lessons += [work.lesson for work in submission.works]
    are_different = len(set(lessons)) == len(lessons) > 1
    return are_different and not any(submission.works for submission in named)


def _as_one_student(folder: Path, unnamed: Sequence[Submission]) -> Submission:
    whole = Submission(as_file_name(folder.resolve().stem))
    whole.notes.append("No notebook's name says whose it is, so all were taken as one student's.")
    for submission in unnamed:
        whole.works += submission.works
        whole.notes += submission.notes[1:]  # The first says that it has a row of its own.
    return whole


def _read_pile(pile: Pile) -> Submission:
    submission = Submission(pile.student, notes=list(pile.doubts))
    for file in pile.files:
        shown = "/".join(file.parts)
        if file.fault:
            submission.notes.append(f"{shown} {file.fault}")
        elif file.notebook:
            try:
                submission.works += _read_works(shown, file.notebook.read_bytes())
            except UNREADABLE as error:
                submission.notes.append(f"{shown} {damaged(error)}")
    return submission


def _read_works(file: str, content: bytes) -> list[Work]:
    # Not by nbformat, which refuses or warns of faults that Jupyter itself opens.
    notebook = json.loads(content)
    cells = [_read_cell(cell) for cell in notebook["cells"]]
    try:
        variant = dict(notebook["metadata"]["clincompare"]["variant"])
        require_variant(variant)
        records_variant = True
    except (LookupError, TypeError, ValueError):
        variant = {}
        records_variant = False
    return [Work(file, lesson, variant, cells, records_variant) for lesson in _lessons_in(cells)]


def _read_cell(cell: dict[str, Any]) -> Cell:
    source = "".join(cell["source"]).replace("\r\n", "\n")
    count = cell.get("execution_count")
    printed = ""
    for output in cell.get("outputs") or []:
        printed += "".join(output.get("text", ""))
    return Cell(
        cell["cell_type"],
        source,
        str(cell.get("id", "")),
        count if isinstance(count, int) else None,
        printed,
    )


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
