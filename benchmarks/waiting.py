"""What a user waits for, beside an earlier commit: the default report, a rerun, and `predict`.

Each side runs from a copy in which nothing is compiled, so its first run is one after installing.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import run

ROOT = Path(__file__).resolve().parents[1]
TABLE = ROOT / "data/tables/breast_german.csv"
CLINCOMPARE = [sys.executable, "-m", "clincompare"]


def costs_at(commit, folder):
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True)
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    compare = [*CLINCOMPARE, "compare", TABLE, "--outcome", "outcome", "--positive", "1", "--out"]
    report = folder / "second"
    commands = {
        "first run": [*compare, folder / "first"],
        "second run": [*compare, report],
        "rerun from the cache": [*compare, report],
        "predict": [*CLINCOMPARE, "predict", report, TABLE, "--out", folder / "risks.csv"],
    }
    return {name: run(line, PYTHONPATH=str(folder / "src")) for name, line in commands.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", default="01d4fe3", metavar="COMMIT")
    commit = parser.parse_args().beside
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as another:
        earlier, now = costs_at(commit, Path(one)), costs_at("HEAD", Path(another))
    print(f"{'':<22}{commit:>20}{'HEAD':>20}   ratio")
    for name in now:
        sides = [
            f"{side[name].seconds:.1f} s, {side[name].megabytes:.0f} MB" for side in (earlier, now)
        ]
        ratio = now[name].seconds / earlier[name].seconds
        print(f"{name:<22}{sides[0]:>20}{sides[1]:>20}{ratio:8.2f}")
