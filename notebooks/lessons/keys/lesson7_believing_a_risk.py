"""The key to lesson 7, on believing a risk."""

import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix, log_loss

from clincompare.course.key import Exercise, Problem


def outcomes(rng, n):
    """Both classes, in any proportion."""
    return rng.permutation([0, 1, *rng.integers(2, size=n - 2)])


def banded_risks(rng):
    """No band is empty, and many risks lie on a cut."""
    cuts = np.sort(rng.choice(np.arange(1, 10), rng.integers(1, 4), replace=False))
    tenths = rng.permutation([rng.integers(cuts[0]), *cuts, *rng.integers(11, size=5)])
    return outcomes(rng, len(tenths)), tenths / 10, cuts / 10


def by_band(truth, risk, cuts, right=False):
    bands = pd.cut(risk, [-1, *cuts, 2], right=right)
    return pd.Series(truth).groupby(bands, observed=False)


def risks_with_certainties(rng):
    n = rng.integers(3, 8)
    risk = rng.integers(1, 100, size=n) / 100
    edges = rng.choice([0, 1, 0.0005, 0.9995], size=n)
    return outcomes(rng, n), np.where(rng.random(n) < 0.25, edges, risk)


def inside(risk):
    """Risks with each 0 and 1 moved just inside, as the exercise asks."""
    return pd.Series(risk).replace({0: 0.001, 1: 0.999}).to_numpy()


def risks_and_threshold(rng):
    """Some risks equal the threshold."""
    n = rng.integers(5, 11)
    threshold = rng.integers(1, 15) / 20
    risk = np.where(rng.random(n) < 0.2, threshold, rng.integers(1, 20, size=n) / 20)
    return outcomes(rng, n), risk, threshold


def gain_on_treating_all(truth, treated, threshold):
    """The net benefit of treating these patients, less that of treating everyone."""
    shares = confusion_matrix(truth, treated.astype(int), normalize="all")
    false_positives = shares[0, 1]
    true_positives = shares[1, 1]
    weight = threshold / (1 - threshold)
    prevalence = truth.mean()
    return (true_positives - weight * false_positives) - (prevalence - weight * (1 - prevalence))


def avoided(truth, treated, threshold):
    return 100 * gain_on_treating_all(truth, treated, threshold) * (1 - threshold) / threshold


def balanced_risks(rng):
    return rng.integers(1, 100, size=rng.integers(2, 6)) / 100, rng.integers(2, 80) / 100


def bayes(risk, share):
    return risk * share / (risk * share + (1 - risk) * (1 - share))


def biopsies(rng):
    men = rng.integers(500, 900)
    worth = rng.integers(5, 11)
    cancers = int(men * rng.uniform(0.21, 0.27))
    found = int(cancers * rng.uniform(0.92, 0.99))
    sent = found + int((men - cancers) * rng.uniform(0.2, 0.55))
    return {"men": men, "cancers": cancers, "sent": sent, "found": found, "worth": worth}


def gain(men, cancers, sent, found, worth, weight=None):
    """The gain for each 1,000 men, from those whom the model spares a biopsy.

    `weight` is a wrong one for a needless biopsy.
    """
    weight = weight or 1 / (worth - 1)
    missed = cancers - found
    return 1000 * ((men - sent - missed) * weight - missed) / men


