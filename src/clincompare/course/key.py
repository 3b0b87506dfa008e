"""The answer key: a file for each lesson in `notebooks/lessons/keys/`. Students never get it."""

import math
import runpy
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .._checks import require_known, require_whole
from .._paths import NOTEBOOKS
from ..compendium.jobs import LESSONS
from .trials import Trial, attempt

Variant = Mapping[str, Any]  # a seed, a cohort, both or neither
Mistakes = Sequence[tuple[Callable[..., Any], str]]
COHORTS = ("paquid", "adrc", "simulated_mci")
DEFAULT_COHORT = COHORTS[0]
N_INPUTS = {"practice": 20, "marking": 60}
MOST_DRAWS = 50
FLOAT_ERROR = 1e-7  # more than floating point adds to a calculation, and less than any rounding


def require_variant(variant: Variant) -> None:
    """Refuse a variant that the lessons do not have."""
    for name in variant:
        require_known("part of a variant", name, ["seed", "cohort"])
    require_whole("seed", variant.get("seed", 0), 0)
    require_known("cohort", variant.get("cohort", DEFAULT_COHORT), COHORTS)


@dataclass(frozen=True)
class Exercise:
    """A function to write.

    Parameters
    ----------
    name : str
        The function's name in the lesson.
    draw : callable
        Makes one tuple of arguments from a random generator.
    right : callable
        An answer written apart from the lesson's, by a library where one has it.
    hint : str
        For a wrong answer that is none of `mistakes`.
    mistakes : sequence of (callable, str)
        Each a wrong function, and the hint for whoever wrote it.
    """

    name: str
    draw: Callable[[np.random.Generator], tuple[Any, ...]]
    right: Callable[..., Any]
    hint: str
    mistakes: Mistakes

    def trial(self, variant: Variant, use: str = "marking") -> Trial:
        """Each variant has its own inputs for "practice". All share those for "marking"."""
        if use == "marking":
            return self._marking_trial
        return self._draw_trial(use, variant)

    @cached_property
    def _marking_trial(self) -> Trial:
        return self._draw_trial("marking", {})

    def _draw_trial(self, use: str, variant: Variant) -> Trial:
        """The first inputs drawn on which every common mistake fails."""
        rng = _generator(self.name, use, variant)
        for _ in range(MOST_DRAWS):
            inputs: list[Sequence[Any]] = [self.draw(rng) for _ in range(N_INPUTS[use])]
            mistakes = []
            for wrong, hint in self.mistakes:
                mistakes.append((attempt(wrong, inputs), hint))
            trial = Trial(self.name, inputs, attempt(self.right, inputs), self.hint, mistakes)
            _require_an_answer(trial)
            if not _undetected_mistakes(trial):
                return trial
        raise _no_input_detects(trial)


class _Posed(NamedTuple):
    """A problem's figures in one variant, and the trial that marks its answer."""

    figures: dict[str, Any]
    trial: Trial


