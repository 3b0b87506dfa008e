"""Weights for censoring."""

import numpy as np
import pytest
from statsmodels.duration.survfunc import CumIncidenceRight

import clincompare as cc
from clincompare.data.follow_up import COMPETING, FollowUp, Timing


def event(time, cause, horizon=5):
    return FollowUp(np.array(time), np.array(cause), Timing(horizon)).events()[0]


def test_by_hand_an_event_at_a_tie_leaves_before_the_censoring():
    # At 2, one of the five who go past the event is lost, and at 4 one of three.
    found = event([1, 2, 2, 3, 4, 6, 7], [1, 1, 0, 2, 0, 1, 0])
    assert found.truth.tolist() == [1, 1, 0, 0, 0, 0, 0]
    np.testing.assert_allclose(found.weights, [1, 1, 0, 5 / 4, 0, 15 / 8, 15 / 8])


@pytest.mark.parametrize("seed", range(10))
def test_weights_average_1_and_give_the_aalen_johansen_estimate(seed):
    rng = np.random.default_rng(seed)
    time, cause = rng.integers(0, 12, 80), rng.integers(3, size=80)
    found = event(time, cause)
    curve = CumIncidenceRight(time, cause)
    assert found.weights.mean() == pytest.approx(1)
    assert found.prevalence == pytest.approx(curve.cinc[0][curve.times <= 5][-1])


@pytest.mark.parametrize("stragglers", [[], [5.1]])
def test_a_study_that_closes_at_the_horizon_knows_those_who_reach_it(stragglers):
    time = [1, 2, 5, 5, 5, 5, *stragglers]
    found = event(time, [1, 0, 1, 0, 0, 0] + [0] * len(stragglers))
    assert found.truth[:3].tolist() == [1, 0, 1]
    assert found.weights[1] == 0
    np.testing.assert_allclose(found.weights[2:], (len(time) - 1) / (len(time) - 2))


def test_rows_that_end_before_the_horizon_cannot_be_fitted_or_scored():
    short = FollowUp(np.array([1, 2, 3]), np.array([1, 2, 0]), Timing(5))
    assert np.isnan(short.events()[0].prevalence)
    with pytest.raises(ValueError, match="as far as the horizon"):
        short.for_fit()


def test_with_nobody_lost_any_classifier_will_do():
    y, weights = FollowUp(np.array([1, 2, 8, 9]), np.array([1, 2, 1, 0]), Timing(5)).for_fit()
    assert y.tolist() == [1, 0, 0, 0] and weights is None


@pytest.mark.parametrize("key", cc.catalogue("followed").index)
def test_a_bundled_cohort_has_its_catalogues_counts(key):
    study, entry = cc.load_study(f"followed/{key}"), cc.catalogue("followed").loc[key]
    follow_up = study.follow_up
    early = follow_up.is_lost & (follow_up.time < follow_up.horizon)
    found = [*study.X.shape, study.y.sum(), follow_up.ended_in(COMPETING).sum(), early.sum()]
    names = ["rows", "predictors", "events", "competing_events", "censored_early"]
    assert found == entry[names].tolist()
