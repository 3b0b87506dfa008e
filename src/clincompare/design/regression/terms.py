"""A regression's terms: arithmetic on a table's columns, each giving one number for each row.

`str` writes a term much as a spreadsheet takes it, and `parsing.term` reads that text back.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._checks import require_known
from ..._text import quoted
from ...data.reading.cells import as_text, label_key, read_number, value_key
from ...data.reading.rules import disguised

PLAIN_NAME = re.compile(r"[^\W\d][\w.]*")
FUNCTIONS: dict[str, tuple[int, Callable[..., Any]]] = {  # Each with its number of arguments.
    "ln": (1, np.log),
    "log2": (1, np.log2),
    "log10": (1, np.log10),
    "logit": (1, lambda risk: np.log(risk / (1 - risk))),
    "sqrt": (1, np.sqrt),
    "exp": (1, np.exp),
    "abs": (1, np.abs),
    "max": (2, np.maximum),
    "min": (2, np.minimum),
}
# Each symbol's rank, of which the highest binds tightest, and what it does.
OPERATIONS: dict[str, tuple[int, Callable[..., Any]]] = {
    "<": (0, np.less),
    "<=": (0, np.less_equal),
    ">": (0, np.greater),
    ">=": (0, np.greater_equal),
    "+": (1, np.add),
    "-": (1, np.subtract),
    "*": (2, np.multiply),
    "/": (2, np.divide),
    "^": (3, np.power),
}


class Table(NamedTuple):
    """Rows as they came, and the same rows with their gaps filled."""

    given: pd.DataFrame
    filled: pd.DataFrame


def find_column(name: Any, X: pd.DataFrame) -> Any:
    """The heading of that name in a table, whatever its case and spacing."""
    if name in X.columns:
        return name
    headings = {label_key(heading): heading for heading in X.columns}
    found = headings.get(label_key(name), name)
    require_known("predictor", found, X.columns, most=12)
    return found


def in_marks(text: str, mark: str) -> str:
    """Text between quotation marks. One inside is doubled, as in a spreadsheet."""
    return f"{mark}{text.replace(mark, 2 * mark)}{mark}"


class Term:
    """What every kind of term can do."""

    def values(self, table: Table) -> np.ndarray:
        """Its number for each row."""
        raise NotImplementedError

    def parts(self) -> Iterator["Term"]:
        """Itself, and all the terms inside it."""
        yield self
        for field in vars(self).values():
            for inner in field if isinstance(field, tuple) else [field]:
                if isinstance(inner, Term):
                    yield from inner.parts()

    def columns(self) -> list[Any]:
        """The names of the columns that it reads, each once."""
        names = [part.name for part in self.parts() if isinstance(part, Column | Level | Missing)]
        return list(dict.fromkeys(names))

    def written_out(self) -> list[tuple[float, "Term"]]:
        """The same as a sum, without splines: each of its terms, after the number it is times."""
        return [(1.0, self)]


@dataclass(frozen=True)
class Number(Term):
    """A constant."""

    number: float

    def values(self, table: Table) -> np.ndarray:
        return np.full(len(table.filled), float(self.number))

    def __str__(self) -> str:
        return np.format_float_positional(self.number + 0.0, trim="-")


@dataclass(frozen=True)
class Column(Term):
    """A column's own numbers."""

    name: Any

    def values(self, table: Table) -> np.ndarray:
        x = table.filled[find_column(self.name, table.filled)]
        if not pd.api.types.is_numeric_dtype(x):
            raise ValueError(
                f"{quoted(self.name)} holds categories, so it has no spline, logarithm or sum."
            )
        return x.to_numpy(dtype=float, na_value=np.nan)

    def __str__(self) -> str:
        name = str(self.name)
        return name if PLAIN_NAME.fullmatch(name) else in_marks(name, "`")


@dataclass(frozen=True)
class Level(Term):
    """1 where a column has one value, and 0 where it has another."""

    name: Any
    level: str

    def values(self, table: Table) -> np.ndarray:
        x = table.filled[find_column(self.name, table.filled)]
        if pd.api.types.is_numeric_dtype(x):
            has_it = x == read_number(self.level, ".")
        else:
            has_it = x.astype(str) == self.level
        return np.where(x.isna(), np.nan, has_it)

    def among(self, levels: list[str]) -> "Level | None":
        """The same, spelt as one of these levels is; None if it is none of them."""
        for key in (as_text, value_key):  # The exact spelling comes first.
            for level in levels:
                if key(level) in (key(self.level), disguised(key(self.level))):
                    return Level(self.name, level)
        return None

    def __str__(self) -> str:
        is_number = re.fullmatch(r"\d+", self.level)
        level = self.level if is_number else in_marks(self.level, '"')
        return f"({Column(self.name)} = {level})"


@dataclass(frozen=True)
class Missing(Term):
    """1 where a column had a gap."""

    name: Any

    def values(self, table: Table) -> np.ndarray:
        return table.given[find_column(self.name, table.given)].isna().to_numpy(dtype=float)

    def __str__(self) -> str:
        return f"missing({Column(self.name)})"


