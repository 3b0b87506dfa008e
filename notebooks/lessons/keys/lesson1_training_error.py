import numpy as np
from scipy import stats
from sklearn.metrics import zero_one_loss

from clincompare.course.key import Exercise, Problem


def two_labellings(rng):
    n = rng.integers(4, 13)
    return rng.integers(2, size=n), rng.integers(2, size=n)


def error_and_precision(rng):
    return int(rng.integers(2, 61)) / 100, int(rng.integers(5, 81)) / 1000


def unequal_folds(rng):
    sizes = rng.choice([5, 10, 20, 25, 50], size=rng.integers(2, 6))
    return rng.integers(0.6 * sizes + 1) / sizes, sizes


def whole_test_set(n, wrong, points):
    return wrong * (n - wrong) * (100 / n / points) ** 2


KEY = [
    Exercise(
        "error_rate",
        draw=two_labellings,
        right=zero_one_loss,
        hint="Comparing two arrays gives True and False, and their mean is a share.",
        mistakes=[
            (lambda t, p: np.mean(t == p), "That is the share of right answers."),
            (lambda t, p: np.sum(t != p), "That is a count; divide by the number of rows."),
            (lambda t, p: abs(np.mean(t - p)), "A miss and a false alarm must not cancel."),
            (lambda t, p: np.mean(t > p), "Those are the misses. A false alarm is wrong too."),
            (lambda t, p: 100 * np.mean(t != p), "That is a percentage; give a share."),
        ],
    ),
    Exercise(
        "patients_needed",
        draw=error_and_precision,
        right=lambda e, se: (stats.bernoulli.std(e) / se) ** 2,
        hint="Square both sides of the formula, then move n to the left.",
        mistakes=[
            (lambda e, se: e * (1 - e) / se, "The standard error must be squared too."),
            (lambda e, se: np.sqrt(e * (1 - e)) / se, "That is the square root of n."),
            (lambda e, se: se**2 / (e * (1 - e)), "Upside down: precision takes more patients."),
            (lambda e, se: np.ceil(e * (1 - e) / se**2), "Do not round up: keep the fraction."),
            (lambda e, se: round(e * (1 - e) / se**2), "Do not round: keep the fraction."),
        ],
    ),
    Problem(
        "eyes_to_add",
        text="""
A clinic tested a rule on {n} eyes, and it got {wrong} wrong. It wants to know the error with a \
standard error of {points} percentage points. If the error stays as it is, how many **more** eyes \
must it test? Give a whole number, rounded up, and round only at the end.
""",
        working="""
share_wrong = {wrong} / {n}
eyes_to_add = int(np.ceil(share_wrong * (1 - share_wrong) / ({points} / 100) ** 2)) - {n}
eyes_to_add
""",
        draw=lambda rng: {
            "n": rng.integers(60, 120),
            "wrong": rng.integers(9, 25),
            "points": rng.integers(8, 21) / 10,
        },
        right=lambda n, wrong, points: whole_test_set(n, wrong, points) - n,
        within=1,
        hint="Find the size of the whole test set first, with the standard error as a share.",
        mistakes=[
            (whole_test_set, "That is the whole test set; some of it has been tested already."),
            (
                lambda n, wrong, points: whole_test_set(n, wrong, points / 1.96) - n,
                "The clinic named a standard error, not the margin of a 95% interval.",
            ),
            (
                lambda n, wrong, points: (50 / points) ** 2 - n,
                "That is for an error of a half. Use the error that the clinic saw.",
            ),
        ],
    ),
    Exercise(
        "pooled_error",
        draw=unequal_folds,
        right=lambda errors, sizes: np.repeat(errors, sizes).mean(),
        hint="Turn each fold's error back into a number of mistakes.",
        mistakes=[
            (lambda e, n: e.mean(), "That gives a small fold the same weight as a large one."),
            (lambda e, n: e @ n, "That is the number of mistakes; make it a share."),
            (lambda e, n: np.mean(e * n), "Divide by the number of patients, not of folds."),
            (lambda e, n: e.sum() / n.sum(), "A fold's error is a share, not a count."),
            (lambda e, n: e * n / n.sum(), "Those are the folds' parts of it; give one number."),
        ],
    ),
]
