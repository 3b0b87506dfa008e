import numpy as np
import pytest
from helpers import gaussian
from scipy.stats import multivariate_normal
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from clincompare import classifiers as c


@pytest.mark.parametrize("constant", [[], [0.1]])
def test_case_15_a_constant_column_changes_nothing(constant):
    X = [[x, *constant] for x in (1, 2, 4, 3, 6, 8, 7, 5, 9, 6)]
    model = c.LDA(equal_priors=True).fit(X, [0] * 3 + [1] * 7)
    assert model.predict_proba([[5, *constant]])[0, 1] == pytest.approx(0.6850501, abs=1e-7)


def test_qda_is_bayes_rule_on_two_normals():
    X, y = gaussian()

    def joint(rows):
        return len(rows) * multivariate_normal(rows.mean(0), np.cov(rows.T)).pdf(X)

    a = joint(X[y == 0])
    b = joint(X[y == 1])
    np.testing.assert_allclose(c.QDA().fit(X, y).predict_proba(X)[:, 1], b / (a + b), atol=1e-10)


def test_qda_says_when_a_class_is_too_small():
    with pytest.raises(ValueError, match="class 1 has 4 for 6"):
        c.QDA().fit(*gaussian(n=40, p=6, prevalence=0.1))


def test_lauters_slda_is_lda_on_the_large_components(glaucoma):
    X, y = glaucoma.X.to_numpy(), glaucoma.y
    n_large = (np.linalg.eigvalsh(np.corrcoef(X.T)) > 1).sum()
    expected = make_pipeline(StandardScaler(), PCA(n_large), c.LDA()).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(c.StabilisedLDA().fit(X, y).predict_proba(X), expected, atol=1e-9)
