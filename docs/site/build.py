"""Build the site from the committed reports and the manual, without a network."""

import shutil
import sys
import tempfile
from pathlib import Path

import nbformat
from nbformat.v4 import new_markdown_cell
from sphinx.cmd.build import main as sphinx

from clincompare.compendium.course.student_copy import blank
from clincompare.compendium.jobs import JOBS, LESSONS, STUDIES

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
MANUAL = [
    "own-data", "report", "models", "reproducing", "library", "methods", "inference",
    "performance", "teaching", "capstone", "publishing",
]  # fmt: skip
COHORTS = {"mci_paquid": "PAQUID", "mci_adrc": "ADRC", "mci_simulated": "simulated"}


def page(report):
    return f"reports/{report}/{Path(JOBS[report].notebook).name}"


def folded(cell):
    """A solution behind a click, under the exercise as a student gets it."""
    task, solution = "", cell.source
    if cell.cell_type == "code":
        task, solution = (f"```python\n{code}\n```" for code in (blank(solution), solution))
    details = f'<details class="solution"><summary>Solution</summary>\n\n{solution}\n\n</details>'
    return new_markdown_cell(f"{task}\n\n{details}")


def adapt(path, report):
    notebook = nbformat.read(path, as_version=4)
    if cohort := COHORTS.get(report):  # The three reports of one notebook need three titles.
        notebook.cells[0].source = notebook.cells[0].source.replace("\n", f" ({cohort})\n", 1)
    for number, cell in enumerate(notebook.cells):
        if "solution" in cell.metadata.get("tags", []):
            notebook.cells[number] = folded(cell)
        if report == "overview" and cell.cell_type == "code":  # It only fetches finished results.
            cell.metadata["tags"] = ["remove-input"]
        for output in cell.get("outputs", []):
            if picture := output.get("metadata", {}).get("image/png"):
                cell.metadata["mystnb"] = {"image": {"alt": picture["alt"]}}
    nbformat.write(notebook, path)


def assemble(source):
    """Lay the pages out as in the repository, so that their links hold in both."""
    for folder in ("reports", "docs", "data"):
        skipped = shutil.ignore_patterns("site", ".*", "*.py")
        shutil.copytree(ROOT / folder, source / folder, ignore=skipped)
    for report in JOBS:
        adapt(source / f"{page(report)}.ipynb", report)
    shutil.copy(HERE / "api.rst", source)
    contents = {
        "Studies": map(page, ["overview", *STUDIES]),
        "Lessons": map(page, LESSONS),
        "Manual": [
            *(f"docs/{name}" for name in MANUAL),
            "data/README",
            "data/tables/README",
            "api",
        ],
    }
    trees = "".join(
        "\n".join(["\n```{toctree}", f":caption: {caption}", ":hidden:", *pages, "```\n"])
        for caption, pages in contents.items()
    )
    (source / "index.md").write_bytes((ROOT / "README.md").read_bytes() + trees.encode())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        source, out = Path(scratch) / "source", sys.argv[1]
        assemble(source)
        options = ["--quiet", "--fail-on-warning", "-c", str(HERE), "-d", f"{scratch}/trees"]
        status = sphinx([*options, str(source), out])
    sys.exit(status or print(f"The site starts at {out}/index.html"))
