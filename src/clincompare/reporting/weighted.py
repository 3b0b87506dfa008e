"""Summaries of held-out predictions that have a `weight`, as `Results.of_method` gives them."""

import numpy as np
import pandas as pd

N_COPIES = 100_000  # Enough that rounding weights to whole copies does not show in a figure.


def weighted_mean(predictions: pd.DataFrame, column: str) -> float:
    """The weighted mean of a column, over the rows that have a value. It is missing if none has."""
    known = predictions.dropna(subset=column)
    if known.empty:
        return np.nan
    return float(np.average(known[column], weights=known["weight"]))


def as_repeated_rows(predictions: pd.DataFrame, n_copies: int = N_COPIES) -> pd.DataFrame:
    """The predictions, each repeated in proportion to its weight, for tools that take no weights.

    Those are statsmodels' lowess and scikit-learn's calibration curve. Whole-number weights are
    the numbers of copies. Others, and any that would give too many rows, are scaled to about
    `n_copies` in all and rounded.
    """
    copies = predictions["weight"].to_numpy()
    most_copies = max(n_copies, len(predictions))
    if (copies % 1 != 0).any() or copies.sum() > most_copies:
        # Rounding the running total, in this order, keeps each class's distribution of risks to
        # within a copy. Rounding each weight would lose all the light rows.
        predictions = predictions.sort_values(["truth", "probability"], kind="stable")
        running_total = predictions["weight"].cumsum().to_numpy()
        rounded = np.round(most_copies * running_total / running_total[-1])
        copies = np.diff(rounded, prepend=0)
    rows = np.repeat(np.arange(len(predictions)), copies.astype(int))
    return predictions.iloc[rows].drop(columns="weight")
