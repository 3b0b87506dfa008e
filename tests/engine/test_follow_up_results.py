"""An event by a horizon, from the fits to the saved results and models, against R."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import FOLLOWED, REFERENCE, followed_study, followed_table, run
from sklearn.ensemble import VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

import clincompare as cc
from clincompare.classifiers import LDA, Cox
from clincompare.design.risks import GivenRisk, guessing
from clincompare.evaluation import inference, metrics

IN_R = REFERENCE / "followed"
BRESLOW = cc.prepared(Cox(penalty=0, ties="breslow"))
STUDY = followed_study()
ROSTER = cc.rosters.for_report("follow_up")


def cox_on(study, columns):
    return cc.fit_final(BRESLOW, replace(study, X=study.X[columns]))


def breast_split():
    rotterdam = cc.load_study("followed/breast_rotterdam")
    models = {
        "full": cox_on(rotterdam, ["age", "size", "grade", "nodes", "pgr"]),
        "small": cox_on(rotterdam, ["size", "nodes"]),
    }
    return cc.validate(models, cc.load_study("followed/breast_german"))


def cholangitis_split():
    study = cc.load_study("followed/cholangitis")
    plan = cc.holdout(study, np.arange(0, 418, 3))
    full = run({"full": BRESLOW}, replace(study, X=study.X[["age", "bili", "albumin"]]), plan)
    return full.beside(run({"small": BRESLOW}, replace(study, X=study.X[["age"]]), plan))


@pytest.mark.parametrize(
    "key, split", [("breast", breast_split), ("cholangitis", cholangitis_split)]
)
def test_on_one_split_risks_and_measures_are_rs(key, split):
    results = split()
    risks = results.predictions.pivot(index="row", columns="method", values="probability")
    np.testing.assert_allclose(risks, pd.read_csv(IN_R / f"{key}_risks.csv"), atol=1e-6, rtol=0)

    in_r = pd.read_csv(IN_R / f"{key}_measures.csv", index_col=0, skipinitialspace=True)
    difference, low, high = results.differences("auc").loc[0, ["difference", "low", "high"]]
    found = {
        "auc": results.intervals("auc").loc["full"],
        "brier": results.intervals("brier").loc["full"],
        "auc_small_minus_full": [-difference, -high, -low],
    }
    for name, (estimate, *limits) in found.items():
        assert estimate == pytest.approx(in_r.at[name, "estimate"], abs=1e-5)
        np.testing.assert_allclose(limits, in_r.loc[name, ["low", "high"]], atol=0.01, rtol=0)
    observed, expected = in_r.loc[["observed", "expected"], "estimate"]
    ratio = results.intervals("oe_ratio").at["full", "estimate"]
    assert ratio == pytest.approx(observed / expected, abs=1e-5)


@pytest.mark.parametrize("key", cc.catalogue("followed").index)
def test_on_every_cohort_a_given_risks_measures_are_rs(key):
    in_r = pd.read_csv(IN_R / "cohort_measures.csv", index_col="key").loc[key]
    study = cc.load_study(f"followed/{key}")
    study = replace(study, X=study.X[[in_r["column"]]].rank() / (len(study.y) + 1))
    results = cc.validate({"rank": cc.fit_final(GivenRisk(), study)}, study)
    for metric in ("auc", "brier"):
        estimate, *limits = results.intervals(metric).iloc[0]
        assert estimate == pytest.approx(in_r[metric], abs=1e-9)
        assert limits == pytest.approx(list(in_r[[f"{metric}_low", f"{metric}_high"]]), abs=0.01)
    c = results.measured("harrell_c")["rank"]
    assert c.expansion.estimate == pytest.approx(in_r["harrell_c"], abs=1e-9)
    standard_error = np.sqrt(inference.influence(c, results.plan).variance)
    assert standard_error == pytest.approx(in_r["c_se"], rel=0.01)
    assert results.event.prevalence == pytest.approx(in_r["observed"], abs=1e-9)


@pytest.mark.parametrize("closes", [True, False], ids=["closed at the horizon", "followed on"])
@pytest.mark.parametrize("make_plan", [lambda study: cc.bootstrap(study, 5), cc.cross_validation])
def test_with_no_censoring_every_measure_is_the_two_class_one(make_plan, closes):
    table = followed_table().query("status != 'alive' or years > 5")
    if closes:
        table = table.assign(status=table.status.mask(table.years > 5, "alive"))
        table = table.assign(years=table.years.clip(upper=5))
    followed = cc.read_study(table, "status", "relapse", **FOLLOWED)
    plain = cc.Study(followed.X, (table.status == "relapse") & (table.years <= 5))
    methods = {"lda": cc.prepared(LDA()), "ridge_logistic": ROSTER["ridge_logistic"]}
    with_times, without = (run(methods, each, make_plan(each)) for each in (followed, plain))
    for metric in metrics.BY_NAME.keys() - {"harrell_c"}:
        pd.testing.assert_frame_equal(
            with_times.intervals(metric, 0.3), without.intervals(metric, 0.3)
        )
    pd.testing.assert_frame_equal(with_times.differences("auc"), without.differences("auc"))


@pytest.mark.parametrize("key", ROSTER)
def test_each_methods_mean_risk_is_the_cumulative_incidence_where_dropping_the_lost_is_not(key):
    study = cc.load_study("followed/breast_german")
    assert study.y[study.event.is_known].mean() > study.event.prevalence + 0.15
    results = run({key: ROSTER[key]}, study, cc.cross_validation(study, 3))
    # Dropping them gives 0.73. A forest's leaves are small, and keep a little of that bias.
    tolerance = 0.1 if key == "random_forest" else 0.06
    assert results.intervals("oe_ratio").at[key, "estimate"] == pytest.approx(1, abs=tolerance)
    assert results.intervals("auc").at[key, "estimate"] > 0.65


@pytest.mark.parametrize(
    "own",
    [
        LogisticRegression(),
        GridSearchCV(LogisticRegression(), {"tol": [1e-4]}),
        VotingClassifier([("line", LogisticRegression())], voting="soft"),
    ],
    ids=type,
)
def test_a_users_classifier_gets_the_weights(own):
    risk = cc.fit_final(cc.prepared(own), STUDY).predict(STUDY.X)["risk"]
    weighted = np.average(risk, weights=STUDY.event.weights)
    assert weighted == pytest.approx(STUDY.event.prevalence, abs=1e-3)


def test_a_papers_classifier_is_refused_for_taking_no_weights():
    with pytest.raises(ValueError, match="weights for censoring, and LDA takes none"):
        run({"lda": cc.prepared(LDA())}, STUDY, cc.bootstrap(STUDY, 2))


def test_a_resample_that_ends_too_soon_or_has_no_event_is_missing_and_the_rest_go_on():
    time, everyone = STUDY.follow_up.time, np.arange(200)
    samples = [everyone[time < 4], everyone[STUDY.y == 0], everyone[::2], everyone[1::2]]
    results = run({"cox": ROSTER["cox"]}, STUDY, cc.Plan.from_samples(STUDY, samples))
    assert results.scores("auc")["cox"].isna().tolist() == [True, True, False, False]
    assert "as far as the horizon" in results.failures["failure"].iloc[0]


@pytest.mark.parametrize("metric", ["auc", "brier", "oe_ratio", "calibration_slope", "ppv"])
def test_test_rows_that_end_too_soon_have_no_estimate(metric):
    early = np.flatnonzero(STUDY.follow_up.time < 4)[::2]
    results = run({"cox": ROSTER["cox"]}, STUDY, cc.holdout(STUDY, early))
    assert results.intervals(metric, 0.3).isna().all(axis=None)


def test_each_centre_that_is_left_out_is_weighted_by_its_own_censoring():
    is_short = np.arange(200) % 2 == 0
    lost = is_short & (np.arange(200) % 3 == 0)
    follow_up = STUDY.follow_up
    follow_up = replace(follow_up, time=follow_up.time * np.where(lost, 0.1, 1))
    follow_up = replace(follow_up, cause=np.where(lost, 0, follow_up.cause))
    study = replace(STUDY.with_outcome(follow_up), centres=is_short)
    results = run({"cox": ROSTER["cox"]}, study, cc.by_centre(study))
    assert study.event.weights[is_short].mean() < 0.9
    assert results.weights[is_short].mean() == pytest.approx(1)


def test_a_model_is_not_validated_at_another_horizon_or_on_another_event():
    model = cc.fit_final("cox", STUDY)
    table = followed_table(seed=1)
    earlier = cc.read_study(table, "status", "relapse", **FOLLOWED | {"horizon": 3})
    with pytest.raises(ValueError, match="'relapse' by 5 years, and the horizon .* is 3 years"):
        cc.validate({"m": model}, earlier)
    swapped = cc.read_study(table, "status", "death", **FOLLOWED | {"competing": "relapse"})
    with pytest.raises(ValueError, match="positive class of .* is 'death'"):
        cc.validate({"m": model}, swapped)
    table["months"] = 12 * table.pop("years")
    months = cc.read_study(
        table, "status", "relapse", **FOLLOWED | {"time": "months", "horizon": 60}
    )
    assert cc.validate({"m": model}, months).intervals("auc").at["m", "low"] > 0.6


def sums(equation, column, X):
    total = np.zeros(len(X))
    for term in equation.itertuples():
        x = 1 if term.predictor == "(intercept)" else X[term.predictor]
        total += getattr(term, column) * np.asarray(x == term.level if term.level else x)
    return total


def test_a_cox_models_equation_gives_its_risks():
    study = cc.load_study("followed/breast_german")
    model = cc.fit_final("ridge_cox", study)
    by_hand = 1 - np.exp(-np.exp(sums(model.equation(), "coefficient", study.X)))
    np.testing.assert_allclose(model.predict(study.X)["risk"], by_hand)
    assert model.baseline_hazards() is None


def test_with_a_competing_event_the_two_equations_and_the_baseline_give_the_risks():
    model = cc.fit_final("cox", STUDY)
    of_event = np.exp(sums(model.equation(), "coefficient", STUDY.X))
    of_competing = np.exp(sums(model.equation(), "competing", STUDY.X))
    risk, still_free = 0, 1
    for step in model.baseline_hazards().itertuples():
        a = of_event * step.event
        b = a + of_competing * step.competing
        risk += still_free * (1 - np.exp(-b)) * a / b
        still_free *= np.exp(-b)
    np.testing.assert_allclose(model.predict(STUDY.X)["risk"], risk)


def test_results_and_a_model_keep_their_follow_up_when_saved(tmp_path):
    results = run({"cox": ROSTER["cox"], "m": guessing(STUDY.y)}, STUDY, cc.bootstrap(STUDY, 3))
    results.save(tmp_path)
    again = cc.Results.load(tmp_path)
    assert again.follow_up.timing == STUDY.follow_up.timing
    for metric in ("auc", "oe_ratio", "harrell_c"):
        pd.testing.assert_frame_equal(again.intervals(metric), results.intervals(metric))
    cc.fit_final("cox", STUDY).save(tmp_path)
    assert cc.Model.load(tmp_path).target == "'relapse' by 5 years"


def test_stored_results_with_follow_up_open():
    results = cc.Results.load(REFERENCE / "saved_v2_follow_up")
    in_r = pd.read_csv(IN_R / "cholangitis_measures.csv", index_col=0)["estimate"]
    assert results.follow_up.timing.deadline == "1826 days"
    assert results.intervals("auc").at["full", "estimate"] == pytest.approx(in_r["auc"], abs=1e-5)
    ratio = results.intervals("oe_ratio").at["full", "estimate"]
    assert ratio == pytest.approx(in_r["observed"] / in_r["expected"], abs=1e-5)


@pytest.mark.parametrize("name", ["cox", "ridge_cox", "one_cause", "risk_forest"])
def test_stored_models_of_version_3_give_their_risks(name):
    patients = pd.read_csv(REFERENCE / "models_v3/risks.csv")
    model = cc.Model.load(REFERENCE / "models_v3" / name)
    assert model.timing.horizon == 5
    np.testing.assert_allclose(model.predict(patients)["risk"], patients[name], rtol=1e-9)
