"""The part of a student's notebook that one answer needs.

Only that part is run, so that marking does not repeat the lesson's simulations, and a crash or an
endless loop elsewhere in the notebook costs the answer nothing.
"""

import ast
import re
import symtable
import warnings
from collections.abc import Sequence
from typing import NamedTuple

from IPython.core.inputtransformer2 import TransformerManager

TIME_MAGIC = re.compile(r"\A\s*%%time\b.*")
EVERY_NAME = "*"  # What `from module import *` is taken to set.


class Statement(NamedTuple):
    """One top-level statement, with the global names that it sets, may change, and reads."""

    code: str
    sets: set[str]
    changes: set[str]
    reads: set[str]
    is_import: bool


class Code:
    """The code cells of a notebook.

    Parameters
    ----------
    cells : sequence of str
        Each cell's source, in the notebook's order.

    Attributes
    ----------
    statements : list of Statement
        Those of all cells that are valid Python. A statement's *place* is its index here.
    unreadable : dict
        The error of each other cell, by its source.
    """

    def __init__(self, cells: Sequence[str]) -> None:
        self.statements: list[Statement] = []
        self.unreadable: dict[str, str] = {}
        for cell in cells:
            try:
                self.statements += _statements(cell)
            except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
                self.unreadable[cell] = f"{type(error).__name__}: {error}"

    def fault(self, name: str) -> str:
        """Why `name` cannot be run, as a sentence. Empty if it can."""
        if self._places_that_set(name):
            return ""
        for cell, error in self.unreadable.items():
            if re.search(rf"\b{name}\b", cell):
                return f"The cell that has {name} cannot be run. {error}"
        return f"No answer: none of your cells sets {name}."

    def programs(self, name: str) -> list[list[str]]:
        """What sets `name` as its last check finds it and, if that differs, as Run All leaves it.

        Students use the name again further down, both for a better try and for something else.

        Returns
        -------
        list of list of str
            One program or two, each as its statements' code.
        """
        end = len(self.statements)
        last_check = end
        for place, statement in enumerate(self.statements):
            if "check_exercise" in statement.reads and name in statement.reads:
                last_check = place
        as_checked = self._program(name, last_check)
        as_left = self._program(name, end)
        if as_checked == as_left:
            return [as_checked]
        return [as_checked, as_left]

    def _program(self, name: str, read_at: int) -> list[str]:
        """The code that gives `name` its value at a place, with all that this code needs."""
        chosen = set(self._places_that_set(EVERY_NAME))
        waiting = self._sources(name, read_at)
        while waiting:
            place = waiting.pop()
            chosen.add(place)
            for needed in self.statements[place].reads:
                waiting |= self._sources(needed, place) - chosen
        return [self.statements[place].code for place in sorted(chosen)]

    def _sources(self, name: str, read_at: int) -> set[int]:
        """The places of the statements that give `name` the value that it has at `read_at`."""
        setting = self._places_that_set(name)
        if not setting:
            return set()
        above = [place for place in setting if place < read_at]
        start = above[-1] if above else setting[0]  # A function may use what is defined below it.
        sources = {start}
        if self.statements[start].is_import:  # plt.plot() and the like change no answer.
            return sources
        for place in range(start, read_at):
            if name in self.statements[place].changes:
                sources.add(place)
        return sources

    def _places_that_set(self, name: str) -> list[int]:
        places = []
        for place, statement in enumerate(self.statements):
            if name in statement.sets:
                places.append(place)
        return places


def _statements(cell: str) -> list[Statement]:
    # Magics and shell lines become calls of get_ipython(), which marking does not define.
    python = TransformerManager().transform_cell(TIME_MAGIC.sub("", cell))
    with warnings.catch_warnings(action="ignore"):
        return [_statement(node) for node in ast.parse(python).body]


def _statement(node: ast.stmt) -> Statement:
    code = ast.unparse(node)
    scope = symtable.symtable(code, "cell", "exec")
    if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
        sets = {EVERY_NAME}
    else:
        sets = _names_set(scope)
    changes = _names_changed(node)
    reads = _names_read(scope) | changes
    if isinstance(node, ast.If | ast.For | ast.While | ast.Try | ast.Match):
        reads |= sets  # What it may not get to set keeps its earlier value.

    comprehension_variables = _loop_variables(node, ast.comprehension)
    sets -= comprehension_variables  # From Python 3.12, symtable counts them.
    reads -= comprehension_variables | _loop_variables(node, ast.For)
    is_import = isinstance(node, ast.Import | ast.ImportFrom)
    return Statement(code, sets, changes, reads, is_import)


def _names_set(scope: symtable.SymbolTable) -> set[str]:
    names = set()
    for symbol in scope.get_symbols():
        if symbol.is_assigned() or symbol.is_imported():
            names.add(symbol.get_name())
    return names


def _names_read(scope: symtable.SymbolTable) -> set[str]:
    """The global names that are read in a scope, or in any function inside it."""
    names = set()
    for symbol in scope.get_symbols():
        if symbol.is_referenced() and symbol.is_global():
            names.add(symbol.get_name())
    for inner_scope in scope.get_children():
        names |= _names_read(inner_scope)
    return names


def _names_changed(node: ast.AST) -> set[str]:
    """The `a` of `a[0] = 1`, `a += 1` and `a.append(1)`, outside functions."""
    names: set[str] = set()
    match node:
        case ast.FunctionDef() | ast.Lambda() | ast.ClassDef():
            return names
        case ast.Subscript(value=ast.Name(name), ctx=ast.Store()):
            names.add(name)
        case ast.AugAssign(target=ast.Name(name)):
            names.add(name)
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))):
            names.add(name)
    for child in ast.iter_child_nodes(node):
        names |= _names_changed(child)
    return names


def _loop_variables(node: ast.AST, kind: type[ast.For] | type[ast.comprehension]) -> set[str]:
    """The `a` and `b` of each `for a, b in ...` of that kind, anywhere in a statement."""
    names = set()
    for loop in ast.walk(node):
        if isinstance(loop, kind):
            for target in ast.walk(loop.target):
                if isinstance(target, ast.Name):
                    names.add(target.id)
    return names
