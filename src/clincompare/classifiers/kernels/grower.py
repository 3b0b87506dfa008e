"""The one compiled Gini tree grower, behind RPART, CART, bagging, forests and bundling.

It stands for scikit-learn's `DecisionTreeClassifier` (and for `plain_tree` in the tests). It ranks
each column once and takes row counts, so that an ensemble neither sorts nor copies for each tree,
as scikit-learn's does. A node tallies its rows by rank, in the columns that it tries and no others.
"""

from typing import NamedTuple

import numpy as np

from .compiling import compiled
from .splits import HALF, LOW_HALF, MET, UP_TO, WORK_ROWS, tally_every_rank, tally_marked_ranks

LEAF = -1
# Just short of the midpoint, so that rounding never decides the side of a value on it.
CUT = 0.5 - 1e-7
UNLIMITED = 2**31 - 1
DENSE_RANKS = 3  # Below this many ranks a row, it pays to visit every rank.
ROUNDING = 1e-12


class Tree(NamedTuple):
    """Nodes in arrays, parents before children. A node's right child follows its left."""

    predictor: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    weights: np.ndarray  # (node, class)

    def leaves(self, columns: np.ndarray) -> np.ndarray:
        """The node at which each row ends."""
        return _descend(columns, self.predictor, self.threshold, self.left)

    def votes(self, columns: np.ndarray) -> np.ndarray:
        """Whether each row ends in a leaf with a positive majority."""
        return (self.weights[:, 1] > self.weights[:, 0])[self.leaves(columns)]


def as_columns(X: np.ndarray) -> np.ndarray:
    """The table with one row a predictor, as the grower reads it."""
    return np.ascontiguousarray(X.T)


def rank_columns(columns: np.ndarray) -> np.ndarray:
    """Each value's rank among its predictor's distinct values, from 0."""
    return _ranks(columns, np.argsort(columns, axis=1))


def grow(
    columns: np.ndarray,
    ranks: np.ndarray,
    y: np.ndarray,
    counts: np.ndarray,
    *,
    class_weights: tuple[float, float] = (1.0, 1.0),
    min_split: int = 2,
    min_leaf: int = 1,
    max_depth: int = UNLIMITED,
    min_gain: float = 0.0,
    max_features: int = 0,
    seed: int = 0,
) -> Tree:
    """Grow a tree on `counts` copies of each row.

    Parameters
    ----------
    columns, ranks : ndarray of shape (n_predictors, n_rows)
        From `as_columns` and `rank_columns`.
    y, counts : ndarray of shape (n_rows,)
        Each row's class, 0 or 1, and its number of copies as a float.
    class_weights : (float, float)
        The weight of one copy in each class.
    min_split, min_leaf : int
        The fewest copies in a node that is split, and in a leaf.
    max_depth : int
        Levels below the root.
    min_gain : float
        The least fall in weighted Gini impurity.
    max_features, seed : int
        How many predictors are drawn at each node. With 0 all are tried, and the first wins a tie.
    """
    limits = (min_split, min_leaf, max_depth, max_features)
    return Tree(*_grow(columns, ranks, y, counts, class_weights, limits, min_gain, seed))


@compiled()
def forest_votes(
    columns: np.ndarray,
    ranks: np.ndarray,
    y: np.ndarray,
    counts: np.ndarray,
    seeds: np.ndarray,
    max_features: int,
    new_columns: np.ndarray,
) -> np.ndarray:
    """The summed `Tree.votes` of a full tree for each row of `counts`, in one call from Python."""
    votes = np.zeros(new_columns.shape[1])
    limits = (2, 1, UNLIMITED, max_features)
    for tree in range(len(counts)):
        grown = _grow(columns, ranks, y, counts[tree], (1.0, 1.0), limits, 0.0, seeds[tree])
        predictor, threshold, left, weights = grown
        for row, leaf in enumerate(_descend(new_columns, predictor, threshold, left)):
            votes[row] += weights[leaf, 1] > weights[leaf, 0]
    return votes


@compiled()
def _ranks(columns: np.ndarray, order: np.ndarray) -> np.ndarray:
    ranks = np.zeros(columns.shape, np.uint32)
    for j in range(len(columns)):
        rank = 0
        for place in range(1, columns.shape[1]):
            rank += columns[j, order[j, place]] > columns[j, order[j, place - 1]]
            ranks[j, order[j, place]] = rank
    return ranks


