"""Methods that give risks, made from things that do not."""

from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.utils import _safe_indexing, check_random_state

from ..classifiers.abilities import Abilities
from ..classifiers.base import ProbabilityClassifier, estimator
from ..classifiers.logistic import Logistic
from ..classifiers.penalised import penalty_as_c
from .plan import stratified_folds
from .preparation import prepared
from .tuning import fit_with_groups, require_two_classes


def raw_scores(model: Any, X: Any) -> np.ndarray:
    """What a fitted classifier without probabilities has: a decision value, or else its label."""
    method = model.decision_function if hasattr(model, "decision_function") else model.predict
    return np.asarray(method(X), dtype=float).ravel()


def _platt(scores: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """A logistic line. Platt's (1999) targets, just inside 0 and 1, keep its slope finite."""
    spread, n = scores.std() or 1.0, np.bincount(y)
    target = np.where(y == 1, (n[1] + 1) / (n[1] + 2), 1 / (n[0] + 2))
    with penalty_as_c():
        line = LogisticRegression(C=1e6, tol=1e-8).fit(
            np.tile((scores - scores.mean()) / spread, 2)[:, None],
            np.repeat([1, 0], len(y)),
            sample_weight=np.concatenate([target, 1 - target]),
        )
    slope = line.coef_[0, 0] / spread
    return float(slope), float(line.intercept_[0] - slope * scores.mean())


@estimator
class Calibrated(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Risks for a classifier that has none, from its scores for patients that it did not train on.

    Unlike `CalibratedClassifierCV` it keeps a patient's rows, and a row's copies, in one fold, and
    tunes once. The classes are 0 and 1.
    """

    estimator: Any
    n_folds: int = 3
    random_state: Any = None

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fit the classifier on all rows, and a logistic line on its out-of-fold scores."""
        y = np.asarray(y)
        groups = np.arange(len(y)) if groups is None else np.asarray(groups)
        self.estimator_ = fit_with_groups(clone(self.estimator), X, y, groups)
        chosen = getattr(self.estimator_, "best_estimator_", self.estimator_)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        folds, scores = stratified_folds(y, groups, self.n_folds, rng), np.empty(len(y))
        for fold in np.unique(folds):
            train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            require_two_classes(y[train])
            part = fit_with_groups(clone(chosen), _safe_indexing(X, train), y[train], groups[train])
            scores[test] = raw_scores(part, _safe_indexing(X, test))
        self.line_, self.classes_ = _platt(scores, y), np.array([0, 1])
        self.best_params_ = getattr(self.estimator_, "best_params_", {})
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each class."""
        risk = expit(self.line_[0] * raw_scores(self.estimator_, X) + self.line_[1])
        return np.column_stack([1 - risk, risk])

    def predict(self, X: Any) -> np.ndarray:
        """The likelier class."""
        return (self.predict_proba(X)[:, 1] > 0.5).astype(int)


def with_risks(method: Any) -> Any:
    """The method itself if it gives probabilities, and otherwise its `Calibrated` form."""
    return method if hasattr(method, "predict_proba") else Calibrated(method)


@estimator
class GivenRisk(ProbabilityClassifier):
    """A table's only column, taken as the risk. `certain` is 100 for one in percent."""

    certain: float = 1.0

    abilities = Abilities(holds_patients=False)

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        pass

    def _test_array(self, X: Any) -> np.ndarray:
        return np.asarray(X, dtype=float)  # Where the score is missing, so is the risk.

    def _probability(self, X: np.ndarray) -> np.ndarray:
        return (X[:, 0] / self.certain).clip(0, 1)


def existing_score(values: Any, unit: str = "") -> Any:
    """The method for a score: a risk is used as it is, and points get a risk each, in order.

    A risk is a fraction, or has a percent sign in its cells.
    """
    if unit == "%" and values.min() >= 0 and values.max() <= 100:
        return GivenRisk(certain=100.0)
    is_risk = values.min() >= 0 and values.max() <= 1 and (values % 1 != 0).any()
    return GivenRisk() if is_risk else prepared(Logistic())


def guessing(y: np.ndarray) -> Any:
    """No predictors: everyone's risk is the training share of cases, and their class the larger."""
    return FixedThresholdClassifier(DummyClassifier(), threshold=0.0 if y.mean() > 0.5 else 1.0)
