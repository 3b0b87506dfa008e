"""A report's record of how it was made, and moving a finished report into place."""

import hashlib
import json
import platform
import shutil
import tempfile
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

from .._paths import DATA

MANIFEST = "manifest.json"
PACKAGES = "clincompare numpy scipy pandas scikit-learn numba statsmodels matplotlib papermill"


def checksum(path: Path) -> str:
    """A file's SHA-256."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _checksums(folder: Path, pattern: str) -> dict[str, str]:
    files = sorted(path for path in folder.rglob(pattern) if path.is_file())
    return {path.relative_to(folder).as_posix(): checksum(path) for path in files}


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
        "versions": {"python": platform.python_version()}
        | {p: version(p) for p in PACKAGES.split()},
        "processor": processor(),
        "run_seconds": round(seconds),
        "data_sha256": {file.name: checksum(file)} if file else _checksums(DATA, "*.csv"),
        "files_sha256": _checksums(folder, "*"),
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n")


def read(folder: Path) -> dict[str, Any]:
    """The folder's manifest; empty if it has none of ours."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return {}
    return manifest if isinstance(manifest, dict) and "files_sha256" in manifest else {}


def publish(finished: Path, out: Path) -> list[Path]:
    """Move a finished report into `out`, and return the files that were renamed to make room.

    Only what the last manifest lists, unchanged since, is replaced or removed.
    """
    earlier, names = read(out), [*read(finished)["files_sha256"], MANIFEST]
    ours = {
        out / name
        for name, digest in earlier.get("files_sha256", {}).items()
        if (out / name).resolve().is_relative_to(out.resolve())
        and (out / name).is_file()
        and checksum(out / name) == digest
    }
    ours |= {out / MANIFEST} if earlier else set()
    out.mkdir(parents=True, exist_ok=True)
    kept = []
    # Copied in full first, so that a full disk leaves the earlier report whole.
    with tempfile.TemporaryDirectory(prefix=".incoming-", dir=out) as incoming:
        shutil.copytree(finished, incoming, dirs_exist_ok=True)
        for name in names:
            target = out / name
            if target.parent.is_file():
                kept.append(_set_aside(target.parent))
            if target.exists() and target not in ours:
                kept.append(_set_aside(target))
            target.parent.mkdir(parents=True, exist_ok=True)
            (Path(incoming) / name).replace(target)
    for outdated in ours - {out / name for name in names}:
        outdated.unlink()
    return kept


def _set_aside(path: Path) -> Path:
    names = (path.with_name(f"{path.stem}.kept-{number}{path.suffix}") for number in count(1))
    return path.rename(next(name for name in names if not name.exists()))