@compiled()
def _grow(
    columns: np.ndarray,
    ranks: np.ndarray,
    y: np.ndarray,
    counts: np.ndarray,
    class_weights: tuple[float, float],
    limits: tuple[int, int, int, int],
    min_gain: float,
    seed: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The arrays of a `Tree`, grown breadth first."""
    min_split, min_leaf, max_depth, max_features = limits
    weight_0, weight_1 = class_weights
    p = len(columns)
    if max_features:
        np.random.seed(seed)  # noqa: NPY002 (Numba's own generator, not NumPy's)

    # The n rows that have a copy, their tallies, and the root's.
    rows = np.zeros(len(y), np.uint32)
    tallies = np.zeros(len(y), np.int64)
    n = root = 0
    for row in range(len(y)):
        rows[n] = row
        tallies[n] = int(counts[row]) * (1 + (y[row] << HALF))
        root += tallies[n]
        n += counts[row] > 0

    tried = np.zeros(p, np.int64)  # The predictors, shuffled as they are drawn.
    top_ranks = np.zeros(p, np.int64)
    for column in range(p):
        top = np.uint32(0)
        for row in range(len(y)):
            top = max(top, ranks[column, row])
        tried[column] = column
        top_ranks[column] = top
    work = np.zeros((WORK_ROWS, len(y) + 1), np.int64)

    max_nodes = 2 * n + 1
    predictor = np.zeros(max_nodes, np.int64)
    threshold = np.zeros(max_nodes)
    left = np.zeros(max_nodes, np.int64)
    weights = np.zeros((max_nodes, 2))
    nodes = [(0, n, 0, root)]  # Each one's first and last place in `rows`, depth and tally.
    node = -1
    while node + 1 < len(nodes):
        node += 1
        start, end, depth, tally = nodes[node]
        size = tally & LOW_HALF
        n_cases = tally >> HALF
        weights[node, 0] = controls = weight_0 * (size - n_cases)
        weights[node, 1] = cases = weight_1 * n_cases
        predictor[node] = left[node] = LEAF
        if cases == 0 or controls == 0 or size < min_split or depth >= max_depth:
            continue

        # Impurity falls by twice the rise in the sum of cases^2 / total over the children.
        # That rise, times the total, is `gap`^2 over the product of the children's totals.
        total = controls + cases
        best = _beyond(min_gain / 2 * total, cases)
        last_left = 0  # The greatest rank that goes left.
        left_tally = 0
        places = range(np.uint64(start), np.uint64(end))
        for draw in range(max_features or p):
            if max_features:
                other = np.random.randint(draw, p)  # noqa: NPY002
                tried[draw], tried[other] = tried[other], tried[draw]
            j = np.uint64(tried[draw])
            # Nothing beats a perfect split, but the draws go on.
            if best > cases * controls:
                continue
            if top_ranks[j] < DENSE_RANKS * (end - start):
                n_cuts = tally_every_rank(ranks, j, top_ranks[j], rows, tallies, places, work) - 1
            else:
                n_cuts = tally_marked_ranks(ranks, j, top_ranks[j], rows, tallies, places, work) - 1
            for cut in range(n_cuts):
                low = work[UP_TO, cut]
                low_size = float(low & LOW_HALF)
                low_cases = float(low >> HALF)
                low_total = weight_0 * low_size + (weight_1 - weight_0) * low_cases
                gap = low_cases * (weight_1 * total) - low_total * cases
                product = low_total * (total - low_total)
                if gap * gap > best * product and min_leaf <= low_size <= size - min_leaf:
                    best = _beyond(gap * gap / product, cases)
                    predictor[node] = j
                    last_left = work[MET, cut]
                    left_tally = low
        if predictor[node] == LEAF:
            continue

        j = np.uint64(predictor[node])
        middle, below, above = _partition(columns, ranks, j, last_left, rows, tallies, places, work)
        threshold[node] = below + CUT * (above - below)
        left[node] = len(nodes)
        nodes.append((start, middle, depth + 1, left_tally))
        nodes.append((middle, end, depth + 1, tally - left_tally))
    kept = slice(len(nodes))
    return predictor[kept].copy(), threshold[kept].copy(), left[kept].copy(), weights[kept].copy()


@compiled(forceinline=True)
def _partition(
    columns: np.ndarray,
    ranks: np.ndarray,
    j: int,
    last_left: int,
    rows: np.ndarray,
    tallies: np.ndarray,
    places: range,
    work: np.ndarray,
) -> tuple[np.int64, float, float]:
    """Put the left child's rows first; give where they end, and the values beside the cut.

    Both sides keep the table's order, in which memory is read fastest.
    """
    middle = np.uint64(places.start)
    n_right = np.uint64(0)
    below = -np.inf
    for place in places:
        # A row is written to both sides and counted on one, which needs no branch.
        row = rows[place]
        tally = tallies[place]
        rows[middle] = work[MET, n_right] = row
        tallies[middle] = work[UP_TO, n_right] = tally
        rank = ranks[j, row]
        middle += np.uint64(rank <= last_left)
        n_right += np.uint64(rank > last_left)
        below = columns[j, row] if rank == last_left else below
    above = np.inf
    for place in range(n_right):
        rows[middle + place] = work[MET, place]
        tallies[middle + place] = work[UP_TO, place]
        above = min(above, columns[j, rows[middle + place]])
    return np.int64(middle), below, above


@compiled(forceinline=True)
def _beyond(gain: float, cases: float) -> float:
    """What a split must exceed to be better than `gain` by more than rounding."""
    return gain + ROUNDING * (gain + cases * cases)


@compiled()
def _descend(
    columns: np.ndarray, predictor: np.ndarray, threshold: np.ndarray, left: np.ndarray
) -> np.ndarray:
    """All rows go down a level at a time, so that none waits for the one before."""
    n_moving = columns.shape[1] if predictor[0] != LEAF else 0
    nodes = np.zeros(columns.shape[1], np.int64)
    moving = np.zeros(n_moving, np.uint32)
    for row in range(n_moving):
        moving[row] = row
    while n_moving:
        kept = 0
        for place in range(n_moving):
            row = moving[place]
            node = np.uint64(nodes[row])
            child = left[node] + (columns[np.uint64(predictor[node]), row] > threshold[node])
            nodes[row] = child
            moving[np.uint64(kept)] = row
            kept += predictor[np.uint64(child)] != LEAF
        n_moving = kept
    return nodes
