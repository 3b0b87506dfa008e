import numpy as np
from sklearn.tree import DecisionTreeClassifier

from clincompare import classifiers as c


def test_rpart_prunes_a_split_that_saves_no_errors():
    X, y = np.repeat([[0], [1]], 50, axis=0), [0] * 50 + [0] * 30 + [1] * 20
    assert np.ptp(DecisionTreeClassifier(ccp_alpha=0.01).fit(X, y).predict_proba(X)[:, 1]) == 0.4
    assert (c.RPart().fit(X, y).predict_proba(X)[:, 1] == 0.2).all()
    assert c.CART(equal_priors=True).fit(X, y).predict([[0], [1]]).tolist() == [0, 1]


def test_cart_drops_splits_within_one_standard_error():
    # Ten values with 100 rows each. The split that isolates the last saves 2 of about 230 errors.
    cases = [20] * 5 + [80] * 4 + [49]
    X = np.repeat(np.arange(10.0), 100)[:, None]
    y = np.concatenate([np.arange(100) < n for n in cases])
    assert not c.RPart(2, 1, cp=0).fit(X, y).predict([[9]])[0]
    assert c.CART().fit(X, y).predict([[0], [9]]).tolist() == [False, True]
