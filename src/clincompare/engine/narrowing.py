"""A screened model without the columns that it passed over, so that nobody need measure those."""

from typing import Any

import numpy as np

from ..classifiers.abilities import abilities_of
from ..classifiers.saved_forms import Line, PerClass
from ..design.preparation import Prepared, Recipe
from ..design.screening import Kept
from . import portable


def narrowed(fitted: Any) -> tuple[Any, np.ndarray] | None:
    """A model with the same risks, and a mask of its columns; None if it screens none."""
    try:
        return _narrowed(portable.frozen(fitted))
    except portable.NotPortable:
        return None


def _narrowed(model: Any) -> tuple[Any, np.ndarray] | None:
    if not isinstance(model, Prepared):
        inside = abilities_of(model).wraps
        found = _narrowed(getattr(model, inside)) if inside else None
        return found and (model.around(found[0]), found[1])
    recipe, screened = model.recipe, model.model
    if not isinstance(recipe, Recipe) or not isinstance(getattr(screened, "recipe", None), Kept):
        return None

    places, inner = screened.recipe.places, screened.model
    lines = inner.parts if isinstance(inner, PerClass) else [inner]
    is_regression = all(isinstance(line, Line) for line in lines)
    used = places[np.any([line.slopes for line in lines], axis=0)] if is_regression else places
    is_needed = np.zeros(len(recipe.numeric), bool)
    is_needed[recipe.sources()[used if len(used) else places[:1]]] = True  # A table needs a column.
    remaining = np.flatnonzero(is_needed[recipe.sources()])  # of the prepared columns

    if not is_regression:
        inner = Prepared(Kept(remaining.searchsorted(places)), inner)
    else:
        for_remaining = remaining[:, None] == places
        lines = [Line(for_remaining @ line.slopes, line.intercept) for line in lines]
        inner = PerClass(lines) if len(lines) > 1 else lines[0]
    return Prepared(recipe.of_columns(is_needed), inner), is_needed
