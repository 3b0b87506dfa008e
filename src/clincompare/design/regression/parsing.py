"""Reading a formula, or one term, by a small grammar of its own.

patsy and formulaic run a formula's parts as Python, which a saved model must never cause.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NoReturn

from ..._checks import require_known
from ..._text import quoted
from .terms import FUNCTIONS, Bend, Call, Column, Level, Missing, Number, Operation, Term

DEFAULT_KNOTS = 4
KNOT_COUNTS = range(3, 8)
LONGEST_TEXT = 5000
DEEPEST_BRACKETS = 20
MOST_SIGNS = 200  # in one term, each of which takes Python a call deeper
MOST_EFFECTS = 500

_OTHER_NAMES = {"log": "ln", "rcs": "spline", "c": "factor", "pmax": "max", "pmin": "min"}
_OTHER_SYMBOLS = {"**": "^", "×": "*", "−": "-", "≥": ">=", "≤": "<="}
_CALLED = ("log", "spline", "factor", "missing", *FUNCTIONS)
_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?![\w.])"
_WORDS = r"[\w.]+(?: +[\w.]+)*"
_QUOTED = r"""`(?:[^`]|``)+`|"(?:[^"]|"")+"|'(?:[^']|'')+'"""
# An unquoted level runs to the next sign that can join terms. "HER2+" and "T1 (small)" stay whole.
_BARE_LEVEL = r"(?:(?! \+ )[^*×:()]|\([^()]*\))+"


@dataclass(frozen=True)
class Spline(Term):
    """In a formula, a spline whose terms depend on the table. `knots` is a count, or the knots."""

    x: Term
    knots: int | tuple[float, ...]


@dataclass(frozen=True)
class Factor(Term):
    """In a formula, a column that is to be taken as categories, whatever it holds."""

    x: Column


Effect = tuple[Term, ...]  # A main effect has one part, and an interaction several.


@lru_cache(maxsize=4096)
def term(text: str) -> Term:
    """One term, such as "ln(crp + 1)", "(age - 50) / 10" or "age * (sex = male)"."""
    reader = _Reader(text, "term")
    found = reader.comparison(reader.sum)
    reader.require_end()
    if any(isinstance(part, Spline | Factor) for part in found.parts()):
        reader.refuse("give a row for each level, or for each term of the spline")
    if not found.columns():
        reader.refuse("it names no column")
    return found


def effects(text: str) -> list[Effect]:
    """A formula's effects, as R expands them: main effects first, and `a * b` as a, b and a:b."""
    reader = _Reader(text, "formula")
    reader.take("~")
    found = reader.added_effects()
    reader.require_end()
    distinct: dict[frozenset[Term], Effect] = {}
    for effect in sorted(found, key=len):
        distinct.setdefault(frozenset(effect), effect)
    return list(distinct.values())


def _crossed(first: list[Effect], second: list[Effect]) -> list[Effect]:
    if len(first) * len(second) > MOST_EFFECTS:
        raise ValueError(f"The formula has over {MOST_EFFECTS} interactions.")
    crossed = []
    for left in first:
        for right in second:
            crossed.append(tuple(dict.fromkeys(left + right)))
    return crossed


class _Reader:
    """Text, read from left to right. Each method reads one part of the grammar, and moves on."""

    def __init__(self, text: str, kind: str) -> None:
        self.kind = kind
        self.n_operands = 0
        self.text = self.rest = " ".join(str(text).split())
        if len(self.text) > LONGEST_TEXT:
            self.refuse(f"it has over {LONGEST_TEXT:,} characters")
        depth = 0
        for bracket in re.findall(r"[()]", re.sub(_QUOTED, "", self.text)):
            depth += 1 if bracket == "(" else -1
            if depth > DEEPEST_BRACKETS:
                self.refuse("its brackets are nested too deeply")

    def refuse(self, reason: str) -> NoReturn:
        raise ValueError(f"Cannot read the {self.kind} {quoted(self.text[:80])}: {reason}.")

    def refuse_here(self, expected: str) -> NoReturn:
        place = f"at {quoted(self.rest[:20])}" if self.rest else "at its end"
        self.refuse(f"{place}, {expected} is needed")

    def take(self, pattern: str) -> str:
        """What matches at this place, which is then passed; empty if nothing does."""
        match = re.match(pattern, self.rest)
        if not match:
            return ""
        self.rest = self.rest[match.end() :].lstrip()
        return _OTHER_SYMBOLS.get(match[0], match[0])

    def take_quoted(self) -> str:
        text = self.take(_QUOTED)
        return text and text[1:-1].replace(2 * text[0], text[0])

    def close(self) -> None:
        if not self.take(r"\)"):
            self.refuse_here("a closing bracket")

    def require_end(self) -> None:
        if self.rest.startswith("~"):
            self.refuse("give only what follows the ~, since the outcome is named apart")
        if self.rest.startswith(("-", "−")):
            self.refuse(
                "terms can only be added. Write a difference as I(a - b), and put a name that has "
                "a hyphen in quotation marks"
            )
        if self.rest:
            self.refuse_here("+, * or :" if self.kind == "formula" else "a sign such as *")

    def added_effects(self) -> list[Effect]:
        found = self.crossed_effects()
        while self.take(r"\+"):
            found += self.crossed_effects()
        return found

    def crossed_effects(self) -> list[Effect]:
        found = self.interactions()
        while self.take(r"[*×]"):
            other = self.interactions()
            found = found + other + _crossed(found, other)
        return found

    def interactions(self) -> list[Effect]:
        found = self.single_effects()
        while self.take(":"):
            found = _crossed(found, self.single_effects())
        return found

    def single_effects(self) -> list[Effect]:
        if self.take(r"\("):
            found = self.added_effects()
            self.close()
            return found
        self.n_operands = 0
        part = self.comparison(lambda: self.chain("/", self.power))
        if not part.columns():
            self.refuse(f"{part} names no column, and there is always an intercept")
        if any(isinstance(inner, Spline | Factor) for inner in list(part.parts())[1:]):
            self.refuse("spline() and factor() cannot stand inside another term")
        return [(part,)]

    def chain(self, symbols: str, side: Callable[[], Term]) -> Term:
        found = side()
        while symbol := self.take(symbols):
            found = Operation(found, symbol.replace(":", "*"), side())
        return found

    def comparison(self, side: Callable[[], Term]) -> Term:
        return self.chain("[<>]=?|[≥≤]", side)

    def sum(self) -> Term:
        return self.chain("[-+−]", lambda: self.chain("[*×:/]", self.power))

    def power(self) -> Term:
        self.n_operands += 1
        if self.n_operands > MOST_SIGNS:
            self.refuse("one of its terms has too many signs")
        if self.take("[-−]"):
            size = self.power()
            if isinstance(size, Number):
                return Number(-size.number)
            return Operation(Number(-1), "*", size)
        base = self.operand()
        return Operation(base, "^", self.power()) if self.take(r"\^|\*\*") else base

    def operand(self) -> Term:
        if self.take(r"\("):
            inner = self.comparison(self.sum)
            self.close()
            return inner
        if number := self.take(_NUMBER):
            return Number(float(number))
        if name := self.take_quoted():
            return self.column_or_level(name)
        words = self.take(_WORDS)
        if not words:
            self.refuse_here("a column's name")
        before = self.text.removesuffix(self.rest)
        function = _OTHER_NAMES.get(words.lower(), words.lower())
        is_called = function in (*_CALLED, "i", "bend") or not before.endswith(" ")
        if is_called and self.take(r"\("):
            return self.call(function)
        unit = self.take(r"\([^()]*\)")  # As in a heading such as "Weight (kg)".
        return self.column_or_level(f"{words} {unit}".strip())

    def column_or_level(self, name: str) -> Term:
        if in_brackets := self.take(r"\[[^\]]+\]"):
            return Level(name, in_brackets[1:-1].removeprefix("T."))
        if not self.take("==?"):
            return Column(name)
        level = self.take_quoted() or self.take(_BARE_LEVEL).strip()
        if not level:
            self.refuse_here("a level")
        return Level(name, level)

    def call(self, function: str) -> Term:
        if function not in ("i", "bend"):
            require_known("function", function, _CALLED)
        x, *others = self.arguments()
        if function in ("spline", "bend"):
            return self.spline(x, others) if function == "spline" else self.bend(x, others)
        n_needed = FUNCTIONS[function][0] if function in FUNCTIONS else 1
        if 1 + len(others) != n_needed:
            self.refuse(f"{function}() takes {'one value' if n_needed == 1 else 'two values'}")
        if function in FUNCTIONS:
            return Call(function, (x, *others))
        if function == "i":
            return x
        if not isinstance(x, Column):
            self.refuse(f"{function}() takes a column's name")
        return Factor(x) if function == "factor" else Missing(x.name)

    def arguments(self) -> list[Term]:
        found = [self.comparison(self.sum)]
        while self.take(","):
            found.append(self.comparison(self.sum))
        self.close()
        return found

    def spline(self, x: Term, others: list[Term]) -> Spline:
        knots = self.numbers(others) or (DEFAULT_KNOTS,)
        is_count = len(knots) == 1 and knots[0] in KNOT_COUNTS
        are_knots = len(knots) >= KNOT_COUNTS[0] and list(knots) == sorted(set(knots))
        if not is_count and not are_knots:
            self.refuse(
                "after its column, spline() takes a number of knots from 3 to 7, or at least "
                "three knots in rising order"
            )
        return Spline(x, int(knots[0]) if is_count else knots)

    def bend(self, x: Term, others: list[Term]) -> Bend:
        knots = self.numbers(others)
        if len(knots) != 4 or not knots[0] <= knots[1] < knots[2] < knots[3]:
            self.refuse("bend() takes four knots in rising order")
        return Bend(x, knots)

    def numbers(self, terms: list[Term]) -> tuple[float, ...]:
        numbers = tuple(each.number for each in terms if isinstance(each, Number))
        if len(numbers) < len(terms):
            self.refuse("a spline is of one column, and only numbers may follow it")
        return numbers
