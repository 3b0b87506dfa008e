"""Odds ratios and hazard ratios: each predictor alone, and adjusted for all the others."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import t

from ..._text import counted, in_words, plain_number, quoted
from ...data.follow_up import EVENT
from ...data.labels import Label, label_of
from ...data.study import Study
from ...design.multiple_imputation import Imputations, impute
from ...evaluation.decisions import ALPHA
from ...reporting.intervals import interval_text
from ...reporting.wording import p_text
from ..own_words import with_unit
from .patients import levels_of
from .ratio_fits import LogRatios, Regression, on_complete_rows, pooled, regression_for

EVENTS_PER_TERM = 10  # With fewer, ratios are called rough.
WIDEST_FACTOR = 1e6  # Only a term that all but separates has limits further from its ratio.
REDUNDANT = "none: redundant"
COMPLETE = "complete rows only"
ORIGIN_OF_ODDS = (
    "Odds ratios are from unpenalised logistic regression, and describe associations rather than "
    "causal effects."
)
TermsOf = Callable[[pd.DataFrame], pd.DataFrame]


class Ratios(NamedTuple):
    """A table of ratios as text, and what a reader should know of it."""

    table: pd.DataFrame
    remark: str


class _Term(NamedTuple):
    """A column's level against its reference, or its numbers in steps of some size."""

    name: str
    column: Any
    level: Any = None
    step: float = 1.0

    def values(self, X: pd.DataFrame) -> pd.Series:
        x = X[self.column]
        return x / self.step if self.level is None else (x == self.level).where(x.notna())


def _terms_of_column(name: Any, x: pd.Series, label: Label) -> Iterator[_Term]:
    """Each level against the reference, or a number in steps of about its spread.

    Unless the label names one, the reference is the commonest level, or the lower of two numbers.
    """
    if x.dtype != "category" and x.nunique() > 2:
        step = 10.0 ** np.round(np.log10(x.std()))
        yield _Term(f"{name}, per {with_unit(plain_number(step), label.unit)}", name, step=step)
        return
    levels = levels_of(x, label)
    reference = label.reference_in_words
    if reference not in levels:
        by_size = sorted(levels, key=lambda level: -levels[level].sum())
        reference = by_size[0] if x.dtype == "category" else next(iter(levels))
    for level, rows in levels.items():
        if level != reference:
            yield _Term(f"{name}: {level} against {reference}", name, x[rows].iloc[0])


