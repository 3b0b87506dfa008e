"""What a notebook shows and saves: tables as CSV and LaTeX, figures as PNG and PDF."""

import base64
import html
import warnings
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import matplotlib.pyplot as plt
import pandas as pd
from IPython import get_ipython
from IPython.display import Markdown, display

from .._text import csv_text, not_math, plain_warning
from ..reporting import fonts, plots
from ..reporting.tables import Formatted, flat
from .parameters import check_injected
from .refusals import show_refusals_briefly

# JupyterLab points a link at its server's /files/, but takes the click for its own viewer, which
# keeps an old page and runs no script. Other programs leave the address alone, and need the click.
PAST_THE_VIEWER = "if (this.pathname.includes('/files/')) event.stopImmediatePropagation()"
KEY_CAPTION = "Names in the next figure for which there was no font."
PNG_DPI = 110


class _Pictures(NamedTuple):
    png: bytes
    pdf: bytes


def say(markdown: str) -> None:
    """Show prose whose numbers were computed. Not for a user's text, which may hold markup."""
    display(Markdown(markdown))


def download(file: str, content: bytes | None = None) -> dict[str, Any]:
    """An output's metadata, from which the site offers a file.

    Parameters
    ----------
    file : str
        Its path from the notebook's folder or, if it was not saved, the name to give it.
    content : bytes, optional
        That of a file that was not saved, which is then embedded in the notebook.
    """
    offer = {"download": file}
    if content is not None:
        offer["base64"] = _base64(content)
    return {"clincompare": offer}


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def as_html(markup: str, plain: str) -> dict[str, str]:
    """Markup of our own, with its plain text for where no HTML is drawn."""
    # The classes keep MathJax from typesetting a dollar sign in the user's text.
    wrapped = f'<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto">{markup}</div>'
    return {"text/html": wrapped, "text/plain": plain}


def show_html(markup: str, plain: str, metadata: dict[str, Any] | None = None) -> None:
    """Show what `as_html` gives."""
    display(as_html(markup, plain), raw=True, metadata=metadata)


def show_text(paragraphs: str | Iterable[str]) -> None:
    """Show paragraphs exactly as written."""
    paragraphs = [paragraphs] if isinstance(paragraphs, str) else list(paragraphs)
    markup = "".join(f"<p>{html.escape(paragraph)}</p>" for paragraph in paragraphs)
    show_html(markup, "\n".join(paragraphs))


def show_link(text: str, address: str) -> None:
    """Show a link that opens a file in a new tab of the browser."""
    attributes = f'href="{quote(address)}" target="_blank" onclick="{PAST_THE_VIEWER}"'
    show_html(f"<a {attributes}>{html.escape(text)}</a>", address)


def show_png(png: bytes, alt: str, metadata: dict[str, Any] | None = None) -> None:
    """Show a picture with alternative text."""
    content = {"image/png": _base64(png), "text/plain": alt}
    display(content, raw=True, metadata={"image/png": {"alt": alt}, **(metadata or {})})


