import numpy as np
import pytest
from helpers import gaussian
from scipy.special import expit

from clincompare.classifiers.kernels.bfgs import train, training_table, unit_sums, with_ones


def plain_loss(w, X, y, n_hidden, decay):
    def unit(z):
        return np.where(abs(z) > 15, z > 0, expit(z))

    last, outgoing = X, w
    if n_hidden:
        hidden = unit(X @ w[: -n_hidden - 1].reshape(n_hidden, -1).T)
        last, outgoing = with_ones(hidden), w[-n_hidden - 1 :]
    output = unit(last @ outgoing)
    slope = (output - y) @ last
    if n_hidden:
        inward = np.outer(output - y, outgoing[:-1]) * hidden * (1 - hidden)
        slope = np.r_[(inward.T @ X).ravel(), slope]
    right = np.maximum(np.where(y, output, 1 - output), 1e-80)
    return decay * w @ w - np.log(right).sum(), slope + 2 * decay * w


def plain_bfgs(w, n_iter, *problem):
    """With the whole inverse Hessian, for too few steps to stall."""
    identity = H = np.eye(len(w))
    value, slope = plain_loss(w, *problem)
    for _ in range(n_iter - 1):
        step = -H @ slope
        while plain_loss(w + step, *problem)[0] > value + 1e-4 * step @ slope:
            step *= 0.2
        w, before = w + step, slope
        value, slope = plain_loss(w, *problem)
        curvature = step @ (slope - before)
        turn = identity - np.outer(step, slope - before) / curvature
        H = turn @ H @ turn.T + np.outer(step, step) / curvature if curvature > 0 else identity
    return w


@pytest.mark.parametrize("n_hidden, decay", [(0, 0.0), (1, 0.1), (3, 0.025), (5, 0.6)])
@pytest.mark.parametrize("n_iter", [1, 2, 15])
def test_the_network_takes_the_steps_of_plain_bfgs(n_hidden, decay, n_iter):
    X, y = gaussian(n=101, p=12, shift=0.3)
    rng = np.random.default_rng(n_hidden)
    X, counts = X * rng.uniform(0.1, 5, 12), rng.integers(1, 4, 101)
    start = rng.uniform(-0.7, 0.7, n_hidden * 14 + 1 if n_hidden else 13)
    copies = with_ones(np.repeat(X, counts, axis=0)), np.repeat(y, counts)
    np.testing.assert_allclose(
        train(training_table(X, y, counts), start, n_hidden, decay, n_iter),
        plain_bfgs(start, n_iter, *copies, n_hidden, decay),
        atol=1e-7,
    )


def test_equal_rows_get_equal_sums():
    rng = np.random.default_rng(0)
    sums = unit_sums(np.tile(rng.normal(size=63), (37, 1)), rng.normal(size=(5, 63)))
    assert (sums == sums[:, :1]).all()
