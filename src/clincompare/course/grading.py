"""Marking a class: each answer is tried on inputs that the students' folder does not hold."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from joblib import Parallel, delayed

from .._checks import require_known
from ..compendium.jobs import LESSONS
from .key import Variant, key_of, require_variant
from .programs import Code
from .running import Task, run_tasks
from .student_copy import blank, student_notebook
from .submissions import Submission, Work, read_class
from .written import lesson_number, questions


class Marked(NamedTuple):
    """One lesson of one student. An exercise earns its mark if its fault is empty."""

    work: Work
    faults: dict[str, str]

    @property
    def total(self) -> int:
        return sum(not fault for fault in self.faults.values())


class Student(NamedTuple):
    """A student's marked lessons, with None for one that is missing, and notes on the files."""

    name: str
    lessons: dict[str, Marked | None]
    notes: list[str]


def _own_code(work: Work) -> Code:
    """Without the blanks as handed out, which would hide an answer typed above or beside one."""
    blanks = {blank(question.solution) for question in questions(work.lesson) if question.name}
    return Code([c.source for c in work.cells if c.kind == "code" and c.source not in blanks])


def _mark_works(works: Sequence[Work], codes: Sequence[Code], seconds: float) -> list[Marked]:
    tried, to_run = [dict[str, list[str]]() for _ in works], []
    for work, code, tries in zip(works, codes, tried, strict=True):
        for trial in (each.trial(work.variant) for each in key_of(work.lesson)):
            faults = tries[trial.name] = []
            if fault := code.fault(trial.name):
                faults.append(fault)
                continue
            for program in code.programs(trial.name):
                to_run.append((faults, trial, Task(program, trial.name, trial.inputs)))
    outcomes = run_tasks([task for *_, task in to_run], seconds)
    for (faults, trial, _), outcome in zip(to_run, outcomes, strict=True):
        faults.append(outcome if isinstance(outcome, str) else trial.fault(outcome))
    return [
        Marked(work, {name: faults[0] if all(faults) else "" for name, faults in tries.items()})
        for work, tries in zip(works, tried, strict=True)
    ]


def _student(submission: Submission, marked: Sequence[Marked], lessons: Sequence[str]) -> Student:
    best, notes = {}, list(submission.notes)
    for lesson in lessons:
        copies = [each for each in marked if each.work.lesson == lesson]
        best[lesson] = counted = max(copies, key=_merit, default=None)
        if counted and len(copies) > 1:
            notes.append(
                f"Lesson {lesson_number(lesson)} came {len(copies)} times; "
                f"{counted.work.file} did best, and counts."
            )
    if absent := [str(lesson_number(lesson)) for lesson in lessons if not best[lesson]]:
        notes.append(f"No notebook (.ipynb) was found for lesson {', '.join(absent)}.")
    return Student(submission.student, best, notes)


def _merit(marked: Marked) -> tuple[int, int]:
    """Marks, and then length, so that written answers count against an untouched copy."""
    return marked.total, sum(len(cell.source) for cell in marked.work.cells)


def _is_touched(work: Work) -> bool:
    handed_out = {cell.source for cell in student_notebook(work.lesson, work.variant).cells}
    return any(cell.source and cell.source not in handed_out for cell in work.cells)


def _set_lessons(works: Sequence[Work]) -> list[str]:
    """Not the untouched ones, if it can be helped, since some hand in their whole folder."""
    copies = {lesson: [work for work in works if work.lesson == lesson] for lesson in LESSONS}
    touched = [lesson for lesson in LESSONS if any(map(_is_touched, copies[lesson]))]
    return touched or [lesson for lesson in LESSONS if copies[lesson]]


def grade(
    folder: Path,
    numbers: Sequence[int] = (),
    variant: Variant | None = None,
    seconds: float = 10,
    n_jobs: int = -1,
    skip: Iterable[Path] = (),
) -> list[Student]:
    """Mark the lessons of those `numbers`, or else every lesson that anyone worked in.

    With no `variant`, each notebook is marked as the variant that it says it is.
    """
    if not LESSONS:
        raise ValueError("This is the students' copy of the library, which has no answer key.")
    by_number = {lesson_number(lesson): lesson for lesson in LESSONS}
    for number in numbers:
        require_known("lesson", number, by_number)
    require_variant(variant or {})
    if not 0 < seconds <= 3600:
        raise ValueError(f"The time limit must be over 0 and at most 3600 seconds, not {seconds}.")
    submissions = read_class(folder, skip)
    handed_in = [work for each in submissions for work in each.works]
    if not handed_in:
        notes = [note for each in submissions for note in each.notes]
        raise ValueError(" ".join([f"There is no lesson's notebook (.ipynb) in {folder}.", *notes]))
    lessons = [by_number[number] for number in sorted(set(numbers))] or _set_lessons(handed_in)
    jobs = []
    for submission in submissions:
        works = [work for work in submission.works if work.lesson in lessons]
        works = [w if variant is None else w._replace(variant=dict(variant)) for w in works]
        # Parsed here, since parsing changes the warning filters, which all threads share.
        jobs.append(delayed(_mark_works)(works, [*map(_own_code, works)], seconds))
    marked = Parallel(n_jobs, prefer="threads")(jobs)  # Each thread waits for a process.
    return [_student(*pair, lessons) for pair in zip(submissions, marked, strict=True)]
