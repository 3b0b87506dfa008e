"""The ways to fill a gap, by name. They stand apart so that options load no statistics."""

import pandas as pd

MEDIAN = "median"
MODEL = "model"
WAYS = (MEDIAN, "median-indicators", MODEL, "model-indicators")
AUTO = "auto"
FEWEST_GAPS = 5  # An indicator of fewer would be fitted to a few patients' outcomes.


def way_for(X: pd.DataFrame, asked: str = AUTO) -> str:
    """The way that was asked for, or else the default, which `benchmarks/imputation.py` chose.

    A table without gaps keeps the median, with which its equation also serves a patient with one.
    """
    if asked != AUTO:
        return asked
    return MODEL if X.isna().any(axis=None) else MEDIAN


def is_by_model(way: str) -> bool:
    """Whether a gap gets what the row's other values predict."""
    return way.startswith(MODEL)


def has_indicators(way: str) -> bool:
    """Whether a method is also told which values were missing."""
    return way.endswith("indicators")
