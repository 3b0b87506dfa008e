"""Figures, when users' names are long."""

from itertools import combinations

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from helpers import run, toy_study

import clincompare as cc
from clincompare.classifiers import LDA
from clincompare.data.outcome import OutcomeLabels
from clincompare.report.exhibits import risk_plots
from clincompare.reporting.names import LABELS

LONG = "score_of_the_daily_activities_" * 3 + "visit_{}_" + "as_told_by_an_informant_" * 4
NAMES = [LONG.format(1), LONG.format(2), "W" * 90]
ERRORS = pd.DataFrame([[0.1, 0.2, 0.3], [0.2, 0.3, 0.4]], columns=NAMES)


def forest(names, xlabel="AUC"):
    return risk_plots.forest(pd.DataFrame([[2, 1, 3]] * len(names), names), xlabel)


def row_labels(names):
    return [label.get_text() for label in forest(names).get_yticklabels()]


FIGURES = {
    "rows": lambda _: forest(NAMES),
    "axis": lambda _: forest(["a", "b"], f"AUC minus that of {NAMES[0]}"),
    "calibration": lambda results: risk_plots.smooth_calibration(results, NAMES),
    "decisions": lambda results: risk_plots.decision_curve(results, NAMES, 0.3),
    "risks": lambda results: risk_plots.risks_by_outcome(
        results, NAMES[0], OutcomeLabels(column="dx", positive=NAMES[0], negative=NAMES[1]), 0.3
    ),
    "roc": lambda results: cc.plots.roc(results, NAMES),
    "boxes": lambda _: cc.plots.boxes(ERRORS),
    "ranks": lambda _: cc.plots.ranks(ERRORS),
    "intervals": lambda results: cc.plots.intervals(results.intervals()),
    "pairs": lambda results: cc.plots.differences(results.differences()),
    "against one": lambda results: cc.plots.differences(results.differences(), NAMES[0]),
}


@pytest.fixture(scope="module")
def results():
    study = toy_study()
    return run({name: LDA() for name in NAMES}, study, cc.bootstrap(study, 3))


@pytest.fixture(autouse=True)
def style():
    with plt.rc_context():
        cc.plots.use_style()
        yield
    plt.close("all")


@pytest.mark.parametrize("name", FIGURES)
def test_long_names_leave_the_plot_its_room_and_stay_apart(name, results):
    figure = FIGURES[name](results).figure
    figure.canvas.draw()
    assert sum(ax.get_position().width for ax in figure.axes) > 0.45
    assert figure.get_tightbbox().width < 1.05 * figure.get_figwidth()
    shown = [text for text in figure.findobj(plt.Text) if text.get_visible()]
    texts = [text for text in shown if "score" in text.get_text() or "WW" in text.get_text()]
    assert texts
    for one, other in combinations(texts, 2):
        assert one.get_text() != other.get_text()
        assert not one.get_window_extent().overlaps(other.get_window_extent())


def test_a_shortened_name_keeps_its_start_its_end_and_what_tells_it_from_the_others():
    labels = row_labels([LONG.format(number) + end for number in (1, 2) for end in "ab"])
    assert len(set(labels)) == 4
    for label, end in zip(labels, "abab", strict=True):
        assert label.startswith("score_of") and label.endswith(end) and "…" in label
        assert label.count("\n") <= 4


def test_lines_end_between_words_and_never_before_a_vowel_sign():
    words, camel, hindi = row_labels(["seventeen " * 5 + "end", "Seventeen" * 5, "x" + "कि" * 20])
    assert set(words.split()) == {"seventeen", "end"} and "\n" in words
    assert "\nSeventeen" in camel
    assert "\nकि" in hindi


def test_the_name_of_every_built_in_method_stays_on_one_line():
    assert row_labels(list(LABELS.values())) == list(LABELS.values())
