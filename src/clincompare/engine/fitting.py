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

from ..classifiers.abilities import abilities_of
from ..classifiers.base import cuts_at_half
from ..classifiers.multiclass import EveryClass
from ..data.classes import Classes, classes_of
from ..data.follow_up import follow_up_of
from ..data.outcome import CaseControl, Outcome
from ..design.preparation import Preparation
from ..design.screening import chosen_markers
from ..design.tuning import Tuned
from ..design.weighted_fit import fit_with_groups, require_two_classes
from .recalibration import Recalibrated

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
    class_risks: Sequence[float] | None = None  # With several classes: all risks, row by row.

    def packed(self) -> "Fit":
        """The same in a quarter of the memory, to hold until the others are done."""
        return replace(
            self,
            predicted=array("b", self.predicted),
            score=self.score and array("d", self.score),
            probability=self.probability and array("d", self.probability),
            class_risks=self.class_risks and array("d", self.class_risks),
        )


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
    n_seeded = 0
    for part in components(estimator):
        if getattr(part, "random_state", 0) is None:
            digest = hashlib.sha256(f"{seed}/{key}/{resample}/{n_seeded}".encode()).digest()
            part.random_state = int.from_bytes(digest[:4]) >> 1
            n_seeded += 1
    return estimator


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """Where every fit runs, so that sums come in one order whatever the number of workers."""
    with _thread_pools().limit(limits=1), parallel_config(backend="sequential"):
        yield


def fit_outcome(estimator: Any, X: pd.DataFrame, outcome: Outcome, groups: np.ndarray) -> Any:
    """Fit an estimator to what the outcome of these rows gives it, and return the fitted model.

    That is the estimator itself, unless its risks have to be corrected for a case-control sample,
    or laid out for several classes.
    """
    y, weights = outcome.for_fit()
    require_two_classes(y, weights)
    fit_with_groups(estimator, X, y, groups, weights, follow_up_of(outcome))
    has_own_risks = hasattr(estimator, "predict_proba") and abilities_of(estimator).learns_risks
    if isinstance(outcome, Classes) and has_own_risks:
        return EveryClass(estimator, np.unique(y), len(outcome.names))
    if isinstance(outcome, CaseControl) and has_own_risks:
        return Recalibrated(estimator, outcome.offset, keeps_certainty=True)
    return estimator


def fit_resample(
    estimator: Any,
    X: pd.DataFrame,
    outcome: Outcome,
    groups: np.ndarray,
    train: np.ndarray,
    test: np.ndarray,
) -> Fit:
    """Fit on `train` and predict `test`. An error of the classifier's is a result, not a stop."""
    with one_thread(), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warnings.simplefilter("ignore", ResourceWarning)
        try:
            model = fit_outcome(estimator, X.take(train), outcome.take(train), groups[train])
            fit = _predictions(model, X.take(test), classes_of(outcome)) if len(test) else Fit()
            fit.parameters = _chosen(estimator)
        except MemoryError:
            raise
        except Exception as error:
            fit = Fit(failure=f"{type(error).__name__}: {error}")
    for warning in caught:
        text = f"{warning.category.__name__}: {warning.message}"
        if text not in fit.warnings:
            fit.warnings.append(text)
    return fit


def _innermost(model: Any, X: Any) -> tuple[Any, Any]:
    """The classifier behind any tuning and preparation, and the rows as it sees them."""
    if type(model) is Tuned:
        return _innermost(model.best_estimator_, X)
    if type(model) is Pipeline and len(model) == 2 and type(model[0]) is Preparation:
        return _innermost(model[1], model[0].transform(X))
    return model, X


def _class_predictions(model: Any, X: Any, n_classes: int) -> Fit:
    predicted = np.asarray(model.predict(X))
    if predicted.shape != (len(X),) or not np.isin(predicted, range(n_classes)).all():
        raise ValueError("predict must return a class's number for each row.")
    fit = Fit(predicted.astype(int).tolist())
    if isinstance(model, EveryClass):
        risks = model.predict_proba(X)
        if not np.allclose(risks.sum(axis=1), 1, atol=1e-4):
            raise ValueError("The classifier's risks of the classes do not add up to 1.")
        fit.class_risks = risks.ravel().tolist()
    return fit


def _predictions(model: Any, X: Any, classes: Classes | None = None) -> Fit:
    if classes:
        return _class_predictions(model, X, len(classes.names))
    n_rows = len(X)
    model, X = _innermost(model, X)
    fit = Fit()
    if hasattr(model, "predict_proba"):
        fit.score = fit.probability = np.asarray(model.predict_proba(X), float)[:, 1].tolist()
    elif hasattr(model, "decision_function"):
        fit.score = np.asarray(model.decision_function(X), float).reshape(n_rows).tolist()
    if cuts_at_half(model):
        predicted = np.array(fit.probability) > 0.5
    else:
        predicted = np.asarray(model.predict(X))
    if predicted.shape != (n_rows,) or not ((predicted == 0) | (predicted == 1)).all():
        raise ValueError("predict must return a 0 or a 1 for each row.")
    if fit.score is not None and np.isnan(fit.score).any():
        raise ValueError("The classifier's scores include NaN.")
    fit.predicted = predicted.astype(int).tolist()
    return fit


def _chosen(model: Any) -> dict[str, Any]:
    """The settings that the fit chose for itself, and the `markers` if it chose among columns."""
    markers = chosen_markers(getattr(model, "best_estimator_", model))
    while isinstance(model, Pipeline):
        model = model[-1]
    chosen = dict(getattr(model, "best_params_", {}))
    if hasattr(model, "n_hidden_"):
        chosen["n_hidden"] = model.n_hidden_
    settings = {name: _for_json(value) for name, value in chosen.items()}
    return settings if markers is None else settings | {"markers": markers}


def _for_json(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    return value if isinstance(value, int | float | str | None) else repr(value)
