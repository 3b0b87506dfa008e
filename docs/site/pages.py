"""A report's notebook as a page of the site: what is folded, and what can be downloaded."""

import base64
import html
import re
from collections import Counter
from pathlib import Path

from nbformat.v4 import new_markdown_cell, new_output

from clincompare.course.student_copy import blank

COHORTS = {"mci_paquid": "PAQUID", "mci_adrc": "ADRC", "mci_simulated": "simulated"}


def tags(cell):
    return cell.metadata.get("tags", [])


def link(address, words):
    return f'<a href="{address}" download>{words}</a>'


def python_block(code):
    return f"```python\n{code}\n```"


def folded_solution(cell):
    """A solution behind a click. One in code stands under the blank that students get."""
    task = ""
    solution = cell.source
    if cell.cell_type == "code":
        lines = [cell.source]
        for output in cell.outputs:
            value = output.data["text/plain"].replace("np.float64", "")  # NumPy's wrapper
            lines.append(f"# {value}")
        task = python_block(blank(cell.source))
        solution = python_block("\n".join(lines))
    summary = '<details class="solution"><summary>Solution</summary>'
    return new_markdown_cell(f"{task}\n\n{summary}\n\n{solution}\n\n</details>")


def unsolved(cells):
    """A lesson's exercises as a student meets them: no check has run, and answers are folded."""
    kept = []
    for cell in cells:
        if "solution" in tags(cell):
            kept.append(folded_solution(cell))
        elif "check" not in tags(cell):
            kept.append(cell)
    return kept


def folded(cells):
    """A study's code behind a click, with one fold for the cells that lead up to an output."""
    kept = []
    for cell in cells:
        if cell.cell_type == "code":
            is_abstract = "Abstract()" in cell.source
            cell.metadata["tags"] = ["remove-input" if is_abstract else "hide-input"]
            if kept and kept[-1].cell_type == "code" and not kept[-1].outputs:
                cell.source = f"{kept.pop().source}\n\n{cell.source}"
        kept.append(cell)
    return kept


def offer_downloads(cells, folder):
    """Put a link under each table and figure."""
    counts = Counter()
    for cell in cells:
        if cell.cell_type != "code":
            continue
        with_links = []
        for output in cell.outputs:
            with_links.append(output)
            offer = output.get("metadata", {}).get("clincompare")
            if offer:
                with_links.append(download_link(offered_file(offer, folder, counts)))
        cell.outputs = with_links


def offered_file(offer, folder, counts):
    """An output's file. One that the notebook holds is written out, numbered by `counts`."""
    file = Path(offer["download"])
    if "base64" in offer:
        counts[file] += 1
        file = file.with_stem(f"{file.stem}{counts[file]}")
        (folder / file).write_bytes(base64.b64decode(offer["base64"]))
    return file


def download_link(file):
    words = f"Download as {file.suffix[1:].upper()}"
    markup = f'<p class="download">{link(file.as_posix(), words)}</p>'
    return new_output("display_data", {"text/html": markup})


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
    return [new_markdown_cell("\n".join(["## Further tables\n", *items]))]


def adapt_output(output):
    """Lead links to pages, not to notebooks, and give a picture its own alternative text."""
    data = output.get("data", {})
    if "text/html" in data:
        data["text/html"] = re.sub(r'(href="[^"]*)\.ipynb', r"\1.html", data["text/html"])
    png = data.pop("image/png", None)
    if png:  # myst-nb would give all of a cell's pictures the same text.
        alt = html.escape(output.metadata["image/png"]["alt"])
        data["text/html"] = f'<img alt="{alt}" src="data:image/png;base64,{png}">'


def as_page(notebook, report, folder, files):
    """Change a notebook in place. `folder` is its page's, and `files` are links to offer on top."""
    is_lesson = report.startswith("lessons/")
    title, *cells = notebook.cells
    cells = unsolved(cells) if is_lesson else folded(cells)
    offer_downloads(cells, folder)
    for cell in cells:
        for output in cell.get("outputs", []):
            adapt_output(output)

    links = [link(address, words) for words, address in files.items()]
    if not is_lesson:
        links.append('<button class="all-code" type="button">Show all code</button>')
    heading, _, rest = title.source.partition("\n")
    if report in COHORTS:  # The three reports of one notebook need three titles.
        heading += f" ({COHORTS[report]})"
    title.source = f'{heading}\n\n<p class="files">{" ".join(links)}</p>\n{rest}'
    notebook.cells = [title, *cells, *unlinked_tables(cells, folder)]
