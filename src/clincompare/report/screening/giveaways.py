"""Ways in which one predictor can give the outcome away.

`benchmarks/leaks.py` measures how often these checks miss, and how often they raise a false alarm.
"""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from ...data.reading.identifiers import are_whole
from ...data.reading.numeric_columns import has_number_type

GIVEAWAY = 0.98  # An AUC, or a balanced accuracy, that one honest clinical measure rarely reaches.
_GIVEAWAY_BY_GAPS = 0.8  # The difference between the classes in the share of filled rows.

_FEWEST_PER_CLASS = 5
_FEWEST_PATIENTS_PER_CODE = 5
_FEWEST_ROW_NUMBERS = 7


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


def separates_the_classes(x: pd.Series, y: np.ndarray, patients: np.ndarray) -> bool:
    """Whether a column without gaps tells the classes apart all but perfectly, on its own."""
    if not has_both_classes(y):
        return False
    are_codes = x.nunique() <= len(set(patients)) / _FEWEST_PATIENTS_PER_CODE
    if are_codes and _best_balanced_accuracy(x, y) >= GIVEAWAY:
        return True
    if not has_number_type(x):
        return False
    auc_in_either_direction = 0.5 + abs(auc_of_values(x, y) - 0.5)
    return bool(auc_in_either_direction >= GIVEAWAY)


def is_filled_for_one_class(x: pd.Series, y: np.ndarray) -> bool:
    """Whether having a value at all says which class a row is in."""
    is_filled = x.notna().to_numpy()
    difference = is_filled[y == 1].mean() - is_filled[y == 0].mean()
    return bool(abs(difference) >= _GIVEAWAY_BY_GAPS)


def has_both_classes(y: np.ndarray) -> bool:
    """Whether each class has enough rows to judge by."""
    return bool(np.bincount(y, minlength=2).min() >= _FEWEST_PER_CLASS)


def auc_of_values(x: pd.Series, y: np.ndarray) -> float:
    """The AUC of the values themselves, from the cases' mean rank (Mann and Whitney)."""
    n_cases = y.sum()
    n_controls = len(y) - n_cases
    mean_rank = rankdata(x)[y == 1].mean()
    return (mean_rank - (n_cases + 1) / 2) / n_controls


def _best_balanced_accuracy(x: pd.Series, y: np.ndarray) -> float:
    """That of giving each code, in whatever order, to the class in which it is commoner."""
    shares_of_class = pd.crosstab(x.to_numpy(), y, normalize="columns")
    return shares_of_class.max(axis=1).sum() / 2
