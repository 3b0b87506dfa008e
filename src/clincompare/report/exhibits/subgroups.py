"""Groups of patients from a column, none of them so small that it gives a patient away."""

import numpy as np
import pandas as pd

from ..._text import digits_for, plain_number
from ...data.labels import Label
from .patients import levels_of
from .small_cells import is_few

MOST_GROUPS = 8  # A column of numbers with more values is split at its median.


def groups_of(
    column: pd.Series, patients: np.ndarray, label: Label | None = None
) -> dict[str, np.ndarray]:
    """A mask of rows for each group, by its name. The smallest groups are pooled.

    `patients` has a number for each row's patient, as `Study.groups` does.
    """
    if column.dtype != "category" and column.nunique() > MOST_GROUPS:
        candidates = _halves(column)
    else:
        candidates = levels_of(column, label)
    candidates["missing"] = column.isna()

    groups = {}
    pooled = np.zeros(len(column), bool)
    for name, rows in candidates.items():
        if is_few(patients, rows):
            pooled |= rows.to_numpy()
        else:
            groups[name] = rows.to_numpy()
    if pooled.any():
        groups["smaller groups"] = pooled
    return groups


def _halves(column: pd.Series) -> dict[str, pd.Series]:
    """Split at the median. Rows at it go with the upper half if they would leave that empty."""
    median = column.median()
    cut = plain_number(median, digits_for(column, least=4))
    below = column < median
    above = column > median
    if above.sum() < min(below.sum(), column.count() / 10):
        upper = f"{cut} or more" if above.any() else cut
        return {f"under {cut}": below, upper: column >= median}
    return {f"up to {cut}": column <= median, f"over {cut}": above}


def with_hidden_cases(groups: dict[str, np.ndarray], patients: np.ndarray) -> list[str]:
    """A group of few patients, and the next smallest, or subtraction would give its cases away."""
    by_size = sorted(groups, key=lambda name: len(set(patients[groups[name]])))
    return by_size[:2] if is_few(patients, groups[by_size[0]]) else []
