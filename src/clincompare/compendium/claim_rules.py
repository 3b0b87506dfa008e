"""Verdicts on the papers' claims, by the rules fixed in `data/published/claims.csv`.

A partial run earns only the verdicts that rest on a significant test. With fewer methods or
resamples than the paper's, any other is inconclusive, and a column `limit` says what was lacking.
"""

import re
from collections.abc import Callable, Iterator
from itertools import product
from math import comb
from typing import NamedTuple

import pandas as pd
from scipy.stats import spearmanr

from .._text import in_words
from ..data.cohorts import published
from ..evaluation import stats
from ..reporting.names import label
from ..studies.glaucoma_bootstrap.exhibits import points

VERDICTS = ["supported", "inconclusive", "contradicted"]
A5_METHODS = ["bundling_ld", "bundling_all", "svm", "pda"]
M5_GROUPS = (["svm", "mlp", "logistic", "random_forest"], ["lda", "qda", "cart"])
M6_GROUPS = (["lda", "cart", "quest", "random_forest"], ["logistic", "mlp", "rbf", "chaid"])
ADLER_SAMPLES, MAROCO_FOLDS, MAROCO_METHODS = 100, 5, 10


class Row(NamedTuple):
    """One claim's verdict, for one method or for all."""

    claim: str
    method: str
    obtained: str
    verdict: str
    significant: bool = False  # The verdict rests on a test that rejected.
    limit: str = ""


def _untested(claim: str, method: str = "") -> Row:
    return Row(
        claim, method, "needs methods that have no result", "inconclusive", limit="not tested"
    )


def judged(supported: bool, contradicted: bool) -> str:
    """The verdict, from a rule's two conditions."""
    return "supported" if supported else "contradicted" if contradicted else "inconclusive"


def p_text(p: float) -> str:
    """A p-value as it stands in a sentence."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def rules(paper: str) -> pd.DataFrame:
    """The claims of "adler", "maroco" or "many_tables", and what supports or contradicts each."""
    table = published("claims").rename(columns={"id": "claim", "claim": "published"})
    return table[table.pop("paper") == paper].reset_index(drop=True)


def for_readers(text: str) -> str:
    """A claim or a rule with names in place of keys. The file's own words stay as first fixed."""
    text = text.replace(f"({', '.join(A5_METHODS)})", f"[{'; '.join(map(label, A5_METHODS))}]")
    text = text.replace("two highest err_oob", "two highest out-of-bag errors")
    text = text.replace("err_oob", "out-of-bag error").replace("of Table", "of the paper's Table")
    return re.sub(r"p >= ([\d.]*\d)", r"p of \1 or more", text)


def in_brief(verdicts: pd.DataFrame) -> pd.Series:
    """One phrase for each claim, however many methods it is judged for."""

    def phrase(rows: pd.DataFrame) -> str:
        rows = rows.reindex(columns=["method", "verdict", "limit"], fill_value="").fillna("")
        rows = rows.sort_values("verdict", key=lambda v: v.map(VERDICTS.index), kind="stable")
        words = rows["verdict"] + rows["limit"].map(lambda limit: f" ({limit})" if limit else "")
        named = rows["method"].map(label).groupby(words, sort=False).agg(list)
        if len(named) == 1:
            return named.index[0]
        return "; ".join(
            f"{word} for {in_words(names) if len(names) <= 2 else f'{len(names)} of {len(rows)}'}"
            for word, names in named.items()
        )

    return verdicts.groupby(["claim", "published"]).apply(phrase).rename("verdict")


def _table(paper: str, rows: Iterator[Row], n_resamples: int, needed: int) -> pd.DataFrame:
    def earned(row: Row) -> Row:
        if n_resamples >= needed or row.significant or row.limit == "not tested":
            return row
        limit = f"too few {'samples' if paper == 'adler' else 'folds'}: {n_resamples} of {needed}"
        return row._replace(verdict="inconclusive", limit=limit)

    claims, found = rules(paper)[["claim", "published"]], [earned(row) for row in rows]
    found += map(_untested, set(claims["claim"]) - {row.claim for row in found})
    table = claims.merge(pd.DataFrame(found, dtype=object)).drop(columns="significant")
    return table if table["limit"].any() else table.drop(columns="limit")


def _friedman_row(
    claim: str, scores: pd.DataFrame, n_methods: int, verdict: Callable[[float], str]
) -> Row:
    """Some methods can show that all are not alike, but not that all are."""
    p = stats.friedman(scores).pvalue
    row = Row(claim, "", f"Friedman {p_text(p)}", verdict(p), significant=p < 0.05)
    if scores.shape[1] >= n_methods:
        return row
    row = row._replace(limit=f"{scores.shape[1]} of {n_methods} methods")
    return row if row.significant else row._replace(verdict="inconclusive")


def adler_verdicts(err_oob: pd.Series, errors: pd.DataFrame) -> pd.DataFrame:
    """Claims A1 to A9, from each method's out-of-bag error and its error on each sample."""
    errors = stats.mostly_scored(errors)
    return _table("adler", _adler_rows(err_oob[errors.columns], errors), len(errors), ADLER_SAMPLES)


