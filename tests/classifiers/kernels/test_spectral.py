import numpy as np
import pytest

from clincompare.classifiers.kernels.spectral import eigenpairs_above


@pytest.mark.parametrize(
    "values",
    [[3.0], [0.5, 0.2], np.linspace(0, 9, 62), np.logspace(-6, 6, 30), [0, 0, 2, 2, 2, 5], [0] * 4],
)
@pytest.mark.parametrize("turned", [False, True])
def test_the_large_eigenpairs(values, turned):
    values, p = np.sort(values), len(values)
    Q = np.linalg.qr(np.random.default_rng(0).normal(size=(p, p)))[0] if turned else np.eye(p)
    matrix = Q * values @ Q.T
    found, vectors = eigenpairs_above(matrix, 1.0)
    rounding = 1e-13 * values[-1]
    np.testing.assert_allclose(found, values[-max(1, (values > 1).sum()) :], atol=rounding)
    np.testing.assert_allclose(matrix @ vectors, vectors * found, atol=rounding)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(len(found)), atol=1e-7)
