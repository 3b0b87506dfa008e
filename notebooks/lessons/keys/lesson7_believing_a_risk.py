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
    return pd.Series(risk).replace({0: 0.001, 1: 0.999}).to_numpy()


def risks_and_threshold(rng):
    n, threshold = rng.integers(5, 11), rng.integers(1, 15) / 20
    risk = np.where(rng.random(n) < 0.2, threshold, rng.integers(1, 20, size=n) / 20)
    return outcomes(rng, n), risk, threshold


def gain_on_treating_all(truth, treated, threshold):
    (_, false), (_, true) = confusion_matrix(truth, treated.astype(int), normalize="all")
    weight, share = threshold / (1 - threshold), truth.mean()
    return (true - weight * false) - (share - weight * (1 - share))


def avoided(truth, treated, threshold):
    return 100 * gain_on_treating_all(truth, treated, threshold) * (1 - threshold) / threshold


def balanced_risks(rng):
    return rng.integers(1, 100, size=rng.integers(2, 6)) / 100, rng.integers(2, 80) / 100


def bayes(risk, share):
    return risk * share / (risk * share + (1 - risk) * (1 - share))


def biopsies(rng):
    men, worth = rng.integers(500, 900), rng.integers(5, 11)
    cancers = int(men * rng.uniform(0.21, 0.27))
    found = int(cancers * rng.uniform(0.92, 0.99))
    sent = found + int((men - cancers) * rng.uniform(0.2, 0.55))
    return {"men": men, "cancers": cancers, "sent": sent, "found": found, "worth": worth}


def gain(weight):
    """The gain for each 1,000 men, from those whom the model spares a biopsy."""

    def answer(men, cancers, sent, found, worth):
        missed = cancers - found
        return 1000 * ((men - sent - missed) * weight(worth) - missed) / men

    return answer


KEY = [
    Exercise(
        "observed_by_band",
        draw=banded_risks,
        right=lambda t, r, c: by_band(t, r, c).mean(),
        hint="np.digitize gives each patient's band. There is one band more than there are cuts.",
        mistakes=[
            (
                lambda t, r, c: by_band(t, r, c, right=True).mean(),
                "A risk that equals a cut belongs to the band above it.",
            ),
            (
                lambda t, r, c: by_band(r, r, c).mean(),
                "Those are the mean risks. What happened to the patients?",
            ),
            (lambda t, r, c: by_band(t, r, c).sum(), "Those are counts of cases, not shares."),
            (
                lambda t, r, c: by_band(t, r, c).sum() / len(t),
                "Divide by the patients in the band, not by all of them.",
            ),
            (
                lambda t, r, c: by_band(t, r, c).mean().iloc[:-1],
                "The band above the last cut is missing.",
            ),
        ],
    ),
    Exercise(
        "mean_log_loss",
        draw=risks_with_certainties,
        right=lambda t, r: log_loss(t, inside(r)),
        hint="Find the chance that each patient was given of the outcome that she had.",
        mistakes=[
            (
                lambda t, r: -log_loss(t, inside(r)),
                "The log of a chance is negative; a loss is not.",
            ),
            (lambda t, r: len(t) * log_loss(t, inside(r)), "That is the sum. Take the mean."),
            (
                lambda t, r: -np.mean(t * np.log(inside(r))),
                "Those who are not cases count too, each with one minus her risk.",
            ),
            (
                lambda t, r: log_loss(t, r.clip(0.001, 0.999)),
                "Change only the risks that are exactly 0 or 1: 0.0005 stays as it is.",
            ),
            (
                lambda t, r: -np.mean(np.log(np.where(t == 1, r, 1 - r))),
                "Replace the risks of exactly 0 or 1 before you take logs.",
            ),
            (lambda t, r: log_loss(t, inside(r)) / np.log(10), "Use the natural logarithm."),
        ],
    ),
    Exercise(
        "treatments_avoided",
        draw=risks_and_threshold,
        right=lambda t, r, at: avoided(t, r >= at, at),
        hint="Find two net benefits first: the model's, and that of treating everyone.",
        mistakes=[
            (
                lambda t, r, at: avoided(t, r > at, at),
                "A patient whose risk equals the threshold is treated.",
            ),
            (lambda t, r, at: avoided(t, r >= at, at) / 100, "Give it for 100 patients, not one."),
            (
                lambda t, r, at: 100 * gain_on_treating_all(t, r >= at, at),
                "That gain is still counted in cases. How many needless treatments is one worth?",
            ),
            (
                lambda t, r, at: 100 * gain_on_treating_all(t, r >= at, at) / at,
                "The weight is the odds of the threshold, not the threshold.",
            ),
            (
                lambda t, r, at: 100 * np.mean((r < at) & (t == 0)),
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
        right=gain(lambda worth: 1 / (worth - 1)),
        within=0.06,
        hint="One cancer in that many biopsies is the threshold. Find each policy's net benefit.",
        mistakes=[
            (
                gain(lambda worth: 1 / worth),
                "One of those biopsies finds the cancer, so it is not a needless one.",
            ),
            (
                lambda men, cancers, sent, found, worth: (
                    1000 * (found - (sent - found) / (worth - 1)) / men
                ),
                "That is the gain on biopsying nobody. The clinic now biopsies everyone.",
            ),
            (
                lambda **figures: gain(lambda worth: 1 / (worth - 1))(**figures) / 1000,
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
                lambda r, s: r / (1 - r) * s / (1 - s),
                "Those are the right odds. Turn them back into risks.",
            ),
            (lambda r, s: bayes(r, 1 - s), "Wrong way: if cases are rare, the risks must fall."),
            (lambda r, s: r * s / 0.5, "Scale the odds, not the risks, or a risk could pass 1."),
            (
                lambda r, s: r * s / (r * s + 1 - r),
                "Multiply by the odds of being a case, not by the share of cases.",
            ),
        ],
    ),
]
