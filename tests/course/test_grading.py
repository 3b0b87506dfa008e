import ast
import json
import re
import runpy
import shutil
from itertools import groupby, zip_longest

import nbformat
import numpy as np
import pandas as pd
import pytest
from helpers import REFERENCE, ROOT
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from clincompare import cli
from clincompare.compendium.jobs import LESSONS
from clincompare.compendium.notebook_files import tagged
from clincompare.course import check_exercise, grading
from clincompare.course.key import Problem, exercises, key_of
from clincompare.course.programs import Code
from clincompare.course.student_copy import key_notebook, student_notebook
from clincompare.course.submissions import Cell, Work
from clincompare.course.written import questions

pytestmark = pytest.mark.slow

FIRST = next(iter(LESSONS))
VARIANT = {"seed": 41, "cohort": "adrc"}
N_MARKS = sum(len(key_of(lesson)) for lesson in LESSONS)
RIGHT = "def error_rate(truth, predicted):\n    return np.mean(truth != predicted)"

BLANK = tagged(student_notebook(FIRST, {}), "answer")[0].source


def save(notebook, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)


def hand_in(folder, make, variant):
    for lesson in LESSONS:
        save(make(lesson, variant), folder / f"{lesson.split('/')[1]}.ipynb")


def answered(*cells, lesson=FIRST, name="error_rate"):
    """The key of a lesson, with these cells in place of one solution."""
    notebook = key_notebook(lesson, {})
    place = next(i for i, c in enumerate(notebook.cells) if c.source.startswith(f"def {name}("))
    notebook.cells[place : place + 1] = map(new_code_cell, cells)
    return notebook


def grade(folder, *options):
    out = folder.parent / "marks.csv"
    assert cli.main(["grade", str(folder), "--out", str(out), *map(str, options)]) == 0
    return pd.read_csv(out, index_col="student", keep_default_na=False, dtype={"student": str})


def lost(marks, student):
    row = marks.loc[student].filter(regex=r"^\d")
    return {column.split()[1] for column in row.index[row == 0]}


def feedback(folder, student):
    return (folder.parent / "marks_files/feedback" / f"{student}.txt").read_text("utf-8")


def test_the_key_earns_every_mark_and_an_untouched_copy_none(tmp_path):
    folder = tmp_path / "class"
    for name, variant in {"default": {}, "variant": VARIANT}.items():
        hand_in(folder / f"key {name}", key_notebook, variant)
        hand_in(folder / f"untouched {name}", student_notebook, variant)
    shutil.copytree(ROOT / "reports/lessons", folder / "reports")
    marks = grade(folder)
    assert marks["total"].tolist() == [N_MARKS, N_MARKS, N_MARKS, 0, 0]
    assert set(marks["out_of"]) == {N_MARKS} and set(marks["notes"]) == {""}
    assert marks["variant"]["key variant"] == "cohort=adrc seed=41"


def test_answers_copied_from_another_variant_lose_the_problems(tmp_path):
    hand_in(tmp_path / "class/copied", key_notebook, {})
    problems = set()
    for lesson in LESSONS:
        problems.update(each.name for each in key_of(lesson) if isinstance(each, Problem))
    marks = grade(tmp_path / "class", "--seed", 41, "--cohort", "adrc")
    assert lost(marks, "copied") == problems and len(problems) == len(LESSONS)


BROKEN = {
    "loop": ("while True: pass", "stopped after 3 seconds"),
    "compiled loop": ("sum(range(10**13))", "stopped after 3 seconds"),
    "crash": ("import os; os._exit(1)", "ended the Python process"),
    "exit": ("raise SystemExit(2)", "SystemExit"),
    "recursion": ("return error_rate(truth, predicted)", "RecursionError"),
    "prompt": ("return input()", "EOFError"),
    "typo": ("return np.mean(truth != predicted", "cannot be run. SyntaxError"),
    "wrong": ("return np.mean(truth == predicted)", "share of right answers"),
}


