"""A small table that comes beside the patients, such as one of labels or of coefficients."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, TypeAlias

import pandas as pd

from ..._checks import listing
from ..._text import quoted
from .cells import as_text, label_key, tidy
from .grid import RawTable
from .header import read_file

Source: TypeAlias = str | Path | pd.DataFrame


class SmallTable(NamedTuple):
    """The cells under known headings, by line number, with None for a gap."""

    cells: pd.DataFrame
    name: str


def read_small_table(
    source: Source, headings: Mapping[str, tuple[str, ...]], n_required: int
) -> SmallTable:
    """Read a file in any format that patients may come in.

    Parameters
    ----------
    source : path or DataFrame
    headings : mapping
        Each heading that is looked for, with other words that may stand for it.
    n_required : int
        How many of the first headings must be there. Any other that is not gets an empty column.
    """
    if isinstance(source, pd.DataFrame):
        raw = RawTable(source.set_axis(range(1, len(source) + 1)), name="The table")
    else:
        raw = read_file(Path(source), next(iter(headings)), None, None, keep_remarks=True)
    places = {label_key(heading): place for place, heading in enumerate(raw.cells.columns)}
    cells = pd.DataFrame(index=raw.cells.index)
    for number, (heading, other_words) in enumerate(headings.items()):
        found = [places[word] for word in (heading, *other_words) if word in places]
        if not found and number < n_required:
            raise ValueError(
                f"{raw.name} needs a column {quoted(heading)}, and has only "
                f"{listing(map(as_text, raw.cells.columns), most=6)}."
            )
        column = [tidy(cell) for cell in raw.cells.iloc[:, found[0]]] if found else None
        cells[heading] = pd.Series(column, cells.index, dtype=object)
    return SmallTable(cells.dropna(how="all"), raw.name)
