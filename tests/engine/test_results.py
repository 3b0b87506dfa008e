import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import REFERENCE, line_study, run, toy_study
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import VotingClassifier
from sklearn.tree import DecisionTreeClassifier

import clincompare as cc
from clincompare.classifiers import KNN, LDA, QDA, SVM


def case_2():
    study = line_study([0, 1, 3, 7, 12, 20], [0, 1] * 3)
    samples = [[0, 0, 1, 2, 3, 3], [1, 2, 2, 4, 5, 5], [0, 1, 3, 4, 4, 5], [0, 2, 2, 3, 5, 5]]
    return study, cc.Plan.from_samples(study, samples)


def test_case_2_which_out_of_bag_mean():
    summary = run({"1nn": KNN(1)}, *case_2()).summary().loc["1nn"]
    assert list(summary[["err_oob", "err_632plus"]]) == pytest.approx([5 / 6, 0.710667], abs=1e-6)


def test_case_4_a_class_missing_from_a_sample():
    study = line_study(range(8), [0] * 6 + [1] * 2)
    plan = cc.bootstrap(study, 100)
    results = run(
        {"lda": LDA(), "tree": DecisionTreeClassifier(), "dummy": DummyClassifier()}, study, plan
    )
    one_class = np.array([np.ptp(study.y[train]) == 0 for train in plan.train])
    assert one_class.any() and (results.summary()["n_failed"] == one_class.sum()).all()
    no_case_tested = np.array([study.y[test].sum() == 0 for test in plan.test])
    assert (results.scores("sensitivity")["lda"].isna() == (one_class | no_case_tested)).all()


def test_case_7_the_positive_class_is_the_one_given():
    table = pd.DataFrame({"truth": [*"GGGGNNNNNN"], "said": [int(x == "G") for x in "GGGNNNNGGG"]})
    perfect = pd.DataFrame({"truth": [*"GN"] * 10, "said": [1, 0] * 10})
    study = cc.read_study(pd.concat([table, perfect]), "truth", "G")
    summary = run({"1nn": KNN(1)}, study, cc.Plan.from_samples(study, [range(10, 30)])).summary()
    assert list(summary.loc["1nn", ["sensitivity", "specificity"]]) == [0.75, 0.5]


@pytest.fixture(scope="module")
def results():
    study = toy_study(n=40, p=12, prevalence=0.25)
    labels_only = VotingClassifier([("lda", LDA())])
    methods = {
        "=1+1": LDA(),
        "NA": cc.Tuned(SVM(), {"C": [0.5, 2]}),
        "007": labels_only,
        "qda": QDA(),
    }
    return run(methods, study, cc.bootstrap(study, 6))


@pytest.mark.filterwarnings("ignore:Left out")
def test_case_13_scores_pair_by_resample(results):
    shuffled = replace(results, predictions=results.predictions.sample(frac=1, random_state=0))
    pd.testing.assert_frame_equal(shuffled.scores("auc"), results.scores("auc"))
    pd.testing.assert_frame_equal(shuffled.differences(), results.differences())


def test_a_method_that_cannot_fit_is_counted_named_and_left_out(results):
    assert results.summary()["n_failed"].tolist() == [0, 0, 0, 6]
    assert results.problems().query("method == 'qda'")["n_fits"].sum() == 7
    with pytest.warns(UserWarning, match="'qda'"):
        assert len(results.differences()) == 3


def test_what_a_method_does_not_give_is_missing(results):
    known = results.predictions.groupby("method", sort=False)[["score", "probability"]].count() > 0
    assert known.to_numpy().tolist() == [[True, True], [True, False], [False, False]]
    assert np.isnan(results.summary().loc["007", "auc"])


def test_saving_and_loading_lose_nothing(results, tmp_path):
    results.save(tmp_path)
    loaded = cc.Results.load(tmp_path)
    for table in ("predictions", "apparent", "fits"):
        pd.testing.assert_frame_equal(
            getattr(loaded, table), getattr(results, table), check_exact=True
        )
    assert np.array_equal(loaded.plan.train, results.plan.train)
    assert loaded.summary().equals(results.summary())
    assert "\n=1+1" not in (tmp_path / "predictions.csv").read_text()


def test_format_1_opens():
    results = cc.Results.load(REFERENCE / "saved_v1")  # Case 2, with two more methods.
    assert results.methods == ["1nn", "=tuned", "fails"]
    assert results.summary().loc["1nn", "err_632plus"] == pytest.approx(0.710667, abs=1e-6)
    assert results.summary().loc["fails", "n_failed"] == 4
    assert results.chosen("=tuned")["k"].dropna().isin([1, 3]).all()
    assert np.array_equal(results.plan.train, case_2()[1].train)


@pytest.mark.parametrize(
    "file, change, message",
    [
        ("predictions.csv", lambda text: text[:-30], "cut short"),
        ("results.json", lambda text: text[:50], "damaged"),
        ("results.json", lambda text: json.dumps(json.loads(text) | {"version": 5}), "Upgrade"),
    ],
)
def test_damaged_or_newer_results_are_refused(file, change, message, tmp_path):
    shutil.copytree(REFERENCE / "saved_v1", tmp_path, dirs_exist_ok=True)
    (tmp_path / file).write_text(change((tmp_path / file).read_text()))
    with pytest.raises(ValueError, match=message):
        cc.Results.load(tmp_path)


def flipped(values):
    return [1 - values[0], *values[1:]]


CHANGES = {
    "an outcome": lambda saved: saved | {"truth": flipped(saved["truth"])},
    "a fit less": lambda saved: saved | {"fits": saved["fits"][:-1]},
    "a sample less": lambda saved: (
        saved | {"plan": saved["plan"] | {"train": saved["plan"]["train"][1:]}}
    ),
    "another kind": lambda saved: saved | {"plan": saved["plan"] | {"kind": "cross-validation"}},
    **{
        f"no {part}": lambda saved, part=part: {k: v for k, v in saved.items() if k != part}
        for part in ("truth", "plan", "fits", "predictions_sha256")
    },
}


def rewrite(folder, change):
    file = folder / "results.json"
    file.write_text(json.dumps(change(json.loads(file.read_text())), indent=2))


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_description_is_refused(change, results, tmp_path):
    results.save(tmp_path / "new")
    for folder in (tmp_path / "new", shutil.copytree(REFERENCE / "saved_v1", tmp_path / "old")):
        rewrite(folder, lambda saved: saved)
        assert cc.Results.load(folder).methods
        rewrite(folder, CHANGES[change])
        with pytest.raises(ValueError, match="results.json is damaged"):
            cc.Results.load(folder)


def test_a_change_that_contradicts_nothing_is_refused_too(results, tmp_path):
    results.save(tmp_path)
    rewrite(tmp_path, lambda saved: saved | {"plan": saved["plan"] | {"seed": 9}})
    with pytest.raises(ValueError, match="changed after saving"):
        cc.Results.load(tmp_path)
