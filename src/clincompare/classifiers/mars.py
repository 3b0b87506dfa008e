"""Flexible discriminant analysis with multivariate adaptive regression splines."""

import numpy as np
from scipy.linalg.lapack import dgels, dtrtri
from scipy.special import expit

from ._inputs import require_counts
from ._mars_forward import ForwardPass, forward_pass, gcv, term_values
from .abilities import Abilities
from .base import Candidates, GridLabels, ProbabilityClassifier, estimator, varies_only
from .discriminant import class_scores, scoring_line
from .kernels.hinges import backward_pass


@estimator
class FDAMARS(ProbabilityClassifier):
    """Optimal scoring by MARS (Friedman 1991; Hastie, Tibshirani and Buja 1994), like R's mda.

    Pairs of hinge functions are added greedily, then terms are deleted one by one, and the size
    with the least generalised cross-validation error is kept. No maintained Python library has it.

    As in R, a linear term is passed over if it would add a sum of squares under 0.01, so very
    small units can change the fit. Behind `prepared`, which standardises, units do not matter.

    Parameters
    ----------
    degree : int
        The most hinges in one product: 1 is an additive model.
    max_terms : int
        The most terms in the forward pass. The intercept is one, and each pair two.

    Attributes
    ----------
    terms_ : list
        The kept terms, each a tuple of (predictor, sign, knot).

    References
    ----------
    Friedman JH (1991). Multivariate adaptive regression splines. Annals of Statistics 19, 1-67.

    Hastie T, Tibshirani R, Buja A (1994). Flexible discriminant analysis by optimal scoring.
    Journal of the American Statistical Association 89, 1255-1270.

    Examples
    --------
    Cases in the middle of the range, which no single cut can find:

    >>> X, y = [[x] for x in range(90)], [0] * 30 + [1] * 30 + [0] * 30
    >>> FDAMARS().fit(X, y).predict([[10], [45], [80]])
    array([0, 1, 0])
    """

    degree: int = 1
    max_terms: int = 15

    abilities = Abilities(scores_grid=True, compiled=True, holds_patients=False)

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        require_counts(degree=self.degree, max_terms=self.max_terms)
        target = class_scores(y)
        model = forward_pass(X, target, self.degree, self.max_terms)
        self._prune(model, target, model.size_at(self.max_terms))

    def _prune(self, model: ForwardPass, target: np.ndarray, m: int) -> np.ndarray:
        """Fit the best subset of the first `m` terms, and return their positions."""
        n = len(target)
        triangle = model.triangle[:m, :m]
        fit = model.basis[:m] @ target
        inverse = np.ascontiguousarray(dtrtri(triangle)[0])
        leaving, costs = backward_pass(inverse, fit)

        # The residual sum of squares and the criterion after 0, 1, 2, ... terms have left.
        rss = max(n - fit @ fit, 0) + np.concatenate([[0], costs.cumsum()])
        criteria = []
        for n_gone, squares in enumerate(rss.tolist()):
            criteria.append(gcv(squares, m - n_gone, n, self.degree))
        n_dropped = np.argmin(criteria)

        kept = np.delete(np.arange(m), leaving[:n_dropped])
        self.terms_ = [model.terms[k] for k in kept]
        # Least squares by QR: `lstsq` would take a column in small units for a dependent one.
        self.weights_ = dgels(triangle[:, kept], fit)[1][: len(kept)]
        self.line_ = scoring_line(1 - rss[n_dropped] / n, self.prevalence_)
        return kept

    def _risks(self, columns: np.ndarray) -> np.ndarray:
        """From the kept terms' values, of shape (n_terms, n_rows)."""
        slope, intercept = self.line_
        return expit(slope * (self.weights_ @ columns) + intercept)

    def _probability(self, X: np.ndarray) -> np.ndarray:
        return self._risks(np.array([term_values(term, X) for term in self.terms_]))

    def _grid(
        self, candidates: Candidates, X: np.ndarray, y: np.ndarray, X_test: np.ndarray
    ) -> GridLabels:
        if not varies_only(candidates, "max_terms"):
            return super()._grid(candidates, X, y, X_test)
        sizes = [candidate.get("max_terms", self.max_terms) for candidate in candidates]
        require_counts(degree=self.degree, max_terms=min(sizes))
        target = class_scores(y)
        model = forward_pass(X, target, self.degree, max(sizes))
        columns = np.array([term_values(term, X_test) for term in model.terms])
        # The pass often stops early, and then the larger limits share one model.
        reached = [model.size_at(size) for size in sizes]
        found = {}
        for m in dict.fromkeys(reached):
            kept = self._prune(model, target, m)
            found[m] = self._risks(columns[kept]) > 0.5
        return [found[m] for m in reached]
