"""The key to lesson 10, on gaps."""

import numpy as np
from scipy import stats
from sklearn.impute import SimpleImputer

from clincompare.course.key import Exercise, Problem


def with_gaps(rng, n_rows, n_columns, n_known):
    """A table of whole numbers, in which each column has at least `n_known` values."""
    table = rng.integers(0, 30, (n_rows, n_columns)).astype(float)
    for column in table.T:
        n_gaps = rng.integers(n_rows - n_known + 1)
        column[rng.choice(n_rows, n_gaps, replace=False)] = np.nan
    return table


def two_tables(rng):
    """Training rows, and test rows, sometimes only one, with a gap somewhere."""
    n_columns = rng.integers(2, 4)
    train = with_gaps(rng, rng.integers(4, 7), n_columns, n_known=3)
    test = with_gaps(rng, rng.integers(1, 4), n_columns, n_known=0)
    test.flat[rng.integers(test.size)] = np.nan
    return train, test


def imputed(train, test, strategy="median"):
    return SimpleImputer(strategy=strategy).fit(train).transform(test)


def by_complete_rows(train, test):
    return imputed(train[~np.isnan(train).any(axis=1)], test)


def two_measures(rng):
    """A measure without gaps or ties, and another with one to three gaps."""
    n = rng.integers(6, 10)
    other = rng.choice(np.arange(1, 20), n, replace=False).astype(float)
    values = np.round(rng.uniform(-2, 2) * other + rng.integers(40, 55, n))
    values[rng.choice(n, rng.integers(1, 4), replace=False)] = np.nan
    return values, other


def line(values, other):
    known = ~np.isnan(values)
    return stats.linregress(other[known], values[known])


def guesses(values, other):
    fitted = line(values, other)
    return fitted.intercept + fitted.slope * other


def filled(values, fill):
    return np.where(np.isnan(values), fill, values)


def by_line_of_other_on_values(values, other):
    known = ~np.isnan(values)
    fitted = stats.linregress(values[known], other[known])
    return filled(values, (other - fitted.intercept) / fitted.slope)


def copies(rng):
    """Each copy's odds ratio, and the standard error of its logarithm."""
    m = rng.integers(3, 7)
    ratios = np.exp(rng.uniform(-0.5, 1) + rng.normal(scale=0.3, size=m))
    return ratios.round(2), rng.uniform(0.1, 0.5, m).round(2)


def interval(centre, variance):
    return np.exp(centre + np.array([0, -1.96, 1.96]) * np.sqrt(variance))


def rubin(ratios, errors, ddof=1, factor=None):
    logs = stats.describe(np.log(ratios), ddof=ddof)
    if factor is None:
        factor = (logs.nobs + 1) / logs.nobs
    return interval(logs.mean, errors @ errors / logs.nobs + factor * logs.variance)


def registry(rng):
    return {
        "n": rng.integers(400, 700),
        "died": rng.integers(110, 220),
        "dead_with_gap": rng.integers(55, 90),
        "alive_with_gap": rng.integers(20, 50),
    }


