import numpy as np
import pytest
from helpers import four_corners
from sklearn.svm import SVC

from clincompare import classifiers as c


@pytest.mark.parametrize("equal_priors", [False, True])
def test_the_svm_on_weighted_distinct_rows_is_libsvm_on_the_copies(equal_priors):
    X, y = four_corners()
    rows = np.random.default_rng(0).choice(200, 200, p=(1 + y[:200]) / (200 + y[:200].sum()))
    Z = (X - X[rows].mean(axis=0)) / X[rows].std(axis=0, ddof=1)
    plain = SVC(C=2, gamma=0.5, class_weight="balanced" if equal_priors else None)
    ours = c.SVM(2, 0.5, equal_priors).fit(X[rows], y[rows]).decision_function(X)
    np.testing.assert_allclose(ours, plain.fit(Z[rows], y[rows]).decision_function(Z), atol=0.005)
