"""The glaucoma study as its readers see it: names, the shapes of its tables, and two figures."""

from collections.abc import Iterable
from math import ceil

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ...reporting.names import label
from ...reporting.plots import COLOURS

ERROR = "err_oob"  # The column of out-of-bag errors, in our summary, R's and the paper's.
# These are taken five times, and a last letter says where: g for the whole disc, or a sector's.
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
MEASURES = {
    **{stem + place: name for stem, name in BY_SECTOR.items() for place in "gtsni"},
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


def spans(low: pd.Series, high: pd.Series, gaps: bool = False) -> pd.Series:
    """Intervals as text: of rates in percent, or of `gaps` in points."""
    write = points if gaps else lambda rate: f"{100 * rate:z.1f}"
    return (low.map(write) + " to " + high.map(write)).where(low.notna() & high.notna())


def measures(columns: Iterable[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each measure with its columns in the data, and the same for readers."""
    keys = list(columns)
    named = pd.Series(keys, pd.Index([MEASURES[key] for key in keys], name="measure"))
    grouped = named.groupby("measure", sort=False)
    taken = grouped.size().map({1: "once", 5: "for the whole disc and for each sector"})
    as_read = pd.DataFrame({"numbers": grouped.size(), "taken": taken})
    return grouped.agg(", ".join).to_frame("columns"), as_read


def described(ours: pd.DataFrame, paper: pd.DataFrame) -> pd.DataFrame:
    """Each class's "mean (standard deviation)", ours beside the paper's, by the measure's name."""
    columns = {
        f"{group}, {source}": [
            f"{mean:.3f} ({sd:.3f})" for mean, sd in table[[f"{group}_mean", f"{group}_sd"]].values
        ]
        for group in ("normal", "glaucoma")
        for source, table in (("ours", ours), ("paper", paper.loc[ours.index]))
    }
    return pd.DataFrame(columns, ours.index.map(MEASURES).rename("measure"))


def experiment(table: pd.DataFrame) -> pd.DataFrame:
    """A method's variants, with each error's gap from the paper's in place of the paper's."""
    gaps = (table[ERROR] - table["paper"]).map(points)
    return table.assign(paper=gaps).rename(columns={"paper": "gap from the paper (points)"})


def pairs_figure(spearman: pd.DataFrame, marks: np.ndarray) -> Axes:
    """Adler et al.'s Table 4: correlations below the diagonal, and each pair's mark above it."""
    n = len(spearman)
    below, numbers = np.tri(n, k=-1, dtype=bool), list(range(1, n + 1))
    ax = plt.subplots(figsize=(min(7.8, 4 + 0.4 * n), 1.6 + 0.27 * n))[1]
    sns.heatmap(
        100 * spearman.where(below),
        vmin=-100,
        vmax=100,
        cmap="RdBu",
        xticklabels=numbers,
        yticklabels=[f"{label(key)}  {i}" for key, i in zip(spearman, numbers, strict=True)],
        cbar_kws={"label": "Spearman correlation (%)", "location": "bottom", "aspect": 40},
        ax=ax,
    )
    for (row, column), rho in np.ndenumerate(spearman.to_numpy()):
        text = str(marks[row, column])
        if below[row, column]:
            text = "–" if np.isnan(rho) else f"{100 * rho:z.0f}"
        colour = "white" if below[row, column] and abs(rho) > 0.6 else "black"
        ax.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=colour, size=8)
    ax.plot([0, n], [0, n], color="0.85", linewidth=0.8)
    ax.tick_params(rotation=0, labelsize=9, length=0)
    ax.set(xlabel="Method, numbered as in the rows", ylabel="")
    return ax


def settling_figure(errors: pd.DataFrame) -> Axes:
    """Each method's rank by its mean error so far, in panels of methods that end side by side."""
    ranks = errors.expanding().mean().fillna(np.inf).rank(axis=1, method="first").astype(int)
    ranks.index = pd.RangeIndex(1, len(ranks) + 1)
    last = ranks.iloc[-1].sort_values()
    groups = np.array_split(last.index.to_numpy(), ceil(len(last) / CURVES_IN_A_PANEL))
    limits = [(ranks[group].min(axis=None), ranks[group].max(axis=None)) for group in groups]
    heights = [worst - best + 1 for best, worst in limits]
    figure, axes = plt.subplots(
        len(groups),
        figsize=(7.5, 1.6 + 0.17 * sum(heights)),
        sharex=True,
        squeeze=False,
        height_ratios=heights,
    )
    for ax, group, (best, worst) in zip(axes[:, 0], groups, limits, strict=True):
        for key, colour in zip(group, COLOURS, strict=False):
            ax.plot(ranks[key], color=colour, linewidth=1.3)
            where = ax.get_yaxis_transform()
            ax.text(1.01, last[key], label(key), transform=where, va="center", size=9)
        ax.set(ylim=(worst + 0.5, best - 0.5), xmargin=0)
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    figure.supylabel("Rank by mean error (1 is best)", size=11)
    ax.set_xlabel("Bootstrap samples so far")
    return ax
