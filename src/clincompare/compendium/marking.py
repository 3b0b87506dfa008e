"""The check under each coding exercise."""

from collections.abc import Iterable
from typing import Any

import numpy as np


class NotYet(AssertionError):
    """A check that did not pass. Jupyter shows its hint without a traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def _matches(answer: Any, expected: Any) -> bool:
    try:
        same_shape = np.shape(answer) == np.shape(expected)
        return same_shape and np.allclose(np.asarray(answer, float), expected, rtol=0, atol=1e-4)
    except (TypeError, ValueError):
        return False


def check(answer: Any, expected: Any, hint: str, mistakes: Iterable[tuple[Any, str]] = ()) -> None:
    """Pass if the numbers agree to four decimals; otherwise stop with a hint.

    `mistakes` pairs the result of a common mistake with a hint of its own.
    """
    if any(part is None for part in (answer if isinstance(answer, list) else [answer])):
        raise NotYet(
            f"No answer yet: write the function above, and return its result. Hint: {hint}"
        )
    if not _matches(answer, expected):
        hint = next((own for wrong, own in mistakes if _matches(answer, wrong)), hint)
        raise NotYet(f"Not yet: your function gave {answer}. Hint: {hint}")
    print("Correct.")
