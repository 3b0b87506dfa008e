"""Simulated studies in which the truth is known.

`Setting.scores` fits fast rules. `Setting.methods` gives the same rules as ordinary estimators,
so that the short cut can be checked against `compare`.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline

from ...classifiers import KNN, LDA, RPart
from ...data.study import Study
from ...report.screening.limits import MIN_PER_CLASS
from .fast_rules import Rule, lda_rule, left_out_risks, nearest_rule, tree_rule


class Twins(NamedTuple):
    """One classifier in its two forms."""

    fast_rule: Rule
    estimator: Any


RULES = {
    "lda": Twins(lda_rule, LDA()),
    "1nn": Twins(nearest_rule, KNN(k=1)),
    "tree": Twins(tree_rule, RPart(min_split=2, min_leaf=1, cp=0)),
}


@dataclass(frozen=True)
class Setting:
    """Two copies of one rule, A and B, each with its own block of standard normal predictors.

    Parameters
    ----------
    rule : {"lda", "1nn", "tree"}
    n_rows : int
    n_predictors : int
        In each block.
    shifts : pair of float
        How much higher the first predictor of A's block, and of B's, is in the cases. With equal
        shifts the two are exactly as good.
    prevalence : float
        Each patient's chance of being a case.
    shared : bool
        Both see A's shifted predictor, and differ only in noise.
    fixed_sizes : bool
        The share of cases is exactly the prevalence.
    """

    rule: str
    n_rows: int = 196
    n_predictors: int = 3
    shifts: tuple[float, float] = (1.5, 1.5)
    prevalence: float = 0.5
    shared: bool = False
    fixed_sizes: bool = False

    def draw(self, rng: np.random.Generator, n_rows: int | None = None) -> Study:
        """A simulated study, with A's predictors and then B's. Patients are independent."""
        y = self._draw_classes(rng, n_rows or self.n_rows)
        X = rng.normal(size=(len(y), 2 * self.n_predictors))
        first_of_a = 0
        first_of_b = self.n_predictors
        X[:, [first_of_a, first_of_b]] += np.outer(y, self.shifts)
        if self.shared:
            X[:, first_of_b] = X[:, first_of_a]
        return Study(pd.DataFrame(X, copy=False), y, name="simulated", simulated=True)

    def _draw_classes(self, rng: np.random.Generator, n_rows: int) -> np.ndarray:
        """1 for a case, drawn again until there are enough of each class for a report."""
        y = (rng.random(n_rows) < self.prevalence).astype(int)
        if self.fixed_sizes:
            y = (np.arange(n_rows) < self.prevalence * n_rows).astype(int)
        while np.bincount(y, minlength=2).min() < MIN_PER_CLASS:
            y = (rng.random(n_rows) < self.prevalence).astype(int)
        return y

    def scores(self, study: Study, counts: np.ndarray, new: Study) -> list[np.ndarray]:
        """A's and B's risks for other patients.

        Parameters
        ----------
        study : Study
        counts : ndarray of int, of shape (n_resamples, n_rows)
            How many times each resample trains on each row of `study`.
        new : Study
            The patients to predict.

        Returns
        -------
        list of two ndarrays of shape (n_resamples, n_new)
        """
        rule = RULES[self.rule].fast_rule
        X = study.X.to_numpy()
        X_new = new.X.to_numpy()
        scores = []
        for block in self._blocks().values():
            scores.append(rule(X[:, block], study.y, counts, X_new[:, block]))
        return scores

    def risks(self, study: Study, counts: np.ndarray) -> dict[str, np.ndarray]:
        """A's and B's risks for the rows that each resample leaves out, and NaN for the others.

        Each has the shape of `counts`, which is as for `scores`.
        """
        rule = RULES[self.rule].fast_rule
        X = study.X.to_numpy()
        risks = {}
        for method, block in self._blocks().items():
            risks[method] = left_out_risks(rule, X[:, block], study.y, counts)
        return risks

    def methods(self) -> dict[str, Any]:
        """A and B as scikit-learn estimators."""
        positions = list(range(2 * self.n_predictors))
        methods = {}
        for method, block in self._blocks().items():
            own_columns = make_column_transformer(("passthrough", positions[block]))
            methods[method] = make_pipeline(own_columns, RULES[self.rule].estimator)
        return methods

    def _blocks(self) -> dict[str, slice]:
        """The columns that A sees, and those that B sees."""
        return {"A": slice(0, self.n_predictors), "B": slice(self.n_predictors, None)}
