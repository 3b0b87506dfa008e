import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2

from clincompare import classifiers as c
from clincompare.classifiers.chaid import bin_edges, bonferroni_multiplier


def test_chaid_on_the_titanic():
    died_and_survived = {
        ("female", "C"): (11, 102),
        ("female", "Q"): (23, 37),
        ("female", "S"): (93, 198),
        ("female", None): (0, 2),
        ("male", "C"): (109, 48),
        ("male", "Q"): (56, 7),
        ("male", "S"): (517, 106),
    }
    rows = []
    for (sex, port), (died, survived) in died_and_survived.items():
        rows += [(sex, port, 0)] * died + [(sex, port, 1)] * survived
    table = pd.DataFrame(rows, columns=["sex", "port", "survived"])
    model = c.CHAID().fit(table[["sex", "port"]], table["survived"])
    root = model.root_.split
    women = model.root_.children[0].split
    men = model.root_.children[1].split
    assert (root.predictor, root.statistic) == (0, pytest.approx(365.887, abs=1e-3))
    assert set(women.conditions) == {"in {C} or missing", "in {Q, S}"}
    assert set(men.conditions) == {"in {C}", "in {Q, S}"}
    assert [women.statistic, men.statistic] == pytest.approx([24.0937, 16.4414], abs=1e-4)
    # Four categories fall into two groups in 7 ways, and three in 3.
    assert men.pvalue == pytest.approx(3 * chi2.sf(men.statistic, 1))
    assert women.pvalue == pytest.approx(7 * chi2.sf(women.statistic, 1))
    assert "port in {Q, S} (573 0, 113 1) -> 0" in model.describe()


def test_chaid_splits_a_number_many_ways():
    x = np.arange(100.0)[:, None]
    model = c.CHAID().fit(x, (x[:, 0] >= 30) & (x[:, 0] < 70))
    assert model.root_.split.conditions == ["<= 29", "> 29 and <= 69", "> 69"]


def test_chaids_bins_and_multipliers():
    assert bin_edges(np.arange(1.0, 21), 10).tolist() == [2, 4, 6, 8, 10, 12, 14, 16, 18]
    assert bonferroni_multiplier(10, 3, ordered=True, floating=False) == 36
    assert bonferroni_multiplier(5, 3, ordered=False, floating=False) == 25  # Stirling's number.
    assert bonferroni_multiplier(4, 2, ordered=True, floating=True) == 5
