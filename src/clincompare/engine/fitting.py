"""One unit of work: seed a method, fit it on one resample, and record what happened."""

import hashlib
import warnings
from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from joblib import parallel_config
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from threadpoolctl import ThreadpoolController

from ..classifiers.base import cuts_at_half
from ..design.preparation import Preparation
from ..design.risks import Calibrated
from ..design.tuning import Tuned, fit_with_groups, require_two_classes

ALL_ROWS = -1  # The resample number of the fit on the whole table.


@dataclass
class Fit:
    """What one method gave on one resample, in plain values that JSON can hold."""

    predicted: Sequence[int] = field(default_factory=list)
    score: Sequence[float] | None = None
    probability: Sequence[float] | None = None
    parameters: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    failure: str | None = None

    def packed(self) -> "Fit":
        """The same in a quarter of the memory, to hold until the others are done."""
        score, probability = (v and array("d", v) for v in (self.score, self.probability))
        predicted = array("b", self.predicted)
        return replace(self, predicted=predicted, score=score, probability=probability)


def components(value: Any) -> Iterator[Any]:
    """An estimator and every object among its parameters: steps, grid values and splitters."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from components(item)
    elif hasattr(value, "__dict__") and not isinstance(value, type):
        yield value
        if hasattr(value, "get_params"):
            yield from components(value.get_params(deep=False))


def seeded(estimator: Any, seed: int, key: str, resample: int) -> Any:
    """A clone whose unset `random_state`s follow from the seed, the key and the resample alone."""
    estimator = clone(estimator)
    unset = (part for part in components(estimator) if getattr(part, "random_state", 0) is None)
    for number, part in enumerate(unset):
        digest = hashlib.sha256(f"{seed}/{key}/{resample}/{number}".encode()).digest()
        part.random_state = int.from_bytes(digest[:4]) >> 1
    return estimator


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """Where every fit runs, so that sums come in one order whatever the number of workers."""
    with _thread_pools().limit(limits=1), parallel_config(backend="sequential"):
        yield


def fit_resample(
    estimator: Any,
    X: pd.DataFrame,
    y: np.ndarray,
    groups: np.ndarray,
    train: np.ndarray,
    test: np.ndarray,
) -> Fit:
    """Fit on `train` and predict `test`. An error of the classifier's is a result, not a stop."""
    with one_thread(), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warnings.simplefilter("ignore", ResourceWarning)
        try:
            require_two_classes(y[train])
            fit_with_groups(estimator, X.take(train), y[train], groups[train])
            fit = _predictions(estimator, X.take(test)) if len(test) else Fit()
            fit.parameters = _chosen(estimator)
        except MemoryError:
            raise
        except Exception as error:
            fit = Fit(failure=f"{type(error).__name__}: {error}")
    fit.warnings = list(dict.fromkeys(f"{w.category.__name__}: {w.message}" for w in caught))
    return fit


def _innermost(model: Any, X: Any) -> tuple[Any, Any]:
    """The classifier behind any tuning and preparation, and the rows as it sees them."""
    if type(model) is Tuned:
        return _innermost(model.best_estimator_, X)
    if type(model) is Pipeline and len(model) == 2 and type(model[0]) is Preparation:
        return _innermost(model[1], model[0].transform(X))
    return model, X


def _predictions(model: Any, X: Any) -> Fit:
    n_rows, (model, X), fit = len(X), _innermost(model, X), Fit()
    if hasattr(model, "predict_proba"):
        fit.score = fit.probability = np.asarray(model.predict_proba(X), float)[:, 1].tolist()
    elif hasattr(model, "decision_function"):
        fit.score = np.asarray(model.decision_function(X), float).reshape(n_rows).tolist()
    one_pass = cuts_at_half(model) or type(model) is Calibrated
    predicted = np.array(fit.probability) > 0.5 if one_pass else np.asarray(model.predict(X))
    if predicted.shape != (n_rows,) or not ((predicted == 0) | (predicted == 1)).all():
        raise ValueError("predict must return a 0 or a 1 for each row.")
    if fit.score is not None and np.isnan(fit.score).any():
        raise ValueError("The classifier's scores include NaN.")
    fit.predicted = predicted.astype(int).tolist()
    return fit


def _chosen(model: Any) -> dict[str, Any]:
    while isinstance(model, Pipeline):
        model = model[-1]
    chosen = dict(getattr(model, "best_params_", {}))
    if hasattr(model, "n_hidden_"):
        chosen["n_hidden"] = model.n_hidden_
    plain = {k: v.item() if isinstance(v, np.generic) else v for k, v in chosen.items()}
    return {k: v if isinstance(v, int | float | str | None) else repr(v) for k, v in plain.items()}
