"""Methods that give risks, made from things that do not."""

from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.linear_model import LogisticRegression
from sklearn.utils import Tags

from ..classifiers.abilities import Abilities
from ..classifiers.base import ProbabilityClassifier, estimator
from ..classifiers.logistic import Logistic
from ..classifiers.penalised import RidgeLogistic, penalty_as_c
from ..data.study import Study
from .folds import generator, stratified_folds
from .imputation import typical_value
from .preparation import prepared
from .training_rows import Rows


def raw_scores(model: Any, X: Any) -> np.ndarray:
    """What a fitted classifier without probabilities has: a decision value, or else its label."""
    method = model.decision_function if hasattr(model, "decision_function") else model.predict
    return np.asarray(method(X), dtype=float).ravel()


def _platt(scores: np.ndarray, y: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The slope and intercept of a logistic line.

    Platt's (1999) targets, just inside 0 and 1, keep the slope finite. Each row enters twice, as
    a case and as a control, with its target shared out between the two.
    """
    n_controls, n_cases = np.bincount(y, weights)
    target = np.where(y == 1, (n_cases + 1) / (n_cases + 2), 1 / (n_controls + 2))
    centre = scores.mean()
    spread = scores.std() or 1.0
    with penalty_as_c():
        line = LogisticRegression(C=1e6, tol=1e-8).fit(
            np.tile((scores - centre) / spread, 2)[:, None],
            np.repeat([1, 0], len(y)),
            sample_weight=np.concatenate([weights * target, weights * (1 - target)]),
        )
    slope = line.coef_[0, 0] / spread
    return float(slope), float(line.intercept_[0] - slope * centre)


@estimator
class Calibrated(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Risks for a classifier that has none, from its scores for patients that it did not train on.

    Unlike `CalibratedClassifierCV` it keeps a patient's rows, and a row's copies, in one fold, and
    tunes once. The classes are 0 and 1.
    """

    estimator: Any
    n_folds: int = 3
    random_state: Any = None

    abilities = Abilities(cuts_at_half=True, calibrates=True, wraps="estimator_")

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Fit the classifier on all rows, and a logistic line on its out-of-fold scores."""
        rows = Rows.of(X, y, groups, sample_weight)
        self.estimator_ = rows.fit(clone(self.estimator))
        chosen = getattr(self.estimator_, "best_estimator_", self.estimator_)
        folds = stratified_folds(rows.y, rows.groups, self.n_folds, generator(self.random_state))
        scores = np.empty(len(rows.y))
        for training, test in rows.split(folds):
            scores[test] = raw_scores(training.fit(clone(chosen)), rows.take(test).X)
        self.line_ = _platt(scores, rows.y, rows.weights_or_ones)
        self.classes_ = np.array([0, 1])
        self.best_params_ = getattr(self.estimator_, "best_params_", {})
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each class."""
        slope, intercept = self.line_
        risk = expit(slope * raw_scores(self.estimator_, X) + intercept)
        return np.column_stack([1 - risk, risk])

    def predict(self, X: Any) -> np.ndarray:
        """The likelier class."""
        return (self.predict_proba(X)[:, 1] > 0.5).astype(int)

    def around(self, model: Any) -> Self:
        """What is saved: the line and the fitted model, without the unfitted one."""
        saved = copy(self)
        saved.estimator = None
        saved.estimator_ = model
        return saved

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def with_risks(method: Any, study: Study | None = None) -> Any:
    """The method itself if it gives probabilities, and otherwise its `Calibrated` form."""
    if hasattr(method, "predict_proba"):
        return method
    if study and study.classes:
        raise ValueError(
            "With several classes, a classifier must give probabilities by predict_proba. "
            "scikit-learn's CalibratedClassifierCV adds them to one that has none."
        )
    return Calibrated(method)


@estimator
class GivenRisk(ProbabilityClassifier):
    """A table's only column, taken as the risk.

    Parameters
    ----------
    certain : float
        100 for a risk in percent.
    fills_gaps : bool
        Whether a row without a score gets the training median. Otherwise it gets no risk.
    """

    certain: float = 1.0
    fills_gaps: bool = False

    abilities = Abilities(holds_patients=False, learns_risks=False)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Note the columns, and the median. Nothing else is learnt, so weights are not read."""
        if self.fills_gaps:
            self.median_ = typical_value(pd.DataFrame(X).iloc[:, 0])
        return super().fit(pd.DataFrame(X).fillna(0) if self.fills_gaps else X, y)

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        pass

    def _test_array(self, X: Any) -> np.ndarray:
        scores = np.asarray(X, dtype=float)
        return np.where(np.isnan(scores), self.median_, scores) if self.fills_gaps else scores

    def _probability(self, X: np.ndarray) -> np.ndarray:
        return (X[:, 0] / self.certain).clip(0, 1)


def certainty_of(values: Any, unit: str = "") -> float | None:
    """What stands for a certain event in a column of risks: 1, or 100. None if it holds no risks.

    A risk is a fraction, or has a percent sign in its cells.
    """
    known = pd.Series(values).dropna()
    if unit == "%" and known.between(0, 100).all():
        return 100.0
    return 1.0 if known.between(0, 1).all() and (known % 1 != 0).any() else None


def existing_score(
    values: Any, unit: str = "", weighted: bool = False, gaps_to_come: bool = False
) -> Any:
    """The method for a score: a risk is used as it is, and points get a risk each, in order.

    A gap gets the training median. A risk learns that only if it has gaps, or if `gaps_to_come`
    says that another table may. `weighted` says that the rows have weights.
    """
    if certain := certainty_of(values, unit):
        return GivenRisk(certain, fills_gaps=gaps_to_come or bool(pd.isna(values).any()))
    unpenalised = RidgeLogistic(C=1e8, solver="newton-cholesky", tol=1e-8)
    return prepared(unpenalised if weighted else Logistic())  # `Logistic` takes no weights.


@estimator
class Guess(ClassifierMixin, BaseEstimator):
    """No predictors: everyone's risk is the training share of cases, and their class is `label`.

    scikit-learn's `DummyClassifier` gives either a fixed class or that risk, and not both.
    """

    label: int = 0

    abilities = Abilities(holds_patients=False)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn the share of cases, or of each class."""
        self.classes_ = np.unique(y) if np.max(y) > 1 else np.array([0, 1])
        later = [np.average(np.equal(y, each), weights=sample_weight) for each in self.classes_[1:]]
        self.risk_ = float(later[0]) if len(later) == 1 else np.array(later)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each class."""
        return np.tile(np.append(1 - np.sum(self.risk_), self.risk_), (len(X), 1))

    def predict(self, X: Any) -> np.ndarray:
        """The same class for all."""
        return np.full(len(X), self.label)


def guessing(y: np.ndarray, weights: np.ndarray | None = None) -> Guess:
    """The majority rule. Its class is the largest in the whole table, whatever a resample holds."""
    return Guess(label=int(np.bincount(np.asarray(y, dtype=int), weights).argmax()))
