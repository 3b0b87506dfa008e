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
from ..data.gaps import MEDIAN
from ..data.study import Study
from ..design.preparation import Encoding, Preparation, prepared
from ..design.risks import raw_scores
from ..engine.fitting import fit_outcome
from ..engine.model_storage import USER_MODULE

TRIAL_ROWS = 150  # Of each class.


@contextmanager
def imported(address: str) -> Iterator[tuple[str, Any]]:
    """Run the file of "FILE.py:NAME", and give the name and its value.

    Outside the block the module is gone, so workers are sent its code and not its name.
    """
    file, _, name = address.rpartition(":")
    if not file or not name.isidentifier():
        raise ValueError(f"Give {option('model')} as FILE.py:NAME, not {quoted(address)}.")
    path = Path(file).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {quoted(file)}.")
    module = ModuleType(USER_MODULE)
    module.__file__ = str(path)
    sys.modules[USER_MODULE] = module
    try:
        _run_in(module, path)
        public_names = [each for each in vars(module) if not each.startswith("_")]
        require_known(f"name in {path.name}", name, public_names)
        yield name, getattr(module, name)
    finally:
        del sys.modules[USER_MODULE]


def _run_in(module: ModuleType, path: Path) -> None:
    try:
        exec(compile(path.read_bytes(), path.name, "exec"), vars(module))
    except Exception as error:
        raise ValueError(f"{path.name} failed: {type(error).__name__}: {error}") from error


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


def with_preparation(
    classifier: Any, parts: Iterable[Any], study: Study, impute: str = MEDIAN
) -> Any:
    """A user's classifier, behind only those steps that neither it nor its `parts` take.

    One that prepares its own columns is left alone. One that can take the study's gaps gets only
    the encoding of categories. Any other gets all of `prepared`.
    """
    if any(isinstance(part, ColumnTransformer | Preparation) for part in parts):
        return classifier
    encoded = Pipeline([("prepare", Encoding()), ("model", classifier)])
    has_gaps = study.X.select_dtypes("number").isna().any(axis=None)
    if has_gaps and _takes_gaps(encoded, study):
        return encoded
    return prepared(classifier, impute)


def _takes_gaps(method: Any, study: Study) -> bool:
    """Found by a trial, since neither a pipeline nor most users' classes declare it."""
    rows = _trial_rows(study)
    X = study.X.take(rows)
    try:
        with warnings.catch_warnings(action="ignore"):
            fitted = fit_outcome(clone(method), X, study.response.take(rows), study.groups[rows])
            has_risks = hasattr(fitted, "predict_proba")
            scores = fitted.predict_proba(X) if has_risks else raw_scores(fitted, X)
    except Exception:  # Whatever it raises, it gets filled gaps; any other fault will show there.
        return False
    return bool(np.isfinite(scores).all())


def _trial_rows(study: Study) -> np.ndarray:
    """Rows of each class, evenly spaced from those with the most gaps to those with the fewest."""
    n_gaps = study.X.isna().sum(axis=1).to_numpy()
    most_gaps_first = np.argsort(-n_gaps, kind="stable")
    strata = study.response.strata()
    chosen = []
    for stratum in np.unique(strata):
        members = most_gaps_first[strata[most_gaps_first] == stratum]
        spacing = len(members) // TRIAL_ROWS + 1
        chosen.append(members[::spacing])
    return np.sort(np.concatenate(chosen))
