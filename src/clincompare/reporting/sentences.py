"""Parts of the sentences that a notebook computes from its results."""

import pandas as pd

from .._text import counted, in_words
from .intervals import interval_text

__all__ = ["capitalised", "counted", "in_words", "span"]


def capitalised(words: str) -> str:
    """Words that open a sentence. Unlike `str.capitalize`, it leaves an "AUC" among them alone."""
    return words[:1].upper() + words[1:]


def span(values: pd.Series, form: str) -> str:
    """The lowest and the highest of some values, or one number if the two look the same.

    Examples
    --------
    >>> span(pd.Series([1.19, 1.11, 1.15]), ".2f")
    '1.11 to 1.19'
    >>> span(pd.Series([0.051, 0.049]), ".0%")
    '5%'
    """

    def write(value: float) -> str:
        return format(value, form)

    if write(values.min()) == write(values.max()):
        return write(values.min())
    return interval_text(values.min(), values.max(), write)
