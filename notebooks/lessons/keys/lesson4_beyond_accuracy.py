import numpy as np
from scipy import optimize
from sklearn.metrics import accuracy_score, precision_score, recall_score, roc_auc_score

from clincompare.course.key import Exercise, Problem


def diagnoses_and_calls(rng):
    truth = rng.permutation(np.repeat([1, 0], rng.integers(1, 8, size=2)))
    return truth, rng.binomial(1, rng.choice([0, 0.5, 0.5, 0.5, 1]), size=len(truth))


def rates(truth, predicted):
    return recall_score(truth, predicted), recall_score(truth, predicted, pos_label=0)


def two_sets_of_scores(rng):
    return rng.integers(2, 10, rng.integers(1, 6)) / 10, rng.integers(1, 8, rng.integers(2, 7)) / 10


def area(cases, others):
    return roc_auc_score(np.repeat([1, 0], [len(cases), len(others)]), np.append(cases, others))


def two_costs(rng):
    return rng.integers(1, 61), rng.integers(1, 25) / 2


def rates_and_prevalence(rng):
    return *(rng.integers(40, 101, size=2) / 100), rng.integers(1, 71) / 100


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
                lambda t, p: (p[t == 1].mean(), p[t == 0].mean()),
                "Your second number is the false-alarm rate. Specificity counts those cleared.",
            ),
            (
                lambda t, p: (p[t == 1].mean(), np.sum(t * p) / np.sum(p)),
                "Your second number is the positive predictive value. Start from the non-cases.",
            ),
            (
                lambda t, p: (np.sum(t * p) / np.sum(p), np.sum(t + p == 0) / np.sum(p == 0)),
                "Those are the predictive values. Start from the truth, not from the calls.",
            ),
            (lambda t, p: rates(t, p)[::-1], "The two are swapped: sensitivity comes first."),
            (
                lambda t, p: (np.mean(t + p == 2), np.mean(t + p == 0)),
                "Those are shares of everybody. Each rate is a share of one true class.",
            ),
            (
                lambda t, p: (p[t == 1].mean(), accuracy_score(t, p)),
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
            (lambda c, o: np.mean(c[:, None] > o), "A tie counts a half, not nothing."),
            (lambda c, o: np.mean(c[:, None] >= o), "A tie counts a half, not one."),
            (lambda c, o: area(o, c), "That is how often the non-case scores higher."),
            (
                lambda c, o: area(c, o) * len(c) * len(o),
                "That is a count; divide by the number of pairs.",
            ),
            (
                lambda c, o: np.mean([(a > b) + (a == b) / 2 for a, b in zip(c, o, strict=False)]),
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
        ],
    ),
    Exercise(
        "negative_predictive_value",
        draw=rates_and_prevalence,
        right=share_rightly_cleared,
        hint="Imagine 1,000 people. How many non-cases are cleared, and how many cases?",
        mistakes=[
            (lambda se, sp, p: sp / (sp + 1 - se), "That leaves out the prevalence."),
            (
                lambda se, sp, p: se * p / (se * p + (1 - sp) * (1 - p)),
                "That is the positive predictive value. Look at those who are cleared.",
            ),
            (
                lambda se, sp, p: sp * (1 - p),
                "That is a share of everybody; it should be a share of those who are cleared.",
            ),
            (
                lambda se, sp, p: sp * p / (sp * p + (1 - se) * (1 - p)),
                "The prevalence is the share of cases, and specificity applies to the others.",
            ),
            (
                lambda se, sp, p: sp * (1 - p) / (sp * (1 - p) + se * p),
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
