import numpy as np
from sklearn.metrics import zero_one_loss

from clincompare.compendium.course.key import Exercise, Problem


def two_labellings(rng):
    n = rng.integers(4, 13)
    return rng.integers(2, size=n), rng.integers(2, size=n)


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
        ],
    ),
    Problem(
        "eyes_to_add",
        text="""
A clinic tested a rule on {n} eyes, and it got {wrong} wrong. It wants to know the error with a \
standard error of {points} percentage points. If the error stays as it is, how many **more** eyes \
must it test? Give a whole number.
""",
        working="""
share_wrong = {wrong} / {n}
eyes_to_add = np.ceil(share_wrong * (1 - share_wrong) / ({points} / 100) ** 2) - {n}
eyes_to_add
""",
        draw=lambda rng: {
            "n": rng.integers(60, 120),
            "wrong": rng.integers(9, 25),
            "points": rng.integers(8, 21) / 10,
        },
        right=lambda n, wrong, points: wrong * (n - wrong) * (100 / n / points) ** 2 - n,
        within=1,
        hint="Find the size of the whole test set first, with the standard error as a share.",
        mistakes=[
            (
                lambda n, wrong, points: wrong * (n - wrong) * (100 / n / points) ** 2,
                "That is the whole test set; some of it has been tested already.",
            ),
        ],
    ),
]
