"""Columns that say who or when, by what they hold: ids, names, dates and comments.

A heading only lowers the evidence that is asked of the values.
"""

import re
from enum import Enum

import numpy as np
import pandas as pd

from .cells import DATE, as_text, is_number, label_key
from .numeric_columns import as_numbers

MAX_LEVELS = 50  # A category has no more than this.
FEW_VALUES = 10  # So few different values say nothing by their pattern.
FIVE_DIGITS = 10_000
_SEVEN_DIGITS = 1_000_000
_VALUES_LOOKED_AT = 300
_FEW_PATIENTS = 3
_FEWEST_ROWS_FOR_COMMENTS = 20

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

_CODE = r"\S*\d{3}\S*"  # One word with three digits in a row, such as P001.
_PADDED_NUMBER = r"0\d\d"
# Days as a spreadsheet counts them, from 1900.
_ANY_SERIAL_DATE = (366, 60_000)  # 1901 to 2064
_RECENT_SERIAL_DATE = (29_221, 51_000)  # 1980 to 2039
_YEARS = (1850, 2100)


class Kind(Enum):
    """What such a column holds. The value goes into a sentence."""

    ID = "looks like an identifier or a row number"
    DATES = "holds dates"
    PERSONAL = "looks like names, contact details or comments"


def words(heading: str) -> str:
    """A heading as lower-case words: "PatientID_2" is "patient id 2"."""
    before_capital = r"(?<=[a-z])(?=[A-Z])"
    before_number = r"(?<=[^\W\d])(?=\d)"
    punctuation = r"[\W_]+"
    spaced = re.sub(f"{before_capital}|{before_number}|{punctuation}", " ", heading)
    return spaced.strip().casefold()


def is_named_as_identifier(name: str) -> bool:
    """Whether a heading suggests an id, a date or contact details."""
    patterns = (_ID_WORDS, _CONTACT_WORDS, _DATE_WORDS)
    return bool(ID_NAME.fullmatch(name) or any(each.search(words(name)) for each in patterns))


def kind_of(name: str, cells: pd.Series, patients: np.ndarray) -> Kind | None:
    """What a column holds, if that is not a measurement or a category.

    Parameters
    ----------
    name : str
        The column's heading.
    cells : Series
        Its text or numbers, in the table's order.
    patients : ndarray of shape (n_rows,)
        Each row's patient, so that an id on each of a patient's rows still counts as one.

    Returns
    -------
    Kind or None
        None for a column that can be a predictor.
    """
    distinct = cells.dropna().unique()[:_VALUES_LOOKED_AT]
    values = pd.Series([as_text(cell) for cell in distinct], dtype=object)
    if values.empty:
        return None
    if values.map(DATE.fullmatch).notna().mean() > 0.5:
        return Kind.DATES
    if values.map(is_number).mean() < 0.5:
        return _kind_of_text(name, cells, values, patients)
    return _kind_of_numbers(name, cells, values, patients)


def _kind_of_text(
    name: str, cells: pd.Series, values: pd.Series, patients: np.ndarray
) -> Kind | None:
    heading = words(name)
    if _CONTACT_WORDS.search(heading) and len(values) > 2:
        return Kind.PERSONAL
    if not _is_too_varied(cells.map(label_key, na_action="ignore"), patients):
        return None
    if _ID_WORDS.search(heading) or values.str.fullmatch(_CODE).mean() > 0.5:
        return Kind.ID
    return Kind.PERSONAL


def _kind_of_numbers(
    name: str, cells: pd.Series, values: pd.Series, patients: np.ndarray
) -> Kind | None:
    heading = words(name)
    numbers = as_numbers(values, ".").dropna()
    if numbers.empty or numbers.min() < 0:
        return None
    if _are_serial_dates(numbers, named_so=bool(_DATE_WORDS.search(heading))):
        return Kind.DATES
    if not are_whole(numbers):
        return None
    if _counts_rows(cells, named_so=bool(ID_NAME.fullmatch(name))):
        return Kind.ID
    if len(values) <= FEW_VALUES or not _is_too_varied(cells, patients):
        return None
    if _CONTACT_WORDS.search(heading):
        return Kind.PERSONAL
    are_padded = values.str.match(_PADDED_NUMBER).any()
    if _ID_WORDS.search(heading) or are_padded or _are_too_exact_to_be_measured(numbers):
        return Kind.ID
    return None


def _is_too_varied(cells: pd.Series, patients: np.ndarray) -> bool:
    """Whether there are too many values, each of too few patients, for a category."""
    known = cells.notna().to_numpy()
    pairs = pd.DataFrame({"value": cells[known].to_numpy(), "patient": patients[known]})
    patients_per_value = pairs.drop_duplicates()["value"].value_counts()
    n_values = len(patients_per_value)

    if n_values <= FEW_VALUES:  # They may be a few comments in an otherwise empty column.
        none_is_shared = patients_per_value.max() == 1
        return len(cells) >= _FEWEST_ROWS_FOR_COMMENTS and n_values > 2 and none_is_shared
    if n_values > min(MAX_LEVELS, known.sum() / 2):
        return True
    with_rare_value = patients_per_value[patients_per_value <= _FEW_PATIENTS].sum()
    return with_rare_value > patients_per_value.sum() / 2


def _counts_rows(cells: pd.Series, named_so: bool) -> bool:
    """Whether the numbers only rise; and, unless named as an id, from about 1 and mostly by 1."""
    numbers = pd.to_numeric(cells, errors="coerce")
    steps = numbers.diff().iloc[1:]
    if not (steps > 0).all():
        return False
    if named_so:
        return True
    starts_low = numbers.iloc[0] < 10
    return bool(len(steps) >= FEW_VALUES and starts_low and (steps == 1).mean() > 0.5)


def are_whole(numbers: pd.Series) -> bool:
    """Whether none of the numbers has decimals or is missing."""
    return bool((numbers % 1 == 0).all())


def are_unrounded(numbers: pd.Series) -> bool:
    """Large counts and sums of money mostly end in a zero; ids and dates seldom do."""
    return bool((numbers % 10 == 0).mean() < 0.5)


def _are_serial_dates(numbers: pd.Series, named_so: bool) -> bool:
    """Whether these are a spreadsheet's counts of days. Without a heading, only recent ones."""
    if named_so:
        are_years = numbers.between(*_YEARS).all()
        return bool(numbers.between(*_ANY_SERIAL_DATE).mean() > 0.9 and not are_years)
    are_recent = numbers.between(*_RECENT_SERIAL_DATE).all()
    return len(numbers) > FEW_VALUES and are_recent and are_unrounded(numbers)


def _are_too_exact_to_be_measured(numbers: pd.Series) -> bool:
    """Nobody measures to seven digits, nor five-digit values that all lie within a tenth."""
    low, high = numbers.quantile([0.05, 0.95])
    are_long = low >= _SEVEN_DIGITS and high < 100 * low
    are_crowded = low >= FIVE_DIGITS and high < 1.1 * low
    return (are_long or are_crowded) and are_unrounded(numbers)
