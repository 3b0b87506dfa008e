"""The tables of performance: at a threshold, with fewer predictors, and in subgroups."""

import numpy as np
import pandas as pd
import pytest
from helpers import STUDY_INPUTS, advise, run, toy_study

import clincompare as cc
from clincompare.classifiers import LDA
from clincompare.report.exhibits import performance
from clincompare.report.importance import importance


def test_a_hundred_patients_agree_with_the_intervals():
    results = advise(toy_study(n=150), {"lda": LDA()}).results
    table = performance.per_hundred(results, "lda", [0.1, 0.3, 0.8])
    assert (table[["found", "missed", "false_alarms", "cleared"]].sum(axis=1) == 100).all()
    for metric in performance.AT_THRESHOLD:
        expected = results.intervals(metric, 0.3).loc["lda", "estimate"]
        assert table.loc[0.3, metric] == pytest.approx(expected)


def test_added_value_and_importance_find_the_predictors_that_matter():
    study = toy_study(n=300)
    plan = cc.bootstrap(study, 20)
    full = run({"lda": LDA()}, study, plan)
    for columns, adds in (([0, 2], True), ([0, 1], False)):
        reduced = run({"lda": LDA()}, cc.Study(study.X[columns], study.y), plan)
        assert (performance.added_value(full, reduced, "lda").loc["auc", "low"] > 0) == adds
    assert (importance(LDA(), study, plan).mean() > 0.03).tolist() == [True, True, False, False]


def test_a_subgroup_in_which_the_method_fails():
    study, group = toy_study(n=400), pd.Series(np.resize(["a", "b"], 400), dtype="category")
    study.X.loc[group == "b"] = toy_study(n=200, shift=0, seed=1).X.to_numpy()
    columns = pd.DataFrame(
        {"g": group.cat.add_categories("Quarantine").mask(group.index < 2, "Quarantine")}
    )
    results = run({"lda": LDA()}, study, cc.bootstrap(study, 20))
    table = performance.by_subgroup(results, "lda", study, columns)
    assert table["rows"].to_dict() == {"g: a": 199, "g: b": 199, "g: smaller groups": 2}
    good, bad = table["AUC"][:2].str[:4].astype(float)
    assert good > 0.8 and bad < 0.6


@pytest.mark.parametrize(("share", "size"), [(0.4, 100), (0.1, 100), (0.04, 1000), (0.96, 1000)])
def test_the_count_is_of_enough_patients_to_hold_ten_of_each_class(share, size):
    assert performance.round_number(1 * (np.arange(1000) < 1000 * share)) == size


def subgroups(study, columns):
    results = run({"lda": LDA()}, study, cc.bootstrap(study, 10))
    return performance.by_subgroup(results, "lda", study, columns)


def test_a_score_at_its_ceiling_still_makes_two_subgroups():
    study = cc.read_study(STUDY_INPUTS / "ceiling.csv", "event", "yes")
    assert subgroups(study, study.X[["gcs"]])["rows"].to_dict() == {
        "gcs: under 15": 115,
        "gcs: 15": 185,
    }


def test_a_subgroup_of_two_shows_no_cases_and_nor_does_the_next_smallest():
    study = toy_study(n=200)
    ward = pd.Categorical(["a"] * 120 + ["b"] * 78 + ["c"] * 2)
    table = subgroups(study, pd.DataFrame({"ward": ward}))
    assert list(table.index) == ["ward: a", "ward: b", "ward: smaller groups"]
    assert table["cases"].tolist() == [study.y[:120].sum(), pd.NA, pd.NA]
