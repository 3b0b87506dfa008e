"""Marking a class: each answer is tried on inputs that the students' folder does not hold."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from joblib import Parallel, delayed

from ..._checks import require_known
from ..jobs import LESSONS
from .key import Variant, key_of, require_variant
from .programs import Code
from .running import Task, run_tasks
from .submissions import Submission, Work, read_class
from .written import lesson_number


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


def _mark_works(works: Sequence[Work], codes: Sequence[Code], seconds: float) -> list[Marked]:
    marked, to_run = [Marked(work, {}) for work in works], []
    for (work, faults), code in zip(marked, codes, strict=True):
        for trial in (each.trial(work.variant) for each in key_of(work.lesson)):
            faults[trial.name] = code.fault(trial.name)
            if not faults[trial.name]:
                to_run.append(
                    (faults, trial, Task(code.program(trial.name), trial.name, trial.inputs))
                )
    outcomes = run_tasks([task for *_, task in to_run], seconds)
    for (faults, trial, _), outcome in zip(to_run, outcomes, strict=True):
        faults[trial.name] = outcome if isinstance(outcome, str) else trial.fault(outcome)
    return marked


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


def grade(
    folder: Path,
    numbers: Sequence[int] = (),
    variant: Variant | None = None,
    seconds: float = 10,
    n_jobs: int = -1,
    skip: Iterable[Path] = (),
) -> list[Student]:
    """Mark the lessons of those `numbers`, or else every lesson that anyone handed in.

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
    handed_in = {lesson_number(work.lesson) for each in submissions for work in each.works}
    if not handed_in:
        notes = [note for each in submissions for note in each.notes]
        raise ValueError(" ".join([f"There is no lesson's notebook (.ipynb) in {folder}.", *notes]))
    lessons = [by_number[number] for number in sorted(set(numbers) or handed_in)]
    jobs = []
    for submission in submissions:
        works = [work for work in submission.works if work.lesson in lessons]
        works = [w if variant is None else w._replace(variant=dict(variant)) for w in works]
        codes = [Code([c.source for c in work.cells if c.kind == "code"]) for work in works]
        jobs.append(delayed(_mark_works)(works, codes, seconds))
    marked = Parallel(n_jobs, prefer="threads")(jobs)  # Each thread waits for a process.
    return [_student(*pair, lessons) for pair in zip(submissions, marked, strict=True)]
