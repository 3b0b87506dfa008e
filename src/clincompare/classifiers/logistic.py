"""Logistic regression without a penalty: run to convergence, or stopped early as R's nnet does."""

import warnings

import numpy as np
from scipy.special import logit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from ._inputs import distinct_rows, require_counts
from .abilities import Abilities
from .base import LinearClassifier, estimator
from .discriminant import whitening
from .kernels.bfgs import train, training_table


@estimator
class LogisticDiscrimination(LinearClassifier):
    """Logistic regression by a limited number of BFGS steps from zero, like R's `multinom`.

    Where the classes can be separated the likelihood has no maximum, and the path of the
    optimiser decides the answer. scikit-learn's solvers take other paths.

    Parameters
    ----------
    n_iter : int
        The iteration at which the fit stops.

    References
    ----------
    Cox DR (1958). The regression analysis of binary sequences. Journal of the Royal Statistical
    Society B 20, 215-242.

    Venables WN, Ripley BD (2002). Modern Applied Statistics with S, 4th edition. Springer.

    Examples
    --------
    The slope is the log of the odds ratio, 9:

    >>> X, y = [[0]] * 4 + [[1]] * 4, [0, 0, 0, 1, 0, 1, 1, 1]
    >>> LogisticDiscrimination().fit(X, y).coef_.round(2)
    array([[2.2]])
    """

    n_iter: int = 100

    abilities = Abilities(compiled=True, holds_patients=False)

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        require_counts(n_iter=self.n_iter)
        rows, _, counts = distinct_rows(X, y)
        start = np.zeros(X.shape[1] + 1)
        table = training_table(X[rows], y[rows], counts)
        weights = train(table, start, n_hidden=0, decay=0.0, max_iter=self.n_iter)
        self._set_line(weights[:-1], weights[-1])


@estimator
class Logistic(LinearClassifier):
    """Maximum-likelihood logistic regression, like R's `glm`.

    This is scikit-learn's Newton solver with no penalty. It runs on whitened inputs, so that
    neither units nor redundant columns matter.

    Parameters
    ----------
    equal_priors : bool
        Move the cut from a probability of a half to the training prevalence.

    References
    ----------
    Cox DR (1958). The regression analysis of binary sequences. Journal of the Royal Statistical
    Society B 20, 215-242.

    Examples
    --------
    The slope is the log of the odds ratio, 9:

    >>> X, y = [[0]] * 4 + [[1]] * 4, [0, 0, 0, 1, 0, 1, 1, 1]
    >>> Logistic().fit(X, y).coef_.round(2)
    array([[2.2]])
    """

    equal_priors: bool = False

    abilities = Abilities(holds_patients=False)

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        self._set_line(*maximum_likelihood(X, y))


def maximum_likelihood(
    X: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None
) -> tuple[np.ndarray, float]:
    """The slopes and the intercept of `Logistic`, for rows that may have weights."""
    centre, basis = whitening(X)
    if basis.size == 0:
        return np.zeros(X.shape[1]), logit(np.average(y, weights=weights))
    Z = (X - centre) @ basis
    model = LogisticRegression(solver="newton-cholesky", tol=1e-10)
    # scikit-learn 1.10 replaces C by its inverse, alpha.
    no_penalty = {"alpha": 0.0} if hasattr(model, "alpha") else {"C": np.inf}
    model.set_params(**no_penalty).fit(Z, y, sample_weight=weights)
    if (model.predict(Z) == y).all():
        message = "The classes are perfectly separated, so the slopes are not determined."
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    slopes = basis @ model.coef_[0]
    return slopes, model.intercept_[0] - centre @ slopes
