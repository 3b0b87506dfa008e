"""The check under each coding exercise."""

import json
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

from .._checks import require_known
from .._paths import ROOT
from .key import Variant, exercises
from .trials import Trial, agree, as_result, attempt, described, hint_for_slip

# The students' folder has no key. It has what the key gives for the inputs of the checks.
PRACTICE = "practice.json"


def practice_text(variant: Variant) -> str:
    """The trials of the checks, as JSON."""
    trials = {}
    for name, exercise in exercises().items():
        trials[name] = exercise.trial(variant, "practice")
    return json.dumps(trials, default=_to_json)


def _to_json(value: np.ndarray | np.generic) -> Any:
    """An array is labelled, so that a student's function gets an array again, and not a list."""
    if isinstance(value, np.ndarray):
        return {"np.array": value.tolist()}
    return value.item()


def _from_json(stored: dict[str, Any]) -> Any:
    if "np.array" in stored:
        return np.array(stored["np.array"])
    return stored


@cache
def _practice(name: str) -> Trial:
    """An exercise's trial for practice: stored in the students' folder, or else from the key."""
    if (ROOT / PRACTICE).exists():
        stored = json.loads((ROOT / PRACTICE).read_bytes(), object_hook=_from_json)
        require_known("exercise", name, stored)
        return Trial(*stored[name])
    require_known("exercise", name, exercises())
    return exercises()[name].trial({}, "practice")


def check_exercise(name: str, answer: Any) -> None:
    """Try a function on several inputs, and print "Correct." or a hint. The lesson runs on.

    Parameters
    ----------
    name : str
        The exercise's name in the key.
    answer : callable
        The student's function.
    """
    trial = _practice(name)
    fault = trial.fault(attempt(answer, trial.inputs))
    print(fault or "Correct.")


class NotYet(AssertionError):
    """A check that did not pass. Jupyter shows its hint without a traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def check(answer: Any, expected: Any, hint: str, mistakes: Iterable[tuple[Any, str]] = ()) -> None:
    """For an exercise with no key: pass if the numbers agree to four decimals, or stop with a hint.

    Parameters
    ----------
    answer, expected : number or sequence of numbers
        What the student's function gave, and what it should give.
    hint : str
        For a wrong answer that is none of `mistakes`.
    mistakes : iterable of (result, str)
        Each the result of a common mistake, and a hint of its own.
    """
    parts = answer if isinstance(answer, list) else [answer]
    if any(part is None for part in parts):
        raise NotYet(
            f"No answer yet: write the function above, and return its result. Hint: {hint}"
        )
    result = as_result(answer)
    if agree(result, as_result(expected)):
        print("Correct.")
        return
    for wrong, own_hint in mistakes:
        if agree(result, as_result(wrong)):
            hint = own_hint
            break
    raise NotYet(
        f"Not yet: your function {described(result)}. Hint: {hint_for_slip(result) or hint}"
    )
