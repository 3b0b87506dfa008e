"""Tables, estimators and commands that several test files use."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import clincompare as cc
from clincompare.classifiers import KNN, LDA, RandomForest
from clincompare.design.risks import GivenRisk, guessing
from clincompare.report.prose.advice import Advice
from clincompare.report.request import Request

posix_only = pytest.mark.skipif(os.name != "posix", reason="Windows has no such signals or locks.")
ROOT = Path(__file__).resolve().parents[1]
REFERENCE = ROOT / "tests/reference"
STUDY_INPUTS = REFERENCE / "inputs/study"


def run(methods, study, plan, **options):
    return cc.compare(methods, study, plan, **{"n_jobs": 1, "progress": False} | options)


def advise(study, methods=None, metric="auc", threshold=0.3, **options):
    """The advice from 30 bootstrap samples of the methods, and of guessing."""
    methods = methods or {"random_forest": RandomForest(30), "lda": LDA(), "knn": KNN(1)}
    results = run(methods | {"majority": guessing(study.y)}, study, cc.bootstrap(study, 30))
    return Advice(study, results, metric, 0.02, threshold, **options)


def gaussian(seed=0, n=80, p=4, shift=1.2, prevalence=0.4):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(n) < prevalence * n).astype(int)
    return rng.normal(size=(n, p)) + shift * np.outer(y, np.arange(p) < 2), y


def four_corners():
    """Four clusters whose classes alternate, so that no line parts them."""
    rng = np.random.default_rng(0)
    corners = rng.integers(2, size=(600, 2))
    return 4 * corners + rng.normal(scale=0.6, size=(600, 2)), corners.sum(axis=1) == 1


def toy_study(**options):
    X, y = gaussian(**options)
    return cc.Study(pd.DataFrame(X), y)


def followed_table(n=200, seed=0):
    """Simulated patients, whose marker and stage raise the hazard of relapse, and age of death."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"marker": rng.normal(size=n), "age": rng.normal(60, 8, n)}).round(2)
    table["stage"] = rng.choice(["I", "II", "III"], n)
    ends = pd.DataFrame(
        {
            "relapse": rng.exponential(9 / np.exp(0.9 * table.marker + (table.stage == "III"))),
            "death": rng.exponential(20 / np.exp((table.age - 60) / 12)),
            "alive": rng.uniform(0.5, 12, n),
        }
    )
    return table.assign(years=ends.min(axis=1).round(2), status=ends.idxmin(axis=1))


FOLLOWED = {"time": "years", "horizon": 5, "competing": ["death"], "censored": ["alive"]}


def followed_study(**options):
    return cc.read_study(followed_table(**options), "status", "relapse", **FOLLOWED)


def line_study(x, y, patients=None):
    return cc.Study(pd.DataFrame({"x": x}), np.array(y), patients)


def given_risks(y, **risks):
    """The results of one test set, for methods whose risks are known."""
    studies = {name: cc.Study(pd.DataFrame({name: risk}), y) for name, risk in risks.items()}
    models = {name: cc.fit_final(GivenRisk(), study) for name, study in studies.items()}
    return cc.validate(models, cc.Study(pd.DataFrame(risks), y))


def clinic_table(n=60, seed=0):
    """Simulated patients with a category, gaps and text that is not ASCII."""
    X, y = gaussian(seed, n, 2)
    table = pd.DataFrame({"patient": [f"P{i:03}" for i in range(n)]})
    table[["pressure", "größe"]] = (X + 20).round(2)
    table.loc[::9, "größe"] = np.nan
    table["site"] = np.resize(["Köln", "Zürich", "None"], n)
    return table.assign(dx=np.where(y, "ill", "well"))


def visits_table(n_patients=100, seed=0):
    """Two similar rows of each simulated patient, and an outcome that nothing predicts."""
    rng = np.random.default_rng(seed)
    who = np.repeat(np.arange(n_patients), 2)
    measured = rng.normal(size=(n_patients, 5))[who] + rng.normal(0, 0.15, (len(who), 5))
    table = pd.DataFrame(measured.round(3), columns=[*"abcde"])
    table["code"] = [f"P{number:03}" for number in who]
    return table.assign(dx=rng.permutation(np.resize(["ill", "well"], n_patients))[who])


def percent_workbook(table, column, path, number_format="0%"):
    """The table as a workbook, with one column of fractions shown as percentages."""
    with pd.ExcelWriter(path) as book:
        table.to_excel(book, index=False)
        for row in book.sheets["Sheet1"].iter_rows(min_row=2):
            row[table.columns.get_loc(column)].number_format = number_format
    return path


def asked(**options):
    """A `Request` for a table like those in `STUDY_INPUTS`."""
    return Request(**{"outcome": "event", "positive": "yes"} | options)


def command(*arguments, **options):
    """Run `clincompare` in a process of its own."""
    line = [sys.executable, "-m", "clincompare", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, **options)


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def source_files(package):
    """The files of a copy of the package, without its bundled data and what Python compiled."""
    files = set()
    for path in package.rglob("*"):
        relative = path.relative_to(package)
        if path.is_file() and not {"bundled", "__pycache__"} & set(relative.parts):
            files.add(relative.as_posix())
    return files


def in_r(name):
    """One of the answers of `reference/regression.R`."""
    return json.loads((REFERENCE / "regression_r.json").read_text())[name]


def bundled(name):
    """A bundled table, as it is in its file."""
    return pd.read_csv(ROOT / "data" / name, keep_default_na=False, na_values="")


def births():
    table = bundled("tables/birth_weight.csv").rename(columns={"mother_weight_lb": "lwt"})
    return cc.read_study(table, "outcome", 1)


def coefficients(rows):
    """A published model's table, from a coefficient for each term."""
    return pd.DataFrame({"term": list(rows), "coefficient": list(rows.values())})


GRADES = ["none", "mild", "severe"]


def graded_table(n=150, seed=0, shift=1.0):
    """Simulated patients in three grades, of which `x` tells and `noise` and `sex` do not."""
    rng = np.random.default_rng(seed)
    grade = rng.permutation(n) % 3
    table = pd.DataFrame({"x": rng.normal(shift * grade), "noise": rng.normal(size=n)}).round(3)
    return table.assign(sex=rng.choice(["f", "m"], n), dx=np.take(GRADES, grade))


def graded_study(ordered=True, **options):
    return cc.read_study(graded_table(**options), "dx", classes=GRADES, ordered=ordered)


def wide_table(n=60, n_columns=700, seed=0, shift=2.0):
    """Simulated markers, of which g100, g300 and g500 are higher in the ill."""
    rng = np.random.default_rng(seed)
    is_ill = rng.permutation(n) % 2
    table = pd.DataFrame(rng.normal(size=(n, n_columns))).add_prefix("g")
    table[["g100", "g300", "g500"]] += shift * is_ill[:, None]
    return table.round(3).copy().assign(dx=np.where(is_ill, "ill", "well"))


def eventually(condition):
    """Wait for the condition to give something true, and return that."""
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found
