"""What follows from each method's record."""

import numpy as np
import pytest
from helpers import followed_study, toy_study
from sklearn.base import clone

import clincompare as cc
from clincompare.design.methods import METHODS
from clincompare.design.weighted_fit import models_times
from clincompare.engine import portable
from clincompare.engine.fitting import components
from clincompare.engine.trusted_types import is_trusted

STUDY = toy_study(n=60)


def at_its_smallest(method):
    for part in components(method):
        if isinstance(part, cc.Tuned):
            part.param_grid = {name: values[:1] for name, values in part.param_grid.items()}
        if hasattr(part, "n_trees"):
            part.n_trees = 5
    return method


@pytest.mark.parametrize("key", METHODS)
def test_a_record_is_enough_to_fit_save_and_name_a_method(key, tmp_path):
    record = METHODS[key]
    method = at_its_smallest(clone(record.factory()))
    assert record.saved.kind in map(type, components(method))

    study = followed_study() if models_times(method) else STUDY
    model = cc.fit_final(cc.prepared(method), study)
    model.save(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["model.json"]
    expected = model.predict(study.X)["risk"]
    np.testing.assert_allclose(cc.Model.load(tmp_path).predict(study.X)["risk"], expected)
    assert cc.rosters.label(key) == record.label != key


def test_ranks_are_distinct_and_only_a_ranked_method_is_offered_by_its_key():
    ranks = [method.simplicity for method in METHODS.values() if method.simplicity is not None]
    assert len(set(ranks)) == len(ranks) == len(cc.rosters.SIMPLEST_FIRST) - 1
    first = ["ridge_cox", "cox", "ridge_proportional_odds", "proportional_odds"]
    first += ["sparse_regression", "ridge_logistic", "wide_ridge", "multinomial_ridge"]
    assert cc.rosters.SIMPLEST_FIRST[1:10] == (*first, "elastic_net")
    assert list(cc.rosters.for_report(keys="quest,knn")) == ["quest", "knn"]
    with pytest.raises(ValueError, match="Unknown method 'svm_report'"):
        cc.rosters.for_report(keys="svm_report")


def test_a_change_to_one_roster_reaches_no_other():
    cc.rosters.adler()["svm"].param_grid["C"].clear()
    assert len(cc.rosters.adler()["svm"].param_grid["C"]) == 18


def test_every_saved_class_has_a_name_of_its_own_and_is_trusted_inside_a_users_pipeline():
    for record in METHODS.values():
        for kind in record.saved.parts:
            assert portable.KNOWN[kind.__name__] is kind
    for kind in portable.KNOWN.values():
        assert is_trusted(f"{kind.__module__}.{kind.__name__}")
    assert is_trusted("clincompare.classifiers.grower.Tree")  # as released models name it
    assert not is_trusted("clincompare.engine.cache.Cache")


def test_boosting_is_saved_as_plain_trees_only_where_it_will_meet_no_gap():
    method = at_its_smallest(cc.rosters.modern()["gradient_boosting"])
    assert cc.fit_final(cc.prepared(method), STUDY).is_built_in
    assert not cc.fit_final(method, STUDY).is_built_in
