"""False alarms and misses of the leak checks, on a folder of tables with one row a patient.

Each table needs a 0/1 column `outcome`. It is checked as it is, and then with leaks planted in it.
"""

import argparse
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import clincompare as cc
from clincompare.report.screening.leaks import find_leaks

PATIENT_NUMBER = "kod"  # A heading that the checks do not know, so that only the values can tell.
FEWEST_MEASURED_VALUES = 10
Plant = Callable[[pd.DataFrame, np.random.Generator], pd.DataFrame]


def unchanged(table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    return table


def sixty_rows(table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    return table.sample(60, random_state=rng)


def revisited(
    table: pd.DataFrame,
    rng: np.random.Generator,
    share: float,
    noise: float,
    numbered: bool = False,
) -> pd.DataFrame:
    """The table with a `share` of its patients again, and `noise` SD on each new measurement.

    If it is `numbered`, a further column gives each patient a number.
    """
    measurements = table.drop(columns="outcome").select_dtypes("number")
    table = table.assign(**{PATIENT_NUMBER: rng.permutation(len(table)) + 1})
    again = table.sample(frac=share, random_state=rng).copy()
    for name, x in measurements.items():
        if x.nunique() >= FEWEST_MEASURED_VALUES:
            moved = again[name] + rng.normal(0, noise * x.std(), len(again))
            decimals = 0 if (x % 1 == 0).all() else 3
            again[name] = moved.clip(x.min(), x.max()).round(decimals)
    shuffled = pd.concat([table, again]).sample(frac=1, random_state=rng)
    return shuffled if numbered else shuffled.drop(columns=PATIENT_NUMBER)


def followed(table: pd.DataFrame, rng: np.random.Generator, name: str) -> pd.DataFrame:
    """Controls are followed for 2 to 5 years, and cases until an event on the way."""
    planned_days = rng.uniform(730, 1826, len(table))
    days_to_event = planned_days * rng.random(len(table))
    days = np.where(table["outcome"], days_to_event, planned_days)
    return table.assign(**{name: days.round()})


def low_in_cases(table: pd.DataFrame, rng: np.random.Generator, name: str) -> pd.DataFrame:
    """An honest test's result: about 90 in controls, and anything down to 0 in cases."""
    of_cases = rng.gamma(1.5, 25, len(table))
    of_controls = rng.normal(90, 25, len(table)).clip(0)
    return table.assign(**{name: np.where(table["outcome"], of_cases, of_controls).round(1)})


NO_LEAK: dict[str, Plant] = {
    "nothing": unchanged,
    "nothing, in 60 of its rows": sixty_rows,
    "a test that is low in cases, called ADAMTS13": partial(low_in_cases, name="ADAMTS13"),
    "a test that is low in cases, called v7": partial(low_in_cases, name="v7"),
}
LEAKS: dict[str, Plant] = {
    "all twice, 0.5 SD apart, numbered": partial(revisited, share=1, noise=0.5, numbered=True),
    "a fifth twice, 0.1 SD apart, numbered": partial(
        revisited, share=0.2, noise=0.1, numbered=True
    ),
    "all twice, 0.1 SD apart": partial(revisited, share=1, noise=0.1),
    "all twice, 0.3 SD apart": partial(revisited, share=1, noise=0.3),
    "a fifth twice, 0.1 SD apart": partial(revisited, share=0.2, noise=0.1),
    "a fifth twice, identical": partial(revisited, share=0.2, noise=0),
    "follow-up, called so": partial(followed, name="follow_up"),
    "follow-up, called v7": partial(followed, name="v7"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng = np.random.default_rng(arguments.seed)
    warnings.simplefilter("ignore")

    tables = {}
    for path in arguments.tables:
        table = pd.read_csv(path)
        if "outcome" in table.select_dtypes(int):  # The catalogue is in the same folder.
            tables[path.stem] = table

    for planted, plant in (NO_LEAK | LEAKS).items():
        warned = []
        for name, table in tables.items():
            study = cc.read_study(plant(table, rng), "outcome", 1)
            if find_leaks(study):
                warned.append(name)
        wrong = warned if planted in NO_LEAK else sorted(tables.keys() - warned)
        print(f"{planted}: {len(warned)} of {len(tables)} warned. Wrong: {', '.join(wrong)}")


if __name__ == "__main__":
    main()
