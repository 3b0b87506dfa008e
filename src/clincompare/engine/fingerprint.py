"""A digest of an estimator's parameters and of the code behind it.

This follows every name that the loaded bytecode uses. Installed libraries count by name and
version. Each simpler way serves a stale fit, or none:

- `joblib.Memory` and `inspect.getsource` see a function, but not the helpers that it calls.
- A pickle holds imported code by its name alone, and cloudpickle's bytes differ between runs.
- A checksum of the source files misses a class that is defined in a notebook, and takes a file
  that was edited after its import for the code that ran.
"""

import dis
import hashlib
import inspect
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache, partial
from importlib.util import find_spec, resolve_name
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import joblib

_LIBRARY_FOLDERS = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
_NUMERIC_LIBRARIES = ("numpy", "scipy", "sklearn", "pandas", "numba")
# Attributes that Python and scikit-learn put on a class at some point after it is defined.
_BOOKKEEPING = ("__", "_abc_", "_sklearn_auto_wrap")


def fingerprint(*values: Any) -> str:
    """A digest that is the same in every process, and changes when the results might."""
    versions = [_version(name) for name in _NUMERIC_LIBRARIES]
    return hashlib.sha256("\0".join(_tokens([versions, *values], {})).encode()).hexdigest()


def _version(module: str) -> str:
    return str(getattr(sys.modules.get(module.partition(".")[0]), "__version__", ""))


@cache
def _is_library(module: str) -> bool:
    top = module.partition(".")[0]
    if top in (__name__.partition(".")[0], "__main__"):
        return False
    file = getattr(sys.modules.get(top), "__file__", None) or ""
    installed = file.startswith(_LIBRARY_FOLDERS) or "site-packages" in file
    # An installed package without a version is read like the user's own code.
    return top in sys.stdlib_module_names or (installed and bool(_version(top)))


def _tokens(value: Any, seen: dict[int, Any]) -> Iterator[str]:
    """A value as pieces of text. An object that was `seen` before is only referred to."""
    if isinstance(value, str | bytes | int | float | complex | range | None):
        yield repr(value)
    elif isinstance(value, set | frozenset):
        yield from sorted("".join(_tokens(item, {})) for item in value)
    elif isinstance(value, list | tuple | dict):
        yield f"{type(value).__name__}[{len(value)}]"
        for item in value.items() if isinstance(value, dict) else value:
            yield from _tokens(item, seen)
    elif id(value) in seen:
        yield f"again {list(seen).index(id(value))}"
    else:
        seen[id(value)] = value  # Held, so that its id is not reused.
        yield from _tokens(_contents(value), seen)


def _contents(value: Any) -> Any:
    """What an object stands for, as simpler values."""
    if isinstance(value, ModuleType):
        return value.__name__, _version(value.__name__)
    if isinstance(value, CodeType):
        return value.co_code, value.co_consts, value.co_names, value.co_exceptiontable
    if isinstance(value, type | FunctionType):
        module = value.__module__ or "__main__"
        if _is_library(module):
            return module, value.__qualname__, _version(module)
        return _class_contents(value) if isinstance(value, type) else _function_contents(value)
    if isinstance(value, MethodType):
        return value.__func__, value.__self__
    if isinstance(value, partial):
        return value.func, value.args, value.keywords
    if isinstance(value, property):
        return value.fget
    if isinstance(value, cached_property):
        return value.func
    if hasattr(value, "py_func"):  # A Numba kernel.
        return value.py_func, value.targetoptions.get("fastmath")
    if hasattr(value, "__wrapped__"):
        return value.__wrapped__
    if hasattr(value, "get_params"):
        return type(value), value.get_params(deep=False), getattr(value, "__dict__", None)
    if not _is_library(type(value).__module__) and hasattr(value, "__dict__"):
        return type(value), vars(value)
    try:
        return joblib.hash(value)
    except Exception:  # Locks, open files and the like hold nothing that a result depends on.
        return type(value)


def _class_contents(cls: type) -> Any:
    members = {}
    for name, member in vars(cls).items():
        is_bookkeeping = name.startswith(_BOOKKEEPING) and not isinstance(member, FunctionType)
        if not is_bookkeeping and not name.endswith("_request"):  # scikit-learn's routing
            members[name] = member
    return cls.__qualname__, cls.__bases__, members


@lru_cache(maxsize=4096)
def _instructions(code: CodeType) -> list[dis.Instruction]:
    return list(dis.get_instructions(code))


def _function_contents(function: FunctionType) -> Any:
    """Its code and defaults, and the value of every name that it, or a function inside it, uses."""
    instructions = []
    names: set[str] = set()
    for code in _with_inner_code(function.__code__):
        instructions += _instructions(code)
        names.update(code.co_names)
    used = {}
    for step in instructions:
        if step.opname == "LOAD_GLOBAL" and step.argval in function.__globals__:
            used[step.argval] = function.__globals__[step.argval]
    closure = list(inspect.getclosurevars(function).nonlocals.values())
    modules = [value for value in [*used.values(), *closure] if isinstance(value, ModuleType)]
    modules += _imported_inside(function, instructions)
    defaults = function.__defaults__, function.__kwdefaults__
    return function.__code__, defaults, closure, used, modules, _attributes(modules, sorted(names))


def _with_inner_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner_code(constant)


def _attributes(modules: list[ModuleType], names: list[str]) -> list[Any]:
    """What those names hold in the user's modules: `helpers.scale(x)` depends on `scale`."""
    found = []
    to_search = list(modules)
    for module in to_search:
        if _is_library(module.__name__):
            continue
        for name in names:
            if name in vars(module):
                value = vars(module)[name]
                found.append(value)
                if isinstance(value, ModuleType) and value not in to_search:
                    to_search.append(value)
    return found


def _imported_inside(function: FunctionType, steps: list[dis.Instruction]) -> Iterator[ModuleType]:
    for place, step in enumerate(steps):
        if step.opname == "IMPORT_NAME":
            # The two steps before an import load its number of dots and the names that it takes.
            n_dots = steps[place - 2].argval
            taken = steps[place - 1].argval or ()
            relative = "." * n_dots + step.argval
            name = resolve_name(relative, function.__globals__.get("__package__"))
            if find_spec(name.partition(".")[0]):
                yield __import__(name, fromlist=taken)
