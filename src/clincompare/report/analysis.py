"""The statistical steps of the own-data notebook, under one name. Nothing here writes or draws."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from .._text import quoted
from ..data.study import Study
from ..design.plan import Plan, bootstrap
from ..design.risks import GivenRisk
from ..design.rosters import FORMULA, MAJORITY, SCORE
from ..engine.model import Model, validate
from ..engine.results import Results
from ..evaluation.decisions import against
from .added_value import added_value
from .asked_tables import read_tables
from .effects import Effect, effects, steadiness
from .entries import Entry, compare_all, entries, plan_by_centre, plan_for
from .exhibits.performance import AT_THRESHOLD, INTERNAL, estimates, internal
from .importance import importance_in, refits
from .markers import steadiest_markers
from .odds_check import check_proportional_odds
from .optimism import metrics_for, optimism
from .own_words import title_for, worded
from .prose import verdicts
from .prose.advice import Advice
from .prose.class_text import ClassAdvice
from .prose.verdicts import Verdict, on_validation
from .request import Request
from .screening.leaks import Leak, find_leaks
from .validation.steps import update

# What the notebook takes from other modules by way of this one.
__all__ = [
    "AT_THRESHOLD",
    "FORMULA",
    "INTERNAL",
    "SCORE",
    "Advice",
    "added_value",
    "check_proportional_odds",
    "compare_all",
    "entries",
    "estimates",
    "find_leaks",
    "internal",
    "on_validation",
    "plan_by_centre",
    "plan_for",
    "read_tables",
    "steadiest_markers",
    "steadiness",
    "title_for",
    "update",
]

LOWEST_THRESHOLD = 0.01  # A rarer outcome's share would round to a threshold of zero.
MOST_CLASSES_DRAWN = 5  # in one panel


def private_columns(leaks: Sequence[Leak]) -> list[str]:
    """The predictors whose values could point to a patient, and so must not be shown or saved."""
    names: list[str] = []
    for leak in leaks:
        names.extend(leak.private)
    return names


def share_of_cases(study: Study) -> float:
    """The share of cases as a whole percent: a threshold for illustration, if none is given."""
    return study.prevalence or max(round(study.event.prevalence, 2), LOWEST_THRESHOLD)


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


def advise(
    results: Results,
    study: Study,
    compared: Mapping[str, Entry],
    leaks: Sequence[Leak],
    request: Request,
) -> Advice:
    """The comparison, read for the decision that the request describes, in the user's words.

    Without a threshold, each method is judged at its own cut-off, and the report illustrates one.
    """
    n_parameters = None
    if request.preferred == FORMULA:
        stated = compared[FORMULA]
        n_parameters = len(stated.method.design_for(stated.study.X).texts)
    act_at = request.threshold or share_of_cases(study)
    question = request.metric, request.margin, act_at
    if study.classes:  # They are ranked on all their risks, which no one threshold cuts.
        return ClassAdvice(worded(study), results, *question, leaks, request.preferred)
    as_asked = results.at(request.threshold)
    return Advice(worded(study), as_asked, *question, leaks, request.preferred, n_parameters)


def corrected_for_optimism(stated: Entry, request: Request) -> pd.DataFrame:
    """Harrell's correction of the stated regression's AUC and slope, and with follow-up its C."""
    plan = bootstrap(stated.study, request.n_samples, request.seed)
    return optimism(stated.method, stated.study, plan, metrics_for(stated.study))


class JudgedScore(NamedTuple):
    """An existing score's own risks on all rows, and whether they can be used as they are."""

    results: Results
    verdict: Verdict


def judge_score(score: Entry, request: Request, threshold: float) -> JudgedScore | None:
    """Judge an existing score with nothing fitted. None if it is in points, and so has no risks."""
    if not isinstance(score.method, GivenRisk):
        return None
    has_score = score.study.X.notna().to_numpy().ravel()
    results = validate({SCORE: score.fit_final(request.seed)}, score.study).only(rows=has_score)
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


def with_history(model: Model, advice: Advice) -> Model:
    """The model, knowing its method and its held-out AUC, which a later validation will use."""
    auc = None if advice.auc.isna().any() else advice.auc.tolist()
    development = model.development and model.development._replace(method=advice.shown, auc=auc)
    return replace(model, development=development)


class Insight(NamedTuple):
    """What a model relies on: each predictor's importance in some resamples, and its effects."""

    losses: pd.DataFrame | None
    effects: list[Effect]


def look_into(model: Model, entry: Entry, plan: Plan) -> Insight:
    """Refit the method in some resamples, for both. A lone predictor has no rival in importance.

    A wide table gets neither, since its steadiest markers stand in their place.
    """
    if entry.study.is_wide:
        return Insight(None, [])
    study = entry.shareable_study
    fits = refits(entry.method, study, plan)
    losses = importance_in(fits, study, plan.seed)
    order = losses.mean().sort_values(ascending=False, kind="stable").index
    found = []
    if len(model.classes) <= MOST_CLASSES_DRAWN:
        found = effects(model, study, list(order), [fit.model for fit in fits])
    return Insight(losses if study.X.shape[1] > 1 else None, found)
