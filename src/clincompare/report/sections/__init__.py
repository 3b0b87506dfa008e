"""What each part of the report shows, a file for each, with a function for each notebook cell.

A function takes what its cell has computed, begins its own step of the paper, and so replaces
whatever it wrote before. One for an optional analysis takes None too, and then only clears.
"""

from . import (
    appendix,
    calculator,
    classes,
    comparison,
    conclusion,
    follow_up,
    further,
    manuscript,
    model,
    patients,
    stated,
    threshold,
    validation,
    validation_report,
    wide,
)
from .draft import DraftPaper

__all__ = [
    "DraftPaper",
    "appendix",
    "calculator",
    "classes",
    "comparison",
    "conclusion",
    "follow_up",
    "further",
    "manuscript",
    "model",
    "patients",
    "stated",
    "threshold",
    "validation",
    "validation_report",
    "wide",
]
