"""What marking writes: the marks, each student's feedback, and the written answers."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import mistune
import pandas as pd

from .._text import counted, csv_text, for_excel
from ..compendium import manifest
from ..compendium.publishing import free_name, in_the_way, publish, require_writable
from ..engine.cache import write_atomically
from ..engine.disk import require_closed
from .grading import Marked, Student
from .written import Question, lesson_number, questions, written_answer

TEMPLATE = Path(__file__).with_name("written.html")


def require_room(out: Path) -> Path:
    """Refuse now a place that the marks cannot go, and give the folder that goes beside them."""
    if out.suffix.lower() != ".csv" or out.is_dir():
        raise ValueError(f"The marks go into a file whose name ends in .csv, not {out}.")
    require_writable(out.parent)
    require_closed(out)
    return _beside(out)


def _beside(out: Path) -> Path:
    return out.with_name(f"{out.stem}_files")


def write_sheets(students: Sequence[Student], out: Path) -> list[str]:
    """Write the marks, the feedback and the page of written answers.

    A file that was edited since the last marking is renamed, and kept.

    Parameters
    ----------
    students : sequence of Student
        What `grade` gave.
    out : path
        The CSV file of marks. The other files go into a folder beside it.

    Returns
    -------
    list of str
        Lines for the instructor: the notes on each student, and where the files are.
    """
    beside = _beside(out)
    last_checksum = manifest.read(beside).get("parameters", {}).get("marks_sha256")
    kept = []
    # Files are copied from here. On Windows, one that was moved would stay private to its owner.
    with tempfile.TemporaryDirectory() as scratch:
        marks = Path(scratch, "marks.csv")
        rows = [_row(student) for student in students]
        marks.write_bytes(for_excel(csv_text(pd.DataFrame(rows))))

        files = Path(scratch, "files")
        (files / "feedback").mkdir(parents=True)
        for student in students:
            _save(files / "feedback" / f"{student.name}.txt", _feedback(student))
        _save(files / "written.html", _written_page(students))
        manifest.write(files, "lessons", {"marks_sha256": manifest.checksum(marks)}, 0, None)

        if out.exists() and manifest.checksum(out) != last_checksum:
            kept.append(out.rename(free_name(out)))
        write_atomically(out, marks.read_bytes())
        kept += publish(files, beside)

    lines = []
    for student in students:
        for note in student.notes:
            lines.append(f"{student.name}: {note}")
    for path in kept:
        lines.append(in_the_way(path))
    lines.append(f"Marked {counted(len(students), 'student')}. The marks are {out}")
    lines.append(f"The feedback is in {beside / 'feedback'}")
    lines.append(f"The written answers, with their rubrics, are {beside / 'written.html'}")
    return lines


def _save(path: Path, text: str) -> None:
    path.write_bytes(text.encode(errors="replace"))


def _row(student: Student) -> dict[str, Any]:
    """A student's row in the file of marks."""
    marks = _marks(student)
    return {
        "student": student.name,
        "total": sum(marks.values()),
        "out_of": len(marks),
        **marks,
        "variant": _variants(student),
        "notes": " ".join(student.notes),
    }


def _marks(student: Student) -> dict[str, int]:
    """0 or 1 for each exercise that a program marks, under a name such as "1.1 error_rate"."""
    marks = {}
    for lesson, marked in student.lessons.items():
        for question in questions(lesson):
            if question.name:
                is_right = marked is not None and not marked.faults[question.name]
                marks[f"{question.number} {question.name}"] = int(is_right)
    return marks


def _variants(student: Student) -> str:
    """The variants as which a student's lessons were marked: "cohort=adrc seed=41; default"."""
    variants = set()
    for marked in student.lessons.values():
        if marked is not None:
            settings = [f"{name}={value}" for name, value in marked.work.variant.items()]
            variants.add(" ".join(sorted(settings)) or "default")
    return "; ".join(sorted(variants))


def _feedback(student: Student) -> str:
    marks = _marks(student)
    total = sum(marks.values())
    lines = [f"{student.name}: {total} of {len(marks)}, without the written answers."]
    lines += student.notes
    for lesson, marked in student.lessons.items():
        if marked is None:
            continue
        lines += ["", f"Lesson {lesson_number(lesson)} ({marked.work.file})"]
        for question in questions(lesson):
            lines.append(f"  {question.number} {_feedback_on(question, marked)}")
    return "\n".join(lines) + "\n"


def _feedback_on(question: Question, marked: Marked) -> str:
    if not question.name:
        if written_answer(marked.work, question):
            return "written: your instructor marks this."
        return "written: no answer was found under the question."
    fault = marked.faults[question.name]
    if not fault:
        return f"{question.name}: 1 of 1."
    indented = "\n      ".join(fault.split("\n"))
    return f"{question.name}: 0 of 1. {indented}"


def _written_page(students: Sequence[Student]) -> str:
    """Each written question with its rubric, beside every student's answer, as HTML."""
    sections = []
    for lesson in students[0].lessons:
        for question in questions(lesson):
            if not question.name:
                sections.append((question, _written_answers(students, lesson, question)))
    template = jinja2.Template(TEMPLATE.read_text("utf-8"), autoescape=True)
    return template.render(sections=sections, markdown=mistune.html)


def _written_answers(
    students: Sequence[Student], lesson: str, question: Question
) -> dict[str, str | None]:
    """Each student's answer, by name. It is None if the lesson was not handed in."""
    answers: dict[str, str | None] = {}
    for student in students:
        marked = student.lessons[lesson]
        answers[student.name] = None if marked is None else written_answer(marked.work, question)
    return answers
