import numpy as np
from scipy.special import expit

from clincompare.classifiers.kernels import vectorised


def test_the_logistic_function_and_the_logarithm_are_exact_to_rounding():
    z = np.linspace(-15, 15, 3001)
    np.testing.assert_allclose([vectorised.logistic(v) for v in z], expit(z), rtol=2e-15)
    assert [vectorised.logistic(v) for v in (-np.inf, -15.01, 15.01, 1e300)] == [0, 0, 1, 1]
    x = np.r_[expit(z), np.logspace(-80, 0, 1001)]
    np.testing.assert_allclose([vectorised.log(v) for v in x], np.log(x), rtol=1e-15)
