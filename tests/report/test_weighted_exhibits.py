"""Whole-number weights give the figures, tables and sentences of repeated rows."""

import re
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from helpers import advise, given_risks, run, toy_study
from scipy.special import expit

import clincompare as cc
from clincompare.classifiers import LDA
from clincompare.report.exhibits import performance, risk_plots
from clincompare.report.prose import findings, verdicts
from clincompare.reporting.weighted import as_repeated_rows

N_ROWS = 300
METHODS = ["fine", "coarse"]  # The second has too few distinct risks to be smoothed.
FIGURES = {
    "roc": lambda results: cc.plots.roc(results),
    "roc at a threshold": lambda results: cc.plots.roc(results.at(0.3)),
    "roc panels": lambda results: cc.plots.roc_panels({"arm": results}),
    "binned calibration": lambda results: cc.plots.calibration(results),
    "smooth calibration": lambda results: risk_plots.smooth_calibration(results, METHODS),
    "decisions": lambda results: risk_plots.decision_curve(results, METHODS, 0.1),
    "risks": lambda results: risk_plots.risks_by_outcome(results, "fine", toy_study().outcome, 0.3),
}


class Sample:
    """One test set three times: without weights, with them, and with its rows repeated."""

    def __init__(self):
        rng = np.random.default_rng(0)
        risk = expit(rng.normal(-0.3, 1.2, N_ROWS))
        self.y = rng.binomial(1, risk)
        # Cases are oversampled, and some rows count for nothing.
        self.weights = np.where(self.y == 1, rng.integers(0, 3, N_ROWS), rng.integers(1, 9, N_ROWS))
        self.copies = np.repeat(np.arange(N_ROWS), self.weights)
        coarse = risk.round(1).clip(0.1, 0.9)
        self.unweighted = given_risks(self.y, fine=risk, coarse=coarse)
        self.weighted = replace(self.unweighted, weights=self.weights)
        self.repeated = given_risks(
            self.y[self.copies], fine=risk[self.copies], coarse=coarse[self.copies]
        )


@pytest.fixture(scope="module")
def sample():
    return Sample()


def drawn(plot):
    """The limits, curves and bars of each panel, as one array."""
    numbers = []
    for ax in plot.figure.axes:
        numbers += [ax.get_xlim(), ax.get_ylim()]
        numbers += [line.get_xydata().ravel() for line in ax.lines]
        numbers += [bars.get_data().values for bars in ax.patches]
    plt.close(plot.figure)
    return np.concatenate(numbers)


def without_intervals(table):
    """The estimates of a table of text. Repeated rows would pass for more patients."""
    return table.drop(columns=["rows", "cases"]).map(lambda cell: cell.split()[0])


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_is_that_of_repeated_rows(name, sample):
    weighted = drawn(FIGURES[name](sample.weighted))
    np.testing.assert_allclose(weighted, drawn(FIGURES[name](sample.repeated)), atol=1e-9)
    unweighted = drawn(FIGURES[name](sample.unweighted))
    assert weighted.shape != unweighted.shape or not np.allclose(weighted, unweighted, atol=0.01)


@pytest.mark.parametrize("scale", [1 / 7, 10_000], ids=["fractions", "a whole population"])
def test_the_scale_of_the_weights_does_not_move_a_calibration_curve(scale, sample):
    curves = []
    for results in (sample.weighted, replace(sample.weighted, weights=scale * sample.weights)):
        figure = risk_plots.smooth_calibration(results, ["fine"])
        plt.close(figure)
        risk, observed = figure.axes[0].lines[-1].get_data()
        curves.append(np.interp(np.linspace(0.1, 0.7, 7), risk, observed))
    np.testing.assert_allclose(*curves, atol=0.005)


def test_rows_too_light_for_a_copy_each_still_count_together():
    rows = pd.DataFrame({"truth": np.arange(50_001) > 0, "probability": 0.5, "weight": 0.1})
    rows.loc[0, "weight"] = 95_000
    assert as_repeated_rows(rows)["truth"].mean() == pytest.approx(0.05, abs=1e-5)


def test_the_slider_is_that_of_repeated_rows(sample):
    rows = performance.slider_rows(sample.weighted, "fine")
    assert rows == performance.slider_rows(sample.repeated, "fine")
    assert rows != performance.slider_rows(sample.unweighted, "fine")


def test_subgroups_have_the_estimates_of_repeated_rows_and_the_counts_of_their_own(sample):
    def by_ward(results, rows):
        wards = pd.DataFrame({"ward": pd.Categorical(np.resize(["a", "b"], N_ROWS)[rows])})
        study = cc.Study(wards, sample.y[rows])
        return performance.by_subgroup(results.at(0.3), "fine", study, wards)

    weighted = by_ward(sample.weighted, np.arange(N_ROWS))
    unweighted = by_ward(sample.unweighted, np.arange(N_ROWS))
    repeated = by_ward(sample.repeated, sample.copies)
    assert without_intervals(weighted).equals(without_intervals(repeated))
    assert not without_intervals(weighted).equals(without_intervals(unweighted))
    assert weighted[["rows", "cases"]].equals(unweighted[["rows", "cases"]])


def test_a_centre_has_the_estimates_of_repeated_rows_and_the_counts_of_its_own():
    study = replace(toy_study(n=150), centres=np.resize(["A", "B", "C"], 150))
    weights = np.random.default_rng(0).integers(1, 5, 150) + 3 * (1 - study.y)
    results = run({"lda": LDA()}, study, cc.by_centre(study))
    table, _ = performance.by_centre(replace(results, weights=weights), "lda")

    own = results.split(0).predictions
    own = own.loc[own.index.repeat(weights[own["row"]])]
    repeated = given_risks(own["truth"].to_numpy(), lda=own["probability"].to_numpy())
    expected = performance.in_words(performance.estimates(repeated, performance.ESSENTIAL), ["lda"])
    estimates = [cell.split()[0] for cell in expected.loc["lda"]]
    assert without_intervals(table).iloc[0].tolist() == estimates
    assert table["rows"].tolist() == [50, 50, 50, 150]


def test_a_verdict_compares_the_weighted_risk_with_the_weighted_share_of_cases(sample):
    figures = []
    for results in (sample.weighted, sample.repeated):
        reasons = verdicts.on_validation(results, "fine", "b.csv").reasons
        figures.append(re.search(r"too high \((.+?)\)", reasons)[1])
    assert figures[0] == figures[1]
    assert f"an observed {sample.y[sample.copies].mean():.1%}" in figures[0]


def test_advice_takes_its_prevalence_from_the_weights_and_its_counts_from_the_rows():
    unweighted = advise(toy_study(n=200), {"lda": LDA()})
    weights = np.where(unweighted.study.y == 1, 1, 16)  # 80 cases in 2,000 patients
    advice = replace(unweighted, results=replace(unweighted.results, weights=weights))
    advice = replace(advice, preferred="lda")
    text = " ".join(advice.conclusion())
    assert "is rare (4.0%)" in text and "is rare" not in " ".join(unweighted.conclusion())
    assert "in 1,000 such patients" in text and "of the 40 cases" in text
    assert max(advice.riley.needed.values()) > max(unweighted.riley.needed.values())
    assert "the table has 200" in text
    assert "in 80 patients (40.0%)" in findings.results_text(advice)
