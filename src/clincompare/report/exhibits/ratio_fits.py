"""The regressions behind a table of ratios: on the complete rows, or pooled over imputations."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._text import counted
from ...classifiers.cox_inference import SEPARATED, cox_regression
from ...data.follow_up import EVENT
from ...data.study import Study
from ...evaluation.pooling import rubin


class Coefficients(NamedTuple):
    """One fit. The tests of proportional hazards are for Cox regression."""

    slopes: np.ndarray
    covariance: np.ndarray
    is_finite: np.ndarray
    p_proportional: np.ndarray | None = None
    p_all_proportional: float = np.nan


@dataclass(frozen=True)
class Logistic:
    """Logistic regression. Here and in `Hazards`, `rows` is a mask of the rows that are used.

    Its ratios need no weights, even in a case-control sample.
    """

    y: np.ndarray
    patients: np.ndarray

    def n_events(self, rows: np.ndarray) -> int:
        """What limits the number of terms."""
        return int(np.bincount(self.y[rows], minlength=2).min())

    def events_in_words(self, rows: np.ndarray) -> str:
        """The same for a sentence."""
        return f"{counted(self.n_events(rows), 'row')} in the smaller class"

    def fit(self, X: np.ndarray, rows: np.ndarray) -> Coefficients:
        """Fit to the terms `X` of those rows."""
        from statsmodels.api import Logit

        patients = self.patients[rows]
        covariance = {}
        if len(set(patients)) < len(patients):
            covariance = {"cov_type": "cluster", "cov_kwds": {"groups": patients}}
        with warnings.catch_warnings(action="ignore"):  # Separation is told in the table.
            fit = Logit(self.y[rows], _with_intercept(X)).fit(disp=0, **covariance)
            is_finite = np.abs(fit.normalized_cov_params.diagonal()) < SEPARATED**2
            return Coefficients(fit.params[1:], fit.cov_params()[1:, 1:], is_finite[1:])


@dataclass(frozen=True)
class Hazards:
    """Cox regression of one cause, on all of the follow-up, with any sampling weights."""

    time: np.ndarray
    happened: np.ndarray
    patients: np.ndarray
    counts: np.ndarray | None = None

    def n_events(self, rows: np.ndarray) -> int:
        """What limits the number of terms."""
        return int(self.happened[rows].sum())

    def events_in_words(self, rows: np.ndarray) -> str:
        """The same for a sentence."""
        return counted(self.n_events(rows), "event")

    def fit(self, X: np.ndarray, rows: np.ndarray) -> Coefficients:
        """Fit to the terms `X` of those rows."""
        counts = None if self.counts is None else self.counts[rows]
        fit = cox_regression(X, self.time[rows], self.happened[rows], self.patients[rows], counts)
        tests = fit.p_proportional, fit.p_all_proportional
        return Coefficients(fit.slopes, fit.covariance, np.isfinite(fit.errors), *tests)


Regression = Logistic | Hazards


def regression_for(study: Study, cause: int = EVENT) -> Regression:
    """The regression that suits a study's outcome."""
    follow_up = study.follow_up
    if follow_up is None:
        return Logistic(study.y, study.groups)
    counts = follow_up.sampling_weights() if study.prevalence else None
    return Hazards(follow_up.time, follow_up.cause == cause, study.groups, counts)


class LogRatios(NamedTuple):
    """What a regression says of some contrasts.

    Attributes
    ----------
    table : DataFrame
        A row for each contrast, with its `estimate`, `error` and `df`. The error is infinite under
        separation, and missing for a redundant term. Cox regression adds `p_proportional_hazards`.
    rows : ndarray of bool
        The rows that were used.
    p_all_proportional : float
    """

    table: pd.DataFrame
    rows: np.ndarray
    p_all_proportional: float = np.nan


def on_complete_rows(
    terms: pd.DataFrame, regression: Regression, contrasts: pd.DataFrame | None = None
) -> LogRatios | None:
    """One regression on the rows that have every term; None if it cannot be fitted.

    Parameters
    ----------
    terms : DataFrame of shape (n_rows, n_terms)
    regression : Logistic or Hazards
    contrasts : DataFrame of shape (n_contrasts, n_terms), optional
        How much each term differs between two patients. By default each term differs by 1 alone.
    """
    if contrasts is None:
        contrasts = pd.DataFrame(np.eye(terms.shape[1]), terms.columns, terms.columns)
    rows = terms.notna().all(axis=1).to_numpy()
    terms = terms[rows].loc[:, terms[rows].nunique() > 1]
    if not 0 < terms.shape[1] < regression.n_events(rows):
        return None
    contrasts = contrasts[terms.columns].loc[lambda table: table.any(axis=1)]
    # A 0/1 term keeps its scale, on which `SEPARATED` was set.
    scales = terms.std().where(terms.nunique() > 2, terms.max() - terms.min())
    scaled = (terms - terms.mean()) / scales
    kept = _independent(scaled)
    try:
        fit = regression.fit(scaled[kept].to_numpy(), rows)
    except np.linalg.LinAlgError:
        return None

    weights = (contrasts[kept] / scales[kept]).to_numpy()
    variances = np.einsum("ij,jk,ik->i", weights, np.nan_to_num(fit.covariance), weights)
    variances[(weights[:, ~fit.is_finite] != 0).any(axis=1)] = np.inf
    variances[~weights.any(axis=1)] = np.nan
    columns = {"estimate": weights @ fit.slopes, "error": np.sqrt(variances), "df": np.inf}
    table = pd.DataFrame(columns, contrasts.index)
    if fit.p_proportional is not None:
        table["p_proportional_hazards"] = pd.Series(fit.p_proportional, kept)
    return LogRatios(table, rows, fit.p_all_proportional)


def pooled(
    copies: Iterable[pd.DataFrame], regression: Regression, contrasts: pd.DataFrame | None = None
) -> LogRatios | None:
    """The same regression on each imputed copy's terms, by Rubin's rules; None unless all fit.

    The tests of proportional hazards get their median p-value.
    """
    fits = []
    for terms in copies:
        fit = on_complete_rows(terms, regression, contrasts)
        if fit is None:
            return None
        fits.append(fit)
    if not fits:
        return None
    table = fits[0].table.copy()
    each = pd.concat([fit.table.reindex(table.index) for fit in fits], axis=1)
    estimates, errors = each["estimate"].T.to_numpy(), each["error"].T.to_numpy()
    complete_df = len(fits[0].rows) - terms.shape[1] - 1
    table["estimate"], table["error"], table["df"] = rubin(estimates, errors**2, complete_df)
    if "p_proportional_hazards" in table:
        table["p_proportional_hazards"] = each["p_proportional_hazards"].median(axis=1)
    p_of_all = pd.Series([fit.p_all_proportional for fit in fits]).median()
    return LogRatios(table, fits[0].rows, p_of_all)


def _with_intercept(X: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(X)), X])


def _independent(centred: pd.DataFrame) -> list[str]:
    """The terms that do not follow from those before them, as a total does from its items."""
    # The triangle has the columns' inner products, and so their ranks, in far fewer rows.
    triangle = np.asarray(np.linalg.qr(centred.to_numpy(), mode="r"))
    tolerance = 1e-9 * np.sqrt(len(centred))
    if np.linalg.matrix_rank(triangle, tolerance) == centred.shape[1]:
        return list(centred.columns)
    kept: list[int] = []
    for place in range(centred.shape[1]):
        if np.linalg.matrix_rank(triangle[:, [*kept, place]], tolerance) > len(kept):
            kept.append(place)
    return list(centred.columns[kept])
