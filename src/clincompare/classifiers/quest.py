"""QUEST: choose the predictor by a test, then the cut by quadratic discriminant analysis."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import fdtrc
from sklearn.utils.validation import validate_data

from ._significance_tree import SignificanceTree, Split
from .abilities import Abilities
from .base import estimator

TIED = 1e-9  # Statistics this close, relatively, are tied, and the first predictor wins.
NO_VARIANCE = 1e-20  # Of a sample, as a share of the variance of both.
BESIDE = 1e-6  # How near a sample with no variance is cut, as a share of the gap to the other.
NUDGE = 1e-9  # Sends a value on the cut left in any units.


@dataclass
class Cut(Split):
    """Values up to the threshold go left."""

    threshold: float

    def branch(self, values: np.ndarray) -> np.ndarray:
        return (values > self.threshold).astype(int)


def _class_means(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.array([X[y == label].mean(axis=0) for label in range(y.max() + 1)])


def _anova(X: np.ndarray, y: np.ndarray, rounding: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's F statistic and p-value; sums of squares under `rounding` are zero."""
    fitted = _class_means(X, y)[y]
    df_between = y.max()
    df_within = len(y) - y.max() - 1
    between = ((fitted - X.mean(axis=0)) ** 2).sum(axis=0)
    within = np.maximum(((X - fitted) ** 2).sum(axis=0), rounding)
    statistic = np.where(between > rounding, between / within * df_within / df_between, 0)
    return statistic, fdtrc(df_between, max(df_within, 1), statistic)


def _superclass(means: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Which classes form superclass A: 2-means on the class means, started from the extremes."""
    if len(means) == 2 or np.ptp(means) == 0:
        return np.arange(len(means)) == sizes.argmax()
    centres = np.array([means.min(), means.max()])
    for _ in means:
        low = means <= centres.mean()
        centres[0] = np.average(means[low], weights=sizes[low])
        centres[1] = np.average(means[~low], weights=sizes[~low])
    return low if sizes[low].sum() >= sizes[~low].sum() else ~low


def _variance(sample: np.ndarray) -> float:
    return sample.var(ddof=1) if len(sample) > 1 else 0.0


def quadratic_cut(a: np.ndarray, b: np.ndarray, odds: float) -> float:
    """Where the normal densities of two samples cross, that of `a` weighted by `odds`.

    Of two crossings, the one nearer the mean of `a`; with none inside the data, the midpoint.
    """
    # Work on a standard scale, so that the tolerances do not depend on the units.
    both = np.concatenate([a, b])
    origin = a.mean()
    unit = both.std()
    gap = (b.mean() - origin) / unit
    var_a = _variance(a) / unit**2
    var_b = _variance(b) / unit**2
    cut = gap / 2
    if min(var_a, var_b) < NO_VARIANCE:
        if max(var_a, var_b) >= NO_VARIANCE:
            cut = gap * (BESIDE if var_a < var_b else 1 - BESIDE)
    else:
        # The crossings are the roots of a quadratic with these coefficients.
        square = var_a - var_b
        linear = -2 * gap * var_a
        constant = var_a * (gap**2 + var_b * np.log(odds**2 * var_b / var_a))
        discriminant = linear**2 - 4 * square * constant
        if discriminant > 0:
            cut = -2 * constant / (linear + np.copysign(np.sqrt(discriminant), linear))
    if not both.min() <= origin + unit * cut < both.max():
        cut = gap / 2
    return float(origin + unit * (cut + NUDGE))


@estimator
class QUEST(SignificanceTree):
    """The quick, unbiased, efficient statistical tree (Loh and Shih 1997), as SPSS grows it.

    Numeric predictors only. No maintained Python library has it. `describe()` prints the tree.

    Parameters
    ----------
    alpha : float
        The level of the ANOVA and, failing that, Levene's test, before Bonferroni's division.
    min_split, min_leaf : int
        The fewest rows in a node that is split, and in a leaf.
    max_depth : int
        Levels below the root.
    equal_priors : bool
        Equal priors in the cuts and the leaves.

    References
    ----------
    Loh WY, Shih YS (1997). Split selection methods for classification trees. Statistica Sinica 7,
    815-840.

    Examples
    --------
    >>> X, y = [[x] for x in range(40)], [0] * 20 + [1] * 20
    >>> QUEST().fit(X, y).root_.split.conditions
    ['<= 19.5', '> 19.5']
    """

    alpha: float = 0.05
    min_split: int = 5
    min_leaf: int = 1
    max_depth: int = 5
    equal_priors: bool = False

    abilities = Abilities(holds_patients=False)

    def _training_arrays(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        return validate_data(self, X, y, dtype=np.float64)

    def _test_array(self, X: Any) -> np.ndarray:
        return validate_data(self, X, dtype=np.float64, reset=False)

    def _best_split(self, X: np.ndarray, y: np.ndarray) -> Split | None:
        present, y = np.unique(y, return_inverse=True)
        means = _class_means(X, y)
        rounding = 1e-24 * (X**2).sum(axis=0) + 1e-300
        # Levene's test is an ANOVA of the distances from the class means. It comes second, so its
        # Bonferroni divisor counts the first tests too.
        p = X.shape[1]
        tests = [("F", X, p), ("Levene's F", np.abs(X - means[y]), 2 * p)]
        for test, values, n_tests in tests:
            statistics, pvalues = _anova(values, y, rounding)
            j = int(np.argmax(statistics >= statistics.max() * (1 - TIED)))
            if pvalues[j] >= self.alpha / n_tests:
                continue
            in_a = _superclass(means[:, j], np.bincount(y))[y]
            weights = self.class_weights_[present][y]
            odds = weights[in_a].sum() / weights[~in_a].sum()
            cut = quadratic_cut(X[in_a, j], X[~in_a, j], odds)
            n_left = (X[:, j] <= cut).sum()
            if min(n_left, len(y) - n_left) < max(self.min_leaf, 1):
                return None
            conditions = [f"<= {cut:.7g}", f"> {cut:.7g}"]
            return Cut(j, conditions, test, statistics[j], pvalues[j], cut)
        return None
