"""For the lessons: exercises that mark themselves, and the students' copy."""

from ..reporting.plots import use_style
from .marking import check
from .report import show_figure, show_table

__all__ = ["check", "show_figure", "show_table", "use_style"]
