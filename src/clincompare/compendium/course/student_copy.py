"""Derive the students' folder from the solution notebooks, by cell tags."""

import ast
import re
import shutil
import tempfile
import time
from collections.abc import Mapping
from importlib.metadata import requires, version
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from packaging.requirements import Requirement

from ..._checks import require_known, require_whole
from ..._paths import DATA, ROOT
from .. import manifest
from ..jobs import LESSONS
from ..publishing import publish
from ..runner import read_notebook, relink, tagged

STUDIES = ("01_glaucoma_bootstrap", "02_mci_cross_validation", "03_own_data", "04_test_calibration")
README = """\
# Evaluating classifiers: six lessons

You need Python 3.11 to 3.13. In this folder:

    python3 -m venv .venv
    .venv/bin/pip install -r requirements.txt
    .venv/bin/jupyter lab

On Windows, write `py` for `python3` and `.venv\\Scripts\\` for `.venv/bin/`.

Open `lesson1_training_error.ipynb` and run the cells in order. The check under each coding
exercise says "Correct." or gives a hint; you can carry on past it. The numbered notebooks are the
studies that the lessons point to.

Keep the notebooks beside the `clincompare` folder, which holds the library and the data.
`clincompare/bundled/data/README.md` credits the data. Everything here is under the GPL, version 3.
"""


def blank(solution: str) -> str:
    """A solution cell's function with only its signature and docstring."""
    function = ast.parse(solution).body[0]
    if not isinstance(function, ast.FunctionDef) or not ast.get_docstring(function):
        raise ValueError(
            f"A solution cell must start with a function and its docstring:\n{solution}"
        )
    head = solution.splitlines()[function.lineno - 1 : function.body[0].end_lineno]
    return "\n".join([*head, "    # Your code here."])


def student_notebook(name: str, variant: Mapping[str, Any]) -> NotebookNode:
    """A notebook without solutions or outputs, and with the variant's parameters."""
    notebook = read_notebook(name)
    for cell in tagged(notebook, "solution"):
        cell.source = blank(cell.source) if cell.cell_type == "code" else "*Your answer here.*"
        cell.metadata["tags"] = ["answer"]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    (cell,) = tagged(notebook, "parameters")
    for key, value in variant.items():
        cell.source = re.sub(rf"(?m)^{key} = \S+", f"{key} = {value!r}", cell.source)
    relink(notebook, lambda stem: f"{stem}.ipynb")
    return notebook


def _requirements() -> str:
    """The library's dependencies, at the versions that the instructor has."""
    needs = map(Requirement, requires("clincompare") or [])
    return "".join(f"{need.name}=={version(need.name)}\n" for need in needs if not need.marker)


def build_course(out: Path, variant: Mapping[str, Any]) -> None:
    """Write the folder. A notebook that someone has worked in since is renamed, not replaced."""
    require_whole("seed", variant.get("seed", 0), 0)
    require_known("cohort", variant.get("cohort", "paquid"), ["paquid", "adrc", "simulated_mci"])
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name in (*LESSONS, *STUDIES):
            notebook = student_notebook(name, variant if name in LESSONS else {})
            nbformat.write(notebook, folder / f"{Path(name).name}.ipynb")
        # Not "bundled", where an installed package keeps the solutions.
        skipped = shutil.ignore_patterns("__pycache__", "bundled")
        shutil.copytree(Path(__file__).parents[2], folder / "clincompare", ignore=skipped)
        shutil.copytree(DATA, folder / "clincompare/bundled/data")
        shutil.copy(ROOT / "LICENSE", folder)
        (folder / "README.md").write_text(README)
        (folder / "requirements.txt").write_text(_requirements())
        manifest.write(folder, "lessons", dict(variant), time.monotonic() - start, None)
        for path in publish(folder, out):
            print(f"A changed file was in the way, and is now {path}")
