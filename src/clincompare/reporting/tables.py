"""A table as readers see it: in HTML, LaTeX and plain text."""

import html
import re
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

import pandas as pd

from .._text import plain_number
from ..evaluation import metrics
from .latex import escaped, with_stand_ins
from .names import label

METHOD_COLUMNS = ("method", "method_a", "method_b")
HEADINGS = {
    "method_a": "method A",
    "method_b": "method B",
    "err_oob": "out-of-bag error",
    "err_632plus": ".632+ error",
    "err_apparent": "apparent error",
    "n_failed": "failed fits",
    "n_fits": "fits",
    "left_out": "left out",
    "if_missing": "if missing, use",
    "patients": "patients to settle it",
    "supported_if": "supported if",
    "contradicted_if": "contradicted if",
    "monte_carlo": "Monte Carlo error",
    "naive_low": "naive low",
    "naive_high": "naive high",
}
INTERVAL = re.compile(r"\(?[-+−]?[\d.,]+%? to [-+−]?[\d.,]+%?\)?")
WRITTEN_NUMBER = rf"[<+−-]?[\d.,]+%?|–|{INTERVAL.pattern}"
SMALLEST_P = 0.001
ROWS_ON_A_PAGE = 30
# Widths, in characters.
LINE = 60
UNWRAPPED_CELL = 30
COLUMN_GAP = 3
SENTENCE = 50


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its index, if that has a name, as columns."""
    return table.reset_index(drop=table.index.names == [None]).rename_axis(columns=None)


def _heading(column: str) -> str:
    if column.startswith("p_"):
        _, *words = column.split("_")
        return f"p ({' '.join(words)})"
    if column in metrics.BY_NAME:
        return metrics.named(column).label
    return HEADINGS.get(column, column)


def with_readers_names(table: pd.DataFrame) -> pd.DataFrame:
    """A saved table with the names that readers know for its columns, methods and metrics."""
    named = table.copy()
    headings = {}
    for column in table.columns:
        headings[column] = _heading(column).replace("_", " ")
        if column in METHOD_COLUMNS:
            named[column] = table[column].map(label)
        elif column == "metric":
            named[column] = table[column].map(_heading)
    return named.rename(columns=headings)


def _cell(value: Any, column: str, percent: bool, decimals: int | None) -> str:
    if pd.isna(value):
        return "–"
    if column in METHOD_COLUMNS:
        return label(value)
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if not isinstance(value, Real):
        return str(value)
    if percent:
        return f"{100 * float(value):z.1f}"
    if column == "p" or column.startswith("p_"):
        return f"<{SMALLEST_P}" if float(value) < SMALLEST_P else f"{value:.3f}"
    if decimals is None:
        return plain_number(float(value), 5)
    return str(value) if isinstance(value, Integral) else f"{value:z.{decimals}f}"


def _is_numeric(values: pd.Series) -> bool:
    """Numbers, or text that was written from them, such as "+0.6" or "1.2 to 3.4"."""
    if values.dtype.kind in "iuf":
        return True
    texts = values.dropna().astype(str)
    return len(texts) > 0 and bool(texts.str.fullmatch(WRITTEN_NUMBER).all())


def _longest(texts: Iterable[str]) -> int:
    return max((len(text) for text in texts), default=0)


def _markup(cell: str) -> str:
    """A cell as HTML. An interval wraps as a whole, and a sentence keeps some room."""
    markup = INTERVAL.sub(r'<span style="white-space:nowrap">\g<0></span>', html.escape(cell))
    return f'<div style="min-width:11em">{markup}</div>' if len(cell) > SENTENCE else markup


class Formatted(NamedTuple):
    """A table whose cells are all text."""

    cells: pd.DataFrame
    caption: str
    sides: list[str]  # each column's alignment

    @classmethod
    def of(
        cls, table: pd.DataFrame, caption: str, percent: Iterable[str], decimals: int | None
    ) -> Self:
        """Round a table's numbers, and give its methods and columns the names that readers know.

        Parameters
        ----------
        table : DataFrame
            Its index is shown only if it has a name.
        caption : str
        percent : iterable of str
            The columns of fractions to show as percentages.
        decimals : int or None
            For the other numbers, apart from p-values. None gives five significant digits.
        """
        percent = set(percent)
        cells = {}
        sides = []
        for column, values in flat(table).items():
            is_percent = column in percent
            heading = _heading(str(column))
            if is_percent:
                heading += " (%)"
            cells[heading] = [_cell(value, str(column), is_percent, decimals) for value in values]
            sides.append("right" if _is_numeric(values) else "left")
        return cls(pd.DataFrame(cells, dtype=object), caption, sides)

    def plain(self) -> str:
        """The caption and the table as plain text."""
        return f"{self.caption}\n{self.cells.to_string(index=False)}"

    def latex(self) -> str:
        """The table as LaTeX, which needs the packages array, booktabs and longtable."""
        width = 0
        for heading, values in self.cells.items():
            width += _longest([heading, *values])
        wraps = width > LINE
        letters = "".join(side[0] for side in self.sides)  # LaTeX's "l" and "r"
        columns = self._wrapping_columns() if wraps else letters
        # LaTeX cuts a floating table off at the foot of the page, with only a warning.
        environment = "longtable" if wraps or len(self.cells) > ROWS_ON_A_PAGE else "table"
        style = self.cells.style.hide().format(escaped).format_index(escaped, axis="columns")
        source = style.to_latex(
            caption=escaped(self.caption),
            hrules=True,
            column_format=columns,
            environment=environment,
        )
        return with_stand_ins(source)

    def _wrapping_columns(self) -> str:
        """LaTeX columns that share the line, by what each needs once its text may wrap."""
        needs = []
        for heading, values in self.cells.items():
            longest_word = _longest(heading.split())
            longest_cell = min(_longest(values), UNWRAPPED_CELL)
            needs.append(max(longest_word, longest_cell) + COLUMN_GAP)
        columns = ""
        for need, side in zip(needs, self.sides, strict=True):
            ragged = r"\raggedright" if side == "left" else r"\raggedleft"
            width = rf"\dimexpr\linewidth*{need}/{sum(needs)}-2\tabcolsep"
            columns += rf">{{{ragged}\arraybackslash}}p{{{width}}}"
        return columns

    def html(self) -> str:
        """The caption and the table as HTML."""
        return f"<p><em>{html.escape(self.caption)}</em></p>\n{self.grid()}"

    def grid(self) -> str:
        """The HTML table, without its caption."""
        # Written out, because a Styler's random ids and style blocks make noisy, fragile outputs.
        head = self._html_row("th", self.cells.columns)
        body = "\n".join(self._html_row("td", cells) for cells in self.cells.to_numpy())
        return (
            f'<table class="dataframe">\n<thead>{head}</thead>\n<tbody>\n{body}\n</tbody></table>'
        )

    def _html_row(self, tag: str, cells: Iterable[str]) -> str:
        inside = ""
        for side, cell in zip(self.sides, cells, strict=True):
            inside += f'<{tag} style="text-align:{side}">{_markup(cell)}</{tag}>'
        return f"<tr>{inside}</tr>"
