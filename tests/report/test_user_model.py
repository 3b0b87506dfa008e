"""A user's classifier gets the gaps if it can take them."""

import numpy as np
import pandas as pd
import pytest
from helpers import asked

import clincompare as cc
from clincompare.report.entries import entries

MINE = """
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

imputing = make_pipeline(SimpleImputer(add_indicator=True), LogisticRegression())
native = HistGradientBoostingClassifier(max_iter=10)
plain = LogisticRegression()
"""


@pytest.mark.parametrize(
    "name, sees_gaps", [("imputing", True), ("native", True), ("plain", False)]
)
def test_gaps_reach_a_classifier_that_takes_them(name, sees_gaps, tmp_path):
    rng = np.random.default_rng(0)
    y = np.arange(300) % 2
    lactate = np.where(rng.random(300) < 0.15 + 0.7 * y, np.nan, rng.integers(1, 4, 300))
    X = pd.DataFrame({"lactate": lactate, "ward": pd.Categorical(rng.choice(["a", "b"], 300))})
    (tmp_path / "mine.py").write_text(MINE)
    study = cc.Study(X, y)
    request = asked(methods="lda", model=f"{tmp_path / 'mine.py'}:{name}")
    method = entries(study, request)[name].method
    results = cc.compare({name: method}, study, cc.cross_validation(study), n_jobs=1)
    assert results.failures.empty
    assert (results.intervals("auc")["estimate"].item() > 0.8) == sees_gaps
    model = cc.fit_final(method, study)
    model.save(tmp_path)
    pd.testing.assert_frame_equal(cc.Model.load(tmp_path).predict(X), model.predict(X))
