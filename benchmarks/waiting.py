"""What a user waits for, beside an earlier commit: the default report, a rerun, and `predict`.

Each side runs from a copy in which nothing is compiled, so its first run is one after installing.
A machine's speed drifts, so the two sides take turns, and the medians of the rounds are given.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from measure import run

ROOT = Path(__file__).resolve().parents[1]
TABLE = ROOT / "data/tables/breast_german.csv"
CLINCOMPARE = [sys.executable, "-m", "clincompare"]
COMPARE = [*CLINCOMPARE, "compare", TABLE, "--outcome", "outcome", "--positive", "1", "--out"]
N_ROUNDS = 3


def unpack(commit, folder):
    folder.mkdir()
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True)
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)


def commands_in(folder):
    """Each command with its name, in the order of running."""
    commands = [("first run", [*COMPARE, folder / "first"])]
    for number in range(N_ROUNDS):
        report = folder / f"report{number}"
        predict = [*CLINCOMPARE, "predict", report, TABLE, "--out", folder / "risks.csv"]
        commands.append(("later run", [*COMPARE, report]))
        commands.append(("rerun from the cache", [*COMPARE, report]))
        commands.append(("predict", predict))
    return commands


def measure(commits, scratch):
    """For each command's name and each commit, what its runs cost."""
    folders = [scratch / "earlier", scratch / "now"]
    for commit, folder in zip(commits, folders, strict=True):
        unpack(commit, folder)
    costs = defaultdict(lambda: ([], []))
    for pair in zip(*map(commands_in, folders), strict=True):
        for side, (name, command) in enumerate(pair):
            costs[name][side].append(run(command, PYTHONPATH=str(folders[side] / "src")))
    return costs


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", default="01d4fe3", metavar="COMMIT")
    commit = parser.parse_args().beside
    with tempfile.TemporaryDirectory() as scratch:
        costs = measure([commit, "HEAD"], Path(scratch))
    print(f"{'':<22}{commit:>20}{'HEAD':>20}   ratio")
    for name, sides in costs.items():
        seconds = [median(cost.seconds for cost in side) for side in sides]
        megabytes = [median(cost.megabytes for cost in side) for side in sides]
        cells = [
            f"{time:.1f} s, {size:.0f} MB" for time, size in zip(seconds, megabytes, strict=True)
        ]
        print(f"{name:<22}{cells[0]:>20}{cells[1]:>20}{seconds[1] / seconds[0]:8.2f}")
