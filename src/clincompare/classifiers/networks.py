"""Neural networks with one hidden layer: R's nnet, and the MLP and RBF network of SPSS."""

from copy import copy
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from scipy.optimize import OptimizeResult, minimize
from scipy.spatial.distance import cdist
from scipy.special import expit, softmax
from sklearn.cluster import KMeans

from ._inputs import distinct_rows, draw_seed, require_counts, standardisation
from .abilities import Abilities
from .base import Candidates, GridLabels, ProbabilityClassifier, estimator
from .kernels.bfgs import network_output, train, training_table, with_ones

Part = tuple[np.ndarray, np.ndarray]  # inputs and outcome


def _distinct_table(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    rows, _, counts = distinct_rows(X, y)
    return training_table(X[rows], y[rows], counts)


@estimator
class DecayMLP(ProbabilityClassifier):
    """A logistic hidden layer with weight decay, trained by BFGS, like R's `nnet`.

    Venables and Ripley (2002). scikit-learn's MLP leaves the biases unpenalised, starts
    elsewhere and has a limited-memory optimiser, so it stops at other weights.

    Parameters
    ----------
    n_hidden : int
        Hidden units.
    decay : float
        Weight of the sum of all squared weights against the summed cross-entropy.
    n_iter : int
        The iteration at which the fit stops.
    random_state : int or None
        Seeds the starting weights, uniform between -0.7 and 0.7.

    References
    ----------
    Venables WN, Ripley BD (2002). Modern Applied Statistics with S, 4th edition. Springer.

    Examples
    --------
    >>> X, y = [[x] for x in range(40)], [0] * 20 + [1] * 20
    >>> DecayMLP(random_state=0).fit(X, y).predict([[5], [35]])
    array([0, 1])
    """

    n_hidden: int = 3
    decay: float = 0.1
    n_iter: int = 100
    random_state: Any = None

    abilities = Abilities(scores_grid=True, compiled=True, holds_patients=False)

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        self._train(_distinct_table(X, y), X.shape[1])

    def _train(self, table: np.ndarray, p: int) -> None:
        require_counts(n_hidden=self.n_hidden, n_iter=self.n_iter)
        rng = np.random.default_rng(draw_seed(self.random_state))
        start = rng.uniform(-0.7, 0.7, self.n_hidden * (p + 2) + 1)
        self.weights_ = train(table, start, self.n_hidden, self.decay, self.n_iter)

    def _grid(
        self, candidates: Candidates, X: np.ndarray, y: np.ndarray, X_test: np.ndarray
    ) -> GridLabels:
        """One table of distinct rows serves every candidate."""
        table = _distinct_table(X, y)
        found: GridLabels = []
        for candidate in candidates:
            model = copy(self)
            model.__dict__.update(candidate)
            try:
                model._train(table, X.shape[1])
                found.append(model._is_positive(X_test))
            except ValueError as error:
                found.append(error)
        return found

    def _probability(self, X: np.ndarray) -> np.ndarray:
        return network_output(with_ones(X), self.weights_, self.n_hidden)


class _HoldoutNetwork(ProbabilityClassifier):
    """Trains each size on 80% of the rows and keeps the one that does best on the rest."""

    sizes: tuple[int, ...]
    random_state: Any

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fit; rows with the same value in `groups` stay on one side of the internal split."""
        X, y = self._training_arrays(X, y)
        self._fit(X, y, groups)
        return self

    def _fit(self, X: np.ndarray, y: np.ndarray, groups: Any = None) -> None:
        rng = np.random.default_rng(draw_seed(self.random_state))
        unit = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
        n_units = unit.max() + 1
        held = rng.permutation(n_units)[unit] < max(1, round(n_units / 5))
        if (~held).sum() < 2:
            raise ValueError("Too few rows for the network's internal 80:20 split.")
        self.centre_, self.spread_ = standardisation(X[~held])
        Z = (X - self.centre_) / self.spread_
        parts = (Z[~held], y[~held]), (Z[held], y[held])
        fits = [self._train(size, *parts, rng) for size in self.sizes]
        best = int(np.argmin([error for error, _ in fits]))
        self.n_hidden_, self.network_ = self.sizes[best], fits[best][1]

    def _train(self, size: int, part: Part, held: Part, rng: Generator) -> tuple[float, Any]:
        """The held-out error and the parameters of a network of one size."""
        raise NotImplementedError


def _tanh_forward(weights: np.ndarray, Z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Hidden activations and log odds. A softmax over two outputs depends on their difference."""
    size = (len(weights) - 1) // (Z.shape[1] + 1)
    hidden = np.tanh(Z @ weights[: -size - 1].reshape(Z.shape[1], size))
    return hidden, hidden @ weights[-size - 1 : -1] + weights[-1]


def _tanh_loss(weights: np.ndarray, Z: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
    hidden, log_odds = _tanh_forward(weights, Z)
    miss = (expit(log_odds) - y) / len(y)
    inward = np.outer(miss, weights[-hidden.shape[1] - 1 : -1]) * (1 - hidden**2)
    slope = np.concatenate([(Z.T @ inward).ravel(), miss @ hidden, [miss.sum()]])
    return np.mean(np.logaddexp(0, log_odds) - y * log_odds), slope


@estimator
class TanhMLP(_HoldoutNetwork):
    """SPSS's multilayer perceptron: a tanh layer, softmax output and cross-entropy.

    Training stops at the first step that does not lower the held-out error. The optimiser is
    SciPy's conjugate gradient, where SPSS uses the scaled conjugate gradient. scikit-learn's MLP
    stops early only with stochastic solvers, and on accuracy.

    Parameters
    ----------
    sizes : tuple of int
        The numbers of hidden units to try.
    equal_priors : bool
        Move the cut from a probability of a half to the training prevalence.
    random_state : int or None
        Seeds the split and the starting weights: the best of ten draws within 0.5 of zero.

    References
    ----------
    Bishop CM (1995). Neural Networks for Pattern Recognition. Oxford University Press.

    Examples
    --------
    >>> X, y = [[x] for x in range(40)], [0] * 20 + [1] * 20
    >>> TanhMLP(random_state=0).fit(X, y).predict([[5], [35]])
    array([0, 1])
    """

    sizes: tuple[int, ...] = (4, 5, 6, 7)
    equal_priors: bool = False
    random_state: Any = None

    abilities = Abilities(holds_patients=False)

    def _train(self, size: int, part: Part, held: Part, rng: Generator) -> tuple[float, Any]:
        (Z, y), (Z_held, y_held) = ((with_ones(Z), y) for Z, y in (part, held))
        draws = rng.uniform(-0.5, 0.5, (10, size * (Z.shape[1] + 1) + 1))
        start = min(draws, key=lambda weights: _tanh_loss(weights, Z, y)[0])
        best, training_error = (np.inf, start), np.inf

        def stop_early(intermediate_result: OptimizeResult) -> None:
            nonlocal best, training_error
            error = _tanh_loss(intermediate_result.x, Z_held, y_held)[0]
            if error >= best[0]:
                raise StopIteration
            best = (error, intermediate_result.x.copy())
            if intermediate_result.fun > training_error * (1 - 1e-4):
                raise StopIteration
            training_error = intermediate_result.fun

        options = {"maxiter": 500}
        minimize(_tanh_loss, start, (Z, y), "CG", jac=True, callback=stop_early, options=options)
        return best

    def _probability(self, X: np.ndarray) -> np.ndarray:
        Z = with_ones((X - self.centre_) / self.spread_)
        return expit(_tanh_forward(self.network_, Z)[1])


def _normalised_gaussians(Z: np.ndarray, centres: np.ndarray, widths: np.ndarray) -> np.ndarray:
    return softmax(-cdist(Z, centres, "sqeuclidean") / (2 * widths), axis=1)


@estimator
class RBFNetwork(_HoldoutNetwork):
    """SPSS's radial basis function network: normalised Gaussian units and a linear output.

    The centres come from scikit-learn's k-means, where SPSS uses its TwoStep clustering. The
    output is fitted by least squares, and cut to the range 0 to 1 to serve as a probability.

    Parameters
    ----------
    sizes : tuple of int
        The numbers of units to try.
    equal_priors : bool
        Move the cut from a probability of a half to the training prevalence.
    random_state : int or None
        Seeds the split and the clustering.

    References
    ----------
    Moody J, Darken CJ (1989). Fast learning in networks of locally-tuned processing units. Neural
    Computation 1, 281-294.

    Examples
    --------
    Cases in the middle of the range, which no single cut can find:

    >>> X, y = [[x] for x in range(90)], [0] * 30 + [1] * 30 + [0] * 30
    >>> RBFNetwork(random_state=0).fit(X, y).predict([[10], [45], [80]])
    array([0, 1, 0])
    """

    sizes: tuple[int, ...] = (2, 3, 4, 5, 6, 7, 8)
    equal_priors: bool = False
    random_state: Any = None

    # A cluster can be one patient, whose values are then its centre.
    abilities = Abilities(holds_patients=True)

    def _train(self, size: int, part: Part, held: Part, rng: Generator) -> tuple[float, Any]:
        (Z, y), (Z_held, y_held) = part, held
        size = min(size, len(np.unique(Z, axis=0)))
        clusters = KMeans(size, n_init=3, random_state=int(rng.integers(2**31))).fit(Z)
        overlap = 1 + 0.1 * Z.shape[1]
        widths = np.array([Z[clusters.labels_ == j].var(axis=0).mean() for j in range(size)])
        positive = widths > 1e-12
        widths = overlap * np.where(positive, widths, widths[positive].min(initial=1.0))
        centres = clusters.cluster_centers_
        weights = np.linalg.lstsq(_normalised_gaussians(Z, centres, widths), y)[0]
        error = np.mean((_normalised_gaussians(Z_held, centres, widths) @ weights - y_held) ** 2)
        return error, (centres, widths, weights)

    def _probability(self, X: np.ndarray) -> np.ndarray:
        centres, widths, weights = self.network_
        units = _normalised_gaussians((X - self.centre_) / self.spread_, centres, widths)
        return np.clip(units @ weights, 0, 1)
