"""The key to lesson 3, on leaks."""

import numpy as np
import pandas as pd
from sklearn.preprocessing import LabelEncoder, StandardScaler

from clincompare.course.key import Exercise, Problem


def one_measure(rng):
    """Training values that are not all the same, and test values, sometimes only one."""
    train = rng.choice(np.arange(10, 31), size=rng.integers(3, 7), replace=False)
    return train.astype(float), rng.integers(8, 36, size=rng.integers(1, 5)).astype(float)


def standardised(train, test):
    return StandardScaler().fit(train[:, None]).transform(test[:, None]).ravel()


def two_sides(rng):
    """The patients' ids of the training rows, and of the test rows."""
    n_train = rng.integers(3, 9)
    n_test = rng.integers(2, 8)
    return patient_ids(rng, n_train), patient_ids(rng, n_test)


def patient_ids(rng, n_rows):
    """Some are the start of others, as p1 is of p10."""
    numbers = rng.choice([1, 2, 3, 4, 10, 12, 21], n_rows)
    return [f"p{number}" for number in numbers]


def share_seen(train, test):
    return sum(patient in train for patient in test) / len(test)


def visits(rng):
    """Each row's patient, and a number of folds."""
    patients = rng.choice(np.arange(1, 30), size=rng.integers(3, 7), replace=False)
    rows = np.repeat(patients, rng.integers(1, 4, size=len(patients)))
    return rng.permutation(rows), int(rng.integers(2, min(len(patients), 4) + 1))


def audit(rng):
    n = rng.integers(300, 500)
    return {
        "n": n,
        "correct": n - rng.integers(24, 46),
        "leaked": n - rng.integers(100, 180),
        "slips": rng.integers(2, 9),
    }


KEY = [
    Exercise(
        "scale_test_rows",
        draw=one_measure,
        right=standardised,
        hint="Both the mean and the SD must come from rows that the rule may learn from.",
        mistakes=[
            (
                lambda train, test: (test - test.mean()) / test.std(),
                "You used the test rows' own mean and SD. A single new patient has neither.",
            ),
            (
                lambda train, test: standardised(np.concatenate([train, test]), test),
                "You used all the rows, so the test rows helped to set the scale.",
            ),
            (
                lambda train, test: (test - train.mean()) / test.std(),
                "The SD, too, is learnt in training.",
            ),
            (
                lambda train, test: (test - train.mean()) / train.var(),
                "Divide by the SD, not by the variance.",
            ),
            (
                lambda train, test: (test - train.mean()) / train.std(ddof=1),
                "No leak, but use the SD that divides by n, as np.std does.",
            ),
            (
                lambda train, test: standardised(train, train),
                "Those are the training rows; scale the test rows.",
            ),
        ],
    ),
    Exercise(
        "leaked_share",
        draw=two_sides,
        right=share_seen,
        hint="Ask of each test row whether its id is among the training ids.",
        mistakes=[
            (
                lambda train, test: len({*train} & {*test}) / len(test),
                "Count rows, not patients: a patient with two test rows leaks twice.",
            ),
            (
                lambda train, test: share_seen(train, {*test}),
                "That is a share of patients; take one of rows.",
            ),
            (
                lambda train, test: share_seen(test, train),
                "Take the share of the test rows, not the training.",
            ),
            (
                lambda train, test: 1 - share_seen(train, test),
                "That is the share of rows that do not leak.",
            ),
            (lambda train, test: np.isin(test, train).sum(), "That is a count; make it a share."),
            (
                lambda train, test: share_seen(" ".join(train), test),
                "Compare whole ids: p1 is not p10.",
            ),
        ],
    ),
    Exercise(
        "folds_by_patient",
        draw=visits,
        right=lambda ids, k: np.mod(LabelEncoder().fit_transform(ids), k),
        hint="Find each row's place among the sorted, distinct ids. See what np.unique can return.",
        mistakes=[
            (lambda ids, k: np.arange(len(ids)) % k, "That deals rows, and splits patients."),
            (lambda ids, k: ids % k, "Number the patients first: raw ids can leave a fold empty."),
            (
                lambda ids, k: LabelEncoder().fit_transform(ids.astype(str)) % k,
                "Sort the ids as numbers: as text, 10 comes before 9.",
            ),
            (
                lambda ids, k: pd.factorize(ids)[0] % k,
                "No leak, but number the patients in sorted order, not as they appear.",
            ),
            (
                lambda ids, k: np.arange(len(set(ids))) % k,
                "That is a fold for each patient; give one for each row.",
            ),
            (
                lambda ids, k: LabelEncoder().fit_transform(ids),
                "Those are the patients' numbers; now deal them into the folds.",
            ),
        ],
    ),
    Problem(
        "honest_error",
        text="""
A team split its scans at random, without regard to patients. Its classifier got {correct} of the \
{n} test scans right. Your audit finds that {leaked} of those {n} come from patients who also have \
a training scan, and that only {slips} of these were misclassified. From the scans that did not \
leak, estimate the error for a new patient. Give it in percent, to one decimal place.
""",
        working="""
clean_scans = {n} - {leaked}
clean_mistakes = {n} - {correct} - {slips}
honest_error = round(100 * clean_mistakes / clean_scans, 1)
honest_error
""",
        draw=audit,
        right=lambda n, correct, leaked, slips: (
            100 * (1 - (correct - leaked + slips) / (n - leaked))
        ),
        decimals=1,
        within=0.06,
        hint="Take the leaked scans out of both counts: the scans and the mistakes.",
        mistakes=[
            (
                lambda n, correct, leaked, slips: 100 * (n - correct) / n,
                "That is the team's own figure, with the leaked scans still in it.",
            ),
            (
                lambda n, correct, leaked, slips: 100 * (n - correct) / (n - leaked),
                "Some of those mistakes were on leaked scans.",
            ),
            (
                lambda n, correct, leaked, slips: 100 * (n - correct - slips) / n,
                "Divide by the scans that did not leak.",
            ),
            (
                lambda n, correct, leaked, slips: (n - correct - slips) / (n - leaked),
                "That is a share; give it in percent.",
            ),
        ],
    ),
]
