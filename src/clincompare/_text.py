"""Keeping users' text as text in each kind of output."""

import re
from typing import Any

import numpy as np
import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def quoted(value: Any) -> str:
    """Text in quotation marks, as written, apart from characters that would steer a terminal."""
    return "'" + _CONTROL.sub("\ufffd", value) + "'" if isinstance(value, str) else str(value)


def plain_number(value: float, digits: int = 4) -> str:
    """A number to some significant digits, without an exponent: "248,200" or "0.00001235"."""
    text = np.format_float_positional(value + 0.0, digits, fractional=False, trim="-")
    whole, point, decimals = text.partition(".")
    return f"{int(whole):,}{point}{decimals}" if abs(value) >= 10_000 else text


def digits_for(values: pd.Series, least: int = 3) -> int:
    """The significant digits that tell these values apart: years need four, and so may a pH."""
    low, high = values.quantile([0.25, 0.75])
    size, spread = max(abs(low), abs(high)), (high - low) or (values.max() - values.min())
    if not (size > 0 and spread > 0):
        return max(least, 4)
    whole_digits = int(np.floor(np.log10(size))) + 1
    to_show_spread = whole_digits - int(np.floor(np.log10(spread)))
    return max(least, min(whole_digits, 4), to_show_spread)


def plain_warning(message: Any, *_: Any, **__: Any) -> str:
    """For `warnings.formatwarning`: the message, without the source line that a user cannot use."""
    return f"Warning: {message}\n"


def not_a_formula(value: Any) -> Any:
    """Put a spreadsheet's text mark before text that it would run as a formula."""
    risky = isinstance(value, str) and value.lstrip("'").startswith(_FORMULA_STARTS)
    return f"'{value}" if risky else value


def csv_text(table: pd.DataFrame) -> str:
    """A table as CSV, without its index."""
    safe = table.astype(object).map(not_a_formula).rename(columns=not_a_formula)
    return safe.to_csv(index=False, lineterminator="\n")


def not_math(text: Any) -> str:
    """Text that Matplotlib draws as written, dollar signs included."""
    return str(text).replace("$", r"\$")


def counted(number: int | str, noun: str) -> str:
    """ "1 predictor", "2 predictors". The number may be already written out."""
    return f"{number} {noun}" if number in (1, "1") else f"{number} {noun}s"


def in_words(items: list[str], last: str = "and") -> str:
    """ "a", "a and b", "a, b and c"; "none" for an empty list."""
    if len(items) < 2:
        return items[0] if items else "none"
    return f"{', '.join(items[:-1])} {last} {items[-1]}"
