"""The answer key: a file for each lesson in `notebooks/lessons/keys/`. Students never get it."""

import runpy
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from .._checks import require_known, require_whole
from .._paths import NOTEBOOKS
from ..compendium.jobs import LESSONS
from .trials import Trial, attempt

Variant = Mapping[str, Any]  # a seed, a cohort, both or neither
Mistakes = Sequence[tuple[Callable[..., Any], str]]
COHORTS = ("paquid", "adrc", "simulated_mci")
N_INPUTS = {"practice": 20, "marking": 60}
MOST_DRAWS = 50


def require_variant(variant: Variant) -> None:
    """Refuse a variant that the lessons do not have."""
    for name in variant:
        require_known("part of a variant", name, ["seed", "cohort"])
    require_whole("seed", variant.get("seed", 0), 0)
    require_known("cohort", variant.get("cohort", COHORTS[0]), COHORTS)


def _generator(name: str, use: str, variant: Variant) -> np.random.Generator:
    words = name, use, variant.get("seed"), variant.get("cohort", COHORTS[0])
    return np.random.default_rng([zlib.crc32(str(word).encode()) for word in words])


def _sharp(draw: Callable[[], Trial]) -> Trial:
    """The first trial drawn that has an answer, and that no common mistake passes."""
    for _ in range(MOST_DRAWS):
        trial = draw()
        if faults := [result for result in trial.expected if isinstance(result, str | None)]:
            raise ValueError(f"The key's own answer to {trial.name} {faults[0] or 'is None'}.")
        passing = [hint for gives, hint in trial.mistakes if not trial.fault(gives)]
        if not passing:
            return trial
    raise ValueError(f"No input of {trial.name} shows up the mistake {passing[0]!r}.")


@dataclass(frozen=True)
class Exercise:
    """A function to write.

    `draw` makes one tuple of arguments from a random generator. `right` is an answer written apart
    from the lesson's, by a library where one has it. Each of `mistakes` is a wrong function, and
    the hint for whoever wrote it.
    """

    name: str
    draw: Callable[[np.random.Generator], tuple[Any, ...]]
    right: Callable[..., Any]
    hint: str
    mistakes: Mistakes

    def trial(self, variant: Variant, use: str = "marking") -> Trial:
        """Each variant has its own inputs for "practice". All share those for "marking"."""
        return self._marking if use == "marking" else self._drawn(use, variant)

    @cached_property
    def _marking(self) -> Trial:
        return self._drawn("marking", {})

    def _drawn(self, use: str, variant: Variant) -> Trial:
        rng = _generator(self.name, use, variant)

        def draw() -> Trial:
            inputs: list[Sequence[Any]] = [self.draw(rng) for _ in range(N_INPUTS[use])]
            mistakes = [(attempt(wrong, inputs), hint) for wrong, hint in self.mistakes]
            return Trial(self.name, inputs, attempt(self.right, inputs), self.hint, mistakes)

        return _sharp(draw)


@dataclass(frozen=True)
class Problem:
    """A number to work out, from figures that differ in each variant.

    `draw` makes the figures, as a dict. They fill in `text` and `working`, the lesson's two cells,
    and are the keyword arguments of `right` and of each of `mistakes`.
    """

    name: str
    text: str
    working: str
    draw: Callable[[np.random.Generator], dict[str, Any]]
    right: Callable[..., Any]
    within: float
    hint: str
    mistakes: Mistakes

    def _posed(self, variant: Variant) -> tuple[dict[str, Any], Trial]:
        rng, figures = _generator(self.name, "problem", variant), {}

        def draw() -> Trial:
            figures.update(self.draw(rng))
            mistakes = [(attempt(wrong(**figures), []), hint) for wrong, hint in self.mistakes]
            expected = attempt(self.right(**figures), [])
            return Trial(self.name, [], expected, self.hint, mistakes, self.within)

        return figures, _sharp(draw)

    def trial(self, variant: Variant) -> Trial:
        return self._posed(variant)[1]

    def cells(self, variant: Variant) -> tuple[str, str]:
        """The question and its worked answer."""
        figures = self._posed(variant)[0]
        return self.text.format(**figures).strip(), self.working.format(**figures).strip()


@cache
def key_of(lesson: str) -> list[Exercise | Problem]:
    """What a program marks in a lesson, in the lesson's order."""
    return runpy.run_path(str(NOTEBOOKS / "lessons/keys" / f"{Path(lesson).name}.py"))["KEY"]


def exercises() -> dict[str, Exercise]:
    """The functions to write in all lessons, by name."""
    every = (each for lesson in LESSONS for each in key_of(lesson))
    return {each.name: each for each in every if isinstance(each, Exercise)}
