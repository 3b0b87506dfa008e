"""What the studies share in judging claims by the rules fixed in `data/published/claims.csv`.

A partial run earns only the verdicts that rest on a significant test. With fewer methods or
resamples than the paper's, any other is inconclusive, and a column `limit` says what was lacking.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import pandas as pd

from .._text import in_words
from ..data.cohorts import published
from ..evaluation import stats
from ..reporting.names import label
from ..reporting.wording import p_text

VERDICTS = ["supported", "inconclusive", "contradicted"]
ALPHA = 0.05
NOT_TESTED = "not tested"
# The commit that added each study's rules. None has been changed since.
FIXED_IN = {
    "adler": "77f6d63",
    "maroco": "77f6d63",
    "many_tables": "e46601e",
    "follow_up": "27c1710",
}
MOST_NAMED = 2  # A phrase names up to this many methods, and counts any more.


class Judgement(NamedTuple):
    """One claim's verdict, for one method or, where `method` is empty, for all."""

    claim: str
    method: str
    obtained: str  # The result that the verdict rests on, in words.
    verdict: str
    significant: bool = False  # The verdict rests on a test that rejected.
    limit: str = ""  # What the run lacked.


def rules(paper: str) -> pd.DataFrame:
    """A study's claims, and what supports or contradicts each.

    Parameters
    ----------
    paper : {"adler", "maroco", "many_tables", "follow_up"}

    Returns
    -------
    DataFrame
        A row for each claim, with the columns `claim` (such as "A1"), `published` (its statement),
        `supported_if` and `contradicted_if`.
    """
    table = published("claims").rename(columns={"id": "claim", "claim": "published"})
    return table[table["paper"] == paper].drop(columns="paper").reset_index(drop=True)


def when_fixed(paper: str) -> str:
    """A sentence that says where a reader can check that a study's rules came first."""
    return f"The rules were fixed in commit {FIXED_IN[paper]}, before the first full run."


def judged(supported: bool, contradicted: bool) -> str:
    """The verdict, from a rule's two conditions."""
    if supported:
        return "supported"
    if contradicted:
        return "contradicted"
    return "inconclusive"


def untested(claim: str, method: str = "") -> Judgement:
    """The judgement of a claim about methods that the run lacks."""
    obtained = "needs methods that have no result"
    return Judgement(claim, method, obtained, "inconclusive", limit=NOT_TESTED)


def by_friedman(
    claim: str, scores: pd.DataFrame, n_methods: int, verdict_of: Callable[[float], str]
) -> Judgement:
    """Judge a claim that methods differ, or that they do not, by Friedman's test.

    Parameters
    ----------
    claim : str
    scores : DataFrame of shape (n_resamples, n_methods_run)
    n_methods : int
        How many methods the claim is about. Fewer can show that all are not alike, but not that
        all are.
    verdict_of : function
        From the test's p-value to the verdict.
    """
    p = stats.friedman(scores).pvalue
    significant = p < ALPHA
    verdict = verdict_of(p)
    limit = ""
    if scores.shape[1] < n_methods:
        limit = f"{scores.shape[1]} of {n_methods} methods"
        if not significant:
            verdict = "inconclusive"
    return Judgement(claim, "", f"Friedman {p_text(p)}", verdict, significant, limit)


def earned_verdicts(
    paper: str, judgements: Iterable[Judgement], n_resamples: int, n_needed: int, resamples: str
) -> pd.DataFrame:
    """The table of all a paper's claims, with only those verdicts that the run has earned.

    Parameters
    ----------
    paper : {"adler", "maroco"}
    judgements : iterable of Judgement
        A claim that has none is marked as not tested.
    n_resamples, n_needed : int
        How many resamples the run had, and how many the paper had.
    resamples : str
        What the paper calls them, such as "folds".

    Returns
    -------
    DataFrame
        A row for each judgement, in the order of the claims, with the columns `claim`,
        `published`, `method`, `obtained` and `verdict`, and `limit` if the run lacked anything.
    """
    rows = []
    for judgement in judgements:
        stands = judgement.significant or judgement.limit == NOT_TESTED
        if n_resamples < n_needed and not stands:
            limit = f"too few {resamples}: {n_resamples} of {n_needed}"
            judgement = judgement._replace(verdict="inconclusive", limit=limit)
        rows.append(judgement)

    claims = rules(paper)[["claim", "published"]]
    were_judged = {row.claim for row in rows}
    for claim in claims["claim"]:
        if claim not in were_judged:
            rows.append(untested(claim))

    table = claims.merge(pd.DataFrame(rows, dtype=object)).drop(columns="significant")
    return table if table["limit"].any() else table.drop(columns="limit")


def in_brief(verdicts: pd.DataFrame) -> pd.Series:
    """One phrase for each claim, however many methods it is judged for.

    Parameters
    ----------
    verdicts : DataFrame
        With the columns `claim`, `published`, `method` and `verdict`, and perhaps `limit`.

    Returns
    -------
    Series
        Phrases such as "supported for 17 of 18; contradicted for LDA", by claim and statement.
    """
    return verdicts.groupby(["claim", "published"]).apply(_phrase).rename("verdict")


def _phrase(rows: pd.DataFrame) -> str:
    """One claim's verdicts, from the most favourable to the least."""
    rows = rows.reindex(columns=["method", "verdict", "limit"], fill_value="").fillna("")
    rows = rows.sort_values("verdict", key=lambda words: words.map(VERDICTS.index), kind="stable")
    methods_by_verdict: dict[str, list[str]] = {}
    for method, verdict, limit in rows.itertuples(index=False):
        qualified = f"{verdict} ({limit})" if limit else verdict
        methods_by_verdict.setdefault(qualified, []).append(label(method))
    if len(methods_by_verdict) == 1:
        return next(iter(methods_by_verdict))

    clauses = []
    for verdict, methods in methods_by_verdict.items():
        which = (
            in_words(methods) if len(methods) <= MOST_NAMED else f"{len(methods)} of {len(rows)}"
        )
        clauses.append(f"{verdict} for {which}")
    return "; ".join(clauses)
