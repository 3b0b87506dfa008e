"""Majority votes of fully grown trees: bagging, random forests and bundling."""

from collections.abc import Iterator
from typing import Any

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
TREES_AT_ONCE = 25


class _Bags:
    """A table's distinct rows, ranked once, and a bootstrap sample of it for each tree."""

    def __init__(self, X: np.ndarray, y: np.ndarray, n_trees: int, random_state: Any) -> None:
        require_counts(n_trees=n_trees)
        first, self.distinct, _ = distinct_rows(X, y)
        self.X, self.y = X[first], y[first]
        self.columns = as_columns(self.X)
        self.ranks = rank_columns(self.columns)
        rng, n = np.random.default_rng(draw_seed(random_state)), len(y)
        # How often each tree draws each row: once on average, so a byte is ample.
        self.times = np.empty((n_trees, n), np.uint8)
        for times in self.times:
            times[:] = np.bincount(rng.integers(n, size=n), minlength=n)
        self.seeds = rng.integers(2**31, size=n_trees)

    def counts(self, times: np.ndarray) -> np.ndarray:
        """How often each distinct row stands, if each row of the table stands `times` times."""
        return np.bincount(self.distinct, times)

    def trees(self, max_features: int) -> Iterator[Tree]:
        """A full tree on each sample."""
        table = (self.columns, self.ranks, self.y)
        for times, seed in zip(self.times, self.seeds, strict=True):
            yield grow(*table, self.counts(times), max_features=max_features, seed=seed)


class _Forest(ProbabilityClassifier):
    n_trees: int
    random_state: Any

    def _grow(self, X: np.ndarray, y: np.ndarray, max_features: int) -> None:
        self.trees_ = list(_Bags(X, y, self.n_trees, self.random_state).trees(max_features))

    def _probability(self, X: np.ndarray) -> np.ndarray:
        columns, votes = as_columns(X), np.zeros(len(X))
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
        valid = all(each is None or (isinstance(each, int) and each > 0) for each in asked)
        if not valid or not varies_only(candidates, "max_features"):
            return super()._grid(candidates, X, y, X_test)
        bags = _Bags(X, y, self.n_trees, self.random_state)
        tried = [_n_tried(each, X.shape[1]) for each in asked]
        counts = np.array([bags.counts(times) for times in bags.times])
        forest, new = (bags.columns, bags.ranks, bags.y, counts, bags.seeds), as_columns(X_test)
        shares = {n: forest_votes(*forest, n, new) / self.n_trees for n in set(tried)}
        return [self._with_priors(shares[n]) > 0.5 for n in tried]


def _n_tried(max_features: int | None, p: int) -> int:
    max_features = round(np.log2(p)) + 1 if max_features is None else max_features
    require_counts(max_features=max_features)
    return min(max_features, p)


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
        self.points_, self.labels_ = bags.X, bags.y
        self.left_out_counts_ = np.array([bags.counts(rows) for rows in left_out])
        self.lines_ = [
            {part: self._line(part, X, y, rows, counts) for part in self._linear_parts()}
            for rows, counts in zip(left_out, self.left_out_counts_, strict=True)
        ]
        self.trees_, p = [], X.shape[1]
        columns, ranks = self._with_room(bags.columns), self._with_room(bags.ranks)
        for times, extra in zip(bags.times, self._extra_columns(bags.X), strict=True):
            columns[p:], ranks[p:] = extra, rank_columns(extra)
            self.trees_.append(grow(columns, ranks, bags.y, bags.counts(times)))

    def _with_room(self, columns: np.ndarray) -> np.ndarray:
        """A copy with rows to spare, which each tree fills with its extra columns."""
        n_extra = len(self.lines_[0]) + len(self._neighbour_counts())
        return np.concatenate([columns, np.zeros((n_extra, columns.shape[1]), columns.dtype)])

    def _neighbour_counts(self) -> list[int]:
        return [NEIGHBOUR_PARTS[part] for part in self.parts if part in NEIGHBOUR_PARTS]

    def _linear_parts(self) -> list[str]:
        return [part for part in self.parts if part in LINEAR_PARTS]

    def _line(
        self, part: str, X: np.ndarray, y: np.ndarray, rows: np.ndarray, counts: np.ndarray
    ) -> np.ndarray:
        """A linear part's slopes, then its intercept; zeros if the left-out `rows` lack a class."""
        zeros, y = np.zeros(X.shape[1] + 1), y[rows]
        if np.count_nonzero(y) in (0, len(y)):
            return zeros
        if part == "slda":  # It depends on the order of the rows, so copies cannot be merged.
            return quick_ipred_line(X.compress(rows, axis=0), y)
        present = counts.nonzero()[0]
        X, y, counts = self.points_.take(present, axis=0), self.labels_[present], counts[present]
        if part == "lda":
            return quick_fisher_line(X, y, counts)
        return train(training_table(X, y, counts), zeros, 0, 0.0, 100)

    def _extra_columns(self, X: np.ndarray) -> Iterator[np.ndarray]:
        """For each tree, its extra classifiers' outputs at `X`, one row a part."""
        if ks := self._neighbour_counts():
            shares = neighbour_shares(self.points_, self.labels_, self.left_out_counts_, ks, X)
        inputs = with_ones(X)
        for start in range(0, len(self.lines_), TREES_AT_ONCE):
            trees, outputs = slice(start, start + TREES_AT_ONCE), []
            for part in self.lines_[0]:
                sums = unit_sums(inputs, np.array([lines[part] for lines in self.lines_[trees]]))
                outputs.append((saturated(sums) if part == "ld" else sums)[:, None])
            if ks:
                outputs.append(shares[trees])
            yield from np.ascontiguousarray(np.concatenate(outputs, axis=1))

    def _probability(self, X: np.ndarray) -> np.ndarray:
        columns, votes = self._with_room(as_columns(X)), np.zeros(len(X))
        for tree, extra in zip(self.trees_, self._extra_columns(X), strict=True):
            columns[X.shape[1] :] = extra
            votes += tree.votes(columns)
        return votes / len(self.trees_)
