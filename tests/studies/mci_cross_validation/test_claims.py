"""The rules for Maroco's claims, on scores made up to meet or to break them."""

import re

import numpy as np
import pandas as pd
import pytest

import clincompare as cc
from clincompare.compendium import claim_rules
from clincompare.studies.mci_cross_validation import claims


def test_marocos_claims():
    keys = [
        "lda",
        "random_forest",
        "cart",
        "quest",
        "qda",
        "chaid",
        "rbf",
        "mlp",
        "logistic",
        "svm",
    ]
    sensitivity = pd.DataFrame([np.linspace(0.9, 0.1, 10)] * 5, columns=keys)
    specificity = (1 - sensitivity / 2).assign(random_forest=0.9)
    accuracy = 0 * sensitivity + 0.7
    assert set(claims.maroco_verdicts(accuracy, specificity, sensitivity)["verdict"]) == {
        "supported"
    }
    opposite = claims.maroco_verdicts(sensitivity, accuracy, 1 - sensitivity).set_index("claim")
    assert set(opposite["verdict"].drop("M3")) == {"contradicted"}


@pytest.mark.parametrize(
    "n_folds, n_methods, verdict",
    [
        (5, 10, "supported"),
        (5, 3, "inconclusive (3 of 10 methods)"),
        (3, 10, "inconclusive (too few folds: 3 of 5)"),
    ],
)
def test_no_difference_is_earned_only_by_the_papers_design(n_folds, n_methods, verdict):
    alike = pd.DataFrame(0.7, range(n_folds), list(cc.rosters.maroco())[:n_methods])
    assert claim_rules.in_brief(claims.maroco_verdicts(alike, alike, alike))["M1"].item() == verdict


def test_readers_see_the_rules_typeset_and_otherwise_as_they_were_fixed():
    rules = claim_rules.rules("maroco")
    typeset = rules.replace(claims.TYPESET_RULES)
    assert not typeset.equals(rules)
    assert typeset.equals(rules.replace(">=", "≥", regex=True))
    assert ">=" in " ".join(rules.to_numpy().ravel())
    assert not re.search(">=|_", " ".join(typeset.to_numpy().ravel()))


@pytest.mark.parametrize(
    "scores, expected",
    [([0.9, 0.1, 0.5], [2]), ([0.4, 0.9, 0.1, 0.6], [0, 3]), ([None, 0.2, 0.7, 0.3], [3])],
)
def test_the_middle_folds_give_the_median(scores, expected):
    scores = pd.Series(scores, dtype=float)
    assert list(claims.middle_folds(scores)) == expected
    assert scores[expected].mean() == pytest.approx(scores.median())
