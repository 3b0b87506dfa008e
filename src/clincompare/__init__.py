"""Compare classifiers on small clinical data: table, Study, Plan, compare, Results."""

import sys
from importlib import import_module
from typing import Any

from . import _aliases, classifiers
from .data.cohorts import load_study
from .data.study import Study
from .data.table import read_study
from .design.plan import Plan, bootstrap, cross_validation
from .design.preparation import prepared
from .design.tuning import Tuned
from .engine.comparison import compare
from .engine.results import Results

__version__ = "0.1.0"
__all__ = [
    "Study", "load_study", "read_study", "Plan", "bootstrap", "cross_validation", "Tuned",
    "prepared", "compare", "Results", "classifiers", "plots", "rosters", "stats",
]  # fmt: skip
sys.meta_path.insert(0, _aliases.Aliases())


def __getattr__(name: str) -> Any:
    # Imported on first use, so that worker processes do not load Matplotlib.
    if name in _aliases.MOVED:
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
