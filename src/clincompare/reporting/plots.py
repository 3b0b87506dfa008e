"""Figures of a comparison. Each plot draws on `ax`, or on new axes, and returns them.

This is `clincompare.plots`, so it also offers the curves of `curves.py` and the look of `style.py`.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.stats import rankdata

from .._text import not_math
from ..evaluation.decisions import against
from ..evaluation.metrics import BY_NAME
from .curves import ROC_AXES, calibration, roc, roc_panels  # noqa: F401
from .fonts import with_fonts
from .style import (  # noqa: F401
    BLUE,
    COLOURS,
    GREY,
    MARKERS,
    RED,
    colour,
    extra_height,
    label_in_percent,
    line_style,
    method_names,
    row_axes,
    use_style,
)

__all__ = ["aligned_errors", "boxes", "calibration", "differences", "intervals", "ranks", "roc"]

MOST_DOTS = 20  # With up to this many scores, a box shows each of them.


def _names_by_key(methods: Iterable[str]) -> dict[str, str]:
    methods = list(methods)
    return dict(zip(methods, method_names(methods), strict=True))


def boxes(scores: pd.DataFrame, xlabel: str = "Score (%)", ax: Axes | None = None) -> Axes:
    """A box for each method's scores, with the scores themselves when there are few.

    `scores` is a resample x method table of fractions, as `Results.scores` gives.
    """
    ax = row_axes(ax, method_names(scores))
    for place, (_, values) in enumerate(scores.items()):
        values = values.dropna()
        shows_each = len(values) <= MOST_DOTS
        ax.boxplot(
            values,
            positions=[place],
            widths=0.6,
            orientation="horizontal",
            manage_ticks=False,
            patch_artist=True,
            boxprops={"facecolor": "#CFE3F1"},
            showfliers=not shows_each,
            medianprops={"color": RED, "linewidth": 2},
            flierprops={"markersize": 3},
        )
        if shows_each:
            heights = place + np.linspace(-0.15, 0.15, len(values))
            ax.plot(values, heights, "o", color=BLUE, markersize=3, zorder=3)
    label_in_percent(ax, xlabel)
    return with_fonts(ax)


def margin_table(table: pd.DataFrame, ax: Axes) -> Axes:
    """Columns of text to the right of a plot that has one row for each of the table's."""
    transform = ax.get_yaxis_transform()  # x is a share of the plot's width, and y is a row.
    for number, (heading, texts) in enumerate(table.items()):
        x = 1.03 + 0.23 * number
        ax.text(x, -0.6, str(heading), transform=transform, va="bottom", style="italic")
        for place, text in enumerate(texts.fillna("–")):
            ax.text(x, place, text, transform=transform, va="center")
    return ax


def aligned_errors(errors: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Errors less each resample's mean over the methods, best first (Adler et al.'s Figure 5).

    `errors` is a resample x method table, as `Results.scores` gives.
    """
    aligned = errors.sub(errors.mean(axis=1), axis=0)
    best_first = aligned.mean().sort_values().index
    ax = boxes(aligned[best_first], "Error less the sample's mean over methods (points)", ax=ax)
    ax.axvline(0, color=GREY, linewidth=0.8, zorder=0)
    return ax


def _dots(table: pd.DataFrame, centre: str, ax: Axes, **style: Any) -> None:
    """For each row, a dot at the column `centre`, on a line from `low` to `high`."""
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
    """Each method's estimate and interval, as percentages.

    Parameters
    ----------
    table : DataFrame
        The columns `estimate`, `low` and `high`, as `Results.intervals` gives.
    xlabel : str
    beside : mapping, optional
        Other values to mark, such as a paper's. Each is a Series by method, under its name.
    name : str
        What the legend calls the table's own values. There is a legend only with `beside`.
    ax : Axes, optional
    """
    ax = row_axes(ax, method_names(table.index))
    _dots(table, "estimate", ax, label=name)
    if beside:
        for number, (source, values) in enumerate(beside.items(), start=1):
            ax.plot(
                values.reindex(table.index),
                range(len(table)),
                MARKERS[number % len(MARKERS)],
                color=colour(number),
                fillstyle="none",
                markeredgewidth=1.4,
                label=not_math(source),
            )
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, columnspacing=1)
    label_in_percent(ax, xlabel)
    return with_fonts(ax)


def _pair_names(table: pd.DataFrame) -> list[str]:
    """Each pair as "a − b", on lines of their own if any name is wrapped."""
    names = _names_by_key([*table["method_a"], *table["method_b"]])
    minus = "\n− " if extra_height(names.values()) else " − "
    pairs = []
    for first, second in zip(table["method_a"], table["method_b"], strict=True):
        pairs.append(names[first] + minus + names[second])
    return pairs


def differences(
    table: pd.DataFrame, reference: str | None = None, metric: str = "error", ax: Axes | None = None
) -> Axes:
    """Paired differences with their intervals, in percentage points.

    Parameters
    ----------
    table : DataFrame
        What `Results.differences` gives.
    reference : str, optional
        A method to subtract from each of the others. By default every pair is drawn.
    metric : str
        The table's metric, for the label of the axis.
    ax : Axes, optional
    """
    measure = BY_NAME[metric].label if metric in BY_NAME else metric
    xlabel = f"Difference in {measure} (points)"
    if reference is None:
        rows = _pair_names(table)
    else:
        table = against(table, reference)
        reference_name, *rows = method_names([reference, *table["method_a"]])
        xlabel = f"{xlabel},\neach method minus {reference_name}"
    ax = row_axes(ax, rows, xlabel)
    _dots(table, "difference", ax)
    ax.axvline(0, color=GREY, linewidth=0.8)
    label_in_percent(ax, xlabel)
    return with_fonts(ax)


def ranks(errors: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Each method's rank by its mean error so far, as resamples are added.

    `errors` is a resample x method table, as `Results.scores` gives.
    """
    n_resamples, n_methods = errors.shape
    names = method_names(errors)
    if ax is None:
        row_height = 0.22 + extra_height(names)
        _, ax = plt.subplots(figsize=(8, 1.5 + row_height * n_methods))
    running_means = errors.expanding().mean().fillna(np.inf)
    places = rankdata(running_means, method="ordinal", axis=1).astype(int)  # floats in newer SciPy
    so_far = np.arange(1, n_resamples + 1)
    for number, name in enumerate(names):
        last_place = places[-1, number]
        ax.plot(so_far, places[:, number], linewidth=1.2, **line_style(last_place - 1))
        ax.text(1.01, last_place, name, transform=ax.get_yaxis_transform(), va="center")
    ax.set(xlabel="Resamples so far", ylabel="Rank by mean error", xmargin=0)
    ax.set(yticks=range(1, n_methods + 1), ylim=(n_methods + 0.5, 0.5))
    return with_fonts(ax)
