"""Majority votes of fully grown trees: bagging, random forests and bundling."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from ._inputs import distinct_rows, draw_seed, require_counts
from .abilities import Abilities
from .base import Candidates, GridLabels, ProbabilityClassifier, estimator, varies_only
from .kernels.bfgs import saturated, train, training_table, unit_sums, with_ones
from .kernels.grower import Tree, as_columns, forest_votes, grow, rank_columns
from .kernels.quick_lines import quick_fisher_line, quick_ipred_line
from .neighbours import neighbour_shares

LINEAR_PARTS = ("lda", "slda", "ld")
NEIGHBOUR_PARTS = {"knn5": 5, "knn10": 10}
TREES_AT_ONCE = 25  # Bounds the memory that their extra columns take.
LOGISTIC_STEPS = 100  # As in R's `multinom`.


class _Bags:
    """A table's distinct rows, ranked once, and a bootstrap sample of it for each tree.

    With `chances`, which add up to 1, each row is drawn with its own.
    """

    def __init__(
        self, X: np.ndarray, y: np.ndarray, n_trees: int, random_state: Any, chances: Any = None
    ) -> None:
        require_counts(n_trees=n_trees)
        self.distinct = distinct_rows(X, y)
        self.X = X[self.distinct.first]
        self.y = y[self.distinct.first]
        self.columns = as_columns(self.X)
        self.ranks = rank_columns(self.columns)
        rng = np.random.default_rng(draw_seed(random_state))
        n = len(y)
        # How often each tree draws each row: with equal chances, a byte is ample.
        self.times = np.empty((n_trees, n), np.uint8 if chances is None else int)
        for times in self.times:
            if chances is None:
                times[:] = np.bincount(rng.integers(n, size=n), minlength=n)
            else:
                times[:] = rng.multinomial(n, chances)
        self.seeds = rng.integers(2**31, size=n_trees)

    def counts(self, times: np.ndarray) -> np.ndarray:
        """How often each distinct row stands, if each row of the table stands `times` times."""
        return np.bincount(self.distinct.of_row, times)

    def trees(self, max_features: int, min_leaf: int = 1) -> Iterator[Tree]:
        """A tree on each sample, which by default is grown in full."""
        for times, seed in zip(self.times, self.seeds, strict=True):
            yield grow(
                self.columns,
                self.ranks,
                self.y,
                self.counts(times),
                min_leaf=min_leaf,
                max_features=max_features,
                seed=seed,
            )


class _Forest(ProbabilityClassifier):
    n_trees: int
    random_state: Any

    def _grow(self, X: np.ndarray, y: np.ndarray, max_features: int) -> None:
        bags = _Bags(X, y, self.n_trees, self.random_state)
        self.trees_ = list(bags.trees(max_features))

    def _probability(self, X: np.ndarray) -> np.ndarray:
        columns = as_columns(X)
        votes = np.zeros(len(X))
        for tree in self.trees_:
            votes += tree.votes(columns)
        return votes / len(self.trees_)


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

    abilities = Abilities(compiled=True, holds_patients=False)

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

    abilities = Abilities(scores_grid=True, compiled=True, holds_patients=False)

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        self._grow(X, y, _n_tried(self.max_features, X.shape[1]))

    def _grid(
        self, candidates: Candidates, X: np.ndarray, y: np.ndarray, X_test: np.ndarray
    ) -> GridLabels:
        """The same samples serve every `max_features`, and no tree is kept."""
        asked = [candidate.get("max_features", self.max_features) for candidate in candidates]
        valid = all(_is_valid_number(each) for each in asked)
        if not valid or not varies_only(candidates, "max_features"):
            return super()._grid(candidates, X, y, X_test)
        bags = _Bags(X, y, self.n_trees, self.random_state)
        tried = [_n_tried(each, X.shape[1]) for each in asked]
        counts = np.array([bags.counts(times) for times in bags.times])
        new = as_columns(X_test)
        labels = {}
        for n in set(tried):
            votes = forest_votes(bags.columns, bags.ranks, bags.y, counts, bags.seeds, n, new)
            labels[n] = self._with_priors(votes / self.n_trees) > 0.5
        return [labels[n] for n in tried]


@estimator
class RiskForest(ProbabilityClassifier):
    """A random forest that takes weights, and averages the share of cases in its leaves.

    The votes of full trees would all but ignore weights, since each leaf holds one class whatever
    its rows count for. scikit-learn's forest gives such shares too, at several times the cost.

    Parameters
    ----------
    n_trees : int
    min_leaf : int
        The fewest patients in a leaf. With unequal weights it takes more draws to be worth so many.
    random_state : int or None
        Seeds the samples and the predictors.

    References
    ----------
    Malley JD, et al. (2012). Probability machines. Methods of Information in Medicine 51, 74-81.
    """

    n_trees: int = 200
    min_leaf: int = 10
    random_state: Any = None

    abilities = Abilities(holds_patients=False)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow each tree on a bootstrap sample, which draws the rows in proportion to weight."""
        require_counts(min_leaf=self.min_leaf)
        X, y = self._training_arrays(X, y)
        weights = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, float)
        bags = _Bags(X, y, self.n_trees, self.random_state, weights / weights.sum())
        design_effect = np.mean(weights**2) / weights.mean() ** 2  # Kish's
        min_draws = round(self.min_leaf * design_effect)
        self.trees_ = list(bags.trees(_n_tried(None, X.shape[1]), min_draws))
        return self

    def _probability(self, X: np.ndarray) -> np.ndarray:
        columns = as_columns(X)
        total = np.zeros(len(X))
        for tree in self.trees_:
            controls, cases = tree.weights[tree.leaves(columns)].T
            total += cases / (controls + cases)
        return total / len(self.trees_)


