import numpy as np
from helpers import four_corners, gaussian
from scipy.special import expit

from clincompare import classifiers as c
from clincompare.classifiers.networks import _tanh_loss


def test_the_compiled_network_reaches_a_minimum_of_the_stated_loss():
    X, y = gaussian(p=2)
    X, y = np.repeat(X, 1 + y, axis=0), np.repeat(y, 1 + y)  # Copies become weights inside.
    model = c.DecayMLP(n_hidden=2, decay=0.3, n_iter=1000, random_state=0).fit(X, y)

    def output(w):
        return expit(expit(np.c_[X, np.ones(len(y))] @ w[:6].reshape(2, 3).T) @ w[6:8] + w[8])

    def loss(w):
        return -np.log(np.where(y, output(w), 1 - output(w))).sum() + 0.3 * w @ w

    w = model.weights_
    np.testing.assert_allclose(model.predict_proba(X)[:, 1], output(w))
    assert all(loss(w + step) > loss(w) for step in np.r_[np.eye(9), -np.eye(9)] * 0.01)


def test_the_tanh_networks_gradient_is_that_of_its_loss():
    (Z, y), w = gaussian(), np.random.default_rng(0).normal(size=3 * 5 + 1)
    slopes = [
        (_tanh_loss(w + h, Z, y)[0] - _tanh_loss(w - h, Z, y)[0]) / 2e-6 for h in 1e-6 * np.eye(16)
    ]
    np.testing.assert_allclose(_tanh_loss(w, Z, y)[1], slopes, atol=1e-7)


def test_the_network_keeps_the_size_that_does_best_on_its_held_out_rows():
    X, y = four_corners()
    assert c.RBFNetwork(sizes=(1, 4, 2), random_state=0).fit(X, y).n_hidden_ == 4
