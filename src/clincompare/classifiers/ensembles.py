"""Majority votes of fully grown trees: bagging, random forests and bundling."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ._bfgs import network_output, train, with_ones
from ._inputs import distinct_rows, draw_seed, require_counts
from .abilities import Abilities
from .base import ProbabilityClassifier, estimator
from .discriminant import fisher_line, stabilised_line
from .grower import as_columns, grow, sort_columns
from .neighbours import neighbour_shares

LINEAR_PARTS = ("lda", "slda", "ld")
NEIGHBOUR_PARTS = {"knn5": 5, "knn10": 10}


class _Bags:
    """A table's distinct rows, sorted once, and a bootstrap sample of it for each tree."""

    def __init__(self, X: np.ndarray, y: np.ndarray, n_trees: int, random_state: Any) -> None:
        require_counts(n_trees=n_trees)
        first, self.distinct, _ = distinct_rows(X, y)
        self.X, self.y = X[first], y[first]
        self.columns = as_columns(self.X)
        self.order = sort_columns(self.columns)
        rng = np.random.default_rng(draw_seed(random_state))
        self.drawn = rng.integers(len(y), size=(n_trees, len(y)))
        self.seeds = rng.integers(2**31, size=n_trees)

    def counts(self, rows: np.ndarray) -> np.ndarray:
        """How often each distinct row stands among `rows` of the table."""
        return np.bincount(self.distinct[rows], minlength=len(self.y)).astype(float)


class _Forest(ProbabilityClassifier):
    n_trees: int
    random_state: Any

    def _grow(self, X: np.ndarray, y: np.ndarray, max_features: int) -> None:
        bags = _Bags(X, y, self.n_trees, self.random_state)
        table = (bags.columns, bags.order, bags.y)
        self.trees_ = [
            grow(*table, bags.counts(drawn), max_features=max_features, seed=seed)
            for drawn, seed in zip(bags.drawn, bags.seeds, strict=True)
        ]

    def _probability(self, X: np.ndarray) -> np.ndarray:
        columns = as_columns(X)
        return np.mean([tree.votes(columns) for tree in self.trees_], axis=0)


@estimator
class Bagging(_Forest):
    """The vote of full trees on bootstrap samples (Breiman 1996), like R's ipred.

    Written here for speed, on the grower that bundling needs.

    Parameters
    ----------
    n_trees : int
        Trees.
    random_state : int or None
        Seeds the samples.

    References
    ----------
    Breiman L (1996). Bagging predictors. Machine Learning 24, 123-140.

    Examples
    --------
    Cases in the middle of the range, which no single cut can find:

    >>> X, y = [[x] for x in range(90)], [0] * 30 + [1] * 30 + [0] * 30
    >>> Bagging(n_trees=20, random_state=0).fit(X, y).predict([[10], [45], [80]])
    array([0, 1, 0])
    """

    n_trees: int = 200
    random_state: Any = None

    abilities = Abilities(compiled=True)

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        self._grow(X, y, max_features=0)


@estimator
class RandomForest(_Forest):
    """Bagging with a random set of predictors at each split (Breiman 2001), like R's.

    Written here because scikit-learn's is slower than R's on small tables.

    Parameters
    ----------
    n_trees : int
        Trees.
    max_features : int or None
        Predictors tried at a split, at most the p there are. None is round(log2 p) + 1.
    equal_priors : bool
        Move the cut from half of the votes to the training prevalence.
    random_state : int or None
        Seeds the samples and the predictors.

    References
    ----------
    Breiman L (2001). Random forests. Machine Learning 45, 5-32.

    Examples
    --------
    Cases in the middle of the range, which no single cut can find:

    >>> X, y = [[x] for x in range(90)], [0] * 30 + [1] * 30 + [0] * 30
    >>> RandomForest(n_trees=20, random_state=0).fit(X, y).predict([[10], [45], [80]])
    array([0, 1, 0])
    """

    n_trees: int = 200
    max_features: int | None = None
    equal_priors: bool = False
    random_state: Any = None

    abilities = Abilities(scores_grid=True, compiled=True)

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        p = X.shape[1]
        max_features = round(np.log2(p)) + 1 if self.max_features is None else self.max_features
        require_counts(max_features=max_features)
        self._grow(X, y, min(max_features, p))


