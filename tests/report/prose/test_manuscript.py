"""Each sentence for a paper describes what ran, and what was found."""

import numpy as np
import pandas as pd
from helpers import advise, run, toy_study

import clincompare as cc
from clincompare.classifiers import KNN, LDA
from clincompare.report.prose import findings as manuscript
from clincompare.report.prose import tripod
from clincompare.report.screening.leaks import find_leaks

THREE = {"lda": LDA(), "knn": KNN(9), "qda": cc.classifiers.QDA()}


def methods_of(advice, methods):
    return " ".join(manuscript.methods_text(advice, methods)[0])


def test_methods_give_the_rule_that_picked_the_contenders():
    text = methods_of(advise(toy_study(n=150), THREE), THREE)
    assert "unless another was better at a one-sided level of 0.05/2" in text
    assert "tested once" in text and "We chose the simplest method" in text


def test_methods_claim_no_choice_tuning_or_imputation_that_did_not_happen():
    text = methods_of(advise(toy_study(n=150, shift=0), THREE), THREE)
    assert "so none was chosen" in text and "No predictor had a missing value" in text
    assert [word for word in ("We chose", "uning", "median", "indicators") if word in text] == []


def test_methods_say_when_the_authors_chose_and_when_there_was_one_method():
    study = toy_study(n=150)
    assert "The authors chose" in methods_of(advise(study, THREE, preferred="knn"), THREE)
    text = methods_of(advise(study, {"lda": LDA()}), {"lda": LDA()})
    assert [word for word in ("We compared", "Dunnett", "Holm") if word in text] == []


def test_a_centre_without_an_auc_is_not_counted_among_those_with_one():
    study = toy_study(n=150)
    centres = np.resize(["A", "B"], 150).astype(object)
    centres[np.flatnonzero(study.y == 0)[:8]] = "C"
    table = study.X.add_prefix("x").assign(centre=centres, y=study.y)
    study = cc.read_study(table, "y", 1, centre="centre")
    results = run({"lda": LDA()}, study, cc.by_centre(study))
    how, finding = manuscript.on_new_centres(results, "lda")
    assert "has no AUC" in how and "in the 2 centres that have one, of 3" in finding


def test_a_leak_reaches_the_results_and_the_model():
    study = toy_study(n=150)
    study = cc.Study(study.X.add_prefix("x").assign(biopsy=study.y + study.X[3] / 10), study.y)
    advice = advise(study, {"lda": LDA()}, leaks=find_leaks(study))
    (caveat,) = advice.caveats()
    assert "'biopsy'" in caveat and caveat in manuscript.results_text(advice)


def test_a_measure_that_has_no_value_is_not_printed_as_a_dash():
    advice = advise(toy_study(n=150, shift=0.9), {"lda": LDA()}, threshold=1e-9)
    assert "no negative predictive value that could be estimated" in manuscript.results_text(advice)


def test_the_limits_have_rileys_four_criteria_and_the_slopes_caution():
    text = " ".join(manuscript.limits(advise(toy_study(n=150), {"lda": LDA()}), {"lda": LDA()}))
    assert "for a small mean absolute error" in text and "slope is cautious" in text


def test_checklist_items_that_ask_for_more_are_not_marked_as_covered():
    sections = ["manuscript", "patients", "comparison", "conclusion"]
    items = tripod.checklist(dict(zip(sections, sections, strict=True))).set_index("item")["where"]
    assert pd.Series(items[["11", "21", "23a", "25"]]).str.startswith("In part").all()
