"""The papers' classifiers, as plain scikit-learn estimators that work in any `Pipeline`."""

from .chaid import CHAID
from .cox import Cox as Cox
from .discriminant import LDA, PDA, QDA, StabilisedLDA
from .ensembles import Bagging, Bundling, RandomForest
from .logistic import Logistic, LogisticDiscrimination
from .mars import FDAMARS
from .mixture import MDA
from .neighbours import KNN, LVQ
from .networks import DecayMLP, RBFNetwork, TanhMLP
from .ordinal import ProportionalOdds as ProportionalOdds
from .quest import QUEST
from .svm import SVM
from .trees import CART, RPart

# Those that any two-class table can fit. `Cox` needs follow-up times, and `ProportionalOdds` is
# for grades.
__all__ = [
    "LDA",
    "QDA",
    "PDA",
    "StabilisedLDA",
    "MDA",
    "FDAMARS",
    "Logistic",
    "LogisticDiscrimination",
    "DecayMLP",
    "TanhMLP",
    "RBFNetwork",
    "SVM",
    "KNN",
    "LVQ",
    "RPart",
    "CART",
    "CHAID",
    "QUEST",
    "Bagging",
    "RandomForest",
    "Bundling",
]
