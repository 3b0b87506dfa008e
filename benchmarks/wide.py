"""Wide tables: the cost of a report, and how often its advice and its warnings are wrong.

The tables of noise are simulated. The real one is the bundled leukaemia table, whose outcome is
shuffled to take its signal away.
"""

import argparse
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from measure import run

import clincompare as cc
from clincompare._paths import DATA
from clincompare.report import analysis
from clincompare.report.request import Request

N_ROWS = 100
N_COLUMNS = 10_000
N_PLANTED = 20


def simulated(rng, shift, n_rows=N_ROWS, n_columns=N_COLUMNS):
    """Normal noise, with some columns anywhere in it that are higher in cases by the `shift`."""
    y = rng.permutation(n_rows) % 2
    X = pd.DataFrame(rng.normal(size=(n_rows, n_columns))).add_prefix("g")
    planted = rng.choice(X.columns, N_PLANTED, replace=False)
    X[planted] += shift * y[:, None]
    return cc.Study(X, y), set(planted)


def leukaemia():
    return cc.read_study(DATA / "leukaemia_expression.csv", "subtype", "BCR/ABL", negative="NEG")


def shuffled(study, rng):
    return replace(study, y=rng.permutation(study.y))


def advised(study, n_samples, seed):
    """The report's own steps, as far as its advice and its markers."""
    request = Request(n_samples=n_samples, seed=seed)
    compared = analysis.entries(study, request)
    results = analysis.compare_all(compared, analysis.plan_for(study, request), progress=False)
    advice = analysis.advise(results, study, compared, [], request)
    return advice, analysis.steadiest_markers(results, study)


def cost(rng, arguments):
    study, _ = simulated(rng, 1, arguments.rows, arguments.columns)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "wide.csv"
        study.X.round(3).assign(dx=study.y).to_csv(file, index=False)
        command = [sys.executable, "-m", "clincompare", "compare", file, "--outcome", "dx"]
        command += ["--positive", "1", "--out", Path(folder) / "report", "--workers", "2"]
        seconds, _, megabytes = run(command)
    print(f"{study.X.shape}: {seconds:.0f} s and {megabytes:.0f} MB.")


def noise(rng, arguments):
    real = leukaemia()
    draws = {
        "Noise": lambda: simulated(rng, 0)[0],
        "Leukaemia, shuffled": lambda: shuffled(real, rng),
    }
    for name, draw in draws.items():
        n_recommended = 0
        for seed in range(arguments.tables):
            advice, _ = advised(draw(), arguments.samples, seed)
            n_recommended += advice.recommended is not None
        print(f"{name}: {n_recommended} of {arguments.tables} get a recommendation.", flush=True)


def markers(rng, arguments):
    for seed in range(arguments.tables // 4):
        study, planted = simulated(rng, 1)
        advice, steadiest = advised(study, arguments.samples, seed)
        n_found = len(planted & set(steadiest.index[:10]))
        print(f"{n_found} of the ten steadiest are planted; recommended: {advice.recommended}.")


def with_column(study, name, values):
    return replace(study, X=study.X.assign(**{name: values}))


def twice(study, rng):
    """Every patient again, with noise of 0.3 standard deviations."""
    again = study.X + rng.normal(0, 0.3, study.X.shape) * study.X.std().to_numpy()
    return cc.Study(pd.concat([study.X, again]), np.tile(study.y, 2))


def leaks(rng, arguments):
    real = leukaemia()
    draws = {
        "Noise, 100 rows": lambda: simulated(rng, 0)[0],
        "Noise, 20 rows": lambda: simulated(rng, 0, n_rows=20)[0],
        "Leukaemia, shuffled": lambda: shuffled(real, rng),
        "Leukaemia, 60 of its rows": lambda: rows_of(real, rng.permutation(len(real.y))[:60]),
    }
    plants = {
        "nothing": lambda study: study,
        "a giveaway": lambda study: with_column(study, "g", rng.normal(study.y, 0.2)),
        "a follow-up time": lambda study: with_column(
            study, "survival", rng.uniform(0, np.where(study.y, 30, 100))
        ),
        "everyone twice": lambda study: twice(study, rng),
    }
    warned = {}
    for name, draw in draws.items():
        studies = [draw() for _ in range(arguments.tables // 2)]
        warned[name] = {}
        for planted, plant in plants.items():
            warned[name][planted] = sum(bool(analysis.find_leaks(plant(each))) for each in studies)
    print(f"Tables warned of, of {arguments.tables // 2}:\n{pd.DataFrame(warned).T.to_string()}")


def rows_of(study, rows):
    return cc.Study(study.X.take(rows), study.y[rows])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (cost, noise, markers, leaks)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--tables", type=int, default=40)
    parser.add_argument("--samples", type=int, default=20)
    parser.add_argument("--rows", type=int, default=N_ROWS, help="for the cost")
    parser.add_argument("--columns", type=int, default=N_COLUMNS, help="for the cost")
    parser.add_argument("--seed", type=int, default=2026)
    given = parser.parse_args()
    parts[given.part](np.random.default_rng(given.seed), given)
