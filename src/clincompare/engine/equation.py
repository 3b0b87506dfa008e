"""A logistic model's equation, in the units of the table that it was fitted on."""

from typing import Any

import numpy as np
import pandas as pd

from ..classifiers.saved_forms import Line
from ..design.preparation import Recipe
from . import portable


def equation_of(classifier: Any, predictors: list[Any]) -> pd.DataFrame | None:
    """What `Model.equation` returns, from the fitted classifier and its columns' names."""
    try:
        model = portable.frozen(classifier)
    except portable.NotPortable:
        return None
    if isinstance(model, Line):
        model = portable.Prepared(_changing_nothing(len(predictors)), model)
    if not isinstance(model, portable.Prepared) or not isinstance(model.model, Line):
        return None

    recipe = model.recipe
    names = np.array(predictors, dtype=object)
    of_numbers, of_levels = np.split(model.model.slopes, [len(recipe.means)])
    slopes = of_numbers / recipe.scales
    rows = [("(intercept)", "", model.model.intercept - slopes @ recipe.means, np.nan)]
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
