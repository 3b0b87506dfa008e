import ast
import json
import subprocess
import sys

import nbformat
import numpy as np
import pytest
from helpers import ROOT
from scipy import stats

from clincompare import cli
from clincompare.compendium.jobs import LESSONS
from clincompare.compendium.course.marking import NotYet
from clincompare.compendium.runner import read_notebook, run_notebook, tagged
from clincompare.compendium.course.student_copy import student_notebook
from clincompare.course import check

# For each exercise, a typical wrong answer and a word of the hint that it should get.
WRONG = {
    "error_rate": (lambda t, p: np.mean(t == p), "right answers"),
    "patients_needed": (lambda e, se: e * (1 - e) / se, "squared"),
    "pooled_error": (lambda errors, sizes: errors.mean(), "same weight"),
    "out_of_bag_rows": (lambda sample, n: sorted(set(sample)), "in the bag"),
    "no_information_rate": (lambda p, q: p * q + (1 - p) * (1 - q), "agreeing"),
    "relative_overfitting": (lambda a, oob, gamma: (oob - a) / (gamma - a), "limits"),
    "scale_test_rows": (lambda train, test: (test - test.mean()) / test.std(), "own mean"),
    "leaked_share": (lambda train, test: len({*train} & {*test}) / len(test), "Count rows"),
    "folds_by_patient": (lambda ids, n: np.arange(len(ids)) % n, "deals rows"),
    "sensitivity_and_specificity": (lambda t, p: (t[p == 1].mean(), 1 - t[p == 0].mean()), "truth"),
    "auc": (lambda a, b: np.mean(a[:, None] > b), "tie"),
    "best_cut": (lambda miss, alarm: miss / (miss + alarm), "should fall"),
    "negative_predictive_value": (lambda se, sp, p: sp / (sp + 1 - se), "prevalence"),
    "friedman_statistic": (
        lambda t: 4 * ((stats.rankdata(t, axis=0).mean(0) - 2) ** 2).sum(),
        "row",
    ),
    "holm": (lambda p: p * np.arange(len(p), 0, -1), "may not fall"),
    "corrected_t": (lambda d, k: d.mean() / stats.sem(d), "no correction"),
    "numbers_to_estimate": (lambda p: 2 * p + p * p, "symmetric"),
    "majority_vote": (lambda votes: votes.mean(axis=1) > 0.5, "axis=0"),
    "variance_of_mean": (lambda n, rho: 1 / n, "independent"),
}


def code(notebook, tag):
    return [cell.source for cell in tagged(notebook, tag) if cell.cell_type == "code"]


@pytest.mark.parametrize("name", LESSONS)
def test_each_check_passes_the_solution_and_fails_a_blank_or_wrong_answer(name, capsys):
    solved = read_notebook(name)
    blanks = code(student_notebook(name, {}), "answer")
    assert len(tagged(solved, "solution")) > len(blanks) >= 3
    for solution, blank, marking in zip(
        code(solved, "solution"), blanks, code(solved, "check"), strict=True
    ):
        names = {"np": np, "stats": stats, "check": check}
        exec(f"{solution}\n{marking}", names)
        assert capsys.readouterr().out == "Correct.\n"
        with pytest.raises(NotYet, match="No answer yet.*Hint: ."):
            exec(f"{blank}\n{marking}", names)
        function = ast.parse(solution).body[0].name
        names[function], hint = WRONG[function]
        with pytest.raises(NotYet, match=f"Hint: .*{hint}"):
            exec(marking, names)


@pytest.mark.parametrize("name", LESSONS)
def test_the_solution_runs(name, tmp_path):
    run_notebook(name, tmp_path, {})
    (path,) = tmp_path.glob("*.ipynb")
    checks = tagged(nbformat.read(path, 4), "check")
    assert {cell.outputs[0].text for cell in checks} == {"Correct.\n"}


@pytest.mark.parametrize("name", LESSONS)
def test_the_lesson_needs_no_exercise_solved(name):
    notebook = read_notebook(name)
    exercises = {ast.parse(source).body[0].name for source in code(notebook, "solution")}
    rest = [
        c.source for c in notebook.cells if c.cell_type == "code" and not c.metadata.get("tags")
    ]
    assert not exercises & {
        n.id for n in ast.walk(ast.parse("\n".join(rest))) if isinstance(n, ast.Name)
    }


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    out = tmp_path_factory.mktemp("course")
    assert cli.main(["course", "--out", str(out), "--seed", "77", "--cohort", "adrc"]) == 0
    return out


@pytest.mark.parametrize("name", LESSONS)
def test_no_solution_or_output_is_left_in_a_students_copy(name, course):
    (path,) = course.rglob(f"{name.split('/')[1]}*")
    copy = nbformat.read(path, 4)
    text = "\n".join(cell.source for cell in copy.cells)
    for cell in tagged(read_notebook(name), "solution"):
        secret = cell.source.split('"""')[-1].splitlines()
        assert not any(line.strip() in text for line in secret if len(line.strip()) > 12)
    assert not any(cell.get("outputs") for cell in copy.cells)
    assert "seed = 77" in code(copy, "parameters")[0]


def test_the_students_folder_runs_by_itself(course):
    notebook = nbformat.read(course / "lesson4_beyond_accuracy.ipynb", 4)
    cells = [
        c.source
        for c in notebook.cells
        if c.cell_type == "code" and c not in tagged(notebook, "check")
    ]
    script = "\n".join([*cells, "print(cc.__file__, cc.cohorts.DATA)"])
    output = subprocess.check_output([sys.executable, "-c", script], cwd=course, text=True)
    assert (
        "ADRC: 21" in output and str(ROOT / "src") not in output and output.count(str(course)) == 2
    )
    assert "scikit-learn==" in (course / "requirements.txt").read_text()
    assert json.loads((course / "manifest.json").read_text())["parameters"]["cohort"] == "adrc"
