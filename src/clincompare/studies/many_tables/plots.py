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
WIDTH, SMALL = 7.8, 8.5  # of a figure in inches, and of its many labels in points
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
    return [f"{label(m)} (failed on {failed[m]})" if failed[m] else label(m) for m in methods]


def strips(behind: Mapping[str, pd.DataFrame], methods: Sequence[str], marked: str) -> Figure:
    """A panel for each metric, with a dot for each table and a line at the `marked` method."""
    size = (WIDTH, 1 + 0.21 * len(methods))
    figure, axes = plt.subplots(1, len(behind), figsize=size, sharey=True)
    places, names = np.arange(len(methods)), with_failures(methods, behind["error"].isna().sum())
    for ax, (metric, table) in zip(axes, behind.items(), strict=True):
        row_axes(ax, names)
        table, edge = table[list(methods)], FURTHEST[metric]
        heights = np.add.outer(np.linspace(-0.22, 0.22, len(table)), places)
        ax.scatter(table.clip(upper=edge), heights, 7, BLUE, alpha=0.45, linewidths=0)
        ax.plot(table.mean().clip(upper=edge), places, "D", color=RED, markersize=4.5)
        ax.axvline(table[marked].mean(), color=GREY, linestyle="--", linewidth=0.8)
        for place in places[table.count() == 0]:
            ax.text(edge / 2, place, f"no {named(metric).needs}", ha="center", va="center", size=8)
        ticks = np.arange(0, edge + 0.01, 0.1 if edge > 0.15 else 0.05)
        ax.set_xticks(ticks, [*(f"{tick:g}" for tick in ticks[:-1]), f"≥{edge:g}"])
        ax.set(title=named(metric).title, xlim=(-0.04 * edge, 1.06 * edge))
        ax.tick_params(labelsize=SMALL)
        ax.tick_params(axis="y", length=0)
    # The README shows this figure without its caption, so it explains its own marks.
    axes[len(axes) // 2].set_xlabel(
        "Distance from the table's best method\n"
        f"Dot: a table. Diamond: the mean. Dashes: {label(marked)}.",
        size=SMALL + 1,
    )
    return figure


def grid(behind: pd.DataFrame, metric: str) -> Axes:
    """A cell for each method and table, darker the further behind."""
    figure, ax = plt.subplots(figsize=(WIDTH, 2.6 + 0.18 * behind.shape[1]))
    cells = behind.T.to_numpy()
    image = ax.imshow(cells, "Blues", aspect="auto", vmin=0, vmax=FURTHEST[metric])
    for chosen, marker, colour in ((cells < 1e-12, "o", RED), (np.isnan(cells), "x", "k")):
        ax.plot(*np.nonzero(chosen)[::-1], marker, color=colour, markersize=4)
    ax.set_yticks(range(len(cells)), [label(method) for method in behind])
    ax.set_xticks(range(len(behind)), [short_name(key) for key in behind.index], rotation=90)
    ax.tick_params(labelsize=SMALL, length=2)
    ax.set_xlabel("Table")
    text = f"{named(metric).title}: distance from the table's best"
    ticks = np.arange(0, FURTHEST[metric] + 0.01, 0.05)
    figure.colorbar(image, label=text, extend="max", location="top", aspect=35, ticks=ticks)
    return ax


def chances(table: pd.DataFrame, reference: str) -> Axes:
    """A bar for each method, split into its chances of being better, equal and worse.

    The chance of being better, often too small to see, is also written beside the bar.
    """
    ax = plt.subplots(figsize=(WIDTH, 1 + 0.21 * len(table)))[1]
    row_axes(ax, [label(method) for method in table.index])
    names, start = ["Better", "Practically equal", "Worse"], np.zeros(len(table))
    for name, colour, shares in zip(names, [BLUE, "0.8", RED], 100 * table.T.values, strict=True):
        ax.barh(range(len(table)), shares, left=start, color=colour, label=name)
        start = start + shares
    better = [f"{100 * share:.1f}" for share in table.iloc[:, 0]]
    for place, text in enumerate(["Better (%)", *better], start=-1):
        ax.text(1.14, place, text, transform=ax.get_yaxis_transform(), ha="right", va="center",
                size=SMALL)  # fmt: skip
    ax.set(xlim=(0, 100), xlabel=f"Probability (%), against {reference}")
    ax.tick_params(labelsize=SMALL)
    ax.legend(loc="lower center", bbox_to_anchor=(0.45, 1), ncols=3, fontsize=SMALL + 1)
    return ax


def trends(
    cases: pd.Series, gains: Mapping[str, pd.Series], fits: Mapping[str, pd.Series]
) -> Figure:
    """A panel for each of the `gains` over ridge, with a dot for each table and the fitted line."""
    figure, axes = plt.subplots(1, len(gains), figsize=(7.5, 3.2), sharey=True, squeeze=False)
    cases = cases.sort_values()
    for ax, (name, gain) in zip(axes[0], gains.items(), strict=True):
        ax.axhline(0, color="0.6", linewidth=0.8)
        ax.plot(cases, gain[cases.index], "o", color=BLUE, markersize=4)
        ax.plot(cases, fits[name][cases.index], color=RED)
        ax.set(xscale="log", xlabel="Cases for each predictor (log scale)", title=name)
        ticks = [t for t in (0.5, 1, 2, 5, 10, 20, 50) if cases.min() / 2 < t < 2 * cases.max()]
        ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        ax.minorticks_off()
    axes[0, 0].set_ylabel("AUC minus that of ridge")
    return figure
