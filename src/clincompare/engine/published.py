"""A published regression, from a table of its terms and coefficients."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._text import quoted
from ..classifiers.saved_forms import HazardLine, Line
from ..data.follow_up import Timing, require_horizon
from ..data.reading.cells import DECIMAL_MARKS, as_text, label_key
from ..data.reading.numeric_columns import read_numeric_columns
from ..data.reading.rules import Predictor, with_case_rule
from ..data.reading.small_tables import SmallTable, Source, read_small_table
from ..data.study import Notation
from ..design.preparation import Prepared
from ..design.regression import parsing
from ..design.regression.formula import Design
from ..design.regression.terms import Column, Level, Term
from .equation import Equation

HEADINGS = {
    "term": ("variable", "terms"),
    "coefficient": ("coefficients", "estimate", "coef", "beta", "b"),
    "level": (),
}
INTERCEPT = "intercept"
SURVIVAL = "baseline survival"
LOG_HAZARD = "log baseline hazard"
HORIZON = "horizon"
_CONSTANTS = {
    INTERCEPT: r"\(?(intercept|constant)\)?|const|_cons",
    SURVIVAL: r"baseline[ _]survival",
    LOG_HAZARD: r"log[ _]baseline[ _]hazard",
    HORIZON: r"horizon",
}
_REFERENCE = re.compile(r"\(?ref(erence)?\.?\)?", re.IGNORECASE)


class Published(NamedTuple):
    """The parts of a `Model` that a table of coefficients gives."""

    classifier: Prepared
    predictors: list[Predictor]
    timing: Timing | None


def read_coefficients(source: Source) -> Published:
    """What `Model.from_coefficients` makes its model of."""
    table = read_small_table(source, HEADINGS, n_required=2)
    rows: dict[str | Term, float] = {}
    for line, coefficient in _numbers(table).items():
        try:
            term = _term(*table.cells.loc[line, ["term", "level"]].map(as_text))
            if term in rows:
                raise ValueError(f"The term {term} is there twice.")
            if np.isnan(coefficient):
                raise ValueError(f"The term {term} has no coefficient. A reference level has 0.")
        except ValueError as error:
            raise ValueError(f"In line {line} of {table.name}: {error}") from error
        rows[term] = coefficient

    terms = {term: slope for term, slope in rows.items() if isinstance(term, Term)}
    if not terms:
        raise ValueError(f"{table.name} has no term that names a column.")
    predictors = _predictors(list(terms))
    design = Design([str(term) for term in terms], [each.name for each in predictors], None)
    line = _line(np.array(list(terms.values())), rows, table.name)
    if HORIZON in rows:
        require_horizon(rows[HORIZON])
    timing = Timing(rows[HORIZON]) if HORIZON in rows else None
    return Published(Prepared(design, line), predictors, timing)


def _numbers(table: SmallTable) -> pd.Series:
    cells = table.cells["coefficient"]
    cells = cells.mask(cells.map(as_text).str.fullmatch(_REFERENCE), 0)
    if cells.isna().all():
        raise ValueError(f"{table.name} has no coefficients.")
    advice = "Give each coefficient as a bare number: the logarithm of its ratio."
    # Coefficients are small, so the commoner of the two marks is the decimal one.
    decimal = max(DECIMAL_MARKS, key="".join(cells.map(as_text)).count)
    columns = read_numeric_columns({"coefficient": cells}, decimal, None, advice)
    return columns["coefficient"].numbers


def _term(text: str, level: str) -> str | Term:
    """A term, or the name of one of the `_CONSTANTS`."""
    for name, pattern in _CONSTANTS.items():
        if re.fullmatch(pattern, text, re.IGNORECASE):
            return name
    if not text:
        raise ValueError("There is no term. Every row needs its own, even for a further level.")
    return Level(text, level) if level else parsing.term(text)


def _line(slopes: np.ndarray, rows: dict[str | Term, float], source: str) -> Line | HazardLine:
    intercept = rows.get(INTERCEPT, 0.0)
    if SURVIVAL in rows:
        if not 0 < rows[SURVIVAL] < 1 or LOG_HAZARD in rows:
            raise ValueError(f"{source} needs one baseline: a survival between 0 and 1, as 0.92.")
        return HazardLine(slopes, intercept + np.log(-np.log(rows[SURVIVAL])))
    if LOG_HAZARD in rows:
        return HazardLine(slopes, intercept + rows[LOG_HAZARD])
    if INTERCEPT not in rows:
        raise ValueError(
            f"{source} needs a row {quoted(INTERCEPT)}, or for a Cox model a row "
            f"{quoted(SURVIVAL)}. Without one it gives no risk."
        )
    return Line(slopes, intercept)


def _predictors(terms: list[Term]) -> list[Predictor]:
    """A column is a category if the terms only ever ask for its levels."""
    names: dict[str, str] = {}
    levels: dict[str, dict[str, None]] = {}
    numbers = set()
    for term in terms:
        for name in term.columns():
            names.setdefault(label_key(name), name)
        for part in term.parts():
            if isinstance(part, Level):
                levels.setdefault(label_key(part.name), {})[part.level] = None
            elif isinstance(part, Column):
                numbers.add(label_key(part.name))
    predictors = []
    for key, name in names.items():
        named = None if key in numbers else list(levels.get(key, []))
        notation = with_case_rule(Notation(), named or [])
        predictors.append(Predictor(name, named, notation=notation, is_published=True))
    return predictors


def coefficients_table(equation: Equation, timing: Timing | None) -> pd.DataFrame | None:
    """An equation as `read_coefficients` takes it; None if its risk needs more than one sum."""
    if equation.correction or equation.coefficients.shape[1] > 1:
        return None
    terms = [LOG_HAZARD if equation.is_hazard else INTERCEPT, *map(str, equation.terms[1:])]
    rows = list(zip(terms, equation.coefficients["coefficient"], strict=True))
    if timing:
        rows.append((HORIZON, timing.horizon))
    return pd.DataFrame(rows, columns=["term", "coefficient"])
