"""The calibration's fast rules against ordinary estimators."""

import numpy as np
import pytest
from helpers import run
from sklearn.naive_bayes import GaussianNB

import clincompare as cc
from clincompare.classifiers import KNN, LDA, RandomForest, RPart
from clincompare.classifiers.kernels.grower import as_columns, grow, rank_columns
from clincompare.evaluation import estimates
from clincompare.studies.test_calibration import fast_rules
from clincompare.studies.test_calibration.populations import RULES, Population


def both_ways(key, estimator, cohort_name, n_samples):
    rng, population = np.random.default_rng(0), Population(cohort_name, 150, methods=(key,))
    study = population.draw(rng)
    plan = cc.bootstrap(study, n_samples)
    return run({key: estimator}, study, plan), population.risks(study, plan.counts, rng)[key]


@pytest.mark.parametrize("cohort_name", ["flchain", "rotterdam"])
@pytest.mark.parametrize(
    "key, estimator",
    [
        ("lda", LDA()),
        ("lda_equal_priors", LDA(equal_priors=True)),
        ("naive_bayes", GaussianNB(var_smoothing=0.01)),
        ("knn5", KNN(5)),
        ("rpart", RPart()),
    ],
)
def test_a_fast_rule_gives_its_estimators_risks(key, estimator, cohort_name):
    results, risks = both_ways(key, estimator, cohort_name, 8)
    rows = results.predictions
    assert np.isfinite(risks).sum() == len(rows)
    np.testing.assert_allclose(risks[rows["resample"], rows["row"]], rows["score"], atol=1e-8)


@pytest.mark.slow
@pytest.mark.parametrize(
    "key, estimator",
    [
        ("small_forest", RandomForest(fast_rules.FOREST_SIZE, max_features=2)),
        ("tuned_knn", cc.Tuned(KNN(), {"k": fast_rules.NEIGHBOUR_GRID})),
    ],
)
def test_a_rule_with_random_numbers_gives_its_estimators_mean_risks(key, estimator):
    results, risks = both_ways(key, estimator, "flchain", 150)
    slow = results.predictions.groupby("row")["score"].mean()
    assert np.abs(estimates.mean_of_known(risks, axis=0) - slow).mean() < 0.025


@pytest.mark.parametrize("rule", [*RULES.values(), fast_rules.tree_rule, fast_rules.nearest_rule])
def test_the_left_out_rows_get_the_risks_that_they_get_among_all_rows(rule):
    study = Population("rotterdam", 80).draw(np.random.default_rng(0))
    X, counts = study.X.to_numpy(), cc.bootstrap(study, 6).counts
    counts[-1] = 1
    plain = np.where(counts == 0, rule(X, study.y, counts, X), np.nan)
    np.testing.assert_array_equal(fast_rules.left_out_risks(rule, X, study.y, counts), plain)


def test_the_compiled_forest_is_one_tree_after_another():
    study = Population("rotterdam", 80).draw(np.random.default_rng(0))
    X, y, counts = study.X.to_numpy(), study.y, cc.bootstrap(study, 3).counts
    rng, columns = np.random.default_rng(counts[0].tolist()), as_columns(X)
    table, tried = (columns, rank_columns(columns), y), round(np.sqrt(len(columns)))
    for row, found in zip(counts, fast_rules.forest_rule(X, y, counts, X), strict=True):
        bags = rng.choice(np.repeat(np.arange(80), row), (fast_rules.FOREST_SIZE, 80))
        trees = [
            grow(*table, 1.0 * np.bincount(bag, minlength=80), max_features=tried, seed=seed)
            for bag, seed in zip(bags, rng.integers(2**31, size=len(bags)), strict=True)
        ]
        np.testing.assert_allclose(found, np.mean([tree.votes(columns) for tree in trees], axis=0))
