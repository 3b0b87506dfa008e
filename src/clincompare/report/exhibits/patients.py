"""Who was studied: the flow of rows, a baseline table, and odds ratios.

These describe the rows of the table, so each row counts once, whatever its weight.
"""

import warnings
from functools import partial

import numpy as np
import pandas as pd

from ..._text import counted, digits_for, in_words, plain_number, quoted
from ...data.study import Study
from ...reporting.intervals import interval_text
from .small_cells import is_few

SEPARATED = 100  # A standard error of log odds that only a term on its way to infinity has.
EVENTS_PER_TERM = 10  # With fewer in the smaller class, odds ratios are called rough.
REDUNDANT = "none: redundant"


def flow(study: Study) -> pd.DataFrame:
    """The `number` of rows at each step, from the file to each class."""
    steps = {
        "Rows in the file": len(study.y) + study.n_without_outcome,
        "Left out, having no outcome": study.n_without_outcome,
        "Rows analysed": len(study.y),
        "Patients they belong to": study.groups.max() + 1,
        f"Rows that are {quoted(study.positive)}": study.y.sum(),
        f"Rows that are {quoted(study.negative)}": (1 - study.y).sum(),
        "Rows with a missing predictor, which were kept": study.X.isna().any(axis=1).sum(),
    }
    return pd.Series(steps, name="number").rename_axis("step").to_frame()


def levels_of(x: pd.Series) -> dict[str, pd.Series]:
    """A mask of rows for each level or value that occurs, by its name, in the column's order."""
    levels = {}
    for level in x.dropna().drop_duplicates().sort_values():
        name = level if isinstance(level, str) else plain_number(level, digits=10)
        levels[name] = x == level
    return levels


def _count_and_share(rows: pd.Series, among: pd.Series) -> str:
    n = (rows & among).sum()
    return f"{n} ({n / max(among.sum(), 1):.0%})"


def _median_and_quartiles(x: pd.Series, among: pd.Series, patients: np.ndarray) -> str:
    if is_few(patients, among):  # They would be those patients' own values.
        return "–"
    lower, median, upper = x[among].quantile([0.25, 0.5, 0.75])
    return interval_text(lower, upper, partial(plain_number, digits=digits_for(x)), median)


def _summaries(name: str, x: pd.Series, study: Study) -> list[list[str]]:
    """The column's rows of the baseline table: a label, and a cell for each class."""
    cases = x.notna() & (study.y == 1)
    others = x.notna() & (study.y == 0)
    is_category = x.dtype == "category"
    if not is_category and x.nunique() > 2:
        of_cases = _median_and_quartiles(x, cases, study.groups)
        of_others = _median_and_quartiles(x, others, study.groups)
        return [[name, of_cases, of_others]]

    summaries = []
    for level, rows in levels_of(x).items():
        of_cases = _count_and_share(rows, cases)
        of_others = _count_and_share(rows, others)
        summaries.append([f"{name}: {level}", of_cases, of_others])
    # Of a number with two values, such as 0 and 1, the higher says it all.
    return summaries if is_category else summaries[-1:]


def baseline_table(study: Study) -> pd.DataFrame:
    """Medians with quartiles, and counts with shares, by outcome.

    Pass the study through `small_cells.printable` first, if the table is for others to read.

    Returns
    -------
    DataFrame
        A row for each number and for each level of a category. The columns are `predictor`, one of
        text for each class, and the number `missing`.
    """
    rows = []
    for name, x in study.X.items():
        for cells in _summaries(str(name), x, study):
            rows.append([*cells, x.isna().sum()])
    cases = f"{quoted(study.positive)} (n = {study.y.sum()})"
    others = f"{quoted(study.negative)} (n = {(1 - study.y).sum()})"
    return pd.DataFrame(rows, columns=["predictor", cases, others, "missing"])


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


def _independent(design: pd.DataFrame) -> list[str]:
    """The terms that do not follow from those before them, as a total does from its items."""
    kept: list[str] = []
    for term in design:
        if np.linalg.matrix_rank(design[[*kept, term]]) > len(kept):
            kept.append(term)
    return kept


