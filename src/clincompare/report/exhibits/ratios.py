"""Odds ratios and hazard ratios: each predictor alone, and adjusted for all the others.

They describe the rows of the table, so each row counts once, whatever its weight.
"""

import warnings
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import norm

from ..._text import counted, in_words, plain_number, quoted
from ...classifiers.cox_inference import SEPARATED, cox_regression
from ...data.follow_up import EVENT, FollowUp
from ...data.study import Study
from ...evaluation.decisions import ALPHA
from ...reporting.intervals import interval_text
from ...reporting.wording import p_text
from .patients import levels_of

EVENTS_PER_TERM = 10  # With fewer, ratios are called rough.
REDUNDANT = "none: redundant"


class Fit(NamedTuple):
    """A row for each term, with its `ratio` as text and its p-values; and what to say of them."""

    table: pd.DataFrame
    remark: str = ""


@dataclass(frozen=True)
class _Logistic:
    """Logistic regression. Here and in `_Cox`, `rows` is a mask of the rows that are used."""

    y: np.ndarray
    patients: np.ndarray

    def n_events(self, rows: np.ndarray) -> int:
        return int(np.bincount(self.y[rows], minlength=2).min())

    def events_in_words(self, rows: np.ndarray) -> str:
        return f"{self.n_events(rows)} in the smaller class"

    def fit(self, terms: pd.DataFrame, rows: np.ndarray) -> Fit:
        from statsmodels.api import Logit

        patients = self.patients[rows]
        covariance = {}
        if len(set(patients)) < len(patients):
            covariance = {"cov_type": "cluster", "cov_kwds": {"groups": patients}}
        with warnings.catch_warnings(action="ignore"):  # Separation is told in the table.
            fit = Logit(self.y[rows], _with_intercept(terms)).fit(disp=0, **covariance)
            is_finite = fit.normalized_cov_params.to_numpy().diagonal() < SEPARATED**2
            errors = fit.bse.where(is_finite, np.inf)
        return Fit(_wald_table(fit.params[terms.columns], errors[terms.columns]))


@dataclass(frozen=True)
class _Cox:
    """Cox regression of one cause, on all of the follow-up."""

    time: np.ndarray
    happened: np.ndarray
    patients: np.ndarray

    def n_events(self, rows: np.ndarray) -> int:
        return int(self.happened[rows].sum())

    def events_in_words(self, rows: np.ndarray) -> str:
        return counted(self.n_events(rows), "event")

    def fit(self, terms: pd.DataFrame, rows: np.ndarray) -> Fit:
        X = terms.to_numpy()
        fit = cox_regression(X, self.time[rows], self.happened[rows], self.patients[rows])
        slopes = pd.Series(fit.slopes, terms.columns)
        table = _wald_table(slopes, pd.Series(fit.errors, terms.columns))
        p_of_each = pd.Series(fit.p_proportional, terms.columns)
        remark = _on_proportional_hazards(p_of_each, fit.p_all_proportional)
        return Fit(table.assign(p_proportional_hazards=p_of_each), remark)


def _on_proportional_hazards(p_of_each: pd.Series, p_of_all: float) -> str:
    if np.isnan(p_of_all):
        return "Whether the hazards are proportional could not be tested."
    test = f"{p_text(p_of_all)} for all terms at once, by Schoenfeld residuals"
    if p_of_all >= ALPHA:
        return f"The data do not contradict proportional hazards ({test})."
    return (
        f"The hazards are not proportional ({test}), most clearly for "
        f"{quoted(p_of_each.idxmin())}. Read such a ratio as an average over the follow-up."
    )


def _terms(X: pd.DataFrame) -> pd.DataFrame:
    """Each level against the commonest, and each number in steps of about its spread."""
    terms = {}
    for name, x in X.items():
        if x.nunique() < 2:
            continue
        if x.dtype == "category":
            levels = levels_of(x)
            reference = max(levels, key=lambda level: levels[level].sum())
            del levels[reference]
            for level, rows in levels.items():
                terms[f"{name}: {level} against {reference}"] = rows
        else:
            step = _step(x)
            terms[f"{name}, per {plain_number(step)}"] = (x - x.mean()) / step
    return pd.DataFrame(terms, X.index, dtype=float)


def _step(x: pd.Series) -> float:
    """The gap between two values, or else the power of ten nearest to the standard deviation."""
    if x.nunique() == 2:
        return x.max() - x.min()
    return 10.0 ** np.round(np.log10(x.std()))


