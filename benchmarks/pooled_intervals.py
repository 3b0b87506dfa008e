"""How often the pooled intervals of adjusted ratios cover the truth, beside the complete rows'.

The patients are simulated. About a third of the rows have a gap, in a number or in a category of
three levels. Gaps are left at random, given the outcome and a predictor that is always known.
"""

import argparse

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import special, stats

import clincompare as cc
from clincompare.data.follow_up import FollowUp, Timing
from clincompare.design.multiple_imputation import impute
from clincompare.report.exhibits.ratio_fits import on_complete_rows, pooled, regression_for

TRUTH = pd.Series({"age": 0.5, "marker": 0.7, "stage II": 0.4, "stage III": 0.8})
N_PATIENTS = 400


def terms_of(X):
    terms = X[["age", "marker"]].copy()
    for level in ("II", "III"):
        terms[f"stage {level}"] = (X["stage"] == level).where(X["stage"].notna()).astype(float)
    return terms


def simulated(rng, with_times):
    """A study whose ratios are `TRUTH`, with its gaps."""
    age = rng.normal(size=N_PATIENTS)
    marker = 0.5 * age + 0.87 * rng.normal(size=N_PATIENTS)
    stage = pd.cut(
        marker + 2 * rng.normal(size=N_PATIENTS), [-99, -1, 1, 99], labels=["I", "II", "III"]
    )
    X = pd.DataFrame({"age": age, "marker": marker, "stage": stage})
    total = (terms_of(X) @ TRUTH).to_numpy()
    if with_times:
        time, lost = rng.exponential(10 / np.exp(total)), rng.uniform(1, 12, N_PATIENTS)
        outcome = FollowUp(np.minimum(time, lost), (time <= lost).astype(int), Timing(5))
        y = outcome.events()[0].truth
    else:
        outcome, y = None, (rng.random(N_PATIENTS) < special.expit(total - 1)).astype(int)
    chance = special.expit(-2 + 0.6 * y + 0.8 * age * y)
    for name in ("marker", "stage"):
        X[name] = X[name].mask(rng.random(N_PATIENTS) < chance)
    return cc.Study(X, y, given_outcome=outcome)


def one_study(seed, with_times):
    """For each way and term: the estimate's error, its interval's width, and whether it covers."""
    study = simulated(np.random.default_rng(seed), with_times)
    regression = regression_for(study)
    fits = {
        "pooled": pooled(map(terms_of, impute(study, seed[1])), regression),
        "complete rows": on_complete_rows(terms_of(study.X), regression),
    }
    parts = []
    for way, fit in fits.items():
        bias = fit.table["estimate"] - TRUTH
        margin = stats.t.isf(0.025, fit.table["df"]) * fit.table["error"]
        columns = {"way": way, "covers": bias.abs() < margin, "bias": bias, "width": 2 * margin}
        parts.append(pd.DataFrame(columns).assign(incomplete=study.X.isna().any(axis=1).mean()))
    return pd.concat(parts).rename_axis("term").reset_index()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--studies", type=int, default=1000)
    arguments = parser.parse_args()
    for name, with_times in {"Odds ratios": False, "Hazard ratios": True}.items():
        seeds = [(arguments.seed, number) for number in range(arguments.studies)]
        found = pd.concat(Parallel(-1)(delayed(one_study)(seed, with_times) for seed in seeds))
        print(name, found.groupby(["way", "term"]).mean().round(3), sep="\n")


if __name__ == "__main__":
    main()
