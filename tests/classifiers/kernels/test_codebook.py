import numpy as np
import pytest

from clincompare.classifiers.kernels.codebook import lvq3, olvq1


@pytest.mark.parametrize(
    "rule, codebook, labels, shown, expected",
    [
        # Toward a row of its class at 0.3, then away from another at 0.3 / 1.3.
        (olvq1, [0, 10], [0, 1], [(2, 0), (1.9, 1)], [0.3, 10]),
        # Inside the window both move, at 0.03; outside it neither does.
        (lvq3, [0, 10], [0, 1], [(4.5, 1)], [-0.135, 9.835]),
        (lvq3, [0, 10], [0, 1], [(2, 1)], [0, 10]),
        # Two of the row's own class both come nearer, at a tenth of the rate.
        (lvq3, [0, 10], [1, 1], [(2, 1)], [0.006, 9.976]),
    ],
)
def test_lvqs_steps_by_hand(rule, codebook, labels, shown, expected):
    codebook, (x, y) = np.array(codebook, float)[:, None], np.transpose(shown)
    rule(codebook, np.array(labels), x[:, None].copy(), y.astype(int), np.arange(len(x)))
    assert list(codebook[:, 0]) == pytest.approx(expected)
