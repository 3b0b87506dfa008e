"""The proportional-odds model of grades."""

import warnings
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .abilities import Abilities
from .base import estimator

_LEAST_LIKELIHOOD = 1e-300  # Keeps a logarithm finite while the search is far from its end.
_MOST_STEPS = 2000


@estimator
class ProportionalOdds(ClassifierMixin, BaseEstimator):
    """One logistic regression for every "this grade or worse", with slopes that they all share.

    The grades are in the order of their labels. Written here because statsmodels' `OrderedModel`
    has no penalty, and refuses a column for each level of a category.

    Parameters
    ----------
    penalty : float
        Half of this, times the sum of the squared slopes, is taken from the log likelihood.

    Attributes
    ----------
    slopes_ : ndarray of shape (n_predictors,)
    intercepts_ : ndarray of shape (n_grades - 1,)
        The log odds of grade k or worse are `X @ slopes_ + intercepts_[k - 1]`.

    References
    ----------
    McCullagh P (1980). Regression models for ordinal data. Journal of the Royal Statistical
    Society B 42, 109-142.

    Examples
    --------
    >>> X, y = [[1], [2], [4], [3], [5], [7], [6], [8], [9]], [0, 0, 0, 1, 1, 1, 2, 2, 2]
    >>> ProportionalOdds().fit(X, y).predict([[1], [5], [9]])
    array([0, 1, 2])
    """

    penalty: float = 0.0

    abilities = Abilities(holds_patients=False)

    def fit(self, X: Any, y: Any) -> Self:
        """Maximise the likelihood, starting from the shares of the grades."""
        X, y = validate_data(self, X, y, dtype=float)
        check_classification_targets(y)
        self.classes_, grades = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("The training rows hold only one class.")
        if not 0 <= self.penalty < np.inf:
            raise ValueError(f"penalty must be a number from 0 up, not {self.penalty!r}.")

        # The search is in standard units, in which it converges whatever the columns' own.
        means, spreads = X.mean(axis=0), X.std(axis=0)
        scales = np.where(np.ptp(X, axis=0) > 0, spreads, 1)
        intercepts = logit(1 - np.bincount(grades).cumsum()[:-1] / len(grades))
        start = [*np.zeros(X.shape[1]), intercepts[0], *np.log(-np.diff(intercepts))]
        found = minimize(
            _loss_and_gradient,
            start,
            args=((X - means) / scales, grades, self.penalty / scales**2),
            jac=True,
            method="L-BFGS-B",
            options={"maxiter": _MOST_STEPS, "ftol": 1e-13, "gtol": 1e-7},
        )
        if found.nit >= _MOST_STEPS:
            message = "The likelihood was still rising: the predictors may separate the grades."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        self.slopes_ = found.x[: X.shape[1]] / scales
        self.intercepts_ = _intercepts(found.x[X.shape[1] :]) - means @ self.slopes_
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each grade, of shape (n_rows, n_grades)."""
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=float)
        or_worse = expit((X @ self.slopes_)[:, None] + [np.inf, *self.intercepts_, -np.inf])
        return or_worse[:, :-1] - or_worse[:, 1:]

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest grade."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


def _intercepts(searched: np.ndarray) -> np.ndarray:
    """From the first intercept and the log of each step down, which keep them in order."""
    return searched[0] - np.append(0, np.exp(searched[1:]).cumsum())


def _loss_and_gradient(
    searched: np.ndarray, X: np.ndarray, grades: np.ndarray, penalties: np.ndarray
) -> tuple[float, np.ndarray]:
    """The penalised negative log likelihood, and its derivative by each searched number."""
    slopes, of_intercepts = np.split(searched, [X.shape[1]])
    limits = np.array([np.inf, *_intercepts(of_intercepts), -np.inf])
    this_or_worse = expit(X @ slopes + limits[grades])
    worse = expit(X @ slopes + limits[grades + 1])
    likelihood = np.maximum(this_or_worse - worse, _LEAST_LIKELIHOOD)
    loss = -np.log(likelihood).sum() + penalties @ slopes**2 / 2

    # The derivatives of each row's loss by its two limits, and from those all the others.
    by_upper = -this_or_worse * (1 - this_or_worse) / likelihood
    by_lower = worse * (1 - worse) / likelihood
    by_slopes = (by_upper + by_lower) @ X + penalties * slopes
    by_limits = np.bincount(grades, by_upper, len(limits)) + np.bincount(grades + 1, by_lower)
    by_all_from_here = by_limits[1:-1][::-1].cumsum()[::-1]
    by_steps = -np.exp(of_intercepts[1:]) * by_all_from_here[1:]
    return loss, np.concatenate([by_slopes, by_all_from_here[:1], by_steps])
