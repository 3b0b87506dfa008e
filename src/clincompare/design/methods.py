"""Each built-in method as one record. Rosters, names and saved models are read from here."""

from collections.abc import Callable
from copy import copy
from typing import Any, NamedTuple

from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline

from .. import classifiers as c
from ..classifiers._significance_tree import Node
from ..classifiers.boosting import Boosting
from ..classifiers.chaid import Grouping
from ..classifiers.cox import Hazard, with_plain_baseline
from ..classifiers.ensembles import RiskForest
from ..classifiers.kernels.grower import Tree
from ..classifiers.multiclass import MulticlassForest, MulticlassLDA
from ..classifiers.penalised import RidgeLogistic, Splines, elastic_net
from ..classifiers.quest import Cut
from ..classifiers.saved_forms import (
    Averaged,
    Boosted,
    Machine,
    as_averaged,
    as_boosted,
    as_line,
    with_plain_machine,
)
from .screening import Screen
from .tuning import Tuned


class Saved(NamedTuple):
    """How a fitted classifier is saved: attribute by attribute, under the name of its class.

    Attributes
    ----------
    kind : class
        The classifier behind any tuning. A subclass does not count, since it may predict otherwise.
    convert : function
        From the fitted classifier to what is saved in its place. By default that is a copy.
    parts : tuple of class
        Any other classes among what is saved.
    needs_preparation : bool
        Whether the saved form is right only behind `prepared`, which leaves no gaps or categories.
    """

    kind: type
    convert: Callable[[Any], Any] = copy
    parts: tuple[type, ...] = ()
    needs_preparation: bool = False


class Method(NamedTuple):
    """A method that comes with the package.

    What its classifier can do, such as take weights or keep no patient's values, the class itself
    declares in its `abilities`, as a user's own class does.

    Attributes
    ----------
    key : str
        For programs and options.
    label : str
        For tables and figures.
    simplicity : int or None
        The report recommends the lowest among the methods that could be the best: the one that
        takes the least to write down, check and use. With None, only a roster offers the method.
    factory : function
        Makes the unfitted classifier, with its tuning.
    saved : Saved
    in_prose : str
        Its name in a sentence, if that is not the label with a small first letter.
    """

    key: str
    label: str
    simplicity: int | None
    factory: Callable[[], Any]
    saved: Saved
    in_prose: str = ""


def powers_of_two(low: int, high: int, step: int = 1) -> list[float]:
    """From 2 to the power `low`, to 2 to the power `high`."""
    return [2.0**power for power in range(low, high + 1, step)]


def _ridge() -> RidgeLogistic:
    return RidgeLogistic(solver="newton-cholesky", max_iter=1000)


_SAVED_SVM = Saved(c.SVM, with_plain_machine, parts=(Machine,))
_SAVED_COX = Saved(c.Cox, with_plain_baseline, parts=(Hazard,))
_MARS_GRID = {"max_terms": [5, 15, 45, 75, 125]}
_MDA_GRID = {"n_subclasses": list(range(2, 11)), "n_iter": [3, 5, 10, 20]}
_MLP_GRID = {"n_hidden": list(range(1, 7)), "decay": [0.025, 0.05, 0.075, 0.1, 0.2, 0.4, 0.6]}
_SVM_GRID = {"gamma": powers_of_two(-10, 5), "C": powers_of_two(-5, 12)}

