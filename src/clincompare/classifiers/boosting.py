"""scikit-learn's gradient boosting, with a fast way to score a grid."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier

from .abilities import Abilities
from .base import Candidates, varies_only


class Boosting(HistGradientBoostingClassifier):
    """scikit-learn's model. In a grid, one run of each depth serves every number of trees."""

    abilities = Abilities(scores_risks=True, holds_patients=False)

    def predict_proba_grid(
        self, candidates: Candidates, X: Any, y: Any, X_test: Any
    ) -> list[np.ndarray] | None:
        """Each candidate's probabilities; None if the grid sets more than depth and trees."""
        if self.early_stopping or not varies_only(candidates, "max_depth", "max_iter"):
            return None
        settings: list[tuple[Any, Any]] = [
            (each.get("max_depth", self.max_depth), each.get("max_iter", self.max_iter))
            for each in candidates
        ]
        risks: dict[tuple[Any, int], np.ndarray] = {}
        for depth in {depth for depth, _ in settings}:
            sizes = {size for each, size in settings if each == depth}
            longest = clone(self).set_params(max_depth=depth, max_iter=max(sizes)).fit(X, y)
            stages = enumerate(longest.staged_predict_proba(X_test), 1)
            risks |= {(depth, size): risk for size, risk in stages if size in sizes}
        return [risks[setting] for setting in settings]
