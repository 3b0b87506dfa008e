"""Figures of risks: calibration, their use at a threshold, and estimates on their own scale."""

import textwrap
from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..._text import quoted
from ...data.study import Outcome
from ...engine.results import Results
from ...reporting.labels import fitted
from ...reporting.names import label
from ...reporting.plots import BLUE, COLOURS, GREY, RED, row_axes

AXIS_WIDTH = 36  # in ems, for the label under a plot
BESIDE = {"loc": "center left", "bbox_to_anchor": (1, 0.5)}


def _in_percent(*axes: Axes, which: str = "x") -> None:
    for ax in axes:
        for name in which:
            getattr(ax, f"{name}axis").set_major_formatter(lambda share, _: f"{100 * share:g}")


def forest(
    table: pd.DataFrame, xlabel: str, line: float | None = None, percent: bool = False
) -> Axes:
    """An estimate and its two limits for each row, whose names are the index."""
    (xlabel,) = fitted([xlabel], AXIS_WIDTH)
    ax = row_axes(None, fitted(table.index), xlabel)
    estimate, low, high = table.to_numpy(float).T
    ax.hlines(range(len(table)), low, high, color=BLUE)
    ax.plot(estimate, range(len(table)), "o", color=BLUE)
    if line is not None:
        ax.axvline(line, color=GREY, linewidth=0.8)
    if percent:
        _in_percent(ax)
    ax.set_xlabel(xlabel)
    return ax


def _predictions(results: Results, method: str) -> tuple[np.ndarray, np.ndarray]:
    rows = results.predictions[results.predictions["method"] == method]
    return rows["probability"].to_numpy(), rows["truth"].to_numpy()


def _calibration_curve(
    risk: np.ndarray, y: np.ndarray, span: float
) -> tuple[np.ndarray, np.ndarray, str]:
    """Risks, the share of cases observed at each, and their style: dots or a line."""
    from statsmodels.nonparametric.smoothers_lowess import lowess

    if len(values := np.unique(risk)) < 15:  # Too few distinct risks to smooth over.
        return values, np.array([y[risk == value].mean() for value in values]), "o"
    # A little jitter, or a window of tied risks would have no width.
    spread = risk + np.random.default_rng(0).normal(0, 0.002 * span, len(risk))
    x, share = lowess(y, spread, it=0, delta=0.01 * span).T
    seen = (x >= np.quantile(x, 0.01)) & (x <= np.quantile(x, 0.99))
    return x[seen], share[seen].clip(0, 1), "-"


def smooth_calibration(results: Results, methods: Sequence[str]) -> Figure:
    """A panel for each method: the observed share against the risk, over a histogram of risks."""
    n_columns = min(len(methods), 3)
    n_rows = -(-len(methods) // n_columns)
    titles = fitted(map(label, methods))
    extra_lines = max(title.count("\n") for title in titles)
    height = (2.7 if n_columns > 1 else 3.6) + 0.17 * extra_lines
    size = (max(2.7 * n_columns, 4), 0.3 + height * n_rows)
    figure, axes = plt.subplots(n_rows, n_columns, figsize=size, squeeze=False)
    predicted = [_predictions(results, method) for method in methods]
    span = min(1.0, 1.1 * max(np.quantile(risk, 0.99) for risk, _ in predicted))
    curves = [_calibration_curve(risk, y, span) for risk, y in predicted]
    # Where the risks are too low, the observed shares lie above all of them.
    top = max(span, *(share.max() for _, share, _ in curves))
    for ax, (risk, _), curve, title in zip(axes.flat, predicted, curves, titles, strict=False):
        ax.plot([0, top], [0, top], color="0.7", linewidth=0.8)
        counts, edges = np.histogram(risk, 30, (0, top))
        ax.stairs(0.2 * top * counts / max(counts.max(), 1), edges, fill=True, color="0.85")
        ax.plot(*curve, color=BLUE)
        ax.set(xlim=(-0.02 * top, 1.02 * top), ylim=(-0.02 * top, 1.02 * top), aspect="equal")
        ax.set_title(title, fontsize=10)
    for ax in axes.flat[len(methods) :]:
        ax.remove()
    _in_percent(*axes.flat[: len(methods)], which="xy")
    figure.supxlabel("Predicted risk (%)", fontsize=10)
    figure.supylabel("Observed share of cases (%)", fontsize=10)
    return figure


def decision_curve(results: Results, methods: Sequence[str], threshold: float) -> Axes:
    """Net benefit over the thresholds that could matter, beside treating all and treating none."""
    share, ax = results.truth.mean(), plt.subplots(figsize=(7.5, 3.8))[1]
    highest = min(0.95, max(0.3, 2.5 * threshold, 2 * share))
    curves = results.only(methods).net_benefit(np.linspace(0.005, max(highest, threshold), 60))
    names = fitted(map(label, methods))
    for number, method in enumerate(methods):
        name = textwrap.indent(names[number], " ")  # This keeps a leading underscore in the legend.
        ax.plot(curves[method], label=name, color=COLOURS[number], lw=1.2 if number else 2.2)
    ax.plot(curves["treat_all"], "--", color=GREY, label=" Treat all")
    ax.axhline(0, color="k", linewidth=0.8, label=" Treat none")
    ax.axvline(threshold, color=GREY, linestyle=":")
    ax.set(
        ylim=(-0.2 * share, 1.05 * share), xlabel="Threshold (%)", ylabel="Net benefit", xmargin=0
    )
    ax.legend(**BESIDE)
    _in_percent(ax)
    return ax


def risks_by_outcome(results: Results, method: str, outcome: Outcome, threshold: float) -> Axes:
    """Where the held-out risks of each class lie."""
    (risk, y), ax = _predictions(results, method), plt.subplots(figsize=(7.5, 3))[1]
    edges = np.linspace(0, min(1, 1.05 * max(risk.max(), threshold)), 31)
    names = fitted([quoted(outcome.negative), quoted(outcome.positive)])
    for value, colour in enumerate([BLUE, RED]):
        shares = np.histogram(risk[y == value], edges)[0] / (y == value).sum()
        ax.stairs(shares, edges, fill=True, color=colour, alpha=0.45, label=names[value])
    ax.axvline(threshold, color=GREY, linestyle=":")
    ax.set(xlabel="Predicted risk (%)", ylabel="Share of the class (%)", xmargin=0)
    is_wrapped = any("\n" in name for name in names)
    ax.legend(**(BESIDE if is_wrapped else {}))  # Inside, a large legend would hide the bars.
    _in_percent(ax, which="xy")
    return ax
