"""The key to lesson 4, on measures beyond accuracy."""

import numpy as np
from scipy import optimize
from sklearn.metrics import accuracy_score, precision_score, recall_score, roc_auc_score

from clincompare.course.key import Exercise, Problem


def diagnoses_and_calls(rng):
    truth = rng.permutation(np.repeat([1, 0], rng.integers(1, 8, size=2)))
    share_flagged = rng.choice([0, 0.5, 0.5, 0.5, 1])
    return truth, rng.binomial(1, share_flagged, size=len(truth))


def rates(truth, predicted):
    return recall_score(truth, predicted), recall_score(truth, predicted, pos_label=0)


def two_sets_of_scores(rng):
    """In tenths, so that many tie."""
    cases = rng.integers(2, 10, size=rng.integers(1, 6)) / 10
    others = rng.integers(1, 8, size=rng.integers(2, 7)) / 10
    return cases, others


def area(cases, others):
    truth = np.repeat([1, 0], [len(cases), len(others)])
    return roc_auc_score(truth, np.append(cases, others))


def area_with_one_partner(cases, others):
    scores = []
    for case, other in zip(cases, others, strict=False):
        scores.append((case > other) + (case == other) / 2)
    return np.mean(scores)


def two_costs(rng):
    return rng.integers(1, 61), rng.integers(1, 25) / 2


def rates_and_prevalence(rng):
    sensitivity, specificity = rng.integers(40, 101, size=2) / 100
    prevalence = rng.integers(1, 71) / 100
    return sensitivity, specificity, prevalence


def share_rightly_cleared(sensitivity, specificity, prevalence):
    cells = np.array([sensitivity, 1 - sensitivity, 1 - specificity, specificity])
    people = cells * np.repeat([prevalence, 1 - prevalence], 2)
    return precision_score([1, 1, 0, 0], [1, 0, 1, 0], pos_label=0, sample_weight=people)


def odds(percent):
    return percent / (100 - percent)


def moved_by_odds(clinic, sensitivity, ppv, practice):
    """A positive result multiplies the odds by the same factor in both places."""
    return 100 / (1 + odds(clinic) / (odds(ppv) * odds(practice)))


def ppv_as_specificity(clinic, sensitivity, ppv, practice):
    found = practice * sensitivity
    return 100 * found / (found + (100 - practice) * (100 - ppv))


