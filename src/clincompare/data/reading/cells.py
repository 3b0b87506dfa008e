"""What a cell means: a gap, a number in either convention, a quantity or a label."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from datetime import time, timedelta
from functools import lru_cache
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._text import quoted

# What R, pandas, Excel, SPSS and databases write for a gap. "None" is not here: it is a level.
GAP_MARKS = {"NA", "N/A", "n/a", "NaN", "nan", "<NA>", "#N/A", "#NULL!", "NULL", "null", "."}
TRUTH_VALUES = {"true": 1.0, "false": 0.0}
DECIMAL_MARKS = (".", ",")
NO_STORED_VALUE = "#FORMULA!"  # Stands for a formula that no spreadsheet has worked out yet.

DATE = re.compile(
    r"""
    (?: \d{4}[-/.]\d\d?[-/.]\d\d?                       # 2024-02-29
      | (?:19|20)\d\d(?:0\d|1[0-2])[0-3]\d              # 20240229
      | \d\d?([-/.])\ ?\d\d?\1\ ?(?:\d\d){1,2}          # 29.02.2024, 2/29/24
      | \d\d?[- ]?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[- ]?\d\d  # 29-Feb-24
      | \d\d?\.?[- ]?[^\W\d]{3,}\.?[- ]?(?:19|20)\d\d   # 29. Februar 2024, in any language
      | [^\W\d]{3,}\.?\ \d\d?,?\ (?:19|20)\d\d          # February 29, 2024
    )
    (?:[ T:]\d\d?:\d\d.*)?                              # A time of day may follow.
    """,
    re.VERBOSE | re.IGNORECASE,
)
QUANTITY = re.compile(
    r"""
    (?P<currency>[$€£¥]?)\ ?
    (?!0\d)                                  # Ids such as 007A begin with a zero.
    (?P<number>[-+\u2212]?[\d.,'’ ]*\d)\ ?
    (?P<unit>[^-+:\d.,].*)?
    """,
    re.VERBOSE,
)
_PERSONAL = re.compile(
    r"""
      \d{5}                           # An id or a telephone number
    | @                               # An e-mail address
    | .{17}                           # A comment
    | [^\W\d]{2},?\ (?=[^\W\da-z])    # A name: a word, and then a capital letter
    """,
    re.VERBOSE,
)
_DURATION = re.compile(r"(\d+):([0-5]\d):([0-5]\d)")  # Not 1:40, which may be a titre.
_MIXED_ALLELES = re.compile(r"([A-Za-z])[/|]?(?!\1)(?i:\1)")  # One letter in both cases: Aa, a/A
_WHOLE_NUMBER_WITH_ZEROS = re.compile(r"^(-?\d+)[.,]0{1,2}$")  # Not 1.000, which may be 1000.
_MINUS_SIGN = "\u2212"
_ZERO_WIDTH_SPACE = "\u200b"


class Percent(float):
    """A workbook's cell that holds a fraction, and shows it as a percentage."""

    @property
    def shown(self) -> float:
        """The number before the percent sign."""
        return round(100 * self, 12)


class Quantity(NamedTuple):
    """A cell without its unit, and the unit, which is empty if it had none."""

    bare: Any
    unit: str


def as_text(cell: Any) -> str:
    """A cell as tidy text; empty for a gap. 7.0 is "7", while the text "007" stays."""
    if isinstance(cell, str):
        text = unicodedata.normalize("NFC", cell).replace(_ZERO_WIDTH_SPACE, "")
        return " ".join(text.split())
    if pd.isna(cell):
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell)


def tidy(cell: Any) -> Any:
    """A number as it is, a duration in seconds, anything else as text, and None for a gap."""
    if isinstance(cell, time):
        cell = timedelta(hours=cell.hour, minutes=cell.minute, seconds=cell.second)
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    if isinstance(cell, Real) and not isinstance(cell, bool):
        return None if np.isnan(float(cell)) else cell
    return as_text(cell) or None


def shown(cell: Any) -> str:
    """A stray cell for a message, unless it could be a name, a date, an id or a comment."""
    text = as_text(cell)
    if DATE.search(text) or _PERSONAL.search(text):
        return "other text"
    return quoted(text)


def label_key(label: Any) -> str:
    """What is left of a label without case and spare spaces."""
    return as_text(label).casefold()


def label_keys(labels: Iterable[Any]) -> list[str]:
    """The `label_key` of each, in order."""
    return [label_key(label) for label in labels]


def value_key(label: Any) -> str:
    """Like `label_key`, and one key for the ways to write a code: 1, 1.0, "1,0" and TRUE."""
    key = label_key(label).replace(_MINUS_SIGN, "-")
    if key in TRUTH_VALUES:
        return as_text(TRUTH_VALUES[key])
    return _WHOLE_NUMBER_WITH_ZEROS.sub(r"\1", key)


def case_matters(text: pd.Series) -> bool:
    """Whether these are genotypes, such as AA, Aa and aa, which one spelling would merge."""
    labels = pd.Series(text.dropna().unique(), dtype=object)
    differing_in_case = labels[labels.map(label_key).duplicated(keep=False)]
    for label in differing_in_case:
        is_word = label.istitle() and len(label) > 2  # Lloyd, Iii
        if not is_word and _MIXED_ALLELES.search(label):
            return True
    return False


def natural_order(label: str) -> tuple[float, list[str | int], str]:
    """A key that sorts numbers by value, also inside a label: 1, 2, 10, "T2", "T10"."""
    value = read_number(label, ".")
    if np.isnan(value):
        value = np.inf  # Words come after numbers.
    parts: list[str | int] = []
    for place, part in enumerate(re.split(r"(\d+)", label.casefold())):
        is_digits = place % 2 == 1
        parts.append(int(part) if is_digits else part)
    return (value, parts, label)


def one_spelling(text: pd.Series, key: Callable[[Any], str] = value_key) -> pd.Series:
    """Give labels with the same key their commonest spelling; in a tie, the first by alphabet."""
    counts = text.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    commonest: dict[str, str] = {}
    respelled = {}
    for label in counts.index:
        respelled[label] = commonest.setdefault(key(label), label)
    return text.map(respelled)


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    in_groups_of_three = rf"[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+"
    from_whole_part = rf"(?:\d+|{in_groups_of_three})(?:[{decimal}]\d*)?"
    from_decimal_mark = rf"[{decimal}]\d+"
    exponent = r"(?:[eE][-+]?\d+)?"
    return re.compile(rf"[-+]?(?:{from_whole_part}|{from_decimal_mark}){exponent}", re.ASCII)


_NUMBER = {
    ".": _number_pattern(decimal=".", thousands=","),
    ",": _number_pattern(decimal=",", thousands="."),
}


def read_number(cell: Any, decimal: str) -> float:
    """A cell's number, given the decimal mark; NaN if it has none. TRUE is 1, and FALSE 0."""
    if not isinstance(cell, str):
        return float(cell) if np.isfinite(cell) else np.nan
    return _number_in(cell, decimal)


@lru_cache(maxsize=2**16)  # Each text is asked about several times, in a million cells.
def _number_in(cell: str, decimal: str) -> float:
    text = cell.replace(_MINUS_SIGN, "-")
    if not _NUMBER[decimal].fullmatch(text):
        return TRUTH_VALUES.get(text.casefold(), np.nan)
    without_thousands_marks = re.sub(rf"[^-+\deE{decimal}]", "", text)
    number = float(without_thousands_marks.replace(",", "."))
    return number if np.isfinite(number) else np.nan


def is_number(cell: Any) -> bool:
    """Whether a cell holds a number, with either decimal mark."""
    text = as_text(cell)
    return not (np.isnan(read_number(text, ".")) and np.isnan(read_number(text, ",")))


def split_unit(cell: Any) -> Quantity:
    """A cell without its unit, and the unit: "78 kg" gives "78" and "kg". Most cells have none."""
    if isinstance(cell, Percent):
        return Quantity(cell.shown, "%")
    if not isinstance(cell, str) or is_number(cell):
        return Quantity(cell, "")
    if _DURATION.fullmatch(cell):
        return Quantity(pd.Timedelta(cell).total_seconds(), "seconds")
    parts = QUANTITY.fullmatch(cell)
    if not parts or not is_number(parts["number"]):
        return Quantity(cell, "")
    unit = (parts["unit"] or "").strip()
    return Quantity(parts["number"], parts["currency"] + unit)
