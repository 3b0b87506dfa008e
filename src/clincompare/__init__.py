"""Compare classifiers on small clinical data: table, Study, Plan, compare, Results."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import _paths
from ._legacy import aliases

if TYPE_CHECKING:
    from ._exports import *  # noqa: F403

__version__ = _paths.VERSION
sys.meta_path.insert(0, aliases.Aliases())


def __getattr__(name: str) -> Any:
    # On first use, so that workers load no Matplotlib, and a refused file waits for no classifier.
    if name in aliases.MOVED or name in ("classifiers", "course"):
        return import_module(f".{name}", __name__)
    if name == "__all__" or not name.startswith("_"):
        exports = import_module("._exports", __name__)
        for key in exports.__all__:
            globals()[key] = getattr(exports, key)
        globals()["__all__"] = [*exports.__all__, "plots", "rosters", "stats"]
    if name not in globals():
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*__getattr__("__all__"), *globals()})
