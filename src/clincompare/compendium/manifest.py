"""A report's record of how it was made."""

import hashlib
import json
import platform
from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import nbformat

from .._paths import DATA, VERSION

MANIFEST = "manifest.json"
PACKAGES = "numpy scipy pandas scikit-learn numba statsmodels matplotlib papermill"


def checksum(path: Path) -> str:
    """A file's SHA-256."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _checksums(
    folder: Path, pattern: str, digest: Callable[[Path], Any] = checksum
) -> dict[str, str]:
    files = sorted(p for p in folder.rglob(pattern) if p.is_file() and p != folder / MANIFEST)
    return {path.relative_to(folder).as_posix(): digest(path) for path in files}


def processor() -> str:
    """What decides the order of floating-point sums: the compiler's target and the BLAS kernels."""
    import numba
    import scipy.linalg  # noqa: F401 (loads SciPy's own BLAS)
    from llvmlite.binding import get_host_cpu_name
    from threadpoolctl import threadpool_info

    pools = (pool for pool in threadpool_info() if pool["user_api"] == "blas")
    kernels = sorted({pool.get("architecture") or pool["internal_api"] for pool in pools})
    target = getattr(numba.config, "CPU_NAME", None) or get_host_cpu_name()
    return " ".join([platform.system(), platform.machine(), target, *kernels])


def write(
    folder: Path, notebook: str, parameters: dict[str, Any], seconds: float, file: Path | None
) -> None:
    """Describe the files in `folder`. `file` is the user's table, if the data are not ours."""
    manifest = {
        "notebook": notebook,
        "parameters": parameters,
        "versions": {"python": platform.python_version(), "clincompare": VERSION}
        | {p: version(p) for p in PACKAGES.split()},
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
    return manifest if isinstance(manifest, dict) and "files_sha256" in manifest else {}


def is_unchanged(folder: Path, name: str, manifest: Mapping[str, Any]) -> bool:
    """Whether a listed file is as the run left it. A notebook may have been saved again."""
    path, contents = folder / name, manifest.get("notebooks_sha256", {})
    if not path.is_file():
        return False
    if checksum(path) == manifest["files_sha256"][name]:
        return True
    return name in contents and _notebook_checksum(path) == contents[name]


def _notebook_checksum(path: Path) -> str | None:
    """Of the cells and what they show. JupyterLab rewrites the rest, and joins streams."""
    try:
        cells = nbformat.reads(path.read_text("utf-8"), as_version=4).cells
        shown = [
            [
                cell["source"],
                "".join(output.get("text", "") for output in cell.get("outputs", [])),
                [output["data"] for output in cell.get("outputs", []) if "data" in output],
            ]
            for cell in cells
        ]
    except (ValueError, KeyError, AttributeError, nbformat.ValidationError):
        return None
    return hashlib.sha256(json.dumps(shown, sort_keys=True).encode()).hexdigest()
