import numpy as np
import pandas as pd
import pytest
from helpers import gaussian
from scipy.stats import chi2
from sklearn.datasets import load_iris
from sklearn.tree import DecisionTreeClassifier

from clincompare import classifiers as c
from clincompare.classifiers.chaid import bin_edges, bonferroni_multiplier
from clincompare.classifiers.kernels.grower import as_columns, grow, rank_columns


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


def test_rpart_prunes_a_split_that_saves_no_errors():
    X, y = np.repeat([[0], [1]], 50, axis=0), [0] * 50 + [0] * 30 + [1] * 20
    assert np.ptp(DecisionTreeClassifier(ccp_alpha=0.01).fit(X, y).predict_proba(X)[:, 1]) == 0.4
    assert (c.RPart().fit(X, y).predict_proba(X)[:, 1] == 0.2).all()
    assert c.CART(equal_priors=True).fit(X, y).predict([[0], [1]]).tolist() == [0, 1]


def test_cart_drops_splits_within_one_standard_error():
    # Ten values with 100 rows each. The split that isolates the last saves 2 of about 230 errors.
    cases = [20] * 5 + [80] * 4 + [49]
    X = np.repeat(np.arange(10.0), 100)[:, None]
    y = np.concatenate([np.arange(100) < n for n in cases])
    assert not c.RPart(2, 1, cp=0).fit(X, y).predict([[9]])[0]
    assert c.CART().fit(X, y).predict([[0], [9]]).tolist() == [False, True]


def test_chaid_on_the_titanic():
    counts = {
        ("female", "C"): (11, 102), ("female", "Q"): (23, 37), ("female", "S"): (93, 198),
        ("female", None): (0, 2),
        ("male", "C"): (109, 48), ("male", "Q"): (56, 7), ("male", "S"): (517, 106),
    }  # fmt: skip
    rows = [
        (*key, fate) for key, ns in counts.items() for fate, n in enumerate(ns) for _ in range(n)
    ]
    table = pd.DataFrame(rows, columns=["sex", "port", "survived"])
    model = c.CHAID().fit(table[["sex", "port"]], table["survived"])
    root, (women, men) = model.root_.split, (node.split for node in model.root_.children)
    assert (root.predictor, root.statistic) == (0, pytest.approx(365.887, abs=1e-3))
    assert set(women.conditions) == {"in {C} or missing", "in {Q, S}"}
    assert set(men.conditions) == {"in {C}", "in {Q, S}"}
    assert [women.statistic, men.statistic] == pytest.approx([24.0937, 16.4414], abs=1e-4)
    # Four categories fall into two groups in 7 ways, and three in 3.
    assert men.pvalue == pytest.approx(3 * chi2.sf(men.statistic, 1))
    assert women.pvalue == pytest.approx(7 * chi2.sf(women.statistic, 1))
    assert "port in {Q, S} (573 0, 113 1) -> 0" in model.describe()


def test_chaid_splits_a_number_many_ways():
    x = np.arange(100.0)[:, None]
    model = c.CHAID().fit(x, (x[:, 0] >= 30) & (x[:, 0] < 70))
    assert model.root_.split.conditions == ["<= 29", "> 29 and <= 69", "> 69"]


def test_chaids_bins_and_multipliers():
    assert bin_edges(np.arange(1.0, 21), 10).tolist() == [2, 4, 6, 8, 10, 12, 14, 16, 18]
    assert bonferroni_multiplier(10, 3, ordered=True, floating=False) == 36
    assert bonferroni_multiplier(5, 3, ordered=False, floating=False) == 25  # Stirling's number.
    assert bonferroni_multiplier(4, 2, ordered=True, floating=True) == 5


def test_quest_on_the_irises():
    X, y = load_iris(return_X_y=True, as_frame=True)
    model = c.QUEST(max_depth=2).fit(X, y)
    first, second = model.root_.split, model.root_.children[1].split
    assert (first.predictor, second.predictor) == (2, 3)
    assert [first.threshold, second.threshold] == pytest.approx([2.095778, 1.644211], abs=1e-6)
    assert (model.predict(X) != y).sum() == 6
    assert "petal length (cm) <= 2.095778" in model.describe()


def test_quest_finds_a_difference_in_spread_alone():
    X, y = gaussian(n=300, shift=0)
    X[y == 1, 2] *= 5
    X -= np.array([X[y == label].mean(axis=0) for label in (0, 1)])[y]
    split = c.QUEST().fit(X, y).root_.split
    assert (split.test, split.predictor) == ("Levene's F", 2)
