"""The checks, both ways: right answers pass, and wrong ones do not."""

import runpy
from functools import cache

import numpy as np
import pandas as pd
import pytest
from helpers import REFERENCE
from scipy import special, stats

from clincompare.compendium.jobs import LESSONS
from clincompare.course import check, check_exercise
from clincompare.course.key import Exercise, exercises
from clincompare.course.marking import NotYet
from clincompare.course.student_copy import blank
from clincompare.course.trials import attempt, written
from clincompare.course.written import questions

every_exercise = pytest.mark.parametrize("name", exercises())
VARIANTS = [{}, {"seed": 41, "cohort": "adrc"}]
# Written by a model, and for lessons 1 to 9 without sight of the key.
ANSWERS = runpy.run_path(REFERENCE / "student_answers.py")


def solution(name):
    for lesson in LESSONS:
        for question in questions(lesson):
            if question.name == name:
                return question.solution
    raise KeyError(name)


def defined(name, source):
    names = {"np": np, "pd": pd, "stats": stats, "expit": special.expit, "logit": special.logit}
    exec(source, names)
    return names[name]


@cache
def trials(name):
    """The one that marks, and those that the checks of two variants use."""
    exercise = exercises()[name]
    practice = [exercise.trial(variant, "practice") for variant in VARIANTS]
    return [exercise.trial({}), *practice]


def faults(name, function):
    return [trial.fault(attempt(function, trial.inputs)) for trial in trials(name)]


@pytest.fixture(autouse=True)
def no_collecting(monkeypatch):
    monkeypatch.setattr("gc.collect", lambda: 0)  # statsmodels calls it for each list of p-values.


@pytest.mark.slow
@every_exercise
def test_right_answers_pass(name):
    assert len(ANSWERS["RIGHT"][name]) >= 3
    for function in [defined(name, solution(name)), *ANSWERS["RIGHT"][name]]:
        assert set(faults(name, function)) == {""}


@every_exercise
def test_wrong_answers_fail(name):
    assert len(ANSWERS["WRONG"][name]) >= 3
    for place, function in enumerate(ANSWERS["WRONG"][name]):
        assert all(faults(name, function)), place


@every_exercise
def test_each_common_mistake_gets_its_own_hint(name, capsys):
    assert len(exercises()[name].mistakes) >= 3
    for mistake, hint in exercises()[name].mistakes:
        check_exercise(name, mistake)
        said = capsys.readouterr().out
        assert said.startswith("Not yet.") and said.endswith(f"Hint: {hint}\n")
        assert "np.float" not in said and "np.int" not in said


def test_numpy_values_are_written_as_a_student_would_type_them():
    values = [np.float64(0.25), np.int64(3), np.array([1, 2])]
    assert "np.float" in repr(values) and "np.int" in repr(values)
    assert written(values) == "[0.25, 3, np.array([1, 2])]"
    assert written(np.array([1, np.nan])) == "np.array([1, np.nan])"


@every_exercise
def test_a_blank_gets_no_hint_and_stops_nothing(name, capsys):
    check_exercise(name, defined(name, blank(solution(name))))
    assert capsys.readouterr().out == "No answer yet: the function returns nothing.\n"


@every_exercise
def test_no_constant_passes_and_learning_the_check_by_heart_earns_no_mark(name):
    practice = exercises()[name].trial({}, "practice")
    marking = exercises()[name].trial({}, "marking")
    for constant in practice.expected:
        assert practice.fault([constant] * len(practice.inputs))
    by_heart = dict(zip(map(written, practice.inputs), practice.expected, strict=True))

    def recite(*arguments):
        return by_heart.get(written(arguments))

    assert not practice.fault(attempt(recite, practice.inputs))
    assert marking.fault(attempt(recite, marking.inputs))


@pytest.mark.parametrize(
    "name, wrong",
    [
        ("sensitivity_and_specificity", lambda t, p: (p[t == 1].mean(), p[t == 0].mean())),
        ("sensitivity_and_specificity", lambda t, p: (p[t == 1].mean(), t[p == 1].mean())),
        ("corrected_t", lambda d, k: d.mean() / np.sqrt(d.var(ddof=1) * (1 / k + 1 / (k - 1)))),
        ("holm", lambda p: np.maximum.accumulate(p * np.arange(len(p), 0, -1))),
        ("relative_overfitting", lambda a, o, g: np.clip(np.divide(o - a, g - a), 0, 1)),
        ("best_cut", lambda miss, alarm: 1 / (1 + miss)),
        ("majority_vote", lambda votes: votes[0]),
    ],
)
def test_answers_that_one_input_would_let_through(name, wrong):
    assert all(faults(name, wrong))


@pytest.mark.parametrize(
    "function, said",
    [
        (lambda t, p: 1 / 0, "stopped with ZeroDivisionError"),
        (lambda t: 0, "stopped with TypeError"),
        (lambda t, p: str(np.mean(t != p)), "of type str"),
        (lambda t, p: f"{np.mean(t != p):.0%}", "Hint: Give the number itself"),
        (lambda t, p: ("0.5", "0.5"), "Hint: Give the number itself"),
        (lambda t, p: print(np.mean(t != p)), "Hint: Use return in place of print"),
        (lambda t, p: t != p, "gave ["),
    ],
)
def test_a_check_says_what_went_wrong_and_does_not_raise(function, said, capsys):
    check_exercise("error_rate", function)
    assert said in capsys.readouterr().out


def test_a_key_whose_inputs_hide_a_mistake_is_refused():
    blind = Exercise("twice", lambda rng: (2,), lambda x: 2 * x, "", [(lambda x: x**2, "Square")])
    with pytest.raises(ValueError, match="No input of twice shows up the mistake 'Square'"):
        blind.trial({})


def test_the_released_check_still_stops_with_its_hint(capsys):
    check((np.float64(0.5), 1), [0.5, 1], "General")
    assert capsys.readouterr().out == "Correct.\n"
    with pytest.raises(NotYet, match=r"gave \[0.5, 2\]. Hint: Own"):
        check([np.float64(0.5), 2], [0.5, 1], "General", [([0.5, 2], "Own")])
    with pytest.raises(NotYet, match="No answer yet"):
        check(None, 1, "General")


def test_no_variants_check_lets_a_wrong_cut_off_through():
    # Few draws make a false alarm the costlier mistake, which one wrong answer needs to show.
    for seed in range(100, 110):
        trial = exercises()["best_cut"].trial({"seed": seed}, "practice")
        for wrong in ANSWERS["WRONG"]["best_cut"]:
            assert trial.fault(attempt(wrong, trial.inputs))
