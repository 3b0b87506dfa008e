"""What is said of a model's risks, on simulated patients whose true risks are known."""

import numpy as np
import pandas as pd
import pytest
from helpers import given_risks
from scipy.special import expit

from clincompare.report.prose import verdicts


def judged(distort, n=2000, seed=0, **options):
    """The verdict on a model whose log odds are the true ones after `distort`."""
    rng = np.random.default_rng(seed)
    log_odds = rng.normal(-0.5, 1.5, n)
    y = (rng.random(n) < expit(log_odds)).astype(int)
    results = given_risks(y, model=expit(distort(log_odds)))
    return verdicts.on_validation(results, "model", "b.csv", **options)


def interval(estimate, low, high):
    return pd.Series({"estimate": estimate, "low": low, "high": high})


@pytest.mark.parametrize("seed", range(3))
def test_true_risks_hold(seed):
    verdict = judged(lambda x: x, seed=seed, threshold=0.3)
    assert verdict.passed and verdict.short == "The model held on b.csv."


@pytest.mark.parametrize(
    ("distort", "reason"),
    [
        (lambda x: x - 1, "Its risks are too low"),
        (lambda x: x + 1, "Its risks are too high"),
        (lambda x: 2 * x + 0.5, "are too extreme"),
        (lambda x: x / 2 - 0.2, "are too cautious"),
        (lambda x: np.sort(x), "not shown to rank patients better than chance"),
    ],
)
def test_wrong_risks_do_not_hold_and_the_fault_is_named(distort, reason):
    verdict = judged(distort)
    assert verdict.passed is False and verdict.short == "The model did not hold on b.csv."
    assert reason in verdict.reasons


def test_a_decision_curve_below_treating_everyone_is_told():
    assert "did worse than treating everyone" in judged(lambda x: x - 2.5, threshold=0.1).reasons


def test_a_fall_in_the_auc_counts_only_if_chance_cannot_explain_it():
    sure = judged(lambda x: x, expected=interval(0.95, 0.93, 0.97))
    unsure = judged(lambda x: x, expected=interval(0.95, 0.7, 1))
    assert (sure.passed, unsure.passed) == (False, None)
    assert "fell from 0.95 to 0.8" in sure.reasons and "may be chance" in unsure.reasons


def test_a_small_table_never_gets_a_firm_pass():
    found = [judged(lambda x: x, n=120, seed=seed) for seed in range(20)]
    assert sum(verdict.passed is False for verdict in found) <= 4
    for verdict in found:
        assert not verdict.short.startswith("The model held")
        assert verdict.passed is False or "a firm verdict needs 100" in verdict.reasons


@pytest.mark.parametrize(
    ("slope", "start"),
    [
        (interval(0.64, 0.26, 1.03), "Its risks may well be too extreme"),
        (interval(0.64, 0.4, 0.9), "Its risks are too extreme"),
        (interval(1.5, 1.1, 1.9), "Its risks are too cautious"),
        (interval(0.91, 0.0, 1.83), "The data leave open whether its risks are too extreme or too"),
        (interval(0.95, 0.7, 1.2), "The data leave open whether its risks are too extreme:"),
        (interval(1.0, 0.9, 1.1), "The spread of its risks is about right"),
        (interval(np.nan, np.nan, np.nan), "Its calibration slope cannot be estimated"),
    ],
)
def test_only_a_precise_slope_near_one_reassures(slope, start):
    assert verdicts.on_slope(slope).startswith(start)
