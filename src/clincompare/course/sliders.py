"""Sliders over a table that the lesson has computed, so that moving them needs no kernel."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import pandas as pd

from ..compendium.notebook_outputs import show_html

TEMPLATE = Path(__file__).with_name("sliders.html")


class _Bar(NamedTuple):
    """Where a bar starts and how wide it is, both in percent of its scale, and its value."""

    left: float
    width: float
    text: str


class _Frame(NamedTuple):
    """What one position of the sliders shows."""

    says: str
    bars: list[_Bar]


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
    percent : iterable of str
        The columns to show as percentages.
    decimals : int
    """
    steps = {name: list(table.index.unique(name)) for name in table.index.names}
    grid = pd.MultiIndex.from_product(list(steps.values()), names=list(steps))
    if len(table) != len(grid) or table.index.has_duplicates:
        raise ValueError(f"The table needs one row for each combination of {list(steps)}.")
    # The page finds a row from the sliders' positions, so the rows must be in the grid's order.
    index = pd.MultiIndex.from_frame(table.index.to_frame())
    frames = _frames(table.set_axis(index).reindex(grid), bars, set(percent), decimals)

    step_labels = {}
    first_positions = []
    for (name, values), first_value in zip(steps.items(), start, strict=True):
        step_labels[name] = [str(value) for value in values]
        first_positions.append(values.index(first_value))
    template = jinja2.Template(TEMPLATE.read_text("utf-8"), autoescape=True)
    markup = template.render(
        caption=caption,
        steps=step_labels,
        places=first_positions,
        bars=bars,
        frames=frames,
        first=frames[grid.get_loc(tuple(start))],
    )
    show_html(markup, f"{caption} (Sliders, which need a browser.)")


def _frames(
    table: pd.DataFrame, bars: Mapping[str, Sequence[str]], percent: set[str], decimals: int
) -> list[_Frame]:
    """A frame for each row of the table."""
    sentences = table["says"] if "says" in table else [""] * len(table)
    frames = [_Frame(sentence, []) for sentence in sentences]
    for columns in bars.values():
        values = table[list(columns)].astype(float)
        # Every bar starts at zero, so the scale includes it.
        low = min(values.min(axis=None), 0)
        high = max(values.max(axis=None), 0)
        lefts = (100 * (values.clip(upper=0) - low) / (high - low)).fillna(0).round(1)
        widths = (100 * values.abs() / (high - low)).fillna(0).round(1)
        for name in columns:
            rows = zip(frames, lefts[name], widths[name], values[name], strict=True)
            for frame, left, width, value in rows:
                text = _value_text(value, decimals, name in percent)
                frame.bars.append(_Bar(left, width, text))
    return frames


def _value_text(value: float, decimals: int, as_percent: bool) -> str:
    if pd.isna(value):
        return "–"
    if as_percent:
        return f"{value:z,.{decimals}%}"
    return f"{value:z,.{decimals}f}"