KEY = [
    Exercise(
        "observed_by_band",
        draw=banded_risks,
        right=lambda truth, risk, cuts: by_band(truth, risk, cuts).mean(),
        hint="np.digitize gives each patient's band. There is one band more than there are cuts.",
        mistakes=[
            (
                lambda truth, risk, cuts: by_band(truth, risk, cuts, right=True).mean(),
                "A risk that equals a cut belongs to the band above it.",
            ),
            (
                lambda truth, risk, cuts: by_band(risk, risk, cuts).mean(),
                "Those are the mean risks. What happened to the patients?",
            ),
            (
                lambda truth, risk, cuts: by_band(truth, risk, cuts).sum(),
                "Those are counts of cases, not shares.",
            ),
            (
                lambda truth, risk, cuts: by_band(truth, risk, cuts).sum() / len(truth),
                "Divide by the patients in the band, not by all of them.",
            ),
            (
                lambda truth, risk, cuts: by_band(truth, risk, cuts).mean().iloc[:-1],
                "The band above the last cut is missing.",
            ),
        ],
    ),
    Exercise(
        "mean_log_loss",
        draw=risks_with_certainties,
        right=lambda truth, risk: log_loss(truth, inside(risk)),
        hint="Find the chance that each patient was given of the outcome that she had.",
        mistakes=[
            (
                lambda truth, risk: -log_loss(truth, inside(risk)),
                "The log of a chance is negative; a loss is not.",
            ),
            (
                lambda truth, risk: len(truth) * log_loss(truth, inside(risk)),
                "That is the sum. Take the mean.",
            ),
            (
                lambda truth, risk: -np.mean(truth * np.log(inside(risk))),
                "Those who are not cases count too, each with one minus her risk.",
            ),
            (
                lambda truth, risk: log_loss(truth, risk.clip(0.001, 0.999)),
                "Change only the risks that are exactly 0 or 1: 0.0005 stays as it is.",
            ),
            (
                lambda truth, risk: -np.mean(np.log(np.where(truth == 1, risk, 1 - risk))),
                "Replace the risks of exactly 0 or 1 before you take logs.",
            ),
            (
                lambda truth, risk: log_loss(truth, inside(risk)) / np.log(10),
                "Use the natural logarithm.",
            ),
        ],
    ),
    Exercise(
        "treatments_avoided",
        draw=risks_and_threshold,
        right=lambda truth, risk, threshold: avoided(truth, risk >= threshold, threshold),
        hint="Find two net benefits first: the model's, and that of treating everyone.",
        mistakes=[
            (
                lambda truth, risk, threshold: avoided(truth, risk > threshold, threshold),
                "A patient whose risk equals the threshold is treated.",
            ),
            (
                lambda truth, risk, threshold: avoided(truth, risk >= threshold, threshold) / 100,
                "Give it for 100 patients, not one.",
            ),
            (
                lambda truth, risk, threshold: (
                    100 * gain_on_treating_all(truth, risk >= threshold, threshold)
                ),
                "That gain is still counted in cases. How many needless treatments is one worth?",
            ),
            (
                lambda truth, risk, threshold: (
                    100 * gain_on_treating_all(truth, risk >= threshold, threshold) / threshold
                ),
                "The weight is the odds of the threshold, not the threshold.",
            ),
            (
                lambda truth, risk, threshold: 100 * np.mean((risk < threshold) & (truth == 0)),
                "Those are the needless treatments saved, with no charge for the cases missed.",
            ),
        ],
    ),
    Problem(
        "cancers_gained",
        text="""
A urology clinic biopsies every man referred to it. Of its last {men} men, {cancers} had a cancer \
that needed treatment. A model would have sent only {sent} of the men for biopsy, and {found} of \
those cancers were among them. The urologists will do up to {worth} biopsies in all to find one \
such cancer, and the model used the threshold that this implies. By how much does the model's net \
benefit exceed that of the present policy? Give it in **cancers for each 1,000 men**, to one \
decimal place, with a minus sign if the model is worse.
""",
        working="""
biopsy_weight = (1 / {worth}) / (1 - 1 / {worth})
with_model = {found} - ({sent} - {found}) * biopsy_weight
biopsy_all = {cancers} - ({men} - {cancers}) * biopsy_weight
cancers_gained = 1000 * (with_model - biopsy_all) / {men}
cancers_gained
""",
        draw=biopsies,
        right=gain,
        decimals=1,
        within=0.06,
        hint="One cancer in that many biopsies is the threshold. Find each policy's net benefit.",
        mistakes=[
            (
                lambda **figures: gain(**figures, weight=1 / figures["worth"]),
                "One of those biopsies finds the cancer, so it is not a needless one.",
            ),
            (
                lambda men, cancers, sent, found, worth: (
                    1000 * (found - (sent - found) / (worth - 1)) / men
                ),
                "That is the gain on biopsying nobody. The clinic now biopsies everyone.",
            ),
            (
                lambda **figures: gain(**figures) / 1000,
                "That is for one man. Give it for 1,000.",
            ),
        ],
    ),
    Exercise(
        "undo_balancing",
        draw=balanced_risks,
        right=bayes,
        hint="Turn each risk into odds, correct the odds, and turn them back into a risk.",
        mistakes=[
            (
                lambda risk, share: risk / (1 - risk) * share / (1 - share),
                "Those are the right odds. Turn them back into risks.",
            ),
            (
                lambda risk, share: bayes(risk, 1 - share),
                "Wrong way: if cases are rare, the risks must fall.",
            ),
            (
                lambda risk, share: risk * share / 0.5,
                "Scale the odds, not the risks, or a risk could pass 1.",
            ),
            (
                lambda risk, share: risk * share / (risk * share + 1 - risk),
                "Multiply by the odds of being a case, not by the share of cases.",
            ),
        ],
    ),
]
