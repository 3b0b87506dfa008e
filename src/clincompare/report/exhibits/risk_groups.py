"""Patients in thirds of their predicted risk, and what follow-up showed in each third."""

import numpy as np
import pandas as pd

from ...classifiers.cox_inference import cox_regression
from ...data.follow_up import EVENT, FollowUp
from ...engine.results import Results
from ...reporting.incidence import incidence_at_horizon
from ...reporting.wording import percent_with_interval
from .small_cells import is_few

THIRDS = ("Lowest third", "Middle third", "Highest third")


def mean_risks(results: Results, method: str) -> pd.Series:
    """By row number, the mean of a row's held-out risks. A row that has none is not there."""
    own = results.predictions[results.predictions["method"] == method]
    return own.groupby("row")["probability"].mean().dropna()


def thirds(risks: pd.Series, patients: np.ndarray) -> dict[str, np.ndarray]:
    """The row numbers of each third. Tied risks stay together, so a third may be missing."""
    share_below = (risks.rank() - 0.5) / len(risks)
    places = (len(THIRDS) * share_below).astype(int)
    groups = {}
    for place, name in enumerate(THIRDS):
        rows = risks.index[places == place].to_numpy()
        if not is_few(patients, rows):
            groups[name] = rows
    return groups


def table(groups: dict[str, np.ndarray], risks: pd.Series, follow_up: FollowUp) -> pd.DataFrame:
    """Each group's counts, its mean predicted risk, and its cumulative incidence as text."""
    rows = []
    for members in groups.values():
        own = follow_up.take(members)
        rows.append(
            {
                "rows": len(members),
                "events": own.ended_in(EVENT).sum(),
                "censored early": own.is_lost.sum(),
                "predicted": f"{risks[members].mean():.1%}",
                "observed": percent_with_interval(incidence_at_horizon(own)),
            }
        )
    return pd.DataFrame(rows, pd.Index(groups, name="risk group"))


def trend_in_censoring(risks: pd.Series, follow_up: FollowUp, patients: np.ndarray) -> float:
    """The z of a Cox regression of being censored early on the rank of the risk.

    It is above 0 if patients at higher risk are lost sooner, and missing if few are lost.
    """
    rows = risks.index.to_numpy()
    is_lost = follow_up.is_lost[rows]
    if is_few(patients, rows[is_lost]) or risks.nunique() == 1:
        return np.nan
    ranks = risks.rank(pct=True).to_numpy()[:, np.newaxis]
    fit = cox_regression(ranks, follow_up.time[rows], is_lost, patients[rows])
    return float(fit.slopes[0] / fit.errors[0])