KEY = [
    Problem(
        "risk_in_complete_rows",
        text="""
A registry has {n} emergency patients, of whom {died} died. Many died before their history could \
be taken, so {dead_with_gap} of the dead have a gap, and only {alive_with_gap} of the survivors. \
A model is fitted to the complete rows, and its mean risk there is the share of them who died. \
What is that risk? Give it in percent, to one decimal place.
""",
        working="""
dead_kept = {died} - {dead_with_gap}
all_kept = {n} - {dead_with_gap} - {alive_with_gap}
risk_in_complete_rows = round(100 * dead_kept / all_kept, 1)
risk_in_complete_rows
""",
        draw=registry,
        right=lambda n, died, dead_with_gap, alive_with_gap: (
            100 / (1 + (n - died - alive_with_gap) / (died - dead_with_gap))
        ),
        decimals=1,
        within=0.06,
        hint="Take the rows with a gap out of both counts: the deaths and the patients.",
        mistakes=[
            (
                lambda n, died, dead_with_gap, alive_with_gap: 100 * died / n,
                "That is the risk among all the patients, which the model never sees.",
            ),
            (
                lambda n, died, dead_with_gap, alive_with_gap: 100 * (died - dead_with_gap) / n,
                "Divide by the complete rows, not by all the patients.",
            ),
            (
                lambda n, died, dead_with_gap, alive_with_gap: (
                    100 * (died - dead_with_gap) / (n - dead_with_gap)
                ),
                "The survivors who have a gap are dropped too.",
            ),
            (
                lambda n, died, dead_with_gap, alive_with_gap: (
                    (died - dead_with_gap) / (n - dead_with_gap - alive_with_gap)
                ),
                "That is a share; give it in percent.",
            ),
        ],
    ),
    Exercise(
        "fill_test_rows",
        draw=two_tables,
        right=imputed,
        hint="Take each column's median over the training values that are known: see np.nanmedian.",
        mistakes=[
            (
                lambda train, test: filled(test, np.nanmedian(test, axis=0)),
                "You used the test rows' own medians. A single new patient has none.",
            ),
            (
                lambda train, test: imputed(np.vstack([train, test]), test),
                "You used all the rows, so the test rows helped to set the medians.",
            ),
            (
                lambda train, test: filled(test, np.median(train, axis=0)),
                "The training rows have gaps too, and np.median gives nan for such a column.",
            ),
            (
                lambda train, test: filled(test, np.nanmedian(train)),
                "That is one median for the whole table; each column needs its own.",
            ),
            (lambda train, test: imputed(train, test, "mean"), "That is the mean, not the median."),
            (
                lambda train, test: imputed(train, np.where(test == 0, np.nan, test)),
                "A measured 0 is a value, and not a gap.",
            ),
            (by_complete_rows, "A training row with one gap still counts in its other columns."),
            (
                lambda train, test: imputed(train, train),
                "Those are the training rows; fill the test rows.",
            ),
        ],
    ),
    Exercise(
        "fill_by_line",
        draw=two_measures,
        right=lambda values, other: filled(values, guesses(values, other)),
        hint="Fit the line to the rows in which `values` is known, and read the gaps off it.",
        mistakes=[
            (guesses, "That replaces the measured values too. Fill only the gaps."),
            (
                lambda values, other: guesses(values, other)[np.isnan(values)],
                "Those are the guesses alone; return every row, in its own order.",
            ),
            (
                lambda values, other: filled(values, line(values, other).slope * other),
                "The line has an intercept as well as a slope.",
            ),
            (
                lambda values, other: filled(
                    values, guesses(filled(values, np.nanmedian(values)), other)
                ),
                "You filled the gaps before fitting, which flattens the line.",
            ),
            (by_line_of_other_on_values, "Predict `values` from `other`, not the other way round."),
        ],
    ),
    Exercise(
        "pooled_ratio",
        draw=copies,
        right=rubin,
        hint="Pool the logarithms, add the two variances, and take np.exp only at the end.",
        mistakes=[
            (
                lambda ratios, errors: rubin(ratios, errors, factor=0),
                "That leaves out the variance between the copies, as if the guesses were measured.",
            ),
            (
                lambda ratios, errors: rubin(ratios, errors, factor=1),
                "Multiply the variance between the copies by 1 + 1/m.",
            ),
            (
                lambda ratios, errors: rubin(ratios, errors, ddof=0),
                "The variance between the copies divides by m - 1: use ddof=1.",
            ),
            (
                lambda ratios, errors: rubin(ratios, np.full(len(errors), errors.mean())),
                "Square the standard errors first, and then take their mean.",
            ),
            (
                lambda ratios, errors: rubin(ratios, errors / np.sqrt(len(errors))),
                "The copies are the same patients, so more copies do not shrink W.",
            ),
            (
                lambda ratios, errors: np.log(rubin(ratios, errors)),
                "Those are logarithms; turn them back into ratios.",
            ),
        ],
    ),
]
