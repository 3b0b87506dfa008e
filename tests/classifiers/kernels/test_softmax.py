import numpy as np
import pytest
from scipy.special import softmax

from clincompare.classifiers.kernels.softmax import share_out


@pytest.mark.parametrize("scale", [1, 1000])
def test_the_memberships_are_scipys_softmax_over_the_open_subclasses(scale):
    rng = np.random.default_rng(0)
    scores = scale * rng.normal(size=(30, 5))
    intercepts = rng.normal(size=5)
    open_to = np.array([0, 0, 1, 1, 1]) == rng.integers(2, size=(30, 1))
    membership = np.full((30, 5), 0.2)
    change = share_out(scores, intercepts, open_to, membership)
    plain = softmax(np.where(open_to, scores + intercepts, -np.inf), axis=1)
    np.testing.assert_allclose(membership, plain, atol=1e-15)
    assert change == pytest.approx(abs(plain - 0.2).max())
