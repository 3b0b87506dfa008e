"""Whole columns of a new table that are unlike the training table's: other labels, another unit.

`benchmarks/second_table.py` counts the false alarms and the misses on real tables.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._checks import listing, option
from ..._text import plain_number, quoted
from ..study import MOST_PREDICTORS
from .cells import shown
from .rules import RARE_LEVEL, Predictor

FEWEST_ROWS = 10  # Fewer say too little of a column; each still gets its flags.

# Shares of the rows.
MOST = 0.5
MANY_UNUSUAL = 0.3  # Of numbers, a tenth of which were unusual in training too.
MANY_UNSEEN = 0.1

_MOST_CODES = 10  # With more different numbers, a column is a measurement.
_MOST_LABELS_SHOWN = 6
_CROWDED_FACTOR = 10


class Unlike(NamedTuple):
    """One column that differs: its name, a sentence on it, and whether it does so in most rows."""

    name: Any
    text: str
    mostly: bool


def unlike_columns(X: pd.DataFrame, predictors: Sequence[Predictor]) -> list[Unlike]:
    """What is doubtful about each column of `X`, which has been read by the training rules.

    A column can be listed twice: for its gaps, and for its labels or numbers. The markers of a
    wide table are judged together, since many of so many would seem unlike by chance.
    """
    markers = [predictor for predictor in predictors if predictor.usual]
    if len(markers) > MOST_PREDICTORS:
        others = [predictor for predictor in predictors if not predictor.usual]
        return unlike_columns(X, others) + _other_markers(X, markers)
    found = []
    for predictor in predictors:
        x = X[predictor.name]
        for unlike in (_more_gaps(x, predictor), _other_values(x.dropna(), predictor)):
            if unlike is not None:
                found.append(unlike)
    return found


def _other_markers(X: pd.DataFrame, markers: list[Predictor]) -> list[Unlike]:
    values = X[[marker.name for marker in markers]].to_numpy(dtype=float)
    low, high = np.array([marker.usual for marker in markers]).T
    missing_before = np.mean([marker.share_missing or 0 for marker in markers])
    share = 1 - ((values >= low) & (values <= high)).mean() - missing_before
    if len(X) < FEWEST_ROWS or share < MANY_UNUSUAL:
        return []
    text = (
        f"Of the markers' values, {share:.0%} are missing or outside their usual range in "
        "training, where about a tenth would be. They may be from another batch or platform, or "
        "have been normalised in another way."
    )
    return [Unlike("", text, mostly=False)]


def _more_gaps(x: pd.Series, predictor: Predictor) -> Unlike | None:
    if len(x) < FEWEST_ROWS or predictor.share_missing is None:
        return None
    excess = x.isna().mean() - predictor.share_missing
    if excess < MANY_UNUSUAL:
        return None
    text = (
        f"{quoted(predictor.name)} is missing in {x.isna().sum()} of {len(x)} rows, and in "
        f"training it was missing in {predictor.share_missing:.0%}."
    )
    return Unlike(predictor.name, text, mostly=excess > MOST)


def _other_values(known: pd.Series, predictor: Predictor) -> Unlike | None:
    if len(known) < FEWEST_ROWS:
        return None
    if predictor.is_published:
        return _unnamed_labels(known, predictor) if predictor.levels else None
    if predictor.levels is None:
        return _other_numbers(known, predictor)
    return _other_labels(known, predictor.name, predictor.levels)


def _unnamed_labels(x: pd.Series, predictor: Predictor) -> Unlike | None:
    """One label may have no coefficient. More, beside a level that no row has, show a slip."""
    counts = x.value_counts()
    absent = [level for level in predictor.levels or [] if counts[level] == 0]
    unnamed = [shown(label) for label in counts.drop(predictor.levels).index]
    if not unnamed or (len(unnamed) == 1 and not absent):
        return None
    text = f"In {quoted(predictor.name)}, "
    if absent:
        text += f"no row has the model's level {listing(absent, _MOST_LABELS_SHOWN)}, and "
    text += (
        f"the reference level is taken to be {' or '.join(unnamed[:_MOST_LABELS_SHOWN])}. If that "
        f"is wrong, correct the term, or pair the labels with {option('relabel')}."
    )
    return Unlike(predictor.name, text, mostly=bool(absent) and len(unnamed) > 1)


def _other_labels(x: pd.Series, name: Any, levels: list[Any]) -> Unlike | None:
    unseen = x[~x.isin(levels)].astype(str)
    share = len(unseen) / len(x)
    if share < MANY_UNSEEN:
        return None

    examples = []
    for label in unseen.value_counts().index[:_MOST_LABELS_SHOWN]:
        if shown(label) not in examples:  # Several may be shown only as "other text".
            examples.append(shown(label))
    named_levels = []
    for level in levels:
        if not str(level).startswith(RARE_LEVEL):
            named_levels.append(level)
    in_training = listing(named_levels) or "only rare levels"
    text = (
        f"{quoted(name)} has a label unseen in training in {len(unseen)} of {len(x)} rows: "
        f"{', '.join(examples)}. Training had {in_training}. If they mean the same, pair them with "
        f"{option('relabel')}, as in Y=yes."
    )
    return Unlike(name, text, mostly=share > MOST)


def _other_numbers(x: pd.Series, predictor: Predictor) -> Unlike | None:
    low, high = predictor.usual or predictor.whole_range
    start = f"{quoted(predictor.name)} may have another unit or other codes:"
    usual_range = f"{plain_number(low)} to {plain_number(high)}"

    share_outside = 1 - x.between(low, high).mean()
    are_codes = (low, high) == predictor.whole_range and x.nunique() <= _MOST_CODES
    many = MANY_UNSEEN if are_codes else MANY_UNUSUAL
    if share_outside >= many:
        text = (
            f"{start} {round(share_outside * len(x))} of its {len(x)} values lie outside its usual "
            f"range in training, {usual_range}. Their median is {plain_number(x.median())}."
        )
        return Unlike(predictor.name, text, mostly=share_outside > MOST)

    # A smaller unit leaves numbers inside a range that starts near zero, but crowds them.
    if x.nunique() > 2 and x.max() - x.min() < (high - low) / _CROWDED_FACTOR:
        text = (
            f"{start} its values run only from {plain_number(x.min())} to "
            f"{plain_number(x.max())}, and its usual range in training was {usual_range}."
        )
        return Unlike(predictor.name, text, mostly=True)
    return None
