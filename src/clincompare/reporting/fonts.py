"""Letters that the figures' font lacks, such as Chinese or Hindi: another font, or a stand-in."""

import re
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ft2font import FaceFlags, FT2Font
from matplotlib.text import Text

REGULAR_WEIGHT = 400
NO_FONT = (
    "No font on this computer has the letters of some names, so figures show a number in their "
    "place, and a table before each gives the names. To have them drawn, install the Noto Sans "
    "font for your script and run again. On Debian or Ubuntu: sudo apt install fonts-noto-cjk "
    "fonts-noto-core"
)


class Font(NamedTuple):
    """A font file. Plainer fonts sort first."""

    slanted: bool
    from_regular: int  # the distance of its weight from the regular one
    serif: bool
    path: str
    letters: frozenset[str]


def with_fonts(ax: Axes) -> Axes:
    """Give each text the installed fonts that it needs, for a plot that users show themselves."""
    for text in ax.findobj(Text):
        _add_fonts(text)
    return ax


def make_legible(figure: Figure) -> dict[str, str]:
    """Give each text the installed fonts that it needs; where there are none, number its name.

    Text that its own font can draw is left alone, so it is the same on every machine.

    Returns
    -------
    dict
        For each text that now holds a number, what it said before.
    """
    tick_labels = {}
    for axis in figure.findobj(Axis):
        tick_labels[axis] = axis.get_ticklabels()  # This call gives them their text.
    names: list[str] = []
    replaced = {}
    for text in figure.findobj(Text):
        lacking = _add_fonts(text)
        if lacking:
            before = text.get_text()
            text.set_text(_with_number(before, lacking, names))
            replaced[_as_prose(text.get_text())] = _as_prose(before)
    # An axis writes its labels anew when it is drawn, so it has to be told as well.
    for axis, labels in tick_labels.items():
        texts = [label.get_text() for label in labels]
        if any(_as_prose(text) in replaced for text in texts):
            axis.set_ticks(axis.get_ticklocs(), texts)
    return replaced


def _add_fonts(text: Text) -> set[str]:
    """Add fallback fonts to a text, and return the letters that it still cannot draw."""
    own = _read(font_manager.findfont(text.get_fontproperties()))
    lacking = set(text.get_text()) - {"\n"}
    if own:
        lacking -= own.letters
    if not lacking:
        return lacking
    fonts = _installed()
    while fonts:
        best = max(fonts, key=lambda font: len(font.letters & lacking))
        if not best.letters & lacking:
            break
        text.set_fontfamily([*text.get_fontfamily(), _family(best.path, text.get_fontweight())])
        lacking -= best.letters
    return lacking


def _installed() -> list[Font]:
    """Not Matplotlib's own list, which is made once and misses a font installed on our advice."""
    fonts = []
    for path in font_manager.findSystemFonts():
        font = _read(path)
        if font:
            fonts.append(font)
    return sorted(fonts)


@cache
def _read(path: str) -> Font | None:
    """A font, unless Matplotlib cannot draw letters with it."""
    try:
        file = FT2Font(str(path))
        entry = font_manager.ttfFontProperty(file)
    except (OSError, RuntimeError, ValueError):  # damaged, or made of bitmaps
        return None
    only_boxes = re.search("last *resort", entry.name, re.IGNORECASE)
    if only_boxes or FaceFlags.COLOR in file.face_flags:
        return None
    return Font(
        slanted=entry.style != "normal",
        from_regular=abs(int(entry.weight) - REGULAR_WEIGHT),
        serif="Sans" not in entry.name,
        path=path,
        letters=frozenset(map(chr, file.get_charmap())),
    )


@cache
def _family(path: str, weight: Any) -> str:
    """Register one file as a family of that weight, or Matplotlib would look for another file."""
    name = f"{Path(path).name} as {weight}"
    entry = font_manager.FontEntry(fname=path, name=name, weight=weight, size="scalable")
    font_manager.fontManager.ttflist.append(entry)
    return name


def _with_number(text: str, lacking: set[str], names: list[str]) -> str:
    """Put a number in place of all from the first lacking letter to the last. `names` grows."""
    places = [place for place, letter in enumerate(text) if letter in lacking]
    start = places[0]
    end = places[-1] + 1
    name = text[start:end]
    if name not in names:
        names.append(name)
    return f"{text[:start]}[{names.index(name) + 1}]{text[end:]}"


def _as_prose(text: str) -> str:
    """A user's name as it was given: on one line, and without the escapes of `not_math`."""
    return " ".join(text.replace(r"\$", "$").split())
