"""Numbers and lists as people write them, and users' text kept as text in each kind of output."""

import re
from typing import Any

import numpy as np
import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_COMMAS_FROM = 10_000  # Smaller numbers may be years.
_DIGITS_OF_A_YEAR = 4


def quoted(value: Any) -> str:
    """Text in quotation marks, as written, apart from characters that would steer a terminal."""
    if not isinstance(value, str):
        return str(value)
    printable = _CONTROL_CHARACTER.sub("\ufffd", value)
    return f"'{printable}'"


def plain_number(value: float, digits: int = 4) -> str:
    """A number to some significant digits, without an exponent: "248,200" or "0.00001235"."""
    value = value + 0.0  # This turns -0.0 into 0.0.
    text = np.format_float_positional(value, digits, fractional=False, trim="-")
    if abs(value) >= _COMMAS_FROM:
        whole, point, decimals = text.partition(".")
        return f"{int(whole):,}{point}{decimals}"
    return text


def digits_for(values: pd.Series, least: int = 3) -> int:
    """The significant digits that tell these values apart: years need four, and so may a pH.

    They reach down to the first digit of the interquartile range, or of the whole range where the
    quartiles are equal, and are never fewer than `least`.
    """
    lower_quartile, upper_quartile = values.quantile([0.25, 0.75])
    size = max(abs(lower_quartile), abs(upper_quartile))
    spread = upper_quartile - lower_quartile
    if spread == 0:
        spread = values.max() - values.min()
    if not (size > 0 and spread > 0):
        return max(least, _DIGITS_OF_A_YEAR)

    whole_digits = int(np.floor(np.log10(size))) + 1
    to_show_spread = whole_digits - int(np.floor(np.log10(spread)))
    return max(least, min(whole_digits, _DIGITS_OF_A_YEAR), to_show_spread)


def plain_warning(message: Any, *_: Any, **__: Any) -> str:
    """For `warnings.formatwarning`: the message, without the source line that a user cannot use."""
    return f"Warning: {message}\n"


def not_a_formula(value: Any) -> Any:
    """Put a spreadsheet's text mark before text that it would run as a formula."""
    if isinstance(value, str) and value.lstrip("'").startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value


def csv_text(table: pd.DataFrame) -> str:
    """A table as CSV, without its index, and with nothing that a spreadsheet would run."""
    safe = table.astype(object).map(not_a_formula).rename(columns=not_a_formula)
    return safe.to_csv(index=False, lineterminator="\n")


def for_excel(csv: str) -> bytes:
    """UTF-8, with the mark without which Excel garbles any letter beyond ASCII, if there is one."""
    return csv.encode("ascii" if csv.isascii() else "utf-8-sig", errors="replace")


def not_math(text: Any) -> str:
    """Text that Matplotlib draws as written, dollar signs included."""
    return str(text).replace("$", r"\$")


def counted(number: int | str, noun: str) -> str:
    """A number with its noun: "1 predictor", "2 predictors". It may be already written out."""
    if number in (1, "1"):
        return f"{number} {noun}"
    return f"{number} {noun}s"


def in_words(items: list[str], last: str = "and") -> str:
    """A list for a sentence: "a", "a and b" or "a, b and c", and "none" if it is empty."""
    if not items:
        return "none"
    if len(items) == 1:
        return items[0]
    return f"{', '.join(items[:-1])} {last} {items[-1]}"
