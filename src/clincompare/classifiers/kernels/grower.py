"""The one compiled Gini tree grower, behind RPART, CART, bagging, forests and bundling.

It ranks each column once and takes row counts, so that an ensemble neither sorts nor copies for
each tree. scikit-learn's grower does both, and is several times slower on small tables. A node
tallies its rows by rank, in the columns that it tries and no others.
"""

from typing import NamedTuple

import numpy as np

from ..._kernels import compiled
from .splits import (
    HALF,
    LOW_HALF,
    MET,
    UP_TO,
    rough_gains,
    tally_every_rank,
    tally_marked_ranks,
    tally_two_ranks,
)

LEAF = -1
# Just short of the midpoint, so that rounding never decides the side of a value on it.
CUT = 0.5 - 1e-7
UNLIMITED = 2**31 - 1
DENSE_RANKS = 3  # Below this many ranks a row, it pays to visit every rank.
# A rough sweep of all columns pays below this many ranks a value, while its bins fit the cache.
SWEPT_RANKS, SWEPT_CELLS = 0.35, 2**16
SWEPT_SIZE = 2**15  # What its short tallies can count.
ROUGHLY = 0.999  # Far more than single precision can lose.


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
    """Grow a tree on `counts` copies of each row, with the `ranks` of `rank_columns`.

    Size limits apply to counts, and `min_gain` to the fall in weighted Gini impurity. With
    `max_features` 0 every predictor is tried and the first wins a tie; otherwise that many are
    drawn at each node.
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
    votes, limits = np.zeros(new_columns.shape[1]), (2, 1, UNLIMITED, max_features)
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


@compiled(error_model="numpy")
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
    min_split, min_leaf, max_depth, max_features = limits
    if max_features:
        np.random.seed(seed)  # noqa: NPY002 (Numba's own generator, not NumPy's)
    p, n, (weight_0, weight_1) = len(columns), 0, class_weights
    rows, tallies, root = np.zeros(len(y), np.uint32), np.zeros(len(y), np.int64), 0
    for row in range(len(y)):
        rows[n], tallies[n] = row, int(counts[row]) * (1 + (y[row] << HALF))
        root += tallies[n]
        n += counts[row] > 0
    tried, top_ranks, n_ranks = np.zeros(p, np.int64), np.zeros(p, np.int64), 0
    for column in range(p):
        top = np.uint32(0)
        for row in range(len(y)):
            top = max(top, ranks[column, row])
        tried[column], top_ranks[column] = column, top
        n_ranks = max(n_ranks, top_ranks[column] + 1)
    work, width = np.zeros((6, len(y) + 1), np.int64), p + -p % 16
    sweeps = max_features == 0 and weight_0 == weight_1 and n_ranks * width <= SWEPT_CELLS
    bins, gains = np.zeros((1 + sweeps * n_ranks, width), np.int32), np.zeros(width, np.float32)
    predictor, left = np.zeros(2 * n + 1, np.int64), np.zeros(2 * n + 1, np.int64)
    threshold, weights = np.zeros(2 * n + 1), np.zeros((2 * n + 1, 2))
    nodes = [(0, n, 0, root)]  # Each one's first and last place in `rows`, depth and tally.
    node = -1
    while node + 1 < len(nodes):
        node += 1
        start, end, depth, tally = nodes[node]
        size, n_cases = tally & LOW_HALF, tally >> HALF
        controls, cases = weight_0 * (size - n_cases), weight_1 * n_cases
        weights[node, 0], weights[node, 1] = controls, cases
        predictor[node] = left[node] = LEAF
        if cases == 0 or controls == 0 or size < min_split or depth >= max_depth:
            continue
        # Impurity falls by twice the rise in the sum of cases^2 / total over the children.
        # That rise, times the total, is `gap`^2 over the product of the children's totals.
        total = controls + cases
        best, last_left, left_tally = _beyond(min_gain / 2 * total, cases), n_ranks, 0
        places, rough_best = range(np.uint64(start), np.uint64(end)), 0.0
        # Only the columns that come near the best in the rough sweep are searched exactly.
        if sweeps and size < SWEPT_SIZE and n_ranks <= SWEPT_RANKS * p * (end - start):
            rough_best = rough_gains(ranks, rows, tallies, places, tally, min_leaf, bins, gains)
        for draw in range(max_features or p):
            if max_features:
                other = np.random.randint(draw, p)  # noqa: NPY002
                tried[draw], tried[other] = tried[other], tried[draw]
            j = np.uint64(tried[draw])
            # Nothing beats a perfect split, but the draws go on.
            if best > cases * controls or gains[j] < ROUGHLY * rough_best:
                continue
            if top_ranks[j] <= 1:
                low = tally_two_ranks(ranks, j, rows, tallies, places)
                n_cuts, work[MET, 0], work[UP_TO, 0] = int(0 < low < tally), 0, low
            elif top_ranks[j] < DENSE_RANKS * (end - start):
                n_cuts = tally_every_rank(ranks, j, top_ranks[j], rows, tallies, places, work) - 1
            else:
                n_cuts = tally_marked_ranks(ranks, j, top_ranks[j], rows, tallies, places, work) - 1
            for cut in range(n_cuts):
                low = work[UP_TO, cut]
                low_size, low_cases = float(low & LOW_HALF), float(low >> HALF)
                low_total = weight_0 * low_size + (weight_1 - weight_0) * low_cases
                gap = low_cases * (weight_1 * total) - low_total * cases
                product = low_total * (total - low_total)
                if gap * gap > best * product and min_leaf <= low_size <= size - min_leaf:
                    best = _beyond(gap * gap / product, cases)
                    predictor[node], last_left, left_tally = j, work[MET, cut], low
        if predictor[node] == LEAF:
            continue
        j = np.uint64(predictor[node])
        middle, below, above = _partition(columns, ranks, j, last_left, rows, tallies, places, work)
        threshold[node], left[node] = below + CUT * (above - below), len(nodes)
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
    middle, n_right, below, above = np.uint64(places.start), np.uint64(0), -np.inf, np.inf
    for place in places:
        row, tally = rows[place], tallies[place]
        rows[middle], work[MET, n_right] = row, row
        tallies[middle], work[UP_TO, n_right] = tally, tally
        rank = ranks[j, row]
        middle += np.uint64(rank <= last_left)
        n_right += np.uint64(rank > last_left)
        below = columns[j, row] if rank == last_left else below
    for place in range(n_right):
        rows[middle + place], tallies[middle + place] = work[MET, place], work[UP_TO, place]
        above = min(above, columns[j, rows[middle + place]])
    return np.int64(middle), below, above


@compiled(forceinline=True)
def _beyond(gain: float, cases: float) -> float:
    """What a split must exceed to be better than `gain` by more than rounding."""
    return gain + 1e-12 * (gain + cases * cases)


@compiled()
def _descend(
    columns: np.ndarray, predictor: np.ndarray, threshold: np.ndarray, left: np.ndarray
) -> np.ndarray:
    """All rows go down a level at a time, so that none waits for the one before."""
    n_moving = columns.shape[1] if predictor[0] != LEAF else 0
    nodes, moving = np.zeros(columns.shape[1], np.int64), np.zeros(n_moving, np.uint32)
    for row in range(n_moving):
        moving[row] = row
    while n_moving:
        kept = 0
        for place in range(n_moving):
            row = moving[place]
            node = np.uint64(nodes[row])
            child = left[node] + (columns[np.uint64(predictor[node]), row] > threshold[node])
            nodes[row], moving[np.uint64(kept)] = child, row
            kept += predictor[np.uint64(child)] != LEAF
        n_moving = kept
    return nodes
