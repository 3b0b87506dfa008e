"""The Methods of a manuscript describe what ran, and nothing else."""

import numpy as np
import pandas as pd
from helpers import advise, toy_study

import clincompare as cc
from clincompare.classifiers import KNN, LDA
from clincompare.report.prose import methods_section

THREE = {"lda": LDA(), "knn": KNN(9), "qda": cc.classifiers.QDA()}


def methods_of(advice, methods):
    return " ".join(methods_section.methods_text(advice, methods)[0])


def test_methods_give_the_rule_that_picked_the_contenders():
    text = methods_of(advise(toy_study(n=150), THREE), THREE)
    assert "unless another was better at a one-sided level of 0.05/2" in text
    assert "tested once" in text and "We chose the simplest method" in text


def test_methods_claim_no_choice_tuning_or_imputation_that_did_not_happen():
    text = methods_of(advise(toy_study(n=150, shift=0), THREE), THREE)
    assert "so none was chosen" in text and "No predictor had a missing value" in text

    study = toy_study(n=150)
    X = study.X.add_prefix("x").assign(ward=pd.Categorical(np.resize(["a", "b"], 150)))
    X.loc[::9, "x3"] = np.nan
    tuned = cc.rosters.for_report(keys="ridge_logistic,lda")
    with_all = methods_of(advise(cc.Study(X, study.y), tuned), tuned)
    for phrase in ("We chose", "Tuning", "tuned", "median", "indicator variables"):
        assert phrase in with_all and phrase not in text


def test_methods_say_when_the_authors_chose_and_when_there_was_one_method():
    study = toy_study(n=150)
    of_three = methods_of(advise(study, THREE, preferred="knn"), THREE)
    of_one = methods_of(advise(study, {"lda": LDA()}), {"lda": LDA()})
    for phrase in ("The authors chose", "We compared", "Dunnett", "Holm"):
        assert phrase in of_three and phrase not in of_one
