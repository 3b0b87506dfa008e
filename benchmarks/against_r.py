"""CPU time of the glaucoma roster beside R's, on the same samples and one core each."""

import argparse
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from measure import run

import clincompare as cc
from clincompare.data.cohorts import reference_samples

ROOT = Path(__file__).resolve().parents[1]
R_PACKAGES = ["MASS", "ipred", "mda", "nnet", "e1071", "class", "rpart", "randomForest"]
COMPILE = """
import clincompare as cc
study = cc.load_study("paquid")
cc.compare(cc.rosters.adler(), study, cc.bootstrap(study, 1), n_jobs=1, progress=False)
"""


def compile_seconds():
    """How much longer a run takes with an empty Numba cache than with a full one."""
    with tempfile.TemporaryDirectory() as empty:
        cold = run([sys.executable, "-c", COMPILE], NUMBA_CACHE_DIR=empty)
        warm = run([sys.executable, "-c", COMPILE], NUMBA_CACHE_DIR=empty)
    return cold.cpu_seconds - warm.cpu_seconds


def time_ours(methods, n_samples):
    """Each method's CPU seconds, on the samples that R gets too."""
    study = cc.load_study("glaucoma")
    plan = cc.Plan.from_samples(study, reference_samples()[:n_samples], seed=2008)
    small = cc.load_study("adrc")  # Loads the compiled kernels, as R loads its packages, untimed.
    cc.compare(methods, small, cc.bootstrap(small, 1), n_jobs=1, progress=False)
    seconds = {}
    for key, method in methods.items():
        start = time.process_time()
        results = cc.compare({key: method}, study, plan, n_jobs=1, progress=False)
        seconds[key] = time.process_time() - start
        if len(results.failures):
            sys.exit(f"{key} failed, so its time means nothing.")
    return pd.Series(seconds)


def has_r():
    """Whether R is installed, with the packages that the paper used."""
    if not shutil.which("Rscript"):
        return False
    libraries = "; ".join(f"library({name})" for name in R_PACKAGES)
    return subprocess.run(["Rscript", "-e", libraries], capture_output=True).returncode == 0


def time_r(keys, n_samples):
    """Each method's CPU seconds in R, and R's peak memory in megabytes."""
    data = ROOT / "data"
    script = ROOT / "tests/reference/adler_r.R"
    inputs = [data / "glaucoma_m.csv", "glaucoma", data / "glaucoma_samples.csv", str(n_samples)]
    with tempfile.TemporaryDirectory() as out:
        cost = run(["Rscript", script, *inputs, out, *keys])
        seconds = pd.read_csv(Path(out) / "cpu.csv", header=None, index_col=0)[2]
    return seconds, cost.megabytes


def own_peak_megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    if sys.platform == "darwin":  # It counts bytes, and Linux kilobytes.
        return peak / 2**20
    return peak / 2**10


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=4, choices=range(1, 101), metavar="1-100")
    parser.add_argument("--methods", default="all")
    arguments = parser.parse_args()
    methods = cc.rosters.select(cc.rosters.adler(), arguments.methods)
    print(f"Compiling, once for each installation: {compile_seconds():.0f} CPU seconds", flush=True)
    run([sys.executable, "-c", COMPILE])  # So that the compiler's memory is not counted below.
    table = pd.DataFrame({"ours": time_ours(methods, arguments.samples)})
    memory = f"ours {own_peak_megabytes():.0f} MB"
    if has_r():
        table["R"], r_memory = time_r(methods, arguments.samples)
        memory += f", R {r_memory:.0f} MB"
    else:
        print(f"R with {', '.join(R_PACKAGES)} was not found: timing ours alone.")
    table.loc["total"] = table.sum()
    if "R" in table:
        table["R / ours"] = (table["R"] / table["ours"]).round(1)
    print(f"CPU seconds for {arguments.samples} samples and the fit on all rows")
    print(table.round(3).to_string())
    print(f"Peak memory: {memory}")


if __name__ == "__main__":
    main()
