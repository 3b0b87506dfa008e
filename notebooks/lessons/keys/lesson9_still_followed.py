"""The key to lesson 9, on follow-up."""

import numpy as np
from scipy import stats

from clincompare.course.key import Exercise, Problem
from clincompare.data.follow_up import FollowUp, Timing


def cohort(rng, n_kinds=2):
    """Times with ties, how each ended, and a horizon that somebody outlasts."""
    n = rng.integers(8, 15)
    time = rng.integers(1, 10, n).astype(float)
    horizon = float(rng.integers(4, 8))
    time[rng.integers(n)] = 10
    return time, rng.integers(n_kinds, size=n), horizon


def with_deaths(rng):
    return cohort(rng, n_kinds=3)


def untied_cohort(rng):
    """No two times are equal, and none is the horizon."""
    n = rng.integers(6, 12)
    time = rng.choice(np.arange(1, 20), n, replace=False).astype(float)
    time[rng.integers(n)] = 20
    return time, rng.integers(2, size=n), rng.integers(8, 16) + 0.5


def kaplan_meier(time, event, horizon):
    sample = stats.CensoredData.right_censored(time, event == 0)
    return float(stats.ecdf(sample).cdf.evaluate(horizon))


def weights(time, event, horizon):
    return FollowUp(time, event, Timing(horizon)).events()[0].weights


def incidence(time, status, horizon):
    """From the weights, where the lesson asks for the sum of Aalen and Johansen."""
    just_after = Timing(horizon + 0.5)  # The times are whole, so no event lies between.
    return FollowUp(time, status, just_after).events()[0].prevalence


def share_of_known(time, status, horizon):
    is_known = (status != 0) | (time > horizon)
    return np.mean(((status == 1) & (time <= horizon))[is_known])


def share_of_all(time, status, horizon):
    return np.mean((status == 1) & (time <= horizon))


def one_weight_for_all(time, event, horizon):
    is_known = (event == 1) | (time > horizon)
    return is_known / is_known.mean()


def two_years(rng):
    return {
        "n": rng.integers(180, 260),
        "first": rng.integers(14, 30),
        "died": rng.integers(20, 40),
        "left": rng.integers(35, 60),
        "second": rng.integers(16, 30),
    }


KEY = [
    Exercise(
        "risk_by",
        draw=cohort,
        right=kaplan_meier,
        hint="At each time up to the horizon, multiply by the share of those at risk who get past.",
        mistakes=[
            (share_of_all, "That takes the censored to stay healthy to the horizon."),
            (share_of_known, "That drops the censored. They count while they are followed."),
            (
                lambda time, event, horizon: 1 - kaplan_meier(time, event, horizon),
                "That is the chance of no event; give the risk.",
            ),
            (
                lambda time, event, horizon: kaplan_meier(time, event, horizon - 0.5),
                "An event at the horizon itself counts.",
            ),
            (
                lambda time, event, horizon: kaplan_meier(time, event, time.max()),
                "Stop at the horizon.",
            ),
            (
                lambda time, event, horizon: kaplan_meier(time - (event == 0) / 2, event, horizon),
                "Somebody who is censored at the time of an event was still at risk for it.",
            ),
        ],
    ),
    Exercise(
        "censoring_weights",
        draw=untied_cohort,
        right=weights,
        hint="Use the Kaplan-Meier curve of censoring, at the row's own time or at the horizon.",
        mistakes=[
            (
                one_weight_for_all,
                "An early event was unlikely to be lost first, so it weighs less.",
            ),
            (
                lambda time, event, horizon: (weights(time, event, horizon) > 0) * 1.0,
                "That drops the censored, and nobody makes up for them.",
            ),
            (
                lambda time, event, horizon: weights(time, event, horizon) / len(time),
                "The weights should average 1, not add up to it.",
            ),
            (
                lambda time, event, horizon: weights(time, event, horizon)[np.argsort(time)],
                "Give the weights in the rows' own order.",
            ),
            (
                lambda time, event, horizon: weights(time, 1 - event, horizon),
                "You have swapped the events and the censored.",
            ),
        ],
    ),
    Exercise(
        "cumulative_incidence",
        draw=with_deaths,
        right=incidence,
        hint="At each time, add the chance of being free of both so far, times the event's share.",
        mistakes=[
            (
                lambda time, status, horizon: kaplan_meier(time, status == 1, horizon),
                "That treats death as censoring, so the dead go on being at risk.",
            ),
            (
                lambda time, status, horizon: kaplan_meier(time, status != 0, horizon),
                "That is the risk of either event.",
            ),
            (share_of_all, "That takes the censored to stay healthy to the horizon."),
            (
                lambda time, status, horizon: incidence(time, status, horizon - 1),
                "An event at the horizon itself counts.",
            ),
            (
                lambda time, status, horizon: incidence(time, (3 - status) % 3, horizon),
                "That is the risk of the competing event, whose status is 2.",
            ),
        ],
    ),
    Problem(
        "two_year_risk",
        text="""
A memory clinic follows {n} people. In the first year, {first} develop dementia and {died} others \
die. At the end of that year, {left} of the rest move away. Nobody leaves in the second year, in \
which {second} develop dementia. Estimate the risk of dementia within two years, in percent, to \
one decimal place.
""",
        working="""
free_after_one = {n} - {first} - {died}
at_risk = free_after_one - {left}
two_year_risk = round(100 * ({first} + free_after_one * {second} / at_risk) / {n}, 1)
two_year_risk
""",
        draw=two_years,
        right=lambda n, first, died, left, second: (
            100 * (first / n + (1 - (first + died) / n) * second / (n - first - died - left))
        ),
        decimals=1,
        within=0.06,
        hint="Those who stayed stand for those who moved away, but not for those who died.",
        mistakes=[
            (
                lambda n, first, died, left, second: 100 * (first + second) / n,
                "That takes those who moved away to have stayed well.",
            ),
            (
                lambda n, first, died, left, second: 100 * (first + second) / (n - left),
                "That drops those who moved away, though they were followed for the first year.",
            ),
            (
                lambda n, first, died, left, second: (
                    100 * (1 - (1 - first / n) * (1 - second / (n - first - died - left)))
                ),
                "That treats death as censoring.",
            ),
        ],
    ),
]
