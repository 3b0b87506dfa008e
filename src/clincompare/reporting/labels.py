"""Users' names as the labels of a figure: wrapped, and shortened where they are very long.

`textwrap` counts letters, whose widths differ threefold, and would part a letter from its marks.
"""

import re
import unicodedata
from collections.abc import Iterable
from itertools import zip_longest

from .._text import not_math
from .widths import text_width

NAME_WIDTH = 18.5  # in ems: a third of a figure, and enough for the name of any method of ours
BETWEEN_WORDS = re.compile(r"(?<=[_/-])|(?= )|(?<=[a-z])(?=[A-Z])")  # in snake_case, camelCase too


def fitted(names: Iterable[object], width: float = NAME_WIDTH) -> list[str]:
    """Labels for names that are shown together, with no line much over `width` ems.

    A long name keeps its first two lines, its last, and any that tell it from another name.
    """
    wrapped = [_lines(str(name), width) for name in names]
    return [not_math(_shortened(lines, wrapped)) for lines in wrapped]


def _printable(letter: str) -> str:
    if letter.isspace():
        return " "
    return "\ufffd" if unicodedata.category(letter) == "Cc" else letter


def _lines(name: str, width: float) -> list[str]:
    lines = []
    for given_line in name.split("\n"):
        rest = "".join(_printable(letter) for letter in given_line)
        while text_width(rest) > width:
            end = _end_of_line(rest, width)
            lines.append(rest[:end].rstrip())
            rest = rest[end:].lstrip()
        lines.append(rest)
    return lines


def _end_of_line(text: str, width: float) -> int:
    """After the last word that fits, or failing that after the last whole letter."""
    end = 1
    while text_width(text[: end + 1]) <= width:
        end += 1
    for place in range(end, end // 3, -1):  # An earlier gap would leave the line too short.
        if BETWEEN_WORDS.match(text, place):
            return place
    while end > 1 and unicodedata.category(text[end]).startswith("M"):  # a mark on a letter
        end -= 1
    return end


def _shortened(lines: list[str], others: list[list[str]]) -> str:
    kept = {0, 1, len(lines) - 1}
    for other in others:
        for number, (line, other_line) in enumerate(zip_longest(lines, other)):
            if line != other_line:
                kept.add(number)
                break
    shown = []
    for number, line in enumerate(lines):
        if number in kept:
            shown.append(line)
        elif not shown[-1].endswith("…"):
            shown[-1] += "…"
    return "\n".join(shown)