# Adler, Peters and Lausen (2008), who tuned in three folds.
ADLER = [
    Method(
        "lda", "LDA", 40, lambda: c.LDA(), Saved(c.LDA, as_line), "linear discriminant analysis"
    ),
    Method(
        "slda",
        "Stabilised LDA",
        60,
        lambda: c.StabilisedLDA(variant="ipred"),
        Saved(c.StabilisedLDA, as_line),
        "stabilised linear discriminant analysis",
    ),
    Method(
        "pda",
        "Penalised DA",
        50,
        lambda: c.PDA(penalty=1.0),
        Saved(c.PDA, as_line),
        "penalised discriminant analysis",
    ),
    Method(
        "fda_mars1",
        "FDA/MARS (degree 1)",
        130,
        lambda: Tuned(c.FDAMARS(degree=1), _MARS_GRID),
        Saved(c.FDAMARS),
        "flexible discriminant analysis with additive regression splines",
    ),
    Method(
        "fda_mars2",
        "FDA/MARS (degree 2)",
        140,
        lambda: Tuned(c.FDAMARS(degree=2), _MARS_GRID),
        Saved(c.FDAMARS),
        "flexible discriminant analysis with interacting regression splines",
    ),
    Method(
        "mda",
        "Mixture DA",
        150,
        lambda: Tuned(c.MDA(), _MDA_GRID),
        Saved(c.MDA),
        "mixture discriminant analysis",
    ),
    Method(
        "logistic",
        "Logistic regression",
        30,
        lambda: c.LogisticDiscrimination(n_iter=100),
        Saved(c.LogisticDiscrimination, as_line),
    ),
    Method(
        "mlp",
        "Multilayer perceptron",
        190,
        lambda: Tuned(c.DecayMLP(), _MLP_GRID),
        Saved(c.DecayMLP),
        "a multilayer perceptron",
    ),
    Method(
        "svm",
        "Support vector machine",
        200,
        lambda: Tuned(c.SVM(), _SVM_GRID),
        _SAVED_SVM,
        "a support vector machine",
    ),
    Method(
        "knn",
        "k nearest neighbours",
        170,
        lambda: Tuned(c.KNN(), {"k": list(range(1, 16, 2))}),
        Saved(c.KNN),
    ),
    Method("lvq", "Learning vector quantisation", 160, lambda: c.LVQ(), Saved(c.LVQ)),
    Method(
        "rpart",
        "Tree (RPART)",
        70,
        lambda: c.RPart(min_split=20, min_leaf=7, cp=0.01),
        Saved(c.RPart, parts=(Tree,)),
        "a classification tree (RPART)",
    ),
    Method(
        "bagging", "Bagging", 210, lambda: c.Bagging(n_trees=200), Saved(c.Bagging, parts=(Tree,))
    ),
    Method(
        "random_forest",
        "Random forest",
        220,
        lambda: c.RandomForest(n_trees=200),
        Saved(c.RandomForest, parts=(Tree,)),
        "a random forest",
    ),
    Method(
        "bundling_lda",
        "Bundling (LDA)",
        240,
        lambda: c.Bundling(("lda",), n_trees=200),
        Saved(c.Bundling, parts=(Tree,)),
    ),
    Method(
        "bundling_slda",
        "Bundling (sLDA)",
        250,
        lambda: c.Bundling(("slda",), n_trees=200),
        Saved(c.Bundling, parts=(Tree,)),
    ),
    Method(
        "bundling_ld",
        "Bundling (LD)",
        260,
        lambda: c.Bundling(("ld",), n_trees=200),
        Saved(c.Bundling, parts=(Tree,)),
    ),
    Method(
        "bundling_all",
        "Bundling (LD, sLDA, 5-NN, 10-NN)",
        270,
        lambda: c.Bundling(("ld", "slda", "knn5", "knn10"), n_trees=200),
        Saved(c.Bundling, parts=(Tree,)),
    ),
]

_MAROCO_SVM_GRID = {"C": powers_of_two(-3, 15, 2), "gamma": powers_of_two(-15, 3, 2)}

# Maroco et al. (2011). Where Adler's method has the same name, the key says whose this is.
MAROCO = [
    Method(
        "lda_maroco", "LDA (Maroco)", None, lambda: c.LDA(equal_priors=True), Saved(c.LDA, as_line)
    ),
    Method(
        "qda",
        "QDA",
        120,
        lambda: c.QDA(equal_priors=True),
        Saved(c.QDA),
        "quadratic discriminant analysis",
    ),
    Method(
        "logistic_maroco",
        "Logistic regression (Maroco)",
        None,
        lambda: c.Logistic(),
        Saved(c.Logistic, as_line),
    ),
    Method(
        "mlp_maroco",
        "Multilayer perceptron (Maroco)",
        None,
        lambda: c.TanhMLP(sizes=(4, 5, 6, 7)),
        Saved(c.TanhMLP),
    ),
    Method(
        "rbf",
        "RBF network",
        180,
        lambda: c.RBFNetwork(sizes=(2, 3, 4, 5, 6, 7, 8)),
        Saved(c.RBFNetwork),
        "a radial basis function network",
    ),
    Method(
        "svm_maroco",
        "Support vector machine (Maroco)",
        None,
        lambda: Tuned(c.SVM(), _MAROCO_SVM_GRID, n_folds=10),
        _SAVED_SVM,
    ),
    Method(
        "cart",
        "CART",
        80,
        lambda: c.CART(min_split=5, min_leaf=1, max_depth=5, equal_priors=True),
        Saved(c.CART, parts=(Tree,)),
        "a classification tree (CART)",
    ),
    Method(
        "chaid",
        "CHAID",
        100,
        lambda: c.CHAID(n_bins=10, min_split=5, min_leaf=1, max_depth=3),
        Saved(c.CHAID, parts=(Node, Grouping)),
        "a classification tree (CHAID)",
    ),
    Method(
        "quest",
        "QUEST",
        90,
        lambda: c.QUEST(min_split=5, min_leaf=1, max_depth=5, equal_priors=True),
        Saved(c.QUEST, parts=(Node, Cut)),
        "a classification tree (QUEST)",
    ),
    Method(
        "random_forest_maroco",
        "Random forest (Maroco)",
        None,
        lambda: Tuned(c.RandomForest(n_trees=500), {"max_features": [2, 3, 4, 5, 6]}, n_folds=5),
        Saved(c.RandomForest, parts=(Tree,)),
    ),
]

_RIDGE_GRID = {"C": [0.003, 0.01, 0.03, 0.1, 0.3, 1, 10]}

