"""The key to lesson 2, on the bootstrap."""

import numpy as np

from clincompare.course.key import Exercise, Problem


def bootstrap_sample(rng):
    n = int(rng.integers(4, 13))
    if rng.random() < 0.25:  # A sample that leaves no row out.
        return rng.permutation(n), n
    return rng.integers(n, size=n), n


def two_shares(rng):
    p, q = (rng.integers(1, 100, size=2) / 100).tolist()
    if rng.random() < 0.2:  # A classifier that flags nobody, or everybody.
        q = float(rng.integers(2))
    return p, q


def share_of_wrong_pairs(p, q):
    chances = np.outer([p, 1 - p], [q, 1 - q])
    return 1 - np.trace(chances)


def three_errors(rng):
    """Apparent, out-of-bag and no-information errors, in every order and with ties."""
    levels = np.sort(rng.choice(61, size=3, replace=False)) / 100
    usual = [(0, 1, 2)] * 3
    others = [(0, 2, 1), (1, 0, 2), (1, 2, 0), (2, 0, 1), (2, 1, 0), (0, 1, 0), (0, 0, 1)]
    order = rng.choice(usual + others)
    return tuple(levels[order].tolist())


def overfitting(apparent, oob, gamma):
    """Efron and Tibshirani's form: the out-of-bag error is capped first."""
    capped = min(oob, gamma)
    return (capped - apparent) / (gamma - apparent) if capped > apparent else 0


def fraction(apparent, oob, gamma):
    """The relative overfitting without its limits of 0 and 1."""
    return (oob - apparent) / (gamma - apparent)


def paper(rng):
    """Figures with the out-of-bag error between the apparent error and gamma."""
    return {
        "n": rng.integers(220, 300),
        "cases": rng.integers(70, 96),
        "missed": rng.integers(2, 13),
        "alarms": rng.integers(1, 9),
        "oob": rng.integers(140, 321) / 10,
    }


def weighted(n, cases, missed, alarms, oob, gamma=None, weight=None):
    """The .632+ error in percent, or what a wrong gamma or weight makes of it."""
    apparent = (missed + alarms) / n
    gamma = gamma or share_of_wrong_pairs(cases / n, (cases - missed + alarms) / n)
    weight = weight or 0.632 / (1 - 0.368 * overfitting(apparent, oob / 100, gamma))
    return np.average([100 * apparent, oob], weights=[1 - weight, weight])


KEY = [
    Exercise(
        "out_of_bag_rows",
        draw=bootstrap_sample,
        right=lambda sample, n: np.setdiff1d(np.arange(n), sample),
        hint="Go through the row numbers in order, and keep those that the sample lacks.",
        mistakes=[
            (lambda sample, n: np.unique(sample), "Those rows are in the bag."),
            (
                lambda sample, n: np.setdiff1d(range(sample.max()), sample),
                "The last rows can be out of bag too.",
            ),
            (
                lambda sample, n: np.setdiff1d(range(n - 1), sample),
                "Row n - 1 can be out of bag too.",
            ),
            (lambda sample, n: np.setdiff1d(range(1, n + 1), sample), "Rows are numbered from 0."),
            (lambda sample, n: ~np.isin(range(n), sample), "That is a mask; give the row numbers."),
        ],
    ),
    Exercise(
        "no_information_rate",
        draw=two_shares,
        right=share_of_wrong_pairs,
        hint="Multiply the chances within each kind of wrong pair, and add the two kinds.",
        mistakes=[
            (lambda p, q: p * q + (1 - p) * (1 - q), "That is the chance of agreeing."),
            (lambda p, q: p * (1 - q), "You left out the false alarms."),
            (lambda p, q: (1 - p) * q, "You left out the missed cases."),
            (lambda p, q: 2 * p * (1 - p), "The predictions have a share of their own, q."),
            (lambda p, q: 0.5, "It is a half only if p or q is a half."),
        ],
    ),
    Exercise(
        "relative_overfitting",
        draw=three_errors,
        right=overfitting,
        hint="Deal with the two cases that give 0 first; then cap the fraction.",
        mistakes=[
            (fraction, "The fraction is right, but it needs its limits."),
            (
                lambda apparent, oob, gamma: np.clip(fraction(apparent, oob, gamma), 0, 1),
                "Clipping is not enough. Two negative differences make a positive fraction, and "
                "gamma can equal the apparent error. Look at the errors before you divide.",
            ),
            (
                lambda apparent, oob, gamma: (
                    fraction(apparent, oob, gamma) if oob > apparent and gamma > apparent else 0
                ),
                "The out-of-bag error can pass gamma, but R may not pass 1.",
            ),
            (
                lambda apparent, oob, gamma: (
                    min(fraction(apparent, oob, gamma), 1) if oob > apparent else 0
                ),
                "Gamma, too, must exceed the apparent error.",
            ),
            (
                lambda apparent, oob, gamma: (
                    min(fraction(apparent, oob, gamma), 1) if gamma > apparent else 0
                ),
                "The out-of-bag error, too, must exceed the apparent error.",
            ),
            (
                lambda apparent, oob, gamma: (
                    0
                    if oob < apparent or gamma < apparent
                    else min(fraction(apparent, oob, gamma), 1)
                ),
                "To equal the apparent error is not to exceed it.",
            ),
        ],
    ),
    Problem(
        "plus_error",
        text="""
A paper studies {n} patients, of whom {cases} have the disease. Trained and tested on all of them, \
its classifier misses {missed} of the cases and wrongly flags {alarms} of the controls. Its \
out-of-bag error is {oob}%. What is its .632+ error? Give it in percent, to one decimal place, and \
round only at the end.
""",
        working="""
ill, flagged = {cases} / {n}, ({cases} - {missed} + {alarms}) / {n}
by_chance = ill * (1 - flagged) + (1 - ill) * flagged
seen, unseen = ({missed} + {alarms}) / {n}, {oob} / 100
weight = 0.632 / (1 - 0.368 * (unseen - seen) / (by_chance - seen))
plus_error = round(100 * ((1 - weight) * seen + weight * unseen), 1)
plus_error
""",
        draw=paper,
        right=weighted,
        decimals=1,
        within=0.06,
        hint="Find the apparent error and gamma from the counts, then R, then the weight.",
        mistakes=[
            (
                lambda **figures: weighted(**figures, gamma=0.5),
                "These classes are not balanced, so gamma is not a half.",
            ),
            (
                lambda **figures: weighted(**figures, weight=0.632),
                "That is the plain .632 error. The weight rises with R.",
            ),
            (lambda **figures: weighted(**figures) / 100, "That is a share; give it in percent."),
        ],
    ),
]
