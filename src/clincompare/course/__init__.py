"""What the lessons import, as `clincompare.course`."""

from ..compendium.notebook_outputs import say, show_figure, show_table
from ..reporting.plots import use_style
from .marking import check, check_exercise
from .sliders import show_sliders

__all__ = [
    "check", "check_exercise", "say", "show_figure", "show_sliders", "show_table", "use_style",
]  # fmt: skip
