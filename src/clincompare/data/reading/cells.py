"""What a column's cells mean: gaps, numbers in either convention, and labels."""

import re
import unicodedata
from datetime import time, timedelta
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ..._checks import option
from ..._text import quoted

# What R, pandas, Excel, SPSS and databases write for a gap. "None" is not here: it is a level.
GAP_MARKS = {"NA", "N/A", "n/a", "NaN", "nan", "<NA>", "#N/A", "#NULL!", "NULL", "null", "."}
TRUTH_VALUES = {"true": 1.0, "false": 0.0}
DATE = re.compile(
    r"""(?: \d{4}[-/.]\d\d?[-/.]\d\d? | (?:19|20)\d\d(?:0\d|1[0-2])[0-3]\d
          | \d\d?([-/.])\ ?\d\d?\1\ ?(?:\d\d){1,2}
          | \d\d?[- ]?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[- ]?\d\d
          | (?:\d\d?\.?[- ]?[^\W\d]{3,}\.?[- ]? | [^\W\d]{3,}\.?\ \d\d?,?\ )(?:19|20)\d\d
        ) (?:[ T:]\d\d?:\d\d.*)?""",
    re.VERBOSE | re.IGNORECASE,
)
# A number with a unit after it, or a currency before it. Ids such as 007A begin with a zero.
QUANTITY = re.compile(
    r"(?P<currency>[$€£¥]?) ?(?!0\d)(?P<number>[-+\u2212]?[\d.,'’ ]*\d) ?(?P<unit>[^-+:\d.,].*)?"
)
NO_STORED_VALUE = "#FORMULA!"  # Stands for a formula that no spreadsheet has worked out yet.
_DURATION = re.compile(r"(\d+):([0-5]\d):([0-5]\d)")  # Not 1:40, which may be a titre.
_MIXED_ALLELES = re.compile(r"([A-Za-z])[/|]?(?!\1)(?i:\1)")
_PERSONAL = re.compile(r"\d{5}|@|.{17}|[^\W\d]{2},? (?=[^\W\da-z])")


class Percent(float):
    """A workbook's cell that holds a fraction, and shows it as a percentage."""

    @property
    def shown(self) -> float:
        """The number before the percent sign."""
        return round(100 * self, 12)


def as_text(cell: Any) -> str:
    """A cell as tidy text; empty for a gap. 7.0 is "7", while the text "007" stays."""
    if not isinstance(cell, str):
        if pd.isna(cell):
            return ""
        return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
    return " ".join(unicodedata.normalize("NFC", cell).replace("\u200b", "").split())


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
    return "other text" if DATE.search(text) or _PERSONAL.search(text) else quoted(text)


def label_key(label: Any) -> str:
    """What is left of a label without case and spare spaces."""
    return as_text(label).casefold()


def value_key(label: Any) -> str:
    """Like `label_key`, and one key for the ways to write a code: 1, 1.0, "1,0" and TRUE."""
    key = re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", label_key(label).replace("\u2212", "-"))
    return {"true": "1", "false": "0"}.get(key, key)


def case_matters(text: pd.Series) -> bool:
    """Whether these are genotypes, such as AA, Aa and aa, which one spelling would merge."""
    labels = pd.Series(text.dropna().unique(), dtype=object)
    alike = labels[labels.map(label_key).duplicated(keep=False)]
    words = [label for label in alike if label.istitle() and len(label) > 2]  # Lloyd, Iii
    return any(_MIXED_ALLELES.search(label) for label in alike if label not in words)


def natural_order(label: str) -> tuple[float, list[str | int], str]:
    """A key that sorts numbers by value, also inside a label: 1, 2, 10, "T2", "T10"."""
    value = read_number(label, ".")
    parts: list[str | int] = []
    for place, part in enumerate(re.split(r"(\d+)", label.casefold())):
        parts.append(int(part) if place % 2 else part)
    return (np.inf if np.isnan(value) else value, parts, label)


def one_spelling(text: pd.Series, key: Any = value_key) -> pd.Series:
    """Give labels with the same key their commonest spelling."""
    counts = text.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    spelling: dict[str, str] = {}
    return text.map({label: spelling.setdefault(key(label), label) for label in counts.index})


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+)"
    return re.compile(
        rf"[-+]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?", re.ASCII
    )


_NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def read_number(cell: Any, decimal: str) -> float:
    """A cell's number, given the decimal mark; NaN if it has none."""
    if not isinstance(cell, str):
        return float(cell) if np.isfinite(cell) else np.nan
    text = cell.replace("\u2212", "-")
    if not _NUMBER[decimal].fullmatch(text):
        return TRUTH_VALUES.get(text.casefold(), np.nan)
    number = float(re.sub(rf"[^-+\deE{decimal}]", "", text).replace(",", "."))
    return number if np.isfinite(number) else np.nan


