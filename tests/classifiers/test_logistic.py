import numpy as np
import pytest
import statsmodels.api as sm
from helpers import gaussian
from sklearn.exceptions import ConvergenceWarning

from clincompare import classifiers as c


@pytest.mark.parametrize("model", [c.Logistic(), c.LogisticDiscrimination()])
def test_case_14_logistic_regression_has_no_penalty(model):
    model.fit(np.repeat([[0], [1]], 4, axis=0), [0, 0, 0, 1, 0, 1, 1, 1])
    tolerance = 1e-6 if isinstance(model, c.Logistic) else 1e-3  # nnet's stopping rule is looser.
    assert model.coef_[0, 0] == pytest.approx(2.197225, abs=tolerance)


def test_logistic_regression_equals_statsmodels():
    X, y = gaussian()
    expected = sm.Logit(y, sm.add_constant(X)).fit(disp=False).predict()
    np.testing.assert_allclose(c.Logistic().fit(X, y).predict_proba(X)[:, 1], expected, atol=1e-7)


def test_separation_is_warned_of():
    with pytest.warns(ConvergenceWarning, match="perfectly separated"):
        c.Logistic().fit([[0], [1], [2], [3]], [0, 0, 1, 1])


def test_equal_priors_cut_at_the_prevalence():
    X, y = gaussian(prevalence=0.2)
    plain, equal = (c.Logistic(equal_priors=flag).fit(X, y) for flag in (False, True))
    assert (equal.predict(X) == (plain.predict_proba(X)[:, 1] > 0.2)).all()
    assert equal.predict(X).sum() > plain.predict(X).sum()
