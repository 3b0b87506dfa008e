import numpy as np
import pytest
from helpers import gaussian
from sklearn.datasets import load_iris

from clincompare import classifiers as c


def test_quest_on_the_irises():
    X, y = load_iris(return_X_y=True, as_frame=True)
    model = c.QUEST(max_depth=2).fit(X, y)
    first, second = model.root_.split, model.root_.children[1].split
    assert (first.predictor, second.predictor) == (2, 3)
    assert [first.threshold, second.threshold] == pytest.approx([2.095778, 1.644211], abs=1e-6)
    assert (model.predict(X) != y).sum() == 6
    assert "petal length (cm) <= 2.095778" in model.describe()


def test_quest_finds_a_difference_in_spread_alone():
    X, y = gaussian(n=300, shift=0)
    X[y == 1, 2] *= 5
    X -= np.array([X[y == label].mean(axis=0) for label in (0, 1)])[y]
    split = c.QUEST().fit(X, y).root_.split
    assert (split.test, split.predictor) == ("Levene's F", 2)
