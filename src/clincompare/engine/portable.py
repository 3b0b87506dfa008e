"""A fitted built-in method as plain values, which open without scikit-learn's internals.

The attributes of the classes in `KNOWN` are thereby a saved format. `tests/reference/models_v1`
holds one model of each, and a change to an attribute needs a migration here.
"""

from copy import copy
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline

from ..classifiers.abilities import abilities_of
from ..classifiers.multiclass import EveryClass
from ..classifiers.penalised import Splines
from ..classifiers.saved_forms import Curves, HazardLine, Line, PerClass
from ..design.imputation import Filler, Imputation, JointNormal
from ..design.methods import METHODS
from ..design.preparation import Preparation, Prepared, Recipe
from ..design.regression.formula import Design
from ..design.risks import Calibrated, GivenRisk
from ..design.screening import Kept, Screen
from .recalibration import Recalibrated


class NotPortable(Exception):
    """The classifier has a part that is not built in."""


def _known_classes() -> dict[str, type]:
    """By name, the classes that any method may be saved with, and then each method's own."""
    classes: list[type] = [Prepared, Recipe, Calibrated, GivenRisk, Line, Curves]
    classes += [Filler, JointNormal, Design, HazardLine, Recalibrated, EveryClass, PerClass, Kept]
    for method in METHODS.values():
        classes += method.saved.parts
        if method.saved.kind.__module__.startswith("clincompare."):
            classes.append(method.saved.kind)
    return {kind.__name__: kind for kind in classes}


KNOWN = _known_classes()
_HOW_SAVED = {method.saved.kind: method.saved for method in METHODS.values()}


def frozen(fitted: Any, is_prepared: bool = False) -> Any:
    """The same model, of `KNOWN` classes alone; or else it raises `NotPortable`."""
    kind = type(fitted)
    if kind is Pipeline:
        return _frozen_pipeline(fitted)
    if attribute := abilities_of(fitted).wraps:
        return fitted.around(frozen(getattr(fitted, attribute), is_prepared))
    if kind in _HOW_SAVED:
        if _HOW_SAVED[kind].needs_preparation and not is_prepared:
            raise NotPortable(kind.__name__)
        return _HOW_SAVED[kind].convert(fitted)
    if kind in KNOWN.values():
        return copy(fitted)
    raise NotPortable(kind.__name__)


def _frozen_pipeline(pipeline: Pipeline) -> Prepared:
    if type(pipeline[0]) is Imputation:
        return Prepared(pipeline[0].filler_, _frozen_pipeline(pipeline[1:]))
    *steps, classifier = [step for _, step in pipeline.steps]
    kinds = [type(step) for step in steps]
    model = frozen(classifier, is_prepared=True)
    if kinds == [Preparation]:
        return Prepared(steps[0].recipe_, model)
    if kinds == [Preparation, Screen]:
        return Prepared(steps[0].recipe_, Prepared(steps[1].kept_, model))
    if kinds == [Preparation, Splines] and isinstance(model, Line):
        return Prepared(steps[0].recipe_, Curves(steps[1], model))
    raise NotPortable(Pipeline.__name__)


def holds_patients(fitted: Any) -> bool:
    """Whether any part keeps training rows. One that does not declare it is taken to."""
    if type(fitted) is Pipeline:
        return any(holds_patients(step) for _, step in fitted.steps)
    abilities = abilities_of(fitted)
    if abilities.wraps:
        return holds_patients(getattr(fitted, abilities.wraps))
    return abilities.holds_patients and type(fitted) is not LogisticRegression


def encode(value: Any) -> Any:
    """A frozen model as what JSON can hold. Every dict is a tag and its content."""
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if KNOWN.get(type(value).__name__) is type(value):
        attributes = value._asdict() if hasattr(value, "_asdict") else vars(value)
        state = {name: encode(attribute) for name, attribute in attributes.items()}
        return {"class": type(value).__name__, "state": state}
    if isinstance(value, np.ndarray):
        return {"array": value.ravel().tolist(), "dtype": str(value.dtype), "shape": value.shape}
    if type(value) is list:
        return [encode(item) for item in value]
    if isinstance(value, dict):
        return {"dict": encode(list(value.items()))}
    if isinstance(value, tuple):
        return {"tuple": encode(list(value))}
    if isinstance(value, pd.Index):
        return {"index": encode(list(value))}
    raise NotPortable(type(value).__name__)


def decode(stored: Any) -> Any:
    """What `encode` was given. Nothing is imported or called by a name from the file."""
    if isinstance(stored, list):
        return [decode(item) for item in stored]
    if not isinstance(stored, dict):
        return stored
    if "array" in stored:
        return np.array(stored["array"], stored["dtype"]).reshape(stored["shape"])
    if "class" in stored:
        state = {name: decode(attribute) for name, attribute in stored["state"].items()}
        return _instance(KNOWN[stored["class"]], state)
    ((tag, items),) = stored.items()
    container = {"tuple": tuple, "index": pd.Index, "dict": dict}[tag]
    return container(decode(items))


def _instance(kind: type, state: dict[str, Any]) -> Any:
    if issubclass(kind, tuple):
        return kind(**state)
    made: Any = object.__new__(kind)
    vars(made).update(state)
    return made
