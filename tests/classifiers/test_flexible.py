import numpy as np
import pytest
from helpers import gaussian
from scipy.special import expit
from scipy.stats import multivariate_normal
from sklearn.neighbors import KNeighborsClassifier

import clincompare as cc
from clincompare import classifiers as c
from clincompare.classifiers import mixture, neighbours
from clincompare.classifiers.kernels.mars_forward import term_values
from clincompare.classifiers.neighbours import lvq3, olvq1
from clincompare.classifiers.networks import _tanh_loss


def four_corners():
    rng = np.random.default_rng(0)
    corners = rng.integers(2, size=(600, 2))
    return 4 * corners + rng.normal(scale=0.6, size=(600, 2)), corners.sum(axis=1) == 1


@pytest.mark.parametrize(
    "model",
    [
        c.MDA(n_subclasses=2, random_state=0),
        c.FDAMARS(degree=2),
        c.DecayMLP(n_hidden=6, random_state=0),
        c.RBFNetwork(random_state=0),
        c.SVM(),
        c.QDA(),
        cc.rosters.maroco()["mlp"].set_params(random_state=0),
    ],
)
def test_it_learns_what_no_line_can(model):
    X, y = four_corners()
    assert c.LDA().fit(X[:300], y[:300]).score(X[300:], y[300:]) < 0.8
    assert model.fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.9


def test_lvqs_codebook_grows_with_the_predictors():
    # R's rule gives two predictors two vectors, which draw a line. Eight idle ones make it five.
    X, y = four_corners()
    wider = np.column_stack([X, np.random.default_rng(1).normal(scale=0.1, size=(600, 8))])
    few, more = (c.LVQ(random_state=0).fit(Z[:300], y[:300]) for Z in (X, wider))
    assert (len(few.codebook_), len(more.codebook_)) == (2, 5)
    assert few.score(X[300:], y[300:]) < 0.8 < 0.9 < more.score(wider[300:], y[300:])


@pytest.mark.parametrize(
    "rule, codebook, labels, shown, expected",
    [
        # Toward a row of its class at 0.3, then away from another at 0.3 / 1.3.
        (olvq1, [0, 10], [0, 1], [(2, 0), (1.9, 1)], [0.3, 10]),
        # Inside the window both move, at 0.03; outside it neither does.
        (lvq3, [0, 10], [0, 1], [(4.5, 1)], [-0.135, 9.835]),
        (lvq3, [0, 10], [0, 1], [(2, 1)], [0, 10]),
        # Two of the row's own class both come nearer, at a tenth of the rate.
        (lvq3, [0, 10], [1, 1], [(2, 1)], [0.006, 9.976]),
    ],
)
def test_lvqs_steps_by_hand(rule, codebook, labels, shown, expected):
    codebook, (x, y) = np.array(codebook, float)[:, None], np.transpose(shown)
    rule(codebook, np.array(labels), x[:, None].copy(), y.astype(int), np.arange(len(x)))
    assert list(codebook[:, 0]) == pytest.approx(expected)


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


def test_knn_equals_scikit_learn_without_ties():
    X, y = gaussian(n=200)
    ours, theirs = (m.fit(X[:100], y[:100]) for m in (c.KNN(5), KNeighborsClassifier(5)))
    distances = theirs.kneighbors(X[100:], 6)[0]
    clear = X[100:][distances[:, 5] > 1.001 * distances[:, 4]]
    np.testing.assert_allclose(ours.predict_proba(clear), theirs.predict_proba(clear))


def test_every_point_tied_with_the_kth_votes():
    model = c.KNN(k=1).fit([[-1], [1], [1], [5]], [0, 1, 1, 0])
    assert model.predict_proba([[0]])[0, 1] == pytest.approx(2 / 3)


def test_the_compiled_network_reaches_a_minimum_of_the_stated_loss():
    X, y = gaussian(p=2)
    X, y = np.repeat(X, 1 + y, axis=0), np.repeat(y, 1 + y)  # Copies become weights inside.
    model = c.DecayMLP(n_hidden=2, decay=0.3, n_iter=1000, random_state=0).fit(X, y)

    def output(w):
        return expit(expit(np.c_[X, np.ones(len(y))] @ w[:6].reshape(2, 3).T) @ w[6:8] + w[8])

    def loss(w):
        return -np.log(np.where(y, output(w), 1 - output(w))).sum() + 0.3 * w @ w

    w = model.weights_
    np.testing.assert_allclose(model.predict_proba(X)[:, 1], output(w))
    assert all(loss(w + step) > loss(w) for step in np.r_[np.eye(9), -np.eye(9)] * 0.01)


