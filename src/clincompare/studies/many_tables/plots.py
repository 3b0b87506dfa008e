"""Figures of methods across many tables. Distances have a row a table, and a column a method."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...evaluation.metrics import named
from ...reporting.names import label
from ...reporting.plots import BLUE, GREY, RED, row_axes

FURTHEST = {"auc": 0.2, "error": 0.15, "brier": 0.1}  # Anything further is drawn at the edge.
WIDTH = 7.8  # of a figure, in inches
ROW_HEIGHT = 0.21  # in inches, for each method
LABEL_SIZE = 8.5  # in points, since there are many labels
TIE = 1e-12  # A distance under this is rounding error.
SHORT_NAMES = {
    "alzheimer": "Alzheimer's markers",
    "birth_weight": "Birth weight",
    "breast_cytology": "Breast cytology",
    "breast_german": "Breast cancer, Germany",
    "breast_rotterdam": "Breast cancer, Rotterdam",
    "burns": "Burns",
    "cholangitis": "Cholangitis",
    "detox": "Detoxification",
    "drug_relapse": "Drug relapse",
    "ercp": "Endoscopy (ERCP)",
    "granulomatous": "Granulomatous disease",
    "icu": "Intensive care",
    "infarction": "Infarction",
    "liver_cancer": "Liver cancer",
    "lung_ncctg": "Lung cancer, advanced",
    "lung_veterans": "Lung cancer, veterans",
    "marrow": "Marrow transplant",
    "melanoma": "Melanoma",
    "postpartum": "Postpartum bleeding",
    "prostate": "Prostate cancer",
    "psychosis": "Psychosis",
    "reinfection": "Reinfection",
    "respiratory": "Respiratory illness",
    "self_harm": "Self-harm",
    "smoking": "Smoking",
    "subarachnoid": "Subarachnoid bleeding",
}


def short_name(key: str) -> str:
    """What readers call a table; a key that is not in the catalogue stands for itself."""
    return SHORT_NAMES.get(key, str(key))


def with_failures(methods: Sequence[str], failed: pd.Series) -> list[str]:
    """Each method's name, with the number of tables on which it `failed`, if any."""
    names = []
    for method in methods:
        if failed[method]:
            names.append(f"{label(method)} (failed on {failed[method]})")
        else:
            names.append(label(method))
    return names


def strips(behind: Mapping[str, pd.DataFrame], methods: Sequence[str], marked: str) -> Figure:
    """A panel for each metric, with a row for each method and in it a dot for each table.

    Parameters
    ----------
    behind : mapping from a metric to a DataFrame of shape (n_tables, n_methods)
        Distances from each table's best. "error" must be there, since its gaps show the failures.
    methods : sequence of str
        The rows, from the top.
    marked : str
        The method through whose mean a line is drawn.
    """
    size = (WIDTH, 1 + ROW_HEIGHT * len(methods))
    figure, axes = plt.subplots(1, len(behind), figsize=size, sharey=True)
    names = with_failures(methods, behind["error"].isna().sum())
    for ax, (metric, distances) in zip(axes, behind.items(), strict=True):
        row_axes(ax, names)
        _strip_panel(ax, distances[list(methods)], metric, marked)
    # The README shows this figure without its caption, so it explains its own marks.
    axes[len(axes) // 2].set_xlabel(
        "Distance from the table's best method\n"
        f"Dot: a table. Diamond: the mean. Dashes: {label(marked)}.",
        size=LABEL_SIZE + 1,
    )
    return figure


def _strip_panel(ax: Axes, distances: pd.DataFrame, metric: str, marked: str) -> None:
    edge = FURTHEST[metric]
    rows = np.arange(distances.shape[1])
    offsets = np.linspace(-0.22, 0.22, len(distances))  # So that the tables' dots overlap less.
    heights = np.add.outer(offsets, rows)
    ax.scatter(distances.clip(upper=edge), heights, s=7, c=BLUE, alpha=0.45, linewidths=0)
    ax.plot(distances.mean().clip(upper=edge), rows, "D", color=RED, markersize=4.5)
    ax.axvline(distances[marked].mean(), color=GREY, linestyle="--", linewidth=0.8)
    for row in rows[distances.count() == 0]:
        ax.text(edge / 2, row, f"no {named(metric).needs}", ha="center", va="center", size=8)

    step = 0.1 if edge > 0.15 else 0.05
    ticks = np.arange(0, edge + 0.01, step)
    tick_labels = [f"{tick:g}" for tick in ticks[:-1]]
    ax.set_xticks(ticks, [*tick_labels, f"≥{edge:g}"])
    ax.set(title=named(metric).title, xlim=(-0.04 * edge, 1.06 * edge))
    ax.tick_params(labelsize=LABEL_SIZE)
    ax.tick_params(axis="y", length=0)


