"""Harrell's correction for optimism, which referees know from R's `rms::validate`."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..classifiers.partial_likelihood import RiskSets, maximise
from ..data.follow_up import COMPETING, EVENT, follow_up_of
from ..data.outcome import Outcome
from ..data.study import Study
from ..design.plan import Plan
from ..engine.fitting import ALL_ROWS, fit_outcome, one_thread, seeded
from ..evaluation.estimates import measure

COX_SLOPE = "cox_slope"
NEARLY_CERTAIN = 1e-12


def metrics_for(study: Study) -> list[str]:
    """Those of the report. rms has Harrell's C and the slope of the linear predictor for Cox's."""
    if study.follow_up is None:
        return ["auc", "calibration_slope"]
    has_competing = study.follow_up.ended_in(COMPETING).any()
    return ["auc", "harrell_c", "calibration_slope", *([] if has_competing else [COX_SLOPE])]


def optimism(method: Any, study: Study, plan: Plan, metrics: Sequence[str]) -> pd.DataFrame:
    """How much better a fit looks on its own bootstrap sample than on the whole table.

    It suits a regression. A method that memorises its rows finds most of them again in the whole
    table, and so is still flattered.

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

    def risks_from(rows: np.ndarray, number: int) -> np.ndarray:
        model = seeded(method, plan.seed, "", number)
        fitted = fit_outcome(model, study.X.take(rows), outcome.take(rows), study.groups[rows])
        return fitted.predict_proba(study.X)[:, 1]

    outcome = study.response
    gaps = []
    with one_thread(), warnings.catch_warnings(action="ignore"):  # The comparison has counted them.
        apparent = _scores(risks_from(np.arange(len(study.y)), ALL_ROWS), outcome, metrics)
        for number, sample in enumerate(plan.train):
            try:
                risks = risks_from(sample, number)
            except ValueError:
                continue
            on_sample = _scores(risks[sample], outcome.take(sample), metrics)
            gaps.append(on_sample - _scores(risks, outcome, metrics))
    table = pd.DataFrame({"apparent": apparent, "optimism": pd.DataFrame(gaps).mean()})
    return table.assign(corrected=table["apparent"] - table["optimism"]).rename_axis("metric")


def _scores(risks: np.ndarray, outcome: Outcome, metrics: Sequence[str]) -> pd.Series:
    _, truth, weights = outcome.events()[0]
    risks = risks[np.newaxis]
    scores = {}
    for metric in metrics:
        if metric == COX_SLOPE:
            scores[metric] = _cox_slope(risks[0], outcome)
            continue
        found = measure(metric, truth, risks, risks, risks, None, weights, follow_up_of(outcome))
        scores[metric] = found.values[0]
    return pd.Series(scores)


def _cox_slope(risks: np.ndarray, follow_up: Any) -> float:
    """Of a Cox regression on the linear predictor, which the risks of one cause give back."""
    linear = np.log(-np.log1p(-risks.clip(NEARLY_CERTAIN, 1 - NEARLY_CERTAIN)))[:, np.newaxis]
    counts = follow_up.sampling_weights()
    slopes, _ = maximise(
        RiskSets(linear, follow_up.time, follow_up.cause == EVENT, "efron", counts)
    )
    return slopes[0]
