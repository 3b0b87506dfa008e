"""Figures of a comparison. Each plot draws on `ax`, or on new axes, and returns them."""

from collections.abc import Iterable, Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy.stats import rankdata
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_curve

from .._text import not_math
from ..engine.results import Results
from ..evaluation.decisions import against
from ..evaluation.metrics import BY_NAME
from .fonts import with_fonts
from .labels import fitted
from .names import label

__all__ = ["aligned_errors", "boxes", "calibration", "differences", "intervals", "ranks", "roc"]

# Okabe and Ito's colours without the yellow; line styles tell further methods apart.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
BLUE, RED, GREY = COLOURS[0], COLOURS[1], "#666666"
MARKERS = "osD^vP*"
ROC_AXES = ("100 − specificity (%)", "Sensitivity (%)")


def use_style() -> None:
    """The look of the reports."""
    sns.set_theme(style="ticks", palette=COLOURS, font="DejaVu Sans", font_scale=0.9)
    plt.rcParams.update({"axes.spines.top": False, "axes.spines.right": False})
    plt.rcParams.update({"figure.constrained_layout.use": True, "legend.frameon": False})


def _names(methods: Iterable[str]) -> dict[str, str]:
    """Each method's name as it is drawn."""
    methods = list(methods)
    return dict(zip(methods, fitted(map(label, methods)), strict=True))


