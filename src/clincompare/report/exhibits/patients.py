"""Who was studied: the flow of rows, a baseline table, and odds ratios."""

import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..._text import counted, digits_for, in_words, plain_number, quoted
from ...data.study import Study
from .small_cells import POOLED, is_few, printable  # noqa: F401 (released here)

SEPARATED = 100  # A standard error of log odds that only a term on its way to infinity has.
REDUNDANT = "none: redundant"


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


def levels_of(x: pd.Series) -> dict[str, pd.Series]:
    """The rows of each level or value that occurs, by its name, in the column's own order."""
    levels = {}
    for level in x.dropna().drop_duplicates().sort_values():
        name = level if isinstance(level, str) else plain_number(level, digits=10)
        levels[name] = x == level
    return levels


def _share(rows: pd.Series, among: pd.Series) -> str:
    n = (rows & among).sum()
    return f"{n} ({n / max(among.sum(), 1):.0%})"


def _quartiles(x: pd.Series, among: pd.Series, patients: np.ndarray) -> str:
    if is_few(patients, among):  # They would be those patients' own values.
        return "–"
    quartiles = x[among].quantile([0.5, 0.25, 0.75])
    return "{} ({} to {})".format(*(plain_number(q, digits_for(x)) for q in quartiles))


def _summaries(name: str, x: pd.Series, study: Study) -> Iterator[list[str]]:
    """The column's rows of the baseline table: a label, and a cell for each class."""
    classes = [x.notna() & (study.y == 1), x.notna() & (study.y == 0)]
    if x.dtype != "category" and x.nunique() > 2:
        yield [name, *(_quartiles(x, among, study.groups) for among in classes)]
        return
    levels = list(levels_of(x).items())
    for level, rows in levels if x.dtype == "category" else levels[-1:]:
        yield [f"{name}: {level}", *(_share(rows, among) for among in classes)]


def baseline_table(study: Study) -> pd.DataFrame:
    """Medians with quartiles, and counts with shares, by outcome."""
    sizes = {study.positive: study.y.sum(), study.negative: (1 - study.y).sum()}
    headings = [f"{quoted(label)} (n = {n})" for label, n in sizes.items()]
    rows = []
    for name, x in study.X.items():
        for cells in _summaries(str(name), x, study):
            rows.append([*cells, x.isna().sum()])
    return pd.DataFrame(rows, columns=["predictor", *headings, "missing"])


def _terms(X: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    for name, x in X.items():
        if x.nunique() < 2:
            continue
        if x.dtype == "category":
            levels = levels_of(x)
            reference = max(levels, key=lambda level: levels[level].sum())
            del levels[reference]
            for level, rows in levels.items():
                yield f"{name}: {level} against {reference}", rows
        else:
            few = x.nunique() <= 2
            step = x.max() - x.min() if few else 10.0 ** np.round(np.log10(x.std()))
            yield f"{name}, per {plain_number(step)}", (x - x.mean()) / step


def _redundant(design: pd.DataFrame) -> list[str]:
    """The terms that follow from those before them, as a total does from its items."""
    kept: list[str] = []
    for term in design:
        if np.linalg.matrix_rank(design[[*kept, term]]) > len(kept):
            kept.append(term)
    return [term for term in design if term not in kept]


def _ratios(study: Study, columns: list[str]) -> pd.DataFrame:
    """A logistic regression on the rows that have these columns; empty if it cannot be fitted."""
    from statsmodels.api import Logit

    known = study.X[columns].notna().all(axis=1).to_numpy()
    y, groups = study.y[known], study.groups[known]
    terms = pd.DataFrame(dict(_terms(study.X[columns])), study.X.index, dtype=float)[known]
    terms, none = terms.loc[:, terms.nunique() > 1], pd.DataFrame(columns=["ratio", "p"])
    if np.bincount(y, minlength=2).min() <= terms.shape[1]:
        return none
    design = terms.copy()
    design.insert(0, "intercept", 1.0)
    design = design.drop(columns=_redundant(design))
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
    return pd.DataFrame(table).reindex(terms.columns).fillna({"ratio": REDUNDANT})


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
    redundant = list(together.index[together["ratio"] == REDUNDANT])
    if redundant:
        text += (
            " It leaves out each term that is redundant, since it follows exactly from those above "
            f"it: {in_words([quoted(term) for term in redundant])}."
        )
    if fewest < 10 * (n_terms := len(together) - len(redundant)):
        text += f" With {fewest} in the smaller class for {n_terms} terms, they are rough."
    return table.assign(adjusted=together["ratio"], p=together["p"].astype(float)), text
