"""The radial-kernel support vector machine, with a fast way to score a grid."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

from ._inputs import distinct_rows, standardisation
from .abilities import Abilities
from .base import BinaryClassifier, Candidates, GridLabels, estimator, varies_only
from .kernels.smo import solve_dual

# Beyond this the two kernel matrices pass half a gigabyte, and libsvm's row cache serves better.
MAX_ROWS_FOR_MATRIX = 5_500
# This floor keeps subnormal numbers, which are slow, out of the solver.
LEAST_EXPONENT = -200.0


class _Setting(NamedTuple):
    gamma: float
    C: float


@estimator
class SVM(BinaryClassifier):
    """libsvm's C-classifier with a radial kernel on standardised inputs, like R's e1071.

    Every fitted model is scikit-learn's `SVC`. Only the scoring of a grid is written here, for
    speed: one distance matrix serves every gamma, and each C starts from the solution of the last.

    Parameters
    ----------
    C : float
        The cost of a training error.
    gamma : float or None
        The kernel is exp(-gamma x squared distance); None is 1 / the number of predictors.
    equal_priors : bool
        Weight the classes inversely to their size.

    References
    ----------
    Cortes C, Vapnik V (1995). Support-vector networks. Machine Learning 20, 273-297.

    Examples
    --------
    Cases in the middle of the range, which no single cut can find:

    >>> X, y = [[x] for x in range(90)], [0] * 30 + [1] * 30 + [0] * 30
    >>> SVM().fit(X, y).predict([[10], [45], [80]])
    array([0, 1, 0])
    """

    C: float = 1.0
    gamma: float | None = None
    equal_priors: bool = False

    abilities = Abilities(scores_grid=True, compiled=True, holds_patients=True)

    def decision_function(self, X: Any) -> np.ndarray:
        """The signed distance from the boundary; positive for the second class."""
        return self._margin(self._test_array(X))

    def _weighted_rows(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The distinct rows, and each one's weight, from its copies and its class."""
        rows, _, weights = distinct_rows(X, y)
        if self.equal_priors:
            class_weights = len(y) / (2 * np.bincount(y))
            weights *= class_weights[y[rows]]
        return rows, weights

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        self.centre_, self.spread_ = standardisation(X)
        rows, weights = self._weighted_rows(X, y)
        self.machine_ = SVC(
            C=self.C,
            gamma="auto" if self.gamma is None else self.gamma,
            random_state=0,  # Unused by the fit; None would draw from NumPy's global generator.
        ).fit((X[rows] - self.centre_) / self.spread_, y[rows], weights)

    def _margin(self, X: np.ndarray) -> np.ndarray:
        return self.machine_.decision_function((X - self.centre_) / self.spread_)

    def _is_positive(self, X: np.ndarray) -> np.ndarray:
        return self._margin(X) > 0

    def _grid(
        self, candidates: Candidates, X: np.ndarray, y: np.ndarray, X_test: np.ndarray
    ) -> GridLabels:
        rows, weights = self._weighted_rows(X, y)
        settings = []
        for candidate in candidates:
            gamma = candidate.get("gamma", self.gamma)
            if gamma is None:
                gamma = 1 / X.shape[1]
            settings.append(_Setting(gamma, candidate.get("C", self.C)))
        one_by_one = not varies_only(candidates, "C", "gamma") or len(rows) > MAX_ROWS_FOR_MATRIX
        if one_by_one or np.min(settings) <= 0:
            return super()._grid(candidates, X, y, X_test)

        centre, spread = standardisation(X)
        Z = (X[rows] - centre) / spread
        distances = cdist(Z, Z, "sqeuclidean")
        test_distances = cdist((X_test - centre) / spread, Z, "sqeuclidean")
        costs_by_gamma: dict[float, set[float]] = {}
        for setting in settings:
            costs_by_gamma.setdefault(setting.gamma, set()).add(setting.C)
        labels = {}
        for gamma, costs in costs_by_gamma.items():
            kernel = _kernel(distances, gamma)
            test_kernel = _kernel(test_distances, gamma)
            for C, coef, intercept in _cost_path(kernel, y[rows], weights, costs):
                labels[gamma, C] = test_kernel @ coef + intercept > 0
        return [labels[setting] for setting in settings]


def _kernel(distances: np.ndarray, gamma: float) -> np.ndarray:
    exponent = np.maximum(-gamma * distances, LEAST_EXPONENT)
    return np.exp(exponent, out=exponent)


def _cost_path(
    kernel: np.ndarray, y: np.ndarray, weights: np.ndarray, costs: set[float]
) -> Iterator[tuple[float, np.ndarray, float]]:
    """Each cost with its dual coefficients and intercept; the next overwrites the coefficients."""
    signs = 2.0 * y - 1
    low = weights * np.minimum(signs, 0)
    high = weights * np.maximum(signs, 0)
    coef = np.zeros(len(y))
    last = np.inf
    for C in sorted(costs):
        # Coefficients at their bound tend to stay there as the bound grows.
        if (np.abs(coef) == last * weights).any():
            coef = np.clip(coef * (C / last), C * low, C * high)
        intercept = solve_dual(kernel, C * low, C * high, coef, signs - kernel @ coef)
        yield C, coef, intercept
        last = C
