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
from .trials import Trial
from .written import lesson_number, questions

LONGEST_TIME_LIMIT = 3600  # seconds


class Marked(NamedTuple):
    """One lesson of one student. An exercise earns its mark if its fault is empty."""

    work: Work
    faults: dict[str, str]

    @property
    def total(self) -> int:
        """The number of marks earned."""
        return list(self.faults.values()).count("")


class Student(NamedTuple):
    """A student's marked lessons, with None for one that is missing, and notes on the files."""

    name: str
    lessons: dict[str, Marked | None]
    notes: list[str]


class _Answer(NamedTuple):
    """One version of a student's answer to one exercise, ready to be run."""

    lesson_place: int  # among the student's notebooks
    trial: Trial
    task: Task


def grade(
    folder: Path,
    numbers: Sequence[int] = (),
    variant: Variant | None = None,
    seconds: float = 10,
    n_jobs: int = -1,
    skip: Iterable[Path] = (),
) -> list[Student]:
    """Mark the code and number exercises of a class. This runs the students' code.

    Parameters
    ----------
    folder : path
        Has a subfolder, zip file or notebook for each student.
    numbers : sequence of int
        The lessons that count. By default, every lesson that anyone worked in.
    variant : dict, optional
        The seed and cohort that were set. By default each notebook is marked as the variant that
        it says it is.
    seconds : float
        The time limit for each exercise.
    n_jobs : int
        How many students are marked at once; -1 is one for each core.
    skip : paths
        Entries of `folder` that belong to no student.

    Returns
    -------
    list of Student
        In the order of the folder's entries.
    """
    if not LESSONS:
        raise ValueError("This is the students' copy of the library, which has no answer key.")
    asked_lessons = _numbered_lessons(numbers)
    require_variant(variant or {})
    if not 0 < seconds <= LONGEST_TIME_LIMIT:
        raise ValueError(
            f"The time limit must be over 0 and at most {LONGEST_TIME_LIMIT} seconds, "
            f"not {seconds}."
        )

    submissions = read_class(folder, skip)
    handed_in = _all_works(submissions, folder)
    lessons = asked_lessons or _lessons_worked_in(handed_in)

    jobs = []
    for submission in submissions:
        works = _works_that_count(submission, lessons, variant)
        # Parsed here, since parsing changes the warning filters, which all threads share.
        codes = [_own_code(work) for work in works]
        jobs.append(delayed(_mark_works)(works, codes, seconds))
    marked_by_student = Parallel(n_jobs, prefer="threads")(jobs)  # Each waits for a process.

    students = []
    for submission, marked in zip(submissions, marked_by_student, strict=True):
        students.append(_best_copies(submission, marked, lessons))
    return students


def _numbered_lessons(numbers: Sequence[int]) -> list[str]:
    by_number = {lesson_number(lesson): lesson for lesson in LESSONS}
    for number in numbers:
        require_known("lesson", number, by_number)
    return [by_number[number] for number in sorted(set(numbers))]


def _all_works(submissions: Sequence[Submission], folder: Path) -> list[Work]:
    """Every lesson that anyone handed in. A folder with none is refused."""
    works = []
    notes = []
    for submission in submissions:
        works += submission.works
        notes += submission.notes
    if not works:
        raise ValueError(" ".join([f"There is no lesson's notebook (.ipynb) in {folder}.", *notes]))
    return works


def _lessons_worked_in(works: Sequence[Work]) -> list[str]:
    """Not the untouched ones, if it can be helped, since some hand in their whole folder."""
    handed_in = set()
    touched = set()
    for work in works:
        handed_in.add(work.lesson)
        if work.lesson not in touched and _is_touched(work):
            touched.add(work.lesson)
    return sorted(touched or handed_in, key=lesson_number)


def _is_touched(work: Work) -> bool:
    handed_out = student_notebook(work.lesson, work.variant)
    sources = {cell.source for cell in handed_out.cells}
    return any(cell.source and cell.source not in sources for cell in work.cells)


def _works_that_count(
    submission: Submission, lessons: Sequence[str], variant: Variant | None
) -> list[Work]:
    works = []
    for work in submission.works:
        if work.lesson not in lessons:
            continue
        if variant is not None:
            work = work._replace(variant=dict(variant))
        works.append(work)
    return works


def _own_code(work: Work) -> Code:
    """Without the blanks as handed out, which would hide an answer typed above or beside one."""
    blanks = set()
    for question in questions(work.lesson):
        if question.name:
            blanks.add(blank(question.solution))
    own_cells = []
    for cell in work.cells:
        if cell.kind == "code" and cell.source not in blanks:
            own_cells.append(cell.source)
    return Code(own_cells)


def _mark_works(works: Sequence[Work], codes: Sequence[Code], seconds: float) -> list[Marked]:
    """Mark one student's notebooks, whose answers all run in one process."""
    faults: list[dict[str, str]] = []
    answers = []
    for place, (work, code) in enumerate(zip(works, codes, strict=True)):
        faults.append({})
        for exercise in key_of(work.lesson):
            trial = exercise.trial(work.variant)
            reason_not_to_run = code.fault(trial.name)
            if reason_not_to_run:
                faults[place][trial.name] = reason_not_to_run
                continue
            for program in code.programs(trial.name):
                answers.append(_Answer(place, trial, Task(program, trial.name, trial.inputs)))

    outcomes = run_tasks([answer.task for answer in answers], seconds)
    for answer, outcome in zip(answers, outcomes, strict=True):
        fault = outcome if isinstance(outcome, str) else answer.trial.fault(outcome)
        lesson_faults = faults[answer.lesson_place]
        # Any right version earns the mark. If none is right, the first one's fault is told.
        if not fault or answer.trial.name not in lesson_faults:
            lesson_faults[answer.trial.name] = fault
    return [Marked(work, found) for work, found in zip(works, faults, strict=True)]


def _best_copies(
    submission: Submission, marked: Sequence[Marked], lessons: Sequence[str]
) -> Student:
    """Count one copy of each lesson, and note those that came twice or not at all."""
    best: dict[str, Marked | None] = {}
    notes = list(submission.notes)
    absent = []
    for lesson in lessons:
        number = lesson_number(lesson)
        copies = [each for each in marked if each.work.lesson == lesson]
        if not copies:
            best[lesson] = None
            absent.append(str(number))
            continue
        counted = max(copies, key=_merit)
        best[lesson] = counted
        if len(copies) > 1:
            notes.append(
                f"Lesson {number} came {len(copies)} times; "
                f"{counted.work.file} did best, and counts."
            )
    if absent:
        notes.append(f"No notebook (.ipynb) was found for lesson {', '.join(absent)}.")
    return Student(submission.student, best, notes)


def _merit(marked: Marked) -> tuple[int, int]:
    """Marks, and then length, so that written answers count against an untouched copy."""
    length = sum(len(cell.source) for cell in marked.work.cells)
    return marked.total, length
