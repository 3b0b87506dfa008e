"""Verdicts on Maroco et al.'s claims M1 to M7, by the rules in `data/published/claims.csv`."""

from itertools import product
from typing import NamedTuple

import pandas as pd

from ...compendium.claim_rules import ALPHA, Judgement, by_friedman, earned_verdicts, judged
from ...evaluation import stats

MAROCO_FOLDS = 5
MAROCO_METHODS = 10

# The rules' file stays as it was first fixed, so these are its entries as readers see them.
TYPESET_RULES = {"Friedman p >= 0.05": "Friedman p ≥ 0.05", "p >= 0.2": "p ≥ 0.2"}


class Groups(NamedTuple):
    """The methods that the paper puts higher on some rate, and those that it puts lower."""

    higher: list[str]
    lower: list[str]


M5_GROUPS = Groups(["svm", "mlp", "logistic", "random_forest"], ["lda", "qda", "cart"])
M6_GROUPS = Groups(["lda", "cart", "quest", "random_forest"], ["logistic", "mlp", "rbf", "chaid"])


class PairCount(NamedTuple):
    """How many pairs of methods are in the paper's order, and how many were run."""

    in_order: int
    n_pairs: int


class Standing(NamedTuple):
    """A method's median score, and its place among all the methods' medians."""

    median: float
    place: int


def maroco_verdicts(
    accuracy: pd.DataFrame,
    specificity: pd.DataFrame,
    sensitivity: pd.DataFrame,
    n_methods: int = MAROCO_METHODS,
) -> pd.DataFrame:
    """Judge claims M1 to M7.

    Parameters
    ----------
    accuracy, specificity, sensitivity : DataFrame of shape (n_folds, n_methods_run)
        Each method's score on each fold.
    n_methods : int
        How many methods M1 to M3 are taken to be about.

    Returns
    -------
    DataFrame
        As from `earned_verdicts`. M7 has a row for each of its two methods.
    """
    n_folds = len(accuracy)
    accuracy = stats.mostly_scored(accuracy)
    specificity = stats.mostly_scored(specificity)
    sensitivity = stats.mostly_scored(sensitivity)

    judgements = []
    if accuracy.shape[1] >= 2:
        judgements += [
            by_friedman("M1", accuracy, n_methods, _methods_are_alike),
            by_friedman("M2", specificity, n_methods, _methods_differ),
            by_friedman("M3", sensitivity, n_methods, _methods_differ),
        ]
        judgements += _groups_are_in_order("M5", specificity, M5_GROUPS, too_few=6)
        judgements += _groups_are_in_order("M6", sensitivity, M6_GROUPS, too_few=8)
    if accuracy.shape[1] >= MAROCO_METHODS:  # M4 and M7 are about places among all ten.
        judgements.append(_svm_is_least_sensitive(sensitivity))
        balanced_accuracy = (sensitivity + specificity) / 2
        for method in ("lda", "random_forest"):
            judgements.append(_is_best_all_round(method, balanced_accuracy))
    return earned_verdicts("maroco", judgements, n_folds, MAROCO_FOLDS, "folds")


def pairs_in_order(scores: pd.DataFrame, groups: tuple[list[str], list[str]]) -> PairCount:
    """Count the pairs in which the first group's method has a higher median than the second's.

    `scores` has a row for each fold and a column for each method. A pair is left out if either
    method has no score.
    """
    medians = _medians(scores).dropna()
    in_order = 0
    n_pairs = 0
    for higher, lower in product(*groups):
        if higher in medians and lower in medians:
            n_pairs += 1
            in_order += int(medians[higher] > medians[lower])
    return PairCount(in_order, n_pairs)


def median_and_place(scores: pd.DataFrame, method: str, from_top: bool = True) -> Standing:
    """A method's median over the folds, and its place. Ties share the smaller number."""
    medians = _medians(scores)
    places = medians.rank(ascending=not from_top, method="min")
    return Standing(medians[method], int(places[method]))


def middle_folds(scores: pd.Series) -> pd.Index:
    """The fold whose score is the median; or the two whose mean is, if their number is even."""
    in_order = scores.dropna().sort_values(kind="stable").index
    n_folds = len(in_order)
    return in_order[(n_folds - 1) // 2 : n_folds // 2 + 1]


def _medians(scores: pd.DataFrame) -> pd.Series:
    return scores.median().round(12)  # So that rounding error cannot break a tie.


def _methods_are_alike(p: float) -> str:
    return judged(supported=p >= ALPHA, contradicted=p < ALPHA)


def _methods_differ(p: float) -> str:
    return judged(supported=p < ALPHA, contradicted=p >= 0.2)


def _groups_are_in_order(
    claim: str, scores: pd.DataFrame, groups: Groups, too_few: int
) -> list[Judgement]:
    """The claim's judgement, or none if a method of its groups was not run."""
    in_order, n_pairs = pairs_in_order(scores, groups)
    if n_pairs < len(groups.higher) * len(groups.lower):
        return []
    verdict = judged(supported=in_order == n_pairs, contradicted=in_order <= too_few)
    return [Judgement(claim, "", f"{in_order} of {n_pairs} pairs in that order", verdict)]


def _svm_is_least_sensitive(sensitivity: pd.DataFrame) -> Judgement:
    median, place = median_and_place(sensitivity, "svm", from_top=False)
    verdict = judged(supported=place == 1, contradicted=place > 4)
    return Judgement("M4", "", f"median {median:.2f}, place {place} from the bottom", verdict)


def _is_best_all_round(method: str, balanced_accuracy: pd.DataFrame) -> Judgement:
    median, place = median_and_place(balanced_accuracy, method)
    verdict = judged(supported=place <= 3, contradicted=place > 5)
    obtained = f"median {median:.2f}, place {place} of {MAROCO_METHODS}"
    return Judgement("M7", method, obtained, verdict)
