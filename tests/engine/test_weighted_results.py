"""A comparison of a study whose rows have weights, from the fits to the saved results."""

import json
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from helpers import REFERENCE, run, toy_study
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss

import clincompare as cc
from clincompare.classifiers import LDA
from clincompare.data.outcome import Event, TwoClasses
from clincompare.design.risks import guessing

STUDY = toy_study(n=100)
WEIGHTS = np.random.default_rng(0).integers(1, 4, size=100) + 2 * STUDY.y
WEIGHTED = STUDY.with_outcome(TwoClasses(STUDY.y, WEIGHTS))
METHODS = {
    "ridge": cc.prepared(LogisticRegression(tol=1e-10, max_iter=1000)),
    "majority": guessing(STUDY.y, WEIGHTS),
}


@pytest.fixture(scope="module")
def results():
    return run(METHODS, WEIGHTED, cc.bootstrap(WEIGHTED, 6))


def test_weights_of_1_change_nothing_even_for_a_classifier_that_takes_none():
    methods = METHODS | {"lda": LDA()}
    ones = STUDY.with_outcome(TwoClasses(STUDY.y, np.ones(100)))
    plain, weighted = (run(methods, study, cc.cross_validation(study)) for study in (STUDY, ones))
    pd.testing.assert_frame_equal(weighted.predictions, plain.predictions)
    pd.testing.assert_frame_equal(weighted.differences("auc"), plain.differences("auc"))


def test_whole_number_weights_give_the_estimates_of_repeated_rows(results):
    copies = np.repeat(np.arange(100), WEIGHTS)
    longer = cc.Study(STUDY.X.take(copies), STUDY.y[copies], patients=copies)
    repeated = run(METHODS, longer, cc.bootstrap(longer, 6))  # The same patients are drawn.
    for table in (
        lambda each: each.summary(),
        lambda each: each.scores("auc"),
        lambda each: each.net_benefit([0.3, 0.7]),
        lambda each: each.intervals("brier")[["estimate"]],
        lambda each: each.differences("error")[["difference"]],
        lambda each: each.split(2).only(rows=each.truth >= 0).intervals("ppv", 0.5)[["estimate"]],
    ):
        pd.testing.assert_frame_equal(table(results), table(repeated), atol=1e-6)


def test_a_classifier_that_takes_no_weights_stops_the_run_before_any_fit():
    with pytest.raises(ValueError, match="LDA takes none"):
        run({"lda": LDA()}, WEIGHTED, cc.bootstrap(WEIGHTED, 2))


def test_a_final_model_is_fitted_and_validated_with_the_weights():
    model = cc.fit_final(METHODS["ridge"], WEIGHTED)
    risk = model.predict(STUDY.X)["risk"]
    assert np.average(risk, weights=WEIGHTS) == pytest.approx(WEIGHTED.event.prevalence)
    found = cc.validate({"m": model}, WEIGHTED).intervals("brier")["estimate"]["m"]
    assert found == pytest.approx(brier_score_loss(STUDY.y, risk, sample_weight=WEIGHTS))


def test_only_results_with_weights_are_saved_in_version_2(results, tmp_path):
    for version, each in [(2, results), (1, replace(results, weights=1))]:
        each.save(tmp_path)
        assert json.loads((tmp_path / "results.json").read_text())["version"] == version
        pd.testing.assert_frame_equal(cc.Results.load(tmp_path).summary(), each.summary())


def test_version_2_opens():
    folder = REFERENCE / "saved_v2"
    weights = np.array(json.loads((folder / "results.json").read_text())["weights"])
    rows = pd.read_csv(folder / "predictions.csv").query("method == 'ridge'")
    expected = brier_score_loss(rows.truth, rows.probability, sample_weight=weights[rows.row])
    assert np.ptp(weights) > 0
    assert cc.Results.load(folder).intervals("brier")["estimate"]["ridge"] == pytest.approx(
        expected
    )


@dataclass(frozen=True)
class Balanced:
    """Another kind of outcome, whose weights depend on the rows at hand."""

    y: np.ndarray

    def take(self, rows):
        return Balanced(self.y[rows])

    def strata(self):
        return self.y

    def for_fit(self):
        return self.y, 1 / np.bincount(self.y)[self.y]

    def events(self):
        return [Event("case", *self.for_fit())]


def test_weights_for_a_fit_come_from_its_own_rows_and_for_one_split_from_the_test_rows():
    study = STUDY.with_outcome(Balanced(STUDY.y))
    mostly_cases = np.append(np.flatnonzero(STUDY.y == 1)[:20], np.flatnonzero(STUDY.y == 0)[:5])
    found = run({"majority": guessing(study.y)}, study, cc.holdout(study, mostly_cases))
    np.testing.assert_allclose(found.predictions["probability"], 0.5)
    assert found.intervals("error")["estimate"]["majority"] == pytest.approx(0.5)
