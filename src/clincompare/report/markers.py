"""Which of a wide table's columns the sparse regression chooses, resample after resample."""

from collections import Counter

import numpy as np
import pandas as pd

from ..data.study import Study
from ..design.rosters import SPARSE
from ..design.screening import f_statistics
from ..engine.results import Results


def steadiest_markers(results: Results, study: Study) -> pd.DataFrame | None:
    """The markers that were ever chosen, the steadiest first; None if nothing chose any.

    The choices are those of the comparison's own fits. Ties go to the marker that differs most
    between the classes on all rows.

    Returns
    -------
    DataFrame
        For each `marker`, the share of the fits in which it was `chosen`, and the number of the
        class in which a numeric one is `highest` on average.

    References
    ----------
    Meinshausen N, Bühlmann P (2010). Stability selection. Journal of the Royal Statistical
    Society B 72, 417-473.
    """
    if SPARSE not in results.methods or "markers" not in results.chosen(SPARSE):
        return None
    of_each_fit = results.chosen(SPARSE)["markers"].dropna()
    times: Counter[str] = Counter()
    for markers in of_each_fit:
        times.update(markers)
    table = pd.DataFrame({"chosen": pd.Series(times, dtype=float) / len(of_each_fit)})

    is_known = study.event.is_known
    numbers = study.X.loc[is_known, table.index].select_dtypes("number")
    if numbers.shape[1]:
        filled = numbers.fillna(numbers.median()).fillna(0)
        table["f"] = pd.Series(f_statistics(filled, study.y[is_known]), numbers.columns)
        table["highest"] = filled.groupby(study.y[is_known]).mean().idxmax()
    table = table.reindex(columns=["chosen", "f", "highest"])
    table = table.sort_values(["chosen", "f"], ascending=False, kind="stable")
    return table.drop(columns="f").rename_axis("marker")


def n_chosen(results: Results) -> float:
    """The median number of markers in one fit."""
    return float(np.median(results.chosen(SPARSE)["markers"].dropna().map(len)))
