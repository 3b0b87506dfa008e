"""A logistic or Cox model's equation, in the units of the table that it was fitted on."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from ..classifiers.cox import Cox
from ..classifiers.multiclass import EveryClass
from ..classifiers.ordinal import ProportionalOdds
from ..classifiers.saved_forms import Curves, HazardLine, Line, PerClass
from ..data.gaps import MEDIAN, MODEL
from ..design.imputation import Filler
from ..design.preparation import Prepared, Recipe
from ..design.regression.expansion import rounded
from ..design.regression.formula import Design
from ..design.regression.terms import Column, Level, Missing, Number, Table, Term, beyond
from ..design.screening import Kept
from . import portable
from .recalibration import Recalibrated

INTERCEPT = Number(1)
POINTS_ON_A_CURVE = 50


@dataclass(frozen=True)
class Equation:
    """A sum of terms, and how it becomes a risk.

    Attributes
    ----------
    coefficients : DataFrame
        Its index holds the terms, `INTERCEPT` first. It has the column `coefficient`, and also
        `competing` for a Cox model with competing events. A model of several classes has a column
        for each class instead, or for each grade or worse.
    is_hazard : bool
        Whether the sum is the log of the cumulative hazard at the horizon, and not the log odds.
    fills : dict
        By column, the value that stands in for a gap, where that is the same for every row.
    imputes_by_model : bool
        Whether a gap gets what the row's other values predict.
    correction : tuple of float, or None
        For a Cox model that was updated, the intercept and slope for the log odds of its risk.
    is_multinomial : bool
        Whether each class's risk is in proportion to the exponential of its sum.
    """

    coefficients: pd.DataFrame
    is_hazard: bool
    fills: dict[Any, Any]
    imputes_by_model: bool = False
    correction: tuple[float, float] | None = None
    is_multinomial: bool = False

    @property
    def terms(self) -> list[Term]:
        """The terms, the intercept first."""
        return list(self.coefficients.index)

    def values(self, row: pd.DataFrame) -> np.ndarray:
        """Each term's value for a table of one row."""
        with np.errstate(all="ignore"):
            return np.array([term.values(Table(row, row))[0] for term in self.terms])

    def by_predictor(self) -> pd.DataFrame:
        """What `Model.equation` returns."""
        rows = [("(intercept)", "", np.nan)]
        for term in self.terms[1:]:
            rows.append((*_predictor_and_level(term), self._if_missing(term)))
        table = pd.DataFrame(rows, columns=["predictor", "level", "if_missing"])
        table = table.join(self.coefficients.reset_index(drop=True))
        return table[["predictor", "level", *self.coefficients.columns, "if_missing"]]

    def _if_missing(self, term: Term) -> float:
        name, *others = term.columns()
        if others or isinstance(term, Missing) or name not in self.fills:
            return np.nan
        row = pd.DataFrame({name: [self.fills[name]]})
        return term.values(Table(row, row))[0]


def _predictor_and_level(term: Term) -> tuple[Any, str]:
    if isinstance(term, Column):
        return term.name, ""
    if isinstance(term, Level):
        return term.name, term.level
    if isinstance(term, Missing):
        return term.name, "missing"
    return str(term), ""


def equation_of(
    classifier: Any, predictors: list[Any], classes: tuple[str, ...] = ()
) -> Equation | None:
    """The equation of a fitted classifier with columns of those names; None if it has none."""
    correction, recipes, model = _taken_apart(classifier)
    lines = _lines_of(model)
    if not lines or any(isinstance(recipe, Kept) for recipe in recipes):
        return None
    filler = _filler_among(recipes)
    inputs: list[Term] = [Column(name) for name in predictors]
    if recipes and isinstance(recipes[0], Filler):
        inputs += [Missing(predictors[place]) for place in recipes[0].flagged]
    last = recipes[-1] if recipes else _changing_nothing(len(predictors))

    sums = {}
    for cause, line in zip(_headings(model, classes), lines, strict=False):
        if isinstance(last, Design):
            sums[cause] = _sum_of_design(line, last)
        else:
            sums[cause] = _sum_of_prepared(line, last, inputs, model)
    fills = _fills(filler, last, predictors)
    by_model = bool(filler and filler.joint)
    equation = Equation(pd.DataFrame(sums), isinstance(model, Cox | HazardLine), fills, by_model)
    equation = replace(equation, is_multinomial=isinstance(model, PerClass))
    return _corrected(equation, *correction) if correction else equation


