"""Keeping users' text as text in each kind of output."""

from typing import Any

import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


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


def counted(number: int, noun: str) -> str:
    """ "1 predictor", "2 predictors"."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def in_words(items: list[str]) -> str:
    """ "a", "a and b", "a, b and c"; "none" for an empty list."""
    if len(items) < 2:
        return items[0] if items else "none"
    return f"{', '.join(items[:-1])} and {items[-1]}"
