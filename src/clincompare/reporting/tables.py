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
    **{name: metric.label for name, metric in metrics.BY_NAME.items()},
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
CHARACTERS_ON_A_LINE, ROWS_ON_A_PAGE = 60, 30
UNWRAPPED_CELL, COLUMN_GAP, SENTENCE = 30, 3, 50  # in characters


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its index, if that has a name, as columns."""
    return table.reset_index(drop=table.index.names == [None]).rename_axis(columns=None)


def _heading(column: str) -> str:
    if column.startswith("p_"):
        return f"p ({column[2:].replace('_', ' ')})"
    return HEADINGS.get(column, column)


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
        return "<0.001" if float(value) < 0.001 else f"{value:.3f}"
    if decimals is None:
        return plain_number(float(value), 5)
    return str(value) if isinstance(value, Integral) else f"{value:z.{decimals}f}"


def _is_numeric(values: pd.Series) -> bool:
    """Numbers, or text that was written from them, such as "+0.6" or "1.2 to 3.4"."""
    texts = values.dropna().astype(str)
    written = texts.str.fullmatch(rf"[<+−-]?[\d.,]+%?|–|{INTERVAL.pattern}").all()
    return values.dtype.kind in "iuf" or (len(texts) > 0 and bool(written))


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
        """Round numbers, to five digits if `decimals` is None, and give methods their names."""
        table, percent = flat(table), set(percent)
        cells = {
            _heading(str(column)) + (" (%)" if column in percent else ""): [
                _cell(value, str(column), column in percent, decimals) for value in values
            ]
            for column, values in table.items()
        }
        sides = ["right" if _is_numeric(values) else "left" for _, values in table.items()]
        return cls(pd.DataFrame(cells, dtype=object), caption, sides)

    def plain(self) -> str:
        return f"{self.caption}\n{self.cells.to_string(index=False)}"

    def latex(self) -> str:
        style = self.cells.style.hide().format(escaped).format_index(escaped, axis="columns")
        widths = [max(map(len, [name, *values])) for name, values in self.cells.items()]
        wraps = sum(widths) > CHARACTERS_ON_A_LINE
        columns = self._wrapping_columns() if wraps else "".join(side[0] for side in self.sides)
        # LaTeX cuts a floating table off at the foot of the page, with only a warning.
        environment = "longtable" if wraps or len(self.cells) > ROWS_ON_A_PAGE else "table"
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
        for name, values in self.cells.items():
            longest_word = max(map(len, name.split()), default=0)
            longest_cell = min(max(map(len, values), default=0), UNWRAPPED_CELL)
            needs.append(max(longest_word, longest_cell) + COLUMN_GAP)
        ragged = {"left": r"\raggedright", "right": r"\raggedleft"}
        return "".join(
            rf">{{{ragged[side]}\arraybackslash}}"
            rf"p{{\dimexpr\linewidth*{need}/{sum(needs)}-2\tabcolsep}}"
            for need, side in zip(needs, self.sides, strict=True)
        )

    def html(self) -> str:
        return f"<p><em>{html.escape(self.caption)}</em></p>\n{self.grid()}"

    def grid(self) -> str:
        """The HTML table, without its caption."""

        # Written out, because a Styler's random ids and style blocks make noisy, fragile outputs.
        def row(tag: str, cells: Iterable[str]) -> str:
            pairs = zip(self.sides, map(_markup, cells), strict=True)
            inside = "".join(f'<{tag} style="text-align:{s}">{c}</{tag}>' for s, c in pairs)
            return f"<tr>{inside}</tr>"

        body = "\n".join(row("td", cells) for cells in self.cells.to_numpy())
        return (
            '<table class="dataframe">\n'
            f"<thead>{row('th', self.cells.columns)}</thead>\n<tbody>\n{body}\n</tbody></table>"
        )
