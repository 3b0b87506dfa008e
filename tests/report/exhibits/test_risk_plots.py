"""Figures of risks show all that they draw."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from helpers import given_risks

from clincompare.report.exhibits.risk_plots import smooth_calibration


@pytest.mark.parametrize("decimals", [1, 6], ids=["few risks", "many risks"])
def test_the_calibration_of_risks_that_are_far_too_low_stays_in_view(decimals):
    rng = np.random.default_rng(0)
    true_risk = rng.uniform(0.1, 0.6, 2000).round(decimals)
    results = given_risks(rng.binomial(1, true_risk), model=true_risk / 10)
    figure = smooth_calibration(results, ["model"])
    plt.close(figure)
    (ax,) = figure.axes
    observed = ax.lines[-1].get_ydata()
    assert observed.max() == pytest.approx(0.6, abs=0.1)
    assert observed.max() <= ax.get_ylim()[1]
