"""Figures of one model: each predictor's effect, and the steadiness of patients' risks."""

import math
from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ...reporting.labels import fitted
from ...reporting.style import BLUE, COLOURS, GREY
from ..effects import Effect
from .risk_plots import PANELS_IN_A_ROW, in_percent

PANEL_WIDTH = 15  # in ems, for a predictor's name
TICKS_WIDTH = 19  # the same, in the smaller type of its levels
MOST_LINES = 250
DOTS_APART = 0.12  # so that those of one level do not hide each other


def effect_panels(effects: Sequence[Effect]) -> Figure:
    """A panel for each predictor, all on one scale of risk, so that their sizes can be compared."""
    n_columns = min(len(effects), PANELS_IN_A_ROW)
    n_rows = math.ceil(len(effects) / n_columns)
    figure = plt.figure(figsize=(max(2.6 * n_columns, 4), 0.2 + 2.3 * n_rows))
    highest = max(pd.concat([each.curves, each.refits]).max(axis=None) for each in effects)
    names = fitted([effect.name for effect in effects], PANEL_WIDTH)
    share_curves = len({tuple(effect.curves) for effect in effects}) == 1  # As classes do.
    for place, (effect, name) in enumerate(zip(effects, names, strict=True), start=1):
        ax = figure.add_subplot(n_rows, n_columns, place)
        lines = _draw_effect(ax, effect)
        if len(lines) > 1 and not share_curves:
            ax.legend(lines, fitted(effect.curves, PANEL_WIDTH), fontsize=7, handlelength=1)
        ax.set_xlabel(name, fontsize=9)
        ax.set_ylim(0, min(1, 1.1 * highest) or 1)
        ax.tick_params(labelsize=8)
        in_percent(ax.yaxis)
    if len(lines) > 1 and share_curves:
        curves = fitted(effects[0].curves, PANEL_WIDTH)
        figure.legend(lines, curves, loc="outside upper center", ncols=n_columns, fontsize=9)
    figure.supylabel("Mean risk (%)", fontsize=10)
    return figure


def _draw_effect(ax: Axes, effect: Effect) -> list[Line2D]:
    curves = effect.curves
    is_number = pd.api.types.is_numeric_dtype(curves.index)
    x = curves.index.to_numpy() if is_number else np.arange(len(curves))
    if not effect.refits.empty:
        ax.plot(x, effect.refits.to_numpy(), "-" if is_number else "_", color="0.75", linewidth=0.6)
    lines = []
    for place, (_, curve) in enumerate(curves.items()):
        aside = 0 if is_number else DOTS_APART * (place - (curves.shape[1] - 1) / 2)
        style = "-" if is_number else "o"
        lines += ax.plot(x + aside, curve.to_numpy(), style, color=COLOURS[place])
    if not is_number:
        is_crowded = len(curves) > 3
        names = fitted(curves.index, TICKS_WIDTH / (2 if is_crowded else len(curves)))
        ax.set_xticks(x, names, rotation=90 if is_crowded else 0)
        ax.set_xlim(-0.5, len(curves) - 0.5)
    return lines


def steadiness_plot(ranges: pd.DataFrame, threshold: float) -> Axes:
    """A line for each of some patients, over the risks that `effects.steadiness` found for them."""
    in_order = ranges.sort_values("median")
    shown = in_order.iloc[:: math.ceil(len(in_order) / MOST_LINES)]
    top = min(1, 1.05 * max(shown["high"].max(), threshold))
    _, ax = plt.subplots(figsize=(5, 4))
    ax.vlines(shown["median"], shown["low"], shown["high"], color=BLUE, alpha=0.35, linewidth=1)
    ax.plot([0, top], [0, top], color="k", linewidth=0.8)
    ax.axhline(threshold, color=GREY, linestyle=":")
    ax.set(xlabel="The patient's median risk (%)", ylabel="Their risks in the resamples (%)")
    in_percent(ax.xaxis, ax.yaxis)
    return ax