def _values(terms: list[_Term], X: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({term.name: term.values(X) for term in terms}, X.index, dtype=float)


def _ratio_text(ratio: float) -> str:
    """Two decimals, or two significant digits where those would be too few or too many."""
    if ratio < 0.1 or 100 < ratio < 1e15:
        return plain_number(ratio, 2)
    return f"{ratio:.2f}"


def _wald_table(fit: LogRatios | None) -> pd.DataFrame:
    """Each `ratio` with its 95% interval, as text, its `p`, and any test of its hazards."""
    if fit is None:
        return pd.DataFrame(columns=["ratio", "p"])
    rows = []
    for estimate, error, df in fit.table[["estimate", "error", "df"]].to_numpy():
        margin = t.isf(ALPHA / 2, df) * error
        if not margin < np.log(WIDEST_FACTOR):
            rows.append((REDUNDANT if np.isnan(error) else "none: separation", np.nan))
            continue
        with np.errstate(over="ignore"):
            low, high, ratio = np.exp([estimate - margin, estimate + margin, estimate])
        p = 2 * t.sf(abs(estimate / error), df)
        rows.append((interval_text(low, high, _ratio_text, ratio), p))
    table = pd.DataFrame(rows, fit.table.index, ["ratio", "p"])
    return table.join(fit.table.filter(["p_proportional_hazards"]).dropna(axis=1, how="all"))


def adjusted(
    terms_of: TermsOf,
    imputations: Imputations,
    regression: Regression,
    contrasts: pd.DataFrame | None = None,
    subject: str = "The adjusted ratios",
) -> Ratios:
    """The ratios of one regression: pooled if the table has gaps, beside the complete rows' own.

    Parameters
    ----------
    terms_of : function
        From the table, or a completed copy of it, to a column for each term.
    imputations : Imputations
    regression, contrasts
        As in `on_complete_rows`.
    subject : str
        What the remark calls these ratios.
    """
    terms = terms_of(imputations.X)
    complete = on_complete_rows(terms, regression, contrasts)
    imputed = pooled(map(terms_of, imputations), regression, contrasts)
    main = imputed or complete
    is_complete = terms.notna().all(axis=1).to_numpy()
    if main is None or not np.isfinite(main.table["error"]).any():
        events = regression.events_in_words(np.ones(len(terms), bool))
        many = counted(terms.shape[1], "term")
        return Ratios(
            pd.DataFrame(),
            f"No adjusted ratios are given, because a model with {many} cannot be estimated "
            f"from {events}.",
        )

    table = _wald_table(main).rename(columns={"ratio": "adjusted"})
    rows = f"all {len(terms)}" if is_complete.all() else f"the {is_complete.sum()} complete"
    sentences = [f"{subject} are from one model of {rows} rows."]
    if imputed:
        sentences = [f"{subject} {_on_imputing(imputations, is_complete, complete is not None)}"]
        if complete:
            table[COMPLETE] = _wald_table(complete)["ratio"]
    redundant = list(table.index[table["adjusted"] == REDUNDANT])
    if redundant:
        sentences.append(
            "The model leaves out each term that is redundant, being a linear combination of the "
            f"terms above it: {in_words([quoted(term) for term in redundant])}."
        )
    n_terms = terms.shape[1] - len(redundant)
    if regression.n_events(main.rows) < EVENTS_PER_TERM * n_terms:
        events = regression.events_in_words(main.rows)
        sentences.append(
            f"With only {events} for {counted(n_terms, 'term')}, the estimates are imprecise."
        )
    if "p_proportional_hazards" in main.table:
        sentences.append(_on_proportional_hazards(main))
    return Ratios(table, " ".join(sentences))


def _on_imputing(imputations: Imputations, is_complete: np.ndarray, has_rival: bool) -> str:
    text = (
        f"are from one model of all {len(is_complete)} rows, pooled over {len(imputations)} "
        "imputations of the missing values."
    )
    if has_rival:
        return (
            f"{text} The last column gives the same model fitted to the {is_complete.sum()} "
            "complete rows."
        )
    if not is_complete.any():
        return f"{text} No row is complete, so there is no complete-case analysis."
    few = counted(is_complete.sum(), "complete row")
    return f"{text} A complete-case analysis was not possible with only {few}."


def _on_proportional_hazards(fit: LogRatios) -> str:
    if np.isnan(fit.p_all_proportional):
        return "Whether the hazards are proportional could not be tested."
    test = f"{p_text(fit.p_all_proportional)} for all terms at once, by Schoenfeld residuals"
    if fit.p_all_proportional >= ALPHA:
        return f"The data do not contradict proportional hazards ({test})."
    p_of_each = fit.table["p_proportional_hazards"].dropna()
    worst = f", most clearly for {quoted(p_of_each.idxmin())}" if len(p_of_each) else ""
    return (
        f"The hazards are not proportional ({test}){worst}. Read such a ratio as an average over "
        "the follow-up."
    )


def _alone_and_adjusted(
    study: Study, regression: Regression, imputations: Imputations | None
) -> Ratios:
    terms = []
    alone = []
    for name, x in study.X.items():
        if x.nunique() > 1:
            own = list(_terms_of_column(name, x, label_of(study.labels, name)))
            alone.append(_wald_table(on_complete_rows(_values(own, study.X), regression))["ratio"])
            terms += own
    table = pd.DataFrame({"unadjusted": pd.concat(alone) if alone else []}).rename_axis("term")
    imputations = impute(study) if imputations is None else imputations
    together, remark = adjusted(partial(_values, terms), imputations, regression)
    if len(imputations):
        remark += " Each unadjusted ratio is from the rows in which its predictor was recorded."
    return Ratios(table.join(together), remark)


def odds_ratios(study: Study, imputations: Imputations | None = None) -> Ratios:
    """Each predictor's odds ratio alone, and adjusted for all the others.

    Parameters
    ----------
    study : Study
    imputations : Imputations, optional
        Those of the study's gaps. By default they are made here, with seed 0.

    Returns
    -------
    table : DataFrame
        A row for each term. `unadjusted` and `adjusted` are text, with 95% intervals, and `p` is
        for the adjusted ratio. The last two are left out if one model cannot hold all the terms.
        With gaps, the adjusted ratio is pooled, and that of the complete rows comes last.
        Intervals and p-values allow for several rows of a patient.
    remark : str
        What is particular to this table. `ORIGIN_OF_ODDS` has what holds for every one.
    """
    return _alone_and_adjusted(study, regression_for(study), imputations)


def hazard_ratios(
    study: Study, imputations: Imputations | None = None, cause: int = EVENT
) -> Ratios:
    """As `odds_ratios`, for the hazard of one cause, with `p_proportional_hazards` beside `p`."""
    return _alone_and_adjusted(study, regression_for(study, cause), imputations)
