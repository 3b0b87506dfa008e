"""How often two checks of several classes are wrong: on real predictors, with simulated outcomes.

For the check of proportional odds, the grades come from the model that fits the real ones. To break
the assumption, the predictor that matters most gets an extra slope at the first step. For the
verdict of a validation, the classes come from the model's own risks, or from changed ones.
"""

import argparse

import numpy as np
from joblib import Parallel, delayed
from scipy import special

import clincompare as cc
from clincompare._paths import DATA
from clincompare.data.classes import Classes
from clincompare.design.preparation import Preparation
from clincompare.report.odds_check import check_proportional_odds
from clincompare.report.prose.verdicts import on_validation


def rejects(study, extra_slope, seed):
    rng = np.random.default_rng(seed)
    X = Preparation().fit_transform(study.X)
    model = cc.classifiers.ProportionalOdds(penalty=3).fit(X, study.y)
    log_odds = (X @ model.slopes_)[:, None] + model.intercepts_
    log_odds[:, 0] += extra_slope * X[:, np.abs(model.slopes_).argmax()]
    y = (rng.random((len(X), 1)) < special.expit(log_odds)).sum(axis=1)
    grades = Classes(y, study.classes.names, ordered=True)
    return check_proportional_odds(study.with_outcome(grades), seed).p <= 0.05


def verdicts(study, factor, n_studies):
    """How often each verdict is given on 300 patients, whose last class has these odds."""
    rng = np.random.default_rng(0)
    model = cc.fit_final("multinomial_ridge", study)
    found = []
    for _ in range(n_studies):
        X = study.X.sample(300, replace=True, random_state=rng)
        risks = model.risks(X)
        risks[:, -1] *= factor
        y = rng.multinomial(1, risks / risks.sum(axis=1, keepdims=True)).argmax(axis=1)
        classes = Classes(y, study.classes.names)
        other = cc.Study(X, y, given_outcome=classes, trusted=tuple(X))
        found.append(on_validation(cc.validate({"m": model}, other), "m", "it").passed)
    return {
        "did not hold": found.count(False),
        "unclear": found.count(None),
        "held": found.count(True),
    }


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
        for factor in (1, 2):
            print(
                f"{study.name}, odds times {factor}: {verdicts(study, factor, n_studies)}",
                flush=True,
            )
    for study in studies:
        for extra_slope in (0, 2):
            found = Parallel(-1)(delayed(rejects)(study, extra_slope, k) for k in range(n_studies))
            print(f"{study.name}, extra slope {extra_slope}: rejected in {np.mean(found):.0%}.")
