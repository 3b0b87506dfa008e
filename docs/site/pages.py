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


def unsolved(cells):
    """A lesson's exercises as a student meets them: no check has run, and answers are folded."""
    for cell in cells:
        if "solution" in tags(cell):
            task, solution = "", cell.source
            if cell.cell_type == "code":
                values = [f"# {output.data['text/plain']}" for output in cell.outputs]
                solved = "\n".join([solution, *values]).replace("np.float64", "")
                task, solution = (f"```python\n{code}\n```" for code in (blank(solution), solved))
            summary = '<details class="solution"><summary>Solution</summary>'
            yield new_markdown_cell(f"{task}\n\n{summary}\n\n{solution}\n\n</details>")
        elif "check" not in tags(cell):
            yield cell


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
    """Put a link under each table and figure. One that the notebook holds is written out."""
    counts = Counter()
    for cell in (cell for cell in cells if cell.cell_type == "code"):
        outputs, cell.outputs = cell.outputs, []
        for output in outputs:
            cell.outputs.append(output)
            if offer := output.get("metadata", {}).get("clincompare"):
                file = Path(offer["download"])
                if "base64" in offer:
                    counts[file] += 1
                    file = file.with_stem(f"{file.stem}{counts[file]}")
                    (folder / file).write_bytes(base64.b64decode(offer["base64"]))
                words = f"Download as {file.suffix[1:].upper()}"
                markup = f'<p class="download">{link(file.as_posix(), words)}</p>'
                cell.outputs.append(new_output("display_data", {"text/html": markup}))


def unlinked_tables(cells, folder):
    """A last cell that offers the saved tables to which no output links."""
    files = (f"tables/{path.name}" for path in sorted(folder.glob("tables/*.csv")))
    shown = str(cells)
    items = [f"- {link(file, Path(file).name)}" for file in files if file not in shown]
    return [new_markdown_cell("\n".join(["## Further tables\n", *items]))] if items else []


def adapt_outputs(cells):
    """Lead links to pages, not to notebooks, and give each picture its own alternative text."""
    for output in (output for cell in cells for output in cell.get("outputs", [])):
        data = output.get("data", {})
        if "text/html" in data:
            data["text/html"] = re.sub(r'(href="[^"]*)\.ipynb', r"\1.html", data["text/html"])
        if png := data.pop("image/png", None):  # myst-nb would give all of a cell's the same.
            alt = html.escape(output.metadata["image/png"]["alt"])
            data["text/html"] = f'<img alt="{alt}" src="data:image/png;base64,{png}">'


def as_page(notebook, report, folder, files):
    """Change a notebook in place. `folder` is its page's, and `files` are links to offer on top."""
    is_lesson = report.startswith("lessons/")
    title, *cells = notebook.cells
    if cohort := COHORTS.get(report):  # The three reports of one notebook need three titles.
        title.source = re.sub(r"\A.*", rf"\g<0> ({cohort})", title.source)
    cells = list(unsolved(cells)) if is_lesson else folded(cells)
    offer_downloads(cells, folder)
    adapt_outputs(cells)
    links = [link(address, words) for words, address in files.items()]
    if not is_lesson:
        links.append('<button class="all-code" type="button">Show all code</button>')
    heading, _, rest = title.source.partition("\n")
    title.source = f'{heading}\n\n<p class="files">{" ".join(links)}</p>\n{rest}'
    notebook.cells = [title, *cells, *unlinked_tables(cells, folder)]
