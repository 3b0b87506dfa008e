import numpy as np
import pytest

from clincompare.classifiers.discriminant import fisher_line, stabilised_line
from clincompare.classifiers.kernels.bfgs import with_ones
from clincompare.classifiers.kernels.quick_lines import quick_fisher_line, quick_ipred_line


@pytest.mark.parametrize("n", [2, 3, 30, 60, 150])
@pytest.mark.parametrize("odd_columns", [False, True])
def test_bundlings_lines_are_the_plain_ones(n, odd_columns, glaucoma, monkeypatch):
    rows = np.r_[0, 195, np.random.default_rng(n).integers(196, size=n - 2)]
    X, y = np.asarray(glaucoma.X, dtype=float)[rows], np.asarray(glaucoma.y, dtype=int)[rows]
    if odd_columns:  # Constant, redundant, and deciding alone.
        X[:, 0], X[:, 1], X[:, 2] = 4.2, X[:, 3] + X[:, 4], y
    counts = 1.0 + np.arange(n) % 3
    plain = np.append(*fisher_line(X, y, counts)), np.append(*stabilised_line(X, y, "ipred"))
    if n > 3:
        monkeypatch.delattr(np.linalg, "eigh")  # The short cut itself is what is tested.
    for quick, line in zip(
        (quick_fisher_line(X, y, counts), quick_ipred_line(X, y)), plain, strict=True
    ):
        scores = with_ones(X) @ line
        np.testing.assert_allclose(with_ones(X) @ quick, scores, atol=1e-6 * abs(scores).max())
