"""A user's own classifier, named as FILE.py:NAME. Reading it runs that file."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from .._checks import option, require_known
from .._text import quoted

MODULE = "clincompare_user_model"


@contextmanager
def imported(address: str) -> Iterator[tuple[str, Any]]:
    """The name and its value. Outside the block the module is gone, so workers get its code."""
    file, _, name = address.rpartition(":")
    if not file or not name.isidentifier():
        raise ValueError(f"Give {option('model')} as FILE.py:NAME, not {quoted(address)}.")
    if not (path := Path(file).expanduser()).is_file():
        raise FileNotFoundError(f"There is no file {quoted(file)}.")
    module = sys.modules[MODULE] = ModuleType(MODULE)
    module.__file__ = str(path)
    try:
        try:
            exec(compile(path.read_bytes(), path.name, "exec"), vars(module))
        except Exception as error:
            raise ValueError(f"{path.name} failed: {type(error).__name__}: {error}") from error
        require_known(f"name in {path.name}", name, [n for n in vars(module) if n[0] != "_"])
        yield name, getattr(module, name)
    finally:
        del sys.modules[MODULE]


def load_classifier(address: str) -> tuple[str, Any]:
    """The name, and the classifier that it is, or that it gives when called without arguments."""
    with imported(address) as (name, found):
        try:
            found = found() if callable(found) else found
        except Exception as error:
            raise ValueError(f"Calling {name}() failed: {type(error).__name__}: {error}") from error
    if not all(hasattr(found, method) for method in ("fit", "predict", "get_params")):
        raise ValueError(
            f"{quoted(name)} is no scikit-learn classifier: it needs fit, predict and get_params."
        )
    return name, found
