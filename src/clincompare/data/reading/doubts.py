"""Notes on predictors that were read as they stand, and may mean something else."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from ..._checks import listing, option
from ..._text import counted, quoted
from .cells import QUANTITY, as_text
from .identifiers import are_unrounded

_GAP_CODE = re.compile(r"-?(9+[78]?|9{2,}\.9+|8{2,}|7{2,})|-[178]")
_ERROR = re.compile(r"#[^\s#]+[!?]|Err:\d+")


def doubts(name: str, x: pd.Series, labels: Mapping[Any, str]) -> Iterator[str]:
    """What to tell the user about one predictor. `labels` are an SPSS or Stata file's."""
    if x.dtype == "category":
        if has_mixed_units(x):
            yield f"{mixed_units(name)}, and was read as categories. {UNITS_ADVICE}"
        if errors := [level for level in x.cat.categories if _ERROR.fullmatch(level)]:
            yield (
                f"In {quoted(name)}, the spreadsheet's error {listing(errors)} was read as a "
                f"category. If it is a gap, say so with {option('missing')}."
            )
        return
    for code in _gap_codes(x.dropna(), labels):
        label = f", labelled {quoted(labels[code])}," if code in labels else ""
        yield (
            f"In {quoted(name)}, {as_text(code)}{label} is far from the other values, and was used "
            f"as a number in {counted((x == code).sum(), 'row')}. If it stands for a gap, give "
            f"{quoted(f'{name}={as_text(code)}')} to {option('missing')}."
        )
    if could_be_serial(x):
        yield (
            f"Column {quoted(name)} holds long whole numbers that seldom repeat. If they are ids "
            f"or dates, leave it out with {option('drop')}."
        )


def _gap_codes(x: pd.Series, labels: Mapping[Any, str]) -> list[float]:
    """Values such as 999 or -99, and labelled ones, that lie well outside the rest."""
    values = pd.Series(x.unique()).sort_values()
    ends = {*values[:3], *values[-3:]}
    codes = sorted(v for v in ends if v in labels or _GAP_CODE.fullmatch(as_text(v)))

    def is_far(code: float) -> bool:
        rest = values[~values.isin([c for c in codes if abs(c) >= abs(code) / 2])]
        gap = max(code - rest.max(), rest.min() - code)
        return len(rest) > 1 and (
            gap > (rest.max() - rest.min()) / 2 or code < -1 < 0 <= rest.min()
        )

    return [code for code in codes if is_far(code)]


def could_be_serial(x: pd.Series) -> bool:
    """Whether a column of numbers would pass for ids or dates, though also for counts."""
    known = x.dropna()
    long = known.quantile(0.25) >= 10_000 and known.min() > 0 and (known % 1 == 0).all()
    return bool(long and known.nunique() > max(10, len(known) / 5) and are_unrounded(known))


UNITS_ADVICE = "If it is a measurement, write all of it in one unit, and without signs."


def mixed_units(name: str) -> str:
    """The start of a sentence on such a column."""
    return f"Column {quoted(name)} holds numbers with different units or signs beside them"


def has_mixed_units(cells: pd.Series) -> bool:
    """Whether most of a column's values are quantities, and more of them than a scale has."""
    values = [as_text(cell).lstrip("<>≤≥=~ ") for cell in cells.dropna().unique()]
    found = [match for match in map(QUANTITY.fullmatch, values) if match]
    units = {match["unit"] for match in found}
    return len(found) > len(values) / 2 and len({m["number"] for m in found}) > max(4, len(units))