def _headings(model: Any, classes: tuple[str, ...]) -> list[str]:
    if isinstance(model, PerClass):
        return [f"for {name}" for name in classes]
    if isinstance(model, ProportionalOdds) and classes:
        return [f"for {name} or worse" for name in classes[1:-1]] + [f"for {classes[-1]}"]
    return ["coefficient", "competing"]


def design_of(classifier: Any) -> Design | None:
    """The terms of a regression that was stated by a formula or by its coefficients."""
    _, recipes, _ = _taken_apart(classifier)
    return recipes[-1] if recipes and isinstance(recipes[-1], Design) else None


def way_of_filling(classifier: Any) -> str:
    """How a fitted classifier deals with gaps, as one of the `WAYS`."""
    filler = _filler_among(_taken_apart(classifier)[1])
    if filler is None:
        return MEDIAN
    return (MODEL if filler.joint else MEDIAN) + ("-indicators" if filler.flagged else "")


def baseline_hazards_of(classifier: Any) -> pd.DataFrame | None:
    """What `Model.baseline_hazards` returns."""
    _, _, model = _taken_apart(classifier)
    if not isinstance(model, Cox) or len(model.hazards_) == 1:
        return None
    shares = {}
    for name, hazard in zip(["event", "competing"], model.hazards_, strict=True):
        shares[name] = pd.Series(hazard.steps / hazard.steps.sum(), hazard.times)
    return pd.DataFrame(shares).sort_index().fillna(0).rename_axis("time").reset_index()


def _taken_apart(classifier: Any) -> tuple[tuple[float, float] | None, list[Any], Any]:
    """A built-in method's correction of its log odds, its recipes in order, and its model."""
    try:
        model = portable.frozen(classifier)
    except portable.NotPortable:
        return None, [], None
    if isinstance(model, EveryClass) and len(model.trained_on) == model.n_classes:
        model = model.model
    correction = None
    while isinstance(model, Recalibrated):
        intercept, slope = correction or (0.0, 1.0)
        correction = (intercept + slope * model.intercept, slope * model.slope)
        model = model.model
    recipes = []
    while isinstance(model, Prepared):
        recipes.append(model.recipe)
        model = model.model
    return correction, recipes, model


def _lines_of(model: Any) -> list[Line | HazardLine]:
    """A line for each cause or class, on the values that the model itself is given."""
    if isinstance(model, Line | HazardLine):
        return [model]
    if isinstance(model, Curves):
        return [model.line]
    if isinstance(model, PerClass):
        return [part for part in model.parts if isinstance(part, Line)]
    if isinstance(model, ProportionalOdds):
        return [Line(model.slopes_, intercept) for intercept in model.intercepts_]
    lines: list[Line | HazardLine] = []
    for hazard in model.hazards_ if isinstance(model, Cox) else []:
        intercept = np.log(hazard.steps.sum()) - hazard.slopes @ hazard.centre
        lines.append(HazardLine(hazard.slopes, intercept))
    return lines


def _added_up(pairs: list[tuple[Term, float]]) -> pd.Series:
    """Each term once, in the last place that it has, which puts a spline's knots in order."""
    totals: dict[Term, float] = {}
    for term, coefficient in pairs:
        totals[term] = totals.pop(term, 0.0) + coefficient
    return pd.Series({INTERCEPT: totals[INTERCEPT]} | totals)


def _sum_of_design(line: Line | HazardLine, design: Design) -> pd.Series:
    pairs: list[tuple[Term, float]] = [(INTERCEPT, line.intercept)]
    for term, slope in zip(design.terms, line.slopes, strict=True):
        pairs += [(plain, slope * times) for times, plain in term.written_out()]
    return _added_up(pairs)


