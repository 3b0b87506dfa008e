"""Recompute reports without the cache and compare their tables with the stored ones."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._checks import require_known
from . import manifest
from .jobs import STUDIES, Job
from .reproduce import reproduce

SAME_PLATFORM = 1e-9  # for every number of every table
OTHER_PLATFORM = 0.02  # for summary.csv; differences in other tables are shown, and pass
MOST_SHOWN = 10  # of the differences that pass
FIRST_ROW_LINE = 2  # of a CSV file, under its header


class Finding(NamedTuple):
    """One way in which a stored report differs from its recomputation."""

    where: str
    what: str
    fails: bool


def verify(reports: Path, only: Sequence[str], local: Mapping[str, Any]) -> bool:
    """Recompute the studies' reports, and print what differs from the stored ones.

    Parameters
    ----------
    reports : path
        Has a folder for each study.
    only : sequence of str
        The studies to verify. With none, all are.
    local : dict
        Where and how to run: workers and scheduler.

    Returns
    -------
    bool
        Whether all are within tolerance.
    """
    for name in only:
        require_known("study", name, STUDIES)
    names = dict.fromkeys(only or STUDIES)  # Each once, in order.
    absent = []
    for name in names:
        if not manifest.read(reports / name):
            absent.append(str(reports / name))
    if absent:
        raise ValueError(f"There is no report to verify in {', '.join(absent)}.")

    all_passed = True
    for name in names:
        if not _verify_study(name, reports / name, local):
            all_passed = False
    return all_passed


def _verify_study(name: str, stored: Path, local: Mapping[str, Any]) -> bool:
    stored_manifest = manifest.read(stored)
    job = Job(STUDIES[name].notebook, stored_manifest["parameters"])
    with tempfile.TemporaryDirectory() as scratch:
        reproduce(Path(scratch), {name: job}, {**local, "cache": ""})
        fresh = Path(scratch, name)
        strict = same_platform(stored_manifest, manifest.read(fresh))
        findings = list(compare_reports(stored, fresh))

    failures = [finding for finding in findings if finding.fails]
    notes = [finding for finding in findings if not finding.fails]
    if strict:
        rule = f"every table to {SAME_PLATFORM:g}"
    else:
        rule = f"another processor or other versions: summary.csv to {OTHER_PLATFORM:g}"
    verdict = "FAILED" if failures else "passed"
    print(f"{name}: {verdict}, {len(findings)} differences ({rule})")
    for finding in failures:
        print(f"  FAIL {finding.where}: {finding.what}")
    for finding in notes[:MOST_SHOWN]:
        print(f"  note {finding.where}: {finding.what}")
    return not failures


def same_platform(old: Mapping[str, Any], new: Mapping[str, Any]) -> bool:
    """Whether two manifests come from the same kind of processor and the same versions."""
    return old["processor"] == new["processor"] and old["versions"] == new["versions"]


def compare_reports(stored: Path, fresh: Path) -> Iterator[Finding]:
    """Every difference between two folders of one report."""
    old = manifest.read(stored)
    new = manifest.read(fresh)
    # An edit by hand fails on any machine, however small it is.
    for name in old["files_sha256"]:
        if not manifest.is_unchanged(stored, name, old):
            yield Finding(name, "is missing, or was changed after the run that made it", True)
    if not old["data_sha256"].items() <= new["data_sha256"].items():  # Files may have been added.
        yield Finding("data", "is not the data that the report was made from", True)

    stored_tables = _table_names(stored)
    fresh_tables = _table_names(fresh)
    for name in sorted(stored_tables ^ fresh_tables):
        yield Finding(name, "is in only one of the two reports", True)
    strict = same_platform(old, new)
    for name in sorted(stored_tables & fresh_tables):
        tolerance = _tolerance(name, strict)
        yield from compare_tables(stored / "tables" / name, fresh / "tables" / name, tolerance)


def _table_names(report: Path) -> set[str]:
    return {path.name for path in (report / "tables").glob("*.csv")}


def _tolerance(table: str, on_same_platform: bool) -> float | None:
    if on_same_platform:
        return SAME_PLATFORM
    if table == "summary.csv":
        return OTHER_PLATFORM
    return None


def compare_tables(stored: Path, fresh: Path, tolerance: float | None) -> Iterator[Finding]:
    """The cells that differ between two CSV files.

    Parameters
    ----------
    stored, fresh : path
    tolerance : float or None
        A number fails if it differs by more, and text if it differs at all. With None, the
        differences are found, and none fails.
    """
    old = pd.read_csv(stored, dtype=str, keep_default_na=False)
    new = pd.read_csv(fresh, dtype=str, keep_default_na=False)
    if old.shape != new.shape or list(old) != list(new):
        what = f"{len(old)} rows of {list(old)} stored, {len(new)} rows of {list(new)} recomputed"
        yield Finding(stored.name, what, tolerance is not None)
        return

    for row, column in np.argwhere((old != new).to_numpy()):
        before = old.iat[row, column]
        after = new.iat[row, column]
        numbers = pd.to_numeric([before, after], errors="coerce")
        gap = abs(numbers[1] - numbers[0])  # NaN if either is text
        if gap <= SAME_PLATFORM:
            continue
        heading = old.columns[column]
        where = f"{stored.name}, line {row + FIRST_ROW_LINE} ({old.iat[row, 0]}), {heading}"
        what = f"stored {before!r}, recomputed {after!r}"
        if not np.isnan(gap):
            what += f", by {gap:.3g}"
        # A rate lies between 0 and 1, and a rank between 1 and the number of methods.
        scale = len(old) if heading.endswith(" rank") else 1
        passes = tolerance is None or gap <= tolerance * scale
        yield Finding(where, what, not passes)
