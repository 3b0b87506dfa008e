"""A study as an article: numbered tables and figures, and an abstract that leads to them."""

import base64
import html
from collections.abc import Iterable, Mapping
from copy import copy
from pathlib import Path
from typing import Any, NamedTuple, Self

import mistune
import pandas as pd
from IPython.display import display

from ..reporting.tables import Formatted
from .notebook_outputs import Report, as_html, download, show_html, show_png
from .publishing import seen_from_notebook


class Exhibit(NamedTuple):
    """A table or a figure. One that is saved and not shown has no number."""

    kind: str
    number: int | None
    caption: str

    @property
    def label(self) -> str:
        return f"{self.kind} {self.number}"


class Abstract:
    """Holds the top of a notebook for the abstract, which its last cell works out."""

    def __init__(self) -> None:
        waiting = "The abstract will stand here when the last cell has run."
        self.place = display({"text/plain": waiting}, raw=True, display_id=True)


def verdict_table(verdicts: pd.DataFrame, address: str = "") -> str:
    """Claims and their verdicts, each with a link to its evidence in the notebook at `address`."""
    rows = (
        f'<tr><td style="text-align:left">{html.escape(f"{row.claim}. {row.statement}")}</td>'
        f'<td style="text-align:left"><strong>{html.escape(str(row.verdict))}</strong> '
        f'(<a href="{address}#{row.evidence}">{row.exhibit}</a>)</td></tr>'
        for row in verdicts.itertuples()
    )
    heads = "".join(f'<th style="text-align:left">{name}</th>' for name in ("Claim", "Verdict"))
    body = "\n".join(rows)
    return f'<table class="verdicts"><thead><tr>{heads}</tr></thead><tbody>{body}</tbody></table>'


class Article(Report):
    """A `Report` whose tables and figures are numbered as they are shown.

    `redoes` names the table or figure of the paper that one of ours repeats.
    """

    def __init__(self, folder: str | Path, cohort: str | None = None) -> None:
        super().__init__(folder, cohort)
        self.exhibits: dict[str, Exhibit] = {}

    def about(self, cohort: str) -> Self:
        """The same article, for tables and figures that must name other data."""
        view = copy(self)
        view.cohort = cohort
        return view

    def _enter(self, kind: str, name: str, caption: str, shown: bool) -> str:
        """Number an exhibit, as before if its cell is run again, and give its anchor."""
        anchor = f"{kind.lower()}-{name.replace('_', '-')}"
        earlier = self.exhibits.get(anchor)
        count = sum(each.kind == kind and bool(each.number) for each in self.exhibits.values())
        number = (earlier and earlier.number or count + 1) if shown else None
        self.exhibits[anchor] = Exhibit(kind, number, caption)
        return anchor

    def _heading(self, anchor: str) -> str:
        exhibit = self.exhibits[anchor]
        words = f"<strong>{exhibit.label}.</strong> {html.escape(exhibit.caption)}"
        return f'<p class="exhibit" id="{anchor}">{words}</p>'

    def table(
        self,
        name: str,
        table: pd.DataFrame,
        caption: str,
        percent: Iterable[str] = (),
        decimals: int | None = 2,
        show: bool = True,
        csv_only: Iterable[str] = (),
        as_read: pd.DataFrame | None = None,
        redoes: str = "",
    ) -> None:
        """Save and show a table. Readers see `as_read`, if given, and the CSV holds `table`."""
        typeset = table.drop(columns=list(csv_only)) if as_read is None else as_read
        formatted = self._save_table(
            name, table, typeset, _mapped(caption, redoes), percent, decimals
        )
        anchor = self._enter("Table", name, formatted.caption, show)
        if show:
            self._show_numbered(anchor, formatted, f"tables/{name}.csv")

    def _show_numbered(self, anchor: str, formatted: Formatted, file: str) -> None:
        plain = f"{self.exhibits[anchor].label}. {formatted.plain()}"
        show_html(f"{self._heading(anchor)}\n{formatted.grid()}", plain, download(file))

    def figure(self, name: str, drawing: Any, alt: str, redoes: str = "") -> None:
        """Save and show a figure, whose caption is `alt`."""
        png, caption = self._save_figure(name, drawing, alt), self._of_cohort(alt)
        anchor = self._enter("Figure", name, _mapped(caption, redoes), shown=True)
        show_html(self._heading(anchor), f"{self.exhibits[anchor].label}. {caption}")
        show_png(png, caption, download(f"figures/{name}.pdf"))

    def _anchor(self, name: str) -> str:
        """From "table differences" or "figure errors"."""
        anchor = name.replace(" ", "-").replace("_", "-")
        if anchor not in self.exhibits or not self.exhibits[anchor].number:
            raise ValueError(f"No {name} has been shown.")
        return anchor

    def link(self, name: str) -> str:
        """A link, for computed prose, to "table NAME" or "figure NAME"."""
        anchor = self._anchor(name)
        return f'<a href="#{anchor}">{self.exhibits[anchor].label}</a>'

    def _evidence(self, verdicts: pd.Series, evidence: Mapping[str, str]) -> pd.DataFrame:
        table = verdicts.rename_axis(["claim", "statement"]).rename("verdict").reset_index()
        anchors = [self._anchor(evidence[claim]) for claim in table["claim"]]
        table = table.assign(exhibit=[self.exhibits[a].label for a in anchors], evidence=anchors)
        self.table("evidence", table, "Where each verdict's evidence stands.", show=False)
        return table

    def finish(
        self,
        abstract: Abstract,
        *,
        question: str,
        data: str,
        findings: str,
        figure: str,
        deviations: str,
        verdicts: pd.Series | None = None,
        evidence: Mapping[str, str] = {},
        deviations_heading: str = "Deviations from the paper",
    ) -> None:
        """Write the abstract at the top, and list here the tables that were not shown.

        The texts are Markdown, and `figure` is the main figure's name. `verdicts` has a phrase for
        each (claim, statement), and `evidence` names each claim's table or figure, as for `link`.
        """
        caption = self.exhibits[self._anchor(f"figure {figure}")].caption
        png = base64.b64encode((self.folder / "figures" / f"{figure}.png").read_bytes()).decode()
        opening = f"**Question.** {question}\n\n**Data.** {data}\n\n**Findings.** {findings}"
        closing = f"**{deviations_heading}.** {deviations}"
        parts = [
            mistune.html(opening),
            "" if verdicts is None else verdict_table(self._evidence(verdicts, evidence)),
            f'<p class="exhibit"><strong>{self.link(f"figure {figure}")}.</strong> '
            f"{html.escape(caption)}</p>",
            f'<p><img alt="{html.escape(caption)}" src="data:image/png;base64,{png}"></p>',
            mistune.html(closing),
        ]
        markup = '<div class="abstract">' + "\n".join(map(str, parts)) + "</div>"
        abstract.place.update(as_html(markup, f"{opening}\n\n{closing}"), raw=True)
        self._list_unshown()

    def _list_unshown(self) -> None:
        folder = seen_from_notebook(self.folder, ".")
        files = {
            f"{anchor.removeprefix('table-').replace('-', '_')}.csv": exhibit.caption
            for anchor, exhibit in self.exhibits.items()
            if not exhibit.number
        }
        items = (
            f'<li><a href="{folder}/tables/{file}" download>{file}</a>: {html.escape(caption)}</li>'
            for file, caption in files.items()
        )
        show_html(f"<ul>{''.join(items)}</ul>", "\n".join(files))


def _mapped(caption: str, redoes: str) -> str:
    return f"{caption} Redoes the paper's {redoes}." if redoes else caption
