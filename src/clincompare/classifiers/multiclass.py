"""scikit-learn's classifiers of any number of classes, and a column of risks for every class."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier

from .abilities import Abilities


class MulticlassLDA(LinearDiscriminantAnalysis):
    """scikit-learn's model, under a name by which it is saved as plain numbers."""

    abilities = Abilities(holds_patients=False)


class MulticlassForest(RandomForestClassifier):
    """scikit-learn's model, under a name by which it is saved as plain numbers."""

    abilities = Abilities(holds_patients=False)


def in_own_columns(risks: Any, trained_on: np.ndarray, n_classes: int) -> np.ndarray:
    """Risks with a column for every class, from those of the classes that were `trained_on`.

    A classifier has no column for a class that it never saw, so the later ones would shift. Such
    a class gets a risk of 0.

    Examples
    --------
    >>> in_own_columns([[0.3, 0.7]], trained_on=[0, 2], n_classes=3)
    array([[0.3, 0. , 0.7]])
    """
    every = np.zeros((len(risks), n_classes))
    every[:, trained_on] = risks
    return every


@dataclass
class EveryClass:
    """A fitted model of several classes, whose risks are always `in_own_columns`."""

    model: Any
    trained_on: np.ndarray
    n_classes: int

    abilities = Abilities(wraps="model")

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each class, of shape (n_rows, n_classes)."""
        return in_own_columns(self.model.predict_proba(X), self.trained_on, self.n_classes)

    def predict(self, X: Any) -> np.ndarray:
        """The model's own choice of class. A saved form has none, and takes the likeliest."""
        if hasattr(self.model, "classes_"):
            return self.model.predict(X)
        return self.predict_proba(X).argmax(axis=1)

    def around(self, model: Any) -> Self:
        """The same, with another form of the model inside."""
        return replace(self, model=model)
