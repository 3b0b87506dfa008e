"""The key to lesson 1, on training error."""

import numpy as np
from scipy import stats
from sklearn.metrics import zero_one_loss

from clincompare.course.key import Exercise, Problem


def two_labellings(rng):
    n = rng.integers(4, 13)
    return rng.integers(2, size=n), rng.integers(2, size=n)


def error_and_precision(rng):
    error = int(rng.integers(2, 61)) / 100
    standard_error = int(rng.integers(5, 81)) / 1000
    return error, standard_error


def unequal_folds(rng):
    sizes = rng.choice([5, 10, 20, 25, 50], size=rng.integers(2, 6))
    n_wrong = rng.integers(0.6 * sizes + 1)
    return n_wrong / sizes, sizes


def whole_test_set(n, wrong, points):
    """The size of a test set whose error has a standard error of so many percentage points."""
    return wrong * (n - wrong) * (100 / n / points) ** 2


KEY = [
    Exercise(
        "error_rate",
        draw=two_labellings,
        right=zero_one_loss,
        hint="Comparing two arrays gives True and False, and their mean is a share.",
        mistakes=[
            (
                lambda truth, predicted: np.mean(truth == predicted),
                "That is the share of right answers.",
            ),
            (
                lambda truth, predicted: np.sum(truth != predicted),
                "That is a count; divide by the number of rows.",
            ),
            (
                lambda truth, predicted: abs(np.mean(truth - predicted)),
                "A miss and a false alarm must not cancel.",
            ),
            (
                lambda truth, predicted: np.mean(truth > predicted),
                "Those are the misses. A false alarm is wrong too.",
            ),
            (
                lambda truth, predicted: 100 * np.mean(truth != predicted),
                "That is a percentage; give a share.",
            ),
        ],
    ),
    Exercise(
        "patients_needed",
        draw=error_and_precision,
        right=lambda error, se: (stats.bernoulli.std(error) / se) ** 2,
        hint="Square both sides of the formula, then move n to the left.",
        mistakes=[
            (lambda error, se: error * (1 - error) / se, "The standard error must be squared too."),
            (lambda error, se: np.sqrt(error * (1 - error)) / se, "That is the square root of n."),
            (
                lambda error, se: se**2 / (error * (1 - error)),
                "Upside down: precision takes more patients.",
            ),
            (
                lambda error, se: np.ceil(error * (1 - error) / se**2),
                "Do not round up: keep the fraction.",
            ),
            (
                lambda error, se: round(error * (1 - error) / se**2),
                "Do not round: keep the fraction.",
            ),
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
        rounded_up=True,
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
            (
                lambda errors, sizes: errors.mean(),
                "That gives a small fold the same weight as a large one.",
            ),
            (
                lambda errors, sizes: errors @ sizes,
                "That is the number of mistakes; make it a share.",
            ),
            (
                lambda errors, sizes: np.mean(errors * sizes),
                "Divide by the number of patients, not of folds.",
            ),
            (
                lambda errors, sizes: errors.sum() / sizes.sum(),
                "A fold's error is a share, not a count.",
            ),
            (
                lambda errors, sizes: errors * sizes / sizes.sum(),
                "Those are the folds' parts of it; give one number.",
            ),
        ],
    ),
]
