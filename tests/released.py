"""A description of the interface, as it is recorded in `reference/interface_*.json`."""

import argparse
import inspect
import json
import re
from importlib import import_module


def arguments(function):
    """Each argument's name, kind, and plain default; failing that, whether it is required."""
    parameters = inspect.signature(getattr(function, "py_func", function)).parameters.values()
    plain = (str, int, float, tuple, type(None))
    return [
        [
            p.name,
            p.kind.name,
            repr(p.default) if isinstance(p.default, plain) else p.default is p.empty,
        ]
        for p in parameters
    ]


def describe(value):
    """A callable's arguments, and a class's public members with theirs."""
    if not inspect.isclass(value):
        return {"": arguments(value)} if callable(value) else {}
    found = {} if issubclass(value, BaseException) else {"": arguments(value)}
    ours = [cls for cls in value.__mro__ if cls.__module__.startswith("clincompare")]
    names = {name for cls in ours for name in (*vars(cls), *inspect.get_annotations(cls))}
    for name in (name for name in names if name[0] != "_"):
        member = getattr(value, name, None)
        if not name.endswith("_request"):
            found[name] = arguments(member) if callable(member) else []
    return found


def flags():
    (commands,) = (
        action.choices
        for action in import_module("clincompare.cli").build_parser()._actions
        if isinstance(action, argparse._SubParsersAction)
    )
    return {
        name: [flag for action in command._actions for flag in action.option_strings]
        for name, command in commands.items()
    }


def targets(root):
    return re.findall(r"(?m)^([a-z]+):.*## ", (root / "Makefile").read_text())


def notebook_parameters(root):
    found = {}
    for path in sorted(root.glob("notebooks/**/[0l]*.ipynb")):
        cells = json.loads(path.read_bytes())["cells"]
        (cell,) = (c for c in cells if "parameters" in c["metadata"].get("tags", []))
        found[path.stem] = re.findall(r"(?m)^(\w+)[: ]", "".join(cell["source"]))
    return found
