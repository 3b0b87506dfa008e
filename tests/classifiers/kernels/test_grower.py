import numpy as np
import pytest
from helpers import gaussian
from sklearn.tree import DecisionTreeClassifier

from clincompare.classifiers.kernels.grower import CUT, LEAF, as_columns, grow, rank_columns


def plain_tree(X, y, counts, class_weights=(1, 1), min_leaf=1):
    """Each node's predictor and threshold, by sorting its rows in every column."""
    weights = counts[:, None] * np.eye(2)[y] * class_weights
    nodes, found = [np.flatnonzero(counts)], []
    for rows in nodes:
        total = weights[rows].sum(axis=0)
        best, split = total[1] ** 2 / total.sum(), (LEAF, 0.0)
        for j in range(X.shape[1] if total.all() else 0):
            order = rows[X[rows, j].argsort()]
            values, low, sizes = X[order, j], weights[order].cumsum(axis=0), counts[order].cumsum()
            allowed = np.minimum(sizes, sizes[-1] - sizes)[:-1] >= min_leaf
            cuts = np.flatnonzero((np.diff(values) > 0) & allowed)
            purity = sum(s[:, 1] ** 2 / s.sum(axis=1) for s in (low[cuts], total - low[cuts]))
            if len(cuts) and purity.max() > best * (1 + 1e-12):
                best = purity.max()
                cut = cuts[np.argmax(purity * (1 + 1e-12) >= best)]
                split = (j, values[cut] + CUT * (values[cut + 1] - values[cut]))
        found.append(split)
        if split[0] != LEAF:
            low = X[rows, split[0]] <= split[1]
            nodes += [rows[low], rows[~low]]
    return np.array(found), nodes


@pytest.mark.parametrize(
    "n, p, options",
    [
        (150, 40, {}),
        (150, 17, {"min_leaf": 7}),
        (300, 6, {"class_weights": (0.3, 1.1)}),
        (9000, 5, {"min_leaf": 20}),  # Ranks in blocks of several words.
    ],
)
def test_the_grower_against_sorting_at_every_node(n, p, options):
    X, y = gaussian(n=n, p=p, shift=0.4)
    # Two values, a few, one, and a column that ties with the first.
    X[:, 1], X[:, 2], X[:, 3], X[:, 4] = X[:, 1] > 0, X[:, 2].round(), 7, -X[:, 0]
    counts, columns = np.random.default_rng(n).poisson(1, n).astype(float), as_columns(X)
    tree = grow(columns, rank_columns(columns), y, counts, **options)
    splits, nodes = plain_tree(X, y, counts, **options)
    np.testing.assert_array_equal(np.c_[tree.predictor, tree.threshold], splits)
    leaves = tree.leaves(columns)
    assert all((leaves[nodes[k]] == k).all() for k in np.flatnonzero(tree.predictor == LEAF))


def test_large_counts_give_the_tree_of_small_ones():
    X, y = gaussian(n=100, p=20, shift=0.3)
    columns = as_columns(X)
    few, many = (grow(columns, rank_columns(columns), y, np.full(100, k)) for k in (1.0, 1000.0))
    np.testing.assert_array_equal(few.threshold, many.threshold)


@pytest.mark.parametrize("seed", range(10))
def test_the_grower_on_counts_equals_scikit_learn_on_copies(seed):
    X, y = gaussian(seed, n=400)
    X = X.astype(np.float32).astype(float)  # scikit-learn works in single precision.
    rows = np.random.default_rng(seed).integers(400, size=400)
    columns, counts = as_columns(X), np.bincount(rows, minlength=400).astype(float)
    tree = grow(columns, rank_columns(columns), y, counts, min_leaf=25, max_depth=3)
    weights = tree.weights[tree.leaves(columns)][rows]
    theirs = DecisionTreeClassifier(min_samples_leaf=25, max_depth=3).fit(X[rows], y[rows])
    np.testing.assert_allclose(
        weights[:, 1] / weights.sum(axis=1), theirs.predict_proba(X[rows])[:, 1]
    )
