"""Checks on notebook parameters, which papermill itself passes through unseen."""

import ast
import json
import re
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

from .._checks import require_known
from .._paths import NOTEBOOKS

# These say where and how a notebook runs, never what it finds, and so stay out of the reports.
LOCAL = ("output_dir", "reports_dir", "n_jobs", "cache", "scheduler")
PATHS = ("file", "validate", "model")  # A report keeps only the file's name.
_TYPES = {"bool": bool, "int": int, "float": float, "str": str, "list": list}
_TYPE_COMMENT = re.compile(r"# type: (\w+\|[\w|]+)")


def _assignments(source: str) -> dict[str, tuple[Any, tuple[type, ...]]]:
    """Each name's literal value and its types: those that the line declares, or else its own.

    Our notebooks declare them as `name = 1  # type: str|int  its help`, since papermill cannot
    read a `|` in an annotation. Copies of earlier notebooks have `name: str | int = 1`.
    """
    found, texts = {}, source.split("\n")
    for line in ast.parse(source).body:
        if isinstance(line, ast.AnnAssign) and line.value:
            name, value = ast.unparse(line.target), ast.literal_eval(line.value)
            kinds = _types_in(ast.unparse(line.annotation))
        elif isinstance(line, ast.Assign):
            name, value = ast.unparse(line.targets[0]), ast.literal_eval(line.value)
            comment = _TYPE_COMMENT.search(texts[line.lineno - 1])
            kinds = _types_in(comment[1]) if comment else (type(value),)
        else:
            continue
        found[name] = (value, kinds)
    return found


def _types_in(union: str) -> tuple[type, ...]:
    return tuple(_TYPES[name.strip()] for name in union.split("|"))


def for_the_record(given: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters that a report keeps, with nothing of this machine in them."""
    return {k: Path(v).name if k in PATHS else v for k, v in given.items() if k not in LOCAL}


def values_in(source: str) -> dict[str, Any]:
    """The values that a parameters cell sets."""
    return {name: value for name, (value, _) in _assignments(source).items()}


def names_in(notebook: str) -> list[str]:
    """The parameters of a source notebook, given by its path under `notebooks/`."""
    cells = json.loads((NOTEBOOKS / f"{notebook}.ipynb").read_bytes())["cells"]
    for cell in cells:
        if "parameters" in cell["metadata"].get("tags", []):
            return list(values_in("".join(cell["source"])))
    return []


def check(parameters_cell: str, given: Mapping[str, Any]) -> None:
    """Refuse a name that the cell does not set, or a value of another type."""
    declared = _assignments(parameters_cell)
    for name, value in given.items():
        require_known("parameter", name, declared)
        kinds = declared[name][1]
        if type(value) not in kinds and not (type(value) is int and float in kinds):
            expected = " or ".join(kind.__name__ for kind in kinds)
            raise ValueError(f"Parameter {name!r} must be of type {expected}, not {value!r}.")


def from_text(parameters_cell: str, name: str, text: str) -> Any:
    """A value typed on the command line, as the parameter's type if it can be read as one."""
    declared = _assignments(parameters_cell)
    if name in declared and str in declared[name][1]:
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
