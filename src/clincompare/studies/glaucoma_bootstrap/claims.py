"""Verdicts on Adler et al.'s claims A1 to A9, by the rules in `data/published/claims.csv`."""

from math import comb

import pandas as pd
from scipy.stats import spearmanr

from ...compendium.claim_rules import (
    ALPHA,
    Judgement,
    by_friedman,
    earned_verdicts,
    judged,
    p_text,
    untested,
)
from ...data.cohorts import published
from ...evaluation import stats
from ...reporting.names import label
from .exhibits import ERROR, points

ADLER_SAMPLES = 100
ADLER_METHODS = 18
FOREST = "random_forest"
A5_METHODS = ["bundling_ld", "bundling_all", "svm", "pda"]
WORST_TWO = ["lda", "mda"]

# The rules' file stays as it was first fixed, so these are its entries as readers see them.
_FOR_READERS = {
    "The error rates of Table 3": "The error rates of the paper's Table 3",
    "per method: err_oob within 1.5 points of the paper": (
        "per method: out-of-bag error within 1.5 points of the paper"
    ),
    "The ranking of Table 3": "The ranking of the paper's Table 3",
    "Spearman correlation of err_oob with the paper's at least 0.9": (
        "Spearman correlation of out-of-bag error with the paper's at least 0.9"
    ),
    "p >= 0.05": "p of 0.05 or more",
    "lowest err_oob": "lowest out-of-bag error",
    "per method (bundling_ld, bundling_all, svm, pda): adjusted Wilcoxon p >= 0.05": (
        f"per method [{'; '.join(map(label, A5_METHODS))}]: adjusted Wilcoxon p of 0.05 or more"
    ),
    "the two highest err_oob": "the two highest out-of-bag errors",
    "either has higher err_oob than LDA": "either has higher out-of-bag error than LDA",
    "per method: not better, or unadjusted p >= 0.05": (
        "per method: not better, or unadjusted p of 0.05 or more"
    ),
}


def for_readers(text: str) -> str:
    """One of the paper's claims or rules, with names in place of keys and words for symbols."""
    return _FOR_READERS.get(text, text)


def adler_verdicts(err_oob: pd.Series, errors: pd.DataFrame) -> pd.DataFrame:
    """Judge claims A1 to A9.

    Parameters
    ----------
    err_oob : Series
        Each method's out-of-bag error.
    errors : DataFrame of shape (n_samples, n_methods)
        Each method's error on each bootstrap sample.

    Returns
    -------
    DataFrame
        As from `earned_verdicts`. A1, A5 and A8 have a row for each method.
    """
    errors = stats.mostly_scored(errors)
    err_oob = err_oob[errors.columns]
    paper = published("adler_table3").set_index("method")[ERROR]
    not_run = list(paper.index.drop(err_oob.index))

    judgements = []
    for method in err_oob.index:
        judgements.append(_error_matches(method, err_oob[method], paper[method]))
    for method in not_run:
        judgements.append(untested("A1", method))

    if len(err_oob) >= 2:
        pairs = _Pairs(err_oob, errors)
        judgements.append(by_friedman("A3", errors, ADLER_METHODS, _methods_differ))
        for method in [*err_oob.index, *not_run]:
            if method != FOREST:
                judgements.append(_against_the_forest(method, pairs))
        if pairs.has("lda", "slda", "pda"):
            judgements.append(_lda_is_improved_on(pairs))
        if not not_run:
            judgements.append(_ranking_matches(err_oob, paper))
            judgements.append(_forest_errs_least(pairs))
            judgements.append(_lda_and_mda_are_last(err_oob))
            judgements.append(_lda_and_mda_are_significantly_worse(pairs))
    return earned_verdicts("adler", judgements, len(errors), ADLER_SAMPLES, "samples")


class _Pairs:
    """Wilcoxon's test of every pair, adjusted by Bonferroni's rule for all the paper's pairs."""

    def __init__(self, err_oob: pd.Series, errors: pd.DataFrame) -> None:
        self.err_oob = err_oob
        self.p = stats.pairwise_wilcoxon(errors)
        self.p_adjusted = (self.p * comb(ADLER_METHODS, 2)).clip(upper=1)

    def has(self, *methods: str) -> bool:
        return set(methods) <= set(self.err_oob.index)

    def differ(self, a: str, b: str) -> bool:
        return self.p_adjusted.loc[a, b] < ALPHA

    def beats(self, a: str, b: str) -> bool:
        return self.err_oob[a] < self.err_oob[b] and self.differ(a, b)

    def describe(self, a: str, b: str) -> str:
        gap = self.err_oob[a] - self.err_oob[b]
        return f"{points(gap)} points, adjusted {p_text(self.p_adjusted.loc[a, b])}"


