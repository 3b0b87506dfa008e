"""Proportional odds and the multinomial model, against R and statsmodels."""

import numpy as np
import pandas as pd
import pytest
from helpers import REFERENCE, ROOT
from sklearn.base import clone
from statsmodels.miscmodels.ordinal_model import OrderedModel

import clincompare as cc
from clincompare.classifiers import ProportionalOdds

STAGES = ["I", "II", "III", "IV"]


@pytest.fixture(scope="module")
def liver():
    use = ["age", "sex", "spiders", "bili", "albumin", "protime"]
    file = ROOT / "data/cholangitis_stage.csv"
    return cc.read_study(file, "stage", classes=STAGES, ordered=True, use=use)


def of_r(function):
    return pd.read_csv(REFERENCE / "classes_r.csv").filter(like=function)


def test_proportional_odds_gives_the_risks_of_polr(liver):
    model = cc.fit_final("proportional_odds", liver)
    np.testing.assert_allclose(model.predict(liver.X).filter(like="risk"), of_r("polr"), atol=1e-4)


def test_the_multinomial_ridge_without_its_penalty_gives_the_risks_of_multinom(liver):
    method = clone(cc.rosters.classes()["multinomial_ridge"].estimator).set_params(C=1e12, tol=1e-9)
    risks = cc.fit_final(cc.prepared(method), liver).predict(liver.X).filter(like="risk")
    np.testing.assert_allclose(risks, of_r("multinom"), atol=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_it_equals_statsmodels_in_any_units_and_with_any_number_of_grades(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(200, 3))
    y = np.digitize(X @ [1, -0.5, 0] + rng.logistic(size=200), np.linspace(-1.5, 1.5, seed + 1))
    theirs = OrderedModel(y, X, distr="logit").fit(method="newton", disp=False).predict(X)
    in_other_units = X * [1e4, 1e-3, 1] + [1e6, 0, 5]
    ours = ProportionalOdds().fit(in_other_units, y).predict_proba(in_other_units)
    np.testing.assert_allclose(ours, theirs, atol=1e-5)


def test_with_two_grades_its_penalty_is_that_of_ridge_logistic_regression():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 4)) * [1, 3, 0.2, 1]
    y = (X[:, 0] + rng.logistic(size=80) > 0).astype(int)
    ridge = cc.rosters.modern()["ridge_logistic"].estimator.set_params(C=1 / 5, tol=1e-10).fit(X, y)
    ours = ProportionalOdds(penalty=5).fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(X), ridge.predict_proba(X), atol=1e-5)


def test_separated_grades_and_a_constant_column_still_give_risks():
    X = np.column_stack([np.arange(30), np.full(30, 0.1)])
    risks = ProportionalOdds().fit(X, np.arange(30) // 10).predict_proba(X)
    assert (risks.argmax(axis=1) == np.arange(30) // 10).all() and (risks >= 0).all()
    np.testing.assert_allclose(risks.sum(axis=1), 1)