def _pictures(drawing: Any) -> _Pictures:
    """A figure as PNG and as PDF, with no date or version in either."""
    figure = drawing.figure
    figure.set_dpi(PNG_DPI)
    figure.draw_without_rendering()  # The layout is worked out once, for both formats.
    box = figure.get_tightbbox().padded(plt.rcParams["savefig.pad_inches"])
    pdf = BytesIO()
    png = BytesIO()
    # An engine of None means the default one, to which Matplotlib also returns after each save.
    with plt.rc_context({"figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)
        figure.savefig(pdf, format="pdf", bbox_inches=box, metadata={"CreationDate": None})
        figure.savefig(png, format="png", dpi=PNG_DPI, bbox_inches=box, metadata={"Software": None})
    plt.close(figure)
    return _Pictures(png.getvalue(), pdf.getvalue())


def _key(replaced: dict[str, str]) -> pd.DataFrame:
    """The names that a figure cannot draw, as a table, which the reader's own fonts set."""
    return pd.DataFrame(replaced.items(), columns=["in the figure", "stands for"])


def show_figure(drawing: Any, alt: str) -> None:
    """Show a figure without saving it. The site offers it as a PDF.

    Parameters
    ----------
    drawing : Figure or Axes
        It is closed afterwards.
    alt : str
        What it shows, for a reader who cannot see it.
    """
    replaced = fonts.make_legible(drawing.figure)
    if replaced:
        warnings.warn(fonts.NO_FONT, stacklevel=2)
        show_table(_key(replaced), KEY_CAPTION)
    pictures = _pictures(drawing)
    show_png(pictures.png, alt, download("figure.pdf", pictures.pdf))


def show_table(
    table: pd.DataFrame, caption: str, percent: Iterable[str] = (), decimals: int = 2
) -> None:
    """Show a table without saving it. The site offers it as CSV.

    Parameters
    ----------
    table : DataFrame
    caption : str
    percent : iterable of str
        The columns of fractions to show as percentages.
    decimals : int
        For the other numbers.
    """
    formatted = Formatted.of(table, caption, percent, decimals)
    csv = csv_text(flat(table))
    show_html(formatted.html(), formatted.plain(), download("table.csv", csv.encode()))


class Report:
    """A notebook's output folder.

    Parameters
    ----------
    folder : path
        Gets `tables/` and `figures/`.
    cohort : str, optional
        Named in every table and figure.

    Attributes
    ----------
    html : dict
        Each table and figure so far, by name, as self-contained HTML.
    """

    def __init__(self, folder: str | Path, cohort: str | None = None) -> None:
        check_injected()
        plots.use_style()
        if shell := get_ipython():
            warnings.formatwarning = plain_warning
            show_refusals_briefly(shell)
        self.folder = Path(folder).expanduser()
        self.cohort = cohort
        self.html: dict[str, str] = {}
        self._warned_of_fonts = False

    def _path(self, kind: str, file: str) -> Path:
        (self.folder / kind).mkdir(parents=True, exist_ok=True)
        return self.folder / kind / file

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
    ) -> None:
        """Save a table as CSV and LaTeX, and show it.

        Parameters
        ----------
        name : str
            The stem of its files in `tables/`.
        table : DataFrame
        caption : str
        percent : iterable of str
            The columns that readers see as percentages. The CSV keeps them as fractions.
        decimals : int or None
            For the other numbers that readers see.
        show : bool
            With False, the table is only saved.
        csv_only : iterable of str
            Columns for programs, which are left out of what is typeset for readers.
        as_read : DataFrame, optional
            Another shape of the table, to typeset in its place.
        """
        typeset = table.drop(columns=list(csv_only)) if as_read is None else as_read
        formatted = self._save_table(name, table, typeset, caption, percent, decimals)
        if show:
            self._show_table(name, formatted)

    def _of_cohort(self, caption: str) -> str:
        return f"{self.cohort}. {caption}" if self.cohort else caption

    def _save_table(
        self,
        name: str,
        table: pd.DataFrame,
        typeset: pd.DataFrame,
        caption: str,
        percent: Iterable[str],
        decimals: int | None,
    ) -> Formatted:
        data = flat(table)
        if self.cohort:
            data = data.assign(cohort=self.cohort)
        formatted = Formatted.of(typeset, self._of_cohort(caption), percent, decimals)
        self._path("tables", f"{name}.csv").write_bytes(csv_text(data).encode())
        self._path("tables", f"{name}.tex").write_bytes(formatted.latex().encode())
        self.html[name] = formatted.html()
        return formatted

    def _show_table(self, name: str, formatted: Formatted) -> None:
        show_html(self.html[name], formatted.plain(), download(f"tables/{name}.csv"))

    def figure(self, name: str, drawing: Any, alt: str) -> None:
        """Save a figure as PDF and PNG, and show it.

        Parameters
        ----------
        name : str
            The stem of its files in `figures/`.
        drawing : Figure or Axes
            It is closed afterwards.
        alt : str
            What it shows, for a reader who cannot see it.
        """
        png = self._save_figure(name, drawing, alt)
        show_png(png, self._of_cohort(alt), download(f"figures/{name}.pdf"))

    def _save_figure(self, name: str, drawing: Any, alt: str) -> bytes:
        if self.cohort:
            title = not_math(self.cohort)
            drawing.figure.suptitle(title, x=0.01, ha="left", fontsize=10, weight="bold")
        replaced = fonts.make_legible(drawing.figure)
        if replaced:
            if not self._warned_of_fonts:
                warnings.warn(fonts.NO_FONT, stacklevel=3)
            self._warned_of_fonts = True
            self.table(f"{name}_key", _key(replaced), KEY_CAPTION)
        png, pdf = _pictures(drawing)
        self._path("figures", f"{name}.pdf").write_bytes(pdf)
        self._path("figures", f"{name}.png").write_bytes(png)
        source = f"data:image/png;base64,{_base64(png)}"
        self.html[name] = f'<img alt="{html.escape(alt)}" src="{source}">'
        return png
