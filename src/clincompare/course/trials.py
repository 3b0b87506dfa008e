"""Trying an answer on several inputs, and saying what is wrong with it."""

import warnings
from collections.abc import Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

WITHIN = 1e-4
LONGEST_TEXT, MOST_NUMBERS = 300, 10_000
# What an answer gave: numbers in nested lists, None for nothing, or words for anything else.
Result = float | list[Any] | str | None


def as_result(value: Any) -> Result:
    """A value as plain numbers, whether it came as a list, a tuple, an array or a Series."""
    if value is None:
        return None
    try:
        numbers = np.asarray(value)
        if numbers.dtype.kind not in "SUc" and numbers.size <= MOST_NUMBERS:
            return numbers.astype(float).tolist()
    except (TypeError, ValueError, OverflowError):
        pass
    return f"gave {value!r:.60}, of type {type(value).__name__}"


def stopped(error: BaseException) -> str:
    """An error as a result."""
    return f"stopped with {type(error).__name__}: {error}"[:LONGEST_TEXT]


def attempt(answer: Any, inputs: Sequence[Sequence[Any]]) -> list[Result]:
    """What a function gives for each input. With no inputs, the answer is itself the result."""
    if not inputs:
        return [as_result(answer)]
    results = []
    for arguments in deepcopy(inputs):  # An answer may sort or overwrite what it is given.
        try:
            with warnings.catch_warnings(action="ignore"):
                results.append(as_result(answer(*arguments)))
        except (Exception, SystemExit) as error:
            results.append(stopped(error))
    return results


def agree(first: Result, second: Result, within: float = WITHIN) -> bool:
    """Whether two results are the same numbers in the same shape, or both are no numbers."""
    if first is None or second is None or isinstance(first, str) or isinstance(second, str):
        return type(first) is type(second)
    same_shape = np.shape(first) == np.shape(second)
    return same_shape and np.allclose(first, second, rtol=1e-9, atol=within, equal_nan=True)


def written(value: Any) -> str:
    """A value as a student would type it."""
    if isinstance(value, np.ndarray):
        return f"np.array({written(value.tolist())})"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(written, value))}]"
    return f"{value:.6g}" if isinstance(value, float) else repr(np.asarray(value).item())


def described(result: Result) -> str:
    """A result as the end of a sentence about the answer."""
    if isinstance(result, str):
        return result
    return "gave nothing" if result is None else f"gave {written(result)}"[:LONGEST_TEXT]


class Trial(NamedTuple):
    """The inputs of one exercise, with what the right answer and each common mistake give."""

    name: str
    inputs: list[Sequence[Any]]
    expected: list[Result]
    hint: str
    mistakes: list[tuple[list[Result], str]]
    within: float = WITHIN

    def differing(self, results: Sequence[Result], others: Sequence[Result]) -> list[int]:
        """The places at which two lists of results differ."""
        pairs = enumerate(zip(results, others, strict=True))
        return [place for place, pair in pairs if not agree(*pair, self.within)]

    def fault(self, results: Sequence[Result]) -> str:
        """What is wrong with an answer's results, and a hint. Empty if nothing is."""
        if all(result is None for result in results):
            return "No answer yet: the function returns nothing." if self.inputs else "No answer."
        if not (wrong := self.differing(results, self.expected)):
            return ""
        known = (hint for gives, hint in self.mistakes if not self.differing(results, gives))
        calls = [f"{self.name}({', '.join(map(written, each))})" for each in self.inputs]
        calls = calls or ["Your answer"]
        shortest = min(wrong, key=lambda place: len(calls[place]))
        return (
            f"Not yet. {calls[shortest]} {described(results[shortest])}; "
            f"it should give {written(self.expected[shortest])}.\n"
            f"Hint: {next(known, self.hint)}"
        )
