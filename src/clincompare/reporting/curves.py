"""ROC and calibration curves, from the weighted held-out predictions of a comparison."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy.stats import rankdata
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_curve

from .._text import not_math
from ..engine.results import Results
from .fonts import with_fonts
from .style import MARKERS, colour, label_in_percent, line_style, method_names
from .weighted import as_repeated_rows, weighted_mean

ROC_AXES = ("100 − specificity (%)", "Sensitivity (%)")
ROC_GRID = np.linspace(0, 1, 201)  # the false positive rates at which curves are averaged
CUT_OFF_MARKERS = MARKERS[:6]  # One fewer than the colours, so that their pairs seldom repeat.


class Rates(NamedTuple):
    """The false and the true positive rate: a point of an ROC curve, or arrays of all of them."""

    false_positive: Any
    true_positive: Any


def _unit_square(ax: Axes | None, xlabel: str, ylabel: str) -> Axes:
    if ax is None:
        _, ax = plt.subplots(figsize=(7.5, 4.5))
    ax.plot([0, 1], [0, 1], color="0.8", linewidth=0.8)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal", ylabel=ylabel)
    ax.yaxis.set_major_formatter(PercentFormatter(1, symbol=""))
    label_in_percent(ax, xlabel)
    return ax


def _legend_beside(ax: Axes, lines: dict[str, Any]) -> Axes:
    if lines:
        names = method_names(lines)
        ax.legend(lines.values(), names, loc="center left", bbox_to_anchor=(1.02, 0.5))
    return with_fonts(ax)


def _mean_roc(results: Results, method: str) -> Rates:
    """A method's curve, averaged vertically over the resamples that hold both classes."""
    predictions = results.of_method(method).dropna(subset="score")
    curves = []
    for _, part in predictions.groupby("resample"):
        if part["truth"].nunique() < 2:
            continue
        ranks = rankdata(part["score"])  # A score may be infinite, which roc_curve refuses.
        false_positive, true_positive, _ = roc_curve(
            part["truth"], ranks, sample_weight=part["weight"]
        )
        curves.append(np.interp(ROC_GRID, false_positive, true_positive))
    mean_curve = np.mean(curves, axis=0) if curves else np.full_like(ROC_GRID, np.nan)
    return Rates(np.append(0, ROC_GRID), np.append(0, mean_curve))


def _operating_point(results: Results, method: str) -> Rates:
    """The pooled rates at the results' threshold, or else at the method's own cut-off."""
    predictions = results.of_method(method)
    if results.threshold is not None:
        predictions = predictions.assign(predicted=predictions["probability"] >= results.threshold)
    is_case = predictions["truth"] == 1
    return Rates(
        false_positive=weighted_mean(predictions[~is_case], "predicted"),
        true_positive=weighted_mean(predictions[is_case], "predicted"),
    )


def _with_predictions(results: Results, methods: list[str] | None) -> list[str]:
    """Those of the methods, or of all, that did not fail in every resample."""
    predicting = set(results.predictions["method"].unique())
    wanted = methods or results.methods
    return [method for method in wanted if method in predicting]


def roc(
    results: Results, methods: list[str] | None = None, legend: bool = True, ax: Axes | None = None
) -> Axes:
    """ROC curves averaged over resamples, with a dot at each method's cut-off.

    Curves are not pooled, because the scores of different fits need not share a scale.

    Parameters
    ----------
    results : Results
        After `Results.at`, the dots are at that threshold.
    methods : list of str, optional
        The methods to draw; all by default. Each has the same colour whichever others are drawn.
    legend : bool
    ax : Axes, optional
    """
    ax = _unit_square(ax, *ROC_AXES)
    lines = {}
    for method in _with_predictions(results, methods):
        number = results.methods.index(method)
        (curve,) = ax.plot(*_mean_roc(results, method), linewidth=1.3, **line_style(number))
        (dot,) = ax.plot(
            *_operating_point(results, method),
            CUT_OFF_MARKERS[number % len(CUT_OFF_MARKERS)],
            color=colour(number),
            markeredgecolor="white",
            markersize=8,
            zorder=3,
        )
        lines[method] = (curve, dot)
    return _legend_beside(ax, lines) if legend else ax


def _draw_arms(ax: Axes, arms: Mapping[str, Results], method: str) -> None:
    """One method's panel of `roc_panels`."""
    curves = [_mean_roc(results, method) for results in arms.values()]
    for number, (arm, results) in enumerate(arms.items()):
        is_first = number == 0
        if is_first or not np.allclose(curves[number], curves[0], equal_nan=True):
            dashes = "-" if is_first else "--"
            ax.plot(*curves[number], dashes, color=colour(number), linewidth=1.2)
        ax.plot(
            *_operating_point(results, method),
            MARKERS[number % len(MARKERS)],
            color=colour(number),
            fillstyle="full" if is_first else "none",
            markersize=7 if is_first else 10,
            markeredgewidth=1.5,
            label=not_math(arm),
            clip_on=False,
            zorder=3,
        )


def roc_panels(arms: Mapping[str, Results], n_columns: int = 4) -> Figure:
    """A new figure with a panel for each method: its ROC curve, and its cut-off in each arm.

    Parameters
    ----------
    arms : mapping
        Runs of the same methods, by name. A later arm's curve is drawn, dashed, only where it is
        not the first arm's.
    n_columns : int
        The most panels in a row.
    """
    methods = next(iter(arms.values())).methods
    titles = method_names(methods)
    n_columns = min(n_columns, len(methods))
    n_rows = math.ceil(len(methods) / n_columns)
    side = min(2.6, 7.2 / n_columns)  # of a panel, in inches
    figure = plt.figure(figsize=(0.4 + side * n_columns, 1.1 + side * n_rows), layout="constrained")
    xlabel, ylabel = ROC_AXES
    for place, method in enumerate(methods):
        ax = _unit_square(figure.add_subplot(n_rows, n_columns, place + 1), xlabel, ylabel)
        _draw_arms(ax, arms, method)
        ax.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
        ax.set_title(titles[place], fontsize=9.5)
        is_lowest = place + n_columns >= len(methods)
        is_leftmost = place % n_columns == 0
        ax.set_xlabel(xlabel if is_lowest else "", fontsize=9)
        ax.set_ylabel(ylabel if is_leftmost else "", fontsize=9)
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=len(arms))
    return figure


def calibration(
    results: Results, methods: list[str] | None = None, n_bins: int = 8, ax: Axes | None = None
) -> Axes:
    """The observed share of positives against the held-out probability, in bins of equal weight.

    It draws the given `methods`, or all, apart from those that give no probabilities.
    """
    ax = _unit_square(ax, "Predicted probability (%)", "Observed share of positives (%)")
    lines = {}
    for method in _with_predictions(results, methods):
        predictions = results.of_method(method).dropna(subset="probability")
        if predictions.empty:
            continue
        rows = as_repeated_rows(predictions)
        observed, predicted = calibration_curve(
            rows["truth"], rows["probability"], n_bins=n_bins, strategy="quantile"
        )
        style = line_style(results.methods.index(method))
        (lines[method],) = ax.plot(predicted, observed, marker="o", markersize=4, **style)
    return _legend_beside(ax, lines)
