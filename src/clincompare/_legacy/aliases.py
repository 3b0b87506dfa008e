"""Imports by the paths of earlier releases, which notebooks and saved models still use."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from .old_paths import MOVED

PACKAGE = "clincompare"


class Aliases:
    """Imports an old path as its new module, or as a view of the several that it was split into.

    It is a finder and a loader without their base classes, which would import `random` before
    `python -m clincompare` can keep a user's file of that name out of the way.
    """

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """Claim the old paths, and leave every other to Python."""
        package, _, old_path = name.partition(".")
        if package != PACKAGE or old_path not in MOVED:
            return None
        is_package = any(other.startswith(f"{old_path}.") for other in MOVED)
        return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Leave it to Python to make an empty module."""

    def exec_module(self, module: ModuleType) -> None:
        """Give the module the names of its new homes."""
        old_path = module.__name__.removeprefix(f"{PACKAGE}.")
        homes = [import_module(f"{PACKAGE}.{path}") for path in MOVED[old_path]]
        if len(homes) == 1 and not hasattr(module, "__path__"):
            sys.modules[module.__name__] = homes[0]
            return
        for home in homes:
            for name, value in vars(home).items():
                if not name.startswith("__"):
                    setattr(module, name, value)
