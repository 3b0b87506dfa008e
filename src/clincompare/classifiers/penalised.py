"""What scikit-learn's penalised logistic regressions need here: a quick grid, and splines."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import SplineTransformer

from .abilities import Abilities
from .base import Candidates

MIN_DISTINCT = 10  # A predictor with fewer values stays a straight line.
KNOTS = (0.05, 0.35, 0.65, 0.95)  # Harrell's quantiles for four knots


@contextmanager
def penalty_as_c() -> Iterator[None]:
    """Fit logistic regressions by `C` without scikit-learn 1.10's advice to use `alpha`.

    Earlier versions have no `alpha`, and grids and `Results.chosen` name `C` under all of them.
    """
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'C' was deprecated", FutureWarning)
        yield


class RidgeLogistic(LogisticRegression):
    """scikit-learn's model. Only the scoring of a grid of C is written here, for speed."""

    abilities = Abilities(scores_risks=True, holds_patients=False)

    def predict_proba_grid(
        self, candidates: Candidates, X: Any, y: Any, X_test: Any, sample_weight: Any = None
    ) -> list[np.ndarray] | None:
        """Each candidate's probabilities, by Newton's method from the last one's solution.

        None unless the model is a plain ridge of two classes, with only C to choose.
        """
        classes, y = np.unique(y, return_inverse=True)
        if len(classes) != 2 or not self._is_plain_ridge():
            return None
        costs = []
        for candidate in candidates:
            if set(candidate) != {"C"} or not 0 < candidate["C"] < np.inf:
                return None
            costs.append(candidate["C"])

        X = np.column_stack([X, np.ones(len(X))])
        X_test = np.column_stack([X_test, np.ones(len(X_test))])
        weights = np.ones(len(y)) if sample_weight is None else sample_weight
        line = np.zeros(X.shape[1])
        risks = {}
        try:
            for C in sorted(costs):
                line = _newton(X, y, weights, C, line)
                risks[C] = expit(X_test @ line)
        except np.linalg.LinAlgError:
            return None  # scikit-learn's line search copes where full steps do not.
        return [np.column_stack([1 - risks[C], risks[C]]) for C in costs]

    def _is_plain_ridge(self) -> bool:
        for name, value in self.get_params().items():
            if value != _DEFAULTS[name] and name not in _HARMLESS:
                return False
        return True


def _newton(
    X: np.ndarray, y: np.ndarray, weights: np.ndarray, C: float, line: np.ndarray
) -> np.ndarray:
    """Steps that overshoot either never settle, or reach risks of 0 and 1 and a singular matrix."""
    penalty = np.append(np.full(X.shape[1] - 1, 1 / C), 0)
    for _ in range(20):
        risk = expit(X @ line)
        curvature = (X.T * (weights * risk * (1 - risk))) @ X + np.diag(penalty)
        step = np.linalg.solve(curvature, (weights * (y - risk)) @ X - penalty * line)
        line = line + step
        if np.abs(step).max() < 1e-4:  # The next step would be about its square.
            return line
    raise np.linalg.LinAlgError("Newton's method did not settle.")


_DEFAULTS = LogisticRegression().get_params()
_HARMLESS = {"C", "solver", "max_iter", "random_state"}


def elastic_net(l1_ratio: float) -> LogisticRegression:
    """Logistic regression with that share of lasso in its penalty."""
    model = LogisticRegression(solver="saga", l1_ratio=l1_ratio, tol=1e-3, max_iter=2000)
    # Before scikit-learn 1.8, the ratio counts only if the penalty is named.
    return model.set_params(penalty="elasticnet") if _DEFAULTS.get("penalty") == "l2" else model


class Splines(TransformerMixin, BaseEstimator):
    """The columns, and then cubic B-splines of those with many values, straight beyond the knots.

    The splines vary less than a standardised column, so a ridge shrinks each curve towards a line.
    The knots are quantiles of the distinct values, since ties would put several in one place.
    """

    abilities = Abilities(holds_patients=False)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Place the knots."""
        curved = []
        knots = []
        for column in np.asarray(X, dtype=float).T:
            values = np.unique(column)
            curved.append(len(values) >= MIN_DISTINCT)
            if curved[-1]:
                knots.append(np.quantile(values, KNOTS))
        self.curved_ = np.array(curved)
        self.knots_ = np.array(knots).T
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The wider table."""
        X = np.asarray(X, dtype=float)
        if not self.curved_.any():
            return X
        basis = SplineTransformer(knots=self.knots_, extrapolation="linear").fit(self.knots_)
        return np.hstack([X, basis.transform(X[:, self.curved_])])
