"""What a column's cells mean: gaps, numbers in either convention, and labels."""

import re
import unicodedata
from datetime import time, timedelta
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from .._checks import option
from .._text import quoted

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
_DURATION = re.compile(r"(\d+):([0-5]\d):([0-5]\d)")  # Not 1:40, which may be a titre.
_MIXED_ALLELES = re.compile(r"([A-Za-z])[/|]?(?!\1)(?i:\1)")
_PERSONAL = re.compile(r"\d{5}|@|.{17}|[^\W\d]{2},? (?=[^\W\da-z])")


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


def _number(cell: Any, decimal: str) -> float:
    if not isinstance(cell, str):
        return float(cell) if np.isfinite(cell) else np.nan
    text = cell.replace("\u2212", "-")
    if not _NUMBER[decimal].fullmatch(text):
        return TRUTH_VALUES.get(text.casefold(), np.nan)
    number = float(re.sub(rf"[^-+\deE{decimal}]", "", text).replace(",", "."))
    return number if np.isfinite(number) else np.nan


def is_number(cell: Any) -> bool:
    """Whether a cell holds a number, with either decimal mark."""
    return any(not np.isnan(_number(as_text(cell), mark)) for mark in ".,")


def without_unit(cells: pd.Series) -> tuple[pd.Series, str]:
    """The bare numbers and their unit, if every cell has the same one; otherwise no change."""
    texts = [as_text(cell) for cell in cells.dropna().unique()]
    if all(map(_DURATION.fullmatch, texts)):
        return cells.map(lambda cell: pd.Timedelta(cell).total_seconds(), "ignore"), "seconds"
    numbers, units = {}, {}
    for text in texts:
        found = QUANTITY.fullmatch(text)
        if not found or not is_number(found["number"]) or is_number(text):
            return cells, ""
        numbers[text], unit = found["number"], found["currency"] + (found["unit"] or "").strip()
        units[unit.casefold()] = unit
    return (cells.map(numbers), unit) if len(units) == 1 else (cells, "")


def as_numbers(cells: pd.Series, decimal: str) -> pd.Series:
    """The cells, which are text or numbers, as floats; NaN where one is not a number."""
    known = cells.dropna()
    if len(known) and all(isinstance(cell, str) and cell.endswith("%") for cell in known):
        known = known.map(lambda cell: cell[:-1].rstrip())
    numbers = {cell: _number(cell, decimal) for cell in known.unique()}
    return known.map(numbers).astype(float).reindex(cells.index)


def is_numeric(cells: pd.Series) -> bool:
    """Whether at least half of the cells, or of the distinct values, are numbers."""
    known = cells.dropna()
    readable = as_numbers(known, ".").notna() | as_numbers(known, ",").notna()
    return bool(max(readable.mean(), readable[~known.duplicated()].mean()) >= 0.5)


def read_numbers(
    columns: dict[str, pd.Series], decimal: str | None, delimiter: str | None
) -> dict[str, pd.Series]:
    """Read numeric columns. One that could be read both ways follows the others in the file."""
    if decimal not in (None, ".", ","):
        raise ValueError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    marks = decimal or ".,"
    readings = {name: {m: as_numbers(cells, m) for m in marks} for name, cells in columns.items()}
    valid = {name: _valid_marks(name, columns[name], found) for name, found in readings.items()}
    evidence = {found[0] for found in valid.values() if len(found) == 1}
    numbers = {}
    for name, reading in readings.items():
        mark = valid[name][0]
        if len(valid[name]) == 2 and not reading["."].equals(reading[","]):
            example = columns[name][(reading["."] - reading[","]).abs() > 0].iloc[0]
            if len(evidence) == 1:
                (mark,) = evidence
            elif evidence or "," in example or delimiter == ";":
                raise ValueError(
                    f"In column {quoted(name)}, the mark in {quoted(example)} may be for decimals "
                    f"or for thousands. Give the decimal mark with {option('decimal')}."
                )
        numbers[name] = reading[mark]
    return numbers


def _valid_marks(name: str, cells: pd.Series, readings: dict[str, pd.Series]) -> list[str]:
    unread = {mark: cells[cells.notna() & found.isna()] for mark, found in readings.items()}
    fewest = min(unread.values(), key=len)
    if len(fewest):
        firsts = fewest.drop_duplicates()[:5]
        found = ", ".join(f"{shown(cell)} (row {row})" for row, cell in firsts.items())
        raise ValueError(
            f"Column {quoted(name)} is mostly numbers but also holds {found}. Correct the cells, "
            f"name a code for a gap with {option('missing')}, or use {option('categories')} or "
            f"{option('drop')}."
        )
    return [mark for mark, cells in unread.items() if cells.empty]
