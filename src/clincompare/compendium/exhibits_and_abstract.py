"""A study as an article: numbered tables and figures, and an abstract that leads to them."""

import base64
import html
import re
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

SIGNPOST = "clincompare_signpost"  # In the metadata of an output that only JupyterLab needs.


class Exhibit(NamedTuple):
    """A table or a figure. One that is saved and not shown has no number."""

    kind: str  # "Table" or "Figure"
    name: str  # of its files
    number: int | None
    caption: str

    @property
    def label(self) -> str:
        """Such as "Table 3"."""
        return f"{self.kind} {self.number}"


class Abstract:
    """Holds the top of a notebook for the abstract, which its last cell works out."""

    def __init__(self) -> None:
        waiting = "The abstract will stand here when the last cell has run."
        self.place = display({"text/plain": waiting}, raw=True, display_id=True)


def verdict_table(verdicts: pd.DataFrame, address: str = "") -> str:
    """Claims and their verdicts as an HTML table, each with a link to its evidence.

    Parameters
    ----------
    verdicts : DataFrame
        With the columns `claim`, `statement`, `verdict`, `exhibit` (the evidence's label) and
        `evidence` (its anchor), as in a report's `tables/evidence.csv`.
    address : str
        The notebook that holds the evidence, if it is not the one that shows this table.
    """
    left = 'style="text-align:left"'
    rows = []
    for row in verdicts.itertuples():
        claim = html.escape(f"{row.claim}. {row.statement}")
        verdict = f"<strong>{html.escape(str(row.verdict))}</strong>"
        link = f'<a href="{address}#{row.evidence}">{row.exhibit}</a>'
        rows.append(f"<tr><td {left}>{claim}</td><td {left}>{verdict} ({link})</td></tr>")
    head = f"<tr><th {left}>Claim</th><th {left}>Verdict</th></tr>"
    body = "\n".join(rows)
    return f'<table class="verdicts"><thead>{head}</thead><tbody>{body}</tbody></table>'


