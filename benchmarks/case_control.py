"""How often the intervals of a corrected case-control sample hold the whole cohort's values.

One model of Wilms tumour is judged on the cohort, and then on many samples from it, of as many
children with a relapse as without. It also shows the intervals that would take the share of cases
for a matter of chance.
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd

import clincompare as cc
from clincompare.data.follow_up import EVENT

METRICS = ("auc", "brier", "oe_ratio", "calibration_intercept", "ppv", "net_benefit")
THRESHOLD = 0.15
N_OF_EACH = 200


def intervals(results):
    rows = {metric: results.intervals(metric, THRESHOLD).iloc[0] for metric in METRICS}
    return pd.DataFrame(rows).T


def coverage(cohort, is_case, n_samples, rng):
    model = cc.fit_final("ridge_logistic", cohort)
    truth = intervals(cc.validate({"model": model}, cohort))["estimate"]
    found = []
    for _ in range(n_samples):
        drawn = [rng.choice(np.flatnonzero(rows), N_OF_EACH) for rows in (is_case, ~is_case)]
        rows = np.concatenate(drawn)
        sample = cc.Study(cohort.X.take(rows), cohort.y[rows], trusted=tuple(cohort.X))
        sample = sample.with_outcome(cohort.response.take(rows))
        results = cc.validate({"model": model}, sample.with_prevalence(cohort.event.prevalence))
        for way, each in {"ours": results, "by chance": replace(results, prevalence=None)}.items():
            limits = intervals(each)
            covers = truth.between(limits["low"], limits["high"])
            width = limits["high"] - limits["low"]
            found.append(pd.DataFrame({"way": way, "covers": covers, "width": width}))
    table = pd.concat(found).rename_axis("metric").reset_index()
    return table.pivot_table(index="metric", columns="way").round(3)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--samples", type=int, default=500)
    arguments = parser.parse_args()
    rng = np.random.default_rng(arguments.seed)
    followed = cc.load_study("followed/wilms")
    relapsed = followed.follow_up.cause == EVENT
    print(
        "Two classes:", coverage(cc.Study(followed.X, relapsed), relapsed, arguments.samples, rng)
    )
    print("With follow-up:", coverage(followed, relapsed, arguments.samples, rng))


if __name__ == "__main__":
    main()
