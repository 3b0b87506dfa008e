"""Derive the students' folder, and its answer key, from the lessons, by cell tags."""

import ast
import re
import shutil
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import requires
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from packaging.requirements import Requirement

from .._paths import DATA, DOCS, NOTEBOOKS, PACKAGE, REPORTS, ROOT
from ..compendium import manifest
from ..compendium.jobs import JOBS, LESSONS
from ..compendium.notebook_files import read_notebook, relink, relinked, tagged
from ..compendium.publishing import in_the_way, publish, require_writable
from .key import Problem, Variant, key_of, require_variant
from .marking import PRACTICE, practice_text

CAPSTONE = "03_own_data"
CAPSTONE_TABLE = {"file": "icu.csv", "outcome": "outcome", "positive": "1", "threshold": 0.2}
# The notebooks that students get with their results, and the report that holds each.
FINISHED = {
    JOBS[name].notebook: name
    for name in ("glaucoma", "mci_paquid", "calibration", "many_tables", "follow_up")
}
STUDIES = tuple(sorted([*FINISHED, CAPSTONE]))
MANUAL = (
    "capstone",
    "first-study",
    "own-data",
    "options",
    "files",
    "warnings",
    "form",
    "follow-up",
    "case-control",
    "further-questions",
    "classes",
    "wide",
    "gaps",
    "regression",
    "validation",
    "report",
    "measures",
    "models",
    "library",
    "methods",
    "inference",
)
README = """\
# Evaluating classifiers: ten lessons

You need Python 3.11 to 3.13. In this folder:

    python3 -m venv .venv
    .venv/bin/pip install -r requirements.txt
    .venv/bin/jupyter lab

On Windows, write `py` for `python3` and `.venv\\Scripts\\` for `.venv/bin/`.

Open `lesson1_training_error.ipynb`, and run the cells in order or all at once. The check under
each coding exercise says "Correct." or gives a hint, and the lesson runs on either way.

To hand in, save your lessons and send the `.ipynb` files. Each function is marked on other inputs
than its check uses, so it must work from its arguments. Put written answers in the cells that say
"Your answer here."

| Also here | |
|---|---|
| `03_own_data.ipynb`, `icu.csv` | The [capstone](manual/capstone.md) |
| The other numbered notebooks | The studies that the lessons point to, with their results |
| `manual/` | [The report](manual/report.md), its [options](manual/options.md), [the library](manual/library.md) and [the methods](manual/methods.md). In JupyterLab, right-click a page and open it with Markdown Preview. Where a page says `clincompare`, run `.venv/bin/python -m clincompare` in this folder |
| `clincompare/` | The library and the [data, with their credits](clincompare/bundled/data/README.md). Keep the notebooks beside it |

Everything here is under the GPL, version 3.
"""  # noqa: E501
PICTURE = re.compile(r"\]\(([\w-]+\.png)\)")
UNANSWERED = "*Your answer here.*"


def build_course(out: Path, variant: Variant, key: Path | None = None) -> None:
    """Write the folder. A notebook that someone has worked in since is renamed, not replaced.

    Parameters
    ----------
    out : path
        The folder to hand out.
    variant : dict
        A seed, a cohort, both or neither.
    key : path, optional
        A folder, outside `out`, for the variant's lessons with their answers.
    """
    require_variant(variant)
    if key and key.resolve().is_relative_to(out.resolve()):
        raise ValueError(f"The key would be handed out with {out}: give it another folder.")
    require_writable(out)
    if key:
        require_writable(key)
    _write_and_publish(_write_course, out, variant)
    if key:
        _write_and_publish(_write_key, key, variant)


def blank(solution: str) -> str:
    """A solution cell as students get it: a function's signature and docstring, or a bare name."""
    statements = ast.parse(solution).body
    first = statements[0]
    if isinstance(first, ast.FunctionDef) and ast.get_docstring(first):
        docstring = first.body[0]
        head = solution.splitlines()[first.lineno - 1 : docstring.end_lineno]
        return "\n".join([*head, "    # Your code here."])
    name = ast.unparse(statements[-1])
    if name.isidentifier():
        return f"{name} = None  # Your answer here, as a number or a calculation.\n{name}"
    raise ValueError(
        "A solution cell must start with a function and its docstring, or end with the name of "
        f"its result:\n{solution}"
    )


def key_notebook(name: str, variant: Variant) -> NotebookNode:
    """A notebook with a variant's parameters, problems and answers."""
    notebook = read_notebook(name)
    _set_parameters(notebook, variant)
    if name in LESSONS:
        notebook.metadata["clincompare"] = {"variant": dict(variant)}
        problems = [each for each in key_of(name) if isinstance(each, Problem)]
        for problem, question in zip(problems, tagged(notebook, "problem"), strict=True):
            working = notebook.cells[notebook.cells.index(question) + 1]
            question.source, working.source = problem.cells(variant)
    return notebook


