"""The short cuts around scikit-learn's models give what the models themselves give."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

import clincompare as cc
from clincompare.classifiers.boosting import Boosting
from clincompare.classifiers.penalised import RidgeLogistic, Splines, elastic_net


def table(seed, n=200, p=6, odds=lambda X: X[:, 0] - X[:, 1]):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p))
    return X, (rng.random(n) < expit(odds(X))).astype(int)


RIDGE = RidgeLogistic(solver="newton-cholesky")
BOOSTING = Boosting(early_stopping=False, min_samples_leaf=5)


@pytest.mark.parametrize("seed, p", [(0, 6), (1, 6), (2, 150)])
@pytest.mark.parametrize(
    "model, plain, grid",
    [
        (RIDGE, {"tol": 1e-10}, {"C": [10, 0.003, 0.3]}),
        (BOOSTING, {}, {"max_depth": [1, 3], "max_iter": [7, 2]}),
    ],
)
def test_a_grid_of_risks_equals_one_fit_a_candidate(model, plain, grid, seed, p):
    (X, y), candidates = table(seed, p=p), list(ParameterGrid(grid))
    fits = [clone(model).set_params(**plain, **each).fit(X[:100], y[:100]) for each in candidates]
    fast = model.predict_proba_grid(candidates, X[:100], y[:100], X[100:])
    np.testing.assert_allclose(fast, [fit.predict_proba(X[100:]) for fit in fits], atol=1e-6)


@pytest.mark.parametrize(
    "model, grid",
    [
        (RidgeLogistic(class_weight="balanced"), {"C": [0.01, 1]}),
        (RIDGE, {"fit_intercept": [True, False]}),
        (Boosting(early_stopping=False, max_iter=5), {"learning_rate": [0.01, 0.3]}),
    ],
)
def test_any_other_grid_is_left_to_scikit_learn(model, grid):
    X, y = table(0)
    assert model.predict_proba_grid(list(ParameterGrid(grid)), X, y, X) is None
    errors = cc.Tuned(model, grid, log_loss=True, random_state=0).fit(X, y).errors_
    assert np.isfinite(errors).all() and errors[0] != errors[1]


def test_a_grid_on_which_newtons_steps_overshoot_is_left_to_scikit_learn():
    study, grid = cc.load_study("glaucoma"), [{"C": 0.003}, {"C": 1e4}]
    X = ((study.X - study.X.mean()) / study.X.std(ddof=0)).to_numpy()
    samples = (np.random.default_rng(seed).integers(196, size=130) for seed in range(250))
    found = [RIDGE.predict_proba_grid(grid, X[rows], study.y[rows], X) for rows in samples]
    assert 0 < sum(risks is None for risks in found) < 50


def test_the_elastic_net_drops_predictors_and_the_ridge_does_not():
    X, y = table(0, p=30)
    sparse, ridge = (m.set_params(C=0.05).fit(X, y) for m in (elastic_net(0.5), clone(RIDGE)))
    assert (sparse.coef_ == 0).sum() > 20 and sparse.coef_[0, :2].all() and ridge.coef_.all()


def test_splines_bend_only_what_has_many_values_and_go_on_straight():
    x = np.arange(100.0)
    X = np.column_stack([x % 3, np.where(x < 80, 0, x)])  # Four fifths tie.
    splines = Splines().fit(X)
    assert splines.curved_.tolist() == [False, True] and (np.diff(splines.knots_[:, 0]) > 0).all()
    beyond = splines.transform([[0, 200], [0, 300], [0, 400]])
    np.testing.assert_allclose(np.diff(beyond, 2, axis=0), 0, atol=1e-9)
    np.testing.assert_array_equal(Splines().fit_transform(X[:, :1]), X[:, :1])


def test_splines_and_boosting_learn_a_u_that_no_line_can():
    study = cc.Study(*table(0, n=400, p=3, odds=lambda X: 3 * X[:, 0] ** 2 - 2))
    methods, plan = cc.rosters.for_report("modern"), cc.cross_validation(study, 2)
    auc = cc.compare(methods, study, plan, n_jobs=1, progress=False).summary()["auc"]
    assert auc[["spline_logistic", "gradient_boosting"]].min() > 0.8
    assert auc[["ridge_logistic", "elastic_net"]].max() < 0.6
