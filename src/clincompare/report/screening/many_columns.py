"""Which of a wide table's columns to check for leaks. Among thousands, some look odd by chance.

`benchmarks/wide.py` measures the false alarms and the misses.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from ...data.reading.identifiers import is_named_as_identifier
from ...data.study import Study
from . import follow_up_signs, giveaways

ALPHA = 0.05  # The chance of any false alarm of one kind, in a table of noise.
N_TRAITS = 200  # So many markers show two rows to be of one patient, if any number does.


def worth_checking(study: Study) -> list[str]:
    """All of a table's predictors, unless it is wide. The study has two classes.

    In a wide one they are the categories, the columns that are headed as ids, and the markers
    that stand out: by their values or their gaps, by more than the luckiest of so many would.
    """
    if not study.is_wide:
        return list(study.X)
    is_known = study.event.is_known
    numbers = study.X.select_dtypes("number")[is_known]
    is_case = study.y[is_known] == 1
    level = ALPHA / study.X.shape[1]

    filled = np.where(numbers.isna(), numbers.median().fillna(0), numbers)
    auc, p = _mann_whitney(pd.DataFrame(filled, columns=numbers.columns), is_case)
    gives_away = (np.maximum(auc, 1 - auc) >= giveaways.GIVEAWAY) & (p < level)
    _, p_of_gaps = _mann_whitney(numbers.isna(), is_case)
    stands_out = gives_away | (p_of_gaps < level)
    # Genes have names such as OS9 and EFS, so such a heading counts only over shorter times.
    is_shorter = auc <= follow_up_signs.AUC_OF_NAMED_TIME

    names = []
    for name in study.X:
        could_be_time = is_shorter.get(name) and follow_up_signs.is_headed_as_time(str(name))
        if stands_out.get(name, True) or is_named_as_identifier(str(name)) or could_be_time:
            names.append(name)
    return names


def _mann_whitney(columns: pd.DataFrame, is_case: np.ndarray) -> tuple[pd.Series, pd.Series]:
    """Each column's AUC, and its two-sided p-value."""
    values = columns.to_numpy(dtype=float)
    test = mannwhitneyu(values[is_case], values[~is_case], method="asymptotic")
    auc = test.statistic / is_case.sum() / (~is_case).sum()
    return pd.Series(auc, columns.columns), pd.Series(test.pvalue, columns.columns)


def with_few_markers(study: Study) -> Study:
    """A wide study with only some evenly spaced markers, in which to look for repeated patients.

    It keeps the categories, and the columns that are headed as ids.
    """
    if not study.is_wide:
        return study
    markers = study.X.select_dtypes("number").columns
    passed_over = markers.difference(markers[:: len(markers) // N_TRAITS + 1], sort=False)
    dropped = [name for name in passed_over if not is_named_as_identifier(str(name))]
    return replace(study, X=study.X.drop(columns=dropped))
