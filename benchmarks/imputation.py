"""Which way to fill gaps should be the default, on real gaps and on planted ones.

Each bundled table is cross-validated with ridge regression, once for each way. Gaps are planted in
its three strongest predictors, in 30% of the rows of each. The rule, fixed before the first run:
take the way whose worst mean shortfall in AUC, over the kinds of gap, is least, unless a simpler
way is within 0.005 of that.
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import special
from sklearn.base import clone
from sklearn.metrics import brier_score_loss, roc_auc_score

import clincompare as cc
from clincompare.data.gaps import WAYS
from clincompare.engine.fitting import fit_outcome, one_thread, seeded

SHARE = 0.3
N_COLUMNS = 3
FEWEST_INCOMPLETE = 0.05  # The share of rows with a gap that a table needs, for "real".
CLOSE = 0.005
REAL = "real gaps"
ELSEWHERE = "by the value, and at random in new patients"
KINDS = (REAL, "at random", "by another predictor", "by the value itself", ELSEWHERE)


def by_strength(study):
    """The complete columns of numbers, strongest first."""
    numbers = study.X.select_dtypes("number").dropna(axis=1)
    strength = numbers.apply(lambda x: abs(roc_auc_score(study.y, x) - 0.5))
    return list(strength.sort_values(ascending=False).index)


def planted(study, kind, rng):
    """The predictors with gaps. Where they depend on a value, high ones are likelier to be lost."""
    X = study.X.copy()
    names = by_strength(study)
    for name in names[:N_COLUMNS]:
        cause = study.X[names[N_COLUMNS] if kind == "by another predictor" else name]
        chance = np.ones(len(X))
        if kind != "at random":
            chance = special.expit(6 * (cause.rank(pct=True).to_numpy() - 0.7))
        X[name] = X[name].mask(rng.random(len(X)) < SHARE * chance / chance.mean())
    return X


def scores(key, kind, seed, n_repeats):
    """Each way's mean AUC and Brier score on one table; nothing if the table does not suit."""
    study = cc.load_study(key)
    if kind == REAL and study.X.isna().any(axis=1).mean() < FEWEST_INCOMPLETE:
        return []
    if kind != REAL and len(by_strength(study)) <= N_COLUMNS:
        return []
    rng = np.random.default_rng(seed)
    rows = []
    for repeat in range(n_repeats):
        X_train = study.X if kind == REAL else planted(study, kind, rng)
        X_test = planted(study, "at random", rng) if kind == ELSEWHERE else X_train
        for train, test in cc.cross_validation(replace(study, X=X_train), seed=seed + repeat):
            for way in WAYS:
                (method,) = cc.rosters.for_report(keys="ridge_logistic", impute=way).values()
                model = seeded(clone(method), seed, "", repeat)
                with one_thread():
                    outcome = study.response.take(train)
                    fit_outcome(model, X_train.take(train), outcome, study.groups[train])
                    risk = model.predict_proba(X_test.take(test))[:, 1]
                y = study.y[test]
                rows.append((key, kind, way, roc_auc_score(y, risk), brier_score_loss(y, risk)))
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--repeats", type=int, default=4)
    arguments = parser.parse_args()
    tasks = []
    for key in cc.catalogue().index:
        for kind in KINDS:
            tasks.append(delayed(scores)(key, kind, arguments.seed, arguments.repeats))
    rows = [row for part in Parallel(-1)(tasks) for row in part]
    found = pd.DataFrame(rows, columns=["table", "kind", "way", "auc", "brier"])

    for metric in ("brier", "auc"):
        by_table = found.pivot_table(metric, ["kind", "table"], "way")[list(WAYS)]
        gains = by_table.sub(by_table[WAYS[0]], axis=0).groupby("kind")
        means = gains.mean().loc[list(KINDS)]
        print(f"\n{metric}, less that of {WAYS[0]}:", means.assign(tables=gains.size()).round(4))
        print("Standard errors over tables:", gains.sem().loc[list(KINDS)].round(4))
    worst = means.rsub(means.max(axis=1), axis=0).max()
    print("\nWorst shortfall in AUC:", worst.round(4).to_dict())
    print("The rule chooses:", worst.index[worst <= worst.min() + CLOSE][0])


if __name__ == "__main__":
    pd.set_option("display.width", 200, "display.max_columns", None)
    main()
