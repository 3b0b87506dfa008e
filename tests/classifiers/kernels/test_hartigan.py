import numpy as np
import pytest
from helpers import gaussian

from clincompare.classifiers.kernels.hartigan import k_means


@pytest.mark.parametrize("k", [1, 2, 6])
def test_k_means_makes_the_moves_that_lower_the_sum_of_squares_most(k):
    X, plain = gaussian(k, n=40, p=3)[0], np.arange(40) % k

    def squares(row, to):
        cluster = np.where(np.arange(40) == row, to, plain)
        return sum(X[cluster == i].var(axis=0).sum() * (cluster == i).sum() for i in set(cluster))

    found, before = plain.copy(), None
    centres = k_means(X, found, k)
    while not np.array_equal(before, plain):
        before = plain.copy()
        for row in range(40):
            plain[row] = np.argmin([squares(row, to) for to in range(k)])
    assert (found == plain).all()
    np.testing.assert_allclose(centres, [X[plain == i].mean(axis=0) for i in range(k)])
