"""The import paths of version 0.1.0, which notebooks, students' copies and pickles still use."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# For each released module, the modules that now hold its names.
MOVED = {
    **{name: f"data.{name}" for name in ("cohorts", "study")},
    **{name: f"design.{name}" for name in ("plan", "preparation", "tuning")},
    **{name: f"evaluation.{name}" for name in ("inference", "stats")},
    **{name: f"engine.{name}" for name in ("comparison", "results")},
    **{f"course.{name}": f"compendium.course.{name}" for name in ("marking", "student_copy")},
    **{f"own_data.{name}": f"reporting.{name}" for name in ("narrative", "page")},
    **{f"publishing.{name}": f"compendium.{name}" for name in ("parameters", "report")},
    **{f"publishing.{name}": f"compendium.{name}" for name in ("runner", "verify")},
    "claims": "compendium.claims",
    "course": "compendium.course.for_lessons",
    "estimates": "evaluation.estimates evaluation.metrics",
    "own_data": "",
    "own_data.screening": "data.screening data.limits data.leaks design.plan",
    "plots": "reporting.plots",
    "publishing": "",
    "publishing.manifest": "compendium.manifest compendium.publishing",
    "publishing.reproduce": "compendium.jobs compendium.reproduce",
    "publishing.tables": "reporting.tables",
    "reading": "data.table",
    "reading.cells": "data.cells",
    "reading.files": "data.files data.grid data.header",
    "reading.table": "data.table data.identifiers",
    "rosters": "design.rosters reporting.names",
    "simulation": "compendium.simulation",
}


class Aliases(MetaPathFinder, Loader):
    """Imports an old path as its new module, or as a view of the several that it was split into."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        package, _, old = name.partition(".")
        if package != __package__ or old not in MOVED:
            return None
        return ModuleSpec(name, self, is_package=any(key.startswith(f"{old}.") for key in MOVED))

    def exec_module(self, module: ModuleType) -> None:
        new = MOVED[module.__name__.partition(".")[2]].split()
        homes = [import_module(f".{name}", __package__) for name in new]
        if len(homes) == 1 and not hasattr(module, "__path__"):
            sys.modules[module.__name__] = homes[0]
        for home in homes:
            vars(module).update({k: v for k, v in vars(home).items() if not k.startswith("__")})
