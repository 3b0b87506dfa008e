"""Written answers, which an instructor marks."""

import re
from functools import cache
from typing import NamedTuple

from nbformat import NotebookNode

from ..compendium.notebook_files import read_notebook, tagged
from .student_copy import UNANSWERED, student_notebook
from .submissions import Cell, Work

HEADING = re.compile(r"### Exercise (\d+) \(\w+\)")
# A solution starts by defining a function, or ends with the bare name of its result.
ANSWER_NAME = re.compile(r"\Adef (\w+)|^(\w+)\Z", re.MULTILINE)


class Question(NamedTuple):
    """An exercise of any kind. `name` is that of its answer in code, or empty if it is written."""

    number: str  # such as "4.2", for exercise 2 of lesson 4
    name: str
    heading: str
    text: str
    solution: str
    question_id: str = ""  # of the cell that asks it
    answer_id: str = ""


def lesson_number(lesson: str) -> int:
    """The 4 of "lessons/lesson4_beyond_accuracy"."""
    return int(re.findall(r"\d+", lesson)[0])


@cache
def questions(lesson: str) -> list[Question]:
    """A lesson's exercises, in order."""
    notebook = read_notebook(lesson)
    solutions = tagged(notebook, "solution")
    found = []
    for cell in notebook.cells:
        heading = HEADING.search(cell.source)
        if heading:
            last_heading = heading
            question_id = cell.id
            text = cell.source[heading.end() :].strip()
        elif cell in solutions:
            number = f"{lesson_number(lesson)}.{last_heading[1]}"
            name = _answer_name(cell)
            ids = (question_id, cell.id)
            found.append(Question(number, name, last_heading[0], text, cell.source, *ids))
    return found


def _answer_name(solution: NotebookNode) -> str:
    defined = ANSWER_NAME.search(solution.source)
    if defined and solution.cell_type == "code":
        return defined[1] or defined[2]
    return ""


def written_answer(work: Work, question: Question) -> str:
    """Whatever the student put between the question and the lesson's next cell."""
    paragraphs = []
    for typed in _typed_after(work, question):
        paragraph = typed.replace(UNANSWERED, "").strip()
        if paragraph:
            paragraphs.append(paragraph)
    return "\n\n".join(paragraphs)


def _typed_after(work: Work, question: Question) -> list[str]:
    """What was added to the question's own cell, and then each cell of the student's below it."""
    start = _start_of_answer(work, question)
    if start is None:
        return []
    first, *below = work.cells[start:]
    under_heading = first.source.split(question.heading, 1)[-1]
    typed = [under_heading.replace(question.text, "")]
    for cell in below:
        if cell.id != question.answer_id and _is_the_lessons(cell, work.lesson):
            break
        typed.append(cell.source)
    return typed


def _start_of_answer(work: Work, question: Question) -> int | None:
    """The place of the question's cell or, if that was deleted, of the answer's first cell."""
    for place, cell in enumerate(work.cells):
        if question.heading in cell.source or cell.id == question.question_id:
            return place

    # The answer is then its own cell or, as some editors drop the cells' ids, the text above the
    # lesson's next cell.
    first_lines = _first_lines_by_id(work.lesson)
    ids = list(first_lines)
    next_line = first_lines[ids[ids.index(question.answer_id) + 1]]
    start = None  # of the student's own text that leads up to this cell
    for place, cell in enumerate(work.cells):
        if cell.id == question.answer_id:
            return place if start is None else start
        if _first_line(cell.source) == next_line:
            return start
        if cell.kind == "code" or _is_the_lessons(cell, work.lesson) or HEADING.search(cell.source):
            start = None
        elif start is None:
            start = place
    return None


def _is_the_lessons(cell: Cell, lesson: str) -> bool:
    """A cell that was handed out is known by its id or its first line, even if it was edited."""
    first_lines = _first_lines_by_id(lesson)
    known_lines = set(first_lines.values()) - {UNANSWERED, ""}
    return cell.id in first_lines or _first_line(cell.source) in known_lines


@cache
def _first_lines_by_id(lesson: str) -> dict[str, str]:
    """The first line of each cell that is handed out, in order."""
    return {cell.id: _first_line(cell.source) for cell in student_notebook(lesson, {}).cells}


def _first_line(text: str) -> str:
    return text.partition("\n")[0]
