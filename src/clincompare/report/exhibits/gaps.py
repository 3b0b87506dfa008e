"""How much is missing, and where: by predictor, by outcome, by centre, and in which patterns."""

import numpy as np
import pandas as pd

from ..._checks import listing
from ...data.study import Study
from .small_cells import is_few

MOST_PATTERNS = 6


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
    if study.classes:
        groups = {f"of '{name}'": study.y == k for k, name in enumerate(study.classes.names)}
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
    shown: list[np.ndarray] = []
    for pattern in np.argsort(-counts, kind="stable")[: 2 * MOST_PATTERNS]:
        is_common = not is_few(study.groups, pattern_of_row == pattern)
        if is_common and distinct[pattern].any() and len(shown) < MOST_PATTERNS:
            rows.append((_described(distinct[pattern], shown, study.X.columns), counts[pattern]))
            shown.append(distinct[pattern])
    if n_others := len(is_gap) - sum(count for _, count in rows):
        rows.append(("Any rarer set", n_others))
    return pd.DataFrame(rows, columns=["missing together", "rows"])


def _described(pattern: np.ndarray, earlier: list[np.ndarray], names: pd.Index) -> str:
    """A numbered set of names. One that holds a long earlier set names only what it adds."""
    lead = f"Set {len(earlier) + 1}:"
    for number, other in enumerate(earlier, 1):
        if other.sum() > 2 and pattern[other].all():
            return f"{lead} set {number}, and {listing(names[pattern & ~other])}"
    return f"{lead} {listing(names[pattern])}"