def student_notebook(name: str, variant: Variant) -> NotebookNode:
    """A notebook without solutions or outputs, and with the variant's parameters."""
    notebook = key_notebook(name, variant)
    for cell in tagged(notebook, "solution"):
        cell.source = blank(cell.source) if cell.cell_type == "code" else UNANSWERED
        cell.metadata["tags"] = ["answer"]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = []
            cell.execution_count = None
    relink(notebook, _address)
    return notebook


def _set_parameters(notebook: NotebookNode, values: Variant) -> None:
    """Change the values in the parameters cell, and keep its annotations and comments."""
    (cell,) = tagged(notebook, "parameters")
    for name, value in values.items():
        assignment = rf"(?m)^({name}(: .*?)? = )\S+"
        cell.source = re.sub(assignment, rf"\g<1>{value!r}", cell.source)


def _address(name: str, top: str = "") -> str | None:
    """Where a notebook or a page is, from a place with the way `top` to the folder's top."""
    if name.endswith(".md"):
        return f"{top}manual/{name}" if name.removesuffix(".md") in MANUAL else None
    if name in STUDIES or f"lessons/{name}" in LESSONS:
        return f"{top}{name}.ipynb"
    return None


def _address_in_key(name: str) -> str | None:
    """The key's folder has the lessons, and nothing else."""
    return f"{name}.ipynb" if f"lessons/{name}" in LESSONS else None


def _write_and_publish(write: Callable[[Path, Variant], None], out: Path, variant: Variant) -> None:
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write(folder, variant)
        manifest.write(folder, "lessons", dict(variant), time.monotonic() - start, None)
        for path in publish(folder, out):
            print(in_the_way(path))


def _write_key(folder: Path, variant: Variant) -> None:
    for name in LESSONS:
        notebook = key_notebook(name, variant)
        relink(notebook, _address_in_key)
        _write_notebook(notebook, name, folder)


def _write_course(folder: Path, variant: Variant) -> None:
    for name in LESSONS:
        _write_notebook(student_notebook(name, variant), name, folder)
    for name in FINISHED:
        _write_notebook(_finished_study(name), name, folder)
    _write_capstone(folder, variant)
    _write_manual(folder)
    _write_library(folder, variant)
    _write_requirements(folder)
    shutil.copy(ROOT / "LICENSE", folder)
    (folder / "README.md").write_text(README)


def _write_notebook(notebook: NotebookNode, name: str, folder: Path) -> None:
    nbformat.write(notebook, folder / f"{Path(name).name}.ipynb")


def _finished_study(name: str) -> NotebookNode:
    notebook = nbformat.read(REPORTS / FINISHED[name] / f"{name}.ipynb", as_version=4)
    for cell in tagged(notebook, "injected-parameters"):  # It would undo a student's own settings.
        notebook.cells.remove(cell)
    for cell in tagged(notebook, "files"):  # It links to tables that a run there has yet to write.
        cell.outputs = []
    relink(notebook, _address)
    return notebook


def _write_capstone(folder: Path, variant: Variant) -> None:
    settings = dict(CAPSTONE_TABLE)
    if "seed" in variant:
        settings["seed"] = variant["seed"]
    _write_notebook(student_notebook(CAPSTONE, settings), CAPSTONE, folder)
    shutil.copy(DATA / "tables" / str(CAPSTONE_TABLE["file"]), folder)


def _write_manual(folder: Path) -> None:
    (folder / "manual").mkdir()
    for name in MANUAL:
        page = f"{name}.md"
        text = relinked((DOCS / page).read_text("utf-8"), partial(_address, top="../"))
        for picture in PICTURE.findall(text):
            shutil.copy(DOCS / picture, folder / "manual")
        (folder / "manual" / page).write_text(text, "utf-8")


def _write_library(folder: Path, variant: Variant) -> None:
    # Not "bundled", where an installed package keeps the solutions.
    skipped = shutil.ignore_patterns("__pycache__", "bundled")
    shutil.copytree(PACKAGE, folder / "clincompare", ignore=skipped)
    bundled = folder / "clincompare/bundled"
    shutil.copytree(DATA, bundled / "data")
    (bundled / "notebooks").mkdir()
    shutil.copy(NOTEBOOKS / f"{CAPSTONE}.ipynb", bundled / "notebooks")  # for `compare`
    (bundled / PRACTICE).write_text(practice_text(variant))


def _write_requirements(folder: Path) -> None:
    # The lock has a tested version for each Python, whichever one the instructor runs.
    shutil.copy(ROOT / "requirements.lock", folder / "constraints.txt")
    lines = ["-c constraints.txt"]
    for text in requires("clincompare") or []:
        requirement = Requirement(text)
        if not requirement.marker:  # Those of the extras have one.
            lines.append(str(requirement))
    (folder / "requirements.txt").write_text("\n".join(lines) + "\n")
