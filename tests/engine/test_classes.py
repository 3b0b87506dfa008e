"""Several classes: their measures against scikit-learn's, their models, and their saved forms."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import GRADES, REFERENCE, graded_study, graded_table, run
from scipy.special import expit, softmax
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

import clincompare as cc
from clincompare.design.risks import guessing
from clincompare.report.exhibits import class_tables

RISKS = [f"risk_{name}" for name in GRADES]
RIDGE = cc.prepared(LogisticRegression())


def on_one_split(ordered):
    study = graded_study(ordered)
    results = run({"m": RIDGE}, study, cc.holdout(study, np.arange(60)))
    return results, study.y[:60], results.predictions[RISKS].to_numpy()


def estimate(results, metric):
    return results.intervals(metric)["estimate"].iloc[0]


def test_the_measures_are_scikit_learns():
    results, y, risks = on_one_split(ordered=False)
    theirs = {
        "log_loss": metrics.log_loss(y, risks),
        "brier": metrics.brier_score_loss(y, risks),
        "auc": metrics.roc_auc_score(y, risks, multi_class="ovr"),
        "accuracy": metrics.accuracy_score(y, risks.argmax(axis=1)),
        "error": metrics.zero_one_loss(y, risks.argmax(axis=1)),
    }
    assert {name: estimate(results, name) for name in theirs} == pytest.approx(theirs)
    of_mild = metrics.roc_auc_score(y == 1, risks[:, 1])
    assert estimate(results.of_event("mild"), "auc") == pytest.approx(of_mild)
    pair = y > 0
    given_either = risks[pair, 2] / risks[pair, 1:].sum(axis=1)
    of_pair = metrics.roc_auc_score(y[pair] == 2, given_either)
    assert estimate(results.of_pair("mild", "severe"), "auc") == pytest.approx(of_pair)
    counts = class_tables.confusion(results, results.classes)
    np.testing.assert_array_equal(counts, metrics.confusion_matrix(y, risks.argmax(axis=1)))


def test_the_ranked_probability_score_by_hand():
    results, y, risks = on_one_split(ordered=True)
    observed = np.eye(3)[y].cumsum(axis=1)
    by_hand = ((risks.cumsum(axis=1) - observed) ** 2).sum(axis=1).mean() / 2
    assert estimate(results, "rps") == pytest.approx(by_hand)
    or_worse = metrics.roc_auc_score(y >= 1, risks[:, 1:].sum(axis=1))
    assert estimate(results.of_event("mild"), "auc") == pytest.approx(or_worse)
    assert estimate(results.of_event("mild or worse"), "auc") == pytest.approx(or_worse)


def test_a_vanishing_risk_costs_what_it_does_in_scikit_learn():
    results, y, risks = on_one_split(ordered=False)
    risks = softmax(200 * np.log(risks).clip(-3), axis=1)
    results.predictions[RISKS] = risks
    assert 0 < risks[np.arange(60), y].min() < 1e-20
    sure_and_right = 0.001 * (risks.max(axis=1) == 1).mean()  # A risk of 1 counts as 0.999.
    assert estimate(results, "log_loss") == pytest.approx(
        metrics.log_loss(y, risks), abs=sure_and_right
    )


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("make_plan", [cc.bootstrap, cc.cross_validation])
def test_two_classes_given_as_classes_yield_the_two_class_numbers(ordered, make_plan):
    table = graded_table().query("dx != 'mild'")
    two = cc.read_study(table, "dx", "severe")
    as_classes = cc.read_study(table, "dx", classes=["none", "severe"], ordered=ordered)
    methods = cc.rosters.for_report(keys="ridge_logistic,lda,rpart") | {"guess": guessing(two.y)}
    plain, general = (run(methods, study, make_plan(study, 5)) for study in (two, as_classes))
    for metric in ("log_loss", "brier", "auc", "error"):
        pd.testing.assert_frame_equal(plain.intervals(metric), general.intervals(metric))
        pd.testing.assert_frame_equal(plain.differences(metric), general.differences(metric))


@pytest.mark.parametrize("absent", range(3))
def test_a_class_absent_from_training_shifts_no_column(absent):
    study = graded_study(shift=8)
    tested = (study.y == absent) | (np.arange(150) < 30)
    methods = cc.rosters.for_report("grades") | {"guess": guessing(study.y)}
    results = run(methods, study, cc.holdout(study, tested))
    rows = results.predictions
    assert results.failures.empty and (rows[RISKS[absent]] == 0).all()
    np.testing.assert_allclose(rows[RISKS].sum(axis=1), 1)
    seen = rows[(rows["truth"] != absent) & (rows["method"] != "guess")]
    assert (seen["predicted"] == seen["truth"]).all()
    assert np.isfinite(results.intervals("log_loss")).all(axis=None)


def test_nor_does_one_that_is_absent_from_an_inner_fold():
    y = np.array([0] + [1, 2] * 15)  # The only row of the first class is in one inner fold.
    X = (10.0 * y + np.random.default_rng(0).normal(size=31))[:, None]
    tuned = cc.Tuned(LogisticRegression(), {"C": [1e-4, 10]}, log_loss=True, random_state=0)
    assert tuned.fit(X, y).best_params_ == {"C": 10}
    assert tuned.errors_[1] == pytest.approx(-np.log(1e-15) / 31, rel=0.15)


def test_what_is_of_one_event_is_refused_with_the_way_out():
    results, _, _ = on_one_split(ordered=False)
    for ask in (results.calibration, lambda: results.net_benefit([0.2])):
        with pytest.raises(ValueError, match="of_event"):
            ask()
    with pytest.raises(ValueError, match="of_event"):
        results.intervals("error", threshold=0.2)
    with pytest.raises(ValueError, match="have no order"):
        results.intervals("rps")
    study = graded_study()
    with pytest.raises(ValueError, match="KNN takes only two classes, and there are 3"):
        run(cc.rosters.for_report(keys="knn"), study, cc.bootstrap(study, 2))
    with pytest.raises(ValueError, match="must give probabilities"):
        cc.fit_final(cc.prepared(SVC()), study)


def test_a_classifier_without_risks_still_has_an_accuracy():
    study = graded_study(shift=8)
    results = run({"svm": cc.prepared(SVC())}, study, cc.bootstrap(study, 3))
    assert estimate(results, "accuracy") > 0.95 and np.isnan(estimate(results, "log_loss"))


@pytest.mark.parametrize("method", [*cc.rosters.grades(), cc.prepared(GaussianNB())], ids=str)
def test_a_saved_model_gives_a_risk_for_each_class(method, tmp_path):
    study = graded_study()
    model = cc.fit_final(method, study)
    model.save(tmp_path)
    new = graded_table(seed=1).drop(columns="dx")
    risks = cc.Model.load(tmp_path).predict(new)
    assert list(risks) == [*RISKS, "flags"] and model.is_built_in == isinstance(method, str)
    np.testing.assert_allclose(risks[RISKS], model.predict(new)[RISKS], atol=1e-12)
    np.testing.assert_allclose(risks[RISKS].sum(axis=1), 1)
    assert risks["risk_severe"].corr(new["x"]) > 0.7


@pytest.mark.parametrize("key", ["multinomial_ridge", "lda", "ridge_proportional_odds"])
def test_the_equation_gives_the_risks(key):
    model = cc.fit_final(key, graded_study())
    sums = np.array([1, 0.7, -1.2, 0, 1]) @ model.equation().filter(like="for ").to_numpy()
    by_hand = softmax(sums) if len(sums) == 3 else -np.diff([1, *expit(sums), 0])
    patient = pd.DataFrame({"x": [0.7], "noise": [-1.2], "sex": ["m"]})
    np.testing.assert_allclose(model.predict(patient)[RISKS].iloc[0], by_hand)


def test_validation_scores_the_models_own_risks_and_refuses_other_classes():
    model = cc.fit_final("lda", graded_study())
    other = replace(graded_study(seed=1), trusted=("x", "noise"))
    theirs = metrics.log_loss(other.y, model.predict(other.X)[RISKS])
    assert estimate(cc.validate({"m": model}, other), "log_loss") == pytest.approx(theirs)
    for options in ({"classes": GRADES[::-1]}, {"positive": ["mild", "severe"]}):
        with pytest.raises(ValueError, match="gives the risk of each of 'none', 'mild'"):
            cc.validate({"m": model}, cc.read_study(graded_table(), "dx", **options))


def test_results_come_back_whole_from_their_files_and_from_the_cache(tmp_path):
    table = graded_table().replace({"mild": '=a, "b"'})
    study = cc.read_study(table, "dx", classes=["none", '=a, "b"', "severe"], ordered=True)
    methods = {"m": RIDGE, "labels": cc.prepared(SVC())}
    fresh, cached = (run(methods, study, cc.bootstrap(study, 3), cache=tmp_path) for _ in range(2))
    fresh.save(tmp_path / "saved")
    for again in (cached, cc.Results.load(tmp_path / "saved")):
        pd.testing.assert_frame_equal(again.predictions, fresh.predictions, check_exact=True)
        pd.testing.assert_frame_equal(again.intervals("rps"), fresh.intervals("rps"))


def test_results_of_format_4_open():
    folder = REFERENCE / "saved_v4"
    results = cc.Results.load(folder)
    rows = pd.read_csv(folder / "predictions.csv")
    assert json.loads((folder / "results.json").read_bytes())["version"] == 4
    assert results.classes.names == tuple(GRADES) and results.classes.ordered
    theirs = metrics.log_loss(rows["truth"], rows[RISKS])
    assert estimate(results, "log_loss") == pytest.approx(theirs)


def test_models_of_format_5_open():
    folder = REFERENCE / "models_v5"
    patients = pd.read_csv(folder / "patients.csv")
    stored = pd.read_csv(folder / "risks.csv", index_col="model")
    assert stored.index.nunique() == 7
    for name, risks in stored.groupby("model"):
        risks = risks.dropna(axis=1)
        found = cc.Model.load(folder / name).predict(patients)
        np.testing.assert_allclose(found[risks.columns], risks, atol=1e-12)
