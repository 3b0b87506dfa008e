"""Whole columns of a new table that are unlike the training table's: other labels, another unit.

`benchmarks/second_table.py` counts the false alarms and the misses on real tables.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd

from ..._checks import listing, option
from ..._text import plain_number, quoted
from .cells import shown
from .rules import HIDDEN, Predictor

FEWEST_ROWS = 10  # Fewer say too little of a column; each still gets its flags.
MOST = 0.5
MANY_UNUSUAL = 0.3  # Of numbers, a tenth of which were unusual in training too.
MANY_UNSEEN = 0.1


class Unlike(NamedTuple):
    """One column that differs, and whether it does so in most rows."""

    name: Any
    text: str
    mostly: bool


def unlike_columns(X: pd.DataFrame, predictors: Sequence[Predictor]) -> list[Unlike]:
    """What is doubtful about each column of `X`, which has been read by the training rules."""
    found: list[Unlike] = []
    for predictor in predictors:
        x = X[predictor.name]
        if len(x) >= FEWEST_ROWS:
            found += _gaps(x, predictor)
        if x.count() >= FEWEST_ROWS:
            check = _numbers if predictor.levels is None else _labels
            found += check(x.dropna(), predictor)
    return found


def _gaps(x: pd.Series, predictor: Predictor) -> Iterator[Unlike]:
    if predictor.share_missing is None:
        return
    if (excess := x.isna().mean() - predictor.share_missing) >= MANY_UNUSUAL:
        text = (
            f"{quoted(predictor.name)} is missing in {x.isna().sum()} of {len(x)} rows, and in "
            f"training it was missing in {predictor.share_missing:.0%}."
        )
        yield Unlike(predictor.name, text, excess > MOST)


def _labels(x: pd.Series, predictor: Predictor) -> Iterator[Unlike]:
    levels = predictor.levels or []
    unseen = x[~x.isin(levels)].astype(str)
    if (share := len(unseen) / len(x)) >= MANY_UNSEEN:
        examples = ", ".join(dict.fromkeys(map(shown, unseen.value_counts().index[:6])))
        known = listing(level for level in levels if not str(level).startswith(HIDDEN))
        text = (
            f"{quoted(predictor.name)} has a label unseen in training in {len(unseen)} of {len(x)} "
            f"rows: {examples}. Training had {known or 'only rare levels'}. If they mean the same, "
            f"pair them with {option('relabel')}, as in Y=yes."
        )
        yield Unlike(predictor.name, text, share > MOST)


def _numbers(x: pd.Series, predictor: Predictor) -> Iterator[Unlike]:
    whole_range = [predictor.low or 0.0, predictor.high or 0.0]
    low, high = predictor.usual or whole_range
    share = 1 - x.between(low, high).mean()
    start = f"{quoted(predictor.name)} may have another unit or other codes:"
    trained = f"{plain_number(low)} to {plain_number(high)}"
    only_codes = [low, high] == whole_range and x.nunique() <= FEWEST_ROWS
    if share >= (MANY_UNSEEN if only_codes else MANY_UNUSUAL):
        text = (
            f"{start} {round(share * len(x))} of its {len(x)} values lie outside its usual range "
            f"in training, {trained}. Their median is {plain_number(x.median())}."
        )
        yield Unlike(predictor.name, text, share > MOST)
    elif x.nunique() > 2 and x.max() - x.min() < (high - low) / 10:
        # A smaller unit leaves numbers inside a range that starts near zero, but crowds them.
        text = (
            f"{start} its values run only from {plain_number(x.min())} to "
            f"{plain_number(x.max())}, and its usual range in training was {trained}."
        )
        yield Unlike(predictor.name, text, True)
