"""The lessons and their keys, as files."""

import itertools

import nbformat
import numpy as np
import pytest
from scipy import stats

from clincompare.compendium.jobs import JOBS, LESSONS, select
from clincompare.compendium.notebook_files import read_notebook, tagged
from clincompare.compendium.runner import run_notebook
from clincompare.course.key import COHORTS, Problem, key_of
from clincompare.course.programs import Code
from clincompare.course.student_copy import key_notebook
from clincompare.course.trials import attempt
from clincompare.course.written import lesson_number, questions

every_lesson = pytest.mark.parametrize("lesson", LESSONS)


def whole_key():
    key = []
    for lesson in LESSONS:
        key += key_of(lesson)
    return key


PROBLEMS = [each for each in whole_key() if isinstance(each, Problem)]


def sources(notebook, kind):
    return [cell.source for cell in notebook.cells if cell.cell_type == kind]


@every_lesson
def test_it_opens_with_goals_and_explains_twice_as_much_as_it_codes(lesson):
    notebook = read_notebook(lesson)
    prose = sources(notebook, "markdown")
    code = sources(notebook, "code")
    assert "**Goals.**" in prose[0] and "**Prerequisites.**" in prose[0]
    assert len("".join(prose)) >= 2 * len("".join(code))
    assert np.mean([len(cell.splitlines()) for cell in code]) < 6.5


@every_lesson
def test_every_exercise_has_a_key_or_a_rubric(lesson):
    asked = questions(lesson)
    assert [q.number.split(".")[1] for q in asked] == [str(n + 1) for n in range(len(asked))]
    assert [q.name for q in asked if q.name] == [each.name for each in key_of(lesson)]
    written = [q.solution for q in asked if not q.name]
    assert written and all("**Rubric**" in solution for solution in written)
    functions = [each.name for each in key_of(lesson) if not isinstance(each, Problem)]
    assert len(key_of(lesson)) > len(functions) >= 3
    checks = [cell.source for cell in tagged(read_notebook(lesson), "check")]
    assert checks == [f'check_exercise("{name}", {name})' for name in functions]


def test_the_lessons_are_in_the_order_of_their_numbers():
    assert [lesson_number(lesson) for lesson in LESSONS] == list(range(1, 11))
    assert [name for name in JOBS if name in LESSONS] == list(select(["lessons"])) == list(LESSONS)


def test_each_lesson_leads_to_the_next():
    for lesson, following in itertools.pairwise(LESSONS):
        assert f"({following.split('/')[1]}.ipynb)" in read_notebook(lesson).cells[-1].source


def test_no_two_exercises_share_a_name():
    names = [each.name for each in whole_key()]
    assert len(LESSONS) == 10 and len(names) == len(set(names))


@every_lesson
def test_it_needs_no_exercise_solved(lesson):
    cells = read_notebook(lesson).cells
    rest = Code([c.source for c in cells if c.cell_type == "code" and not c.metadata.get("tags")])
    used = set()
    for statement in rest.statements:
        used |= statement.reads | statement.sets
    assert "show_figure" in used and not used & {each.name for each in key_of(lesson)}


@every_lesson
def test_its_problem_is_that_of_the_default_variant(lesson):
    assert key_notebook(lesson, {}).cells == read_notebook(lesson).cells


@pytest.mark.slow
@every_lesson
def test_the_solution_runs_and_passes_every_check(lesson, tmp_path):
    run_notebook(lesson, tmp_path, {})
    (path,) = tmp_path.glob("*.ipynb")
    checks = tagged(nbformat.read(path, 4), "check")
    assert checks
    for cell in checks:
        # The kernel may send a line and its newline as two outputs.
        assert "".join(output.text for output in cell.outputs) == "Correct.\n"


@pytest.mark.slow
@pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: problem.name)
def test_a_problem_is_worked_right_in_every_variant_and_seldom_has_the_same_answer(problem):
    trials = []
    for seed, cohort in zip(range(90), itertools.cycle(COHORTS)):
        variant = {"seed": seed, "cohort": cohort}
        names = {"np": np, "stats": stats}
        exec(problem.cells(variant)[1], names)
        trials.append(problem.trial(variant))
        assert not trials[-1].fault(attempt(names[problem.name], []))
    copied = [not a.fault(b.expected) for a, b in itertools.combinations(trials, 2)]
    assert np.mean(copied) < 0.04


@pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: problem.name)
def test_a_problem_takes_the_rounding_that_it_asks_for_and_not_the_next_number(problem):
    asked = {"rounded up": 0, "one decimal place": 1, "two decimal places": 2}
    (decimals,) = [n for words, n in asked.items() if words in problem.text]
    assert (problem.rounded_up, problem.decimals) == (decimals == 0, decimals or None)
    for seed in range(10):
        trial = problem.trial({"seed": seed})
        rights = [*trial.expected, *trial.also_right]
        assert all(right == round(right, decimals) and not trial.fault([right]) for right in rights)
        for wrong in (min(rights) - 10**-decimals, max(rights) + 10**-decimals):
            assert f"it should give {rights[0]:g}." in trial.fault([wrong])


@pytest.mark.parametrize(
    "exact, rounding, right, wrong",
    [
        (276.951, {"rounded_up": True}, [277], [276, 276.951, 277.4, 278]),
        (400.0, {"rounded_up": True}, [400, 401], [399, 400.5]),  # Floating point can give either.
        (6.25, {"decimals": 1}, [6.2, 6.25, 6.3], [6.1, 6.4]),
        (12.345, {"decimals": 1}, [12.3, 12.345], [12.4, 12]),
        (12.345, {}, [11.4, 13.3], [11.3]),
    ],
)
def test_the_edges_of_a_rounding(exact, rounding, right, wrong):
    trial = Problem("x", "", "", lambda rng: {}, lambda: exact, 1, "", [], **rounding).trial({})
    assert [answer for answer in right + wrong if not trial.fault([answer])] == right