def _line(number: int) -> dict[str, Any]:
    style = ["-", "--", ":"][number // len(COLOURS) % 3]
    return {"color": COLOURS[number % len(COLOURS)], "linestyle": style}


def _extra_height(names: Iterable[str]) -> float:
    """The inches that each row needs more, so that no two wrapped names touch."""
    extra_lines = sorted(name.count("\n") for name in names)
    return 0.08 * sum(extra_lines[-2:])


def row_axes(ax: Axes | None, names: list[str], xlabel: str = "") -> Axes:
    """Axes with a row for each name, and room for an `xlabel` of many lines."""
    margins = 1.2 + 0.17 * max(xlabel.count("\n") - 1, 0)  # Two lines fit as it is.
    ax = ax or plt.subplots(figsize=(7.5, margins + (0.28 + _extra_height(names)) * len(names)))[1]
    ax.set_yticks(range(len(names)), names)
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.grid(axis="x", color="0.92")
    ax.set_axisbelow(True)
    return ax


def _percent(ax: Axes, text: str) -> Axes:
    ax.xaxis.set_major_formatter(PercentFormatter(1, symbol=""))
    ax.set_xlabel(text)
    return ax


def boxes(scores: pd.DataFrame, xlabel: str = "Score (%)", ax: Axes | None = None) -> Axes:
    """A box for each method's scores, with the scores themselves when there are few."""
    ax = row_axes(ax, fitted(map(label, scores)))
    for place, (_, values) in enumerate(scores.items()):
        values = values.dropna()
        ax.boxplot(
            values,
            positions=[place],
            widths=0.6,
            orientation="horizontal",
            manage_ticks=False,
            patch_artist=True,
            boxprops={"facecolor": "#CFE3F1"},
            showfliers=len(values) > 20,
            medianprops={"color": RED, "linewidth": 2},
            flierprops={"markersize": 3},
        )
        if len(values) <= 20:
            heights = place + np.linspace(-0.15, 0.15, len(values))
            ax.plot(values, heights, "o", color=BLUE, markersize=3, zorder=3)
    return with_fonts(_percent(ax, xlabel))


def margin_table(table: pd.DataFrame, ax: Axes) -> Axes:
    """Columns of text to the right of a plot that has one row for each of the table's."""
    for number, (heading, texts) in enumerate(table.items()):
        x, where = 1.03 + 0.23 * number, ax.get_yaxis_transform()
        ax.text(x, -0.6, str(heading), transform=where, va="bottom", style="italic")
        for place, text in enumerate(texts.fillna("–")):
            ax.text(x, place, text, transform=where, va="center")
    return ax


def aligned_errors(errors: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Errors less each resample's mean over the methods, best first (Adler et al.'s Figure 5)."""
    aligned = errors.sub(errors.mean(axis=1), axis=0)
    text = "Error less the sample's mean over methods (points)"
    ax = boxes(aligned[aligned.mean().sort_values().index], text, ax=ax)
    ax.axvline(0, color=GREY, linewidth=0.8, zorder=0)
    return ax


def _dots(table: pd.DataFrame, centre: str, ax: Axes, **style: Any) -> None:
    places = np.arange(len(table))
    ax.hlines(places, table["low"], table["high"], color=BLUE)
    ax.plot(table[centre], places, "o", color=BLUE, **style)


def intervals(
    table: pd.DataFrame,
    xlabel: str = "Estimate (%)",
    beside: Mapping[str, pd.Series] | None = None,
    name: str = "Estimate and 95% interval",
    ax: Axes | None = None,
) -> Axes:
    """The columns estimate, low and high of `Results.intervals`, and named values `beside` them."""
    ax = row_axes(ax, fitted(map(label, table.index)))
    _dots(table, "estimate", ax, label=name)
    for number, (source, values) in enumerate((beside or {}).items(), 1):
        ax.plot(
            values.reindex(table.index),
            range(len(table)),
            MARKERS[number % len(MARKERS)],
            color=_line(number)["color"],
            fillstyle="none",
            markeredgewidth=1.4,
            label=not_math(source),
        )
    if beside:
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, columnspacing=1)
    return with_fonts(_percent(ax, xlabel))


def differences(
    table: pd.DataFrame, reference: str | None = None, metric: str = "error", ax: Axes | None = None
) -> Axes:
    """`Results.differences` with its intervals: every pair, or each method against `reference`."""
    text = f"Difference in {BY_NAME[metric].label if metric in BY_NAME else metric} (points)"
    if reference is None:
        names = _names([*table["method_a"], *table["method_b"]])
        minus = "\n− " if _extra_height(names.values()) else " − "
        rows = [names[a] + minus + names[b] for a, b in table[["method_a", "method_b"]].to_numpy()]
    else:
        table = against(table, reference)
        names = _names([reference, *table["method_a"]])
        text = f"{text},\neach method minus {names[reference]}"
        rows = [names[method] for method in table["method_a"]]
    ax = row_axes(ax, rows, text)
    _dots(table, "difference", ax)
    ax.axvline(0, color=GREY, linewidth=0.8)
    return with_fonts(_percent(ax, text))


def ranks(errors: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Each method's rank by its mean error so far, as resamples are added."""
    names = _names(errors)
    row_height = 0.22 + _extra_height(names.values())
    ax = ax or plt.subplots(figsize=(8, 1.5 + row_height * errors.shape[1]))[1]
    running = errors.expanding().mean().fillna(np.inf)
    places = rankdata(running, method="ordinal", axis=1).astype(int)  # floats in newer SciPy
    for number, method in enumerate(errors):
        line = _line(places[-1, number] - 1)
        ax.plot(np.arange(1, len(errors) + 1), places[:, number], linewidth=1.2, **line)
        ax.text(
            1.01, places[-1, number], names[method], transform=ax.get_yaxis_transform(), va="center"
        )
    ax.set(xlabel="Resamples so far", ylabel="Rank by mean error", xmargin=0)
    ax.set(yticks=range(1, errors.shape[1] + 1), ylim=(errors.shape[1] + 0.5, 0.5))
    return with_fonts(ax)


def _unit_square(ax: Axes | None, xlabel: str, ylabel: str) -> Axes:
    ax = ax or plt.subplots(figsize=(7.5, 4.5))[1]
    ax.plot([0, 1], [0, 1], color="0.8", linewidth=0.8)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal", ylabel=ylabel)
    ax.yaxis.set_major_formatter(PercentFormatter(1, symbol=""))
    return _percent(ax, xlabel)


def _legend_beside(ax: Axes, lines: dict[str, Any]) -> Axes:
    if lines:
        names = fitted(map(label, lines))
        ax.legend(lines.values(), names, loc="center left", bbox_to_anchor=(1.02, 0.5))
    return with_fonts(ax)


def _mean_roc(results: Results, method: str) -> np.ndarray:
    """The false and the true positive rates of a method's curve, averaged over resamples."""
    rows, grid = (
        results.predictions[results.predictions["method"] == method],
        np.linspace(0, 1, 201),
    )
    curves = [
        np.interp(grid, *roc_curve(part["truth"], rankdata(part["score"]))[:2])
        for _, part in rows.dropna(subset="score").groupby("resample")
        if part["truth"].nunique() == 2
    ]
    mean_curve = np.mean(curves, axis=0) if curves else grid * np.nan
    return np.array([[0, *grid], [0, *mean_curve]])


def _operating_point(results: Results, method: str) -> tuple[float, float]:
    """The pooled false and true positive rates at a method's cut-off."""
    rows = results.predictions[results.predictions["method"] == method]
    if results.threshold is not None:
        rows = rows.assign(predicted=rows["probability"] >= results.threshold)
    called = rows.groupby("truth")["predicted"].mean()
    return called.get(0, np.nan), called.get(1, np.nan)


def roc(
    results: Results, methods: list[str] | None = None, legend: bool = True, ax: Axes | None = None
) -> Axes:
    """ROC curves averaged over resamples, with a dot at each method's cut-off.

    Curves are not pooled, because the scores of different fits need not share a scale.
    """
    ax, lines = _unit_square(ax, *ROC_AXES), {}
    for method in methods or results.methods:
        if not (results.predictions["method"] == method).any():
            continue
        style = _line(results.methods.index(method))
        (curve,) = ax.plot(*_mean_roc(results, method), linewidth=1.3, **style)
        (dot,) = ax.plot(
            *_operating_point(results, method),
            MARKERS[results.methods.index(method) % 6],
            color=style["color"],
            markeredgecolor="white",
            markersize=8,
            zorder=3,
        )
        lines[method] = (curve, dot)
    return _legend_beside(ax, lines) if legend else ax


def roc_panels(arms: Mapping[str, Results], n_columns: int = 4) -> Figure:
    """A new figure with a panel for each method: its ROC curve, and its cut-off in each arm.

    `arms` names runs of the same methods. A later arm's curve is drawn, dashed, only where it is
    not the first arm's.
    """
    first = next(iter(arms.values()))
    n_panels, n_columns = len(first.methods), min(n_columns, len(first.methods))
    n_rows, side = -(-n_panels // n_columns), min(2.6, 7.2 / n_columns)
    figure = plt.figure(figsize=(0.4 + side * n_columns, 1.1 + side * n_rows), layout="constrained")
    for place, method in enumerate(first.methods):
        ax = _unit_square(figure.add_subplot(n_rows, n_columns, place + 1), *ROC_AXES)
        for number, (arm, results) in enumerate(arms.items()):
            curve, colour = _mean_roc(results, method), _line(number)["color"]
            if not number or not np.allclose(curve, _mean_roc(first, method), equal_nan=True):
                ax.plot(*curve, "--" if number else "-", color=colour, linewidth=1.2)
            ax.plot(
                *_operating_point(results, method),
                MARKERS[number % len(MARKERS)],
                color=colour,
                fillstyle="none" if number else "full",
                markersize=10 if number else 7,
                markeredgewidth=1.5,
                label=not_math(arm),
                clip_on=False,
                zorder=3,
            )
        ax.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
        ax.set_title(_names(first.methods)[method], fontsize=9.5)
        ax.set_xlabel(ROC_AXES[0] if place + n_columns >= n_panels else "", fontsize=9)
        ax.set_ylabel("" if place % n_columns else ROC_AXES[1], fontsize=9)
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=len(arms))
    return figure


def calibration(
    results: Results, methods: list[str] | None = None, n_bins: int = 8, ax: Axes | None = None
) -> Axes:
    """The observed share of positives against the held-out probability, in equal-sized bins."""
    ax = _unit_square(ax, "Predicted probability (%)", "Observed share of positives (%)")
    known, lines = results.predictions.dropna(subset="probability"), {}
    for method in methods or results.methods:
        rows = known[known["method"] == method]
        if not rows.empty:
            observed, predicted = calibration_curve(
                rows["truth"], rows["probability"], n_bins=n_bins, strategy="quantile"
            )
            style = _line(results.methods.index(method))
            (lines[method],) = ax.plot(predicted, observed, marker="o", markersize=4, **style)
    return _legend_beside(ax, lines)
