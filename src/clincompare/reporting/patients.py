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
        if x.dtype == "category":
            reference, *others = x.value_counts().loc[lambda n: n > 0].index
            yield from ((f"{name}: {level} against {reference}", x == level) for level in others)
        elif x.nunique() > 1:
            few = x.nunique() <= 2
            step = np.ptp(x) if few else 10.0 ** np.round(np.log10(x.std()))
            yield f"{name}, per {plain_number(step)}", (x - x.mean()) / step


def odds_ratios(study: Study) -> tuple[pd.DataFrame | None, str]:
    """An unpenalised logistic regression on the complete rows, or why there is none."""
    from statsmodels.api import Logit, add_constant

    complete = study.X.notna().all(axis=1).to_numpy()
    y, groups = study.y[complete], study.groups[complete]
    terms = pd.DataFrame(dict(_terms(study.X[complete])) if complete.any() else {}, dtype=float)
    none, fewest = "No odds ratios are given", np.bincount(y, minlength=2).min()
    if terms.empty or fewest < 2 * terms.shape[1]:
        need = f"{counted(terms.shape[1], 'term')} are too many for" if len(terms) else "there are"
        return None, f"{none}: {need} {fewest} complete rows in the smaller class."
    design = add_constant(terms, has_constant="add")
    if np.linalg.matrix_rank(design) < design.shape[1]:
        return None, f"{none}: some predictors are combinations of others."
    clustered = {"cov_type": "cluster", "cov_kwds": {"groups": groups}}
    try:
        with warnings.catch_warnings(action="ignore"):  # Separation is told below.
            fit = Logit(y, design).fit(disp=0, **(clustered if len(set(groups)) < len(y) else {}))
    except np.linalg.LinAlgError:
        fit = None
    if fit is None or not fit.mle_retvals["converged"]:
        return None, f"{none}: some values occur in only one class, so the ratios are infinite."
    ratios = np.exp(pd.concat([fit.params, fit.conf_int()], axis=1)).map(
        lambda r: f"{r:.2f}" if 0.1 <= r < 100 else plain_number(r, 2)
    )
    text = ratios.apply(lambda row: "{} ({} to {})".format(*row), axis=1)
    table = pd.DataFrame({"odds ratio (95% interval)": text, "p": fit.pvalues})[1:]
    return table.rename_axis("term"), (
        f"The odds ratios are from one unpenalised logistic regression of the {len(y)} complete "
        "rows, so each is adjusted for the others. They describe associations, not causes."
    )
