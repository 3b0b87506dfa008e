"""The compiled short cuts of the networks, the grower and bundling, each against a plain way."""

import subprocess
import sys

import numpy as np
import pytest
from helpers import gaussian
from scipy.special import expit

from clincompare import classifiers as c
from clincompare.classifiers.discriminant import fisher_line, stabilised_line
from clincompare.classifiers.ensembles import _Bags
from clincompare.classifiers.kernels import vectorised as _vectorised
from clincompare.classifiers.kernels.bfgs import train, training_table, unit_sums, with_ones
from clincompare.classifiers.kernels.grower import CUT, LEAF, as_columns, grow, rank_columns
from clincompare.classifiers.kernels.quick_lines import quick_fisher_line, quick_ipred_line
from clincompare.classifiers.kernels.spectral import eigenpairs_above


def test_the_logistic_function_and_the_logarithm_are_exact_to_rounding():
    z = np.linspace(-15, 15, 3001)
    np.testing.assert_allclose([_vectorised.logistic(v) for v in z], expit(z), rtol=2e-15)
    assert [_vectorised.logistic(v) for v in (-np.inf, -15.01, 15.01, 1e300)] == [0, 0, 1, 1]
    x = np.r_[expit(z), np.logspace(-80, 0, 1001)]
    np.testing.assert_allclose([_vectorised.log(v) for v in x], np.log(x), rtol=1e-15)


def plain_loss(w, X, y, n_hidden, decay):
    def unit(z):
        return np.where(abs(z) > 15, z > 0, expit(z))

    last, outgoing = X, w
    if n_hidden:
        hidden = unit(X @ w[: -n_hidden - 1].reshape(n_hidden, -1).T)
        last, outgoing = with_ones(hidden), w[-n_hidden - 1 :]
    output = unit(last @ outgoing)
    slope = (output - y) @ last
    if n_hidden:
        inward = np.outer(output - y, outgoing[:-1]) * hidden * (1 - hidden)
        slope = np.r_[(inward.T @ X).ravel(), slope]
    right = np.maximum(np.where(y, output, 1 - output), 1e-80)
    return decay * w @ w - np.log(right).sum(), slope + 2 * decay * w


def plain_bfgs(w, n_iter, *problem):
    """With the whole inverse Hessian, for too few steps to stall."""
    identity = H = np.eye(len(w))
    value, slope = plain_loss(w, *problem)
    for _ in range(n_iter - 1):
        step = -H @ slope
        while plain_loss(w + step, *problem)[0] > value + 1e-4 * step @ slope:
            step *= 0.2
        w, before = w + step, slope
        value, slope = plain_loss(w, *problem)
        curvature = step @ (slope - before)
        turn = identity - np.outer(step, slope - before) / curvature
        H = turn @ H @ turn.T + np.outer(step, step) / curvature if curvature > 0 else identity
    return w


@pytest.mark.parametrize("n_hidden, decay", [(0, 0.0), (1, 0.1), (3, 0.025), (5, 0.6)])
@pytest.mark.parametrize("n_iter", [1, 2, 15])
def test_the_network_takes_the_steps_of_plain_bfgs(n_hidden, decay, n_iter):
    X, y = gaussian(n=101, p=12, shift=0.3)
    rng = np.random.default_rng(n_hidden)
    X, counts = X * rng.uniform(0.1, 5, 12), rng.integers(1, 4, 101)
    start = rng.uniform(-0.7, 0.7, n_hidden * 14 + 1 if n_hidden else 13)
    copies = with_ones(np.repeat(X, counts, axis=0)), np.repeat(y, counts)
    np.testing.assert_allclose(
        train(training_table(X, y, counts), start, n_hidden, decay, n_iter),
        plain_bfgs(start, n_iter, *copies, n_hidden, decay),
        atol=1e-7,
    )


def test_equal_rows_get_equal_sums():
    rng = np.random.default_rng(0)
    sums = unit_sums(np.tile(rng.normal(size=63), (37, 1)), rng.normal(size=(5, 63)))
    assert (sums == sums[:, :1]).all()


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
        (150, 40, {}),  # Swept roughly first.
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


