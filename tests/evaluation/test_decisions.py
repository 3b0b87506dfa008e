import numpy as np
import pandas as pd
import pytest
from helpers import run, toy_study
from scipy import stats
from sklearn.dummy import DummyClassifier

import clincompare as cc
from clincompare.classifiers import LDA, Logistic
from clincompare.evaluation import decisions, metrics


def table(estimates, standard_error):
    """The differences of independent normal estimates, with Bonferroni's adjustment."""
    a, b = np.triu_indices(len(estimates), 1)
    gap, error = (
        estimates.iloc[a].to_numpy() - estimates.iloc[b].to_numpy(),
        standard_error * 2**0.5,
    )
    p, half = 2 * stats.norm.sf(abs(gap) / error), stats.norm.isf(0.025) * error
    names = {"method_a": estimates.index[a], "method_b": estimates.index[b]}
    ends = {"difference": gap, "low": gap - half, "high": gap + half}
    return pd.DataFrame(names | ends | {"p": p, "p_adjusted": np.minimum(p * len(p), 1)})


@pytest.mark.parametrize(
    "low, high, p_adjusted, for_error, for_auc",
    [
        (-0.09, -0.03, 0.01, "better", "worse"),
        (0.01, 0.05, 0.01, "worse", "better"),
        (0.01, 0.05, 0.2, "undecided", "undecided"),
        (-0.01, 0.015, 1, "equivalent", "equivalent"),
        (0.005, 0.015, 0.001, "equivalent", "equivalent"),
        (-0.01, 0.021, 1, "undecided", "undecided"),
        (np.nan, np.nan, np.nan, "undecided", "undecided"),
    ],
)
def test_verdicts(low, high, p_adjusted, for_error, for_auc):
    row = {"difference": (low + high) / 2, "low": low, "high": high, "p_adjusted": p_adjusted}
    found = [decisions.verdicts(pd.DataFrame([row]), m, 0.02)[0] for m in ("error", "auc")]
    assert found == [for_error, for_auc]


@pytest.fixture(scope="module")
def results():
    study = toy_study(n=600, shift=1.5)
    methods = {"coin": DummyClassifier(strategy="stratified"), "lda": LDA(), "glm": Logistic()}
    return run(methods, study, cc.bootstrap(study, 30))


@pytest.mark.parametrize("metric", ["error", "accuracy", "auc"])
def test_decisions_point_the_same_way_for_every_metric(results, metric):
    judged = results.differences(metric, margin=0.02)
    assert list(judged) == [*results.differences(metric), "verdict"]
    assert list(judged["verdict"]) == ["worse", "worse", "equivalent"]
    assert list(decisions.against(judged, "coin")["verdict"]) == ["better", "better"]
    assert set(results.contenders(metric)) == {"lda", "glm"}
    winner = results.winner(metric)
    assert winner.method == results.contenders(metric)[0]
    assert winner.estimate == pytest.approx(results.intervals(metric)["estimate"][winner.method])
    assert 0 < metrics.named(metric).direction * (winner.estimate - winner.corrected) < 0.01
    assert results.patients_needed(metric).empty


def test_only_undecided_pairs_need_more_patients(results):
    (row,) = results.patients_needed(margin=0.004).itertuples()
    assert (row.method_a, row.method_b) == ("lda", "glm") and row.patients > 600


@pytest.mark.parametrize("margin", [2, -0.01, np.nan, "0.02", True])
def test_a_margin_that_is_no_fraction_is_refused(results, margin):
    with pytest.raises(ValueError, match="margin must be a fraction"):
        results.differences(margin=margin)


def test_one_method_is_its_own_winner():
    study = toy_study()
    alone = run({"lda": LDA()}, study, cc.bootstrap(study, 5))
    assert alone.contenders() == ["lda"] and alone.differences(margin=0.02).empty
    assert alone.winner().corrected == pytest.approx(alone.winner().estimate)
    assert alone.patients_needed().empty


def studies(truth, n):
    rng = np.random.default_rng(0)
    for _ in range(n):
        estimates = pd.Series(rng.normal(truth, 0.02), list("abcdef"))
        yield table(estimates, 0.02), estimates


def test_contenders_keep_the_best_and_drop_the_clearly_worse():
    found = [decisions.contenders(*s, "auc") for s in studies([0.801, *[0.8] * 4, 0.7], 400)]
    assert np.mean(["a" in each for each in found]) >= 0.94
    assert np.mean(["f" in each for each in found]) < 0.05


def test_among_equals_most_of_the_winners_luck_is_taken_off():
    found = pd.DataFrame(decisions.winner(*s, "auc") for s in studies([0.8] * 6, 400))
    assert found["estimate"].mean() == pytest.approx(0.8 + 1.267 * 0.02, abs=0.002)  # E(max of 6)
    # A replay starts from estimates that already differ, so it finds 1/√2 of the luck.
    assert found["corrected"].mean() == pytest.approx(0.8 + 1.267 * 0.02 * 0.293, abs=0.002)


def test_a_clear_winner_is_not_corrected():
    estimates = pd.Series([0.3, 0.1, 0.32], list("abc"))
    assert decisions.winner(table(estimates, 0.01), estimates, "error") == (
        "b",
        0.1,
        pytest.approx(0.1),
    )


@pytest.mark.parametrize("gap, margin", [(0.03, 0.02), (0, 0.02), (0.01, 0.05), (0.04, 0)])
def test_a_study_of_the_size_needed_brings_a_verdict_four_times_in_five(gap, margin):
    today = table(pd.Series([0.2 + gap, 0.2], list("ab")), 0.02)
    error = 0.02 * 2**0.5 * (200 / decisions.patients_needed(today, margin, 200)[0]) ** 0.5
    rng = np.random.default_rng(0)
    seen = rng.normal(rng.normal(gap, 0.02 * 2**0.5, 20_000), error)
    ends = {"difference": seen, "low": seen - 1.96 * error, "high": seen + 1.96 * error}
    new = pd.DataFrame(ends | {"p_adjusted": 2 * stats.norm.sf(abs(seen) / error)})
    settled = decisions.verdicts(new, "error", margin) != "undecided"
    assert settled.mean() == pytest.approx(0.8, abs=0.025)


def test_a_pair_without_an_interval_gets_no_size():
    pair = table(pd.Series([0.2, 0.23], list("ab")), np.nan)
    assert decisions.patients_needed(pair, 0.02, 200).isna().all()


@pytest.mark.parametrize("n_methods", [1, 2, 5])
def test_the_one_test_of_signal_is_dunnetts(n_methods):
    # With groups this large, Dunnett's t is a normal deviate.
    means, n = np.array([0, 0.03, *np.linspace(-0.01, 0.01, n_methods - 1)]), 10_000
    noise = stats.zscore(np.arange(n), ddof=1)
    control, *others = (mean + noise for mean in means)
    expected = stats.dunnett(*others, control=control, alternative="greater", rng=0).pvalue.min()
    differences = table(pd.Series(means), n**-0.5)
    assert decisions.p_any_better(differences, 0, "auc") == pytest.approx(expected, abs=0.01)
    assert decisions.p_any_better(differences, 0, "error") > 0.25
    lower = stats.dunnett(*others, control=control, alternative="less", rng=0).pvalue.min()
    assert decisions.p_any_better(differences, 0, "error") == pytest.approx(lower, abs=0.01)
