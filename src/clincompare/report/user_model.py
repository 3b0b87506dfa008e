"""A user's own classifier, named as FILE.py:NAME. Reading it runs that file."""

import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline

from .._checks import option, require_known
from .._text import quoted
from ..data.study import Study
from ..design.preparation import Encoding, Preparation, prepared
from ..design.risks import raw_scores
from ..design.tuning import fit_with_groups
from ..engine.model_storage import USER_MODULE

TRIAL_ROWS = 150  # Of each class.


@contextmanager
def imported(address: str) -> Iterator[tuple[str, Any]]:
    """The name and its value. Outside the block the module is gone, so workers get its code."""
    file, _, name = address.rpartition(":")
    if not file or not name.isidentifier():
        raise ValueError(f"Give {option('model')} as FILE.py:NAME, not {quoted(address)}.")
    if not (path := Path(file).expanduser()).is_file():
        raise FileNotFoundError(f"There is no file {quoted(file)}.")
    module = sys.modules[USER_MODULE] = ModuleType(USER_MODULE)
    module.__file__ = str(path)
    try:
        try:
            exec(compile(path.read_bytes(), path.name, "exec"), vars(module))
        except Exception as error:
            raise ValueError(f"{path.name} failed: {type(error).__name__}: {error}") from error
        require_known(f"name in {path.name}", name, [n for n in vars(module) if n[0] != "_"])
        yield name, getattr(module, name)
    finally:
        del sys.modules[USER_MODULE]


def load_classifier(address: str) -> tuple[str, Any]:
    """The name, and the classifier that it is, or that it gives when called without arguments."""
    with imported(address) as (name, found):
        try:
            found = found() if callable(found) else found
        except Exception as error:
            raise ValueError(f"Calling {name}() failed: {type(error).__name__}: {error}") from error
    if not all(hasattr(found, method) for method in ("fit", "predict", "get_params")):
        raise ValueError(
            f"{quoted(name)} is no scikit-learn classifier: it needs fit, predict and get_params."
        )
    return name, found


def with_preparation(mine: Any, parts: Iterable[Any], study: Study) -> Any:
    """A user's classifier, behind only those steps that neither it nor its `parts` take."""
    if any(isinstance(part, ColumnTransformer | Preparation) for part in parts):
        return mine
    encoded = Pipeline([("prepare", Encoding()), ("model", mine)])
    has_gaps = study.X.select_dtypes("number").isna().any(axis=None)
    return encoded if has_gaps and _takes_gaps(encoded, study) else prepared(mine)


def _takes_gaps(method: Any, study: Study) -> bool:
    """Found by a trial, since neither a pipeline nor most users' classes declare it."""
    gaps_first = np.argsort(-study.X.isna().sum(axis=1).to_numpy(), kind="stable")
    chosen = []
    for label in (0, 1):
        of_class = gaps_first[study.y[gaps_first] == label]
        chosen += [*of_class[:: len(of_class) // TRIAL_ROWS + 1]]
    rows = np.sort(chosen)
    X, y, groups = study.X.take(rows), study.y[rows], study.groups[rows]
    try:
        with warnings.catch_warnings(action="ignore"):
            fitted = fit_with_groups(clone(method), X, y, groups)
            has_risks = hasattr(fitted, "predict_proba")
            said = fitted.predict_proba(X) if has_risks else raw_scores(fitted, X)
    except Exception:  # Whatever it raises, it gets filled gaps; any other fault will show there.
        return False
    return bool(np.isfinite(said).all())
