"""How much room text needs, in ems: multiples of its font's size.

Text is measured in the DejaVu Sans that comes with Matplotlib, so that every machine gives the
same answer. It is the font of the figures, and about as wide as any that a reader's screen has.
"""

import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import matplotlib
import pandas as pd
from matplotlib.ft2font import FT2Font, LoadFlags

from .tables import INTERVAL

LONGEST_WORD = 12  # Some twenty letters or digits. A table may break a longer word.
SENTENCE = 25  # A longer cell gets the room of the longest word, so that it is not a ribbon.
WIDEST_COLUMN = 30  # No cell asks for more, or it would starve the other columns.
USUAL_LETTER = 0.65
OTHER_FONTS = 1.06  # DejaVu Serif, which stands in for Word's font on Linux, is a little wider.


@cache
def _font(bold: bool) -> FT2Font:
    file = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return FT2Font(str(Path(matplotlib.get_data_path(), "fonts", "ttf", file)))


@cache
def _letter_width(letter: str, bold: bool) -> float:
    font = _font(bold)
    if font.get_char_index(ord(letter)):
        return font.load_char(ord(letter), LoadFlags.NO_SCALE).horiAdvance / font.units_per_EM
    if unicodedata.east_asian_width(letter) in ("W", "F"):  # wide, or full width
        return 1
    is_mark = unicodedata.category(letter) == "Mn"  # It sits over or under a letter.
    return 0 if is_mark else USUAL_LETTER


def text_width(text: str, bold: bool = False) -> float:
    """The width of one line. Letters that DejaVu lacks are taken at their usual width."""
    return sum(_letter_width(letter, bold) for letter in text)


class Needs(NamedTuple):
    """The width that a column needs so that these parts of its text each stay on one line."""

    least: float  # numbers and ordinary words
    names: float  # `least`, and long names
    intervals: float  # `least`, and intervals
    cells: float  # everything


def is_long(cell: str, bold: bool = False) -> bool:
    """Whether a cell holds a sentence, or a word that may have to be broken."""
    return text_width(cell, bold) > SENTENCE or _widest(cell.split(), bold) > LONGEST_WORD


def _widest(texts: Iterable[str], bold: bool) -> float:
    return max((text_width(text, bold) for text in texts), default=0)


def _cell_needs(cell: str, bold: bool) -> Needs:
    word = _widest(cell.split(), bold)
    least = LONGEST_WORD if is_long(cell, bold) else word
    return Needs(
        least,
        names=max(least, word) if word <= WIDEST_COLUMN else least,  # A wider one breaks anyway.
        intervals=max(least, _widest(INTERVAL.findall(cell), bold)),
        cells=min(text_width(cell, bold), WIDEST_COLUMN),
    )


def column_needs(cells: pd.DataFrame) -> list[Needs]:
    """What each column of a table of text needs, under its bold heading."""
    columns = []
    for heading, texts in cells.items():
        needs = [_cell_needs(str(heading), bold=True)]
        needs += [_cell_needs(text, bold=False) for text in texts]
        greatest = pd.DataFrame(needs).max()
        columns.append(Needs(*(OTHER_FONTS * greatest)))
    return columns