def test_the_tanh_networks_gradient_is_that_of_its_loss():
    (Z, y), w = gaussian(), np.random.default_rng(0).normal(size=3 * 5 + 1)
    slopes = [
        (_tanh_loss(w + h, Z, y)[0] - _tanh_loss(w - h, Z, y)[0]) / 2e-6 for h in 1e-6 * np.eye(16)
    ]
    np.testing.assert_allclose(_tanh_loss(w, Z, y)[1], slopes, atol=1e-7)


@pytest.mark.parametrize("degree", [1, 2])
def test_mars_weights_are_least_squares_on_its_terms(degree):
    X, y = gaussian(n=200)
    model = c.FDAMARS(degree, 21).fit(X, y)
    basis = np.array([term_values(term, X) for term in model.terms_]).T
    np.testing.assert_allclose(model.weights_, np.linalg.lstsq(basis, (y - y.mean()) / y.std())[0])
    assert max(map(len, model.terms_)) == degree


def test_bundling_gains_where_the_boundary_is_oblique():
    X = np.random.default_rng(0).normal(size=(1200, 10))
    y = X.sum(axis=1) > 0
    bagging, *bundling = (
        model.set_params(n_trees=30, random_state=0).fit(X[:200], y[:200]).score(X[200:], y[200:])
        for model in (c.Bagging(), c.Bundling(("lda",)), c.Bundling(("ld",)))
    )
    assert min(bundling) > bagging + 0.1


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
    forest, bagging = (
        cc.rosters.adler()[key].set_params(random_state=0).fit(X, y)
        for key in ("random_forest", "bagging")
    )
    assert splits(bagging)[0] == 200
    assert splits(forest)[0] == pytest.approx(200 * 4 / 8, abs=20)  # log2(8) + 1 of the 8.
    assert len({tree.threshold[0] for tree in bagging.trees_}) > 5  # Each has its own sample.


@pytest.mark.parametrize("key", cc.rosters.maroco())
def test_the_mci_rosters_priors(key):
    X, y = gaussian(n=400, p=6, shift=0.8, prevalence=0.2)
    called = []
    for equal_priors in (False, True):
        model = cc.rosters.maroco(equal_priors)[key]
        model = model.estimator if isinstance(model, cc.Tuned) else model
        model.set_params(**{"random_state": 0} if "random_state" in model.get_params() else {})
        called.append(model.fit(X[:300], y[:300]).predict(X[300:]).mean())
    if key in ("lda", "qda", "cart", "quest"):  # These have equal priors in the paper.
        assert called[0] == called[1] > 0.2
    else:
        assert called[0] < 0.2 < called[1]


def test_the_network_keeps_the_size_that_does_best_on_its_held_out_rows():
    X, y = four_corners()
    assert c.RBFNetwork(sizes=(1, 4, 2), random_state=0).fit(X, y).n_hidden_ == 4


def test_mdas_em_steps_against_plain_gaussians():
    X, y = gaussian(n=150, p=3)
    subclass, positive = mixture._Starts(X, y).best(2, 0)
    membership = np.eye(4)[subclass]
    for n_iter in range(1, 5):
        sizes = membership.sum(axis=0)
        means = membership.T @ X / sizes[:, None]
        shared = sum(
            (m * (X - mean).T) @ (X - mean) for m, mean in zip(membership.T, means, strict=True)
        )
        joint = np.transpose([multivariate_normal(m, shared / 150).pdf(X) for m in means]) * sizes
        found = c.MDA(2, n_iter, random_state=0).fit(X, y).predict_proba(X)[:, 1]
        np.testing.assert_allclose(found, joint @ positive / joint.sum(axis=1))
        membership = joint * (positive == y[:, None])
        membership /= membership.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("equal_priors", [False, True])
def test_the_svm_on_weighted_distinct_rows_is_libsvm_on_the_copies(equal_priors):
    from sklearn.svm import SVC

    X, y = four_corners()
    rows = np.random.default_rng(0).choice(200, 200, p=(1 + y[:200]) / (200 + y[:200].sum()))
    Z = (X - X[rows].mean(axis=0)) / X[rows].std(axis=0, ddof=1)
    plain = SVC(C=2, gamma=0.5, class_weight="balanced" if equal_priors else None)
    ours = c.SVM(2, 0.5, equal_priors).fit(X[rows], y[rows]).decision_function(X)
    np.testing.assert_allclose(ours, plain.fit(Z[rows], y[rows]).decision_function(Z), atol=0.005)