def is_number(cell: Any) -> bool:
    """Whether a cell holds a number, with either decimal mark."""
    return any(not np.isnan(read_number(as_text(cell), mark)) for mark in ".,")


def split_unit(cell: Any) -> tuple[Any, str]:
    """A cell without its unit, and the unit: "78 kg" gives "78" and "kg". Most cells have none."""
    if isinstance(cell, Percent):
        return cell.shown, "%"
    if not isinstance(cell, str) or is_number(cell):
        return cell, ""
    if _DURATION.fullmatch(cell):
        return pd.Timedelta(cell).total_seconds(), "seconds"
    found = QUANTITY.fullmatch(cell)
    if not found or not is_number(found["number"]):
        return cell, ""
    return found["number"], found["currency"] + (found["unit"] or "").strip()


def without_unit(cells: pd.Series) -> tuple[pd.Series, str]:
    """The bare numbers and their unit, if every cell has the same one; otherwise no change."""
    numbers, common = {}, ""
    for cell in cells.dropna():
        numbers[cell], unit = split_unit(cell)
        if not unit or unit.casefold() != (common or unit).casefold():
            return cells, ""
        common = unit
    return cells.map(numbers.get, "ignore"), common


def as_numbers(cells: pd.Series, decimal: str) -> pd.Series:
    """The cells, which are text or numbers, as floats; NaN where one is not a number."""
    known = cells.dropna()
    if len(known) and all(isinstance(cell, str) and cell.endswith("%") for cell in known):
        known = known.map(lambda cell: cell[:-1].rstrip())
    numbers = {cell: read_number(cell, decimal) for cell in known.unique()}
    return known.map(numbers).astype(float).reindex(cells.index)


def is_numeric(cells: pd.Series) -> bool:
    """Whether at least half of the cells, or of the distinct values, are numbers."""
    known = cells.dropna()
    readable = as_numbers(known, ".").notna() | as_numbers(known, ",").notna()
    return bool(max(readable.mean(), readable[~known.duplicated()].mean()) >= 0.5)


def require_decimal_mark(decimal: str | None) -> None:
    """Refuse anything but a point, a comma or nothing."""
    if decimal not in (None, ".", ","):
        raise ValueError(f"The decimal mark must be '.' or ',', not {decimal!r}.")


def read_numbers(
    columns: dict[str, pd.Series], decimal: str | None, delimiter: str | None
) -> dict[str, pd.Series]:
    """Read numeric columns. One that could be read both ways follows the others in the file."""
    return numbers_and_marks(columns, decimal, delimiter)[0]


def numbers_and_marks(
    columns: dict[str, pd.Series], decimal: str | None, delimiter: str | None
) -> tuple[dict[str, pd.Series], dict[str, str]]:
    """What `read_numbers` gives, and each column's decimal mark: "" if the table shows none."""
    require_decimal_mark(decimal)
    readings, possible = {}, {}
    for name, cells in columns.items():
        readings[name] = {mark: as_numbers(cells, mark) for mark in decimal or ".,"}
        possible[name] = _valid_marks(name, cells, readings[name])
    in_file = {found[0] for found in possible.values() if len(found) == 1}

    numbers, marks = {}, {}
    for name, reading in readings.items():
        if len(possible[name]) == 1:
            (mark,) = possible[name]
        elif len(in_file) == 1:
            (mark,) = in_file
        elif reading["."].equals(reading[","]):
            mark = ""
        else:
            mark, example = ".", columns[name][(reading["."] - reading[","]).abs() > 0].iloc[0]
            if in_file or "," in example or delimiter == ";":
                raise ValueError(ambiguous_mark(name, example))
        numbers[name], marks[name] = reading[mark or "."], mark
    return numbers, marks


def ambiguous_mark(name: Any, example: str) -> str:
    """What to say of a cell such as 1,234."""
    return (
        f"In column {quoted(name)}, the mark in {quoted(example)} may be for decimals or for "
        f"thousands. Give the decimal mark with {option('decimal')}."
    )


def stray_cells(cells: pd.Series) -> str:
    """The first few cells that should be numbers and are not, with their rows."""
    firsts = cells.drop_duplicates()[:5]
    return ", ".join(f"{shown(cell)} (row {row})" for row, cell in firsts.items())


def _valid_marks(name: str, cells: pd.Series, readings: dict[str, pd.Series]) -> list[str]:
    unread = {mark: cells[cells.notna() & found.isna()] for mark, found in readings.items()}
    fewest = min(unread.values(), key=len)
    if len(fewest):
        raise ValueError(
            f"Column {quoted(name)} is mostly numbers but also holds {stray_cells(fewest)}. "
            f"Correct the cells, name a code for a gap with {option('missing')}, or use "
            f"{option('categories')} or {option('drop')}."
        )
    return [mark for mark, cells in unread.items() if cells.empty]
