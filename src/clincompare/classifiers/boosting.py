"""scikit-learn's gradient boosting, with a fast way to score a grid."""

from collections import defaultdict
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
        self, candidates: Candidates, X: Any, y: Any, X_test: Any, sample_weight: Any = None
    ) -> list[np.ndarray] | None:
        """Each candidate's probabilities; None if the grid sets more than depth and trees."""
        if self.early_stopping or not varies_only(candidates, "max_depth", "max_iter"):
            return None
        settings: list[tuple[Any, Any]] = []
        sizes_of_depth: dict[Any, set[Any]] = defaultdict(set)
        for candidate in candidates:
            depth = candidate.get("max_depth", self.max_depth)
            size = candidate.get("max_iter", self.max_iter)
            settings.append((depth, size))
            sizes_of_depth[depth].add(size)

        risks = {}
        for depth, sizes in sizes_of_depth.items():
            longest = clone(self).set_params(max_depth=depth, max_iter=max(sizes))
            longest.fit(X, y, sample_weight=sample_weight)
            for size, risk in enumerate(longest.staged_predict_proba(X_test), 1):
                if size in sizes:
                    risks[depth, size] = risk
        return [risks[setting] for setting in settings]
