"""False alarms and misses of the leak checks, on a folder of tables with one row a patient.

Each table needs a 0/1 column `outcome`. It is checked as it is, and then with leaks planted in it.
"""

import argparse
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import clincompare as cc
from clincompare.report.screening.leaks import find_leaks


def revisited(table: pd.DataFrame, rng: np.random.Generator, share: float, noise: float):
    """Some patients again, with `noise` SD on each measurement, and a number for each patient."""
    table = table.assign(kod=rng.permutation(len(table)) + 1)
    again = table.sample(frac=share, random_state=rng).copy()
    for name, x in table.drop(columns=["kod", "outcome"]).select_dtypes("number").items():
        if x.nunique() >= 10:
            moved = again[name] + rng.normal(0, noise * x.std(), len(again))
            again[name] = moved.clip(x.min(), x.max()).round(0 if (x % 1 == 0).all() else 3)
    return pd.concat([table, again]).sample(frac=1, random_state=rng)


def followed(table: pd.DataFrame, rng: np.random.Generator, name: str) -> pd.DataFrame:
    """Controls are followed for 2 to 5 years, and cases until an event on the way."""
    planned = rng.uniform(730, 1826, len(table))
    days = np.where(table["outcome"], planned * rng.random(len(table)), planned)
    return table.assign(**{name: days.round()})


def anonymous(table: pd.DataFrame) -> pd.DataFrame:
    return table.drop(columns="kod")


PLANTED: dict[str, Callable[[pd.DataFrame, np.random.Generator], pd.DataFrame]] = {
    "nothing": lambda t, rng: t,
    "nothing, in 60 of its rows": lambda t, rng: t.sample(60, random_state=rng),
    "all twice, 0.5 SD apart, numbered": lambda t, rng: revisited(t, rng, 1, 0.5),
    "a fifth twice, 0.1 SD apart, numbered": lambda t, rng: revisited(t, rng, 0.2, 0.1),
    "all twice, 0.1 SD apart": lambda t, rng: anonymous(revisited(t, rng, 1, 0.1)),
    "all twice, 0.3 SD apart": lambda t, rng: anonymous(revisited(t, rng, 1, 0.3)),
    "a fifth twice, 0.1 SD apart": lambda t, rng: anonymous(revisited(t, rng, 0.2, 0.1)),
    "a fifth twice, identical": lambda t, rng: anonymous(revisited(t, rng, 0.2, 0)),
    "follow-up, called so": lambda t, rng: followed(t, rng, "follow_up"),
    "follow-up, called v7": lambda t, rng: followed(t, rng, "v7"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    tables = {path.stem: pd.read_csv(path) for path in arguments.tables}
    tables = {
        name: table for name, table in tables.items() if "outcome" in table.select_dtypes(int)
    }
    rng = np.random.default_rng(arguments.seed)
    warnings.simplefilter("ignore")
    for planted, plant in PLANTED.items():
        studies = {name: cc.read_study(plant(t, rng), "outcome", 1) for name, t in tables.items()}
        warned = [name for name, study in studies.items() if find_leaks(study)]
        wrong = warned if planted.startswith("nothing") else sorted(tables.keys() - warned)
        print(f"{planted}: {len(warned)} of {len(tables)} warned. Wrong: {', '.join(wrong)}")


if __name__ == "__main__":
    main()
