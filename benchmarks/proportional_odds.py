"""How often the check of proportional odds rejects: on real predictors, with simulated grades.

The grades come from the model that fits the real ones. To break the assumption, the predictor
that matters most gets one slope at the first step and another at the later ones.
"""

import argparse

import numpy as np
from joblib import Parallel, delayed
from scipy.special import expit

import clincompare as cc
from clincompare._paths import DATA
from clincompare.data.classes import Classes
from clincompare.design.preparation import Preparation
from clincompare.report.odds_check import check_proportional_odds


def rejects(study, extra_slope, seed):
    rng = np.random.default_rng(seed)
    X = Preparation().fit_transform(study.X)
    model = cc.classifiers.ProportionalOdds(penalty=3).fit(X, study.y)
    log_odds = (X @ model.slopes_)[:, None] + model.intercepts_
    log_odds[:, 0] += extra_slope * X[:, np.abs(model.slopes_).argmax()]
    y = (rng.random((len(X), 1)) < expit(log_odds)).sum(axis=1)
    grades = Classes(y, study.classes.names, ordered=True)
    return check_proportional_odds(study.with_outcome(grades), seed).p <= 0.05


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=100)
    n_studies = parser.parse_args().studies
    stages = ["I", "II", "III", "IV"]
    studies = [
        cc.load_study("adrc", all_groups=True),
        cc.read_study(DATA / "cholangitis_stage.csv", "stage", classes=stages, ordered=True),
    ]
    for study in studies:
        for extra_slope in (0, 2):
            found = Parallel(-1)(delayed(rejects)(study, extra_slope, k) for k in range(n_studies))
            print(f"{study.name}, extra slope {extra_slope}: rejected in {np.mean(found):.0%}.")
