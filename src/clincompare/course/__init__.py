"""The course: what its lessons import, the students' folder, and marking."""

from importlib import import_module
from typing import Any

# What the lessons import, and the module that holds each name.
_HOMES = {
    "check": ".marking",
    "check_exercise": ".marking",
    "say": "..compendium.notebook_outputs",
    "show_figure": "..compendium.notebook_outputs",
    "show_sliders": ".sliders",
    "show_table": "..compendium.notebook_outputs",
    "use_style": "..reporting.plots",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    # On first use: marking starts a process of `worker` for each student, and it draws nothing.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return sorted([*__all__, *globals()])
