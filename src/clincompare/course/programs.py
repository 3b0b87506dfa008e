"""The part of a student's notebook that one answer needs.

Only that part is run, so that marking does not repeat the lesson's simulations, and a crash or an
endless loop elsewhere in the notebook costs the answer nothing.
"""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from IPython.core.inputtransformer2 import TransformerManager

TIMING = re.compile(r"\A\s*%%time\b.*")


class Statement(NamedTuple):
    """One top-level statement, with the global names that it sets, may change, and reads."""

    code: str
    sets: set[str]
    changes: set[str]
    reads: set[str]
    imports: bool


def _reads(scope: symtable.SymbolTable) -> set[str]:
    own = {s.get_name() for s in scope.get_symbols() if s.is_referenced() and s.is_global()}
    return own.union(*map(_reads, scope.get_children()))


def _changed(node: ast.AST) -> Iterator[str]:
    """The `a` of `a[0] = 1`, `a += 1` and `a.append(1)`, outside functions."""
    if isinstance(node, ast.FunctionDef | ast.Lambda | ast.ClassDef):
        return
    match node:
        case (
            ast.Subscript(value=ast.Name(name), ctx=ast.Store())
            | ast.AugAssign(target=ast.Name(name))
            | ast.Expr(ast.Call(ast.Attribute(ast.Name(name))))
        ):
            yield name
    for child in ast.iter_child_nodes(node):
        yield from _changed(child)


def _loop_names(node: ast.AST, kind: Any) -> set[str]:
    loops: list[Any] = [each for each in ast.walk(node) if isinstance(each, kind)]
    return {n.id for loop in loops for n in ast.walk(loop.target) if isinstance(n, ast.Name)}


def _statement(node: ast.stmt) -> Statement:
    code = ast.unparse(node)
    table = symtable.symtable(code, "cell", "exec")
    sets = {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}
    if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
        sets = {"*"}
    changes = set(_changed(node))
    reads = _reads(table) | changes
    if isinstance(node, ast.If | ast.For | ast.While | ast.Try | ast.Match):
        reads |= sets  # What it may not get to set keeps its earlier value.
    sets -= _loop_names(node, ast.comprehension)  # From Python 3.12, symtable counts them.
    reads -= _loop_names(node, ast.comprehension | ast.For)
    return Statement(code, sets, changes, reads, isinstance(node, ast.Import | ast.ImportFrom))


def _statements(cell: str) -> list[Statement]:
    # Magics and shell lines become calls of get_ipython(), which marking does not define.
    python = TransformerManager().transform_cell(TIMING.sub("", cell))
    with warnings.catch_warnings(action="ignore"):
        return [_statement(node) for node in ast.parse(python).body]


class Code:
    """The code cells of a notebook."""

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
        if any(name in statement.sets for statement in self.statements):
            return ""
        for cell, error in self.unreadable.items():
            if re.search(rf"\b{name}\b", cell):
                return f"The cell that has {name} cannot be run. {error}"
        return f"No answer: none of your cells sets {name}."

    def _sources(self, name: str, user: int) -> set[int]:
        """The statements that give `name` the value that the one at `user` finds."""
        setting = [place for place, each in enumerate(self.statements) if name in each.sets]
        if not setting:
            return set()
        # A function may also use what is defined below it.
        start = max((place for place in setting if place < user), default=setting[0])
        if self.statements[start].imports:  # plt.plot() and the like change no answer.
            return {start}
        return {start, *(p for p in range(start, user) if name in self.statements[p].changes)}

    def programs(self, name: str) -> list[list[str]]:
        """What sets `name` as its last check finds it and, if that differs, as Run All leaves it.

        Students use the name again further down, both for a better try and for something else.
        """
        checks = [
            place
            for place, each in enumerate(self.statements)
            if {"check_exercise", name} <= each.reads
        ]
        found = [self._program(name, user) for user in (*checks[-1:], len(self.statements))]
        return found[:1] if found[0] == found[-1] else found

    def _program(self, name: str, user: int) -> list[str]:
        chosen = {place for place, each in enumerate(self.statements) if "*" in each.sets}
        waiting = self._sources(name, user)
        while waiting:
            chosen.add(user := waiting.pop())
            for needed in self.statements[user].reads:
                waiting |= self._sources(needed, user) - chosen
        return [self.statements[place].code for place in sorted(chosen)]
