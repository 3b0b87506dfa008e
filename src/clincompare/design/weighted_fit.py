"""Fitting any estimator with the patients and the weights of its rows."""

from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from ..classifiers.abilities import abilities_of
from ..classifiers.penalised import penalty_as_c


def fit_with_groups(estimator: Any, X: Any, y: Any, groups: Any, weights: Any = None) -> Any:
    """Fit an estimator or a pipeline, and return it.

    Parameters
    ----------
    estimator, X, y
    groups : ndarray of shape (n_rows,)
        Each row's patient. They go to the classifier if it takes them.
    weights : ndarray of shape (n_rows,), optional
        They go to every step that takes them, and the classifier must.
    """
    prefix, classifier = _steps(estimator)[-1]
    keywords = weights_for(estimator, weights)
    if weights is not None:
        require_takes_weights(classifier)
    if abilities_of(classifier).takes_groups:
        keywords[f"{prefix}groups"] = groups
    with penalty_as_c():
        estimator.fit(X, y, **keywords)
    return estimator


def weights_for(estimator: Any, weights: Any) -> dict[str, Any]:
    """The keywords of `fit` that hand the weights to each step that takes them."""
    keywords = {}
    if weights is not None:
        for prefix, step in _steps(estimator):
            if abilities_of(step).takes_weights:
                keywords[f"{prefix}sample_weight"] = weights
    return keywords


def _steps(estimator: Any, prefix: str = "") -> list[tuple[str, Any]]:
    """The steps of a pipeline and of those inside it, each after the prefix of its keywords."""
    if not isinstance(estimator, Pipeline):
        return [(prefix, estimator)]
    found = []
    for name, step in estimator.steps:
        found += _steps(step, f"{prefix}{name}__")
    return found


def require_takes_weights(method: Any) -> None:
    """Refuse a method whose classifier would have to ignore the weights."""
    _, classifier = _steps(method)[-1]
    if not abilities_of(classifier).takes_weights:
        raise ValueError(
            f"The rows have weights, and {type(classifier).__name__} takes none: its fit has no "
            "sample_weight."
        )
    if getattr(classifier, "estimator", None) is not None:  # It hands them on, as `Tuned` does.
        require_takes_weights(classifier.estimator)


def require_two_classes(y: np.ndarray, weights: np.ndarray | None = None) -> None:
    """The one policy for every method: a training part with a single class is a failed fit."""
    if len(np.unique(y)) < 2:
        raise ValueError("The training rows hold only one class.")
    if weights is not None and len(np.unique(y[weights > 0])) < 2:
        raise ValueError(
            "The training rows hold only one class, or none, whose sample_weight is above zero."
        )
