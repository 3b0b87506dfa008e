import matplotlib.pyplot as plt
import numpy as np
import pytest
from helpers import run, toy_study

import clincompare as cc
from clincompare.classifiers import LDA, LVQ, QDA

AWKWARD = r"$\nope$ _x"


@pytest.fixture(scope="module")
def results():
    study = toy_study()
    return run({"lda": LDA(), AWKWARD: QDA(), "lvq": LVQ()}, study, cc.bootstrap(study, 8))


@pytest.fixture
def ax():
    yield plt.subplots()[1]
    plt.close()


@pytest.mark.parametrize("name", cc.plots.__all__)
def test_each_plot_draws_on_the_given_axes_and_keeps_names_as_text(name, results, ax):
    tables = {
        "intervals": results.intervals(),
        "differences": results.differences(),
        "roc": results,
        "calibration": results,
    }
    assert getattr(cc.plots, name)(tables.get(name, results.scores()), ax=ax) is ax
    ax.figure.canvas.draw()  # Raises if the name is read as a formula.
    assert ax.get_xlabel()
    assert any("nope" in text.get_text() for text in ax.findobj(plt.Text))


def test_the_roc_curve_has_the_auc_and_its_dot_the_rates(results, ax):
    _, curve, dot = cc.plots.roc(results, ["lda"], ax=ax).lines
    summary = results.summary().loc["lda"]
    assert np.trapezoid(curve.get_ydata(), curve.get_xdata()) == pytest.approx(
        summary["auc"], abs=0.005
    )
    assert dot.get_xydata()[0] == pytest.approx(
        [1 - summary["specificity"], summary["sensitivity"]]
    )


def test_against_turns_a_pair_round(results):
    pair = results.differences().iloc[:1]
    turned = cc.plots.against(pair, "lda").iloc[0]
    assert turned["method_a"] == AWKWARD
    assert list(turned[["difference", "low", "high"]]) == list(
        -pair.iloc[0][["difference", "high", "low"]]
    )


def test_roc_panels_mark_both_arms_and_draw_a_second_curve_only_where_it_differs():
    study = toy_study()
    plan = cc.cross_validation(study, 3)
    first = run({"lda": LDA(), AWKWARD: QDA()}, study, plan)
    second = run({"lda": LDA(), AWKWARD: LDA()}, study, plan).at(0.2)
    figure = cc.plots.roc_panels({"Plain": first, AWKWARD: second})
    figure.canvas.draw()
    assert [[line.get_linestyle() for line in ax.lines].count("--") for ax in figure.axes] == [0, 1]
    assert figure.axes[0].get_title() == "LDA" and len(figure.legends[0].get_texts()) == 2
    for mark, arm in zip(figure.axes[0].lines[-2:], (first, second), strict=True):
        rates = arm.summary().loc["lda"]
        assert mark.get_xydata()[0] == pytest.approx([1 - rates.specificity, rates.sensitivity])
    plt.close(figure)
