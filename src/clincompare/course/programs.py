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

from .worker import CHECKED

# The magics that run their code in the notebook, as if they were not there.
WRAPPING_MAGICS = ("time", "capture", "prun")
EVERY_NAME = "*"  # What `from module import *` is taken to set.


class Statement(NamedTuple):
    """One top-level statement, with the global names that it sets, may change, and reads.

    `reads` has them all. `reads_at_once` are read when the statement runs, and `reads_when_called`
    whenever a function that it defines is called, so that a later cell can still change them.
    """

    code: str
    sets: set[str]
    changes: set[str]
    reads: set[str]
    is_import: bool
    reads_at_once: frozenset[str] = frozenset()
    reads_when_called: frozenset[str] = frozenset()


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
        if self._can_run(name):
            return ""
        if error := self._error_in(name):
            return f"The cell that has {name} cannot be run. {error}"
        return f"No answer: none of your cells sets {name}."

    def has_attempt(self, name: str) -> bool:
        """Whether a cell answers the exercise `name`, even one that is not valid Python."""
        return self._can_run(name) or bool(self._error_in(name))

    def _can_run(self, name: str) -> bool:
        given_to_checks = {_given_to_check(statement, name) for statement in self.statements}
        return bool(self._places_that_set(name) or given_to_checks - {"", name})

    def _error_in(self, name: str) -> str:
        for cell, error in self.unreadable.items():
            if re.search(rf"\b{name}\b", cell):
                return error
        return ""

    def programs(self, name: str) -> list[list[str]]:
        """What sets `name` as each check finds it, as it is defined, and as Run All leaves it.

        Students use a name again further down, both for a better try and for something else.

        Returns
        -------
        list of list of str
            The programs that differ, each as its statements' code. The last check's is first.
        """
        found = [*self.programs_checked(name), self.program_as_left(name)]
        for place in self._places_that_set(name)[-1:]:
            found.append(self._program({name}, place + 1))
        return distinct(found)

    def program_as_left(self, name: str) -> list[str]:
        """What sets `name` as Run All leaves it."""
        return self._program({name}, len(self.statements))

    def programs_checked(self, name: str) -> list[list[str]]:
        """What each check of the exercise `name` is given, from the last check to the first."""
        found = []
        for place, statement in enumerate(self.statements):
            given = _given_to_check(statement, name)
            if given == name:
                found.append(self._program({name}, place))
            elif given:
                naming = _statement(ast.parse(f"{CHECKED} = {given}").body[0])
                found.append([*self._program(naming.reads, place), naming.code])
        return distinct(found[::-1])

    def _program(self, names: set[str], used_at: int) -> list[str]:
        """The code that gives names their values at a place, with all that this code needs."""
        # Each is the place of a statement, and a place at which what it sets is used.
        waiting = set()
        for name in names:
            waiting |= {(source, used_at) for source in self._sources(name, used_at)}
        seen = set()
        while waiting:
            use = waiting.pop()
            seen.add(use)
            waiting |= self._needs(*use) - seen
        chosen = {place for place, _ in seen}
        chosen |= {place for place in self._places_that_set(EVERY_NAME) if place < used_at}
        return [self.statements[place].code for place in sorted(chosen)]

    def _needs(self, place: int, used_at: int) -> set[tuple[int, int]]:
        """The statements that the one at `place` needs, each with a place at which it is used."""
        statement = self.statements[place]
        needs = set()
        for name in statement.reads_at_once:
            for source in self._sources(name, place):  # It may be called here, or kept for later.
                needs |= {(source, place), (source, used_at)}
        for name in statement.reads_when_called:
            needs |= {(source, used_at) for source in self._sources(name, used_at)}
        return needs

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


def distinct(programs: Sequence[list[str]]) -> list[list[str]]:
    """The programs in their order, without repeats."""
    kept = []
    for program in programs:
        if program not in kept:
            kept.append(program)
    return kept


def _given_to_check(statement: Statement, name: str) -> str:
    """The code of what a statement gives to the check of exercise `name`. Empty if it has none."""
    if "check" in statement.reads and name in statement.reads:  # The check that has no key.
        return name
    if "check_exercise" not in statement.reads:
        return ""
    for node in ast.walk(ast.parse(statement.code)):
        match node:
            case ast.Call(ast.Name("check_exercise"), arguments, keywords):
                given = [*arguments, *(keyword.value for keyword in keywords)]
                if len(given) == 2 and ast.unparse(given[0]) == repr(name):
                    return ast.unparse(given[1])
    return ""


def _statements(cell: str) -> list[Statement]:
    # Magics and shell lines become calls of get_ipython(), which marking does not define.
    python = TransformerManager().transform_cell(cell)
    statements = []
    with warnings.catch_warnings(action="ignore"):
        for node in ast.parse(python).body:
            wrapped = _wrapped_code(node)
            statements += [_statement(node)] if wrapped is None else _statements(wrapped)
    return statements


def _wrapped_code(node: ast.stmt) -> str | None:
    """The code under a magic such as `%%capture`, or after `%time`. None for other statements."""
    match node:
        case ast.Expr(
            ast.Call(ast.Attribute(attr=call), [ast.Constant(magic), *_, ast.Constant(str(code))])
        ):
            if call == "run_cell_magic" and magic in WRAPPING_MAGICS:
                return code
            if call == "run_line_magic" and magic == "time":
                return code
    return None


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

    when_called = set()
    if any(isinstance(each, ast.FunctionDef | ast.Lambda) for each in ast.walk(node)):
        for inner_scope in scope.get_children():
            when_called |= _names_read(inner_scope)
    at_once = reads
    if isinstance(node, ast.FunctionDef):  # Only its decorators and defaults are run at once.
        at_once = _names_in([*node.decorator_list, node.args, node.returns or node.args])
    return Statement(
        code, sets, changes, reads, is_import, frozenset(at_once), frozenset(when_called)
    )


def _names_in(nodes: Sequence[ast.AST]) -> set[str]:
    names = set()
    for node in nodes:
        names |= {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
    return names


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
    """The `a` of `a[0] = 1`, `a.b = 1`, `a += 1` and `a.append(1)`, outside functions."""
    names: set[str] = set()
    match node:
        case ast.FunctionDef() | ast.Lambda() | ast.ClassDef():
            return names
        case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
            whole = node.value
            while isinstance(whole, ast.Subscript | ast.Attribute):
                whole = whole.value
            names |= _names_in([whole])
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
