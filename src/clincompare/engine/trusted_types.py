"""The types that a classifier saved through skops may use without the user's leave.

skops calls whatever it is told to trust, with arguments from the file. So each type is named here,
and is one whose constructor only stores values. skops itself trusts scikit-learn's estimators.
"""

from collections.abc import Collection
from importlib import import_module

from ..design.imputation import Imputation
from ..design.preparation import Encoding, Preparation
from ..design.risks import Guess
from ..design.screening import Screen
from ..design.tuning import Tuned
from .portable import KNOWN

_OURS = [*KNOWN.values(), Encoding, Guess, Imputation, Preparation, Screen, Tuned]
_BY_MODULE = {
    "clincompare.classifiers.grower": "Tree",  # As models of commit 01d4fe3 name it.
    "numpy": "dtype",
    "sklearn._loss.loss": "HalfTweedieLossIdentity",
    "sklearn.calibration": "_CalibratedClassifier _SigmoidCalibration _TemperatureScaling",
    "sklearn.compose._column_transformer": "make_column_selector",
    "sklearn.ensemble._hist_gradient_boosting.predictor": "TreePredictor",
    "sklearn.gaussian_process._gpc": "_BinaryGaussianProcessClassifierLaplace",
    "sklearn.gaussian_process.kernels": (
        "CompoundKernel ConstantKernel DotProduct ExpSineSquared Exponentiation Matern "
        "PairwiseKernel Product RBF RationalQuadratic Sum WhiteKernel"
    ),
    "sklearn.impute._iterative": "IterativeImputer _ImputerTriplet",
    "sklearn.metrics._dist_metrics": (
        "BrayCurtisDistance64 CanberraDistance64 ChebyshevDistance64 DiceDistance64 "
        "EuclideanDistance64 HammingDistance64 JaccardDistance64 MahalanobisDistance64 "
        "ManhattanDistance64 MinkowskiDistance64 SEuclideanDistance64"
    ),
    "sklearn.metrics._scorer": "_CurveScorer _MultimetricScorer _PassthroughScorer _Scorer",
    "sklearn.model_selection._search_successive_halving": (
        "HalvingGridSearchCV HalvingRandomSearchCV"
    ),
    "sklearn.model_selection._split": (
        "GroupKFold GroupShuffleSplit KFold LeaveOneGroupOut LeaveOneOut LeavePGroupsOut LeavePOut "
        "PredefinedSplit RepeatedKFold RepeatedStratifiedKFold ShuffleSplit StratifiedGroupKFold "
        "StratifiedKFold StratifiedShuffleSplit TimeSeriesSplit"
    ),
    "sklearn.multiclass": "_ConstantPredictor",
    "sklearn.neighbors._ball_tree": "BallTree",
    "sklearn.neighbors._kd_tree": "KDTree",
    "sklearn.neural_network._stochastic_optimizers": "AdamOptimizer SGDOptimizer",
    "sklearn.tree._tree": "Tree",
    "sklearn.utils._bunch": "Bunch",
    "sklearn.utils._metadata_requests": "MetadataRequest MethodMetadataRequest",
}


def is_trusted(full_name: str, by_user: Collection[str] = ()) -> bool:
    """Whether a type is listed here, is named by the user, or belongs to a package that is."""
    module, _, name = full_name.rpartition(".")
    if any(kind.__module__ == module and kind.__name__ == name for kind in _OURS):
        return True
    if name in _BY_MODULE.get(module, "").split() or full_name in by_user:
        return True
    package = module.partition(".")[0]
    return package in by_user and _home_of(module, name).partition(".")[0] == package


def _home_of(module: str, name: str) -> str:
    """Where a name is defined: a module also holds whatever it has imported."""
    try:
        return getattr(import_module(module), name).__module__ or ""
    except (ImportError, AttributeError) as error:
        raise ValueError(
            f"The model needs {module}.{name}, which is not found: {error}."
        ) from error
