"""The one way in which an interval is written."""

from collections.abc import Callable

import pandas as pd

Writer = Callable[[float], str]  # From a number to its text, such as "{:.2f}".format.


def interval_text(
    low: float, high: float, write: Writer, estimate: float | None = None, named: bool = False
) -> str:
    """Two limits, alone or in brackets after their estimate.

    Parameters
    ----------
    low, high : float
        If either is missing, so is the interval: only the estimate is written, or nothing.
    write : function
        Writes each number.
    estimate : float, optional
    named : bool
        Say that it is a 95% interval, as a sentence should.

    Examples
    --------
    >>> interval_text(0.65, 0.8, "{:.2f}".format)
    '0.65 to 0.80'
    >>> interval_text(0.65, 0.8, "{:.0%}".format, estimate=0.73, named=True)
    '73% (95% interval 65% to 80%)'
    """
    if pd.isna(low) or pd.isna(high):
        return "" if estimate is None else write(estimate)
    limits = f"{write(low)} to {write(high)}"
    if named:
        limits = f"95% interval {limits}"
    return limits if estimate is None else f"{write(estimate)} ({limits})"
