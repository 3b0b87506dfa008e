"""Distances, ranks and chances over independent tables."""

import numpy as np
import pandas as pd
import pytest

from clincompare.studies.many_tables import across_tables

SCORES = pd.DataFrame({"a": [0.1 + 0.2, 0.4], "b": [0.3, 0.1], "c": [0.2, np.nan]})


def test_distances_and_ranks_follow_the_metrics_direction_and_put_a_failure_last():
    np.testing.assert_allclose(
        across_tables.distances(SCORES, "error"), [[0.1, 0.1, 0], [0.3, 0, np.nan]]
    )
    assert across_tables.ranks(SCORES, "error").to_numpy().tolist() == [[2.5, 2.5, 1], [2, 1, 3]]
    assert across_tables.ranks(SCORES, "auc").to_numpy().tolist() == [[1.5, 1.5, 3], [1, 2, 3]]


@pytest.mark.parametrize(
    "thousandths, baycomp",  # two_on_multiple of baycomp 1.0.3, from 50,000 draws
    [
        ([31, -4, 12, 22, 7, -15, 18, 3, 26, 9.5, -1, 14], (0.524, 0.476, 0)),
        ([-50, 41, -22, 3, -13, 0, -31, 16], (0.066, 0.430, 0.504)),
    ],
)
def test_the_chances_are_baycomps(thousandths, baycomp):
    gains = pd.Series([*thousandths, np.nan]) / 1000
    found = across_tables.chances(gains, 0.0101)
    np.testing.assert_allclose(found, baycomp, atol=0.015)  # 3.5 standard errors
    assert across_tables.chances(-gains, 0.0101) == found[::-1]


def test_the_chances_seldom_find_a_gain_that_is_absent_and_do_find_a_large_one():
    noise = np.random.default_rng(0).normal(0, 0.02, (20, 26))
    sure = {
        gain: np.mean(
            [across_tables.chances(pd.Series(gain + n), 0.01).better >= 0.95 for n in noise]
        )
        for gain in (0, 0.025)
    }
    assert sure[0] == 0 and sure[0.025] >= 0.8


def test_picking_on_other_folds_is_not_flattered_by_the_choice():
    index = pd.MultiIndex.from_product([range(200), range(5)])
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(1000, 20)), index)
    assert (
        abs(across_tables.picked_on_other_folds(noise).mean())
        < 0.15
        < 1.5
        < noise.max(axis=1).mean()
    )
    noise[7] += 10
    noise[3] += 20
    noise.loc[(slice(None), 0), 3] = np.nan  # A method that failed in a fold is never picked.
    assert across_tables.picked_on_other_folds(noise).equals(noise[7].rename(None))


def test_rounding_in_a_sum_decides_no_tie_between_methods():
    folds = pd.MultiIndex.from_product([[0], range(3)])
    merit = pd.DataFrame({"first": [0.3, 0.0, 0.5], "second": [0.1, 0.2, 0.9]}, folds)
    assert (merit.sum() - merit.iloc[2]).idxmax() == "second"  # by the last bit
    assert across_tables.picked_on_other_folds(merit).iloc[2] == 0.5
