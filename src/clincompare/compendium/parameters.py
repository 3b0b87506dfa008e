"""Checks on notebook parameters, which papermill itself passes through unseen."""

import ast
import json
import re
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from .._checks import require_known
from .._paths import NOTEBOOKS

# These say where and how a notebook runs, never what it finds, and so stay out of the reports.
LOCAL = ("output_dir", "reports_dir", "n_jobs", "cache", "scheduler")
PATHS = ("file", "validate", "model", "labels", "tested")  # A report keeps only the file's name.
_TYPES = {"bool": bool, "int": int, "float": float, "str": str, "list": list}
_TYPE_COMMENT = re.compile(r"# type: (\w+\|[\w|]+)")


class _Parameter(NamedTuple):
    value: Any
    types: tuple[type, ...]


def _declared_in(source: str) -> dict[str, _Parameter]:
    """Each name's literal value and its types: those that the line declares, or else its own.

    Our notebooks declare them as `name = 1  # type: str|int  its help`, since papermill cannot
    read a `|` in an annotation. Copies of earlier notebooks have `name: str | int = 1`.
    """
    lines = source.split("\n")
    declared = {}
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.AnnAssign) and statement.value:
            name = ast.unparse(statement.target)
            value = ast.literal_eval(statement.value)
            types = _types_in(ast.unparse(statement.annotation))
        elif isinstance(statement, ast.Assign):
            name = ast.unparse(statement.targets[0])
            value = ast.literal_eval(statement.value)
            comment = _TYPE_COMMENT.search(lines[statement.lineno - 1])
            types = _types_in(comment[1]) if comment else (type(value),)
        else:
            continue
        declared[name] = _Parameter(value, types)
    return declared


def _types_in(union: str) -> tuple[type, ...]:
    return tuple(_TYPES[name.strip()] for name in union.split("|"))


def for_the_record(given: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters that a report keeps, with nothing of this machine in them."""
    recorded = {}
    for name, value in given.items():
        if name in PATHS:
            recorded[name] = Path(value).name
        elif name not in LOCAL:
            recorded[name] = value
    return recorded


def values_in(source: str) -> dict[str, Any]:
    """The values that a parameters cell sets."""
    return {name: parameter.value for name, parameter in _declared_in(source).items()}


def names_in(notebook: str) -> list[str]:
    """The parameters of a source notebook, given by its path under `notebooks/`."""
    cells = json.loads((NOTEBOOKS / f"{notebook}.ipynb").read_bytes())["cells"]
    for cell in cells:
        if "parameters" in cell["metadata"].get("tags", []):
            return list(values_in("".join(cell["source"])))
    return []


def check(parameters_cell: str, given: Mapping[str, Any]) -> None:
    """Refuse a name that the cell does not set, or a value of another type."""
    declared = _declared_in(parameters_cell)
    for name, value in given.items():
        require_known("parameter", name, declared)
        types = declared[name].types
        is_whole_for_float = type(value) is int and float in types
        if type(value) not in types and not is_whole_for_float:
            expected = " or ".join(kind.__name__ for kind in types)
            raise ValueError(f"Parameter {name!r} must be of type {expected}, not {value!r}.")


def from_text(parameters_cell: str, name: str, text: str) -> Any:
    """A value typed on the command line, as the parameter's type if it can be read as one."""
    declared = _declared_in(parameters_cell)
    types = declared[name].types if name in declared else ()
    if str in types and float not in types:  # A label or a sheet may look like a number.
        return text
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def check_injected() -> None:
    """Inside a notebook that papermill was called on directly, check what it injected.

    IPython's history is the only place that has the defaults and the injected values apart: the
    namespace has them merged, and papermill tells the kernel neither the notebook's path nor its
    parameters. Our own runner checks them beforehand, and does not depend on this.
    """
    from IPython import get_ipython

    cells = getattr(get_ipython(), "user_ns", {}).get("In", [])
    for defaults, injected in pairwise(cells[1:4]):  # Only the abstract's cell may come first.
        if injected.startswith("# Parameters\n"):
            check(defaults, values_in(injected))
