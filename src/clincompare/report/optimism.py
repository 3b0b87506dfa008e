"""Harrell's correction for optimism, which referees know from R's `rms::validate`."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from ..classifiers.partial_likelihood import RiskSets, maximise
from ..data.follow_up import EVENT, FollowUp, follow_up_of
from ..data.study import Study
from ..design.plan import Plan
from ..design.regression.formula import Formula
from ..engine.fitting import fit_outcome, one_thread
from ..evaluation.estimates import measure

COX_SLOPE = "cox_slope"


def metrics_for(study: Study) -> list[str]:
    """Those of the report. rms has Harrell's C and the slope of the linear predictor for Cox's."""
    if study.follow_up is None:
        return ["auc", "calibration_slope"]
    return ["auc", "harrell_c", "calibration_slope", COX_SLOPE]


def optimism(formula: Formula, study: Study, plan: Plan, metrics: Sequence[str]) -> pd.DataFrame:
    """How much better a fit looks on its own bootstrap sample than on the whole table.

    It is offered only for a formula. A method that memorises its rows would find most of them
    again in the whole table, and so still be flattered.

    Returns
    -------
    DataFrame
        For each metric, its `apparent` value, the mean `optimism`, and the one less the other:
        `corrected`. A sample whose fit fails has no part.

    References
    ----------
    Harrell FE, Lee KL, Mark DB (1996). Multivariable prognostic models. Statistics in Medicine 15,
    361-387.
    """
    every_row = np.arange(len(study.y))
    gaps = []
    with one_thread(), warnings.catch_warnings(action="ignore"):  # The comparison has counted them.
        apparent = _scores(_fitted(formula, study, every_row), study, every_row, metrics)
        for sample in plan.train:
            try:
                model = _fitted(formula, study, sample)
            except ValueError:
                continue
            on_sample = _scores(model, study, sample, metrics)
            gaps.append(on_sample - _scores(model, study, every_row, metrics))
    table = pd.DataFrame({"apparent": apparent, "optimism": pd.DataFrame(gaps).mean()})
    return table.assign(corrected=table["apparent"] - table["optimism"]).rename_axis("metric")


def _fitted(formula: Formula, study: Study, rows: np.ndarray) -> Any:
    outcome = study.response.take(rows)
    return fit_outcome(clone(formula), study.X.take(rows), outcome, study.groups[rows])


def _scores(model: Any, study: Study, rows: np.ndarray, metrics: Sequence[str]) -> pd.Series:
    X, outcome = study.X.take(rows), study.response.take(rows)
    follow_up = follow_up_of(outcome)
    _, truth, weights = outcome.events()[0]
    risks = model.predict_proba(X)[np.newaxis, :, 1]
    scores = {}
    for metric in metrics:
        if metric == COX_SLOPE and follow_up:
            scores[metric] = _cox_slope(model, X, follow_up)
        else:
            found = measure(metric, truth, risks, risks, risks, None, weights, follow_up)
            scores[metric] = found.values[0]
    return pd.Series(scores)


def _cox_slope(model: Formula, X: pd.DataFrame, follow_up: FollowUp) -> float:
    """The coefficient of the event's linear predictor, as the only term of a Cox regression."""
    linear = model.design_.apply(X) @ model.model_.hazards_[0].slopes
    happened = follow_up.cause == EVENT
    counts = follow_up.sampling_weights()
    slopes, _ = maximise(RiskSets(linear[:, None], follow_up.time, happened, "efron", counts))
    return slopes[0]
