"""Large real cohorts as populations: draw many small tables from one, and the truth is known."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from ..._checks import require_known
from ..._paths import DATA
from ...data.study import Study
from ...report.screening.limits import MIN_PER_CLASS
from . import fast_rules

COHORTS = {"flchain": "flchain.csv", "rotterdam": "tables/breast_rotterdam.csv"}
RULES: dict[str, fast_rules.Rule] = {
    "lda": fast_rules.lda_rule,
    "naive_bayes": fast_rules.naive_bayes_rule,
    "knn5": fast_rules.five_nearest_rule,
    "rpart": fast_rules.rpart_rule,
    "small_forest": fast_rules.forest_rule,
    "tuned_knn": fast_rules.tuned_nearest_rule,
    "lda_equal_priors": fast_rules.equal_priors_lda_rule,
}
REMEASURING_SD = 0.3


@cache
def cohort(name: str) -> Study:
    """Everybody in a cohort. Categories are indicators, and the unit is the cohort's SD."""
    require_known("cohort", name, COHORTS)
    table = pd.read_csv(DATA / COHORTS[name])
    y, X = table.pop("outcome"), pd.get_dummies(table, drop_first=True).astype(float)
    return Study((X - X.mean()) / X.std(), y, name=name)


@dataclass(frozen=True)
class Population:
    """Tables of patients drawn with replacement from a cohort, and the methods to try on them.

    `prevalence` changes the chance of drawing a case. With `two_rows`, each patient gets a
    simulated second row, as if measured again. `failing` is the chance that a fit is discarded.
    """

    cohort: str
    n_patients: int
    prevalence: float | None = None
    two_rows: bool = False
    failing: float = 0.0
    methods: tuple[str, ...] = ("lda", "naive_bayes", "knn5", "rpart", "small_forest")

    def draw(self, rng: np.random.Generator) -> Study:
        """One table."""
        everybody = cohort(self.cohort)
        share = self.prevalence or everybody.y.mean()
        chances = np.array([1 - share, share]) / np.bincount(everybody.y)
        while True:
            rows = rng.choice(len(everybody.y), self.n_patients, p=chances[everybody.y])
            if np.bincount(everybody.y[rows], minlength=2).min() >= MIN_PER_CLASS:
                break
        X, y = everybody.X.to_numpy()[rows], everybody.y[rows]
        if not self.two_rows:
            return Study(pd.DataFrame(X), y, name=self.cohort)
        both = pd.DataFrame(np.vstack([X, rng.normal(X, REMEASURING_SD)]))
        patients = np.tile(np.arange(len(y)), 2)
        return Study(both, np.tile(y, 2), patients, name=self.cohort, simulated=True)

    def risks(
        self, study: Study, counts: np.ndarray, rng: np.random.Generator
    ) -> dict[str, np.ndarray]:
        """Each method's risks for the rows that each row of training `counts` leaves out."""
        X, found = study.X.to_numpy(), {}
        for method in self.methods:
            failed = rng.random(len(counts)) < self.failing
            found[method] = fast_rules.left_out_risks(RULES[method], X, study.y, counts)
            found[method][failed] = np.nan
        return found
