"""Columns that say who or when, by what they hold: ids, names, dates and comments.

A heading only lowers the evidence that is asked of the values.
"""

import re
from enum import Enum

import numpy as np
import pandas as pd

from .cells import DATE, as_numbers, as_text, is_number, label_key

MAX_LEVELS = 50
NAMELESS = re.compile(r"|Unnamed: \d+(\.\d+)?|\.\.\.\d+")  # As pandas and R rename an empty name.
ID_NAME = re.compile(
    r"X|(?i:(.*[\W_])?id|id[\W_].*|(row|case|record|subject|patient)[\W_]*(id|no|nr|number|names?)?"
    r"|index|no\.?|nr\.?|#)"
)
_WHO = (
    "(u?subj(ect)?|pat(ient(en)?)?|pt|participant|person|case|fall|record|study|chart|hospital|nhs)"
)
# These three match a heading's `words`.
_ID_WORDS = re.compile(
    rf"\bid\b|\b(mrn|ssn|[pu]id|identifier|accession|{_WHO} ?(id|no|nr|num(ber|mer)?|code))\b"
    r"|^(subject|patient|participant|serial|(s|sr|sl|ser|serial|seq|lfd|row) ?(no|nr|num(ber)?))$"
)
_CONTACT_WORDS = re.compile(
    r"\b((tele)?phone|tel|mobile|fax|zip|post ?code|e ?mail|address)( ?(no|number|code))?$"
    rf"|^(({_WHO}|first|last|sur|fore|given|family|full|vor|nach)?) ?(names?|initials)$"
)
_DATE_WORDS = re.compile(r"\b(dob|born|birthday|fecha|\w*datum|(birth|visit)?date)\b|\wdt$")
# Days as a spreadsheet counts them, from 1900.
_ANY_SERIAL, _RECENT_SERIAL = (366, 60_000), (29_221, 51_000)  # 1901 to 2064; 1980 to 2039


class Kind(Enum):
    """What such a column holds. The value goes into a sentence."""

    ID = "looks like an identifier or a row number"
    DATES = "holds dates"
    PERSONAL = "looks like names, contact details or comments"


def words(heading: str) -> str:
    """A heading as lower-case words: "PatientID_2" is "patient id 2"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)|[\W_]+", " ", heading)
    return spaced.strip().casefold()


def kind_of(name: str, cells: pd.Series, patients: np.ndarray) -> Kind | None:
    """What a column holds, if that is not a measurement or a category."""
    known, heading = cells.notna().to_numpy(), words(name)
    values = pd.Series([as_text(cell) for cell in cells[known].unique()[:300]], dtype=object)
    if values.empty:
        return None
    if values.map(DATE.fullmatch).notna().mean() > 0.5:
        return Kind.DATES
    numbers = as_numbers(values, ".").dropna()
    if values.map(is_number).mean() < 0.5:
        scattered = _scattered(cells[known].map(label_key), patients[known], len(cells))
        if _CONTACT_WORDS.search(heading) and len(values) > 2:
            return Kind.PERSONAL
        coded = _ID_WORDS.search(heading) or values.str.fullmatch(r"\S*\d{3}\S*").mean() > 0.5
        return None if not scattered else Kind.ID if coded else Kind.PERSONAL
    if numbers.empty or numbers.min() < 0:
        return None
    if _are_serial_dates(numbers, named=bool(_DATE_WORDS.search(heading))):
        return Kind.DATES
    if (numbers % 1 != 0).any():
        return None
    if _counts_rows(cells, named=bool(ID_NAME.fullmatch(name))):
        return Kind.ID
    if len(values) <= 10 or not _scattered(cells[known], patients[known], len(cells)):
        return None
    if _CONTACT_WORDS.search(heading):
        return Kind.PERSONAL
    padded = values.str.match(r"0\d\d").any()
    return Kind.ID if _ID_WORDS.search(heading) or padded or _are_issued(numbers) else None


def _scattered(values: pd.Series, patients: np.ndarray, n_rows: int) -> bool:
    """Whether there are too many values, each of too few patients, for a category."""
    pairs = pd.DataFrame({"value": values.to_numpy(), "patient": patients}).drop_duplicates()
    holders = pairs["value"].value_counts()
    if len(holders) <= 10:  # A few comments in an otherwise empty column.
        return n_rows >= 20 and len(holders) > 2 and holders.max() == 1
    return len(holders) > min(MAX_LEVELS, len(values) / 2) or 2 * (
        holders[holders <= 3].sum()
    ) > len(pairs)


def _counts_rows(cells: pd.Series, named: bool) -> bool:
    """Whether the numbers only rise; and, unless `named` an id, from about 1 and mostly by 1."""
    numbers = pd.to_numeric(cells, errors="coerce")
    steps = numbers.diff().iloc[1:]
    by_one = len(steps) >= 10 and (steps == 1).mean() > 0.5 and numbers.iloc[0] < 10
    return bool((steps > 0).all() and (named or by_one))


def are_unrounded(numbers: pd.Series) -> bool:
    """Large counts and sums of money mostly end in a zero; ids and dates seldom do."""
    return bool((numbers % 10 == 0).mean() < 0.5)


def _are_serial_dates(numbers: pd.Series, named: bool) -> bool:
    if named:
        years = numbers.between(1850, 2100).all()
        return bool(numbers.between(*_ANY_SERIAL).mean() > 0.9 and not years)
    return len(numbers) > 10 and numbers.between(*_RECENT_SERIAL).all() and are_unrounded(numbers)


def _are_issued(numbers: pd.Series) -> bool:
    """Nobody measures to seven digits, nor five-digit values that all lie within a tenth."""
    low, high = numbers.quantile([0.05, 0.95])
    long = low >= 1e6 and high < 100 * low
    return (long or (low >= 1e4 and high < 1.1 * low)) and are_unrounded(numbers)
