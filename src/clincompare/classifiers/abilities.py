"""What an estimator can do for those that run it, as the estimator itself declares."""

from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import MetaEstimatorMixin
from sklearn.utils.validation import has_fit_parameter


class Abilities(NamedTuple):
    """A class declares these in its attribute `abilities`."""

    scores_grid: bool = False  # It has `predict_grid`, which is quicker than a fit a candidate.
    compiled: bool = False  # It has Numba kernels, to be compiled before workers start.
    takes_groups: bool = False  # Declared by a parameter `groups` of `fit`.
    scores_risks: bool = False  # It has `predict_proba_grid`, which may decline by giving None.
    holds_patients: bool = True  # Once fitted, it may keep the values of some training rows.
    takes_weights: bool = False  # A parameter `sample_weight` of `fit` declares it too.
    cuts_at_half: bool = False  # Its labels are its risks over a half, so one pass gives both.
    calibrates: bool = False  # Its risks come from out-of-fold scores, whatever the priors inside.
    # The attribute that holds a fitted model inside it. It then has `around(model)`, which gives
    # what is to be saved once that model is in its saved form.
    wraps: str = ""
    takes_follow_up: bool = False  # A parameter `follow_up` of `fit` declares it too.
    learns_risks: bool = (
        True  # Its risks follow the training share of cases, and so need its offset.
    )


def abilities_of(estimator: Any) -> Abilities:
    """Nothing is inherited: a subclass may change `fit`, which its parent's short cut passes by."""
    family: type = type(estimator)
    declared = vars(family).get("abilities", Abilities())
    return declared._replace(
        takes_groups=_fit_takes(family, "groups"),
        takes_follow_up=declared.takes_follow_up or _fit_takes(family, "follow_up"),
        takes_weights=(
            declared.takes_weights or _fit_takes(family, "sample_weight") or _hands_on(family)
        ),
    )


@lru_cache
def _fit_takes(family: type, parameter: str) -> bool:
    return has_fit_parameter(family, parameter)


@lru_cache
def _hands_on(family: type) -> bool:
    """Whether it is a search or an ensemble of scikit-learn's, which passes weights inwards."""
    is_theirs = family.__module__.startswith("sklearn.") and issubclass(family, MetaEstimatorMixin)
    return is_theirs and (_fit_takes(family, "params") or _fit_takes(family, "fit_params"))


@cache
def compile_kernels(family: type) -> None:
    """Run a family once on a toy table, which compiles its kernels into Numba's disk cache."""
    y = np.arange(24) % 2
    X = np.random.default_rng(0).normal(size=(24, 2)) + y[:, None]
    model = family()
    small = {"n_trees": 2, "parts": ("ld", "slda", "knn5"), "random_state": 0}
    for name in small.keys() & model.get_params():
        model.set_params(**{name: small[name]})
    model.fit(X, y).predict(X)
    model.predict_grid([{}], X, y, X)
