import numpy as np
import pytest
from helpers import four_corners, gaussian
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

from clincompare import classifiers as c
from clincompare.classifiers import neighbours


def test_knn_equals_scikit_learn_without_ties():
    X, y = gaussian(n=200)
    ours, theirs = (m.fit(X[:100], y[:100]) for m in (c.KNN(5), KNeighborsClassifier(5)))
    distances = theirs.kneighbors(X[100:], 6)[0]
    clear = X[100:][distances[:, 5] > 1.001 * distances[:, 4]]
    np.testing.assert_allclose(ours.predict_proba(clear), theirs.predict_proba(clear))


def test_every_point_tied_with_the_kth_votes():
    model = c.KNN(k=1).fit([[-1], [1], [1], [5]], [0, 1, 1, 0])
    assert model.predict_proba([[0]])[0, 1] == pytest.approx(2 / 3)


@pytest.mark.parametrize("fewest", [0, 1])
def test_the_votes_are_those_of_a_full_sort(fewest):
    X, y = gaussian(n=260, p=2)
    X, ks = (2 * X).round(), [1, 4, 9]
    counts = np.random.default_rng(0).integers(fewest, 3, size=200)
    distances = cdist(X[200:], X[:200], "sqeuclidean").repeat(counts, axis=1)
    found = neighbours.neighbour_shares(X[:200], y[:200], counts[None] * 1.0, ks, X[200:])[0]
    for k, shares in zip(ks, found, strict=True):
        voters = distances <= np.sort(distances)[:, [k - 1]]
        np.testing.assert_allclose(shares, voters @ y[:200].repeat(counts) / voters.sum(axis=1))


def test_neighbour_shares_refuses_rows_of_another_width():
    X, y = gaussian()
    with pytest.raises(ValueError, match="3 columns"):
        neighbours.neighbour_shares(X, y, np.ones((1, 80)), [1], X[:, :3])


def test_lvqs_codebook_grows_with_the_predictors():
    # R's rule gives two predictors two vectors, which draw a line. Eight idle ones make it five.
    X, y = four_corners()
    wider = np.column_stack([X, np.random.default_rng(1).normal(scale=0.1, size=(600, 8))])
    few, more = (c.LVQ(random_state=0).fit(Z[:300], y[:300]) for Z in (X, wider))
    assert (len(few.codebook_), len(more.codebook_)) == (2, 5)
    assert few.score(X[300:], y[300:]) < 0.8 < 0.9 < more.score(wider[300:], y[300:])


def test_lvq_runs_both_stages_for_rs_number_of_steps(monkeypatch):
    steps = []

    def stage(name, shift):
        def run(codebook, labels, X, y, shown):
            steps.append((name, len(shown) / len(codebook)))
            codebook += shift

        return run

    monkeypatch.setattr(neighbours, "olvq1", stage("olvq1", 1000))
    monkeypatch.setattr(neighbours, "lvq3", stage("lvq3", 100))
    model = c.LVQ(random_state=0).fit(*gaussian())
    assert steps == [("olvq1", 40), ("lvq3", 100)]
    assert (model.codebook_.round(-2) == 1100).all()


@pytest.mark.parametrize("n", [2, 4, 80])
def test_lvq_starts_from_rows_that_their_five_neighbours_get_right(n):
    X, y = gaussian(n=n)
    right = neighbours._right_by_neighbours(X, y, np.random.default_rng(0))
    nearest_others = cdist(X, X).argsort(axis=1)[:, 1:6]
    assert (right == ((y[nearest_others] == y[:, None]).mean(axis=1) > 0.5)).all()
