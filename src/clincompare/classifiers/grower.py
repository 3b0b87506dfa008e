"""The one compiled Gini tree grower, behind RPART, CART, bagging, forests and bundling.

It sorts each column once and takes row counts, so that an ensemble neither sorts nor copies for
each tree. scikit-learn's grower does both, and is several times slower on small tables.
"""

from typing import NamedTuple

import numpy as np

from .._kernels import compiled

LEAF = -1
# Just short of the midpoint, so that rounding never decides the side of a value on it.
CUT = 0.5 - 1e-7
UNLIMITED = 2**31 - 1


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


def sort_columns(columns: np.ndarray) -> np.ndarray:
    """For each predictor, the rows in order of its values."""
    return np.argsort(columns, axis=1).astype(np.uint32)


def grow(
    columns: np.ndarray,
    order: np.ndarray,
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

    Size limits apply to counts, and `min_gain` to the fall in weighted Gini impurity. With
    `max_features` 0 every predictor is tried and the first wins a tie; otherwise that many are
    drawn at each node.
    """
    limits = (min_split, min_leaf, max_depth, max_features)
    return Tree(*_grow(columns, order, y, counts, class_weights, limits, min_gain, seed))


@compiled(error_model="numpy")
def _grow(
    columns: np.ndarray,
    order: np.ndarray,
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
    p, n = len(columns), int(np.count_nonzero(counts))
    rows = _present_rows(order, counts, n)
    weight, positive = np.empty(len(y)), np.empty(len(y))
    for row in range(len(y)):
        weight[row] = counts[row] * class_weights[y[row]]
        positive[row] = weight[row] * y[row]
    predictor, left = np.full(2 * n, LEAF), np.full(2 * n, LEAF)
    threshold, weights = np.zeros(2 * n), np.zeros((2 * n, 2))
    starts, ends, depths = np.full(2 * n, 0), np.full(2 * n, n), np.full(2 * n, 0)
    tried, goes_left, spare = np.arange(p), np.empty(len(y), np.uint32), np.empty(n, np.uint32)
    node, n_nodes = -1, 1
    while node + 1 < n_nodes:
        node += 1
        start, end, size = starts[node], ends[node], 0.0
        for row in rows[0, start:end]:
            weights[node, y[row]] += weight[row]
            size += counts[row]
        total, cases = weights[node, 0] + weights[node, 1], weights[node, 1]
        if cases == 0 or weights[node, 0] == 0 or size < min_split or depths[node] >= max_depth:
            continue
        # Impurity falls by twice the rise in the sum of cases^2 / total over the children.
        best, last_left = (cases**2 / total + min_gain / 2) * (1 + 1e-12), 0
        for draw in range(max_features or p):
            if max_features:
                other = np.random.randint(draw, p)  # noqa: NPY002
                tried[draw], tried[other] = tried[other], tried[draw]
            j = tried[draw]
            values, ordered = columns[j], rows[j, start:end]
            low_total = low_cases = low_size = 0.0
            for place in range(end - start - 1):
                row = ordered[place]
                low_total += weight[row]
                low_cases += positive[row]
                low_size += counts[row]
                high_total = total - low_total
                purity = low_cases**2 * high_total + (cases - low_cases) ** 2 * low_total
                if (
                    purity > best * low_total * high_total
                    and values[row] < values[ordered[place + 1]]
                    and min_leaf <= low_size <= size - min_leaf
                ):
                    best = purity / (low_total * high_total) * (1 + 1e-12)
                    predictor[node], last_left = j, start + place
        j = predictor[node]
        if j == LEAF:
            continue
        low, high = columns[j, rows[j, last_left]], columns[j, rows[j, last_left + 1]]
        threshold[node], left[node] = low + CUT * (high - low), n_nodes
        for place in range(start, end):
            goes_left[rows[j, place]] = place <= last_left
        for column in range(p):
            _partition(rows[column, start:end], goes_left, spare)
        starts[n_nodes], ends[n_nodes] = start, last_left + 1
        starts[n_nodes + 1], ends[n_nodes + 1] = last_left + 1, end
        depths[n_nodes] = depths[n_nodes + 1] = depths[node] + 1
        n_nodes += 2
    kept = slice(n_nodes)
    return predictor[kept].copy(), threshold[kept].copy(), left[kept].copy(), weights[kept].copy()


@compiled()
def _present_rows(order: np.ndarray, counts: np.ndarray, n: int) -> np.ndarray:
    rows = np.empty((len(order), n + 1), np.uint32)
    for column in range(len(order)):
        filled = 0
        for row in order[column]:
            rows[column, filled] = row
            filled += counts[row] > 0
    return rows


@compiled(inline="always")
def _partition(rows: np.ndarray, goes_left: np.ndarray, spare: np.ndarray) -> None:
    """Put the left child's rows first, keeping both sides in order. It has no branch to miss."""
    n_left = n_right = np.uint64(0)
    for row in rows:
        rows[n_left] = spare[n_right] = row
        n_left += goes_left[row]
        n_right += np.uint32(1) - goes_left[row]
    for place in range(n_right):
        rows[n_left + np.uint64(place)] = spare[place]


@compiled()
def _descend(
    columns: np.ndarray, predictor: np.ndarray, threshold: np.ndarray, left: np.ndarray
) -> np.ndarray:
    nodes = np.zeros(columns.shape[1], np.int64)
    for row in range(len(nodes)):
        node = 0
        while predictor[node] != LEAF:
            node = left[node] + (columns[predictor[node], row] > threshold[node])
        nodes[row] = node
    return nodes
