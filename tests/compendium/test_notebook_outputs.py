import re
from fractions import Fraction

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from clincompare.compendium.notebook_outputs import Report
from clincompare.reporting.tables import Formatted


def test_rates_are_fractions_in_data_and_percentages_in_display(tmp_path):
    table = pd.DataFrame(
        {"rate": [0.256, np.nan], "p": [1e-9, 0.5], "n": [3, 4], "ok": [True, False]}
    )
    table.index = pd.Index(["svm", "mine"], name="method")
    assert Formatted.of(table, "", ["rate"], 2).cells.to_numpy().tolist() == [
        ["Support vector machine", "25.6", "<0.001", "3", "yes"],
        ["mine", "–", "0.500", "4", "no"],
    ]
    Report(tmp_path).table("t", table, "A caption", ["rate"])
    assert (tmp_path / "tables/t.csv").read_text().splitlines()[:2] == [
        "method,rate,p,n,ok",
        "svm,0.256,1e-09,3,True",
    ]


def test_a_figure_names_its_cohort_and_is_the_same_file_each_time(tmp_path):
    saved = []
    for _ in range(2):
        figure = plt.subplots()[0]
        Report(tmp_path, "Simulated").figure("f", figure, "Empty axes.")
        saved.append([(tmp_path / f"figures/f.{kind}").read_bytes() for kind in ("png", "pdf")])
    assert figure.get_suptitle() == "Simulated" and saved[0] == saved[1]


def test_latex_breaks_a_long_table_over_pages_and_wraps_a_wide_one():
    def latex(**columns):
        return Formatted.of(pd.DataFrame(columns), "", [], 2).latex()

    small, long = latex(a=["x"], n=[1]), latex(a=["x"] * 153, n=range(153))
    wide = latex(claim=["many words " * 9], n=[1])
    assert r"\begin{tabular}{lr}" in small and r"\begin{longtable}{lr}" in long
    assert r"\begin{longtable}" in wide
    shares = re.findall(r"linewidth\*(\d+/\d+)", wide)
    assert len(shares) == 2 and sum(map(Fraction, shares)) == 1


@pytest.mark.parametrize("layout", ["none", "constrained"])
def test_a_saved_figure_has_a_margin_all_round(layout, tmp_path):
    report = Report(tmp_path, cohort="A cohort")
    figure, axes = plt.subplots(2, 2, layout=layout)
    axes[1, 0].set(xlabel="x", ylabel="y")
    report.figure("panels", figure, "Four panels.")
    is_ink = plt.imread(tmp_path / "figures/panels.png")[..., :3].min(axis=2) < 0.98
    assert is_ink.any() and is_ink.sum() == is_ink[8:-8, 8:-8].sum()
