"""What the other predictors add to a baseline: one method, with them and without."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd
from scipy.special import logit
from sklearn.base import clone

from ..data.reading.cells import label_key
from ..data.study import Study
from ..design import rosters
from ..design.risks import certainty_of
from ..design.rosters import FORMULA, MAJORITY, SCORE
from ..engine.comparison import compare
from ..engine.results import Results
from ..evaluation.risks import inside
from .asked_tables import columns_of
from .entries import Entry
from .exhibits import performance
from .own_words import names_of
from .request import Request


class AddedValue(NamedTuple):
    """One method with the `baseline` predictors alone, against the same with all of them."""

    method: str
    baseline: list[str]
    table: pd.DataFrame  # a row for each metric, as `performance.added_value` gives it
    risk: str = ""  # the predictor that is a risk, if any, which both fits had as log odds


def added_value(
    results: Results,
    shown: str,
    compared: Mapping[str, Entry],
    request: Request,
    **where: Any,
) -> AddedValue:
    """Fit the method that is `shown` on the baseline alone, in the resamples of `results`.

    A formula keeps those of its terms that are of the baseline. Where that cannot be, as for the
    existing score, the roster's first method stands in. `where` goes to `compare`.
    """
    study = compared[MAJORITY].study
    baseline = list(columns_of(study.X, request.baseline))
    key, method = _method_for(shown, compared, baseline, study)
    risk = None if key == FORMULA else _risk_among(baseline, study, request.score)
    names = names_of(study)
    if risk is not None:
        study = _with_log_odds(study, risk)
    if risk is not None or key not in results.methods:
        results = compare({key: method}, study, results.plan, **where)

    if key == FORMULA:
        method = clone(method).set_params(within=tuple(baseline))
    reduced = compare({key: method}, replace(study, X=study.X[baseline]), results.plan, **where)
    table = performance.added_value(results, reduced, key)
    return AddedValue(key, [names[name] for name in baseline], table, names.get(risk, ""))


def _method_for(
    shown: str, compared: Mapping[str, Entry], baseline: list[Any], study: Study
) -> tuple[str, Any]:
    has_more = set(baseline) < set(compared[shown].study.X)
    if shown != SCORE and has_more:
        return shown, compared[shown].method
    for key, entry in compared.items():
        if key not in (FORMULA, SCORE, MAJORITY):
            return key, entry.method
    return next(iter(rosters.for_report(rosters.default_for(study)).items()))


def _risk_among(baseline: list[Any], study: Study, score: str) -> Any:
    """The score, or a baseline's only column, if it holds risks; otherwise None."""
    for name in baseline:
        is_meant = len(baseline) == 1 or label_key(name) == label_key(score)
        if is_meant and study.X[name].dtype != "category" and _certainty(study, name):
            return name
    return None


def _certainty(study: Study, name: Any) -> Any:
    return certainty_of(study.X[name], dict(study.units).get(name, ""))


def _with_log_odds(study: Study, risk: Any) -> Study:
    """On its own scale a risk is not linear in the log odds, and any predictor would mend that."""
    X = study.X.copy()
    X[risk] = logit(inside(X[risk] / _certainty(study, risk)))
    return replace(study, X=X)
