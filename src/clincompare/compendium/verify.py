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
MOST_SHOWN = 10


class Finding(NamedTuple):
    """One way in which a stored report differs from its recomputation."""

    where: str
    what: str
    fails: bool


def compare_tables(stored: Path, fresh: Path, tolerance: float | None) -> Iterator[Finding]:
    """The cells that differ. With no `tolerance`, none of them fails."""
    old, new = (pd.read_csv(path, dtype=str, keep_default_na=False) for path in (stored, fresh))
    if old.shape != new.shape or list(old) != list(new):
        what = f"{len(old)} rows of {list(old)} stored, {len(new)} rows of {list(new)} recomputed"
        yield Finding(stored.name, what, tolerance is not None)
        return
    for row, column in np.argwhere((old != new).to_numpy()):
        before, after = old.iat[row, column], new.iat[row, column]
        gap = abs(np.diff(pd.to_numeric([before, after], errors="coerce"))[0])
        if not gap <= SAME_PLATFORM:
            where = f"{stored.name}, line {row + 2} ({old.iat[row, 0]}), {old.columns[column]}"
            by = "" if np.isnan(gap) else f", by {gap:.3g}"
            what = f"stored {before!r}, recomputed {after!r}{by}"
            # A rate lies between 0 and 1, and a rank between 1 and the number of methods.
            scale = len(old) if old.columns[column].endswith(" rank") else 1
            yield Finding(where, what, tolerance is not None and not gap <= tolerance * scale)


def compare_reports(stored: Path, fresh: Path) -> Iterator[Finding]:
    """Every difference between two folders of one report."""
    old, new = manifest.read(stored), manifest.read(fresh)
    # An edit by hand fails on any machine, however small it is.
    for name in old["files_sha256"]:
        if not manifest.is_unchanged(stored, name, old):
            yield Finding(name, "is missing, or was changed after the run that made it", True)
    if old["data_sha256"] != new["data_sha256"]:
        yield Finding("data", "is not the data that the report was made from", True)
    tables = [
        {path.name for path in (folder / "tables").glob("*.csv")} for folder in (stored, fresh)
    ]
    for name in sorted(tables[0] ^ tables[1]):
        yield Finding(name, "is in only one of the two reports", True)
    strict = same_platform(old, new)
    for name in sorted(tables[0] & tables[1]):
        tolerance = SAME_PLATFORM if strict else OTHER_PLATFORM if name == "summary.csv" else None
        yield from compare_tables(stored / "tables" / name, fresh / "tables" / name, tolerance)


def same_platform(old: Mapping[str, Any], new: Mapping[str, Any]) -> bool:
    """Whether two manifests come from the same kind of processor and the same versions."""
    return all(old[key] == new[key] for key in ("processor", "versions"))


def verify(reports: Path, only: Sequence[str], local: Mapping[str, Any]) -> bool:
    """Print what differs in each study's report, and say whether all are within tolerance."""
    for name in only:
        require_known("study", name, STUDIES)
    manifests = {name: manifest.read(reports / name) for name in only or STUDIES}
    if absent := [str(reports / name) for name, found in manifests.items() if not found]:
        raise ValueError(f"There is no report to verify in {', '.join(absent)}.")
    passed = True
    for name, stored in manifests.items():
        with tempfile.TemporaryDirectory() as scratch:
            job = Job(STUDIES[name].notebook, stored["parameters"])
            reproduce(Path(scratch), {name: job}, {**local, "cache": ""})
            strict = same_platform(stored, manifest.read(Path(scratch) / name))
            findings = list(compare_reports(reports / name, Path(scratch) / name))
        failures = [finding for finding in findings if finding.fails]
        rule = f"every table to {SAME_PLATFORM:g}"
        if not strict:
            rule = f"another processor or other versions: summary.csv to {OTHER_PLATFORM:g}"
        print(f"{name}: {'FAILED' if failures else 'passed'}, {len(findings)} differences ({rule})")
        for finding in sorted(findings, key=lambda f: not f.fails)[: len(failures) + MOST_SHOWN]:
            print(f"  {'FAIL' if finding.fails else 'note'} {finding.where}: {finding.what}")
        passed &= not failures
    return passed
