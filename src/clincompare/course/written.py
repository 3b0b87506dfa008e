"""Written answers, which an instructor marks."""

import re
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from ..compendium.runner import read_notebook, tagged
from .student_copy import UNANSWERED, student_notebook
from .submissions import Work

HEADING = re.compile(r"### Exercise (\d+) \(\w+\)")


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
    notebook, found = read_notebook(lesson), []
    for cell in notebook.cells:
        if heading := HEADING.search(cell.source):
            asked = heading
        elif cell in tagged(notebook, "solution"):
            defined = re.search(r"\Adef (\w+)|^(\w+)\Z", cell.source, re.M)
            name = (defined[1] or defined[2]) if defined and cell.cell_type == "code" else ""
            number, text = f"{lesson_number(lesson)}.{asked[1]}", asked.string[asked.end() :]
            found.append(Question(number, name, asked[0], text.strip(), cell.source))
    return found


def written_answer(work: Work, question: Question) -> str:
    """Whatever the student put between the question and the lesson's next cell."""
    handed_out = _handed_out(work.lesson)
    for place, cell in enumerate(work.cells):
        if question.heading in cell.source:
            typed = cell.source.partition(question.heading)[2].replace(question.text, "")
            following = takewhile(
                lambda each: each.source.partition("\n")[0] not in handed_out,
                work.cells[place + 1 :],
            )
            parts = [typed, *(each.source for each in following)]
            return "\n\n".join(filter(None, (p.replace(UNANSWERED, "").strip() for p in parts)))
    return ""


@cache
def _handed_out(lesson: str) -> set[str]:
    """The first lines of the lesson's own cells, by which they are known if edited lower down."""
    cells = student_notebook(lesson, {}).cells
    return {cell.source.partition("\n")[0] for cell in cells} - {UNANSWERED, ""}