def test_the_grower_on_counts_too_large_for_its_rough_sweep():
    X, y = gaussian(n=100, p=20, shift=0.3)
    columns = as_columns(X)
    few, many = (grow(columns, rank_columns(columns), y, np.full(100, k)) for k in (1.0, 1000.0))
    np.testing.assert_array_equal(few.threshold, many.threshold)


def test_the_bags_are_those_of_one_draw_for_all_trees():
    bags, rng = _Bags(*gaussian(n=81), 5, 3), np.random.default_rng(3)
    times = [np.bincount(rows, minlength=81) for rows in rng.integers(81, size=(5, 81))]
    np.testing.assert_array_equal(bags.times, times)
    np.testing.assert_array_equal(bags.seeds, rng.integers(2**31, size=5))


@pytest.mark.parametrize(
    "values",
    [[3.0], [0.5, 0.2], np.linspace(0, 9, 62), np.logspace(-6, 6, 30), [0, 0, 2, 2, 2, 5], [0] * 4],
)
@pytest.mark.parametrize("turned", [False, True])
def test_the_large_eigenpairs(values, turned):
    values, p = np.sort(values), len(values)
    Q = np.linalg.qr(np.random.default_rng(0).normal(size=(p, p)))[0] if turned else np.eye(p)
    matrix = Q * values @ Q.T
    found, vectors = eigenpairs_above(matrix, 1.0)
    rounding = 1e-13 * values[-1]
    np.testing.assert_allclose(found, values[-max(1, (values > 1).sum()) :], atol=rounding)
    np.testing.assert_allclose(matrix @ vectors, vectors * found, atol=rounding)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(len(found)), atol=1e-7)


@pytest.mark.parametrize("n", [2, 3, 30, 60, 150])
@pytest.mark.parametrize("odd_columns", [False, True])
def test_bundlings_lines_are_the_plain_ones(n, odd_columns, glaucoma, monkeypatch):
    rows = np.r_[0, 195, np.random.default_rng(n).integers(196, size=n - 2)]
    X, y = np.asarray(glaucoma.X, dtype=float)[rows], np.asarray(glaucoma.y, dtype=int)[rows]
    if odd_columns:  # Constant, redundant, and deciding alone.
        X[:, 0], X[:, 1], X[:, 2] = 4.2, X[:, 3] + X[:, 4], y
    counts = 1.0 + np.arange(n) % 3
    plain = np.append(*fisher_line(X, y, counts)), np.append(*stabilised_line(X, y, "ipred"))
    if n > 3:
        monkeypatch.delattr(np.linalg, "eigh")  # The short cut itself is what is tested.
    for quick, line in zip(
        (quick_fisher_line(X, y, counts), quick_ipred_line(X, y)), plain, strict=True
    ):
        scores = with_ones(X) @ line
        np.testing.assert_allclose(with_ones(X) @ quick, scores, atol=1e-6 * abs(scores).max())


def test_bundlings_extra_columns_do_not_depend_on_the_trees_beside_them():
    X, y = gaussian()
    few, many = (c.Bundling(("ld", "knn5", "lda"), n, 0).fit(X, y) for n in (27, 60))
    np.testing.assert_array_equal(list(few._extra_columns(X)), list(many._extra_columns(X))[:27])
    last = list(many._extra_columns(X))[-1]
    np.testing.assert_allclose(last[1], with_ones(X) @ many.lines_[-1]["lda"])


def test_a_cached_kernel_follows_a_change_in_one_that_it_imports(tmp_path):
    head = "from clincompare._kernels import compiled\n"
    (tmp_path / "outer.py").write_text(f"{head}from inner import f\ng = compiled()(lambda: f())")
    for value in ("1", "22"):
        (tmp_path / "inner.py").write_text(f"{head}f = compiled()(lambda: {value})")
        line = [sys.executable, "-c", "import outer; print(outer.g())"]
        assert subprocess.check_output(line, cwd=tmp_path, text=True).strip() == value
    assert list(tmp_path.rglob("outer*.nbi"))