def _with_intercept(terms: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([pd.Series(1.0, terms.index, name="intercept"), terms], axis=1)


def _independent(terms: pd.DataFrame) -> list[str]:
    """The terms that do not follow from those before them, as a total does from its items."""
    kept: list[str] = []
    for term in terms:
        design = _with_intercept(terms[[*kept, term]])
        if np.linalg.matrix_rank(design) == design.shape[1]:
            kept.append(term)
    return kept


def _ratio_text(ratio: float) -> str:
    """Two decimals, or two significant digits where those would be too few or too many."""
    if ratio < 0.1 or 100 < ratio < 1e15:
        return plain_number(ratio, 2)
    return f"{ratio:.2f}"


def _wald_table(slopes: pd.Series, errors: pd.Series) -> pd.DataFrame:
    """Each term's `ratio` with its 95% interval, as text, and its `p`."""
    margins = norm.isf(ALPHA / 2) * errors
    with np.errstate(over="ignore"):
        ratios, lows, highs = np.exp(slopes), np.exp(slopes - margins), np.exp(slopes + margins)
    texts = []
    for low, high, ratio in zip(lows, highs, ratios, strict=True):
        texts.append(interval_text(low, high, _ratio_text, ratio))
    table = pd.DataFrame({"ratio": texts, "p": 2 * norm.sf(abs(slopes / errors))}, slopes.index)
    return table.where(np.isfinite(errors), axis=0).fillna({"ratio": "none: separation"})


def _ratios(X: pd.DataFrame, regression: _Logistic | _Cox) -> Fit:
    """One regression on the rows that have all these columns; empty if it cannot be fitted."""
    no_fit = Fit(pd.DataFrame(columns=["ratio", "p"]))
    complete = X.notna().all(axis=1).to_numpy()
    terms = _terms(X)[complete]
    terms = terms.loc[:, terms.nunique() > 1]
    if not 0 < terms.shape[1] < regression.n_events(complete):
        return no_fit
    try:
        table, remark = regression.fit(terms[_independent(terms)], complete)
    except np.linalg.LinAlgError:
        return no_fit
    return Fit(table.reindex(terms.columns).fillna({"ratio": REDUNDANT}), remark)


def _alone_and_adjusted(X: pd.DataFrame, regression: _Logistic | _Cox) -> tuple[pd.DataFrame, str]:
    alone = [_ratios(X[[name]], regression).table["ratio"] for name in X]
    table = pd.DataFrame({"unadjusted": pd.concat(alone) if alone else []}).rename_axis("term")
    together, on_the_fit = _ratios(X, regression)
    complete = X.notna().all(axis=1).to_numpy()
    events = regression.events_in_words(complete)
    if together["p"].isna().all():
        return table, (
            f"None are adjusted: {counted(len(table), 'term')} cannot be told apart on the "
            f"complete rows, with {events}."
        )

    sentences = [f"The adjusted ones are from one model of the {complete.sum()} complete rows."]
    redundant = list(together.index[together["ratio"] == REDUNDANT])
    if redundant:
        sentences.append(
            "It leaves out each term that is redundant, since it follows exactly from those above "
            f"it: {in_words([quoted(term) for term in redundant])}."
        )
    n_terms = len(together) - len(redundant)
    if regression.n_events(complete) < EVENTS_PER_TERM * n_terms:
        sentences.append(f"With {events} for {n_terms} terms, they are rough.")
    if on_the_fit:
        sentences.append(on_the_fit)
    return table.join(together.rename(columns={"ratio": "adjusted"})), " ".join(sentences)


def odds_ratios(study: Study) -> tuple[pd.DataFrame, str]:
    """Each predictor's odds ratio alone, and adjusted for all the others.

    Returns
    -------
    table : DataFrame
        A row for each term. `unadjusted` and `adjusted` are text, with 95% intervals, and `p` is
        for the adjusted ratio. The last two are left out if one model cannot hold all the terms.
        Intervals and p-values allow for several rows of a patient.
    remark : str
        What a reader should know of the table.
    """
    table, remark = _alone_and_adjusted(study.X, _Logistic(study.y, study.groups))
    origin = "Odds ratios are from unpenalised logistic regression, and say nothing of causes."
    return table, f"{origin} {remark}"


def hazard_ratios(
    X: pd.DataFrame, follow_up: FollowUp, patients: np.ndarray, cause: int = EVENT
) -> tuple[pd.DataFrame, str]:
    """As `odds_ratios`, for the hazard of one cause, with `p_proportional_hazards` beside `p`."""
    regression = _Cox(follow_up.time, follow_up.cause == cause, patients)
    return _alone_and_adjusted(X, regression)
