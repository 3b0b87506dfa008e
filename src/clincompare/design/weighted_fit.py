"""Fitting any estimator with the patients, the weights and the follow-up of its rows."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from .._checks import option
from ..classifiers.abilities import abilities_of
from ..classifiers.penalised import penalty_as_c
from ..data.study import Study


def fit_with_groups(
    estimator: Any, X: Any, y: Any, groups: Any, weights: Any = None, follow_up: Any = None
) -> Any:
    """Fit an estimator or a pipeline, and return it.

    Parameters
    ----------
    estimator, X, y
    groups : ndarray of shape (n_rows,)
        Each row's patient. They go to the classifier if it takes them.
    weights : ndarray of shape (n_rows,), optional
        They go to every step that takes them, and the classifier must, unless it models the times.
    follow_up : FollowUp, optional
        It goes to the classifier if it takes it.
    """
    prefix, classifier = _steps(estimator)[-1]
    require_suits(classifier, weights, follow_up)
    keywords = weights_for(estimator, None if models_times(estimator) else weights)
    for name, value in for_classifier(classifier, weights, follow_up).items():
        keywords[f"{prefix}{name}"] = value
    if abilities_of(classifier).takes_groups:
        keywords[f"{prefix}groups"] = groups
    with penalty_as_c():
        estimator.fit(X, y, **keywords)
    return estimator


def for_classifier(classifier: Any, weights: Any, follow_up: Any) -> dict[str, Any]:
    """Whichever of the two there is and the classifier takes, by its keyword."""
    keywords = {}
    if weights is not None and abilities_of(classifier).takes_weights:
        keywords["sample_weight"] = weights
    if follow_up is not None and abilities_of(classifier).takes_follow_up:
        keywords["follow_up"] = follow_up
    return keywords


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


def _classifiers(method: Any) -> list[Any]:
    """A method's classifier, and then each that it hands its rows on to, as `Tuned` does."""
    _, classifier = _steps(method)[-1]
    inner = getattr(classifier, "estimator", None)
    return [classifier] if inner is None else [classifier, *_classifiers(inner)]


def models_times(method: Any) -> bool:
    """Whether a method learns from the times, as Cox regression does, and so from every row.

    Its preparation then gets no weights, which would leave out those who were censored.
    """
    return abilities_of(_classifiers(method)[-1]).takes_follow_up


def require_suits(method: Any, weights: Any, follow_up: Any) -> None:
    """Refuse a method that needs times and has none, or that would have to ignore the weights."""
    if models_times(method):
        can_do_without = abilities_of(_classifiers(method)[-1]).takes_weights  # As a formula can.
        if follow_up is None and not can_do_without:
            raise ValueError(
                f"{type(_classifiers(method)[-1]).__name__} needs follow-up times: give "
                f"{option('time')} and {option('horizon')}."
            )
    elif weights is not None:
        for classifier in _classifiers(method):
            if not abilities_of(classifier).takes_weights:
                reason = "" if follow_up is None else " for censoring"
                raise ValueError(
                    f"The rows have weights{reason}, and {type(classifier).__name__} takes none: "
                    "its fit has no sample_weight."
                )


def require_suits_study(method: Any, study: Study) -> None:
    """As `require_suits`; and refuse for several classes a method whose tags say it takes two."""
    require_suits(method, study.response.for_fit()[1], study.follow_up)
    n_classes = len(study.classes.names) if study.classes else 2
    classifier, *_ = classifiers = _classifiers(method)
    if n_classes > 2 and isinstance(classifier, BaseEstimator):
        tags = get_tags(classifier).classifier_tags
        if tags and not tags.multi_class:
            name = type(classifiers[-1]).__name__
            raise ValueError(f"{name} takes only two classes, and there are {n_classes}.")


def require_two_classes(y: np.ndarray, weights: np.ndarray | None = None) -> None:
    """The one policy for every method: a training part with a single class is a failed fit."""
    if len(np.unique(y)) < 2:
        raise ValueError("The training rows hold only one class.")
    if weights is not None and len(np.unique(y[weights > 0])) < 2:
        raise ValueError(
            "The training rows hold only one class, or none, whose sample_weight is above zero."
        )
