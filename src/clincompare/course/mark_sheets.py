"""What marking writes: the marks, each student's feedback, and the written answers."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import mistune
import pandas as pd

from .._text import counted, csv_text
from ..compendium import manifest
from ..compendium.publishing import free_name, in_the_way, publish, require_writable
from .grading import Student
from .written import lesson_number, questions, written_answer

TEMPLATE = Path(__file__).with_name("written.html")


def require_room(out: Path) -> Path:
    """Refuse now a place that the marks cannot go, and give the folder that goes beside them."""
    if out.suffix.lower() != ".csv" or out.is_dir():
        raise ValueError(f"The marks go into a file whose name ends in .csv, not {out}.")
    require_writable(out.parent)
    return _beside(out)


def _beside(out: Path) -> Path:
    return out.with_name(f"{out.stem}_files")


def _row(student: Student) -> dict[str, Any]:
    marks = {
        f"{question.number} {question.name}": int(bool(marked and not marked.faults[question.name]))
        for lesson, marked in student.lessons.items()
        for question in questions(lesson)
        if question.name
    }
    variants = {
        " ".join(sorted(f"{name}={value}" for name, value in marked.work.variant.items()))
        or "default"
        for marked in filter(None, student.lessons.values())
    }
    return {
        "student": student.name,
        "total": sum(marks.values()),
        "out_of": len(marks),
        **marks,
        "variant": "; ".join(sorted(variants)),
        "notes": " ".join(student.notes),
    }


def _feedback(student: Student) -> str:
    row = _row(student)
    lines = [f"{student.name}: {row['total']} of {row['out_of']}, without the written answers."]
    lines += student.notes
    for lesson, marked in student.lessons.items():
        if not marked:
            continue
        lines += ["", f"Lesson {lesson_number(lesson)} ({marked.work.file})"]
        for question in questions(lesson):
            if question.name:
                fault = marked.faults[question.name].replace("\n", "\n      ")
                said = f"{question.name}: {'0 of 1. ' + fault if fault else '1 of 1.'}"
            elif written_answer(marked.work, question):
                said = "written: your instructor marks this."
            else:
                said = "written: no answer was found under the question."
            lines.append(f"  {question.number} {said}")
    return "\n".join([*lines, ""])


def _written_page(students: Sequence[Student]) -> str:
    sections = [
        (question, [
            (student.name, marked and written_answer(marked.work, question))
            for student in students
            for marked in [student.lessons[lesson]]
        ])
        for lesson in students[0].lessons
        for question in questions(lesson)
        if not question.name
    ]  # fmt: skip
    template = jinja2.Template(TEMPLATE.read_text("utf-8"), autoescape=True)
    return template.render(sections=sections, markdown=mistune.html)


def _save(path: Path, text: str) -> None:
    path.write_bytes(text.encode(errors="replace"))


def write_sheets(students: Sequence[Student], out: Path) -> list[str]:
    """Write the files, and say where they are. One that was edited since is renamed, and kept."""
    beside = _beside(out)
    as_we_left_it = manifest.read(beside).get("parameters", {}).get("marks_sha256")
    kept = []
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".marking-") as scratch:
        marks, files = Path(scratch, "marks.csv"), Path(scratch, "files")
        _save(marks, csv_text(pd.DataFrame(map(_row, students))))
        (files / "feedback").mkdir(parents=True)
        for student in students:
            _save(files / "feedback" / f"{student.name}.txt", _feedback(student))
        _save(files / "written.html", _written_page(students))
        manifest.write(files, "lessons", {"marks_sha256": manifest.checksum(marks)}, 0, None)
        if out.exists() and manifest.checksum(out) != as_we_left_it:
            kept.append(out.rename(free_name(out)))
        marks.replace(out)
        kept += publish(files, beside)
    return [
        *(f"{student.name}: {note}" for student in students for note in student.notes),
        *map(in_the_way, kept),
        f"Marked {counted(len(students), 'student')}. The marks are {out}",
        f"The feedback is in {beside / 'feedback'}",
        f"The written answers, with their rubrics, are {beside / 'written.html'}",
    ]
