"""The check under each coding exercise."""

import json
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

from .._checks import require_known
from .._paths import ROOT
from .key import Variant, exercises
from .trials import Trial, agree, as_result, attempt, described

# The students' folder has no key. It has what the key gives for the inputs of the checks.
PRACTICE = "practice.json"


def practice_text(variant: Variant) -> str:
    """The trials of the checks, as JSON."""
    trials = {name: each.trial(variant, "practice") for name, each in exercises().items()}
    return json.dumps(trials, default=_plain)


def _plain(value: Any) -> Any:
    return {"np.array": value.tolist()} if isinstance(value, np.ndarray) else value.item()


def _restored(stored: dict[str, Any]) -> Any:
    return np.array(stored["np.array"]) if "np.array" in stored else stored


@cache
def _practice(name: str) -> Trial:
    if (ROOT / PRACTICE).exists():
        stored = json.loads((ROOT / PRACTICE).read_bytes(), object_hook=_restored)
        require_known("exercise", name, stored)
        return Trial(*stored[name])
    require_known("exercise", name, exercises())
    return exercises()[name].trial({}, "practice")


def check_exercise(name: str, answer: Any) -> None:
    """Try a function on several inputs, and print "Correct." or a hint. The lesson runs on."""
    trial = _practice(name)
    print(trial.fault(attempt(answer, trial.inputs)) or "Correct.")


class NotYet(AssertionError):
    """A check that did not pass. Jupyter shows its hint without a traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def check(answer: Any, expected: Any, hint: str, mistakes: Iterable[tuple[Any, str]] = ()) -> None:
    """For an exercise with no key: pass if the numbers agree to four decimals, or stop with a hint.

    `mistakes` pairs the result of a common mistake with a hint of its own.
    """
    if any(part is None for part in (answer if isinstance(answer, list) else [answer])):
        raise NotYet(
            f"No answer yet: write the function above, and return its result. Hint: {hint}"
        )
    result = as_result(answer)
    if not agree(result, as_result(expected)):
        hint = next((own for wrong, own in mistakes if agree(result, as_result(wrong))), hint)
        raise NotYet(f"Not yet: your function {described(result)}. Hint: {hint}")
    print("Correct.")
