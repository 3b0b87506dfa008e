"""Marking a class: each answer is tried on inputs that the students' folder does not hold."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from joblib import Parallel, delayed

from .._checks import require_known
from ..compendium.jobs import LESSONS
from .key import Problem, Variant, key_of, require_variant
from .programs import Code, distinct
from .running import Task, run_tasks
from .student_copy import blank
from .submissions import Cell, Submission, Work, read_class
from .trials import ASSIGN_IT, Trial
from .variants import recovered_variant
from .written import lesson_number, questions, written_answer

LONGEST_TIME_LIMIT = 3600  # seconds
# For each exercise of a lesson, the programs to try, or a sentence on why there are none.
_Versions = dict[str, list[list[str]] | str]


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
        Has a subfolder, zip file or notebook for each student. It may also be a zip file, such as
        Moodle's or Canvas's download, or one notebook.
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
    recorded = _recorded_variants(handed_in)

    jobs = []
    for submission in submissions:
        works = _works_that_count(submission, lessons, variant, recorded)
        # Parsed here, since parsing changes the warning filters, which all threads share.
        versions = [_versions_of_answers(work) for work in works]
        jobs.append(delayed(_mark_works)(works, versions, seconds))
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
    """By its answers, since the lesson's own words and its seed differ from copy to copy."""
    code = Code([cell.source for cell in _own_code_cells(work)])
    for question in questions(work.lesson):
        if question.name and code.has_attempt(question.name):
            return True
        if not question.name and written_answer(work, question):
            return True
    return False


def _recorded_variants(works: Sequence[Work]) -> list[Variant]:
    recorded: list[Variant] = []
    for work in works:
        if work.records_variant and work.variant not in recorded:
            recorded.append(work.variant)
    return recorded


def _works_that_count(
    submission: Submission,
    lessons: Sequence[str],
    variant: Variant | None,
    recorded: Sequence[Variant],
) -> list[Work]:
    """A student's copies of the lessons that count, each with the variant to mark it as."""
    works = []
    for work in submission.works:
        if work.lesson not in lessons:
            continue
        found = variant
        if found is None and not work.records_variant:
            found = recovered_variant(work, recorded)
        if found is not None:
            work = work._replace(variant=dict(found), records_variant=True)
        works.append(work)
    return works


def _own_code_cells(work: Work) -> list[Cell]:
    """Without the blanks as handed out, which would hide an answer typed above or beside one."""
    blanks = set()
    for question in questions(work.lesson):
        if question.name:
            blanks.add(blank(question.solution))
    return [cell for cell in work.cells if cell.kind == "code" and cell.source not in blanks]


def _versions_of_answers(work: Work) -> _Versions:
    cells = _own_code_cells(work)
    top_down = Code([cell.source for cell in cells])
    # A check may have been run after cells that stand below it.
    run = [cell for cell in cells if cell.execution_count is not None]
    in_order_run = sorted(run, key=lambda cell: cell.execution_count or 0)
    as_run = Code([] if in_order_run == cells else [cell.source for cell in in_order_run])

    versions: _Versions = {}
    for exercise in key_of(work.lesson):
        name = exercise.name
        reason_not_to_run = top_down.fault(name)
        if isinstance(exercise, Problem) and not top_down.has_attempt(name):
            versions[name] = f"{reason_not_to_run} {ASSIGN_IT}"
        elif reason_not_to_run:
            versions[name] = reason_not_to_run
        elif isinstance(exercise, Problem):  # One version only, or a student could guess.
            versions[name] = [top_down.program_as_left(name)]
        else:
            versions[name] = distinct([*top_down.programs(name), *as_run.programs_checked(name)])
    return versions


def _mark_works(
    works: Sequence[Work], versions: Sequence[_Versions], seconds: float
) -> list[Marked]:
    """Mark one student's notebooks, whose answers all run in one process."""
    faults: list[dict[str, str]] = []
    answers = []
    for place, work in enumerate(works):
        faults.append({})
        for exercise in key_of(work.lesson):
            trial = exercise.trial(work.variant)
            programs = versions[place][trial.name]
            if isinstance(programs, str):
                faults[place][trial.name] = programs
                continue
            for program in programs:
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
        notes += _doubts_on_marks(counted)
        if len(copies) > 1:
            notes.append(
                f"Lesson {number} came {len(copies)} times; "
                f"{counted.work.file} did best, and counts."
            )
    if absent:
        notes.append(f"No notebook (.ipynb) was found for lesson {', '.join(absent)}.")
    return Student(submission.student, best, notes)


def _doubts_on_marks(marked: Marked) -> list[str]:
    """Notes on the marks that an instructor should look into."""
    work = marked.work
    doubts = []
    if not work.records_variant:
        doubts.append(
            f"{work.file} does not show its variant, so it was marked as the default one. "
            "If you set another, mark again with --seed and --cohort."
        )
    for name, fault in marked.faults.items():
        checks = [cell for cell in work.cells if f'check_exercise("{name}"' in cell.source]
        if fault and any(cell.printed.endswith("Correct.\n") for cell in checks):
            doubts.append(
                f'The check of {name} was saved saying "Correct.", but the answer earned no mark. '
                "It may have been changed since, need a file or a deleted cell, or fail on other "
                "inputs."
            )
    return doubts


def _merit(marked: Marked) -> tuple[int, int]:
    """Marks, and then length, so that written answers count against an untouched copy."""
    length = sum(len(cell.source) for cell in marked.work.cells)
    return marked.total, length
