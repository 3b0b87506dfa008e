"""Linear, quadratic, stabilised and penalised discriminant analysis."""

import numpy as np
from scipy.linalg import solve
from scipy.special import expit, logit

from ._inputs import ROUNDING, standardisation
from .abilities import Abilities
from .base import LinearClassifier, ProbabilityClassifier, estimator

# A direction whose standardised variance is below this counts as absent, as in R's MASS.
RANK_TOLERANCE = 1e-8


def fisher_line(X: np.ndarray, y: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, float]:
    """The slopes and intercept of LDA's log odds.

    Parameters
    ----------
    X : ndarray of shape (n_rows, n_predictors)
    y, counts : ndarray of shape (n_rows,)
        Each row's class, 0 or 1, and the number of copies that it stands for.

    Returns
    -------
    slopes : ndarray of shape (n_predictors,)
    intercept : float
    """
    class_weights = np.stack([counts * (1 - y), counts * y])
    sizes = class_weights.sum(axis=1)
    means = class_weights @ X / sizes[:, None]
    gap = means[1] - means[0]
    within = (X - means[y]) * np.sqrt(counts / max(sizes.sum() - 2, 1))[:, None]
    spread = np.sqrt(np.einsum("ij,ij->j", within, within))
    rounding = ROUNDING * np.abs(means).max(axis=0)
    varies = spread > rounding
    scale = np.where(varies, spread, np.inf)
    slopes = _pseudo_solve(within / scale, gap / scale) / scale
    # Constant within each class but not between them: such a column decides alone.
    decisive = ~varies & (np.abs(gap) > rounding)
    slopes[decisive] = 1 / (RANK_TOLERANCE * gap[decisive])
    intercept = np.log(sizes[1] / sizes[0]) - slopes @ (means[0] + means[1]) / 2
    return slopes, float(intercept)


def _pseudo_solve(Z: np.ndarray, target: np.ndarray) -> np.ndarray:
    """pinv(Z'Z) @ target, through the smaller of Z'Z and ZZ'."""
    wide = len(Z) < Z.shape[1]
    values, vectors = np.linalg.eigh(Z @ Z.T if wide else Z.T @ Z)
    kept = values > RANK_TOLERANCE
    values = values[kept]
    vectors = vectors[:, kept]
    if wide:
        return (vectors @ ((Z @ target) @ vectors / values**2)) @ Z
    return vectors @ (target @ vectors / values)


def ipred_matrix(X: np.ndarray) -> np.ndarray:
    """The matrix, of shape (n_predictors, n_predictors), whose eigenvectors ipred's sLDA keeps."""
    # The means are recycled down the columns, so most cells lose another column's mean.
    n, p = X.shape
    recycled = np.empty((n, p))
    recycled[:] = X.sum(axis=0) / n
    shifted = X - recycled.reshape(p, n).T
    shifted -= shifted.sum(axis=0) / n
    scatter = shifted.T @ shifted
    ratios = scatter / np.where(scatter.diagonal() > 0, scatter.diagonal(), np.inf)[:, None]
    return ratios.T @ ratios


def stabilising_projection(X: np.ndarray, variant: str) -> np.ndarray:
    """The directions on which sLDA runs LDA, of shape (n_predictors, n_directions)."""
    if variant == "lauter":
        centre, spread = standardisation(X)
        Z = (X - centre) / spread
        values, vectors = np.linalg.eigh(Z.T @ Z / (len(X) - 1))
        vectors = vectors / spread[:, None]
    elif variant == "ipred":
        values, vectors = np.linalg.eigh(ipred_matrix(X))
    else:
        raise ValueError(f"variant must be 'lauter' or 'ipred', not {variant!r}.")
    n_kept = max(1, int((values > 1).sum()))
    return vectors[:, -n_kept:]


def stabilised_line(X: np.ndarray, y: np.ndarray, variant: str) -> tuple[np.ndarray, float]:
    """Slopes and intercept of sLDA's log odds."""
    projection = stabilising_projection(X, variant)
    slopes, intercept = fisher_line(X @ projection, y, np.ones(len(y)))
    return projection @ slopes, intercept


def class_scores(y: np.ndarray) -> np.ndarray:
    """Optimal scoring's response for two classes: the labels with mean 0 and variance 1."""
    return (y - y.mean()) / y.std()


def scoring_line(explained: float, prevalence: float) -> tuple[float, float]:
    """Slope and intercept that turn a fitted class score into log odds.

    With r = `explained`, a class is centred on r times its score, with variance r(1 - r).
    """
    scores = (np.array([0, 1]) - prevalence) / np.sqrt(prevalence * (1 - prevalence))
    slope = (scores[1] - scores[0]) / max(1 - explained, RANK_TOLERANCE)
    return slope, logit(prevalence) - slope * explained * scores.mean()


@estimator
class LDA(LinearClassifier):
    """Linear discriminant analysis (Fisher 1936) with the unbiased pooled covariance.

    Written here because scikit-learn's divides by n and is misled by a constant column.
    A singular covariance is inverted on the directions that it has.

    Parameters
    ----------
    equal_priors : bool
        Priors of a half each, in place of the training proportions.

    References
    ----------
    Fisher RA (1936). The use of multiple measurements in taxonomic problems. Annals of Eugenics 7,
    179-188.

    Examples
    --------
    >>> LDA().fit([[1], [2], [6], [7]], [0, 0, 1, 1]).predict([[3], [5]])
    array([0, 1])
    """

    equal_priors: bool = False

    abilities = Abilities(holds_patients=False)

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        self._set_line(*fisher_line(X, y, np.ones(len(y))))


