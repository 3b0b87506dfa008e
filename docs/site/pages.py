"""A report's notebook as a page of the site: what is folded, and what can be downloaded."""

import html
import re

from downloads import link, offer_downloads, unlinked_tables
from nbformat.v4 import new_markdown_cell

from clincompare.compendium.exhibits_and_abstract import SIGNPOST
from clincompare.course.student_copy import blank

COHORTS = {"mci_paquid": "PAQUID", "mci_adrc": "ADRC", "mci_simulated": "simulated"}


def tags(cell):
    return cell.metadata.get("tags", [])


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


def drop_signposts(cells):
    """Remove the hidden headings by which JupyterLab finds an exhibit. A page needs none."""
    for cell in cells:
        if cell.cell_type == "code":
            cell.outputs = [
                each for each in cell.outputs if SIGNPOST not in each.get("metadata", {})
            ]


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
    drop_signposts(cells)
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