def _error_matches(method: str, ours: float, papers: float) -> Judgement:
    gap = round(abs(ours - papers), 12)  # So that rounding error cannot cross a limit.
    verdict = judged(supported=gap <= 0.015, contradicted=gap > 0.03)
    return Judgement("A1", method, f"{ours:.1%} against {papers:.1%}", verdict)


def _ranking_matches(err_oob: pd.Series, paper: pd.Series) -> Judgement:
    rho = spearmanr(err_oob, paper[err_oob.index]).statistic
    verdict = judged(supported=rho >= 0.9, contradicted=rho < 0.7)
    return Judgement("A2", "", f"Spearman correlation {rho:.2f}", verdict)


def _methods_differ(p: float) -> str:
    return judged(supported=p < 0.001, contradicted=p >= ALPHA)


def _forest_errs_least(pairs: _Pairs) -> Judgement:
    err_oob = pairs.err_oob
    best = err_oob.idxmin()
    beaten = any(pairs.beats(method, FOREST) for method in err_oob.index)
    obtained = f"{label(FOREST)} {err_oob[FOREST]:.1%}; lowest: {label(best)} {err_oob[best]:.1%}"
    verdict = judged(supported=err_oob[FOREST] == err_oob[best], contradicted=beaten)
    return Judgement("A4", "", obtained, verdict, significant=beaten)


def _against_the_forest(method: str, pairs: _Pairs) -> Judgement:
    """A5 says of four methods that the forest is not significantly better, and A8 that it is."""
    claim = "A5" if method in A5_METHODS else "A8"
    if not pairs.has(method, FOREST):
        return untested(claim, method)

    obtained = pairs.describe(method, FOREST)
    beaten = pairs.beats(FOREST, method)
    if claim == "A5":
        alike = pairs.p_adjusted.loc[method, FOREST] >= ALPHA
        verdict = judged(supported=alike, contradicted=beaten)
        return Judgement(claim, method, obtained, verdict, significant=beaten)

    no_worse = pairs.err_oob[method] <= pairs.err_oob[FOREST]
    alike_unadjusted = pairs.p.loc[method, FOREST] >= ALPHA
    verdict = judged(supported=beaten, contradicted=no_worse or alike_unadjusted)
    return Judgement(claim, method, obtained, verdict, significant=pairs.differ(method, FOREST))


def _lda_and_mda_are_last(err_oob: pd.Series) -> Judgement:
    places = err_oob.rank(ascending=False, method="min")[WORST_TWO].astype(int)
    obtained = f"places from the bottom: LDA {places['lda']}, MDA {places['mda']}"
    verdict = judged(supported=places.max() <= 2, contradicted=places.max() > 4)
    return Judgement("A6", "", obtained, verdict)


def _lda_is_improved_on(pairs: _Pairs) -> Judgement:
    obtained = f"sLDA {pairs.describe('slda', 'lda')}; PDA {pairs.describe('pda', 'lda')}"
    both_beat_it = pairs.beats("slda", "lda") and pairs.beats("pda", "lda")
    one_is_beaten = pairs.beats("lda", "slda") or pairs.beats("lda", "pda")
    one_errs_more = pairs.err_oob[["slda", "pda"]].max() > pairs.err_oob["lda"]
    verdict = judged(supported=both_beat_it, contradicted=one_errs_more)
    return Judgement("A7", "", obtained, verdict, significant=both_beat_it or one_is_beaten)


def _lda_and_mda_are_significantly_worse(pairs: _Pairs) -> Judgement:
    others = pairs.err_oob.index.drop(WORST_TWO)
    n_pairs = len(others) * len(WORST_TWO)
    n_worse = 0
    for worst in WORST_TWO:
        for other in others:
            n_worse += pairs.beats(other, worst)
    in_all = n_worse == n_pairs
    verdict = judged(supported=in_all, contradicted=n_worse < 24)
    return Judgement("A9", "", f"{n_worse} of {n_pairs} pairs", verdict, significant=in_all)
