"""Trying an answer on several inputs, and saying what is wrong with it."""

import warnings
from collections.abc import Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

WITHIN = 1e-4  # how far an answer may be from the key's
LONGEST_TEXT = 300  # characters of a result or an error that a student is shown
MOST_NUMBERS = 10_000  # in one result
# What an answer gave: numbers in nested lists, None for nothing, or words for anything else.
Result = float | list[Any] | str | None
# The words for two slips that any answer can have, and the hint for each.
TEXT = "which is text"
PRINTED = "printed something, but returned nothing"
SLIPS = {
    TEXT: "Give the number itself, with no quotation marks, formatting or % sign.",
    PRINTED: "Use return in place of print. Printing shows a result, but does not hand it back.",
}
ASSIGN_IT = "Assign your number to that name: one that is only printed is not marked."


def as_result(value: Any) -> Result:
    """A value as plain numbers, whether it came as a list, a tuple, an array or a Series."""
    if value is None:
        return None
    try:
        numbers = np.asarray(value)
        if numbers.dtype.kind in "SU":
            return f"gave {value!r:.60}, of type {type(value).__name__}, {TEXT}"
        if numbers.dtype.kind != "c" and numbers.size <= MOST_NUMBERS:
            return numbers.astype(float).tolist()
    except (TypeError, ValueError, OverflowError):
        pass
    return f"gave {value!r:.60}, of type {type(value).__name__}"


def stopped(error: BaseException) -> str:
    """An error as a result."""
    return f"stopped with {type(error).__name__}: {error}"[:LONGEST_TEXT]


def attempt(answer: Any, inputs: Sequence[Sequence[Any]]) -> list[Result]:
    """Try an answer. An error that it raises becomes a result, and stops nothing.

    Parameters
    ----------
    answer : callable, or the value that answers a problem
    inputs : sequence of tuples
        The arguments of each call. With none, the answer is itself the only result.

    Returns
    -------
    list of Result
        One for each input.
    """
    if not inputs:
        return [as_result(answer)]
    results = []
    for arguments in deepcopy(inputs):  # An answer may sort or overwrite what it is given.
        try:
            with warnings.catch_warnings(action="ignore"):
                results.append(as_result(answer(*arguments)))
        except (Exception, SystemExit) as error:
            results.append(stopped(error))
    if all(result is None for result in results) and _prints(answer):
        return [PRINTED for _ in results]
    return results


def _prints(function: Any) -> bool:
    names_used = function.__code__.co_names if hasattr(function, "__code__") else ()
    return "print" in names_used or "display" in names_used


def hint_for_slip(result: Result) -> str:
    """The hint for a result that is text, or was only printed. Empty for any other."""
    for ending, hint in SLIPS.items():
        if isinstance(result, str) and result.endswith(ending):
            return hint
    return ""


def agree(first: Result, second: Result, within: float = WITHIN) -> bool:
    """Whether two results are the same numbers in the same shape, or both are no numbers."""
    if first is None or second is None or isinstance(first, str) or isinstance(second, str):
        return type(first) is type(second)
    if np.shape(first) != np.shape(second):
        return False
    return np.allclose(first, second, rtol=1e-9, atol=within, equal_nan=True)


def written(value: Any) -> str:
    """A value as a student would type it."""
    if isinstance(value, np.ndarray):
        return f"np.array({written(value.tolist())})"
    if isinstance(value, list | tuple):
        return f"[{_written_items(value)}]"
    if isinstance(value, float):
        return "np.nan" if np.isnan(value) else f"{value:.6g}"
    return repr(np.asarray(value).item())  # `item` makes 3 of np.int64(3).


def _written_items(values: Sequence[Any]) -> str:
    return ", ".join(written(value) for value in values)


def described(result: Result) -> str:
    """A result as the end of a sentence about the answer."""
    if isinstance(result, str):
        return result
    if result is None:
        return "gave nothing"
    return f"gave {written(result)}"[:LONGEST_TEXT]


class Trial(NamedTuple):
    """The inputs of one exercise, with what the right answer and each common mistake give.

    Attributes
    ----------
    name : str
        The exercise's function or variable.
    inputs : list of tuples
        The arguments of each call. A problem has none.
    expected : list of Result
        The right result for each input, or a problem's one answer.
    hint : str
        For a wrong answer that is none of `mistakes`.
    mistakes : list of (list of Result, str)
        Each common mistake's results, and its hint.
    within : float
        The absolute tolerance.
    near : float, optional
        How near to a mistake's results an answer gets its hint. By default, `within`.
    also_right : list of Result, optional
        A problem's other right answer, if its exact value can be rounded either way.
    """

    name: str
    inputs: list[Sequence[Any]]
    expected: list[Result]
    hint: str
    mistakes: list[tuple[list[Result], str]]
    within: float = WITHIN
    near: float | None = None
    also_right: list[Result] | None = None

    def fault(self, results: Sequence[Result]) -> str:
        """What is wrong with an answer's results, and a hint. Empty if nothing is."""
        if all(result is None for result in results):
            if self.inputs:
                return "No answer yet: the function returns nothing."
            return f"No answer: {self.name} is None. {ASSIGN_IT}"
        wrong = _differing(results, self.expected, self.within)
        if not wrong or not _differing(results, self.also_right or self.expected, self.within):
            return ""
        # The shortest call that failed is the easiest to follow by hand.
        shown = min(wrong, key=lambda place: len(self._call(place)))
        return (
            f"Not yet. {self._call(shown)} {described(results[shown])}; "
            f"it should give {written(self.expected[shown])}.\n"
            f"Hint: {hint_for_slip(results[shown]) or self._hint_for(results)}"
        )

    def _call(self, place: int) -> str:
        if not self.inputs:
            return "Your answer"
        return f"{self.name}({_written_items(self.inputs[place])})"

    def _hint_for(self, results: Sequence[Result]) -> str:
        for mistaken_results, hint in self.mistakes:
            if not _differing(results, mistaken_results, self.near or self.within):
                return hint
        return self.hint


def _differing(results: Sequence[Result], others: Sequence[Result], within: float) -> list[int]:
    """The places at which two lists of results differ."""
    places = []
    for place, (result, other) in enumerate(zip(results, others, strict=True)):
        if not agree(result, other, within):
            places.append(place)
    return places
