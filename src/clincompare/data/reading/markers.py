"""The markers of a wide table: thousands of numeric columns, which are read as one block.

Among so many, some would look like ids or dates by chance, so their values are not searched for
those. Reading them one by one would also take minutes.
"""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pandas as pd

from ..study import MOST_PREDICTORS
from .columns import Columns
from .identifiers import is_named_as_identifier
from .numeric_columns import read_numeric_columns

_NUMBER = r"[-+\u2212]?[\d.,]+(?:[eE][-+]?\d+)?"  # With no unit, and no other sign.


def read_markers(table: Columns, names: Iterable[str], decimal: str | None) -> pd.DataFrame:
    """Those of the columns that hold bare numbers under a plain heading, if there are very many.

    Otherwise the result is empty, as it is if they cannot all be read with one decimal mark. Each
    column is then read alone, so that a refusal can name it.
    """
    candidates = [name for name in names if _could_be_marker(table, name)]
    if len(candidates) <= MOST_PREDICTORS:
        return pd.DataFrame()
    cells = np.array([table.cells[name].to_numpy() for name in candidates]).T
    codes, values = pd.factorize(cells.ravel())  # A gap has the code -1.
    codes = codes.reshape(cells.shape)
    values = pd.Series(values, dtype=object)

    is_bare = values.astype(str).str.fullmatch(_NUMBER).to_numpy()
    is_marker = np.append(is_bare, True)[codes].all(axis=0) & (codes >= 0).any(axis=0)
    codes = codes[:, is_marker]
    used = values.iloc[np.unique(codes[codes >= 0])]
    with suppress(ValueError):
        ((numbers, mark),) = read_numeric_columns({"": used}, decimal, table.delimiter).values()
        markers = pd.DataFrame(
            numbers.reindex(codes.ravel()).to_numpy().reshape(codes.shape),
            index=table.cells[candidates[0]].index,
            columns=pd.Index(candidates)[is_marker],
        )
        table.decimals.update(dict.fromkeys(markers, mark))
        return markers
    return pd.DataFrame()


def _could_be_marker(table: Columns, name: str) -> bool:
    described = (table.repeated, table.categorical, table.value_labels, table.dates)
    return not any(name in names for names in described) and not is_named_as_identifier(name)
