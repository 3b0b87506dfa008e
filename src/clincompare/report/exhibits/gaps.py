"""How much is missing, and where: by predictor, by outcome, by centre, and in which patterns."""

import numpy as np
import pandas as pd

from ..._checks import listing
from ...data.study import Study
from .small_cells import is_few

MOST_PATTERNS = 6
MOST_NAMES = 4  # in the description of one pattern


def by_predictor(study: Study) -> pd.DataFrame:
    """A row for each predictor with gaps, the most first: their number, and their shares as text.

    The shares are of all rows, of each class, and of the centres with the least and the most. Gaps
    of only a few patients are not split up, since that would tell those patients' outcomes.
    """
    event = study.event
    groups = {
        f"of {study.target}": event.truth == 1,
        "of those without it" if study.follow_up else f"of '{study.negative}'": (
            (event.truth == 0) & event.is_known
        ),
    }
    rows = {}
    for name, is_gap in study.X.isna().items():
        if not is_gap.any():
            continue
        row = {"missing": is_gap.sum(), "of all rows": f"{is_gap.mean():.1%}"}
        can_be_split = not is_few(study.groups, is_gap) and not is_few(study.groups, ~is_gap)
        for heading, members in groups.items():
            row[heading] = f"{is_gap[members].mean():.1%}" if can_be_split else None
        if study.centres is not None:
            shares = is_gap.groupby(study.centres).mean()
            row["by centre"] = f"{shares.min():.0%} to {shares.max():.0%}"
        rows[name] = row
    table = pd.DataFrame(list(rows.values()), pd.Index(rows, name="predictor"))
    return table.sort_values("missing", ascending=False, kind="stable")


def patterns(study: Study) -> pd.DataFrame:
    """The commonest sets of predictors that are missing together, with their numbers of `rows`."""
    is_gap = study.X.isna().to_numpy()
    distinct, pattern_of_row, counts = np.unique(
        is_gap, axis=0, return_inverse=True, return_counts=True
    )
    rows = [("Nothing", (~is_gap.any(axis=1)).sum())]
    for pattern in np.argsort(-counts, kind="stable"):
        is_shown = distinct[pattern].any() and not is_few(study.groups, pattern_of_row == pattern)
        if is_shown:
            rows.append((listing(study.X.columns[distinct[pattern]], MOST_NAMES), counts[pattern]))
        if len(rows) > MOST_PATTERNS:
            break
    if n_others := len(is_gap) - sum(count for _, count in rows):
        rows.append(("Any rarer set", n_others))
    return pd.DataFrame(rows, columns=["missing together", "rows"])