KEY = [
    Exercise(
        "sensitivity_and_specificity",
        draw=diagnoses_and_calls,
        right=rates,
        hint="Select the true cases, and ask what was predicted for them. Then the others.",
        mistakes=[
            (
                lambda truth, called: (called[truth == 1].mean(), called[truth == 0].mean()),
                "Your second number is the false-alarm rate. Specificity counts those cleared.",
            ),
            (
                lambda truth, called: (
                    called[truth == 1].mean(),
                    np.sum(truth * called) / np.sum(called),
                ),
                "Your second number is the positive predictive value. Start from the non-cases.",
            ),
            (
                lambda truth, called: (
                    np.sum(truth * called) / np.sum(called),
                    np.sum(truth + called == 0) / np.sum(called == 0),
                ),
                "Those are the predictive values. Start from the truth, not from the calls.",
            ),
            (
                lambda truth, called: rates(truth, called)[::-1],
                "The two are swapped: sensitivity comes first.",
            ),
            (
                lambda truth, called: (np.mean(truth + called == 2), np.mean(truth + called == 0)),
                "Those are shares of everybody. Each rate is a share of one true class.",
            ),
            (
                lambda truth, called: (called[truth == 1].mean(), accuracy_score(truth, called)),
                "Your second number is the accuracy. Specificity looks at the non-cases alone.",
            ),
        ],
    ),
    Exercise(
        "auc",
        draw=two_sets_of_scores,
        right=area,
        hint="Pair every case with every non-case, score each pair 1, 0.5 or 0, and average.",
        mistakes=[
            (
                lambda cases, others: np.mean(cases[:, None] > others),
                "A tie counts a half, not nothing.",
            ),
            (
                lambda cases, others: np.mean(cases[:, None] >= others),
                "A tie counts a half, not one.",
            ),
            (
                lambda cases, others: area(others, cases),
                "That is how often the non-case scores higher.",
            ),
            (
                lambda cases, others: area(cases, others) * len(cases) * len(others),
                "That is a count; divide by the number of pairs.",
            ),
            (
                area_with_one_partner,
                "That gives each case one partner. It must meet every non-case.",
            ),
        ],
    ),
    Exercise(
        "best_cut",
        draw=two_costs,
        right=lambda miss, alarm: optimize.brentq(lambda p: p * miss - (1 - p) * alarm, 0, 1),
        hint="Write down the expected cost of each decision, set them equal, and solve for p.",
        mistakes=[
            (lambda miss, alarm: 1 / (1 + miss), "That holds only if a false alarm costs 1."),
            (
                lambda miss, alarm: miss / (miss + alarm),
                "If a miss costs more, the cut-off should fall.",
            ),
            (lambda miss, alarm: alarm / miss, "Those are odds; turn them into a probability."),
            (
                lambda miss, alarm: min(miss, alarm) / (miss + alarm),
                "A false alarm may be the costlier mistake, and the cut-off is then over a half.",
            ),
        ],
    ),
    Exercise(
        "negative_predictive_value",
        draw=rates_and_prevalence,
        right=share_rightly_cleared,
        hint="Imagine 1,000 people. How many non-cases are cleared, and how many cases?",
        mistakes=[
            (
                lambda sens, spec, prevalence: spec / (spec + 1 - sens),
                "That leaves out the prevalence.",
            ),
            (
                lambda sens, spec, prevalence: (
                    sens * prevalence / (sens * prevalence + (1 - spec) * (1 - prevalence))
                ),
                "That is the positive predictive value. Look at those who are cleared.",
            ),
            (
                lambda sens, spec, prevalence: spec * (1 - prevalence),
                "That is a share of everybody; it should be a share of those who are cleared.",
            ),
            (
                lambda sens, spec, prevalence: (
                    spec * prevalence / (spec * prevalence + (1 - sens) * (1 - prevalence))
                ),
                "The prevalence is the share of cases, and specificity applies to the others.",
            ),
            (
                lambda sens, spec, prevalence: (
                    spec * (1 - prevalence) / (spec * (1 - prevalence) + sens * prevalence)
                ),
                "The cases who are cleared are those that the test misses, not those it finds.",
            ),
        ],
    ),
    Problem(
        "ppv_in_practice",
        text="""
A leaflet for a memory test says that "{ppv}% of positive results are right". The figure comes \
from a specialist clinic, where {clinic}% of the patients were cases and the test found \
{sensitivity}% of those. The leaflet gives no specificity. In a general practice, {practice}% of \
those tested are cases. If sensitivity and specificity stay as they were, what percentage of \
positive results will be right there? Give a percentage, from 0 to 100, to one decimal place, \
and round only at the end.
""",
        working="""
clinic_found = {clinic} / 100 * {sensitivity} / 100
clinic_false = clinic_found * (100 - {ppv}) / {ppv}
false_alarm_rate = clinic_false / (1 - {clinic} / 100)
practice_found = {practice} / 100 * {sensitivity} / 100
practice_false = (1 - {practice} / 100) * false_alarm_rate
ppv_in_practice = 100 * practice_found / (practice_found + practice_false)
ppv_in_practice
""",
        draw=lambda rng: {
            "clinic": rng.integers(35, 61),
            "sensitivity": rng.integers(70, 96),
            "ppv": rng.integers(75, 94),
            "practice": rng.integers(2, 13),
        },
        right=moved_by_odds,
        decimals=1,
        within=0.1,
        hint="Count the true and false alarms in 1,000 clinic patients, to find the specificity.",
        mistakes=[
            (
                lambda ppv, **_: ppv,
                "That is the clinic's figure. A predictive value changes with the prevalence.",
            ),
            (
                ppv_as_specificity,
                "The leaflet's figure is a predictive value, and you took it for the specificity.",
            ),
            (
                lambda clinic, sensitivity, ppv, practice: ppv * practice / clinic,
                "A predictive value is not proportional to the prevalence. Count the alarms.",
            ),
            (lambda **given: moved_by_odds(**given) / 100, "That is a share; give a percentage."),
        ],
    ),
]
