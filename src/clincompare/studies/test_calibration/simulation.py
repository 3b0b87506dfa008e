"""Simulated studies in which the truth is known.

`Setting.scores` fits fast rules. `Setting.methods` gives the same rules as ordinary estimators,
so that the short cut can be checked against `compare`.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline

from ...classifiers import KNN, LDA, RPart
from ...data.study import Study
from ...report.screening.limits import MIN_PER_CLASS
from .fast_rules import Rule, lda_rule, left_out_risks, nearest_rule, tree_rule

RULES: dict[str, tuple[Rule, Any]] = {
    "lda": (lda_rule, LDA()),
    "1nn": (nearest_rule, KNN(k=1)),
    "tree": (tree_rule, RPart(min_split=2, min_leaf=1, cp=0)),
}


@dataclass(frozen=True)
class Setting:
    """Two copies of one rule, A and B, each with its own block of standard normal predictors.

    The first predictor of each block is shifted in the positive class. With equal shifts the two
    are exactly as good. With `shared`, both see A's shifted predictor and differ only in noise.
    With `fixed_sizes`, the share of cases is exactly the prevalence.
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
        n_rows, p = n_rows or self.n_rows, self.n_predictors
        y = (rng.random(n_rows) < self.prevalence).astype(int)
        if self.fixed_sizes:
            y = (np.arange(n_rows) < self.prevalence * n_rows).astype(int)
        while min(np.bincount(y, minlength=2)) < MIN_PER_CLASS:
            y = (rng.random(n_rows) < self.prevalence).astype(int)
        X = rng.normal(size=(n_rows, 2 * p))
        X[:, [0, p]] += np.outer(y, self.shifts)
        if self.shared:
            X[:, p] = X[:, 0]
        return Study(pd.DataFrame(X, copy=False), y, name="simulated", simulated=True)

    def scores(self, study: Study, counts: np.ndarray, new: Study) -> list[np.ndarray]:
        """A's and B's scores for the rows of `new`, trained on each row of `counts`."""
        blocks = zip(self._blocks(study), self._blocks(new), strict=True)
        return [RULES[self.rule][0](X, study.y, counts, X_new) for X, X_new in blocks]

    def risks(self, study: Study, counts: np.ndarray) -> dict[str, np.ndarray]:
        """A's and B's risks for the rows that each row of training `counts` leaves out."""
        rule, blocks = RULES[self.rule][0], zip("AB", self._blocks(study), strict=True)
        return {method: left_out_risks(rule, X, study.y, counts) for method, X in blocks}

    def _blocks(self, study: Study) -> tuple[np.ndarray, np.ndarray]:
        X = study.X.to_numpy()
        return X[:, : self.n_predictors], X[:, self.n_predictors :]

    def methods(self) -> dict[str, Any]:
        """A and B as scikit-learn estimators."""
        blocks = np.arange(2 * self.n_predictors).reshape(2, -1).tolist()
        a, b = (make_column_transformer(("passthrough", block)) for block in blocks)
        estimator = RULES[self.rule][1]
        return {"A": make_pipeline(a, estimator), "B": make_pipeline(b, estimator)}
