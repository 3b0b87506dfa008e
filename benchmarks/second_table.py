"""False alarms and misses of the checks on a second table, and of the verdict on it.

Each table needs a 0/1 column `outcome`. It is halved at random, a ridge regression is fitted on one
half, and the other half is judged as it is, and then with a fault planted in it.
"""

import argparse
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import clincompare as cc
from clincompare.data.reading.grid import RawTable
from clincompare.data.reading.new_rows import conformed
from clincompare.data.reading.unlike import unlike_columns
from clincompare.engine.model import Model
from clincompare.report.prose.verdicts import on_validation
from clincompare.report.screening.limits import MIN_PER_CLASS

METHOD = "ridge_logistic"
N_HALVINGS = 5
RISK = "risk by the model"
Fault = Callable[[pd.DataFrame, np.random.Generator], pd.DataFrame | None]


def unchanged(table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    return table


def changed(
    table: pd.DataFrame, rng: np.random.Generator, suits: Callable, change: Callable
) -> pd.DataFrame | None:
    """The table with one predictor changed, picked among those that suit; None if none does."""
    predictors = table.drop(columns=["outcome", RISK])
    names = [name for name in predictors if suits(predictors[name])]
    if not names:
        return None
    name = rng.choice(names)
    return table.assign(**{name: change(table[name])})


def is_measured(x: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(x) and x.nunique() > 10


def is_label(x: pd.Series) -> bool:
    return not pd.api.types.is_numeric_dtype(x)


def without_half_the_controls(table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    is_case = table["outcome"] == 1
    is_drawn = rng.random(len(table)) < 0.5
    return table[is_case | is_drawn]


def with_shuffled_outcome(table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    return table.assign(outcome=rng.permutation(table["outcome"]))


def with_true_risks(table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Outcomes simulated from the model's own risks, so that those are exactly right."""
    return table.assign(outcome=rng.binomial(1, table[RISK]))


COLUMN_FAULTS: dict[str, Fault] = {
    "nothing": unchanged,
    "a measurement times 10": partial(changed, suits=is_measured, change=lambda x: x * 10),
    "a measurement over 18": partial(changed, suits=is_measured, change=lambda x: x / 18),
    "a measurement times 2.2": partial(changed, suits=is_measured, change=lambda x: x * 2.2),
    "other labels": partial(changed, suits=is_label, change=lambda x: x + " (new)"),
}
OUTCOME_FAULTS: dict[str, Fault] = {
    "outcomes simulated from the model": with_true_risks,
    "nothing": unchanged,
    "the odds doubled": without_half_the_controls,
    "the outcome shuffled": with_shuffled_outcome,
}


def halves(table: pd.DataFrame, rng: np.random.Generator) -> Iterator[tuple[Model, pd.DataFrame]]:
    """A model of one random half, with the other half."""
    for _ in range(N_HALVINGS):
        first = table.groupby("outcome").sample(frac=0.5, random_state=rng).sort_index()
        if first["outcome"].value_counts().min() >= MIN_PER_CLASS:
            study = cc.read_study(first, "outcome", 1)
            model = cc.fit_final(METHOD, study)
            second = table.drop(first.index)[[*study.X, "outcome"]]
            yield model, second.assign(**{RISK: model.predict(second)["risk"]})


def check_columns(model: Model, second: pd.DataFrame) -> str:
    """What the check of the second table's columns makes of it."""
    X, _ = conformed(RawTable(second.reset_index(drop=True)), model.predictors)
    found = unlike_columns(X, model.predictors)
    if any(column.mostly for column in found):
        return "refused"
    return "warned" if found else "passed"


def verdict(model: Model, second: pd.DataFrame) -> str:
    """Whether the report would say that the model held on the second table."""
    study = cc.Study(second.drop(columns=["outcome", RISK]), second["outcome"].to_numpy())
    passed = on_validation(cc.validate({METHOD: model}, study), METHOD, "").passed
    return {True: "held", None: "unclear", False: "did not hold"}[passed]


def count_judgements(
    judge: Callable[[Model, pd.DataFrame], str],
    faults: dict[str, Fault],
    pairs: list[tuple[Model, pd.DataFrame]],
    rng: np.random.Generator,
) -> None:
    """Plant each fault in each second half, and print how often each judgement is given."""
    for planted, plant in faults.items():
        counts: Counter[str] = Counter()
        for model, second in pairs:
            faulty = plant(second, rng)
            if faulty is not None:
                counts[judge(model, faulty)] += 1
        print(f"{planted}, of {counts.total()}: {dict(counts.most_common())}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng = np.random.default_rng(arguments.seed)
    warnings.simplefilter("ignore")

    pairs: list[tuple[Model, pd.DataFrame]] = []
    for path in arguments.tables:
        table = pd.read_csv(path)
        if "outcome" in table.select_dtypes(int):  # The catalogue is in the same folder.
            pairs.extend(halves(table, rng))
    count_judgements(check_columns, COLUMN_FAULTS, pairs, rng)
    count_judgements(verdict, OUTCOME_FAULTS, pairs, rng)


if __name__ == "__main__":
    main()
