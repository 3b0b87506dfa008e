import numpy as np
import pandas as pd
import pytest
from helpers import clinic_table, followed_study, run
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from sklearn.linear_model import LogisticRegression

import clincompare as cc
from clincompare.data.gaps import WAYS, way_for
from clincompare.design.imputation import Imputation


def correlated(n=3000, seed=0):
    rng = np.random.default_rng(seed)
    shared = rng.normal(size=(n, 1))
    return pd.DataFrame(shared + 0.6 * rng.normal(size=(n, 4)), columns=[*"abcd"])


def test_one_column_with_gaps_gets_its_regression_even_if_another_causes_them():
    X = correlated()[["a", "b"]]
    X["b"] = X["b"].mask((X["a"] > 0) & (X.index % 2 == 0))
    known = X.dropna()
    slope, intercept = np.polyfit(known["a"], known["b"], 1)
    filled = Imputation("model").fit_transform(X)
    gaps = X["b"].isna()
    np.testing.assert_allclose(filled["b"][gaps], intercept + slope * X["a"][gaps], atol=0.02)
    assert filled[~gaps].equals(known)


def test_scattered_gaps_are_filled_as_well_as_by_scikit_learn_and_better_than_by_the_median():
    X = correlated()
    gaps = np.random.default_rng(1).random(X.shape) < 0.2
    errors = {}
    for name, imputer in [("model", Imputation("model")), ("median", Imputation("median"))]:
        errors[name] = np.abs(imputer.fit_transform(X.mask(gaps)) - X).to_numpy()[gaps].mean()
    theirs = IterativeImputer(max_iter=30).fit_transform(X.mask(gaps))
    assert errors["model"] < 1.01 * np.abs(theirs - X.to_numpy())[gaps].mean()
    assert errors["model"] < 0.7 * errors["median"]


def test_a_category_gets_its_likeliest_level_or_its_commonest():
    X = pd.DataFrame({"cm": np.r_[np.linspace(150, 165, 60), np.linspace(175, 190, 40)]})
    X["sex"] = pd.Categorical(["f"] * 60 + ["m"] * 40)
    new = pd.DataFrame({"cm": [152.0, 188.0], "sex": pd.Categorical([None, None], ["f", "m"])})
    assert Imputation("model").fit(X).transform(new)["sex"].tolist() == ["f", "m"]
    assert Imputation("median").fit(X).transform(new)["sex"].tolist() == ["f", "f"]


@pytest.mark.parametrize("way", WAYS)
def test_a_row_is_filled_alike_whatever_its_outcome_and_its_neighbours(way):
    study = cc.load_study("cholangitis")
    fitted = Imputation(way).fit(study.X, study.y)
    together = fitted.transform(study.X)
    assert not together.isna().any(axis=None)
    assert together.equals(Imputation(way).fit(study.X, 1 - study.y).transform(study.X))
    for row in np.flatnonzero(study.X.isna().any(axis=1))[::25]:
        alone = fitted.transform(study.X.take([row]))
        pd.testing.assert_series_equal(alone.iloc[0], together.iloc[row])


def test_a_filled_value_stays_in_the_training_range():
    X = pd.DataFrame({"a": np.arange(50.0), "b": np.arange(1, 51.0)})
    assert Imputation("model").fit(X).transform(X[:1].assign(a=-99.0, b=np.nan)).at[0, "b"] == 1


def test_an_indicator_needs_five_gaps_that_no_earlier_one_has():
    X = correlated(50)
    X.loc[:9, "a"] = X.loc[:11, "b"] = X.loc[20:23, "c"] = X.loc[:14, "d"] = np.nan
    added = Imputation("median-indicators").fit_transform(X).iloc[:, 4:]
    assert added.sum().to_dict() == {"a is missing": 10, "d is missing": 15}


def test_an_indicator_finds_what_a_gap_tells():
    X = correlated(300)
    y = np.arange(300) % 2
    study = cc.Study(X.assign(a=X["a"].mask((y == 1) & (X.index % 3 > 0))), y)
    methods = {way: cc.prepared(LogisticRegression(), way) for way in ("model", "model-indicators")}
    auc = run(methods, study, cc.cross_validation(study)).summary()["auc"]
    assert auc["model"] < 0.6 < 0.75 < auc["model-indicators"]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("key", ["ridge_logistic", "svm", "gradient_boosting", "ridge_cox"])
def test_the_imputer_is_saved_with_the_model_as_plain_values(way, key, tmp_path):
    study = cc.read_study(clinic_table(), "dx", "ill", drop="patient")
    if key == "ridge_cox":
        study = followed_study()
        study.X.loc[::7, "age"] = np.nan
    (method,) = cc.rosters.for_report(keys=key, impute=way).values()
    model = cc.fit_final(method, study)
    model.save(tmp_path)
    new = study.X.mask(np.random.default_rng(0).random(study.X.shape) < 0.15)
    assert model.is_built_in and model.holds_patients == (key == "svm")
    np.testing.assert_allclose(cc.Model.load(tmp_path).risks(new), model.risks(new), rtol=1e-9)


def test_the_default_follows_the_table_and_an_unknown_way_is_refused():
    X = correlated(5)
    assert (way_for(X), way_for(X.mask(X > 0)), way_for(X, "model")) == ("median", "model", "model")
    with pytest.raises(ValueError, match="Unknown way to impute 'mean'"):
        cc.prepared(LogisticRegression(), "mean")
