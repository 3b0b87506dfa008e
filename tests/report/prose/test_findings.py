"""Each sentence for a paper describes what ran, and what was found."""

import numpy as np
from helpers import advise, run, toy_study

import clincompare as cc
from clincompare.classifiers import LDA
from clincompare.report.prose import findings
from clincompare.report.screening.leaks import find_leaks


def test_a_centre_without_an_auc_is_not_counted_among_those_with_one():
    study = toy_study(n=150)
    centres = np.resize(["A", "B"], 150).astype(object)
    centres[np.flatnonzero(study.y == 0)[:8]] = "C"
    table = study.X.add_prefix("x").assign(centre=centres, y=study.y)
    study = cc.read_study(table, "y", 1, centre="centre")
    results = run({"lda": LDA()}, study, cc.by_centre(study))
    how, finding = findings.on_new_centres(results, "lda")
    assert "has no AUC" in how and "in the 2 centres (of 3) in which it could" in finding


def test_a_leak_reaches_the_results_and_the_model():
    study = toy_study(n=150)
    study = cc.Study(study.X.add_prefix("x").assign(biopsy=study.y + study.X[3] / 10), study.y)
    advice = advise(study, {"lda": LDA()}, leaks=find_leaks(study))
    (caveat,) = advice.caveats()
    assert "'biopsy'" in caveat and caveat in findings.results_text(advice)


def test_a_measure_that_has_no_value_is_not_printed_as_a_dash():
    advice = advise(toy_study(n=150, shift=0.9), {"lda": LDA()}, threshold=1e-9)
    assert "no negative predictive value that could be estimated" in findings.results_text(advice)


def test_the_limits_have_rileys_four_criteria_and_the_slopes_caution():
    text = " ".join(findings.limits(advise(toy_study(n=150), {"lda": LDA()}), {"lda": LDA()}))
    assert "for a small mean absolute error" in text and "slope is conservative" in text


def test_the_results_count_patients_unless_one_has_several_rows():
    study = toy_study(n=60)
    text = findings.who_was_analysed(study)
    assert text.startswith("We analysed 60 patients.") and "No predictor had a missing" in text

    X = study.X.copy()
    X.iloc[0, 0] = np.nan
    text = findings.who_was_analysed(cc.Study(X, study.y, patients=np.arange(60) // 2))
    assert text.startswith("We analysed 60 rows from 30 patients.")
    assert text.endswith("At least one predictor was missing for 1 row.")
