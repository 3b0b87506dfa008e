"""Time and peak memory with more samples, rows and workers. Larger tables are simulated."""

import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from measure import run

import clincompare as cc

CLINCOMPARE = [sys.executable, "-m", "clincompare"]
N_EYES = 196


class Size(NamedTuple):
    """One run of the glaucoma roster."""

    n_samples: int
    n_copies: int  # of each eye
    n_jobs: int


SIZES = [
    Size(n_samples=4, n_copies=1, n_jobs=1),
    Size(n_samples=40, n_copies=1, n_jobs=1),
    Size(n_samples=2, n_copies=1, n_jobs=1),
    Size(n_samples=2, n_copies=10, n_jobs=1),
    Size(n_samples=100, n_copies=1, n_jobs=1),
    Size(n_samples=100, n_copies=1, n_jobs=2),
]


def roster(size, file):
    """The glaucoma roster, on noisy copies of each eye. Writes its seconds to `file`."""
    study = cc.load_study("glaucoma")
    if size.n_copies > 1:
        X = np.tile(study.X, (size.n_copies, 1))
        X += np.random.default_rng(0).normal(size=X.shape) * X.std(axis=0) / 2
        study = cc.Study(pd.DataFrame(X), np.tile(study.y, size.n_copies), simulated=True)
    start = time.perf_counter()
    plan = cc.bootstrap(study, size.n_samples)
    results = cc.compare(cc.rosters.adler(), study, plan, size.n_jobs, progress=False)
    if len(results.failures):
        sys.exit("A method failed, so the time means nothing.")
    Path(file).write_text(str(time.perf_counter() - start))


def simulated_table(n_rows, path):
    """Eight numbers with gaps, and two categories."""
    rng = np.random.default_rng(0)
    ill = rng.random(n_rows) < 0.3
    table = pd.DataFrame(rng.normal(size=(n_rows, 8)) + np.outer(ill, [0.8] * 3 + [0] * 5))
    table = table.mask(rng.random(table.shape) < 0.05).add_prefix("x")
    table["site"] = rng.choice(["A", "B", "C"], n_rows)
    table["sex"] = rng.choice(["F", "M"], n_rows)
    table.assign(ill=ill.astype(int)).to_csv(path, index=False)


def show(what, cost, note=""):
    print(f"{what:<44}{cost.seconds:7.1f} s{cost.megabytes:7.0f} MB  {note}", flush=True)


def run_roster(size, file):
    """In a process of its own, so that its memory can be measured."""
    numbers = [str(number) for number in size]
    return run([sys.executable, __file__, *numbers, file])


def time_rosters(scratch):
    file = scratch / "seconds"
    run_roster(Size(n_samples=1, n_copies=1, n_jobs=1), file)  # Compiles, untimed.
    for size in SIZES:
        cost = run_roster(size, file)
        n_rows = N_EYES * size.n_copies
        what = f"Roster: {size.n_samples} samples, {n_rows} rows, {size.n_jobs} worker(s)"
        show(what, cost, f"({float(file.read_text()):.1f} s in compare)")


def time_glaucoma_report(scratch):
    command = [*CLINCOMPARE, "reproduce", "--only", "glaucoma", "--workers", "2", "--out", scratch]
    for cache in ("cold", "warm"):
        show(f"Glaucoma report, {cache} cache", run(command))


def time_own_data_reports(scratch):
    table = scratch / "table.csv"
    command = [*CLINCOMPARE, "compare", table, "--outcome", "ill", "--positive", "1"]
    command += ["--out", scratch / "own"]
    for n_rows in (800, 8000, 20000):
        simulated_table(n_rows, table)
        show(f"Own-data report, {n_rows} rows", run(command))


if __name__ == "__main__":
    if sys.argv[1:]:  # As `run_roster` calls it.
        n_samples, n_copies, n_jobs, file = sys.argv[1:]
        roster(Size(int(n_samples), int(n_copies), int(n_jobs)), file)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            time_rosters(Path(scratch))
            time_glaucoma_report(Path(scratch))
            time_own_data_reports(Path(scratch))
