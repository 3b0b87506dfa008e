"""Sliders over a table that the lesson has computed, so that moving them needs no kernel."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from ..compendium.notebook_outputs import show_html

TEMPLATE = Path(__file__).with_name("sliders.html")


def show_sliders(
    table: pd.DataFrame,
    caption: str,
    bars: Mapping[str, Sequence[str]],
    start: Sequence[Any],
    percent: Iterable[str] = (),
    decimals: int = 1,
) -> None:
    """Show one row of a table at a time, as bars.

    Parameters
    ----------
    table : DataFrame
        Each level of its index is a slider, and every combination has a row. A column `says`, if
        there is one, has a sentence on each row.
    caption : str
    bars : dict
        For each heading, the columns that are drawn under it on one scale.
    start : sequence
        Each slider's first value.
    percent : columns to show as percentages
    decimals : int
    """
    steps = {name: list(table.index.unique(name)) for name in table.index.names}
    grid = pd.MultiIndex.from_product(list(steps.values()), names=list(steps))
    if len(table) != len(grid) or table.index.has_duplicates:
        raise ValueError(f"The table needs one row for each combination of {list(steps)}.")
    table = table.set_axis(pd.MultiIndex.from_frame(table.index.to_frame())).reindex(grid)
    percent, drawn = set(percent), []
    for columns in bars.values():
        values = table[list(columns)].astype(float)
        low, high = min(values.min(axis=None), 0), max(values.max(axis=None), 0)
        lefts = (100 * (values.clip(upper=0) - low) / (high - low)).fillna(0).round(1)
        widths = (100 * values.abs() / (high - low)).fillna(0).round(1)
        for name in columns:
            form = f"{{:z,.{decimals}{'%' if name in percent else 'f'}}}".format
            texts = values[name].map(form, na_action="ignore").fillna("–")
            drawn.append(list(zip(lefts[name], widths[name], texts, strict=True)))
    sentences = table["says"] if "says" in table else [""] * len(table)
    frames = [[says, row] for says, *row in zip(sentences, *drawn, strict=True)]
    markup = jinja2.Template(TEMPLATE.read_text("utf-8"), autoescape=True).render(
        caption=caption,
        steps={name: [str(value) for value in values] for name, values in steps.items()},
        places=[values.index(value) for values, value in zip(steps.values(), start, strict=True)],
        bars=bars,
        frames=frames,
        first=frames[grid.get_loc(tuple(start))],
    )
    show_html(markup, f"{caption} (Sliders, which need a browser.)")
