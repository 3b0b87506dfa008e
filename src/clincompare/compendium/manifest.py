"""A report's record of how it was made."""

import hashlib
import json
import os
import platform
from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import nbformat

from .._paths import DATA, VERSION

MANIFEST = "manifest.json"
PACKAGES = (
    "numpy",
    "scipy",
    "pandas",
    "scikit-learn",
    "numba",
    "statsmodels",
    "matplotlib",
    "papermill",
)


def checksum(path: Path) -> str:
    """A file's SHA-256."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _checksums(
    folder: Path, pattern: str, digest: Callable[[Path], Any] = checksum
) -> dict[str, str]:
    """Of each file under `folder` that matches, apart from the manifest, by its relative path."""
    checksums = {}
    for path in sorted(folder.rglob(pattern)):
        if path.is_file() and path != folder / MANIFEST:
            checksums[path.relative_to(folder).as_posix()] = digest(path)
    return checksums


def processor() -> str:
    """What decides the order of floating-point sums: the compiler's target and the BLAS kernels."""
    import scipy.linalg  # noqa: F401 (loads SciPy's own BLAS)
    from llvmlite.binding import get_host_cpu_name
    from threadpoolctl import threadpool_info

    blas_kernels = set()
    for pool in threadpool_info():
        if pool["user_api"] == "blas":
            blas_kernels.add(pool.get("architecture") or pool["internal_api"])
    target = os.environ.get("NUMBA_CPU_NAME") or get_host_cpu_name()
    return " ".join([platform.system(), platform.machine(), target, *sorted(blas_kernels)])


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), "clincompare": VERSION}
    for package in PACKAGES:
        versions[package] = version(package)
    return versions


def write(
    folder: Path, notebook: str, parameters: dict[str, Any], seconds: float, file: Path | None
) -> None:
    """Write the manifest of a finished report.

    Parameters
    ----------
    folder : path
        The report. Every file in it is listed with its checksum.
    notebook : str
        The name of the notebook that made it.
    parameters : dict
        What that notebook was run with.
    seconds : float
        How long it ran.
    file : path or None
        The user's table. With None, the checksums of the bundled data are recorded.
    """
    manifest = {
        "notebook": notebook,
        "parameters": parameters,
        "versions": _versions(),
        "processor": processor(),
        "run_seconds": round(seconds),
        "data_sha256": {file.name: checksum(file)} if file else _checksums(DATA, "*.csv"),
        "files_sha256": _checksums(folder, "*"),
        "notebooks_sha256": _checksums(folder, "*.ipynb", _notebook_checksum),
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1, default=str) + "\n")


def read(folder: Path) -> dict[str, Any]:
    """The folder's manifest; empty if it has none of ours."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return {}
    is_ours = isinstance(manifest, dict) and "files_sha256" in manifest
    return manifest if is_ours else {}


def is_unchanged(folder: Path, name: str, manifest: Mapping[str, Any]) -> bool:
    """Whether a listed file is as the run left it. A notebook may have been saved again."""
    path = folder / name
    if not path.is_file():
        return False
    if checksum(path) == manifest["files_sha256"][name]:
        return True
    notebooks = manifest.get("notebooks_sha256", {})
    return name in notebooks and _notebook_checksum(path) == notebooks[name]


def _notebook_checksum(path: Path) -> str | None:
    """Of the cells and what they show. JupyterLab rewrites the rest, and joins streams."""
    try:
        cells = nbformat.reads(path.read_text("utf-8"), as_version=4).cells
        shown = [_what_it_shows(cell) for cell in cells]
    except (ValueError, KeyError, AttributeError, nbformat.ValidationError):
        return None
    return hashlib.sha256(json.dumps(shown, sort_keys=True).encode()).hexdigest()


def _what_it_shows(cell: nbformat.NotebookNode) -> list[Any]:
    """A cell's source, all that it printed, and each thing that it displayed."""
    printed = ""
    displayed = []
    for output in cell.get("outputs", []):
        printed += output.get("text", "")
        if "data" in output:
            displayed.append(output["data"])
    return [cell["source"], printed, displayed]
