"""Ways in which one predictor can give the outcome away.

`benchmarks/leaks.py` measures how often these checks miss, and how often they raise a false alarm.
"""

import re

import numpy as np
import pandas as pd
from scipy.stats import rankdata, skew

from ...data.reading.identifiers import are_whole, words
from ...data.reading.numeric_columns import has_number_type

GIVEAWAY = 0.98  # An AUC, or a balanced accuracy, that one honest clinical measure rarely reaches.
_GIVEAWAY_BY_GAPS = 0.8  # The difference between the classes in the share of filled rows.

_FEWEST_PER_CLASS = 5
_FEWEST_PATIENTS_PER_CODE = 5
_FEWEST_ROW_NUMBERS = 7
_FEWEST_TIMES = 8  # Different values, for a column to be a time at all.
_FEWEST_UNNAMED_TIMES = 32  # More than a scale from 0 to 30 has.
# Cases have the shorter follow-up, so its AUC is at most this.
_AUC_OF_NAMED_TIME = 0.3
_AUC_OF_UNNAMED_TIME = 0.25
_MOST_SKEWNESS_OF_FOLLOW_UP = 0.5

_UNIT = r"(time|t|days?|weeks?|months?|mos|years?|yrs?|duration)"
_EVENT = r"(death|died|dead|event|outcome|relapse|recurrence|progression|censor\w*|discharge)"
# Both match a heading's `words`.
_FOLLOW_UP = re.compile(
    r"follow ?up|surviv|\b(fup?|futime|surv(time)?|os|dfs|pfs|rfs|efs|tte|los|last contact)\b"
    rf"|length of (\w+ )?stay|{_UNIT} (to|until|till) {_EVENT}|{_EVENT} ?{_UNIT}$"
    r"|^(d|r|s|rfs|obs|observation)? ?time( \w+)?$|^(days|months)$|nachbeob|überleb|suivi|seguimi"
)
_A_TIME = re.compile(rf"(?<!pro)time\b|\b{_UNIT}\b")
# By its values alone, a test result that is low in cases cannot be told from a follow-up time.
# These are the units and the words that say, in a heading, that it is one.
_MEASURED = re.compile(
    r"[%°]|/ ?([dmµμu]?l|min|mm3|m2|h)\b|(?<![a-z])([mµμunpk]?(g|mol)|[md]l|[cm]m|mm ?hg|kpa|i?u"
    r"|pct|percent\w*|count|level|ratio|fraction|score|index|serum|plasma|blood|urine|clearance"
    r"|\w*(cyte|phil)s?|lymph\w*|platelets?|plt|[wr]bc|cd ?4|e?gfr|albumin|ha?emoglobin|hg?b"
    r"|(lv)?ef|fev|fvc|dlco|vitamin|iron|ferritin|cholesterol|hdl)(?![a-z])",
    re.IGNORECASE,
)


def numbers_the_rows(x: pd.Series) -> bool:
    """Whether a column is distinct whole numbers that only rise or fall, or leave few out."""
    known = x.dropna()
    if not has_number_type(x) or len(known) < _FEWEST_ROW_NUMBERS:
        return False
    if not are_whole(known) or not x.is_unique:
        return False
    steps = np.diff(known)
    are_sorted = (steps > 0).all() or (steps < 0).all()
    are_consecutive = (np.diff(np.sort(known)) == 1).mean() > 0.8  # Measured values would tie.
    return bool(are_sorted or are_consecutive)


def is_follow_up(name: str, x: pd.Series, y: np.ndarray, unit: str = "") -> bool:
    """Whether a column is a follow-up time: by its heading, or as the cases have it cut short.

    Parameters
    ----------
    name : str
        The column's heading.
    x : Series
        Its values, without gaps.
    y : ndarray of shape (len(x),)
        The 0/1 outcome of those rows.
    unit : str
        The unit that its cells had, if any.
    """
    if not has_number_type(x) or not _has_both_classes(y):
        return False
    if x.nunique() < _FEWEST_TIMES or x.min() < 0:
        return False
    heading = words(name)
    if _FOLLOW_UP.search(heading):
        return True

    cases = x[y == 1]
    controls = x[y == 0]
    auc = _auc(x, y)
    if cases.quantile(0.1) >= controls.median() / 4:
        return False  # Some events come soon after the start, and here none does.
    if _A_TIME.search(heading):
        return bool(auc <= _AUC_OF_NAMED_TIME)
    if _MEASURED.search(f"{name} {heading} {unit}"):
        return False
    if auc > _AUC_OF_UNNAMED_TIME or x.nunique() < _FEWEST_UNNAMED_TIMES:
        return False
    # A marker that starts near zero has a long upper tail; follow-up stops when the study does.
    if controls.nunique() == 1:
        return True
    return bool(skew(controls.to_numpy(float)) < _MOST_SKEWNESS_OF_FOLLOW_UP)


def separates_the_classes(x: pd.Series, y: np.ndarray, patients: np.ndarray) -> bool:
    """Whether a column without gaps tells the classes apart all but perfectly, on its own."""
    if not _has_both_classes(y):
        return False
    are_codes = x.nunique() <= len(set(patients)) / _FEWEST_PATIENTS_PER_CODE
    if are_codes and _best_balanced_accuracy(x, y) >= GIVEAWAY:
        return True
    if not has_number_type(x):
        return False
    auc_in_either_direction = 0.5 + abs(_auc(x, y) - 0.5)
    return bool(auc_in_either_direction >= GIVEAWAY)


def is_filled_for_one_class(x: pd.Series, y: np.ndarray) -> bool:
    """Whether having a value at all says which class a row is in."""
    is_filled = x.notna().to_numpy()
    difference = is_filled[y == 1].mean() - is_filled[y == 0].mean()
    return bool(abs(difference) >= _GIVEAWAY_BY_GAPS)


def _has_both_classes(y: np.ndarray) -> bool:
    """Whether each class has enough rows to judge by."""
    return bool(np.bincount(y, minlength=2).min() >= _FEWEST_PER_CLASS)


def _auc(x: pd.Series, y: np.ndarray) -> float:
    """The AUC of the values themselves, from the cases' mean rank (Mann and Whitney)."""
    n_cases = y.sum()
    n_controls = len(y) - n_cases
    mean_rank = rankdata(x)[y == 1].mean()
    return (mean_rank - (n_cases + 1) / 2) / n_controls


def _best_balanced_accuracy(x: pd.Series, y: np.ndarray) -> float:
    """That of giving each code, in whatever order, to the class in which it is commoner."""
    shares_of_class = pd.crosstab(x.to_numpy(), y, normalize="columns")
    return shares_of_class.max(axis=1).sum() / 2