def grid(behind: pd.DataFrame, metric: str) -> Axes:
    """A cell for each method and table, darker the further behind.

    A dot marks a table's best method, and a cross a failure.
    """
    figure, ax = plt.subplots(figsize=(WIDTH, 2.6 + 0.18 * behind.shape[1]))
    cells = behind.T.to_numpy()
    image = ax.imshow(cells, "Blues", aspect="auto", vmin=0, vmax=FURTHEST[metric])
    rows, columns = np.nonzero(cells < TIE)
    ax.plot(columns, rows, "o", color=RED, markersize=4)
    rows, columns = np.nonzero(np.isnan(cells))
    ax.plot(columns, rows, "x", color="black", markersize=4)

    ax.set_yticks(range(len(cells)), [label(method) for method in behind])
    ax.set_xticks(range(len(behind)), behind.index.map(short_name), rotation=90)
    ax.tick_params(labelsize=LABEL_SIZE, length=2)
    ax.set_xlabel("Table")
    text = f"{named(metric).title}: distance from the table's best"
    ticks = np.arange(0, FURTHEST[metric] + 0.01, 0.05)
    figure.colorbar(image, label=text, extend="max", location="top", aspect=35, ticks=ticks)
    return ax


def chances(table: pd.DataFrame, reference: str) -> Axes:
    """A bar for each method, split into its chances of being better, equal and worse.

    The chance of being better, often too small to see, is also written beside the bar.

    Parameters
    ----------
    table : DataFrame of shape (n_methods, 3)
        The three probabilities, in that order.
    reference : str
        The name, for readers, of the method that the others are held against.
    """
    _, ax = plt.subplots(figsize=(WIDTH, 1 + ROW_HEIGHT * len(table)))
    row_axes(ax, [label(method) for method in table.index])
    colours = {"Better": BLUE, "Practically equal": "0.8", "Worse": RED}
    percent = 100 * table.to_numpy()
    start = np.zeros(len(table))
    for column, (outcome, colour) in enumerate(colours.items()):
        ax.barh(range(len(table)), percent[:, column], left=start, color=colour, label=outcome)
        start = start + percent[:, column]

    beside = ax.get_yaxis_transform()
    ax.text(1.14, -1, "Better (%)", transform=beside, ha="right", va="center", size=LABEL_SIZE)
    for row, better in enumerate(percent[:, 0]):
        text = f"{better:.1f}"
        ax.text(1.14, row, text, transform=beside, ha="right", va="center", size=LABEL_SIZE)
    ax.set(xlim=(0, 100), xlabel=f"Probability (%), against {reference}")
    ax.tick_params(labelsize=LABEL_SIZE)
    ax.legend(loc="lower center", bbox_to_anchor=(0.45, 1), ncols=3, fontsize=LABEL_SIZE + 1)
    return ax


def trends(
    cases: pd.Series, gains: Mapping[str, pd.Series], fits: Mapping[str, pd.Series]
) -> Figure:
    """Gains in AUC over ridge against a table's size, with a dot for each table and a fitted line.

    Parameters
    ----------
    cases : Series
        Each table's cases for each predictor.
    gains, fits : mapping from a panel's title to a Series
        Each table's gain, and the line's value there.
    """
    figure, axes = plt.subplots(1, len(gains), figsize=(7.5, 3.2), sharey=True, squeeze=False)
    cases = cases.sort_values()
    ticks = np.array([0.5, 1, 2, 5, 10, 20, 50])
    ticks = ticks[(ticks > cases.min() / 2) & (ticks < 2 * cases.max())]
    for ax, (title, gain) in zip(axes[0], gains.items(), strict=True):
        ax.axhline(0, color="0.6", linewidth=0.8)
        ax.plot(cases, gain[cases.index], "o", color=BLUE, markersize=4)
        ax.plot(cases, fits[title][cases.index], color=RED)
        ax.set(xscale="log", xlabel="Cases for each predictor (log scale)", title=title)
        ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        ax.minorticks_off()
    axes[0, 0].set_ylabel("AUC minus that of ridge")
    return figure
