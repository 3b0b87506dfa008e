"""Screening stays inside the training rows, and a screened model needs only its own columns."""

import numpy as np
import pandas as pd
import pytest
from helpers import run, wide_table
from sklearn.feature_selection import SelectKBest

import clincompare as cc
from clincompare.design.screening import Screen
from clincompare.engine.fitting import ALL_ROWS, fit_outcome, seeded


def test_the_screen_keeps_what_select_k_best_does_and_skips_unknown_rows():
    table = wide_table()
    X, y = table.drop(columns="dx").to_numpy(), (table["dx"] == "ill").to_numpy()
    theirs = SelectKBest(k=20).fit(X[:40], y[:40]).get_support(indices=True)
    weights = (np.arange(60) < 40) * 1.0
    np.testing.assert_array_equal(Screen(20).fit(X, y, weights).kept_.places, theirs)


def test_noise_gets_no_skill_from_the_screening():
    study = cc.read_study(wide_table(shift=0, n_columns=2000), "dx", "ill")
    methods = cc.rosters.for_report("wide", "sparse_regression")
    plan = cc.cross_validation(study, 5, 2)
    honest = run(methods, study, plan).intervals("auc")["estimate"].iloc[0]
    chosen_on_all = Screen(20).fit(study.X, study.y).kept_.places
    leaked = run(methods, cc.Study(study.X.iloc[:, chosen_on_all], study.y), plan)
    assert honest < 0.7 and leaked.intervals("auc")["estimate"].iloc[0] > 0.85


@pytest.mark.parametrize("key", ["sparse_regression", "screened_forest"])
@pytest.mark.parametrize("outcome", ["two", "case-control", "three"])
def test_a_narrowed_model_has_the_same_risks_from_fewer_columns(key, outcome, tmp_path):
    table = wide_table()
    is_ill = table["dx"] == "ill"
    table.insert(0, "site", np.where(is_ill ^ (table.index < 5), "a", ["b", "c"] * 30))
    table.loc[:4, "g100"] = np.nan
    options = {"positive": "ill", "prevalence": 0.1 if outcome == "case-control" else None}
    if outcome == "three":
        table["dx"] = table["dx"].mask(table["g9"] > 0.7, "other")
        options = {"classes": ["well", "ill", "other"]}
    study = cc.read_study(table, "dx", **options)
    method = seeded(cc.rosters.for_report("wide")[key], 0, "", ALL_ROWS)
    whole = fit_outcome(method, study.X, study.response, study.groups).predict_proba(study.X)

    cc.fit_final(key, study).save(tmp_path)
    model = cc.Model.load(tmp_path)
    needed = [predictor.name for predictor in model.predictors]
    assert "g300" in needed and len(needed) <= 200 and ("site" in needed or outcome == "three")
    risks = model.predict(table[needed]).drop(columns="flags")
    np.testing.assert_allclose(risks, whole if outcome == "three" else whole[:, 1:], atol=1e-12)
    assert (model.equation() is None) == (key == "screened_forest")


def test_a_wide_model_warns_of_another_batch_and_not_of_chance(recwarn):
    model = cc.fit_final("wide_ridge", cc.read_study(wide_table(), "dx", "ill"))
    new = wide_table(seed=1, n=12).drop(columns="dx")
    flags = model.predict(pd.concat([new, new[:1] + 9]))["flags"]
    assert not [each for each in recwarn if each.category is UserWarning]
    assert flags.iloc[-1].endswith("and 695 more")
    with pytest.warns(UserWarning, match="another batch or platform") as caught:
        model.predict(new + 2)
    assert len(caught) == 1
