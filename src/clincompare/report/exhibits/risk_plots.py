"""Figures of risks: calibration, their use at a threshold, and estimates on their own scale."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from ..._text import quoted
from ...data.outcome import OutcomeLabels
from ...engine.results import Results
from ...reporting.labels import fitted
from ...reporting.style import BLUE, COLOURS, GREY, LINE_HEIGHT, RED, method_names, row_axes
from ...reporting.weighted import as_repeated_rows

AXIS_WIDTH = 36  # in ems, for the label under a plot
TITLE_WIDTH = 15  # in ems, for that of a panel
BESIDE = {"loc": "center left", "bbox_to_anchor": (1, 0.5)}
N_BARS = 30  # in a histogram of risks
PANELS_IN_A_ROW = 3
FEWEST_TO_SMOOTH = 15  # distinct risks
TAIL = 0.01  # The share of risks at each end for which a smoothed curve is too unsure to draw.


class CalibrationCurve(NamedTuple):
    """The share of cases that was observed at each risk."""

    risk: np.ndarray
    observed: np.ndarray
    is_smoothed: bool

    def at(self, risks: Any) -> np.ndarray:
        """The observed share at each of these risks."""
        return np.interp(risks, self.risk, self.observed)

    def mean_error(self, risks: Any) -> float:
        """The mean distance of these risks from the curve."""
        return float(np.abs(self.at(risks) - risks).mean())

    def without_tails(self) -> "CalibrationCurve":
        """The part that is sure enough to draw."""
        if not self.is_smoothed:
            return self
        lowest, highest = np.quantile(self.risk, [TAIL, 1 - TAIL])
        drawn = (self.risk >= lowest) & (self.risk <= highest)
        return self._replace(risk=self.risk[drawn], observed=self.observed[drawn])


def in_percent(*axes: Axis) -> None:
    """Show fractions as percentages."""
    for axis in axes:
        axis.set_major_formatter(lambda share, _: f"{100 * share:g}")


def forest(
    table: pd.DataFrame, xlabel: str, line: float | None = None, percent: bool = False
) -> Axes:
    """A forest plot: a dot and an interval for each row.

    Parameters
    ----------
    table : DataFrame
        Three columns, which are an estimate and its two limits. The index names the rows.
    xlabel : str
    line : float, optional
        Where to draw a line of reference.
    percent : bool
        Show fractions as percentages.
    """
    (xlabel,) = fitted([xlabel], AXIS_WIDTH)
    ax = row_axes(None, fitted(table.index), xlabel)
    estimate, low, high = table.to_numpy(float).T
    ax.hlines(range(len(table)), low, high, color=BLUE)
    ax.plot(estimate, range(len(table)), "o", color=BLUE)
    if line is not None:
        ax.axvline(line, color=GREY, linewidth=0.8)
    if percent:
        in_percent(ax.xaxis)
    ax.set_xlabel(xlabel)
    return ax


def span_of(predictions: Sequence[pd.DataFrame]) -> float:
    """A risk that nearly all of these predictions are under."""
    high_risks = [np.quantile(own["probability"], 1 - TAIL) for own in predictions]
    return min(1.0, 1.1 * max(high_risks))


def calibration_curve(predictions: pd.DataFrame, span: float) -> CalibrationCurve:
    """Lowess without its robustness steps, which would take the rarer class for outliers.

    The `predictions` are from `as_repeated_rows`, and most of their risks lie between 0 and `span`.
    """
    from statsmodels.nonparametric.smoothers_lowess import lowess

    risk = predictions["probability"].to_numpy()
    truth = predictions["truth"].to_numpy()
    distinct = np.unique(risk)
    if len(distinct) < FEWEST_TO_SMOOTH:
        observed = np.array([truth[risk == value].mean() for value in distinct])
        return CalibrationCurve(distinct, observed, is_smoothed=False)
    # A little jitter, or a window of tied risks would have no width.
    jittered = risk + np.random.default_rng(0).normal(0, 0.002 * span, len(risk))
    in_order, observed = lowess(truth, jittered, it=0, delta=0.01 * span).T
    return CalibrationCurve(in_order, observed.clip(0, 1), is_smoothed=True)


def _panels(titles: list[str]) -> tuple[Figure, list[Axes]]:
    """A figure with a panel for each title."""
    n_columns = min(len(titles), PANELS_IN_A_ROW)
    n_rows = math.ceil(len(titles) / n_columns)
    extra_lines = max(title.count("\n") for title in titles)
    panel_height = 2.7 if n_columns > 1 else 3.6
    panel_height += LINE_HEIGHT * extra_lines
    figure = plt.figure(figsize=(max(2.7 * n_columns, 4), 0.3 + panel_height * n_rows))
    panels = []
    for place, title in enumerate(titles, start=1):
        ax = figure.add_subplot(n_rows, n_columns, place)
        ax.set_title(title, fontsize=10)
        panels.append(ax)
    return figure, panels


def _draw_calibration(ax: Axes, curve: CalibrationCurve, risk: pd.Series, top: float) -> None:
    """The diagonal, a histogram of the risks, and the curve, on axes from 0 to `top`."""
    ax.plot([0, top], [0, top], color="0.7", linewidth=0.8)
    counts, edges = np.histogram(risk, N_BARS, (0, top))
    heights = 0.2 * top * counts / max(counts.max(), 1)
    ax.stairs(heights, edges, fill=True, color="0.85")
    ax.plot(curve.risk, curve.observed, "-" if curve.is_smoothed else "o", color=BLUE)
    limits = (-0.02 * top, 1.02 * top)
    ax.set(xlim=limits, ylim=limits, aspect="equal")
    in_percent(ax.xaxis, ax.yaxis)


def smooth_calibration(results: Results, methods: Sequence[str]) -> Figure:
    """A panel for each method: the observed share against the risk, over a histogram of risks."""
    return _calibration_panels([results.of_method(key) for key in methods], method_names(methods))


def event_calibration(own: Results, names: Sequence[str]) -> Figure:
    """The same for one method on several classes, with a panel for each event of those `names`."""
    predictions = [event.of_method(own.methods[0]) for event in own.by_event()]
    return _calibration_panels(predictions, fitted(map(quoted, names), TITLE_WIDTH))


def _calibration_panels(weighted: list[pd.DataFrame], titles: list[str]) -> Figure:
    predictions = [as_repeated_rows(own) for own in weighted]
    span = span_of(predictions)
    curves = [calibration_curve(own, span).without_tails() for own in predictions]
    # Where the risks are too low, the observed shares lie above all of them.
    top = span
    for curve in curves:
        top = max(top, curve.observed.max())

    figure, panels = _panels(titles)
    for ax, curve, own in zip(panels, curves, predictions, strict=True):
        _draw_calibration(ax, curve, own["probability"], top)
    figure.supxlabel("Predicted risk (%)", fontsize=10)
    figure.supylabel("Observed share of cases (%)", fontsize=10)
    return figure


def banded_calibration(own: Results, band: pd.DataFrame, is_smoothed: bool) -> Axes:
    """One model's curve. By risk, `band` has the `observed` share and its `low` and `high`."""
    rows = as_repeated_rows(own.of_method(own.methods[0]))
    risk = band.index.to_numpy()
    curve = CalibrationCurve(risk, band["observed"].to_numpy(), is_smoothed)
    _, ax = plt.subplots(figsize=(4.4, 4.2))
    _draw_calibration(ax, curve, rows["probability"], max(span_of([rows]), band["high"].max()))
    if is_smoothed:
        ax.fill_between(risk, band["low"], band["high"], color=BLUE, alpha=0.2, linewidth=0)
    else:
        ax.vlines(risk, band["low"], band["high"], color=BLUE)
    ax.set(xlabel="Predicted risk (%)", ylabel="Observed share of cases (%)")
    return ax


