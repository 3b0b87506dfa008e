"""What a report shows of follow-up, against R and against sums done by hand."""

import numpy as np
import pandas as pd
import pytest
from helpers import FOLLOWED, REFERENCE, followed_study, followed_table, run

import clincompare as cc
from clincompare.classifiers.cox_inference import cox_regression
from clincompare.data.follow_up import FollowUp, Timing
from clincompare.evaluation import sample_size
from clincompare.report.exhibits import patients, ratios, risk_groups
from clincompare.report.prose import follow_up_text
from clincompare.reporting.incidence import incidence_at_horizon, median_follow_up


def burns_terms():
    study = cc.load_study("followed/burns")
    X = study.X
    terms = np.column_stack([X.percent_burned / 10, X.sex == "female", X.trunk == "no"])
    return terms.astype(float), study.follow_up.time, study.follow_up.cause == 1


def test_hazard_ratios_their_errors_and_their_check_are_rs():
    expected = pd.read_csv(REFERENCE / "followed/burns_ratios.csv")
    X, time, happened = burns_terms()
    fit = cox_regression(X, time, happened, np.arange(len(X)))
    assert fit.slopes == pytest.approx(expected["slope"].to_numpy(), abs=1e-7)
    assert fit.errors == pytest.approx(expected["se"].to_numpy(), abs=1e-7)
    assert fit.p_proportional == pytest.approx(expected["p_proportional"].to_numpy(), abs=1e-6)
    assert fit.p_all_proportional == pytest.approx(expected["p_global"][0], abs=1e-6)

    in_pairs = cox_regression(X, time, happened, np.arange(len(X)) // 2)
    assert in_pairs.errors == pytest.approx(expected["robust_se"].to_numpy(), abs=1e-7)


@pytest.mark.parametrize(("shape", "fewest", "most"), [(1, 2, 20), (2.5, 190, 200)])
def test_the_check_of_proportional_hazards_errs_seldom_either_way(shape, fewest, most):
    rng = np.random.default_rng(0)
    group = np.repeat([0.0, 1.0], 75)
    n_rejected = 0
    for _ in range(200):
        time = rng.weibull(np.where(group == 1, shape, 1))
        fit = cox_regression(group[:, None], time.clip(max=2), time < 2, np.arange(150))
        n_rejected += fit.p_all_proportional < 0.05
    assert fewest <= n_rejected <= most


def test_a_level_without_events_has_no_ratio_and_the_others_are_still_checked():
    table = followed_table()
    has_room = (table.status != "relapse") & (table.index % 5 == 0)
    table["ward"] = np.where(has_room, "side room", "main")
    study = cc.read_study(table, "status", "relapse", **FOLLOWED)
    found, remark = ratios.hazard_ratios(study)
    assert found.loc["ward: side room against main", "adjusted"] == "none: separation"
    assert found["p_proportional_hazards"].isna().sum() == 1
    assert "Schoenfeld" in remark


def test_the_flow_accounts_for_every_row_and_the_baseline_hides_a_small_group():
    table = followed_table()
    deaths = table.index[(table.status == "death") & (table.years <= 5)]
    table = table.drop(deaths[3:])
    study = cc.read_study(table, "status", "relapse", **FOLLOWED)
    flow = patients.flow(study)["number"]
    assert flow["Of the rows: 'death' first"] == 3
    assert flow.filter(like="Of the rows").sum() == len(table)
    headings = patients.baseline_table(study).columns.str.replace(r" \(n = \d+\)", "", regex=True)
    assert list(headings[1:-1]) == ["all", "'relapse' by 5 years", "censored before 5 years"]


def test_the_incidence_of_each_cohort_is_rs():
    for row in pd.read_csv(REFERENCE / "followed/cohort_measures.csv").itertuples():
        found = incidence_at_horizon(cc.load_study(f"followed/{row.key}").follow_up)
        assert found["estimate"] == pytest.approx(row.observed, abs=1e-9)
        assert found["high"] - found["low"] == pytest.approx(2 * 1.96 * row.observed_se, rel=0.04)


def test_the_incidence_is_unknown_only_if_the_last_patient_is_lost():
    ends_in_event = FollowUp([1, 2, 3], [1, 0, 1], Timing(5))
    assert incidence_at_horizon(ends_in_event)["estimate"] == 1
    assert incidence_at_horizon(FollowUp([1, 2, 3], [1, 1, 0], Timing(5))).isna().all()


def test_the_median_follow_up_is_by_the_reverse_curve():
    # The curve of staying uncensored is 3/4 after time 2, and 3/8 after time 4.
    follow_up = FollowUp([1, 2, 3, 4, 9], [1, 0, 1, 0, 0], Timing(5, "year"))
    assert median_follow_up(follow_up) == 4
    assert "median follow-up was 4 years" in follow_up_text.length_of_follow_up(follow_up)
    nobody_censored = FollowUp([1, 2, 9], [1, 1, 1], Timing(5, "year"))
    assert "last contact was 2 years" in follow_up_text.length_of_follow_up(nobody_censored)


def test_risk_groups_hold_the_censored_too_and_are_in_order():
    study = followed_study(n=300)
    results = run({"cox": cc.prepared(cc.classifiers.Cox())}, study, cc.cross_validation(study))
    risks = risk_groups.mean_risks(results, "cox")
    table = risk_groups.table(risk_groups.thirds(risks, study.groups), risks, study.follow_up)
    assert list(table["rows"]) == [100, 100, 100]
    assert table["censored early"].sum() == study.follow_up.is_lost.sum() > 0
    assert table["events"].is_monotonic_increasing


def test_tied_risks_stay_in_one_group():
    risks = pd.Series([0.1] * 50 + [0.4] * 10)
    groups = risk_groups.thirds(risks, np.arange(60))
    assert [len(rows) for rows in groups.values()] == [50, 10]


@pytest.mark.parametrize(
    ("effect", "said"), [(0, "not significantly related"), (1, "too low"), (-1, "too high")]
)
def test_censoring_that_depends_on_the_risk_is_told_with_its_direction(effect, said):
    rng = np.random.default_rng(1)
    x = rng.normal(size=500)
    event, loss = rng.exponential(8 / np.exp(x)), rng.exponential(8 / np.exp(effect * x))
    follow_up = FollowUp(np.minimum(event, loss), (event < loss).astype(int), Timing(5))
    trend = risk_groups.trend_in_censoring(pd.Series(x), follow_up, np.arange(500))
    (sentence,) = follow_up_text.on_censoring(trend)
    assert said in sentence
    if effect:
        bias = follow_up.events()[0].prevalence - (event <= 5).mean()
        assert np.sign(bias) == -effect


def test_the_sample_size_for_times_is_that_of_rileys_example():
    # Recurrent thromboembolism, in Riley et al. (2020): 0.065 events a year, over 2.07 years.
    sizes = sample_size.riley_for_times(30, 0.065 * 2.07, 2.07, horizon=2, r2=0.051)
    assert sizes["little overfitting"] == 5143
    assert sizes["little optimism"] == pytest.approx(1039, abs=2)

    error = np.sqrt(0.065 / (2.07 * sizes["a precise overall risk"]))
    assert np.exp(-2 * (0.065 - 1.96 * error)) - np.exp(-2 * 0.065) == pytest.approx(0.05, abs=1e-3)


def test_the_r2_that_a_c_implies_is_the_hand_calculation():
    # A C of 0.69 gives D = 1.115, Royston's R2 = 0.229, and O'Quigley's 0.328. With 161 events
    # the likelihood ratio is then 64.1, which in 1,200 patients is a Cox-Snell R2 of 0.052.
    assert sample_size.r2_from_concordance(0.69, 161 / 1200) == pytest.approx(0.052, abs=5e-4)
    assert sample_size.r2_from_concordance(0.45, 0.3) == 0
