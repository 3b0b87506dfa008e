"""The key to lesson 5, on whether one method is better."""

import numpy as np
from scipy import stats

from clincompare.course.key import Exercise, Problem


def blocks_without_ties(rng):
    n_blocks = rng.integers(2, 7)
    k = rng.integers(3, 6)
    rows = [rng.choice(np.arange(5, 40), k, replace=False) for _ in range(n_blocks)]
    return (np.array(rows) / 100,)


def chi_square(ranks, centre=None):
    """Friedman's statistic of whatever is given as ranks, about the right centre or a wrong one."""
    n_blocks, k = ranks.shape
    if centre is None:
        centre = (k + 1) / 2
    distances = ranks.mean(axis=0) - centre
    return 12 * n_blocks / (k * (k + 1)) * np.sum(distances**2)


def sorted_p_values(rng):
    m = rng.integers(2, 8)
    upper_limits = rng.choice([20, 100, 1000], m)
    return (np.sort(rng.integers(1, upper_limits) / 1000),)


def stepped(p):
    """Sorted p-values times Holm's factors, from m down to 1."""
    return p * np.arange(len(p), 0, -1)


def holm(p):
    adjusted = []
    for n_so_far in range(1, len(p) + 1):
        adjusted.append(min(1, stepped(p)[:n_so_far].max()))
    return adjusted


def repeated_folds(rng):
    """Differences that are not all the same, and the number of folds."""
    n_folds = rng.integers(2, 6)
    n_repeats = rng.integers(1, 4)
    while True:
        differences = rng.integers(-6, 10, n_folds * n_repeats) / 100
        if np.ptp(differences) > 0:
            return differences, n_folds


def usual_t(differences):
    return stats.ttest_1samp(differences, 0).statistic


def t_with(differences, factor, ddof=1):
    """A t statistic whose squared standard error is `factor` times the variance."""
    return differences.mean() / np.sqrt(differences.var(ddof=ddof) * factor)


def upper_end(gain, se, k, repeats):
    return gain + 1.96 * se * np.sqrt(1 + k * repeats / (k - 1))


KEY = [
    Exercise(
        "friedman_statistic",
        draw=blocks_without_ties,
        right=lambda table: stats.friedmanchisquare(*table.T).statistic,
        hint="Rank within each row, average each column's ranks, and follow the formula.",
        mistakes=[
            (
                lambda table: chi_square(stats.rankdata(table, axis=0)),
                "You ranked down the columns. The methods compete within a row.",
            ),
            (
                lambda table: chi_square(stats.rankdata(table).reshape(table.shape)),
                "You ranked the whole table at once. Each block has ranks of its own.",
            ),
            (chi_square, "Those are the errors themselves. Turn them into ranks first."),
            (
                lambda table: chi_square(np.argsort(table, axis=1) + 1),
                "Sorting order is not rank: argsort says which method holds each place.",
            ),
            (
                lambda table: chi_square(stats.rankdata(table, axis=1), table.shape[1] / 2),
                "The mean of the ranks 1 to k is not k/2.",
            ),
        ],
    ),
    Exercise(
        "holm",
        draw=sorted_p_values,
        right=holm,
        hint="Three steps: multiply by a shrinking factor, stop the values falling, and cap them.",
        mistakes=[
            (
                lambda p: np.maximum.accumulate(stepped(p)),
                "An adjusted p-value is still a probability: it may not pass 1.",
            ),
            (
                lambda p: np.minimum(stepped(p), 1),
                "No adjusted value may fall below the one before it.",
            ),
            (stepped, "The factors are right. Now stop the values from falling, or passing 1."),
            (
                lambda p: np.minimum(p * len(p), 1),
                "That is Bonferroni's: the factor should shrink.",
            ),
            (
                lambda p: np.minimum(p * np.arange(1, len(p) + 1), 1),
                "The smallest p-value takes the largest factor.",
            ),
            (
                lambda p: np.minimum(np.minimum.accumulate(stepped(p)[::-1])[::-1], 1),
                "Where the values would fall, raise the later one; do not lower the earlier.",
            ),
        ],
    ),
    Exercise(
        "corrected_t",
        draw=repeated_folds,
        right=lambda differences, k: usual_t(differences) / np.sqrt(1 + len(differences) / (k - 1)),
        hint="Find J and the ratio of test to training rows, then the variance, then its root.",
        mistakes=[
            (
                lambda differences, k: t_with(differences, 1 / k + 1 / (k - 1)),
                "J is the number of differences. With repeats, that is more than n_folds.",
            ),
            (
                lambda differences, k: usual_t(differences),
                "That is the usual t, with no correction.",
            ),
            (
                lambda differences, k: t_with(differences, 1 / len(differences) + 1 / k),
                "The ratio is of test rows to training rows, not to all rows.",
            ),
            (
                lambda differences, k: t_with(
                    differences, 1 / len(differences) + 1 / (k - 1), ddof=0
                ),
                "NumPy's variance divides by J unless you give it ddof=1.",
            ),
            (
                lambda differences, k: (
                    differences.mean()
                    / (differences.var(ddof=1) * (1 / len(differences) + 1 / (k - 1)))
                ),
                "You divided by the variance. A standard error is its square root.",
            ),
            (
                lambda differences, k: abs(t_with(differences, 1 / len(differences) + 1 / (k - 1))),
                "Keep the sign: it says which method is ahead.",
            ),
        ],
    ),
    Problem(
        "largest_gain",
        text="""
A paper compares a new classifier with a clinic's present one, by {k}-fold cross-validation \
repeated {repeats} times. Over all the test folds, the new one's error is lower by {gain} \
percentage points on average, with a usual standard error, $s/\\sqrt{{J}}$, of {se} points. The \
clinic asks how large the gain could be for new patients. Correct the standard error, and give \
the **upper end** of the 95% interval for the gain, taken as 1.96 standard errors either side. \
Answer in percentage points, to two decimal places, and round only at the end.
""",
        working="""
n_differences = {k} * {repeats}
sd_of_differences = {se} * np.sqrt(n_differences)
corrected_error = sd_of_differences * np.sqrt(1 / n_differences + 1 / ({k} - 1))
largest_gain = float({gain} + 1.96 * corrected_error)
largest_gain
""",
        draw=lambda rng: {
            "gain": rng.integers(12, 46) / 10,
            "se": rng.integers(30, 71) / 100,
            "k": rng.choice([5, 10]),
            "repeats": rng.choice([5, 10, 15, 20]),
        },
        right=upper_end,
        decimals=2,
        within=0.015,
        hint="Recover s from the usual standard error first. J counts every fold of every repeat.",
        mistakes=[
            (lambda gain, se, **_: gain + 1.96 * se, "That is the paper's own, uncorrected end."),
            (
                lambda gain, se, k, repeats: upper_end(gain, se / np.sqrt(k * repeats), k, repeats),
                "The paper gives a standard error, and you took it for s.",
            ),
            (
                lambda gain, se, k, repeats: upper_end(gain, se, k, 1),
                "J counts the folds of every repeat.",
            ),
            (
                lambda gain, se, k, repeats: gain + 1.96 * se * np.sqrt(1 + repeats),
                "The ratio is of test rows to training rows, not to all rows.",
            ),
            (
                lambda gain, **rest: upper_end(0, **rest),
                "That is the distance from the estimate to the end. Add the estimate.",
            ),
        ],
    ),
]
