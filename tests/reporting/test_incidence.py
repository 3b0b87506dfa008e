"""Cumulative incidence against R, and the figure's numbers at risk."""

import numpy as np
import pandas as pd
import pytest
from helpers import REFERENCE

import clincompare as cc
from clincompare.data.follow_up import FollowUp, Timing
from clincompare.reporting.incidence import cumulative_incidence, incidence_figure, median_follow_up

IN_R = pd.read_csv(REFERENCE / "followed/cohort_measures.csv", index_col="key")
SMALL = FollowUp(np.array([1, 2, 3, 4, 6, 8]), np.array([1, 0, 2, 1, 0, 0]), Timing(5, "year"))


@pytest.mark.parametrize("key", IN_R.index)
def test_the_risk_by_the_horizon_and_its_error_are_rs(key):
    follow_up = cc.load_study(f"followed/{key}").follow_up
    curve = cumulative_incidence(follow_up)
    estimate, low, high = curve.loc[follow_up.horizon]
    assert estimate == pytest.approx(IN_R.at[key, "observed"], abs=1e-9)
    assert (high - low) / 3.92 == pytest.approx(IN_R.at[key, "observed_se"], rel=0.02)
    assert curve["estimate"].is_monotonic_increasing and curve.index[0] == 0


def test_a_curve_stops_with_its_follow_up_and_a_cause_that_never_occurs_has_no_risk():
    assert cumulative_incidence(SMALL.take(np.arange(4))).index[-1] == 4
    assert not cumulative_incidence(SMALL.take(np.array([0, 1, 4])), cause=2)["estimate"].any()


def test_the_median_follow_up_by_hand():
    # The chance of still being followed is 4/5 after time 2, and 2/5 after time 6.
    assert median_follow_up(SMALL) == 6


def test_curves_of_the_same_patients_share_their_numbers_at_risk():
    _, below = incidence_figure({"relapse": (SMALL, 1), "death": (SMALL, 2)}, "Risk (%)").axes
    assert [text.get_text() for text in below.texts] == ["6", "6", "5", "4", "3", "2"]
