"""Time `clincompare grade` on a made-up class of 30, and check every mark against what was planted.

Each student hands in all lessons of a variant. An answer is right, blank or a constant; one student
has an endless loop, and one a damaged file.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd

from clincompare.compendium.jobs import LESSONS
from clincompare.compendium.notebook_files import tagged
from clincompare.course.student_copy import key_notebook, student_notebook
from clincompare.course.written import questions

N_STUDENTS = 30
STUDENT_WITH_LOOP = 7
STUDENT_WITH_DAMAGED_FILE = 19


def answered_lesson(lesson, student, rng):
    """A student's notebook, and whether each exercise that a program marks is right in it."""
    variant = {"seed": 100 + student}
    notebook = student_notebook(lesson, variant)
    blanks = tagged(notebook, "answer")
    solutions = tagged(key_notebook(lesson, variant), "solution")
    is_right = {}
    for question, cell, solution in zip(questions(lesson), blanks, solutions, strict=True):
        kind = rng.choice(["right", "wrong", "blank"], p=[0.6, 0.25, 0.15])
        if student == STUDENT_WITH_LOOP and question.number == "1.1":
            kind = "loop"
            cell.source += "\n    while True: pass"
        elif kind == "right":
            cell.source = solution.source
        elif kind == "wrong":
            cell.source = cell.source.replace("# Your code here.", "return 0.5")
            cell.source = cell.source.replace("= None", "= -12345")
        if question.name:
            is_right[f"{question.number} {question.name}"] = kind == "right"
    return notebook, is_right


def hand_in(folder, student, rng):
    """Write one student's notebooks, and give the marks that they deserve."""
    folder.mkdir(parents=True)
    deserved = {}
    for lesson in LESSONS:
        notebook, marks = answered_lesson(lesson, student, rng)
        text = nbformat.writes(notebook)
        if student == STUDENT_WITH_DAMAGED_FILE and lesson == list(LESSONS)[-1]:
            text = text[:5000]
            marks = dict.fromkeys(marks, False)
        (folder / f"{Path(lesson).name}.ipynb").write_text(text, "utf-8")
        deserved.update(marks)
    return deserved


def main(scratch):
    folder = scratch / "class"
    rng = np.random.default_rng(0)
    rows = []
    for student in range(N_STUDENTS):
        rows.append(hand_in(folder / f"s{student:02}", student, rng))
    deserved = pd.DataFrame(rows)

    out = scratch / "marks.csv"
    command = [sys.executable, "-m", "clincompare", "grade", folder, "--out", out]
    start = time.monotonic()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    seconds = time.monotonic() - start

    given = pd.read_csv(out)[deserved.columns] == 1
    print(
        f"{N_STUDENTS} students in {seconds:.0f} s. Of {deserved.size} marks, "
        f"{(given & ~deserved).sum(axis=None)} were wrongly given and "
        f"{(deserved & ~given).sum(axis=None)} wrongly refused."
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
