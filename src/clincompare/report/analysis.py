"""The statistical steps of the own-data notebook, under one name. Nothing here writes or draws."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from .._text import quoted
from ..data.study import Study
from ..design.risks import GivenRisk
from ..design.rosters import MAJORITY, SCORE
from ..engine.model import Model, validate
from ..engine.results import Results
from ..evaluation.decisions import against
from .asked_tables import columns_of, read_tables
from .entries import Entry, compare_all, entries, plan_for
from .exhibits import performance
from .exhibits.performance import AT_THRESHOLD, INTERNAL, estimates, internal
from .importance import importance
from .prose import verdicts
from .prose.advice import Advice
from .prose.verdicts import Verdict, on_validation
from .request import Request
from .screening.leaks import Leak, find_leaks

# What the notebook takes from other modules by way of this one.
__all__ = [
    "AT_THRESHOLD",
    "INTERNAL",
    "SCORE",
    "Advice",
    "compare_all",
    "entries",
    "estimates",
    "find_leaks",
    "importance",
    "internal",
    "on_validation",
    "plan_for",
    "read_tables",
]

LOWEST_THRESHOLD = 0.01  # A rarer outcome's share would round to a threshold of zero.


def private_columns(leaks: Sequence[Leak]) -> list[str]:
    """The predictors whose values could point to a patient, and so must not be shown or saved."""
    names: list[str] = []
    for leak in leaks:
        names.extend(leak.private)
    return names


def share_of_cases(study: Study) -> float:
    """The share of cases as a whole percent: a threshold for illustration, if none is given."""
    return max(round(study.event.prevalence, 2), LOWEST_THRESHOLD)


def best_first(advice: Advice) -> list[str]:
    """The keys of the methods that could be compared, by their estimates, and guessing last."""
    return [*advice.ranked.index, MAJORITY]


def differences_from_best(advice: Advice) -> pd.DataFrame:
    """Each other method minus the one with the best estimate, paired on the same resamples.

    The frame has a row for each method, and the columns `difference`, `low` and `high`.
    """
    best, *others = best_first(advice)
    differences = against(advice.differences, best).set_index("method_a")
    return differences.loc[others, ["difference", "low", "high"]]


class AddedValue(NamedTuple):
    """One method with the `baseline` predictors alone, against the same with all of them."""

    method: str
    baseline: list[str]
    table: pd.DataFrame  # a row for each metric, as `performance.added_value` gives it


def method_to_refit(advice: Advice, compared: Mapping[str, Entry]) -> str:
    """The method that is described, or the roster's first if that is the existing score."""
    return next(iter(compared)) if advice.shown == SCORE else advice.shown


def with_only(study: Study, predictors: Sequence[str]) -> Study:
    """The same patients, with only those predictors."""
    return replace(study, X=columns_of(study.X, predictors))


def added_value(full: Results, reduced: Results, baseline: Study) -> AddedValue:
    """The paired differences for the one method of `reduced`, which was fitted on `baseline`."""
    method = reduced.methods[0]
    return AddedValue(method, list(baseline.X), performance.added_value(full, reduced, method))


class JudgedScore(NamedTuple):
    """An existing score's own risks on all rows, and whether they can be used as they are."""

    results: Results
    verdict: Verdict


def judge_score(score: Entry, request: Request, threshold: float) -> JudgedScore | None:
    """Judge an existing score with nothing fitted. None if it is in points, and so has no risks."""
    if not isinstance(score.method, GivenRisk):
        return None
    results = validate({SCORE: score.fit_final(request.seed)}, score.study)
    verdict = verdicts.on_given_risks(results, SCORE, quoted(request.score), threshold)
    return JudgedScore(results, verdict)


def with_warnings(
    model: Model, advice: Advice, held: Verdict | None, judged: JudgedScore | None
) -> Model:
    """The recommended model, carrying the report's warnings and any test that it failed.

    `held` is the verdict of the external validation. `judged` counts only if the model is the
    existing score.
    """
    own_verdicts = [held]
    if judged and advice.shown == SCORE:
        own_verdicts.append(judged.verdict)
    failures = []
    for verdict in own_verdicts:
        if verdict and verdict.passed is False:  # None means that it is unclear.
            failures.append(str(verdict))
    return replace(model, warnings=tuple(advice.caveats(failures)))
