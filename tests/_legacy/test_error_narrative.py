import re

import pytest
from helpers import run, toy_study
from sklearn.dummy import DummyClassifier

import clincompare as cc
from clincompare._legacy import error_narrative
from clincompare.classifiers import KNN, LDA, QDA, Logistic

COIN = DummyClassifier(strategy="uniform")


def conclusion(methods, margin=0.02, **table):
    study = toy_study(n=200, **table)
    results = run(methods | {"majority": DummyClassifier()}, study, cc.bootstrap(study, 30))
    return error_narrative.conclusion(study, results, results.differences(), margin)


@pytest.mark.parametrize("seed", range(3))
def test_pure_noise_has_no_winner(seed):
    found = conclusion({"lda": LDA(), "qda": QDA(), "knn": KNN()}, shift=0, seed=seed)
    assert found[0] == "These 3 methods cannot be told apart on 200 patients."
    assert "No method was shown to make fewer errors" in found[2]


def test_a_clear_winner():
    found = conclusion({"coin": COIN, "lda": LDA()}, shift=2)
    assert found[0] == "LDA makes fewer errors than any other method tried."
    assert "LDA made significantly fewer errors" in found[2]


def test_a_winner_with_a_close_second():
    found = conclusion({"coin": COIN, "lda": LDA(), "logistic": Logistic()}, 0.005, shift=2)
    assert "fewer errors than coin, but cannot be told apart from" in found[0]
    assert re.match(
        r"The methods that could be the best are L\w+ [\w ]+\. The lowest of 3", found[3]
    )
    assert re.search(r"within 0.5 points, is roughly [\d,]+ for L", found[4])


def test_a_winner_with_an_equal():
    found = conclusion({"coin": COIN, "lda": LDA(), "logistic": Logistic()}, 0.05, shift=2)
    assert "fewer errors than coin, and is equivalent to" in found[0]
    assert "is within 5 points of that of" in found[4] and len(found) == 5


def test_methods_that_are_all_equivalent():
    found = conclusion({"lda": LDA(), "logistic": Logistic()}, 0.05, shift=2)
    assert found[0] == "These 2 methods are equivalent: their errors are within 5 points."


@pytest.mark.filterwarnings("ignore:Left out")
def test_failures_are_part_of_the_conclusion():
    assert conclusion({"qda": QDA()}, p=90) == [
        "No comparison could be made.",
        "QDA failed on most resamples and could not be compared.",
    ]


def test_the_methods_paragraph_describes_the_run_and_lists_what_it_cites():
    study, methods = toy_study(), cc.rosters.for_own_data(keys="svm")
    plan = cc.cross_validation(study, 4, 3)
    text, cited = error_narrative.methods_paragraph(study, plan, methods)
    assert "4-fold stratified cross-validation, repeated 3 times" in text
    assert "C and gamma chosen from 12 settings" in text
    assert [line.split()[0] for line in cited] == ["Adler", "Holm", "Pedregosa", "Wilson"]