def _sum_of_prepared(
    line: Line | HazardLine, recipe: Recipe, inputs: list[Term], model: Any
) -> pd.Series:
    """A line on the prepared columns, as one on the table's own."""
    pairs: list[tuple[Term, float]] = [(INTERCEPT, line.intercept)]
    numbers = list(compress(inputs, recipe.numeric))
    for place, term in enumerate(numbers):
        mean, scale = recipe.means[place], recipe.scales[place]
        constant, slope = 0.0, line.slopes[place]
        bends: list[tuple[float, int, float]] = []
        if isinstance(model, Curves) and model.splines.curved_[place]:
            constant, slope, bends = _as_powers(model, place)
        pairs += [(INTERCEPT, constant - slope * mean / scale), (term, slope / scale)]
        for knot, power, coefficient in bends:
            bend = beyond(term, rounded(mean + scale * knot), power)
            pairs.append((bend, coefficient / scale**power))

    slopes = iter(line.slopes[len(numbers) :])
    categories = [term.columns()[0] for term in compress(inputs, ~recipe.numeric)]
    for name, levels in zip(categories, recipe.levels, strict=True):
        for level in levels:
            pairs.append((Level(name, level) if level else Missing(name), next(slopes)))
    return _added_up(pairs)


def _as_powers(model: Curves, place: int) -> tuple[float, float, list[tuple[float, int, float]]]:
    """One column's B-splines as a constant, a slope, and powers of the distance beyond its knots.

    The two bases span the same curves, so least squares on any spread of points is exact.
    """
    splines = model.splines
    knots = splines.knots_[:, splines.curved_[:place].sum()]
    powers = [(knots[0], 2), *((knot, 3) for knot in knots), (knots[-1], 2)]
    reach = knots[-1] - knots[0]
    edges = [knots[0] - reach, *knots, knots[-1] + reach]
    x = np.interp(np.linspace(0, len(edges) - 1, POINTS_ON_A_CURVE), range(len(edges)), edges)

    rows = np.zeros((len(x) + 1, len(splines.curved_)))  # The last row stays at zero.
    rows[:-1, place] = x
    sums = splines.transform(rows) @ model.line.slopes
    basis = [np.ones(len(x)), x, *(np.maximum(x - knot, 0) ** power for knot, power in powers)]
    constant, slope, *others = np.linalg.lstsq(np.transpose(basis), sums[:-1] - sums[-1])[0]
    constant += sums[-1] / splines.curved_.sum()  # Each curve takes a share of their sum at zero.
    return constant, slope, [(*power, other) for power, other in zip(powers, others, strict=True)]


def _filler_among(recipes: list[Any]) -> Filler | None:
    for recipe in recipes:
        filler = recipe.filler if isinstance(recipe, Design) else recipe
        if isinstance(filler, Filler):
            return filler
    return None


def _fills(filler: Filler | None, last: Recipe | Design, predictors: list[Any]) -> dict[Any, Any]:
    if filler:
        names = last.columns if isinstance(last, Design) else predictors
        return {} if filler.joint else dict(zip(names, filler.typical, strict=True))
    if isinstance(last, Design):
        return {}
    numbers = np.array(predictors, dtype=object)[last.numeric]
    return dict(zip(numbers, last.medians, strict=True))


def _corrected(equation: Equation, intercept: float, slope: float) -> Equation:
    """A correction of the log odds goes into a logistic model's own coefficients."""
    if equation.is_hazard:
        return replace(equation, correction=(intercept, slope))
    coefficients = slope * equation.coefficients
    coefficients.iloc[0] += intercept
    return replace(equation, coefficients=coefficients)


def _changing_nothing(n_columns: int) -> Recipe:
    return Recipe(
        numeric=np.ones(n_columns, bool),
        medians=np.full(n_columns, np.nan),
        means=np.zeros(n_columns),
        scales=np.ones(n_columns),
        levels=[],
    )
