import numpy as np
import pytest
from helpers import gaussian
from scipy.stats import multivariate_normal

from clincompare import classifiers as c
from clincompare.classifiers import mixture
from clincompare.classifiers.discriminant import RANK_TOLERANCE


def test_mdas_em_steps_against_plain_gaussians():
    X, y = gaussian(n=150, p=3)
    subclass, positive = mixture._Starts(X, y).best(2, 0)
    membership = np.eye(4)[subclass]
    for n_iter in range(1, 5):
        sizes = membership.sum(axis=0)
        means = membership.T @ X / sizes[:, None]
        shared = np.zeros((3, 3))
        for weights, mean in zip(membership.T, means, strict=True):
            shared += (weights * (X - mean).T) @ (X - mean) / 150
        joint = np.transpose([multivariate_normal(m, shared).pdf(X) for m in means]) * sizes
        found = c.MDA(2, n_iter, random_state=0).fit(X, y).predict_proba(X)[:, 1]
        np.testing.assert_allclose(found, joint @ positive / joint.sum(axis=1))
        membership = joint * (positive == y[:, None])
        membership /= membership.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("largest", [0.9, 1 - RANK_TOLERANCE / 10, 1, 1 + 1e-12])
def test_the_shared_covariances_inverse_is_bounded(largest):
    vectors, values = np.linalg.qr(gaussian(n=4)[0])[0], np.array([0, 0.2, 0.5, largest])
    found = np.linalg.eigvalsh(mixture._within_inverse(vectors * values @ vectors.T))
    np.testing.assert_allclose(found, 1 / np.maximum(1 - values, RANK_TOLERANCE), rtol=1e-5)


def test_mda_copes_with_subclasses_that_have_no_spread():
    X, y = gaussian(p=2)
    X = np.column_stack([X[:, 0] > 0, y])
    assert c.MDA(4, 20, random_state=0).fit(X, y).score(X, y) == 1


def test_one_subclass_is_lda():
    X, y = gaussian(n=200)
    assert (c.MDA(n_subclasses=1).fit(X, y).predict(X) == c.LDA().fit(X, y).predict(X)).all()