def test_a_broken_answer_costs_that_exercise_only(tmp_path):
    folder = tmp_path / "class"
    for student, (body, _) in BROKEN.items():
        notebook = answered(f"def error_rate(truth, predicted):\n    {body}")
        save(notebook, folder / f"{student}.ipynb")
    marks = grade(folder, "--timeout", 3)
    for student, (_, said) in BROKEN.items():
        assert lost(marks, student) == {"error_rate"} and said in feedback(folder, student)


HABITS = [
    ["while True: pass", "1 / 0", "def (", RIGHT, "error_rate(undefined)", "exit()"],
    ["%%time\n" + RIGHT],
    ["%%capture shown\n" + RIGHT],
    ["%time wrong = np.not_equal", "error_rate = lambda a, b: wrong(a, b).mean()"],
    ["def mine(a, b):\n    return np.mean(a != b)", 'check_exercise("error_rate", mine)'],
    ["%matplotlib inline\n!echo hello\n" + RIGHT + "\nprint(error_rate(y, 1 - y))"],
    ["def error_rate(a, b):\n    return 0", RIGHT],
    [RIGHT, BLANK],
    ["from statistics import *", "error_rate = lambda a, b: fmean(a != b)"],
    [
        "def error_rate(y, n):\n    display(y)\n    return wrong(y, n).mean()",
        "wrong = np.not_equal",
    ],
    [
        "weights = []\nfor i in range(2):\n    weights.append(i)",
        "scale = 1\nif len(weights) > 5:\n    scale = 0",
        "def error_rate(a, b):\n    a -= b\n    return scale * weights[1] * abs(a).mean()",
    ],
]


def test_a_right_answer_earns_its_mark_however_the_notebook_was_used(tmp_path):
    for number, cells in enumerate(HABITS):
        save(answered(*cells), tmp_path / f"class/{number}.ipynb")
    marks = grade(tmp_path / "class")
    assert marks["total"].tolist() == [len(key_of(FIRST))] * len(HABITS)


def test_an_answer_counts_as_it_was_checked_or_as_it_was_left(tmp_path):
    wrong = RIGHT.replace("!=", "==")
    later = {
        "name used again": (RIGHT, "error_rate = error_rate(np.ones(2), np.zeros(2))"),
        "mended below": (wrong, RIGHT),
        "never mended": (wrong, "error_rate = 0.5"),
    }
    for student, (first, last) in later.items():
        notebook = answered(first)
        notebook.cells.append(new_code_cell(last))
        save(notebook, tmp_path / f"class/{student}.ipynb")
    marks = grade(tmp_path / "class")
    assert [lost(marks, student) for student in later] == [set(), set(), {"error_rate"}]
    assert "share of right answers" in feedback(tmp_path / "class", "never mended")


def test_a_helper_counts_as_the_check_found_it(tmp_path):
    helper = "def differ(a, b):\n    return a {} b"
    right, wrong = helper.format("!="), helper.format("==")
    answer = "def error_rate(a, b):\n    return differ(a, b).mean()"
    later = {"mended": [right], "mended, then reused": [right, wrong], "never": ["differ = max"]}
    for student, cells in later.items():
        notebook = answered(wrong, answer)
        notebook.cells += map(new_code_cell, cells)
        if student == "mended, then reused":  # Only the order of running shows what was checked.
            code = [cell for cell in notebook.cells if cell.cell_type == "code"]
            for count, cell in enumerate([*code[:-1], tagged(notebook, "check")[0], code[-1]]):
                cell.execution_count = count + 1
        if student == "never":
            tagged(notebook, "check")[0].outputs = [new_output("stream", text="Correct.\n")]
        save(notebook, tmp_path / f"class/{student}/lesson1.ipynb")
    marks = grade(tmp_path / "class")
    assert [lost(marks, student) for student in later] == [set(), set(), {"error_rate"}]
    assert 'error_rate was saved saying "Correct."' in marks["notes"]["never"]
    assert marks["notes"]["mended"] == ""


def stored_answers():
    """The source of the stored answers' imports and helpers, and of each exercise's answers."""
    shared = []
    answers = {name: [] for name in exercises()}
    for node in ast.parse((REFERENCE / "student_answers.py").read_text("utf-8")).body:
        match node:
            case ast.Assign([ast.Subscript(ast.Name("RIGHT" | "WRONG"), name)], listed):
                answers[name.value] += map(ast.unparse, listed.elts)
            case _:
                shared.append(ast.unparse(node))
    return "\n".join(shared), answers


