import numpy as np
import pytest
from helpers import four_corners, gaussian
from scipy.special import expit

import clincompare as cc
from clincompare import classifiers as c
from clincompare.classifiers.ensembles import _Bags
from clincompare.classifiers.kernels.bfgs import with_ones


def test_the_bags_are_those_of_one_draw_for_all_trees():
    bags, rng = _Bags(*gaussian(n=81), 5, 3), np.random.default_rng(3)
    times = [np.bincount(rows, minlength=81) for rows in rng.integers(81, size=(5, 81))]
    np.testing.assert_array_equal(bags.times, times)
    np.testing.assert_array_equal(bags.seeds, rng.integers(2**31, size=5))


def test_bundling_gains_where_the_boundary_is_oblique():
    X = np.random.default_rng(0).normal(size=(1200, 10))
    y = X.sum(axis=1) > 0

    def accuracy(model):
        model.set_params(n_trees=30, random_state=0).fit(X[:200], y[:200])
        return model.score(X[200:], y[200:])

    bagging = accuracy(c.Bagging())
    assert accuracy(c.Bundling(("lda",))) > bagging + 0.1
    assert accuracy(c.Bundling(("ld",))) > bagging + 0.1


def test_bundling_fits_its_extra_classifier_on_the_rows_left_out():
    X, y = gaussian()
    model = c.Bundling(("lda",), n_trees=3, random_state=0).fit(X, y)
    for lines, counts, tree in zip(model.lines_, model.left_out_counts_, model.trees_, strict=True):
        assert 20 < counts.sum() < 40 and tree.weights[0].sum() == 80
        np.testing.assert_allclose(
            lines["lda"][:-1], c.LDA().fit(X[counts > 0], y[counts > 0]).coef_[0]
        )


def splits(model):
    """How often the trees' roots split on each column, the extra classifiers' included."""
    return np.bincount([tree.predictor[0] for tree in model.trees_], minlength=10)


@pytest.mark.parametrize(
    "key, parts",
    [
        ("bundling_lda", ["lda"]),
        ("bundling_slda", ["slda"]),
        ("bundling_ld", ["ld"]),
        ("bundling_all", ["ld", "slda", "knn5", "knn10"]),
    ],
)
def test_each_bundling_of_the_roster_offers_its_own_classifiers(key, parts):
    X, y = gaussian(n=120)
    model = cc.rosters.adler()[key].set_params(n_trees=1, random_state=0).fit(X, y)
    left_out = model.left_out_counts_[0] > 0
    alone = {
        "lda": c.LDA(),
        "slda": c.StabilisedLDA("ipred"),
        "ld": c.LogisticDiscrimination(),
        "knn5": c.KNN(5),
        "knn10": c.KNN(10),
    }
    (offered,) = model._extra_columns(X)
    for part, column in zip(parts, offered, strict=True):
        risks = alone[part].fit(X[left_out], y[left_out]).predict_proba(X)[:, 1]
        np.testing.assert_allclose(expit(column) if "lda" in part else column, risks, atol=1e-6)


def test_bundlings_trees_use_the_neighbours_where_no_line_helps():
    X, y = four_corners()
    model = cc.rosters.adler()["bundling_all"].set_params(n_trees=20, random_state=0).fit(X, y)
    assert splits(model)[4:6].sum() == 20


def test_a_forest_draws_its_predictors_and_bagging_tries_them_all():
    X, y = gaussian(n=200, p=8, shift=0)
    X[:, 0] += 3 * y
    roster = cc.rosters.adler()
    forest = roster["random_forest"].set_params(random_state=0).fit(X, y)
    bagging = roster["bagging"].set_params(random_state=0).fit(X, y)
    assert splits(bagging)[0] == 200
    assert splits(forest)[0] == pytest.approx(200 * 4 / 8, abs=20)  # log2(8) + 1 of the 8.
    assert len({tree.threshold[0] for tree in bagging.trees_}) > 5  # Each has its own sample.


def test_bundlings_extra_columns_do_not_depend_on_the_trees_beside_them():
    X, y = gaussian()
    few, many = (c.Bundling(("ld", "knn5", "lda"), n, 0).fit(X, y) for n in (27, 60))
    np.testing.assert_array_equal(list(few._extra_columns(X)), list(many._extra_columns(X))[:27])
    last = list(many._extra_columns(X))[-1]
    np.testing.assert_allclose(last[1], with_ones(X) @ many.lines_[-1]["lda"])
