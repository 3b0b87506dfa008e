import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from clincompare.classifiers.kernels.smo import solve_dual


@pytest.mark.parametrize("seed, cost", [(0, 0.1), (1, 10), (2, 3000)])
def test_the_dual_solver_reaches_libsvms_optimum(seed, cost):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(150, 3)).round()  # With ties, some of them across the classes.
    signs, kernel = np.sign(X[:, 0] + rng.normal(size=150)), rbf_kernel(X, gamma=0.05)
    low, high, coef = cost * np.minimum(signs, 0), cost * np.maximum(signs, 0), np.zeros(150)
    intercept = solve_dual(kernel, low, high, coef, signs.copy())
    assert abs(coef.sum()) < 1e-6 and (low <= coef).all() and (coef <= high).all()
    plain = SVC(C=cost, gamma=0.05, tol=1e-6).fit(X, signs).decision_function(X)
    np.testing.assert_allclose(kernel @ coef + intercept, plain, atol=0.02)
