"""Written answers, which an instructor marks."""

import re
from functools import cache
from typing import NamedTuple

from nbformat import NotebookNode

from ..compendium.notebook_files import read_notebook, tagged
from .student_copy import UNANSWERED, student_notebook
from .submissions import Work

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
            text = cell.source[heading.end() :].strip()
        elif cell in solutions:
            number = f"{lesson_number(lesson)}.{last_heading[1]}"
            found.append(Question(number, _answer_name(cell), last_heading[0], text, cell.source))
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
    cells = iter(work.cells)
    typed = []
    for cell in cells:
        if question.heading in cell.source:
            under_heading = cell.source.partition(question.heading)[2]
            typed.append(under_heading.replace(question.text, ""))
            break
    for cell in cells:  # Those below the question, since the iterator goes on from there.
        if _first_line(cell.source) in _first_lines_handed_out(work.lesson):
            break
        typed.append(cell.source)
    return typed


@cache
def _first_lines_handed_out(lesson: str) -> set[str]:
    """The first lines of the lesson's own cells, by which they are known if edited lower down."""
    cells = student_notebook(lesson, {}).cells
    return {_first_line(cell.source) for cell in cells} - {UNANSWERED, ""}


def _first_line(text: str) -> str:
    return text.partition("\n")[0]
