"""What `clincompare` exports. Loading it takes seconds, so that is left until the first use."""

from . import classifiers
from .data.cohorts import catalogue, load_study
from .data.reading.table import read_study
from .data.study import Study
from .design.plan import Plan, bootstrap, by_centre, cross_validation, holdout
from .design.preparation import prepared
from .design.regression.formula import formula
from .design.tuning import Tuned
from .engine.comparison import compare
from .engine.model import Model, fit_final, validate
from .engine.results import Results

__all__ = [
    "Study",
    "load_study",
    "read_study",
    "Plan",
    "bootstrap",
    "cross_validation",
    "Tuned",
    "prepared",
    "compare",
    "Results",
    "classifiers",
    "holdout",
    "by_centre",
    "Model",
    "fit_final",
    "validate",
    "catalogue",
    "formula",
]