def decision_curve(results: Results, methods: Sequence[str], threshold: float) -> Axes:
    """Net benefit over the thresholds that could matter, beside treating all and treating none.

    The first method is drawn bold, and a dotted line marks the `threshold`. See Vickers and Elkin
    (2006), Med Decis Making 26:565-574.
    """
    prevalence = results.event.prevalence
    highest = min(0.95, max(0.3, 2.5 * threshold, 2 * prevalence))
    thresholds = np.linspace(0.005, max(highest, threshold), 60)
    curves = results.only(methods).net_benefit(thresholds)

    _, ax = plt.subplots(figsize=(7.5, 3.8))
    names = method_names(methods)
    for place, method in enumerate(methods):
        name = textwrap.indent(names[place], " ")  # This keeps a leading underscore in the legend.
        width = 2.2 if place == 0 else 1.2
        ax.plot(curves[method], label=name, color=COLOURS[place], linewidth=width)
    ax.plot(curves["treat_all"], "--", color=GREY, label=" Treat all")
    ax.axhline(0, color="k", linewidth=0.8, label=" Treat none")
    ax.axvline(threshold, color=GREY, linestyle=":")
    ax.set_ylim(-0.2 * prevalence, 1.05 * prevalence)
    ax.set(xlabel="Threshold (%)", ylabel="Net benefit", xmargin=0)
    ax.legend(**BESIDE)
    in_percent(ax.xaxis)
    return ax


def risks_by_outcome(
    results: Results, method: str, outcome: OutcomeLabels, threshold: float
) -> Axes:
    """A histogram of one method's held-out risks for each class, with the `threshold` marked."""
    predictions = results.of_method(method)
    highest = max(predictions["probability"].max(), threshold)
    edges = np.linspace(0, min(1, 1.05 * highest), N_BARS + 1)
    names = fitted([quoted(outcome.negative), quoted(outcome.positive)])

    _, ax = plt.subplots(figsize=(7.5, 3))
    for truth, colour in enumerate([BLUE, RED]):
        of_class = predictions[predictions["truth"] == truth]
        totals, _ = np.histogram(of_class["probability"], edges, weights=of_class["weight"])
        shares = totals / of_class["weight"].sum()
        ax.stairs(shares, edges, fill=True, color=colour, alpha=0.45, label=names[truth])
    ax.axvline(threshold, color=GREY, linestyle=":")
    ax.set(xlabel="Predicted risk (%)", ylabel="Share of the class (%)", xmargin=0)
    if any("\n" in name for name in names):  # Inside, a large legend would hide the bars.
        ax.legend(**BESIDE)
    else:
        ax.legend()
    in_percent(ax.xaxis, ax.yaxis)
    return ax
