"""The recommendation, and the conclusion that gives it."""

import numpy as np
import pytest
from helpers import advise, toy_study

import clincompare as cc
from clincompare.classifiers import KNN, LDA, RandomForest


@pytest.mark.slow
@pytest.mark.parametrize("metric", ["auc", "brier", "error"])
@pytest.mark.parametrize("seed", range(3))
def test_noise_gets_no_recommendation(seed, metric):
    advice = advise(toy_study(seed=seed, n=150, shift=0), metric=metric)
    assert advice.recommended is None
    assert advice.conclusion()[0] == "No method is shown to beat guessing, so none is recommended."


def test_the_simplest_contender_wins_even_if_another_ranks_first():
    study = toy_study(n=150)
    advice = advise(study, {"random_forest": LDA(), "lda": LDA(), "knn": KNN(1)})  # A tie.
    headline, why, *_ = advice.conclusion()
    assert headline.startswith("Recommended: linear discriminant analysis, with AUC 0.")
    assert "The best estimate is that of a random forest" in why and "neighbours" not in why
    assert "neighbours" in advise(study, {"lda": LDA(), "knn": LDA()}).conclusion()[1]


def test_a_simple_method_that_is_beaten_is_not_recommended_unless_the_user_says_so():
    X = toy_study(n=300).X
    ring = cc.Study(X, (X[2].abs() > 0.7).astype(int))
    assert advise(ring).recommended == "random_forest"
    headline, why, *_ = advise(ring, preferred="lda").conclusion()
    assert headline.startswith("Your choice: linear discriminant analysis")
    assert "is not among the methods that could be the best, and is not shown to beat" in why


@pytest.mark.slow
def test_a_rare_outcome_is_ranked_by_auc_and_warned_of():
    study = toy_study(n=900, p=10, shift=0.65, prevalence=0.07)
    advice = advise(study, cc.rosters.for_report(keys="ridge_logistic,rpart"))
    assert advice.recommended == "ridge_logistic"
    assert "is rare (7." in advice.conclusion()[-1] and "Riley" in advice.conclusion()[-1]
    assert advise(toy_study(n=600, p=2), {"lda": LDA()}).shortage() == []


def test_a_method_that_ranks_well_with_risks_worse_than_guessing_is_not_recommended():
    class Timid(LDA):
        def predict_proba(self, X):
            return super().predict_proba(X) * [1, 0.01]

    study = toy_study(n=200)
    headline, _, why, *_ = advise(study, {"lda": Timid()}).conclusion()
    assert headline.startswith("No method is shown") and "risks are less accurate" in why
    assert advise(study, {"lda": Timid(), "knn": KNN(9)}).recommended == "knn"


@pytest.mark.slow
def test_a_signal_that_only_a_forest_finds_counts():
    X = toy_study(n=300).X
    flipped = np.random.default_rng(0).random(300) < 0.15
    crossed = cc.Study(X, ((X[2] * X[3] > 0) ^ flipped).astype(int))
    linear = cc.rosters.for_report(keys="ridge_logistic,lda")
    assert advise(crossed, linear).recommended is None
    both = linear | {"random_forest": RandomForest(50)}
    assert advise(crossed, both).recommended == "random_forest"


def test_a_weak_signal_is_recommended_and_called_weak():
    weak, strong = (advise(toy_study(n=400, shift=shift), {"lda": LDA()}) for shift in (0.35, 1.2))
    assert weak.recommended == "lda" and "It is a weak model" in weak.conclusion()[0]
    assert weak.caveats() == weak.weakness() and strong.weakness() == []


def test_beating_guessing_with_an_interval_that_includes_chance_is_called_slight():
    slight, clear = (advise(toy_study(n=150, shift=0.4, seed=s), {"lda": LDA()}) for s in (5, 9))
    assert slight.recommended == clear.recommended == "lda"
    assert slight.auc["low"] < 0.5 < clear.auc["low"]
    assert "beats guessing is slight" in slight.conclusion()[1]
    assert "slight" not in clear.conclusion()[1]


def test_a_rare_outcome_is_counted_per_thousand_with_its_sensitivity():
    advice = advise(toy_study(n=1000, prevalence=0.04), {"lda": LDA()}, threshold=0.02)
    risks = advice.results.only(["lda"]).predictions.query("truth == 1")["probability"]
    sensitivity = (risks >= 0.02).mean()
    expected = f"finds {round(40 * sensitivity)} of the 40 cases (sensitivity {sensitivity:.1%})"
    assert f"in 1,000 such patients {expected}" in " ".join(advice.conclusion())
