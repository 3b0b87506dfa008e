"""The recommendation, and the tables behind it."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from helpers import REFERENCE, advise, run, toy_study

import clincompare as cc
from clincompare.classifiers import KNN, LDA, RandomForest
from clincompare.report.exhibits import patients, performance
from clincompare.report.importance import importance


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


def test_a_simple_method_that_is_beaten_is_not_recommended_unless_the_user_says_so():
    X = toy_study(n=300).X
    ring = cc.Study(X, (X[2].abs() > 0.7).astype(int))
    assert advise(ring).recommended == "random_forest"
    headline, why, *_ = advise(ring, preferred="lda").conclusion()
    assert headline.startswith("Your choice: linear discriminant analysis")
    assert "is not among the methods that could be the best, and is not shown to beat" in why


def test_a_rare_outcome_is_ranked_by_auc_and_warned_of():
    study = toy_study(n=900, p=10, shift=0.65, prevalence=0.07)
    advice = advise(study, cc.rosters.for_report(keys="ridge_logistic,rpart"))
    assert advice.recommended == "ridge_logistic"
    assert "is rare (7." in advice.conclusion()[-1] and "Riley" in advice.conclusion()[-1]
    assert advise(toy_study(n=600, p=2), {"lda": LDA()}).shortage() == []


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


def test_the_baseline_table_and_odds_ratios():
    icu = pd.read_csv(REFERENCE / "icu.csv")
    study = cc.read_study(icu, "outcome", 1, use=["age", "admit"])
    table = patients.baseline_table(study).set_index("predictor")
    assert list(table) == ["'1' (n = 40)", "'0' (n = 160)", "missing"]
    ages = "{:g} ({:g} to {:g})".format(*np.percentile(icu["age"][study.y == 1], [50, 25, 75]))
    assert table.iloc[:, 0].tolist() == [ages, "2 (5%)", "38 (95%)"]
    fit = smf.logit("outcome ~ I(age / 10) + I(1 * (admit == 'Elective'))", icu).fit(disp=0)
    ratios = patients.odds_ratios(study)[0]
    assert list(ratios.index) == ["age, per 10", "admit: Elective against Emergency"]
    found = ratios["adjusted"].str.split().str[0].astype(float)
    np.testing.assert_allclose(found, np.exp(fit.params[1:]), atol=0.005)
    (a, b), (c, d) = pd.crosstab(icu["admit"], icu["outcome"]).to_numpy()
    assert ratios["unadjusted"].iloc[1].startswith(f"{b * c / (a * d):.2g} (")
    ward = 1.0 * (np.arange(200) * study.y > 190)
    ratios = patients.odds_ratios(cc.Study(study.X.assign(ward=ward, constant=1.0), study.y))[0]
    assert (ratios["adjusted"] == "none: separation").tolist() == [False, False, True]


def test_a_method_that_ranks_well_with_risks_worse_than_guessing_is_not_recommended():
    class Timid(LDA):
        def predict_proba(self, X):
            return super().predict_proba(X) * [1, 0.01]

    study = toy_study(n=200)
    headline, _, why, *_ = advise(study, {"lda": Timid()}).conclusion()
    assert headline.startswith("No method is shown") and "further from the truth" in why
    assert advise(study, {"lda": Timid(), "knn": KNN(9)}).recommended == "knn"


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


@pytest.mark.parametrize(("share", "size"), [(0.4, 100), (0.1, 100), (0.04, 1000), (0.96, 1000)])
def test_the_count_is_of_enough_patients_to_hold_ten_of_each_class(share, size):
    assert performance.round_number(1 * (np.arange(1000) < 1000 * share)) == size


def test_a_rare_outcome_is_counted_per_thousand_with_its_sensitivity():
    advice = advise(toy_study(n=1000, prevalence=0.04), {"lda": LDA()}, threshold=0.02)
    risks = advice.results.only(["lda"]).predictions.query("truth == 1")["probability"]
    sensitivity = (risks >= 0.02).mean()
    expected = f"finds {round(40 * sensitivity)} of the 40 cases (sensitivity {sensitivity:.1%})"
    assert f"in 1,000 such patients {expected}" in " ".join(advice.conclusion())
