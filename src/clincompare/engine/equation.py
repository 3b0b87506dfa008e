"""A logistic or Cox model's equation, in the units of the table that it was fitted on."""

from typing import Any

import numpy as np
import pandas as pd

from ..classifiers.cox import Cox
from ..classifiers.saved_forms import Line
from ..design.preparation import Recipe
from . import portable


def equation_of(classifier: Any, predictors: list[Any]) -> pd.DataFrame | None:
    """What `Model.equation` returns, from the fitted classifier and its columns' names."""
    recipe, model = _taken_apart(classifier)
    recipe = recipe or _changing_nothing(len(predictors))
    if isinstance(model, Line):
        return _terms(model, recipe, predictors)
    if not isinstance(model, Cox):
        return None
    tables = []
    for hazard in model.hazards_:
        intercept = np.log(hazard.steps.sum()) - hazard.slopes @ hazard.centre
        tables.append(_terms(Line(hazard.slopes, intercept), recipe, predictors))
    if len(tables) == 2:
        tables[0].insert(3, "competing", tables[1]["coefficient"])
    return tables[0]


def baseline_hazards_of(classifier: Any) -> pd.DataFrame | None:
    """What `Model.baseline_hazards` returns."""
    _, model = _taken_apart(classifier)
    if not isinstance(model, Cox) or len(model.hazards_) == 1:
        return None
    shares = {}
    for name, hazard in zip(["event", "competing"], model.hazards_, strict=True):
        shares[name] = pd.Series(hazard.steps / hazard.steps.sum(), hazard.times)
    return pd.DataFrame(shares).sort_index().fillna(0).rename_axis("time").reset_index()


def _taken_apart(classifier: Any) -> tuple[Recipe | None, Any]:
    """A built-in method's preparation, if it has one, and the model behind it."""
    try:
        model = portable.frozen(classifier)
    except portable.NotPortable:
        return None, None
    if isinstance(model, portable.Prepared):
        return model.recipe, model.model
    return None, model


def _terms(line: Line, recipe: Recipe, predictors: list[Any]) -> pd.DataFrame:
    """A line on the prepared columns, as one on the table's own."""
    names = np.array(predictors, dtype=object)
    of_numbers, of_levels = np.split(line.slopes, [len(recipe.means)])
    slopes = of_numbers / recipe.scales
    rows = [("(intercept)", "", line.intercept - slopes @ recipe.means, np.nan)]
    for name, slope, median in zip(names[recipe.numeric], slopes, recipe.medians, strict=True):
        rows.append((name, "", slope, median))
    coefficients = iter(of_levels)
    for name, levels in zip(names[~recipe.numeric], recipe.levels, strict=True):
        for level in levels:
            rows.append((name, level or "missing", next(coefficients), np.nan))
    return pd.DataFrame(rows, columns=["predictor", "level", "coefficient", "if_missing"])


def _changing_nothing(n_columns: int) -> Recipe:
    return Recipe(
        numeric=np.ones(n_columns, bool),
        medians=np.full(n_columns, np.nan),
        means=np.zeros(n_columns),
        scales=np.ones(n_columns),
        levels=[],
    )
