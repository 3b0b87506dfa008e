"""The key to lesson 8, on validation at another hospital."""

from itertools import count

import numpy as np
import pandas as pd

from clincompare.course.key import Exercise, Problem
from clincompare.evaluation.sample_size import riley


def audit(rng):
    n = rng.integers(4, 11)
    truth = rng.permutation([0, 1, *rng.integers(2, size=n - 2)])
    return truth, rng.integers(5, 90, size=n) / 100


def on_log_scale(ratio, variance, z=1.96):
    """A ratio and its two limits, from the variance of its log."""
    return np.exp(np.log(ratio) + np.array([0, -z, z]) * np.sqrt(variance))


def log_variance(truth):
    """Of the log of a share, by the delta method."""
    return truth.var() / len(truth) / truth.mean() ** 2


def two_tables(rng):
    """Few distinct values in the pilots, so that models often tie."""
    shape = rng.integers(2, 5, size=2)
    return rng.integers(35, 42, size=shape) / 50, rng.integers(66, 79, size=shape) / 100


def gaps_of_winners(pilot, later):
    """For each hospital, how far the pilot's best model falls later on."""
    winners = pd.DataFrame(pilot).idxmax(axis=1).to_numpy()
    hospitals = np.arange(len(pilot))
    return pilot[hospitals, winners] - later[hospitals, winners]


def share_and_factor(rng):
    return rng.integers(2, 61) / 100, rng.integers(110, 181) / 100


def first_size(share, factor):
    """The first number of patients at which the interval is narrow enough, found by trying."""
    for n in count(1):
        standard_error = np.sqrt(1 / (n * share) - 1 / n)
        if np.exp(1.96 * standard_error) <= factor:
            break
    return n


def size(share, margin, z=1.96):
    return (1 - share) / share * (z / margin) ** 2


def registry(rng):
    return {
        "numbers": rng.integers(6, 15),
        "marks": rng.integers(3, 10),
        "levels": rng.integers(3, 7),
        "r2": rng.integers(60, 170) / 1000,
        "have": rng.integers(200, 450),
    }


def more_patients(numbers, marks, levels, r2, have, for_cause=None):
    """`for_cause` is a wrong number of parameters for the cause of the stroke."""
    n_parameters = numbers + marks + (for_cause or levels - 1)
    needed = riley(n_parameters, 0.2, r2)  # Any prevalence will do.
    return needed["little overfitting"] - have


KEY = [
    Exercise(
        "ratio_with_interval",
        draw=audit,
        right=lambda truth, risk: on_log_scale(truth.mean() / risk.mean(), log_variance(truth)),
        hint="Find the limits for the log of the ratio, and turn each back with np.exp.",
        mistakes=[
            (
                lambda truth, risk: on_log_scale(risk.mean() / truth.mean(), log_variance(truth)),
                "That is expected over observed.",
            ),
            (
                lambda truth, risk: (
                    truth.sum() / risk.sum()
                    + np.array([0, -1.96, 1.96]) * log_variance(truth) ** 0.5
                ),
                "The standard error is that of the ratio's log, so add it on that scale.",
            ),
            (
                lambda truth, risk: on_log_scale(
                    truth.mean() / risk.mean(), log_variance(truth), z=1
                ),
                "A 95% interval reaches 1.96 standard errors to each side.",
            ),
            (
                lambda truth, risk: on_log_scale(
                    truth.mean() / risk.mean(), log_variance(truth) ** 2
                ),
                "The standard error needs its square root.",
            ),
            (
                lambda truth, risk: on_log_scale(truth.mean() / risk.mean(), 1 / truth.sum()),
                "The standard error depends on the number of patients too.",
            ),
        ],
    ),
    Exercise(
        "winners_curse",
        draw=two_tables,
        right=lambda pilot, later: gaps_of_winners(pilot, later).mean(),
        hint="Find each row's winning column in the pilots, and read both tables at that column.",
        mistakes=[
            (
                lambda pilot, later: np.mean(pilot.max(axis=1) - later.max(axis=1)),
                "Follow the pilot's winner. Another model may be the best later on.",
            ),
            (
                lambda pilot, later: np.mean(pilot.max(axis=1) - later.mean(axis=1)),
                "Use the winner's own later score, not the mean of all models.",
            ),
            (
                lambda pilot, later: gaps_of_winners(pilot.T, later.T).mean(),
                "A hospital is a row: choose along each row, not down each column.",
            ),
            (
                lambda pilot, later: gaps_of_winners(pilot[:, ::-1], later[:, ::-1]).mean(),
                "Of models that tie, the first wins.",
            ),
            (
                lambda pilot, later: -gaps_of_winners(pilot, later).mean(),
                "Take the later score from the pilot's, so that a fall is positive.",
            ),
            (
                lambda pilot, later: abs(gaps_of_winners(pilot, later)).mean(),
                "Keep the signs: a winner that does better later counts against the curse.",
            ),
        ],
    ),
    Problem(
        "patients_to_recruit",
        text="""
A stroke unit has records of {have} patients, and plans a logistic model of death within 90 days. \
Its candidate predictors are {numbers} measurements, each taken as a straight line; {marks} \
yes-or-no items; and the cause of the stroke, in {levels} categories. Earlier models suggest a \
Cox-Snell $R^2$ of {r2}. How many **more** patients does it need for an expected calibration slope \
of 0.9? Give a whole number, rounded up.
""",
        working="""
stroke_parameters = {numbers} + {marks} + ({levels} - 1)
stroke_patients = stroke_parameters / ((0.9 - 1) * np.log(1 - {r2} / 0.9))
patients_to_recruit = int(np.ceil(stroke_patients)) - {have}
patients_to_recruit
""",
        draw=registry,
        right=more_patients,
        rounded_up=True,
        within=1,
        hint="Count the coefficients without the intercept, and use the natural logarithm.",
        mistakes=[
            (
                lambda **figures: more_patients(**figures, for_cause=1),
                "The cause is one predictor, but several parameters.",
            ),
            (
                lambda **figures: more_patients(**figures, for_cause=figures["levels"]),
                "One parameter too many: neither the reference category nor the intercept counts.",
            ),
            (
                lambda have, **rest: more_patients(have=0, **rest),
                "That is the whole study; the unit has some of those patients already.",
            ),
        ],
    ),
    Exercise(
        "patients_to_validate",
        draw=share_and_factor,
        right=first_size,
        hint="Set 1.96 standard errors equal to the log of the factor, and solve for n.",
        mistakes=[
            (lambda share, factor: size(share, np.log(factor)), "Patients come whole: round up."),
            (
                lambda share, factor: round(size(share, np.log(factor))),
                "Round up, or the interval is too wide.",
            ),
            (
                lambda share, factor: np.floor(size(share, np.log(factor))),
                "Round up: one fewer falls just short.",
            ),
            (
                lambda share, factor: np.ceil(size(share, factor - 1)),
                "The interval is made on the log scale, so take the log of the factor.",
            ),
            (
                lambda share, factor: np.ceil(share * size(share, np.log(factor))),
                "That is the number of cases. How many patients does it take to see them?",
            ),
            (
                lambda share, factor: np.ceil(size(share, np.log(factor), z=1)),
                "A 95% interval reaches 1.96 standard errors to each side.",
            ),
        ],
    ),
]
