"""A fitted built-in method as plain values, which open without scikit-learn's internals.

The attributes of the classes in `KNOWN` are thereby a saved format. `tests/reference/models_v1`
holds one model of each, and a change to an attribute needs a migration here.
"""

from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

from .. import classifiers
from ..classifiers._significance_tree import Node
from ..classifiers.abilities import Abilities, abilities_of
from ..classifiers.base import LinearClassifier
from ..classifiers.boosting import Boosting
from ..classifiers.chaid import Grouping
from ..classifiers.kernels.grower import LEAF, Tree, as_columns
from ..classifiers.penalised import RidgeLogistic, Splines
from ..classifiers.quest import Cut
from ..design.preparation import Preparation, Recipe
from ..design.risks import Calibrated, GivenRisk
from ..design.tuning import Tuned


class NotPortable(Exception):
    """The classifier has a part that is not built in."""


@dataclass
class Line:
    """A logistic model."""

    slopes: np.ndarray
    intercept: float

    abilities = Abilities(holds_patients=False)

    def predict_proba(self, X: Any) -> np.ndarray:
        risk = expit(np.asarray(X, dtype=float) @ self.slopes + self.intercept)
        return np.column_stack([1 - risk, risk])


@dataclass
class Curves:
    """A logistic model on splines."""

    splines: Splines
    line: Line

    abilities = Abilities(holds_patients=False)

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.line.predict_proba(self.splines.transform(X))


@dataclass
class Boosted:
    """Log odds that are a start, plus a step from the leaf of each tree."""

    start: float
    trees: list[Tree]  # Each node's one weight is its step.

    abilities = Abilities(holds_patients=False)

    def predict_proba(self, X: Any) -> np.ndarray:
        columns = as_columns(np.asarray(X, dtype=float))
        risk = expit(self.start + sum(t.weights[t.leaves(columns), 0] for t in self.trees))
        return np.column_stack([1 - risk, risk])


def _stepping_tree(nodes: np.ndarray) -> Tree:
    """A tree of scikit-learn's, renumbered so that a right child follows its left."""
    order, left = [0], []
    for node in order:
        left.append(LEAF if nodes[node]["is_leaf"] else len(order))
        order += [] if nodes[node]["is_leaf"] else [nodes[node]["left"], nodes[node]["right"]]
    nodes = nodes[order]
    predictor = np.where(nodes["is_leaf"], LEAF, nodes["feature_idx"].astype(int))
    return Tree(predictor, nodes["num_threshold"].copy(), np.array(left), nodes["value"][:, None])


def _boosted(fitted: Boosting) -> Boosted:
    """scikit-learn has no public way to these trees."""
    trees = [_stepping_tree(tree.nodes) for (tree,) in fitted._predictors]
    return Boosted(fitted._baseline_prediction.item(), trees)


@dataclass
class Machine:
    """A support vector machine with a radial kernel."""

    vectors: np.ndarray
    weights: np.ndarray
    intercept: float
    gamma: float

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        kernel = np.exp(-self.gamma * cdist(X, self.vectors, "sqeuclidean"))
        return kernel @ self.weights + self.intercept


@dataclass
class Prepared:
    """A fitted `Preparation`, and the model behind it."""

    recipe: Recipe
    model: Any

    def __getattr__(self, method: str) -> Any:
        if method not in ("predict", "predict_proba", "decision_function"):
            raise AttributeError(method)
        inner = getattr(self.model, method)
        return lambda X: inner(self.recipe.apply(X))


_FAMILIES = [getattr(classifiers, name) for name in classifiers.__all__]
_PARTS = [Line, Machine, Prepared, Recipe, Calibrated, GivenRisk, Tree, Node, Cut, Grouping]
_PARTS += [Curves, Splines, Boosted]
_LINES = [LogisticRegression, RidgeLogistic]
_LINES += [kind for kind in _FAMILIES if issubclass(kind, LinearClassifier)]
KNOWN = {kind.__name__: kind for kind in [*_FAMILIES, *_PARTS]}
_WRAPPED: dict[type, str] = {Tuned: "best_estimator_", Calibrated: "estimator_", Prepared: "model"}


def frozen(fitted: Any) -> Any:
    """The same model, of `KNOWN` classes alone."""
    kind = type(fitted)
    if kind is Tuned:
        return frozen(fitted.best_estimator_)
    if kind is Pipeline:
        *steps, last = (step for _, step in fitted.steps)
        kinds = [type(step) for step in steps]
        if kinds == [Preparation, Splines] and type(last) in _LINES:
            return Prepared(steps[0].recipe_, Curves(steps[1], frozen(last)))
        if kinds == [Preparation]:  # It leaves no gaps or categories, which `Boosted` lacks.
            return Prepared(
                steps[0].recipe_, (_boosted if type(last) is Boosting else frozen)(last)
            )
    if kind in _LINES:
        shift = 0.0
        if getattr(fitted, "equal_priors", False):
            shift = np.log(fitted.prevalence_ / (1 - fitted.prevalence_))
        return Line(fitted.coef_[0], float(fitted.intercept_[0] - shift))
    if kind not in KNOWN.values():
        raise NotPortable(kind.__name__)
    fitted = copy(fitted)
    if kind is Calibrated:
        fitted.estimator, fitted.estimator_ = None, frozen(fitted.estimator_)
    if isinstance(svc := getattr(fitted, "machine_", None), SVC):
        gamma = 1 / svc.n_features_in_ if svc.gamma == "auto" else svc.gamma
        fitted.machine_ = Machine(svc.support_vectors_, svc.dual_coef_[0], svc.intercept_[0], gamma)
    return fitted


def holds_patients(fitted: Any) -> bool:
    """Whether any part keeps training rows. One that does not declare it is taken to."""
    kind = type(fitted)
    if kind is Pipeline:
        return any(holds_patients(step) for _, step in fitted.steps)
    if kind in _WRAPPED:
        return holds_patients(getattr(fitted, _WRAPPED[kind]))
    return kind is not LogisticRegression and abilities_of(fitted).holds_patients


def encode(value: Any) -> Any:
    """A frozen model as what JSON can hold. Every dict is a tag and its content."""
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if KNOWN.get(type(value).__name__) is type(value):
        state = value._asdict() if isinstance(value, Tree | Recipe) else vars(value)
        return {"class": type(value).__name__, "state": {k: encode(v) for k, v in state.items()}}
    if isinstance(value, np.ndarray):
        return {"array": value.ravel().tolist(), "dtype": str(value.dtype), "shape": value.shape}
    if type(value) is list:
        return [encode(item) for item in value]
    if isinstance(value, dict):
        return {"dict": encode(list(value.items()))}
    if isinstance(value, tuple | pd.Index):
        return {"tuple" if isinstance(value, tuple) else "index": encode(list(value))}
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
        kind, state = KNOWN[stored["class"]], {k: decode(v) for k, v in stored["state"].items()}
        if issubclass(kind, tuple):
            return kind(**state)
        made = object.__new__(kind)
        vars(made).update(state)
        return made
    ((tag, items),) = stored.items()
    return {"tuple": tuple, "index": pd.Index, "dict": dict}[tag](decode(items))