class Article(Report):
    """A `Report` whose tables and figures are numbered as they are shown.

    Parameters
    ----------
    folder, cohort
        As for `Report`.

    Attributes
    ----------
    exhibits : dict
        Each `Exhibit` so far, by its anchor in the page.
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
        """Record an exhibit, and give its anchor."""
        anchor = _anchor_of(kind, name)
        number = self._number_for(kind, anchor) if shown else None
        self.exhibits[anchor] = Exhibit(kind, name, number, caption)
        return anchor

    def _number_for(self, kind: str, anchor: str) -> int:
        """The next number of that kind, or the same as before if a cell is run again."""
        earlier = self.exhibits.get(anchor)
        if earlier and earlier.number:
            return earlier.number
        n_shown = 0
        for exhibit in self.exhibits.values():
            if exhibit.kind == kind and exhibit.number:
                n_shown += 1
        return n_shown + 1

    def _heading(self, anchor: str) -> str:
        exhibit = self.exhibits[anchor]
        words = f"<strong>{exhibit.label}.</strong> {html.escape(exhibit.caption)}"
        # JupyterLab looks for its own attribute, and adds that only in an untrusted notebook.
        return f'<p class="exhibit" id="{anchor}" data-jupyter-id="{anchor}">{words}</p>'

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
        """Save a table, and show it under the next number.

        The arguments are those of `Report.table`. `redoes` names the paper's table that this one
        repeats, such as "Table 3".
        """
        typeset = table.drop(columns=list(csv_only)) if as_read is None else as_read
        caption = _with_original(caption, redoes)
        formatted = self._save_table(name, table, typeset, caption, percent, decimals)
        anchor = self._enter("Table", name, formatted.caption, show)
        if show:
            self._show_numbered(anchor, formatted, f"tables/{name}.csv")

    def _show_numbered(self, anchor: str, formatted: Formatted, file: str) -> None:
        plain = f"{self.exhibits[anchor].label}. {formatted.plain()}"
        show_html(f"{self._heading(anchor)}\n{formatted.grid()}", plain, download(file))
        _show_signpost(anchor)

    def figure(self, name: str, drawing: Any, alt: str, redoes: str = "") -> None:
        """Save a figure, and show it under the next number with `alt` as its caption.

        `redoes` names the paper's figure or table that this one repeats.
        """
        png = self._save_figure(name, drawing, alt)
        caption = self._of_cohort(alt)
        anchor = self._enter("Figure", name, _with_original(caption, redoes), shown=True)
        show_html(self._heading(anchor), f"{self.exhibits[anchor].label}. {caption}")
        show_png(png, caption, download(f"figures/{name}.pdf"))
        _show_signpost(anchor)

    def _anchor(self, name: str) -> str:
        """From "table differences" or "figure errors"."""
        kind, _, exhibit_name = name.partition(" ")
        anchor = _anchor_of(kind, exhibit_name)
        if anchor not in self.exhibits or not self.exhibits[anchor].number:
            raise ValueError(f"No {name} has been shown.")
        return anchor

    def link(self, name: str) -> str:
        """A link, for computed prose, to "table NAME" or "figure NAME"."""
        anchor = self._anchor(name)
        return f'<a href="#{anchor}">{self.exhibits[anchor].label}</a>'

    def _evidence(self, verdicts: pd.Series, evidence: Mapping[str, str]) -> pd.DataFrame:
        """Save and give the table that `verdict_table` takes."""
        table = verdicts.rename_axis(["claim", "statement"]).rename("verdict").reset_index()
        anchors = [self._anchor(evidence[claim]) for claim in table["claim"]]
        table["exhibit"] = [self.exhibits[anchor].label for anchor in anchors]
        table["evidence"] = anchors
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

        Parameters
        ----------
        abstract : Abstract
            The place that the notebook's first cell kept.
        question, data, findings, deviations : str
            The abstract's paragraphs, in Markdown.
        figure : str
            The name of the main figure, which the abstract repeats.
        verdicts : Series, optional
            A phrase for each claim, indexed by the claim and its statement.
        evidence : mapping
            Each claim's table or figure, named as for `link`.
        deviations_heading : str
        """
        opening = f"**Question.** {question}\n\n**Data.** {data}\n\n**Findings.** {findings}"
        closing = f"**{deviations_heading}.** {deviations}"
        main_figure = self._repeated_figure(figure)
        claims = "" if verdicts is None else verdict_table(self._evidence(verdicts, evidence))
        body = f"{mistune.html(opening)}\n{claims}\n{main_figure}\n{mistune.html(closing)}"
        markup = f'<div class="abstract">{body}</div>'
        abstract.place.update(as_html(markup, f"{opening}\n\n{closing}"), raw=True)
        self._list_unshown()

    def _repeated_figure(self, name: str) -> str:
        """A figure that has been shown, as HTML whose heading links to it."""
        reference = f"figure {name}"
        caption = html.escape(self.exhibits[self._anchor(reference)].caption)
        png = (self.folder / "figures" / f"{name}.png").read_bytes()
        source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
        heading = f'<p class="exhibit"><strong>{self.link(reference)}.</strong> {caption}</p>'
        return f'{heading}\n<p><img alt="{caption}" src="{source}"></p>'

    def _list_unshown(self) -> None:
        folder = seen_from_notebook(self.folder, ".")
        files = []
        items = []
        for exhibit in self.exhibits.values():
            if exhibit.number:
                continue
            file = f"{exhibit.name}.csv"
            link = f'<a href="{folder}/tables/{file}" download>{file}</a>'
            files.append(file)
            items.append(f"<li>{link}: {html.escape(exhibit.caption)}</li>")
        show_html(f"<ul>{''.join(items)}</ul>", "\n".join(files))


def _anchor_of(kind: str, name: str) -> str:
    """An exhibit's address within the page, such as "table-told-apart"."""
    return re.sub("[_ ]", "-", f"{kind.lower()}-{name}")


def _show_signpost(anchor: str) -> None:
    """Let a link from another notebook find an exhibit while JupyterLab is still opening this one.

    No output is drawn by then, and JupyterLab can search only the headings in Markdown. This hidden
    one leads it to the cell, where it goes to the first element of that name: the caption.
    """
    heading = f'<h6 class="jp-toc-ignore" hidden>{anchor}</h6>'
    display({"text/markdown": heading, "text/plain": ""}, raw=True, metadata={SIGNPOST: True})


def _with_original(caption: str, redoes: str) -> str:
    return f"{caption} Redoes the paper's {redoes}." if redoes else caption
