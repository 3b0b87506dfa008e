"""The glaucoma study as its readers see it: names, the shapes of its tables, and two figures."""

from collections.abc import Iterable
from functools import partial
from math import ceil

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ...reporting.intervals import interval_text
from ...reporting.names import label
from ...reporting.plots import COLOURS

ERROR = "err_oob"  # The column of out-of-bag errors, in our summary, R's and the paper's.
# These are taken five times, and the last letter of a column's name says where.
PLACES = "gtsni"  # The whole disc (global), and its temporal, superior, nasal and inferior sectors.
BY_SECTOR = {
    "a": "Area",
    "ea": "Effective area",
    "abr": "Area below the reference plane",
    "mhc": "Mean height of the contour",
    "phc": "Peak height of the contour",
    "vbs": "Volume below the surface",
    "vas": "Volume above the surface",
    "vbr": "Volume below the reference plane",
    "var": "Volume above the reference plane",
    "md": "Maximum depth",
    "tm": "Third moment",
}
TAKEN_ONCE = {
    "hic": "Height in the contour",
    "hvc": "Height variation of the contour",
    "mr": "Mean radius",
    "rnf": "Thickness of the nerve fibre layer",
    "mdic": "Mean depth in the contour",
    "emd": "Effective mean depth",
    "mv": "Mean variability",
}
SETTINGS = {
    "max_terms": "most terms",
    "n_iter": "fitting steps",
    "n_subclasses": "subclasses",
    "decay": "weight decay",
    "n_hidden": "hidden units",
    "C": "cost",
    "gamma": "kernel's gamma",
    "k": "neighbours",
}
CURVES_IN_A_PANEL = 5


def points(gap: float) -> str:
    """A difference of two rates in percentage points, with its sign: the one way to write a gap."""
    return f"{100 * gap:+z.1f}"


def _percent(rate: float) -> str:
    return f"{100 * rate:z.1f}"


def spans(low: pd.Series, high: pd.Series, gaps: bool = False) -> pd.Series:
    """Intervals as text: of rates in percent, or of `gaps` in points. Missing if an end is."""
    write = points if gaps else _percent
    texts = low.combine(high, partial(interval_text, write=write))
    return texts.where(texts != "")


def measure_name(column: str) -> str:
    """What a column of the data measures, such as "Effective area" for `eag` or `eat`."""
    if column in TAKEN_ONCE:
        return TAKEN_ONCE[column]
    return BY_SECTOR[column[:-1]]