@dataclass(frozen=True)
class Problem:
    """A number to work out, from figures that differ in each variant.

    Parameters
    ----------
    name : str
        The variable that holds the answer in the lesson.
    text, working : str
        The lesson's two cells, the question and its worked answer, with a `{field}` for each
        figure.
    draw : callable
        Makes the figures, as a dict, from a random generator.
    right : callable
        Takes the figures as keyword arguments, and gives the answer, not rounded.
    within : float
        How near to a common mistake an answer gets its hint. The figures are drawn until no mistake
        is so near to the right answer. If the question asks for no rounding, this is also how far
        from the right answer a student's may be.
    hint : str
        For a wrong answer that is none of `mistakes`.
    mistakes : sequence of (callable, str)
        Each a wrong function of the figures, and the hint for whoever gave its result.
    decimals : int, optional
        The decimal places that the question asks for. A student's answer must round to the key's.
    rounded_up : bool
        Whether the question asks for a whole number, rounded up. Only that number is right then.
    """

    name: str
    text: str
    working: str
    draw: Callable[[np.random.Generator], dict[str, Any]]
    right: Callable[..., Any]
    within: float
    hint: str
    mistakes: Mistakes
    decimals: int | None = None
    rounded_up: bool = False

    def trial(self, variant: Variant) -> Trial:
        """The right answer and the common mistakes, for the variant's figures."""
        return self._pose(variant).trial

    def cells(self, variant: Variant) -> tuple[str, str]:
        """The question and its worked answer."""
        figures = self._pose(variant).figures
        return self.text.format(**figures).strip(), self.working.format(**figures).strip()

    def _pose(self, variant: Variant) -> _Posed:
        """The first figures drawn with which every common mistake fails."""
        rng = _generator(self.name, "problem", variant)
        for _ in range(MOST_DRAWS):
            figures = self.draw(rng)
            mistakes = []
            for wrong, hint in self.mistakes:
                mistakes.append((attempt(wrong(**figures), []), hint))
            expected = attempt(self.right(**figures), [])
            trial = Trial(self.name, [], expected, self.hint, mistakes, self.within)
            _require_an_answer(trial)
            if not _undetected_mistakes(trial):
                return _Posed(figures, self._as_asked(trial, float(self.right(**figures))))
        raise _no_input_detects(trial)

    def _as_asked(self, trial: Trial, exact: float) -> Trial:
        """The trial of the exact answer, changed to take only the rounding that is asked for."""
        # The two roundings differ only on a boundary, such as 6.25 or 400.00000000000006.
        below, above = exact - FLOAT_ERROR, exact + FLOAT_ERROR
        right: float
        also_right: float
        if self.rounded_up:
            right, also_right = math.ceil(below), math.ceil(above)
            within = FLOAT_ERROR
            hint = "That is close. The question asks for a whole number, rounded up."
        elif self.decimals is not None:
            right, also_right = round(above, self.decimals), round(below, self.decimals)
            within = 10**-self.decimals / 2
            hint = "That is close. Round only at the end, and to the nearest last digit."
        else:
            return trial
        return trial._replace(
            expected=[float(right)],
            also_right=[float(also_right)],
            within=within,
            near=self.within,
            mistakes=[*trial.mistakes, ([exact], hint)],
        )


def _generator(name: str, use: str, variant: Variant) -> np.random.Generator:
    """Random numbers that depend on these arguments alone, on every machine."""
    words = [name, use, variant.get("seed"), variant.get("cohort", DEFAULT_COHORT)]
    return np.random.default_rng([zlib.crc32(str(word).encode()) for word in words])


def _require_an_answer(trial: Trial) -> None:
    """Refuse a key whose own answer gives something other than numbers."""
    for result in trial.expected:
        if isinstance(result, str | None):
            raise ValueError(f"The key's own answer to {trial.name} {result or 'is None'}.")


def _undetected_mistakes(trial: Trial) -> list[str]:
    """The hints of the common mistakes that would pass this trial."""
    hints = []
    for results, hint in trial.mistakes:
        if not trial.fault(results):
            hints.append(hint)
    return hints


def _no_input_detects(trial: Trial) -> ValueError:
    hint = _undetected_mistakes(trial)[0]
    return ValueError(f"No input of {trial.name} shows up the mistake {hint!r}.")


@cache
def key_of(lesson: str) -> list[Exercise | Problem]:
    """What a program marks in a lesson, in the lesson's order."""
    file = NOTEBOOKS / "lessons/keys" / f"{Path(lesson).name}.py"
    return runpy.run_path(str(file))["KEY"]


def exercises() -> dict[str, Exercise]:
    """The functions to write in all lessons, by name."""
    by_name = {}
    for lesson in LESSONS:
        for exercise in key_of(lesson):
            if isinstance(exercise, Exercise):
                by_name[exercise.name] = exercise
    return by_name
