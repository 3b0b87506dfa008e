"""Who was studied: the flow of rows, a baseline table, and odds ratios."""

import warnings
from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from .._text import counted, plain_number, quoted
from ..data.columns import SHOWN_FROM
from ..data.study import Study

POOLED = "rare levels"
SEPARATED = 100  # A standard error of log odds that only a term on its way to infinity has.


def flow(study: Study) -> pd.DataFrame:
    """From the rows of the file to the rows of each class."""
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


def printable(study: Study, private: Collection[str]) -> Study:
    """The study without its `private` columns, and with levels of few patients pooled."""
    X = study.X.drop(columns=list(private), errors="ignore")
    for name, x in X.select_dtypes("category").items():
        rare = x.map(pd.Series(study.groups).groupby(x, observed=True).nunique()).astype(float)
        X[name] = x.astype(object).mask(rare < SHOWN_FROM, POOLED).astype("category")
    return replace(study, X=X)


def _summaries(name: str, x: pd.Series, parts: list[pd.Series]) -> Iterator[tuple[str, list[str]]]:
    if x.dtype == "category" or x.nunique() <= 2:
        levels = sorted(x.dropna().unique())
        for level in levels if x.dtype == "category" else levels[-1:]:
            shown = level if isinstance(level, str) else plain_number(level)
            counts = [((part == level).sum(), max(part.count(), 1)) for part in parts]
            yield f"{name}: {shown}", [f"{n} ({n / known:.0%})" for n, known in counts]
    else:
        quartiles = [[plain_number(q, 3) for q in p.quantile([0.5, 0.25, 0.75])] for p in parts]
        yield name, ["–" if q[0] == "nan" else "{} ({} to {})".format(*q) for q in quartiles]


def baseline_table(study: Study) -> pd.DataFrame:
    """Medians with quartiles, and counts with shares, by outcome."""
    sides = [study.y == 1, study.y == 0]
    labels = zip((study.positive, study.negative), sides, strict=True)
    headings = [f"{quoted(label)} (n = {rows.sum()})" for label, rows in labels]
    rows = [
        (text, *cells, x.isna().sum())
        for name, x in study.X.items()
        for text, cells in _summaries(str(name), x, [x[side] for side in sides])
    ]
    return pd.DataFrame(rows, columns=["predictor", *headings, "missing"])


def _terms(X: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    for name, x in X.items():
        if x.nunique() < 2:
            continue
        if x.dtype == "category":
            reference, *others = x.value_counts().loc[lambda n: n > 0].index
            yield from ((f"{name}: {level} against {reference}", x == level) for level in others)
        else:
            few = x.nunique() <= 2
            step = x.max() - x.min() if few else 10.0 ** np.round(np.log10(x.std()))
            yield f"{name}, per {plain_number(step)}", (x - x.mean()) / step


def _ratios(study: Study, columns: list[str]) -> pd.DataFrame:
    """A logistic regression on the rows that have these columns; empty if it cannot be fitted."""
    from statsmodels.api import Logit

    known = study.X[columns].notna().all(axis=1).to_numpy()
    y, groups = study.y[known], study.groups[known]
    design = pd.DataFrame(dict(_terms(study.X[columns])), study.X.index, dtype=float)[known]
    design = design.loc[:, design.nunique() > 1].assign(intercept=1.0)
    n_terms, none = design.shape[1], pd.DataFrame(columns=["ratio", "p"])
    if np.bincount(y, minlength=2).min() < n_terms or np.linalg.matrix_rank(design) < n_terms:
        return none
    clustered = {"cov_type": "cluster", "cov_kwds": {"groups": groups}}
    with warnings.catch_warnings(action="ignore"):  # Separation is told in the table.
        try:
            fit = Logit(y, design).fit(disp=0, **(clustered if len(set(groups)) < len(y) else {}))
        except np.linalg.LinAlgError:
            return none
        ratios = np.exp(pd.concat([fit.params, fit.conf_int()], axis=1)).map(_rounded)
    finite = fit.normalized_cov_params.to_numpy().diagonal() < SEPARATED**2
    text = ratios.apply(lambda row: "{} ({} to {})".format(*row), axis=1)
    table = {"ratio": text.where(finite, "none: separation"), "p": fit.pvalues.where(finite)}
    return pd.DataFrame(table)[:-1]


def _rounded(ratio: float) -> str:
    return plain_number(ratio, 2) if ratio < 0.1 or 100 < ratio < 1e15 else f"{ratio:.2f}"


def odds_ratios(study: Study) -> tuple[pd.DataFrame, str]:
    """Each predictor's odds ratio alone, and adjusted for all the others; and what to say of it."""
    alone = [_ratios(study, [name])["ratio"] for name in study.X]
    table = pd.DataFrame({"unadjusted": pd.concat(alone) if alone else []}).rename_axis("term")
    together, complete = _ratios(study, list(study.X)), study.X.notna().all(axis=1)
    fewest = np.bincount(study.y[complete], minlength=2).min()
    text = "Odds ratios are from unpenalised logistic regression, and say nothing of causes. "
    if together["p"].isna().all():
        return table, (
            f"{text}None are adjusted: {counted(len(table), 'term')} cannot be told apart on the "
            f"complete rows, whose smaller class has {fewest}."
        )
    text += f"The adjusted ones are from one model of the {complete.sum()} complete rows."
    if fewest < 10 * len(together):
        text += f" With {fewest} in the smaller class for {len(together)} terms, they are rough."
    return table.assign(adjusted=together["ratio"], p=together["p"].astype(float)), text
