"""Tables of three classes from the large cohorts, and the fast rules made to predict them."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from ..._checks import require_known
from ...data.classes import Classes
from ...data.follow_up import COMPETING, EVENT
from ...data.study import Study
from ...evaluation import estimates
from ...report.screening.limits import MIN_PER_CLASS
from .censoring import complete_cohort
from .fast_rules import left_out_risks
from .populations import RULES, Population, cohort

SIZES = ("up to 20 mm", "20 to 50 mm", "over 50 mm")


@cache
def whole_cohort(name: str) -> Study:
    """In Olmsted County, how a person stood after ten years. In Rotterdam, the tumour's size."""
    require_known("cohort", name, ["flchain", "rotterdam"])
    if name == "flchain":
        X, follow_up = complete_cohort(name)
        y = follow_up.ended_in(EVENT) + 2 * follow_up.ended_in(COMPETING)
        classes = Classes(y, ("alive", "circulatory death", "other death"))
    else:
        X = cohort(name).X.copy()
        is_small, is_large = (X.pop(f"size_{size}") > 0 for size in (SIZES[0], SIZES[2]))
        classes = Classes(np.select([is_small, is_large], [0, 2], 1), SIZES, ordered=True)
    return Study(X, classes.y, name=name, given_outcome=classes)


@dataclass(frozen=True)
class ThreeClasses:
    """Tables of `n_patients`, drawn with replacement from "flchain" or "rotterdam"."""

    cohort: str
    n_patients: int

    def draw(self, rng: np.random.Generator) -> Study:
        """One table, drawn again until it has enough of each class for a report."""
        everybody = whole_cohort(self.cohort)
        while True:
            rows = rng.integers(len(everybody.y), size=self.n_patients)
            if np.bincount(everybody.y[rows], minlength=3).min() >= MIN_PER_CLASS:
                X = pd.DataFrame(everybody.X.to_numpy()[rows])
                return Study(X, everybody.y[rows], given_outcome=everybody.response.take(rows))


def held_out_risks(study: Study, counts: np.ndarray) -> dict[str, np.ndarray]:
    """Each rule is fitted to each class against the rest, and its risks are scaled to add up to 1.

    Returns
    -------
    dict from a method to an ndarray of shape (n_resamples, n_rows, 3)
        NaN for a training row.
    """
    X = study.X.to_numpy()
    risks = {}
    for method in Population.methods:
        each = [left_out_risks(RULES[method], X, (study.y == k) * 1, counts) for k in range(3)]
        against_rest = np.stack(each, axis=2)
        against_rest[against_rest.sum(axis=2) == 0] = 1  # No class claims the row.
        risks[method] = against_rest / against_rest.sum(axis=2, keepdims=True)
    return risks


def measure(metric: str, classes: Classes, risks: np.ndarray) -> estimates.Measured:
    """The "log_loss", or the mean "auc" or "rps" of the events, from one method's risks."""
    if metric == "log_loss":
        own = risks[:, np.arange(len(classes.y)), classes.y]
        return estimates.measure(metric, np.ones(len(classes.y), int), own, own, own)
    parts = []
    for is_member in classes.members().values():
        risk = risks[:, :, is_member].sum(axis=2)
        parts.append(estimates.measure(metric, is_member[classes.y] * 1, risk, risk, risk))
    return estimates.Total(parts, 1 / len(parts))