def _adler_rows(err_oob: pd.Series, errors: pd.DataFrame) -> Iterator[Row]:
    paper, methods = published("adler_table3").set_index("method")["err_oob"], list(err_oob.index)
    for method, error in err_oob.items():
        gap = round(abs(error - paper[method]), 12)
        text = f"{error:.1%} against {paper[method]:.1%}"
        yield Row("A1", method, text, judged(gap <= 0.015, gap > 0.03))
    yield from (_untested("A1", method) for method in paper.index.drop(methods))
    if len(methods) < 2:
        return
    yield _friedman_row("A3", errors, len(paper), lambda p: judged(p < 0.001, p >= 0.05))

    plain = stats.pairwise_wilcoxon(errors)
    adjusted = (plain * comb(len(paper), 2)).clip(upper=1)

    def beats(a: str, b: str) -> bool:
        return err_oob[a] < err_oob[b] and adjusted.loc[a, b] < 0.05

    def versus(a: str, b: str) -> str:
        return f"{points(err_oob[a] - err_oob[b])} points, adjusted {p_text(adjusted.loc[a, b])}"

    forest = "random_forest"
    for m in [*methods, *paper.index.drop(methods)]:
        claim = "A5" if m in A5_METHODS else "A8"
        if m == forest:
            continue
        if not {m, forest} <= set(methods):
            yield _untested(claim, m)
        elif claim == "A5":
            verdict = judged(adjusted.loc[m, forest] >= 0.05, beats(forest, m))
            yield Row(claim, m, versus(m, forest), verdict, beats(forest, m))
        else:
            refuted = err_oob[forest] >= err_oob[m] or plain.loc[m, forest] >= 0.05
            verdict = judged(beats(forest, m), refuted)
            yield Row(claim, m, versus(m, forest), verdict, adjusted.loc[m, forest] < 0.05)
    if {"lda", "slda", "pda"} <= set(methods):
        text = f"sLDA {versus('slda', 'lda')}; PDA {versus('pda', 'lda')}"
        improve = beats("slda", "lda") and beats("pda", "lda")
        verdict = judged(improve, err_oob[["slda", "pda"]].max() > err_oob["lda"])
        yield Row("A7", "", text, verdict, improve or beats("lda", "slda") or beats("lda", "pda"))
    if len(methods) < len(paper):
        return
    rho = spearmanr(err_oob, paper[methods]).statistic
    yield Row("A2", "", f"Spearman correlation {rho:.2f}", judged(rho >= 0.9, rho < 0.7))
    best = err_oob.idxmin()
    text = f"{label(forest)} {err_oob[forest]:.1%}; lowest: {label(best)} {err_oob[best]:.1%}"
    outdone = any(beats(method, forest) for method in methods)
    yield Row("A4", "", text, judged(err_oob[forest] == err_oob[best], outdone), outdone)
    from_worst = err_oob.rank(ascending=False, method="min")[["lda", "mda"]].astype(int)
    text = f"places from the bottom: LDA {from_worst['lda']}, MDA {from_worst['mda']}"
    yield Row("A6", "", text, judged(from_worst.max() <= 2, from_worst.max() > 4))
    n_worse = sum(beats(m, w) for m in methods if m not in from_worst for w in from_worst.index)
    verdict = judged(n_worse == 32, n_worse < 24)
    yield Row("A9", "", f"{n_worse} of 32 pairs", verdict, n_worse == 32)


def maroco_verdicts(
    accuracy: pd.DataFrame,
    specificity: pd.DataFrame,
    sensitivity: pd.DataFrame,
    n_methods: int = MAROCO_METHODS,
) -> pd.DataFrame:
    """Claims M1 to M7, from each method's scores on each fold.

    `n_methods` is how many methods M1 to M3 are taken to be about.
    """
    rows = _maroco_rows(n_methods, *map(stats.mostly_scored, (accuracy, specificity, sensitivity)))
    return _table("maroco", rows, len(accuracy), MAROCO_FOLDS)


def _maroco_rows(
    n_methods: int, accuracy: pd.DataFrame, specificity: pd.DataFrame, sensitivity: pd.DataFrame
) -> Iterator[Row]:
    if accuracy.shape[1] < 2:
        return
    yield _friedman_row("M1", accuracy, n_methods, lambda p: judged(p >= 0.05, p < 0.05))
    for claim, scores in (("M2", specificity), ("M3", sensitivity)):
        yield _friedman_row(claim, scores, n_methods, lambda p: judged(p < 0.05, p >= 0.2))
    for claim, scores, groups, few in (
        ("M5", specificity, M5_GROUPS, 6),
        ("M6", sensitivity, M6_GROUPS, 8),
    ):
        n, n_pairs = pairs_in_order(scores, groups)
        if n_pairs == len(groups[0]) * len(groups[1]):
            text = f"{n} of {n_pairs} pairs in that order"
            yield Row(claim, "", text, judged(n == n_pairs, n <= few))
    if accuracy.shape[1] < MAROCO_METHODS:  # The other two are places among all ten.
        return
    median, place = median_and_place(sensitivity, "svm", from_top=False)
    text = f"median {median:.2f}, place {place} from the bottom"
    yield Row("M4", "", text, judged(place == 1, place > 4))
    for method in ("lda", "random_forest"):
        median, place = median_and_place((sensitivity + specificity) / 2, method)
        text = f"median {median:.2f}, place {place} of 10"
        yield Row("M7", method, text, judged(place <= 3, place > 5))


def pairs_in_order(scores: pd.DataFrame, groups: tuple[list[str], list[str]]) -> tuple[int, int]:
    """How many pairs have the first group's median above the second's, of those that were run."""
    medians = scores.median().round(12).dropna()
    above = [medians[a] > medians[b] for a, b in product(*groups) if {a, b} <= {*medians.index}]
    return sum(above), len(above)


def median_and_place(scores: pd.DataFrame, method: str, from_top: bool = True) -> tuple[float, int]:
    """A method's median score, and its place among the medians. Ties share the better place."""
    medians = scores.median().round(12)
    return medians[method], int(medians.rank(ascending=not from_top, method="min")[method])