@estimator
class StabilisedLDA(LinearClassifier):
    """LDA on a few directions of the predictors (Läuter 1992). No Python library has it.

    Parameters
    ----------
    variant : {"lauter", "ipred"}
        Läuter keeps the principal components of the correlation matrix with an eigenvalue
        over 1. R's ipred 0.9-13 centres the table differently, keeps more directions, and
        depends on the order of the rows.

    References
    ----------
    Läuter J (1992). Stabile multivariate Verfahren. Akademie Verlag.

    Examples
    --------
    Three predictors that repeat one another become one direction:

    >>> X = [[x, 2 * x + x % 3, 5 * x - x % 2] for x in range(40)]
    >>> StabilisedLDA().fit(X, [0] * 20 + [1] * 20).n_components_
    1
    """

    variant: str = "lauter"

    abilities = Abilities(holds_patients=False)

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        self.n_components_ = stabilising_projection(X, self.variant).shape[1]
        self._set_line(*stabilised_line(X, y, self.variant))


@estimator
class PDA(LinearClassifier):
    """Penalised discriminant analysis: optimal scoring by ridge regression.

    Hastie, Buja and Tibshirani (1995). No Python library has it.

    Parameters
    ----------
    penalty : float
        The weight of the squared slopes against the sum of squares. Inputs are not scaled.

    References
    ----------
    Hastie T, Buja A, Tibshirani R (1995). Penalized discriminant analysis. Annals of Statistics 23,
    73-102.

    Examples
    --------
    The penalty lets it fit more predictors than rows:

    >>> X = [[1, 2, 0, 1, 3], [2, 1, 1, 0, 2], [6, 7, 1, 1, 8], [7, 5, 0, 0, 9]]
    >>> PDA().fit(X, [0, 0, 1, 1]).predict([[2, 2, 0, 0, 2], [6, 6, 1, 1, 9]])
    array([0, 1])
    """

    penalty: float = 1.0

    abilities = Abilities(holds_patients=False)

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        scores = class_scores(y)
        centre = X.mean(axis=0)
        centred = X - centre
        ridge = centred.T @ centred + self.penalty * np.eye(X.shape[1])
        slopes = solve(ridge, centred.T @ scores, assume_a="pos")
        explained = np.mean(scores * (centred @ slopes))
        scale, intercept = scoring_line(explained, self.prevalence_)
        self._set_line(scale * slopes, intercept - scale * centre @ slopes)


@estimator
class QDA(ProbabilityClassifier):
    """Quadratic discriminant analysis with unbiased covariances, as in R's MASS.

    Written here because scikit-learn's divides by n, and its rank check depends on the units.
    Columns that are constant or redundant in the whole table are ignored.

    Parameters
    ----------
    equal_priors : bool
        Priors of a half each, in place of the training proportions.

    References
    ----------
    Venables WN, Ripley BD (2002). Modern Applied Statistics with S, 4th edition. Springer.

    Examples
    --------
    Cases in the middle of the range, which no single cut can find:

    >>> X, y = [[x] for x in range(90)], [0] * 30 + [1] * 30 + [0] * 30
    >>> QDA().fit(X, y).predict([[10], [45], [80]])
    array([0, 1, 0])
    """

    equal_priors: bool = False

    abilities = Abilities(holds_patients=False)

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        self.centre_, self.basis_ = whitening(X)
        Z = (X - self.centre_) @ self.basis_
        self.gaussians_ = []
        for label, rows in zip(self.classes_, (Z[y == 0], Z[y == 1]), strict=True):
            if len(rows) <= Z.shape[1]:
                raise ValueError(
                    f"QDA needs more rows in each class than predictors: class {label} has "
                    f"{len(rows)} for {X.shape[1]}."
                )
            centred = rows - rows.mean(axis=0)
            values, vectors = np.linalg.eigh(centred.T @ centred / (len(rows) - 1))
            if (values < RANK_TOLERANCE).any():
                raise ValueError(f"The predictors are constant or collinear in class {label}.")
            self.gaussians_.append((rows.mean(axis=0), values, vectors))

    def _probability(self, X: np.ndarray) -> np.ndarray:
        Z = (X - self.centre_) @ self.basis_
        deviances = []  # Minus twice each class's log density, apart from a constant.
        for mean, values, vectors in self.gaussians_:
            along_axes = (Z - mean) @ vectors
            deviances.append((along_axes**2 / values + np.log(values)).sum(axis=1))
        negative, positive = deviances
        return expit((negative - positive) / 2 + logit(self.prevalence_))


def whitening(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Centre and basis such that `(X - centre) @ basis` has full rank and unit covariance.

    Their shapes are (n_predictors,) and (n_predictors, rank).
    """
    centre, spread = standardisation(X)
    Z = (X - centre) / spread
    values, vectors = np.linalg.eigh(Z.T @ Z / len(X))
    kept = values > RANK_TOLERANCE
    return centre, vectors[:, kept] / np.sqrt(values[kept]) / spread[:, None]
