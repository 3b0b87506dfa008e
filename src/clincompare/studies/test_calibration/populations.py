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
REMEASURING_SD = 0.3  # of the noise in a patient's second row, in standard deviations of the cohort


@cache
def cohort(name: str) -> Study:
    """Everybody in a cohort. Categories are indicators, and the unit is the cohort's SD."""
    require_known("cohort", name, COHORTS)
    table = pd.read_csv(DATA / COHORTS[name])
    y = table.pop("outcome")
    X = pd.get_dummies(table, drop_first=True).astype(float)
    return Study((X - X.mean()) / X.std(), y, name=name)


@dataclass(frozen=True)
class Population:
    """Tables of patients drawn with replacement from a cohort, and the methods to try on them.

    Parameters
    ----------
    cohort : {"flchain", "rotterdam"}
    n_patients : int
        In each table.
    prevalence : float, optional
        The chance of drawing a case, if it is not to be the cohort's.
    two_rows : bool
        Each patient gets a simulated second row, as if measured again.
    failing : float
        The chance that a fit is discarded.
    methods : tuple of str
        Keys of `RULES`.
    """

    cohort: str
    n_patients: int
    prevalence: float | None = None
    two_rows: bool = False
    failing: float = 0.0
    methods: tuple[str, ...] = ("lda", "naive_bayes", "knn5", "rpart", "small_forest")

    def draw(self, rng: np.random.Generator) -> Study:
        """One table, drawn again until it has enough of each class for a report."""
        everybody = cohort(self.cohort)
        prevalence = self.prevalence or everybody.y.mean()
        chance_by_class = np.array([1 - prevalence, prevalence]) / np.bincount(everybody.y)
        while True:
            rows = rng.choice(len(everybody.y), self.n_patients, p=chance_by_class[everybody.y])
            y = everybody.y[rows]
            if np.bincount(y, minlength=2).min() >= MIN_PER_CLASS:
                break
        X = everybody.X.to_numpy()[rows]
        if not self.two_rows:
            return Study(pd.DataFrame(X), y, name=self.cohort)

        remeasured = rng.normal(X, REMEASURING_SD)
        both = pd.DataFrame(np.vstack([X, remeasured]))
        patients = np.tile(np.arange(len(y)), 2)
        return Study(both, np.tile(y, 2), patients, name=self.cohort, simulated=True)

    def risks(
        self, study: Study, counts: np.ndarray, rng: np.random.Generator
    ) -> dict[str, np.ndarray]:
        """Each method's risks for the rows that each resample leaves out.

        Parameters
        ----------
        study : Study
        counts : ndarray of int, of shape (n_resamples, n_rows)
            How many times each resample trains on each row.
        rng : Generator
            Decides which fits fail.

        Returns
        -------
        dict from a method to an ndarray of shape (n_resamples, n_rows)
            NaN for a training row, and for every row of a failed fit.
        """
        X = study.X.to_numpy()
        risks = {}
        for method in self.methods:
            failed = rng.random(len(counts)) < self.failing
            risks[method] = fast_rules.left_out_risks(RULES[method], X, study.y, counts)
            risks[method][failed] = np.nan
        return risks
