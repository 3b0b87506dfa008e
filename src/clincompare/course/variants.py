"""Recovering the variant of a notebook whose metadata an editor has replaced."""

import re
from collections.abc import Iterator, Sequence

from .key import COHORTS, DEFAULT_COHORT, Problem, Variant, key_of
from .submissions import Work

SEED = re.compile(r"^seed\b[^=\n]*= *(\d{1,30})\b", re.MULTILINE)


def recovered_variant(work: Work, known: Sequence[Variant]) -> Variant | None:
    """The variant that sets the very questions which the notebook holds, if one can be found.

    The seed in the notebook is not enough: the student may have changed it, and only lesson 4
    names the cohort. `known` are the variants that the class's other notebooks record.
    """
    text = _in_one_line(" ".join(cell.source for cell in work.cells))
    problems = [each for each in key_of(work.lesson) if isinstance(each, Problem)]
    for variant in _candidates(work, known):
        if all(_in_one_line(problem.cells(variant)[0]) in text for problem in problems):
            return variant
    return None


def _candidates(work: Work, known: Sequence[Variant]) -> Iterator[Variant]:
    code = "\n".join(cell.source for cell in work.cells if cell.kind == "code")
    seeds: list[Variant] = [{"seed": int(seed)} for seed in SEED.findall(code)]
    for seed in [*seeds, {}]:
        for cohort in COHORTS:
            yield seed if cohort == DEFAULT_COHORT else {**seed, "cohort": cohort}
    yield from known


def _in_one_line(text: str) -> str:
    """Since an editor may wrap the lines anew."""
    return " ".join(text.split())