@estimator
class Bundling(ProbabilityClassifier):
    """Bagging in which each tree may also split on other classifiers' outputs.

    Hothorn and Lausen (2005). The extra classifiers are fitted on the rows that the tree's
    bootstrap sample left out. No Python library has it.

    Parameters
    ----------
    parts : tuple of str
        Any of "lda" and "slda" (discriminant scores; ipred's sLDA), "ld" (logistic
        discrimination's probability), "knn5" and "knn10" (shares of the vote).
    n_trees : int
        Trees.
    random_state : int or None
        Seeds the samples.

    References
    ----------
    Hothorn T, Lausen B (2005). Bundling classifiers by bagging trees. Computational Statistics and
    Data Analysis 49, 1068-1078.

    Examples
    --------
    >>> X, y = [[x] for x in range(40)], [0] * 20 + [1] * 20
    >>> Bundling(("lda", "knn5"), n_trees=20, random_state=0).fit(X, y).predict([[5], [35]])
    array([0, 1])
    """

    parts: tuple[str, ...] = ("lda",)
    n_trees: int = 200
    random_state: Any = None

    abilities = Abilities(compiled=True)

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        known = [*LINEAR_PARTS, *NEIGHBOUR_PARTS]
        if not self.parts or not set(self.parts) <= set(known):
            raise ValueError(f"parts must be some of {known}, not {self.parts!r}.")
        bags = _Bags(X, y, self.n_trees, self.random_state)
        left_out = [np.flatnonzero(np.bincount(rows, minlength=len(y)) == 0) for rows in bags.drawn]
        self.points_, self.labels_ = bags.X, bags.y
        self.left_out_counts_ = np.array([bags.counts(rows) for rows in left_out])
        self.lines_ = [
            {part: self._line(part, X[rows], y[rows], counts) for part in self._linear_parts()}
            for rows, counts in zip(left_out, self.left_out_counts_, strict=True)
        ]
        self.trees_ = []
        for drawn, extra in zip(bags.drawn, self._extra_columns(bags.X), strict=True):
            columns = np.concatenate([bags.columns, extra])
            order = np.concatenate([bags.order, sort_columns(extra)])
            self.trees_.append(grow(columns, order, bags.y, bags.counts(drawn)))

    def _linear_parts(self) -> list[str]:
        return [part for part in self.parts if part in LINEAR_PARTS]

    def _line(self, part: str, X: np.ndarray, y: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """A linear part's slopes, then its intercept; zeros if the left-out rows lack a class."""
        zeros = np.zeros(X.shape[1] + 1)
        if y.sum() in (0, len(y)):
            return zeros
        if part == "slda":  # It depends on the order of the rows, so copies cannot be merged.
            return np.append(*stabilised_line(X, y, "ipred"))
        present = counts > 0
        X, y, counts = self.points_[present], self.labels_[present], counts[present]
        if part == "lda":
            return np.append(*fisher_line(X, y, counts))
        return train(with_ones(X), y, counts, zeros, 0, 0.0, 100)

    def _extra_columns(self, X: np.ndarray) -> Iterator[np.ndarray]:
        """For each tree, its extra classifiers' outputs at `X`, one row a part."""
        ks = [NEIGHBOUR_PARTS[part] for part in self.parts if part in NEIGHBOUR_PARTS]
        if ks:
            shares = neighbour_shares(self.points_, self.labels_, self.left_out_counts_, ks, X)
        inputs = with_ones(X)
        for tree, lines in enumerate(self.lines_):
            outputs = [
                network_output(inputs, line, 0) if part == "ld" else inputs @ line
                for part, line in lines.items()
            ]
            yield np.array([*outputs, *(shares[tree] if ks else [])])

    def _probability(self, X: np.ndarray) -> np.ndarray:
        columns = as_columns(X)
        trees = zip(self.trees_, self._extra_columns(X), strict=True)
        return np.mean([t.votes(np.concatenate([columns, extra])) for t, extra in trees], axis=0)