def test_a_stored_answer_earns_its_mark_if_and_only_if_its_check_calls_it_correct(
    tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr("gc.collect", lambda: 0)  # statsmodels calls it for each list of p-values.
    shared, answers = stored_answers()
    names = runpy.run_path(REFERENCE / "student_answers.py")
    assert sum(map(len, answers.values())) == sum(
        len(each) for each in [*names["RIGHT"].values(), *names["WRONG"].values()]
    )
    # Copy n of a lesson has the nth answer to each of its exercises. All run in one process.
    works = []
    said_correct = []
    for lesson in LESSONS:
        own = {each.name: answers[each.name] for each in key_of(lesson) if each.name in answers}
        for sources in zip_longest(*own.values()):
            cells = [shared]
            said_correct.append(set())
            for name, source in zip(own, sources, strict=True):
                if source:
                    cells += [f"{name} = {source}", f'check_exercise("{name}", {name})']
                    check_exercise(name, eval(source, names))
                    if capsys.readouterr().out == "Correct.\n":
                        said_correct[-1].add(name)
            works.append(Work("", lesson, {}, [Cell("code", cell) for cell in cells]))
    marked = grading._mark_works(works, list(map(grading._versions_of_answers, works)), 60)
    earned = [{name for name, fault in each.faults.items() if not fault} for each in marked]
    assert earned == said_correct
    assert sum(map(len, earned)) == sum(map(len, names["RIGHT"].values())) > 100


def test_a_number_is_marked_as_its_question_asks_and_a_slip_is_named(tmp_path):
    said = {
        "eyes_to_add = 277": "eyes_to_add: 1 of 1",
        "eyes_to_add = 276": "it should give 277.\n      Hint: That is close. The question asks",
        "eyes_to_add = '277'": "which is text; it should give 277.\n      Hint: Give the number",
        "eyes_to_add = None\nprint(277)": "one that is only printed is not marked",
        "print(277)": "one that is only printed is not marked",
    }
    for student, source in enumerate(said):
        notebook = key_notebook(FIRST, {})
        next(c for c in notebook.cells if c.source.endswith("\neyes_to_add")).source = source
        save(notebook, tmp_path / f"class/{student}.ipynb")
    marks = grade(tmp_path / "class")
    assert marks["1.3 eyes_to_add"].tolist() == [1, 0, 0, 0, 0]
    for student, words in enumerate(said.values()):
        assert words in feedback(tmp_path / "class", student)


def test_a_variant_that_the_metadata_lost_is_recovered_or_else_noted(tmp_path):
    for student in ("replaced", "other seed typed", "no question"):
        notebook = key_notebook(FIRST, {"seed": 7} if student == "other seed typed" else VARIANT)
        notebook.metadata = {"colab": {"provenance": []}}
        if student == "other seed typed":
            save(key_notebook(FIRST, {"seed": 7}), tmp_path / "class/classmate.ipynb")
            tagged(notebook, "parameters")[0].source = "seed = 99"
        if student == "no question":
            notebook.cells.remove(tagged(notebook, "problem")[0])
        save(notebook, tmp_path / f"class/{student}.ipynb")
    marks = grade(tmp_path / "class")
    assert marks["variant"].tolist() == ["seed=7", "default", "seed=7", "cohort=adrc seed=41"]
    assert [lost(marks, student) for student in marks.index] == [
        set(),
        {"eyes_to_add"},
        *[set()] * 2,
    ]
    assert marks["notes"].str.contains("does not show its variant").tolist() == [0, 1, 0, 0]


def test_the_instructors_own_python_files_do_not_stop_marking(tmp_path, monkeypatch):
    save(key_notebook(FIRST, {}), tmp_path / "ann.ipynb")
    for module in ("random", "json", "numpy"):
        (tmp_path / f"{module}.py").write_text("raise SystemExit('This is my own script.')")
    monkeypatch.chdir(tmp_path)
    assert grade(tmp_path / "ann.ipynb")["total"].to_dict() == {"ann": len(key_of(FIRST))}


def test_a_whole_course_folder_adds_no_lesson_to_those_that_count(tmp_path):
    whole = tmp_path / "class/whole"
    hand_in(whole, student_notebook, VARIANT)
    save(key_notebook(FIRST, VARIANT), whole / f"{FIRST.split('/')[1]}.ipynb")
    for study in (ROOT / "notebooks").glob("*.ipynb"):
        shutil.copy(study, whole)
    full = len(key_of(FIRST))
    assert grade(whole.parent).loc["whole", ["total", "out_of"]].tolist() == [full, full]
    assert grade(whole.parent, "--lessons", *range(1, 9)).loc["whole", "notes"] == ""


def test_only_what_an_answer_needs_is_run():
    cells = [
        "import numpy as np\ny = slow()\nnp.save(y)",
        "def f(y):\n    return np.sum(y)",
        "f(y)",
    ]
    assert Code(cells).programs("f") == [["import numpy as np", cells[1]]]


def test_work_is_found_as_students_really_hand_it_in(tmp_path):
    folder = tmp_path / "class"
    full = len(key_of(FIRST))
    second = list(LESSONS)[1]
    key = key_notebook(FIRST, {})
    untouched = student_notebook(FIRST, {})
    save(key, folder / "Zoë Müller/homework/final (2).IPYNB")
    save(untouched, folder / "Zoë Müller/.ipynb_checkpoints/lesson1-checkpoint.ipynb")
    save(key, folder / "twice/a.ipynb")
    save(untouched, folder / "twice/b.ipynb")
    save(key, folder / "flat_lesson1_training_error.ipynb")
    save(key_notebook(second, {}), folder / "flat-Lesson 2.ipynb")
    shutil.make_archive(folder / "zipped", "zip", folder / "Zoë Müller")
    save(key, folder / "damaged/lesson1.ipynb")
    (folder / "damaged/lesson2.ipynb").write_text(json.dumps(key)[:900])
    (folder / "bad zip.zip").write_bytes(b"PK")
    (folder / "printed.pdf").write_bytes(b"%PDF")
    (folder / ".DS_Store").touch()
    bare = {"cells": [{"cell_type": c.cell_type, "source": [c.source]} for c in key.cells]}
    (folder / "=stripped.ipynb").write_text(json.dumps(bare), "utf-8-sig")
    with pytest.warns(UserWarning, match="so not printed.pdf"):
        marks = grade(folder)
    assert marks["total"].to_dict() == {
        "'=stripped": full,
        "Zoë Müller": full,
        "bad zip": 0,
        "damaged": full,
        "flat": full + len(key_of(second)),
        "twice": full,
        "zipped": full,
    }
    notes = marks["notes"]
    assert "damaged/lesson2.ipynb is damaged" in notes["damaged"] and "damaged" in notes["bad zip"]
    assert "twice/a.ipynb did best" in notes["twice"] and "lesson 1, 2" in notes["bad zip"]


def test_lesson_10_is_not_taken_for_lesson_1_and_comes_after_lesson_9(tmp_path):
    folder = tmp_path / "class"
    ninth, tenth = list(LESSONS)[8:10]
    for number, lesson in {1: FIRST, 9: ninth, 10: tenth}.items():
        save(key_notebook(lesson, {}), folder / f"s1_lesson{number}.ipynb")
    save(key_notebook(FIRST, {}), folder / "s2_lesson1_training_error.ipynb")
    save(key_notebook(tenth, {}), folder / "s3_lesson10_gaps.ipynb")
    marks = grade(folder)
    assert marks.index.tolist() == ["s1", "s2", "s3"] and lost(marks, "s1") == set()
    assert marks["total"].tolist()[1:] == [len(key_of(FIRST)), len(key_of(tenth))]
    assert marks["notes"]["s2"].endswith("lesson 9, 10.")
    assert marks["notes"]["s3"].endswith("lesson 1, 9.")

    written = (tmp_path / "marks_files/written.html").read_text("utf-8")
    for numbers in (
        re.findall(r"(\d+)\.\d+ ", ",".join(marks.columns)),
        re.findall(r"(?m)^Lesson (\d+) ", feedback(folder, "s1")),
        re.findall(r"<h2>Exercise (\d+)\.", written),
    ):
        assert [number for number, _ in groupby(numbers)] == ["1", "9", "10"]
    assert grade(folder, "--lessons", 10)["total"].tolist() == [4, 0, 4]


def test_written_answers_are_gathered_as_text_beside_the_rubric(tmp_path, page):
    question = next(q for q in questions(FIRST) if not q.name)
    for student in ("in place", "extra cell", "in the question", "silent", "windows"):
        notebook = student_notebook(FIRST, {})
        cell = next(c for c in tagged(notebook, "answer") if c.cell_type == "markdown")
        place = notebook.cells.index(cell)
        text = f"<b>{student}</b> & p < 0.05"
        if student == "in place":
            cell.source = text
        elif student == "windows":
            cell.source = text
            for each in notebook.cells:
                each.source = each.source.replace("\n", "\r\n")
        elif student == "extra cell":
            notebook.cells.insert(place + 1, new_markdown_cell(text))
        elif student == "in the question":
            notebook.cells[place - 1].source += f"\n\n{text}"
        save(notebook, tmp_path / f"class/{student}.ipynb")
    grade(tmp_path / "class")
    page.goto((tmp_path / "marks_files/written.html").as_uri())
    section = page.locator(f"[id='q{question.number}']")
    assert "Rubric" in section.locator("aside").inner_text()
    students = section.locator("dt").all_inner_texts()
    assert section.locator("dd").all_inner_texts() == [
        "No answer." if name == "silent" else f"<b>{name}</b> & p < 0.05" for name in students
    ]
    assert f"{question.number} written: no answer" in feedback(tmp_path / "class", "silent")


def test_marking_again_keeps_what_the_instructor_typed(tmp_path):
    save(key_notebook(FIRST, {}), tmp_path / "one.ipynb")
    out = tmp_path / "marks.csv"
    arguments = ["grade", str(tmp_path), "--out"]
    for _ in range(2):  # Its own files, inside the folder, are neither students nor in the way.
        assert cli.main([*arguments, str(out)]) == 0
    assert not list(tmp_path.rglob("*.kept-*"))
    typed = out.read_text() + "late,3\n"
    out.write_text(typed)
    assert cli.main([*arguments, str(out)]) == 0
    assert (tmp_path / "marks.kept-1.csv").read_text() == typed
    assert cli.main([*arguments, str(out)]) == 0
    assert pd.read_csv(out)["student"].tolist() == ["one"]


def test_a_mixed_class_gets_the_marks_that_it_was_given_answers_for(tmp_path):
    rng = np.random.default_rng(0)
    expected = {}
    for student in "abcdef":
        expected[student] = set()
        for lesson in LESSONS:
            notebook = student_notebook(lesson, VARIANT)
            key = key_notebook(lesson, VARIANT)
            pairs = zip(tagged(notebook, "answer"), tagged(key, "solution"), strict=True)
            for question, (cell, solution) in zip(questions(lesson), pairs, strict=True):
                if rng.random() < 0.6:
                    cell.source = solution.source
                elif question.name:
                    expected[student].add(question.name)
            save(notebook, tmp_path / f"class/{student}/{lesson}.ipynb")
    marks = grade(tmp_path / "class")
    assert {student: lost(marks, student) for student in marks.index} == expected


@pytest.mark.parametrize(
    "options, said",
    [
        (["nowhere"], "There is no folder"),
        (["empty"], "no lesson's notebook"),
        (["empty", "--lessons", "99"], "Unknown lesson 99"),
        (["empty", "--cohort", "adcr"], "Did you mean 'adrc'"),
        (["empty", "--timeout", "0"], "time limit"),
        (["empty", "--out", "marks.xlsx"], "ends in .csv"),
    ],
)
def test_bad_input_is_named(options, said, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    assert cli.main(["grade", "--out", "marks.csv", *options]) == 1
    assert said in capsys.readouterr().err and not list(tmp_path.glob("marks*"))