# What a reader would try today, all from scikit-learn and tuned on the log loss.
MODERN = [
    Method(
        "ridge_logistic",
        "Ridge logistic regression",
        10,
        lambda: Tuned(_ridge(), _RIDGE_GRID, log_loss=True),
        Saved(RidgeLogistic, as_line),
    ),
    Method(
        "elastic_net",
        "Elastic-net logistic regression",
        20,
        lambda: Tuned(elastic_net(l1_ratio=0.5), {"C": [0.03, 0.1, 0.3, 1, 3]}, log_loss=True),
        Saved(LogisticRegression, as_line),
    ),
    Method(
        "spline_logistic",
        "Logistic regression with splines",
        110,
        lambda: Tuned(
            Pipeline([("splines", Splines()), ("model", _ridge())]), _RIDGE_GRID, log_loss=True
        ),
        Saved(RidgeLogistic, as_line, parts=(Splines,)),
    ),
    Method(
        "gradient_boosting",
        "Gradient boosting",
        230,
        lambda: Tuned(
            Boosting(learning_rate=0.1, min_samples_leaf=10, early_stopping=False),
            {"max_depth": [1, 3], "max_iter": [10, 25, 50, 100]},
            log_loss=True,
        ),
        Saved(Boosting, as_boosted, parts=(Boosted, Tree), needs_preparation=True),
    ),
]

_COX_GRID = {"penalty": [300, 100, 30, 10, 3, 1, 0.1]}  # About the inverses of the ridge's C.

# These model the times, and so need follow-up. The penalty is judged by the risks at the horizon.
COX = [
    Method(
        "ridge_cox",
        "Ridge Cox regression",
        3,
        lambda: Tuned(c.Cox(), _COX_GRID, log_loss=True),
        _SAVED_COX,
    ),
    Method("cox", "Cox regression", 6, lambda: c.Cox(), _SAVED_COX, "Cox regression"),
]

_SAVED_FOREST = Saved(MulticlassForest, as_averaged, (Averaged, Tree), needs_preparation=True)


def _forest() -> MulticlassForest:
    # Leaves of one patient would give risks near 0 and 1, which the log loss punishes.
    return MulticlassForest(n_estimators=200, min_samples_leaf=5)


# For several classes. The last two are for grades alone.
SEVERAL = [
    Method(
        "multinomial_ridge",
        "Multinomial ridge regression",
        15,
        lambda: Tuned(LogisticRegression(max_iter=1000), _RIDGE_GRID, log_loss=True),
        Saved(LogisticRegression, as_line),
    ),
    Method(
        "lda_classes",
        "LDA (several classes)",
        None,
        lambda: MulticlassLDA(),
        Saved(MulticlassLDA, as_line),
    ),
    Method("forest_classes", "Random forest (several classes)", None, _forest, _SAVED_FOREST),
    Method(
        "ridge_proportional_odds",
        "Ridge proportional odds",
        7,
        lambda: Tuned(c.ProportionalOdds(), _COX_GRID, log_loss=True),
        Saved(c.ProportionalOdds),
        "ridge proportional-odds regression",
    ),
    Method(
        "proportional_odds",
        "Proportional odds",
        8,
        lambda: c.ProportionalOdds(),
        Saved(c.ProportionalOdds),
        "proportional-odds regression",
    ),
]

# For wide tables, of any number of classes. A sparse model is the simplest, as it needs few assays.
WIDE = [
    Method(
        "sparse_regression",
        "Sparse regression",
        9,
        lambda: Tuned(
            Pipeline([("screen", Screen()), ("model", elastic_net(l1_ratio=0.9))]),
            {"C": [0.03, 0.1, 0.3, 1]},
            log_loss=True,
        ),
        Saved(LogisticRegression, as_line),
    ),
    Method(
        "wide_ridge",
        "Ridge regression",
        12,
        lambda: Tuned(
            LogisticRegression(max_iter=1000), {"C": [1e-4, 1e-3, 0.01, 0.1, 1]}, log_loss=True
        ),
        Saved(LogisticRegression, as_line),
    ),
    Method(
        "screened_forest",
        "Screened random forest",
        225,
        lambda: Pipeline([("screen", Screen()), ("model", _forest())]),
        _SAVED_FOREST,
        "a screened random forest",
    ),
]

# In neither paper nor the modern roster. A method with a rank can be asked for by its key.
OTHERS = [
    Method(
        "svm_report",
        "Support vector machine (small grid)",
        None,
        lambda: Tuned(c.SVM(), {"C": [0.5, 2, 8], "gamma": powers_of_two(-8, -2, 2)}),
        _SAVED_SVM,
    ),
    Method(
        "risk_forest",
        "Random forest of risks",
        None,
        lambda: RiskForest(n_trees=200),
        Saved(RiskForest, parts=(Tree,)),
    ),
]

METHODS = {
    method.key: method for method in [*ADLER, *MAROCO, *MODERN, *COX, *SEVERAL, *WIDE, *OTHERS]
}
