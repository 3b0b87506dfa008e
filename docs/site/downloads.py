"""The files that the site offers under a notebook's tables and figures."""

import base64
import re
from collections import Counter
from pathlib import Path

import pandas as pd
from bs4 import BeautifulSoup
from nbformat.v4 import new_markdown_cell, new_output

from clincompare._text import csv_text, for_excel
from clincompare.reporting.tables import with_readers_names

NUMBER = re.compile(r"[-+−]?\d+(\.\d+)?")
NOTHING = "–"


def link(address, words):
    return f'<a href="{address}" download>{words}</a>'


def as_value(text):
    """A cell for a spreadsheet: a number as a number, and the dash for a gap as nothing."""
    if NUMBER.fullmatch(text):
        number = text.replace("−", "-")
        return float(number) if "." in number else int(number)
    return None if text == NOTHING else text


def as_shown(markup):
    """An output's table, read from the page itself, so that the two cannot differ."""
    table = BeautifulSoup(markup, "html.parser").table
    headings = [heading.get_text() for heading in table.select("thead th")]
    rows = []
    for row in table.select("tbody tr"):
        rows.append([as_value(cell.get_text()) for cell in row.select("td")])
    return pd.DataFrame(rows, columns=headings, dtype=object)


def write_table(table, path):
    path.write_bytes(for_excel(csv_text(table)))


def rename_for_readers(path):
    """Put names in place of the keys in the site's copy of a saved table."""
    texts = pd.read_csv(path, dtype=str, keep_default_na=False)  # So that no digit changes.
    path.write_bytes(for_excel(with_readers_names(texts).to_csv(index=False, lineterminator="\n")))


def offer_downloads(cells, folder):
    """Put links under each table and figure, and write the files that `folder` lacks for them."""
    counts = Counter()
    for cell in cells:
        if cell.cell_type != "code":
            continue
        with_links = []
        for output in cell.outputs:
            with_links.append(output)
            if "clincompare" in output.get("metadata", {}):
                markup = f'<p class="download">{" ".join(links_for(output, folder, counts))}</p>'
                with_links.append(new_output("display_data", {"text/html": markup}))
        cell.outputs = with_links


def links_for(output, folder, counts):
    """A figure has one file. A table has one as it is shown, and one with its unrounded numbers."""
    offer = output.metadata["clincompare"]
    file = offered_file(offer, folder, counts)
    if file.suffix == ".pdf":
        return [link(file.as_posix(), "Download as PDF")]
    shown = numbered(Path("table.csv"), counts)
    write_table(as_shown(output.data["text/html"]), folder / shown)
    return [link(shown.name, "Download as CSV"), link(file.as_posix(), "Download unrounded")]


def numbered(file, counts):
    """The next name for such a file, as in "figure3.pdf"."""
    counts[file] += 1
    return file.with_stem(f"{file.stem}{counts[file]}")


def offered_file(offer, folder, counts):
    """An output's own file. One that the notebook holds is written out."""
    file = Path(offer["download"])
    if "base64" not in offer:
        return file
    is_table = file.suffix == ".csv"
    file = numbered(Path("unrounded.csv") if is_table else file, counts)
    (folder / file).write_bytes(base64.b64decode(offer["base64"]))
    if is_table:
        rename_for_readers(folder / file)
    return file


def unlinked_tables(cells, folder):
    """A last cell that offers the saved tables to which no output links."""
    shown = str(cells)
    items = []
    for path in sorted(folder.glob("tables/*.csv")):
        file = f"tables/{path.name}"
        if file not in shown:
            items.append(f"- {link(file, path.name)}")
    if not items:
        return []
    return [new_markdown_cell("\n".join(["## Further tables to download\n", *items]))]