def measures(columns: Iterable[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The paper's Table 1, with a row for each measure.

    Returns
    -------
    table : DataFrame
        Names the measure's `columns` in the data.
    as_read : DataFrame
        Tells readers how many `numbers` it has, and where they are `taken`.
    """
    keys = pd.Series(list(columns))
    by_measure = keys.groupby(keys.map(measure_name).rename("measure"), sort=False)
    numbers = by_measure.size()
    taken = numbers.map({1: "once", len(PLACES): "for the whole disc and for each sector"})
    table = by_measure.agg(", ".join).to_frame("columns")
    return table, pd.DataFrame({"numbers": numbers, "taken": taken})


def described(ours: pd.DataFrame, paper: pd.DataFrame) -> pd.DataFrame:
    """Each class's "mean (standard deviation)", ours beside the paper's, by the measure's name.

    Both tables are indexed by columns of the data, and have `normal_mean`, `normal_sd`,
    `glaucoma_mean` and `glaucoma_sd`.
    """
    shown = pd.DataFrame(index=ours.index)
    for group in ("normal", "glaucoma"):
        for source, table in {"ours": ours, "paper": paper}.items():
            mean = table[f"{group}_mean"].map("{:.3f}".format)
            sd = table[f"{group}_sd"].map("{:.3f}".format)
            shown[f"{group}, {source}"] = mean + " (" + sd + ")"
    return shown.rename(index=measure_name).rename_axis("measure")


def experiment(table: pd.DataFrame) -> pd.DataFrame:
    """A method's variants, with each error's gap from the paper's in place of the paper's."""
    gaps = (table[ERROR] - table["paper"]).map(points)
    return table.assign(paper=gaps).rename(columns={"paper": "gap from the paper (points)"})


def pairs_figure(spearman: pd.DataFrame, marks: np.ndarray) -> Axes:
    """Adler et al.'s Table 4: correlations below the diagonal, and each pair's mark above it.

    Parameters
    ----------
    spearman : DataFrame of shape (n_methods, n_methods)
        The correlation of each pair's errors over the samples.
    marks : ndarray of str, of the same shape
        The sign for each pair's test, or "".
    """
    n_methods = len(spearman)
    below = np.tri(n_methods, k=-1, dtype=bool)
    numbers = list(range(1, n_methods + 1))
    names = [f"{label(method)}  {number}" for number, method in enumerate(spearman, start=1)]
    _, ax = plt.subplots(figsize=(min(7.8, 4 + 0.4 * n_methods), 1.6 + 0.27 * n_methods))
    sns.heatmap(
        100 * spearman.where(below),
        vmin=-100,
        vmax=100,
        cmap="RdBu",
        xticklabels=numbers,
        yticklabels=names,
        cbar_kws={"label": "Spearman correlation (%)", "location": "bottom", "aspect": 40},
        ax=ax,
    )
    for (row, column), rho in np.ndenumerate(spearman.to_numpy()):
        if not below[row, column]:
            text = str(marks[row, column])
        elif np.isnan(rho):
            text = "–"
        else:
            text = f"{100 * rho:z.0f}"
        is_dark = below[row, column] and abs(rho) > 0.6
        colour = "white" if is_dark else "black"
        ax.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=colour, size=8)
    ax.plot([0, n_methods], [0, n_methods], color="0.85", linewidth=0.8)
    ax.tick_params(rotation=0, labelsize=9, length=0)
    ax.set(xlabel="Method, numbered as in the rows", ylabel="")
    return ax


def settling_figure(errors: pd.DataFrame) -> Axes:
    """Each method's rank by its mean error so far, in panels of methods that end side by side.

    `errors` has a row for each bootstrap sample, and a column for each method.
    """
    mean_so_far = errors.expanding().mean().fillna(np.inf)  # Last, until it has a score.
    ranks = mean_so_far.rank(axis=1, method="first").astype(int)
    ranks.index = pd.RangeIndex(1, len(ranks) + 1)
    in_last_order = ranks.iloc[-1].sort_values().index.to_numpy()
    n_panels = ceil(len(in_last_order) / CURVES_IN_A_PANEL)
    panels = [ranks[methods] for methods in np.array_split(in_last_order, n_panels)]
    heights = [np.ptp(panel.to_numpy()) + 1 for panel in panels]
    figure, axes = plt.subplots(
        n_panels,
        figsize=(7.5, 1.6 + 0.17 * sum(heights)),
        sharex=True,
        squeeze=False,
        height_ratios=heights,
    )
    for ax, panel in zip(axes[:, 0], panels, strict=True):
        _rank_panel(ax, panel)
    figure.supylabel("Rank by mean error (1 is best)", size=11)
    lowest = axes[-1, 0]
    lowest.set_xlabel("Bootstrap samples so far")
    return lowest


def _rank_panel(ax: Axes, ranks: pd.DataFrame) -> None:
    """A line for each method, with its name at its last rank."""
    beside = ax.get_yaxis_transform()
    for method, colour in zip(ranks, COLOURS, strict=False):
        ax.plot(ranks[method], color=colour, linewidth=1.3)
        ax.text(1.01, ranks[method].iloc[-1], label(method), transform=beside, va="center", size=9)
    ax.set(ylim=(ranks.max(axis=None) + 0.5, ranks.min(axis=None) - 0.5), xmargin=0)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
