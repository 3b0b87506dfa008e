"""What every estimator promises."""

import ast
import re

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, four_corners, gaussian
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ParameterGrid
from sklearn.utils.estimator_checks import check_estimator

import clincompare as cc
from clincompare import classifiers as c
from clincompare.classifiers.abilities import Abilities, abilities_of

SMALL = {"n_trees": 10, "sizes": (4,), "random_state": 0}


def small(name):
    model = getattr(c, name)()
    return model.set_params(**{key: SMALL[key] for key in SMALL.keys() & model.get_params()})


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "model",
    [*map(small, c.__all__), cc.Tuned(LogisticRegression(), {"C": [1, 10]}, random_state=0)],
    ids=lambda model: type(model).__name__,
)
def test_scikit_learns_checks(model):
    check_estimator(model)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", ["LDA", "QDA", "Logistic", "RPart", "CART", "CHAID", "QUEST"])
def test_units_do_not_matter(name, seed):
    study, rng = cc.load_study("paquid"), np.random.default_rng(seed)
    X, y, train = study.X.to_numpy(), study.y, rng.random(len(study.y)) < 0.8
    other = (X + rng.integers(-50, 50, 5)) * 10.0 ** rng.uniform(-6, 6, 5)
    model = small(name) if name == "RPart" else small(name).set_params(equal_priors=True)
    plain, rescaled = (clone(model).fit(Z[train], y[train]).predict(Z) for Z in (X, other))
    assert 0 < plain.mean() < 1
    assert (plain == rescaled).all()


@pytest.mark.parametrize(
    "model, grid",
    [
        (c.SVM(), {"gamma": [2.0**-7, 0.25, 4], "C": [0.1, 1, 30, 1000]}),
        (c.SVM(equal_priors=True), {"gamma": [0.01, 0.5], "C": [0.5, 8]}),
        (c.KNN(random_state=0), {"k": [1, 2, 7]}),
        (c.RandomForest(30, equal_priors=True, random_state=0), {"max_features": [1, 4, 9]}),
        (c.FDAMARS(degree=1), {"max_terms": [5, 15, 45]}),
        (c.FDAMARS(degree=2), {"max_terms": [5, 15, 45]}),
        (c.MDA(random_state=0), {"n_subclasses": [2, 4], "n_iter": [3, 10]}),
        (c.DecayMLP(random_state=0), {"n_hidden": [1, 3], "decay": [0.1, 0.4]}),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_grid_scored_at_once_equals_one_fit_a_candidate(model, grid):
    X, y = gaussian(n=300)
    train, candidates = np.random.default_rng(0).integers(100, size=100), list(ParameterGrid(grid))
    fast = clone(model).predict_grid(candidates, X[train], y[train], X[100:])
    fits = (clone(model).set_params(**each).fit(X[train], y[train]) for each in candidates)
    agreement = (np.array(fast) == [fit.predict(X[100:]) for fit in fits]).mean(axis=1)
    # Two SVM solvers stop within a tolerance, so a row on the boundary may go either way.
    assert agreement.min() >= (0.99 if isinstance(model, c.SVM) else 1)


@pytest.mark.parametrize(
    "model", [c.KNN(k=0), c.DecayMLP(n_hidden=-1), c.Bagging(n_trees=0), c.MDA(n_subclasses=1.5)]
)
def test_an_impossible_size_is_refused(model):
    with pytest.raises(ValueError, match="whole number"):
        model.fit(*gaussian())


def test_classifiers_import_nothing_else_from_the_package():
    from_outside = set()
    for file in (ROOT / "src/clincompare/classifiers").glob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom) and (
                node.level > 1 or (node.module or "").startswith("clincompare")
            ):
                from_outside.add(node.module)
    assert from_outside == {"_text"}


@pytest.mark.parametrize("names", [list("abcd"), [0, 1, 2, 3]], ids=["text", "numbers"])
@pytest.mark.parametrize(
    "model",
    [
        *map(small, c.__all__),
        cc.prepared(c.LDA()),
        cc.Tuned(LogisticRegression(), {"C": [1]}),
        cc.prepared(cc.Tuned(c.KNN(), {"k": [1, 3]})),
    ],
    ids=lambda model: type(model).__name__,
)
def test_case_18_columns_in_another_order_are_refused(model, names):
    X, y = gaussian()
    table = pd.DataFrame(X, columns=names)
    assert len(model.fit(table, y).predict(table)) == 80
    with pytest.raises(ValueError, match="their order differs"):
        model.predict(table[names[::-1]])
    with pytest.raises(ValueError, match=f"only one of them has {names[0]!r}"):
        model.predict(table[names[1:]])


def test_a_prepared_model_still_takes_an_array(glaucoma):
    model = cc.prepared(c.LDA()).fit(glaucoma.X, glaucoma.y)
    assert (model.predict(glaucoma.X.to_numpy()) == model.predict(glaucoma.X)).all()


@pytest.mark.parametrize("name", c.__all__)
def test_each_has_references_and_an_example(name):
    text = getattr(c, name).__doc__
    assert (
        re.search(r"References\n\s+-+\n.+\(\d{4}\)", text) and f"{name}(" in text.split(">>>")[-1]
    )


def test_abilities_are_declared_and_not_inherited():
    class Contrary(c.KNN):
        def predict(self, X):
            return 1 - super().predict(X)

    class Quick(LogisticRegression):
        abilities = Abilities(scores_grid=True)

        def predict_grid(self, candidates, X, y, X_test):
            return [np.zeros(len(X_test), int) for _ in candidates]

    X, y = gaussian(shift=5)
    assert cc.Tuned(Contrary(), {"k": [1]}).fit(X, y).errors_[0] > 0.9
    assert cc.Tuned(Quick(), {"C": [1]}).fit(X, y).errors_[0] == pytest.approx(0.4, abs=0.01)
    assert abilities_of(c.KNN()) == Abilities(scores_grid=True, compiled=True)
    assert abilities_of(c.TanhMLP()).takes_groups


@pytest.mark.parametrize("named", [True, False])
def test_a_clean_table_skips_the_checks_and_is_fitted_as_with_them(named):
    X, y = gaussian()
    X = pd.DataFrame(X).add_prefix("x") if named else X
    quick, checked = c.LDA().fit(X, y), c.LDA().fit(X.astype(object), list(y))
    assert vars(quick).keys() == vars(checked).keys()
    for name, value in vars(quick).items():
        np.testing.assert_array_equal(value, getattr(checked, name), strict=True)
    np.testing.assert_array_equal(quick.predict_proba(X), quick.predict_proba(X.astype(object)))
    assert not hasattr(quick.fit(np.asarray(X), y), "feature_names_in_")


def test_labels_follow_from_the_risks_only_where_the_class_says_so():
    class Cautious(c.LDA):
        def predict(self, X):
            return (self.predict_proba(X)[:, 1] > 0.9).astype(int)

    study = cc.Study(*gaussian())
    methods = {"plain": cc.prepared(c.LDA()), "cautious": cc.prepared(Cautious())}
    rows = cc.compare(methods, study, cc.cross_validation(study), n_jobs=1).predictions
    cuts = rows["method"].map({"plain": 0.5, "cautious": 0.9})
    assert (rows["predicted"] == (rows["probability"] > cuts)).all()
    assert rows["probability"].between(0.5, 0.9).any()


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
