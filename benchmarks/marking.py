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
from clincompare.compendium.runner import tagged
from clincompare.course.student_copy import key_notebook, student_notebook
from clincompare.course.written import questions

N_STUDENTS, LOOPS, DAMAGED = 30, 7, 19


def hand_in(folder, student, rng):
    """Write one student's notebooks, and give the marks that they deserve."""
    folder.mkdir(parents=True)
    variant, deserved = {"seed": 100 + student}, {}
    for lesson in LESSONS:
        notebook, key = student_notebook(lesson, variant), key_notebook(lesson, variant)
        damaged = (student, lesson) == (DAMAGED, max(LESSONS))
        cells = zip(tagged(notebook, "answer"), tagged(key, "solution"), strict=True)
        for question, (cell, solution) in zip(questions(lesson), cells, strict=True):
            kind = rng.choice(["right", "wrong", "blank"], p=[0.6, 0.25, 0.15])
            if (student, question.number) == (LOOPS, "1.1"):
                kind, cell.source = "loop", f"{cell.source}\n    while True: pass"
            elif kind == "right":
                cell.source = solution.source
            elif kind == "wrong":
                cell.source = cell.source.replace("# Your code here.", "return 0.5")
                cell.source = cell.source.replace("= None", "= -12345")
            if question.name:
                deserved[f"{question.number} {question.name}"] = kind == "right" and not damaged
        text = nbformat.writes(notebook)
        (folder / f"{Path(lesson).name}.ipynb").write_text(
            text[:5000] if damaged else text, "utf-8"
        )
    return deserved


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder, out, rng = Path(scratch, "class"), Path(scratch, "m.csv"), np.random.default_rng(0)
        planted = pd.DataFrame(hand_in(folder / f"s{n:02}", n, rng) for n in range(N_STUDENTS))
        start = time.monotonic()
        command = [sys.executable, "-m", "clincompare", "grade", folder, "--out", out]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        seconds, marks = time.monotonic() - start, pd.read_csv(out)[planted.columns] == 1
    print(
        f"{N_STUDENTS} students in {seconds:.0f} s. Of {planted.size} marks, "
        f"{(marks & ~planted).sum(axis=None)} were wrongly given and "
        f"{(planted & ~marks).sum(axis=None)} wrongly refused."
    )