def _is_valid_number(max_features: Any) -> bool:
    return max_features is None or (isinstance(max_features, int) and max_features > 0)


def _n_tried(max_features: int | None, n_predictors: int) -> int:
    """How many predictors a forest draws at each split."""
    if max_features is None:
        max_features = round(np.log2(n_predictors)) + 1
    require_counts(max_features=max_features)
    return min(max_features, n_predictors)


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

    abilities = Abilities(compiled=True, holds_patients=True)

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        known = [*LINEAR_PARTS, *NEIGHBOUR_PARTS]
        if not self.parts or not set(self.parts) <= set(known):
            raise ValueError(f"parts must be some of {known}, not {self.parts!r}.")
        bags = _Bags(X, y, self.n_trees, self.random_state)
        left_out = bags.times == 0
        self.points_ = bags.X
        self.labels_ = bags.y
        self.left_out_counts_ = np.array([bags.counts(rows) for rows in left_out])

        linear_parts = [part for part in self.parts if part in LINEAR_PARTS]
        self.lines_: list[dict[str, np.ndarray]] = []
        for rows, counts in zip(left_out, self.left_out_counts_, strict=True):
            lines = {}
            for part in linear_parts:
                lines[part] = self._line(part, X, y, rows, counts)
            self.lines_.append(lines)

        p = X.shape[1]
        columns = self._with_room(bags.columns)
        ranks = self._with_room(bags.ranks)
        self.trees_ = []
        for times, extra in zip(bags.times, self._extra_columns(bags.X), strict=True):
            columns[p:] = extra
            ranks[p:] = rank_columns(extra)
            self.trees_.append(grow(columns, ranks, bags.y, bags.counts(times)))

    def _with_room(self, columns: np.ndarray) -> np.ndarray:
        """A copy with rows to spare, which each tree fills with its extra columns."""
        n_extra = len(self.lines_[0]) + len(self._neighbour_counts())
        return np.concatenate([columns, np.zeros((n_extra, columns.shape[1]), columns.dtype)])

    def _neighbour_counts(self) -> list[int]:
        return [NEIGHBOUR_PARTS[part] for part in self.parts if part in NEIGHBOUR_PARTS]

    def _line(
        self, part: str, X: np.ndarray, y: np.ndarray, rows: np.ndarray, counts: np.ndarray
    ) -> np.ndarray:
        """A linear part's slopes, then its intercept; zeros if the left-out `rows` lack a class."""
        zeros = np.zeros(X.shape[1] + 1)
        classes = y[rows]
        if np.count_nonzero(classes) in (0, len(classes)):
            return zeros
        if part == "slda":  # It depends on the order of the rows, so copies cannot be merged.
            return quick_ipred_line(X.compress(rows, axis=0), classes)
        present = counts.nonzero()[0]
        points = self.points_.take(present, axis=0)
        labels = self.labels_[present]
        if part == "lda":
            return quick_fisher_line(points, labels, counts[present])
        table = training_table(points, labels, counts[present])
        return train(table, start=zeros, n_hidden=0, decay=0.0, max_iter=LOGISTIC_STEPS)

    def _extra_columns(self, X: np.ndarray) -> Iterator[np.ndarray]:
        """For each tree, its extra classifiers' outputs at `X`, of shape (n_parts, n_rows)."""
        ks = self._neighbour_counts()
        if ks:
            shares = neighbour_shares(self.points_, self.labels_, self.left_out_counts_, ks, X)
        inputs = with_ones(X)
        for start in range(0, len(self.lines_), TREES_AT_ONCE):
            trees = slice(start, start + TREES_AT_ONCE)
            outputs = []  # Each of shape (tree, part, row).
            for part in self.lines_[0]:
                weights = np.array([lines[part] for lines in self.lines_[trees]])
                scores = unit_sums(inputs, weights)
                if part == "ld":
                    scores = saturated(scores)
                outputs.append(scores[:, None])
            if ks:
                outputs.append(shares[trees])
            yield from np.ascontiguousarray(np.concatenate(outputs, axis=1))

    def _probability(self, X: np.ndarray) -> np.ndarray:
        columns = self._with_room(as_columns(X))
        votes = np.zeros(len(X))
        for tree, extra in zip(self.trees_, self._extra_columns(X), strict=True):
            columns[X.shape[1] :] = extra
            votes += tree.votes(columns)
        return votes / len(self.trees_)
