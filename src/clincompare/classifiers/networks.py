"""Neural networks with one hidden layer: R's nnet, and the MLP and RBF network of SPSS."""

from copy import copy
from typing import Any, NamedTuple, Self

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

NNET_RANGE = 0.7  # R's nnet draws its starting weights within this of zero.
# The tanh network starts from the best of several draws within a range of zero. It stops when a
# step lowers the training error by less than a small share, or after so many steps.
TANH_RANGE = 0.5
TANH_STARTS = 10
TANH_LEAST_GAIN = 1e-4
TANH_MAX_STEPS = 500
HELD_OUT_ONE_IN = 5
LEAST_VARIANCE = 1e-12  # A cluster with less is one point.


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

    def _train(self, table: np.ndarray, n_predictors: int) -> None:
        require_counts(n_hidden=self.n_hidden, n_iter=self.n_iter)
        rng = np.random.default_rng(draw_seed(self.random_state))
        n_weights = self.n_hidden * (n_predictors + 2) + 1
        start = rng.uniform(-NNET_RANGE, NNET_RANGE, n_weights)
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


class _Part(NamedTuple):
    """One side of the internal split."""

    Z: np.ndarray  # The standardised predictors.
    y: np.ndarray


class _Trained(NamedTuple):
    """A network of one size."""

    held_out_error: float
    parameters: Any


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
        group = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
        n_groups = group.max() + 1
        n_held = max(1, round(n_groups / HELD_OUT_ONE_IN))
        held = rng.permutation(n_groups)[group] < n_held
        if (~held).sum() < 2:
            raise ValueError("Too few rows for the network's internal 80:20 split.")
        self.centre_, self.spread_ = standardisation(X[~held])
        Z = (X - self.centre_) / self.spread_
        training = _Part(Z[~held], y[~held])
        held_out = _Part(Z[held], y[held])
        fits = [self._train(size, training, held_out, rng) for size in self.sizes]
        best = int(np.argmin([fit.held_out_error for fit in fits]))
        self.n_hidden_ = self.sizes[best]
        self.network_ = fits[best].parameters

    def _train(self, size: int, training: _Part, held: _Part, rng: Generator) -> _Trained:
        """Train a network with `size` hidden units."""
        raise NotImplementedError


def _tanh_forward(weights: np.ndarray, Z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Hidden activations and log odds. A softmax over two outputs depends on their difference."""
    size = (len(weights) - 1) // (Z.shape[1] + 1)
    hidden = np.tanh(Z @ weights[: -size - 1].reshape(Z.shape[1], size))
    return hidden, hidden @ weights[-size - 1 : -1] + weights[-1]


def _tanh_loss(weights: np.ndarray, Z: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
    """The mean cross-entropy, and its gradient."""
    hidden, log_odds = _tanh_forward(weights, Z)
    miss = (expit(log_odds) - y) / len(y)
    outgoing = weights[-hidden.shape[1] - 1 : -1]
    inward = np.outer(miss, outgoing) * (1 - hidden**2)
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

    def _train(self, size: int, training: _Part, held: _Part, rng: Generator) -> _Trained:
        Z = with_ones(training.Z)
        Z_held = with_ones(held.Z)
        n_weights = size * (Z.shape[1] + 1) + 1
        draws = rng.uniform(-TANH_RANGE, TANH_RANGE, (TANH_STARTS, n_weights))
        start = min(draws, key=lambda weights: _tanh_loss(weights, Z, training.y)[0])
        best = _Trained(np.inf, start)
        training_error = np.inf

        def stop_early(intermediate_result: OptimizeResult) -> None:
            nonlocal best, training_error
            error = _tanh_loss(intermediate_result.x, Z_held, held.y)[0]
            if error >= best.held_out_error:
                raise StopIteration
            best = _Trained(error, intermediate_result.x.copy())
            if intermediate_result.fun > training_error * (1 - TANH_LEAST_GAIN):
                raise StopIteration
            training_error = intermediate_result.fun

        minimize(
            _tanh_loss,
            start,
            args=(Z, training.y),
            method="CG",
            jac=True,
            callback=stop_early,
            options={"maxiter": TANH_MAX_STEPS},
        )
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

    def _train(self, size: int, training: _Part, held: _Part, rng: Generator) -> _Trained:
        Z = training.Z
        size = min(size, len(np.unique(Z, axis=0)))
        clusters = KMeans(size, n_init=3, random_state=int(rng.integers(2**31))).fit(Z)
        centres = clusters.cluster_centers_

        variances = np.empty(size)
        for unit in range(size):
            variances[unit] = Z[clusters.labels_ == unit].var(axis=0).mean()
        # A cluster of one point takes the width of the narrowest other.
        spread_out = variances > LEAST_VARIANCE
        variances[~spread_out] = variances[spread_out].min(initial=1.0)
        overlap = 1 + 0.1 * Z.shape[1]  # SPSS's default.
        widths = overlap * variances

        weights = np.linalg.lstsq(_normalised_gaussians(Z, centres, widths), training.y)[0]
        fitted = _normalised_gaussians(held.Z, centres, widths) @ weights
        return _Trained(np.mean((fitted - held.y) ** 2), (centres, widths, weights))

    def _probability(self, X: np.ndarray) -> np.ndarray:
        centres, widths, weights = self.network_
        units = _normalised_gaussians((X - self.centre_) / self.spread_, centres, widths)
        return np.clip(units @ weights, 0, 1)
