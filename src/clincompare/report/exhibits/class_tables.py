"""Readers' tables of one method on several classes: each event, each pair, and the confusion.

`own` holds the results of that one method, and `classes` are the study's, in the user's words.
"""

from collections.abc import Iterable
from itertools import combinations

import numpy as np
import pandas as pd

from ...data.classes import Classes
from ...engine.results import Results


def named_events(own: Results, classes: Classes) -> dict[str, Results]:
    """The results of each event, by the name that it has in `classes`."""
    return dict(zip(classes.members(), own.by_event(), strict=True))


def by_event(
    own: Results, classes: Classes, metrics: Iterable[str], threshold: float | None = None
) -> pd.DataFrame:
    """The columns `estimate`, `low` and `high`, with a row for each metric and event."""
    events = named_events(own, classes)
    rows = {}
    for metric in metrics:
        for name, results in events.items():
            rows[metric, name] = results.intervals(metric, threshold).iloc[0]
    return pd.DataFrame(rows).T.rename_axis(["metric", "event"])


def pair_aucs(own: Results, classes: Classes) -> pd.DataFrame:
    """The AUC among the rows of each two classes, `first` and `second`, with its interval."""
    assert own.classes is not None
    in_words = dict(zip(own.classes.names, classes.names, strict=True))
    rows = {}
    for first, second in combinations(own.classes.names, 2):
        auc = own.of_pair(first, second).intervals("auc").iloc[0]
        rows[in_words[first], in_words[second]] = auc
    return pd.DataFrame(rows).T.rename_axis(["first", "second"])


def confusion(own: Results, classes: Classes) -> pd.DataFrame:
    """How many rows of each true class (a row) had each class as their likeliest (a column).

    A row that was tested several times counts once, shared out among the classes that it got.
    """
    predictions = own.predictions
    share = 1 / predictions.groupby("row")["row"].transform("size")
    counts = np.zeros((len(classes.names), len(classes.names)))
    np.add.at(counts, (predictions["truth"], predictions["predicted"]), share)
    called = [f"called '{name}'" for name in classes.names]
    return pd.DataFrame(counts, pd.Index(classes.names, name=f"true {classes.noun}"), called)


def with_shares(counts: pd.DataFrame) -> pd.DataFrame:
    """A table of `confusion` as text: each count, and its share of its true class."""
    shares = counts.div(counts.sum(axis=1), axis=0)
    decimals = 0 if (counts % 1 == 0).all(axis=None) else 1
    return counts.map(lambda count: f"{count:.{decimals}f}") + shares.map(" ({:.0%})".format)
