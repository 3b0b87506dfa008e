"""A description of the interface, as it is recorded in `reference/interface_*.json`."""

import argparse
import inspect
import json
import re
from importlib import import_module


def arguments(function):
    """Each argument's name, kind, and plain default; failing that, whether it is required."""
    parameters = inspect.signature(getattr(function, "py_func", function)).parameters.values()
    described = []
    for parameter in parameters:
        if isinstance(parameter.default, str | int | float | tuple | None):
            default = repr(parameter.default)
        else:
            default = parameter.default is parameter.empty
        described.append([parameter.name, parameter.kind.name, default])
    return described


def describe(value):
    """A callable's arguments, and a class's public members with theirs."""
    if not inspect.isclass(value):
        return {"": arguments(value)} if callable(value) else {}
    found = {} if issubclass(value, BaseException) else {"": arguments(value)}
    for name in _own_members(value):
        # scikit-learn adds methods such as `set_fit_request` to every estimator.
        if not name.startswith("_") and not name.endswith("_request"):
            member = getattr(value, name, None)
            found[name] = arguments(member) if callable(member) else []
    return found


def _own_members(cls):
    """The names that a class has from this library, and not from another's base class."""
    names = set()
    for base in cls.__mro__:
        if base.__module__.startswith("clincompare"):
            names.update(vars(base), inspect.get_annotations(base))
    return names


def flags():
    """The flags of each command."""
    found = {}
    for name, command in _commands().items():
        found[name] = []
        for action in command._actions:
            found[name] += action.option_strings
    return found


def _commands():
    for action in import_module("clincompare.cli").build_parser()._actions:
        if isinstance(action, argparse._SubParsersAction):
            return action.choices
    raise LookupError("The parser has no commands.")


def targets(root):
    return re.findall(r"(?m)^([a-z]+):.*## ", (root / "Makefile").read_text())


def notebook_parameters(root):
    found = {}
    for path in sorted(root.glob("notebooks/**/[0l]*.ipynb")):
        for cell in json.loads(path.read_bytes())["cells"]:
            if "parameters" in cell["metadata"].get("tags", []):
                found[path.stem] = re.findall(r"(?m)^(\w+)[: ]", "".join(cell["source"]))
    return found