@dataclass(frozen=True)
class Call(Term):
    """One of the `FUNCTIONS`."""

    function: str
    arguments: tuple[Term, ...]

    def values(self, table: Table) -> np.ndarray:
        _, function = FUNCTIONS[self.function]
        return function(*[argument.values(table) for argument in self.arguments])

    def __str__(self) -> str:
        return f"{self.function}({', '.join(map(str, self.arguments))})"


@dataclass(frozen=True)
class Operation(Term):
    """Two terms and one of the `OPERATIONS`. A comparison is 1 where it holds, and otherwise 0."""

    left: Term
    symbol: str
    right: Term

    @property
    def rank(self) -> int:
        """How tightly it binds."""
        return OPERATIONS[self.symbol][0]

    def values(self, table: Table) -> np.ndarray:
        left, right = self.left.values(table), self.right.values(table)
        result = OPERATIONS[self.symbol][1](left, right)
        return np.where(np.isnan(left) | np.isnan(right), np.nan, result)

    def written_out(self) -> list[tuple[float, Term]]:
        if self.symbol != "*":
            return [(1.0, self)]
        products: list[tuple[float, Term]] = []
        for left_times, left in self.left.written_out():
            for right_times, right in self.right.written_out():
                products.append((left_times * right_times, Operation(left, "*", right)))
        return products

    def __str__(self) -> str:
        is_power = self.symbol == "^"
        left = _bracketed(self.left, below=self.rank + is_power)
        right = _bracketed(self.right, below=self.rank + 1)
        text = f"{left}^{right}" if is_power else f"{left} {self.symbol} {right}"
        return f"({text})" if self.rank == 0 else text


def _bracketed(term: Term, below: int) -> str:
    is_loose = isinstance(term, Operation) and 0 < term.rank < below
    is_negative = isinstance(term, Number) and term.number < 0
    return f"({term})" if is_loose or is_negative else str(term)


def product(terms: tuple[Term, ...]) -> Term:
    """An interaction of these terms."""
    return reduce(lambda left, right: Operation(left, "*", right), terms)


def beyond(x: Term, knot: float, power: int) -> Term:
    """A power of how far `x` is above a knot, such as max(age - 50, 0)^3."""
    distance = Operation(x, "-" if knot >= 0 else "+", Number(abs(knot))) if knot else x
    return Operation(Call("max", (distance, Number(0))), "^", Number(power))


@dataclass(frozen=True)
class Bend(Term):
    """One curved term of a restricted cubic spline, which is straight beyond its outer knots.

    Attributes
    ----------
    x : Term
    knots : tuple of float
        The spline's first knot, the one at which this term starts, and its last two.

    References
    ----------
    Harrell FE (2015). Regression Modeling Strategies, 2nd edition, section 2.4.5. Springer.
    """

    x: Term
    knots: tuple[float, ...]

    def written_out(self) -> list[tuple[float, Term]]:
        first, own, last_but_one, last = self.knots
        scale = (last - first) ** 2  # This keeps the term in the units of `x`.
        share = (last - own) / (last - last_but_one)
        return [
            (1 / scale, beyond(self.x, own, 3)),
            (-share / scale, beyond(self.x, last_but_one, 3)),
            ((share - 1) / scale, beyond(self.x, last, 3)),
        ]

    def values(self, table: Table) -> np.ndarray:
        return np.sum([times * term.values(table) for times, term in self.written_out()], axis=0)

    def __str__(self) -> str:
        return f"bend({self.x}, {', '.join(str(Number(knot)) for knot in self.knots)})"


def design_matrix(terms: list[Term], table: Table) -> np.ndarray:
    """A column for each term. It is NaN where a gap was not filled.

    Raises
    ------
    ValueError
        If a term has no value for a number that is there, as with the logarithm of 0.
    """
    design = np.empty((len(table.filled), len(terms)))
    for place, term in enumerate(terms):
        with np.errstate(all="ignore"):
            design[:, place] = term.values(table)
        is_undefined = ~np.isfinite(design[:, place])
        if is_undefined.any():
            _refuse_undefined(term, table.filled[is_undefined])
    return design


def _refuse_undefined(term: Term, rows: pd.DataFrame) -> None:
    """Rows with a gap are passed over, since the gap is why they have no value."""
    read = rows[[find_column(name, rows) for name in term.columns()]].dropna()
    if len(read):
        example = " and ".join(
            f"{quoted(name)} is {as_text(x.iloc[0])}" for name, x in read.items()
        )
        is_logarithm = re.search(r"\b(ln|log2|log10)\(", str(term))
        advice = " A logarithm needs numbers above 0: try log(x + 1)." if is_logarithm else ""
        raise ValueError(
            f"The term {term} has no value in {len(read)} of the rows, as where {example}.{advice}"
        )
