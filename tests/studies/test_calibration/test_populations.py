"""The calibration's real cohorts, and the tables that are drawn from them."""

import numpy as np
import pytest

import clincompare as cc
from clincompare.studies.test_calibration.populations import Population, cohort


def test_the_cohorts_have_their_sources_counts():
    assert [(len(s.y), s.y.sum()) for s in map(cohort, ["flchain", "rotterdam"])] == [
        (5834, pytest.approx(0.275 * 5834, abs=3)),
        (2837, 753),
    ]


def test_rare_outcomes_second_rows_and_failures():
    rng = np.random.default_rng(0)
    population = Population("flchain", 2000, 0.08, True, 0.2, ("lda",))
    shares = [population.draw(rng).y.mean() for _ in range(20)]
    assert np.mean(shares) == pytest.approx(0.08, abs=0.005)
    study = population.draw(rng)
    assert study.simulated
    assert set(np.bincount(study.groups)) == {2}
    (risks,) = population.risks(study, cc.bootstrap(study, 200).counts, rng).values()
    assert np.isnan(risks).all(axis=1).mean() == pytest.approx(0.2, abs=0.07)
