"""Run each release's notebooks at small size against this library, and open what it saved.

This needs the history of the repository, and is `make released`.
"""

import subprocess
import tempfile
from pathlib import Path

import clincompare as cc
from clincompare.compendium import jobs, notebook_files
from clincompare.compendium.reproduce import reproduce

ROOT = Path(__file__).resolve().parents[1]
RELEASES = ["6bc9773", "01d4fe3"]


def unpack(commit, folder):
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True)
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)


def run_notebooks(release):
    """Today's jobs, with the release's notebooks in place of today's."""
    notebooks = release / "notebooks"
    found = {}
    for name, job in jobs.JOBS.items():
        if (notebooks / f"{job.notebook}.ipynb").exists():
            found[name] = job
    unrun = {path.stem for path in notebooks.rglob("*.ipynb")}
    unrun -= {Path(job.notebook).name for job in found.values()}
    if unrun:
        raise SystemExit(f"No job runs {sorted(unrun)}.")
    notebook_files.NOTEBOOKS = notebooks
    reproduce(release / "made", found, {"cache": str(release.parent / "cache")}, quick=True)
    return len(found)


def open_saved(release):
    results = list(release.rglob("results.json"))
    for file in results:
        cc.Results.load(file.parent).summary()
    models = list(release.rglob("model.json"))
    for file in models:
        cc.Model.load(file.parent)
    return len(results), len(models)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for commit in RELEASES:
            release = Path(scratch) / commit
            release.mkdir()
            unpack(commit, release)
            n_results, n_models = open_saved(release)
            n_reports = run_notebooks(release)
            print(f"{commit}: {n_reports} reports were made.")
            print(f"{commit}: {n_results} saved results and {n_models} saved models open.")
