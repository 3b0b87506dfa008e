"""scikit-learn 1.10 deprecates the C of a logistic regression, which no user of ours chose."""

import warnings

import pytest
from helpers import run, toy_study
from sklearn.linear_model import LogisticRegression

import clincompare as cc
from clincompare.design.rosters import for_report
from clincompare.report.importance import importance

STUDY = toy_study()
PLAN = cc.cross_validation(STUDY, 2)


def warn_in_every_fit(monkeypatch, message):
    fit = LogisticRegression.fit

    def warning_fit(self, X, y, sample_weight=None):
        warnings.warn(message, FutureWarning, stacklevel=1)
        return fit(self, X, y, sample_weight)

    monkeypatch.setattr(LogisticRegression, "fit", warning_fit)


@pytest.mark.parametrize("key", ["ridge_logistic", "elastic_net", "spline_logistic", "svm"])
def test_no_way_of_fitting_shows_the_warning(key, monkeypatch, recwarn):
    warn_in_every_fit(monkeypatch, "'C' was deprecated in version 1.10 and will be removed in 1.14")
    method = for_report(keys=[key])[key]
    results = run({key: method}, STUDY, PLAN)
    cc.fit_final(key, STUDY).predict(STUDY.X)
    importance(method, STUDY, PLAN)
    method.fit(STUDY.X, STUDY.y)
    assert [str(found.message) for found in recwarn if found.category is FutureWarning] == []
    assert "deprecated" not in str(results.fits["warnings"].tolist())
    assert "C" in results.chosen(key) or key == "svm"


def test_another_deprecation_is_still_shown(monkeypatch):
    warn_in_every_fit(monkeypatch, "'tol' was deprecated")
    with pytest.warns(FutureWarning, match="'tol' was deprecated"):
        cc.fit_final("ridge_logistic", STUDY)