def _ratio_text(ratio: float) -> str:
    """Two decimals, or two significant digits where those would be too few or too many."""
    if ratio < 0.1 or 100 < ratio < 1e15:
        return plain_number(ratio, 2)
    return f"{ratio:.2f}"


def _logistic_fit(y: np.ndarray, design: pd.DataFrame, patients: np.ndarray) -> pd.DataFrame:
    """Each term's `ratio` as text, and its `p`. Both allow for several rows of a patient."""
    from statsmodels.api import Logit

    covariance = {}
    if len(set(patients)) < len(y):
        covariance = {"cov_type": "cluster", "cov_kwds": {"groups": patients}}
    with warnings.catch_warnings(action="ignore"):  # Separation is told in the table.
        fit = Logit(y, design).fit(disp=0, **covariance)
        ratios = np.exp(fit.params)
        limits = np.exp(fit.conf_int())
    is_finite = fit.normalized_cov_params.to_numpy().diagonal() < SEPARATED**2

    texts = []
    for term in design:
        low, high = limits.loc[term]
        texts.append(interval_text(low, high, _ratio_text, ratios[term]))
    text = pd.Series(texts, design.columns).where(is_finite, "none: separation")
    return pd.DataFrame({"ratio": text, "p": fit.pvalues.where(is_finite)})


def _ratios(study: Study, columns: list[str]) -> pd.DataFrame:
    """A logistic regression on the rows that have these columns; empty if it cannot be fitted."""
    no_fit = pd.DataFrame(columns=["ratio", "p"])
    complete = study.X[columns].notna().all(axis=1).to_numpy()
    y = study.y[complete]
    terms = _terms(study.X[columns])[complete]
    terms = terms.loc[:, terms.nunique() > 1]
    if np.bincount(y, minlength=2).min() <= terms.shape[1]:
        return no_fit
    design = terms.copy()
    design.insert(0, "intercept", 1.0)
    design = design[_independent(design)]
    try:
        table = _logistic_fit(y, design, study.groups[complete])
    except np.linalg.LinAlgError:
        return no_fit
    return table.reindex(terms.columns).fillna({"ratio": REDUNDANT})


def odds_ratios(study: Study) -> tuple[pd.DataFrame, str]:
    """Each predictor's odds ratio alone, and adjusted for all the others.

    Returns
    -------
    table : DataFrame
        A row for each term. `unadjusted` and `adjusted` are text, with 95% intervals, and `p` is
        for the adjusted ratio. The last two are left out if one model cannot hold all the terms.
    remark : str
        What a reader should know of the table.
    """
    alone = [_ratios(study, [name])["ratio"] for name in study.X]
    table = pd.DataFrame({"unadjusted": pd.concat(alone) if alone else []}).rename_axis("term")
    together = _ratios(study, list(study.X))
    complete = study.X.notna().all(axis=1)
    fewest = np.bincount(study.y[complete], minlength=2).min()

    remark = "Odds ratios are from unpenalised logistic regression, and say nothing of causes."
    if together["p"].isna().all():
        remark += (
            f" None are adjusted: {counted(len(table), 'term')} cannot be told apart on the "
            f"complete rows, whose smaller class has {fewest}."
        )
        return table, remark
    remark += f" The adjusted ones are from one model of the {complete.sum()} complete rows."
    redundant = list(together.index[together["ratio"] == REDUNDANT])
    if redundant:
        remark += (
            " It leaves out each term that is redundant, since it follows exactly from those above "
            f"it: {in_words([quoted(term) for term in redundant])}."
        )
    n_terms = len(together) - len(redundant)
    if fewest < EVENTS_PER_TERM * n_terms:
        remark += f" With {fewest} in the smaller class for {n_terms} terms, they are rough."
    return table.assign(adjusted=together["ratio"], p=together["p"].astype(float)), remark
