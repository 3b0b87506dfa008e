"""Figures of the calibration study. Each has a column of panels for each of its three plans.

A table of `cells` has a row for each kind of interval, with the columns `setting`, `plan`,
`metric` and `test` as readers should see them, and what was measured of it.
"""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import norm

from ...reporting.plots import BLUE, GREY, RED

STYLES: dict[str, dict[str, Any]] = {
    "Influence": {"color": BLUE, "marker": "o", "zorder": 3},
    "Two-way": {"color": RED, "marker": "^"},
    "Corrected t": {"color": GREY, "marker": "v"},
    "Wilcoxon": {"color": "black", "marker": "s"},
}
FIGURE_WIDTH = 7.8  # in inches
# Dots beyond these two are drawn at the edge.
WIDEST = 4.2
LARGEST_GAP = 6
NOMINAL_PERCENT = 5  # of intervals that miss, or of false positives
CRITICAL_Z = 1.96


def _dots(ax: Axes, x: pd.Series, y: pd.Series, test: str, size: float = 4) -> None:
    ax.plot(
        x,
        y,
        linestyle="",
        markersize=size,
        markeredgewidth=0,
        alpha=0.75,
        label=test,
        clip_on=False,
        **STYLES[test],
    )


def _finish(figure: Figure, xlabel: str) -> Figure:
    """Label the middle one of the last three panels, and put one legend beneath it."""
    figure.axes[-2].set_xlabel(xlabel)
    handles, names = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, names, loc="outside lower center", ncols=len(names), markerscale=1.7)
    return figure


def _by_setting(cells: pd.DataFrame, values: pd.Series, ideal: float) -> Figure:
    """A row of panels for each metric, a band for each setting, and in it a line for each test."""
    metrics = list(cells["metric"].unique())
    plans = list(cells["plan"].unique())
    settings = list(cells["setting"].unique())
    tests = [test for test in STYLES if test in set(cells["test"])]
    offsets = dict(zip(tests, np.linspace(-0.27, 0.27, len(tests)), strict=True))
    heights = cells["setting"].map(settings.index) + cells["test"].map(offsets)
    size = (FIGURE_WIDTH, 1.3 + len(metrics) * (0.3 + 0.32 * len(settings)))
    figure, axes = plt.subplots(
        len(metrics), len(plans), figsize=size, sharex=True, sharey=True, squeeze=False
    )
    for (row, column), ax in np.ndenumerate(axes):
        in_panel = (cells["metric"] == metrics[row]) & (cells["plan"] == plans[column])
        for test in tests:
            chosen = in_panel & (cells["test"] == test)
            _dots(ax, values[chosen], heights[chosen], test, size=5)
        for edge in np.arange(0.5, len(settings) - 1):
            ax.axhline(edge, color="0.9", linewidth=0.8, zorder=0)
        ax.axvline(ideal, color="black", linewidth=0.8, zorder=1)
        ax.set_yticks(range(len(settings)), settings)
        ax.set(title=f"{metrics[row]}: {plans[column]}", ylim=(len(settings) - 0.5, -0.5))
        ax.tick_params(axis="y", length=0)
    return figure


def _signed_root(x: np.ndarray) -> np.ndarray:
    return np.sign(x) * np.abs(x) ** 0.5


def _signed_square(x: np.ndarray) -> np.ndarray:
    return x * np.abs(x)


def _root_scale(ax: Axes, ticks: list[int], top: float) -> None:
    """A square-root axis of percentages, which spreads out those near 5."""
    ax.set_xscale("function", functions=(_signed_root, _signed_square))
    ax.set(xticks=ticks, xlim=(-0.2, top))


def widths(cells: pd.DataFrame) -> Figure:
    """Each cell's `width`, on a logarithmic axis."""
    figure = _by_setting(cells, cells["width"].clip(1 / WIDEST, WIDEST), ideal=1)
    ax = figure.axes[0]
    ax.set(xscale="log", xlim=(1 / WIDEST, WIDEST))
    ax.set_xticks([0.25, 0.5, 1, 2, 4], ["¼", "½", "1", "2", "4"])
    ax.set_xticks([], minor=True)
    return _finish(figure, "← too narrow        Width        too wide →")


def misses(cells: pd.DataFrame) -> Figure:
    """The share of each cell's intervals that `missed`."""
    percent = 100 * cells["missed"]
    figure = _by_setting(cells, percent, ideal=NOMINAL_PERCENT)
    _root_scale(figure.axes[0], [0, 1, 5, 10, 25, 50], max(60, percent.max()))
    return _finish(figure, "95% intervals that miss (%, square-root scale)")


def false_positives(cells: pd.DataFrame) -> Figure:
    """The share of studies in which each test `rejected`, for pairs that are equally good."""
    figure = _by_setting(cells, 100 * cells["rejected"], ideal=NOMINAL_PERCENT)
    _root_scale(figure.axes[0], [0, 5, 25, 50, 100], 100)
    return _finish(figure, "Equal pairs called different (%, square-root scale)")


def power(cells: pd.DataFrame) -> Figure:
    """The share `rejected` against `truth` over `spread`, beside a test that knew the spread."""
    plans = cells.groupby("plan", sort=False)
    gaps = np.linspace(0, LARGEST_GAP, 100)
    ideal = 100 * (norm.cdf(gaps - CRITICAL_Z) + norm.cdf(-gaps - CRITICAL_Z))
    figure, axes = plt.subplots(
        1, len(plans), figsize=(FIGURE_WIDTH, 3.7), sharex=True, sharey=True, squeeze=False
    )
    for ax, (plan, of_plan) in zip(axes[0], plans, strict=True):
        for test, of_test in of_plan.groupby("test", sort=False):
            gap = (of_test["truth"] / of_test["spread"]).abs().clip(upper=LARGEST_GAP)
            _dots(ax, gap, 100 * of_test["rejected"], test)
        ax.plot(gaps, ideal, color="black", linewidth=0.8, label="Ideal")
        ax.set(title=plan, xlim=(0, LARGEST_GAP))
    axes[0, 0].set_ylabel("Tables with p < 0.05 (%)")
    return _finish(figure, "True gap in error or AUC, in standard deviations of its estimate")


def coverage(cells: pd.DataFrame) -> Figure:
    """How often intervals cover, for the method that `missed` most in each setting."""
    plans = cells["plan"].unique()
    metrics = cells["metric"].unique()
    missed = cells.pivot_table(
        values="missed", index=["plan", "setting"], columns="metric", aggfunc="max", sort=False
    )
    covered = 100 - 100 * missed[metrics]
    size = (FIGURE_WIDTH, 1.8 + 0.27 * cells["setting"].nunique())
    figure, axes = plt.subplots(1, len(plans), figsize=size, sharey=True, squeeze=False)
    orange_to_blue = sns.diverging_palette(40, 245, s=90, l=65, as_cmap=True)
    for ax, plan in zip(axes[0], plans, strict=True):
        sns.heatmap(
            covered.loc[plan],
            cmap=orange_to_blue,
            vmin=87,  # The scale is white at its middle, 95.
            vmax=103,
            cbar=False,
            annot=True,
            fmt=".1f",
            annot_kws={"size": 8},
            ax=ax,
        )
        ax.set(title=plan, xlabel="", ylabel="")
        ax.set_xticks(np.arange(len(metrics)) + 0.5, metrics, rotation=40, ha="right")
        ax.tick_params(length=0)
    axes[0, len(plans) // 2].set_xlabel("95% intervals that cover the truth (%)")
    return figure
