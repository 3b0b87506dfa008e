"""What all figures share: colours, marks, names, and axes with a row for each name."""

from collections.abc import Iterable
from typing import Any

import matplotlib.pyplot as plt
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from .labels import fitted
from .names import label

# Okabe and Ito's colours without the yellow; line styles tell further methods apart.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
LINE_STYLES = ["-", "--", ":"]
MARKERS = "osD^vP*"
BLUE = COLOURS[0]
RED = COLOURS[1]
GREY = "#666666"
LINE_HEIGHT = 0.17  # of text, in inches


def use_style() -> None:
    """Give all later figures the look of the reports."""
    sns.set_theme(style="ticks", palette=COLOURS, font="DejaVu Sans", font_scale=0.9)
    plt.rcParams.update({"axes.spines.top": False, "axes.spines.right": False})
    plt.rcParams.update({"figure.constrained_layout.use": True, "legend.frameon": False})


def colour(number: int) -> str:
    """The colour of a series, counting from 0."""
    return COLOURS[number % len(COLOURS)]


def line_style(number: int) -> dict[str, Any]:
    """The colour and dashes of a series, as keywords of `Axes.plot`."""
    rounds_of_colours = number // len(COLOURS)
    return {"color": colour(number), "linestyle": LINE_STYLES[rounds_of_colours % len(LINE_STYLES)]}


def method_names(methods: Iterable[str]) -> list[str]:
    """The names of methods that are drawn together, from their keys."""
    return fitted([label(method) for method in methods])


def extra_height(names: Iterable[str]) -> float:
    """The inches that each row needs more, so that no two wrapped names touch."""
    extra_lines = sorted(name.count("\n") for name in names)
    return 0.08 * sum(extra_lines[-2:])


def row_axes(ax: Axes | None, names: list[str], xlabel: str = "") -> Axes:
    """Axes with a row for each name, the first at the top. They are new if `ax` is None.

    New axes leave room for an `xlabel` of many lines, which the caller still has to set.
    """
    if ax is None:
        margins = 1.2 + LINE_HEIGHT * max(xlabel.count("\n") - 1, 0)  # Two lines fit as it is.
        row_height = 0.28 + extra_height(names)
        _, ax = plt.subplots(figsize=(7.5, margins + row_height * len(names)))
    ax.set_yticks(range(len(names)), names)
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.grid(axis="x", color="0.92")
    ax.set_axisbelow(True)
    return ax


def label_in_percent(ax: Axes, xlabel: str) -> None:
    """Label the x axis, and show its fractions as percentages."""
    ax.xaxis.set_major_formatter(PercentFormatter(1, symbol=""))
    ax.set_xlabel(xlabel)
