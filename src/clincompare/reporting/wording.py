"""How each metric and method is written for readers: one scale, and one rounding."""

from collections.abc import Iterable
from functools import partial

import pandas as pd

from .._text import in_words
from ..evaluation.metrics import named
from .intervals import interval_text
from .names import spelt_out

_DECIMALS = {"brier": 3, "rps": 3, "log_loss": 3, "net_benefit": 3}


def listed(methods: Iterable[str], last: str = "and") -> str:
    """Several methods as they stand in a sentence."""
    return in_words([spelt_out(method) for method in methods], last)


def metric_name(metric: str) -> str:
    """A metric as a noun that can follow "a" or "the"."""
    return "ratio of observed to expected events" if metric == "oe_ratio" else named(metric).label


def is_percent(metric: str) -> bool:
    """Whether a metric is a share of patients."""
    return named(metric).scale == "share" and named(metric).needs == "labels"


def decimal_text(value: float, decimals: int, signed: bool = False) -> str:
    """A number with a true minus sign, which zero never has. `signed` gives the others a plus."""
    digits = f"{abs(value):.{decimals}f}"
    if value < 0 and float(digits) != 0:
        return f"−{digits}"
    return f"+{digits}" if signed else digits


def number(metric: str, value: float, gap: bool = False) -> str:
    """A metric's value; or a `gap` between two, which is signed and has another digit if small."""
    if pd.isna(value):
        return "–"
    if is_percent(metric) and gap:
        return f"{decimal_text(100 * value, 1, signed=True)} points"
    if is_percent(metric):
        return f"{value:.1%}"
    if gap:
        return decimal_text(value, 3, signed=True)
    return decimal_text(value, _DECIMALS.get(metric, 2))


def limits_of(metric: str, low: float, high: float) -> str:
    """Two values of a metric, as "0.65 to 0.80"."""
    return interval_text(low, high, partial(number, metric))


def ranged(metric: str, row: Iterable[float]) -> str:
    """For a table: a row of an estimate and its two limits, as "0.73 (0.65 to 0.80)"."""
    estimate, low, high = row
    return interval_text(low, high, partial(number, metric), estimate)


def in_prose(metric: str, row: Iterable[float], gap: bool = False) -> str:
    """For a sentence: the same, as "0.73 (95% interval 0.65 to 0.80)"."""
    estimate, low, high = row
    return interval_text(low, high, partial(number, metric, gap=gap), estimate, named=True)


def percent_with_interval(row: Iterable[float], lead: str = "") -> str:
    """A share and its two limits, as "14.8% (13.3% to 16.4%)", with any `lead` before those."""
    estimate, low, high = row
    if pd.isna(estimate):
        return "–"
    if pd.isna(low):
        return f"{estimate:.1%}"
    return f"{estimate:.1%} ({lead}{interval_text(low, high, '{:.1%}'.format)})"


def p_text(p: float) -> str:
    """A p-value for a sentence."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def as_percent(risk: float) -> str:
    """A threshold, as "7%" or "2.5%"."""
    return f"{100 * risk:.3g}%"
