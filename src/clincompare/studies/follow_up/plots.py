"""The figures of the study of follow-up. Each has a row for each cohort or method."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ...reporting.style import BLUE, GREY, MARKERS, colour, label_in_percent, method_names, row_axes


def risks_by_analysis(risks: pd.DataFrame) -> Axes:
    """A mark for each column of `risks`, whose rows are cohorts. The first column is right."""
    ax = row_axes(None, list(risks.index))
    rows = np.arange(len(risks))
    ax.hlines(rows, risks.min(axis=1), risks.max(axis=1), color="0.8", zorder=1)
    for place, (name, values) in enumerate(risks.items()):
        ax.plot(
            values,
            rows,
            MARKERS[place],
            label=name,
            color=colour(place),
            fillstyle="full" if place == 0 else "none",
            markersize=5 if place == 0 else 8,
        )
    ax.set_xlim(0, None)
    ax.legend(loc="lower right")
    label_in_percent(ax, "Risk of the event by the horizon (%)")
    return ax


def gains(by_cohort: pd.DataFrame, means: pd.DataFrame, xlabel: str) -> Axes:
    """For each method, a dot for each cohort, and under them the mean with its interval.

    `by_cohort` has a column for each method. `means` has a row for each, with `mean`, `low` and
    `high`.
    """
    ax = row_axes(None, method_names(means.index))
    for row, method in enumerate(means.index):
        mean, low, high = means.loc[method, ["mean", "low", "high"]]
        ax.plot(by_cohort[method], np.full(len(by_cohort), row - 0.15), ".", color=GREY, alpha=0.6)
        ax.hlines(row + 0.15, low, high, color=BLUE)
        ax.plot(mean, row + 0.15, "D", color=BLUE, markersize=5)
    ax.axvline(0, color=GREY, linewidth=0.8)
    ax.set_xlabel(xlabel)
    return ax
