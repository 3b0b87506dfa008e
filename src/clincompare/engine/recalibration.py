"""A model's risks, moved and stretched on the scale of the log odds (Cox 1958)."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, ClassifierMixin

from ..classifiers.abilities import Abilities
from ..classifiers.base import estimator
from ..evaluation.risks import inside


@dataclass
class Recalibrated:
    """A fitted model whose log odds become `intercept` plus `slope` times themselves.

    Attributes
    ----------
    model
    intercept, slope : float
    keeps_certainty : bool
        Whether risks of exactly 0 and 1 stay so, which keeps every patient's rank. Otherwise they
        are first moved just inside, as they were when the intercept and slope were estimated.
    """

    model: Any
    intercept: float
    slope: float = 1.0
    keeps_certainty: bool = False

    abilities = Abilities(cuts_at_half=True, wraps="model")

    def corrected(self, risk: np.ndarray) -> np.ndarray:
        """What the model's own risks become."""
        log_odds = logit(risk if self.keeps_certainty else inside(risk))
        return expit(self.intercept + self.slope * log_odds)

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each class, of shape (n_rows, 2)."""
        risk = self.corrected(np.asarray(self.model.predict_proba(X), dtype=float)[:, 1])
        return np.column_stack([1 - risk, risk])

    def around(self, model: Any) -> Self:
        """The same correction of another model, or of another form of this one."""
        return replace(self, model=model)


@estimator
class Recalibration(ClassifierMixin, BaseEstimator):
    """Logistic regression of the outcome on the log odds of a table's only column, a risk.

    Parameters
    ----------
    new_slope : bool
        With False the log odds are an offset, and only the intercept is estimated.

    References
    ----------
    Steyerberg EW, Borsboom GJ, van Houwelingen HC, Eijkemans MJ, Habbema JD (2004). Validation and
    updating of predictive logistic regression models. Statistics in Medicine 23, 2567-2586.
    """

    new_slope: bool = True

    abilities = Abilities(cuts_at_half=True, holds_patients=False)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Estimate `correction_`, which has no model inside it yet."""
        from statsmodels.genmod.api import GLM, families

        log_odds = logit(inside(np.ravel(X)))
        weights = np.ones(len(y)) if sample_weight is None else sample_weight
        design = np.column_stack([np.ones(len(y)), log_odds][: 1 + self.new_slope])
        offset = None if self.new_slope else log_odds
        regression = GLM(y, design, families.Binomial(), offset=offset, var_weights=weights)
        self.correction_ = Recalibrated(None, *regression.fit(tol=1e-10).params.tolist())
        self.classes_ = np.array([0, 1])
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each class, of shape (n_rows, 2)."""
        risk = self.correction_.corrected(np.ravel(X))
        return np.column_stack([1 - risk, risk])

    def predict(self, X: Any) -> np.ndarray:
        """The likelier class."""
        return (self.predict_proba(X)[:, 1] > 0.5).astype(int)
