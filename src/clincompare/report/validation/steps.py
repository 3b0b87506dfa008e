"""The statistical steps of a validation, under one name. Nothing here writes or draws."""

import warnings
from typing import Any, NamedTuple

import pandas as pd

from ...data.study import Study
from ...engine.model import Model, validate
from ...engine.results import Results
from ..entries import compare_all, plan_for
from ..prose.verdicts import Verdict, on_validation
from . import updating

KEY = "validated"


class Update(NamedTuple):
    """The comparison of the ways to update a model, the choice, and the model after it."""

    held_out: Results
    choice: updating.Choice
    model: Model | None


def as_it_is(model: Model, study: Study) -> Results:
    """The model's results on all rows. Its columns were checked when they were read."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return validate({KEY: model}, study)


def verdict(model: Model, results: Results, study: Study, threshold: float) -> Verdict:
    """Whether the model held, beside its AUC in development if it kept that."""
    auc = model.development and model.development.auc
    expected = pd.Series(auc, ["estimate", "low", "high"]) if auc else None
    return on_validation(results, KEY, study.name, expected, threshold)


def update(model: Model, study: Study, request: Any, **where: Any) -> Update | None:
    """Compare the ways of updating on held-out patients, and carry out the one that is chosen.

    `request` is of either kind, and `where` goes to `compare`. A model of several classes is not
    updated.
    """
    if model.classes:
        return None
    ways = updating.ways_to_update(model, study, request.impute)
    held_out = compare_all(ways, plan_for(study, request), **where)
    choice = updating.choose(held_out, as_it_is(model, study))
    if choice.way is None:
        return Update(held_out, choice, None)
    after = updating.updated(model, choice.way, ways[choice.way], request.seed)
    return Update(held_out, choice, after)
