"""A formula's terms for one table: a category's levels, a spline's knots, and their products."""

from collections.abc import Mapping
from itertools import product as combinations
from typing import Any

import numpy as np
import pandas as pd

from ..._checks import listing
from ..._text import quoted
from ...data.reading.cells import as_text
from ...data.reading.columns import SHOWN_FROM
from ..imputation import is_number
from .parsing import Effect, Factor, Spline
from .terms import Bend, Column, Level, Table, Term, design_matrix, find_column, product

OUTER_KNOT = {3: 0.10, 4: 0.05, 5: 0.05, 6: 0.05, 7: 0.025}  # Harrell's quantiles, by count
KNOT_DIGITS = 10
MOST_LEVELS = 50


def terms_of(effects: list[Effect], table: Table, references: Mapping[Any, str]) -> list[Term]:
    """Every term of a formula, with each column and level spelt as the table spells it.

    Parameters
    ----------
    effects : list
        What `parsing.effects` gives.
    table : Table
        The training rows.
    references : mapping
        For some columns, the level that the others are set against. Otherwise it is the first.
    """
    stated = [frozenset(), *map(frozenset, effects)]
    terms = []
    for effect in effects:
        of_each_part = []
        for part in effect:
            # As in R, a level is left out only where the rest of the effect stands in for it.
            has_reference = frozenset(effect) - {part} in stated
            of_each_part.append(_terms_of_part(part, table, references if has_reference else None))
        terms += [product(parts) for parts in combinations(*of_each_part)]
    return list(dict.fromkeys(terms))


def _terms_of_part(part: Term, table: Table, references: Mapping[Any, str] | None) -> list[Term]:
    part = _respelt(part, table.given)
    if isinstance(part, Spline):
        return _spline_terms(part, table)
    if isinstance(part, Factor):
        return _level_terms(part.x.name, table.given, references)
    if isinstance(part, Column) and not is_number(table.given[part.name]):
        return _level_terms(part.name, table.given, references)
    return [part]


def _respelt(part: Any, X: pd.DataFrame) -> Any:
    """A term, or any of its fields, with the table's own names. Unknown ones are refused."""
    if isinstance(part, tuple):
        return tuple(_respelt(inner, X) for inner in part)
    if not isinstance(part, Term):
        return part
    fields = {name: _respelt(value, X) for name, value in vars(part).items()}
    if "name" in fields:
        fields["name"] = find_column(fields["name"], X)
    respelt = type(part)(**fields)
    return _known_level(respelt, X[respelt.name]) if isinstance(respelt, Level) else respelt


def _known_level(term: Level, x: pd.Series) -> Level:
    counts = x.value_counts(sort=False).rename(as_text)  # It has the levels that a sample lacks.
    found = term.among(list(counts.index))
    if found is None:
        common = listing(counts.index[counts >= SHOWN_FROM], most=8) or "only rare values"
        raise ValueError(f"{quoted(term.name)} has no level {quoted(term.level)}. It has {common}.")
    return found


def _level_terms(name: Any, X: pd.DataFrame, references: Mapping[Any, str] | None) -> list[Term]:
    write = as_text if is_number(X[name]) else str
    levels = [write(level) for level in X[name].dropna().drop_duplicates().sort_values()]
    if len(levels) > MOST_LEVELS:
        raise ValueError(f"{quoted(name)} has {len(levels)} values, too many for a category.")
    if references is not None and levels:
        levels.remove(references[name] if references.get(name) in levels else levels[0])
    return [Level(name, level) for level in levels]


def _spline_terms(spline: Spline, table: Table) -> list[Term]:
    """The straight line, and a bend for each knot but the last two."""
    knots = spline.knots
    if isinstance(knots, int):
        measured = design_matrix([spline.x], Table(table.given, table.given))[:, 0]
        knots = _knots(measured[~np.isnan(measured)], knots, spline.x)
    bends = [Bend(spline.x, (knots[0], knot, *knots[-2:])) for knot in knots[:-2]]
    return [spline.x, *bends]


def _knots(values: np.ndarray, count: int, x: Term) -> tuple[float, ...]:
    """Evenly spaced quantiles. Where ties would merge two, the commonest values count less."""
    distinct, times = np.unique(values, return_counts=True)
    if len(distinct) < count:
        raise ValueError(
            f"A spline with {count} knots needs as many different values, and {x} has "
            f"{len(distinct)}. Give it as it is, or as factor({x})."
        )
    shares = np.linspace(OUTER_KNOT[count], 1 - OUTER_KNOT[count], count)
    knots = np.quantile(values, shares)
    while len(set(knots)) < count:
        times = np.minimum(times, (times.max() + 1) // 2)
        knots = np.quantile(np.repeat(distinct, times), shares)
    return tuple(rounded(knot) for knot in knots)


def rounded(knot: float) -> float:
    """A knot without the noise of arithmetic, so that it can be printed in full."""
    return float(f"{knot:.{KNOT_DIGITS}g}")
