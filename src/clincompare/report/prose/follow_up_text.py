"""The sentences that only a study with follow-up needs."""

import numpy as np
from scipy.stats import norm

from ..._text import counted, plain_number, quoted
from ...data.follow_up import CENSORED, COMPETING, EVENT, FollowUp
from ...reporting.incidence import incidence_at_horizon, median_follow_up
from ...reporting.wording import as_percent, p_text, percent_with_interval

HEAVY_WEIGHT = 10  # A row that stands for this many makes every estimate unsteady.
CENSORING_ALPHA = 0.01  # Stricter than elsewhere, since this test is run unasked in every report.

MEASURES = (
    "A case is a patient with the event by the horizon. Censoring before the horizon is allowed "
    "for by giving more weight to the patients who remained in follow-up. Harrell's C is the "
    "chance that, of two patients, the one who has the event first has the higher risk. Observed "
    "over expected is above 1 if the risks are too low."
)
MEASURES_FOR_METHODS = (
    "These measures were evaluated at the prediction horizon. We also report the ratio of observed "
    "to expected events, and Harrell's C up to the horizon (Harrell et al. 1996)."
)


def _length(follow_up: FollowUp, time: float) -> str:
    """A time to three digits, or to the whole unit if it has more."""
    return follow_up.timing.in_words(round(time) if time >= 100 else float(f"{time:.3g}"))


def length_of_follow_up(follow_up: FollowUp) -> str:
    """The median and the longest."""
    longest = _length(follow_up, follow_up.time.max())
    if not follow_up.timing.unit:
        longest += ", in the table's unit of time"
    median = median_follow_up(follow_up)
    if np.isnan(median):
        to_the_end = _length(follow_up, float(np.median(follow_up.time)))
        return (
            "Too few patients were censored for a median follow-up by the reverse Kaplan-Meier "
            f"method. The median time to an event or the last contact was {to_the_end}, and the "
            f"longest {longest}."
        )
    return (
        f"The median follow-up was {_length(follow_up, median)} by the reverse Kaplan-Meier "
        f"method, and the longest {longest}."
    )


def what_happened(follow_up: FollowUp) -> str:
    """The counts of rows by the horizon, and the cumulative incidence then."""
    counts = f"{follow_up.ended_in(EVENT).sum()} had {quoted(follow_up.name)}"
    incidence = percent_with_interval(incidence_at_horizon(follow_up), "95% interval ")
    if follow_up.prevalence:
        incidence = f"taken to be {as_percent(follow_up.prevalence)} in the population"
    if n_competing := follow_up.ended_in(COMPETING).sum():
        counts += f", {n_competing} had {follow_up.timing.competing_in_words} first"
    n_lost = follow_up.is_lost.sum()
    censored = "1 was" if n_lost == 1 else f"{n_lost or 'none'} were"
    return (
        f"By {follow_up.timing.deadline}, {counts} and {censored} censored. The cumulative "
        f"incidence of {quoted(follow_up.name)} by then was {incidence}."
    )


def rate(follow_up: FollowUp) -> str:
    """The events and the time that a calculation of the sample size rests on."""
    events_each = plain_number((follow_up.cause == EVENT).mean(), 3)
    mean_time = _length(follow_up, follow_up.time.mean())
    return f"{events_each} events per patient over a mean follow-up of {mean_time}"


def on_censoring(z: float) -> list[str]:
    """What to say of `risk_groups.trend_in_censoring`; nothing if it could not be tested."""
    if np.isnan(z):
        return []
    p = 2 * norm.sf(abs(z))
    if p >= CENSORING_ALPHA:
        level = f"At the {CENSORING_ALPHA:.0%} level"
        return [
            f"{level}, censoring before the horizon is not significantly related to the predicted "
            f"risk ({p_text(p)})."
        ]
    side = "higher" if z > 0 else "lower"
    error = "low" if z > 0 else "high"
    return [
        f"Patients at {side} risk were censored sooner ({p_text(p)}). The weights assume that "
        f"censoring is unrelated to risk, so the overall incidence is probably too {error}, and "
        "the measures that rest on it are biased. The risk groups are less affected."
    ]


def outcome_for_methods(column: str, follow_up: FollowUp, n_predictors: int) -> str:
    """The outcome, the handling of censoring, and what that assumes."""
    timing = follow_up.timing
    return (
        f"The outcome was {quoted(column)}, and we predicted the risk of {quoted(follow_up.name)} "
        f"by {timing.deadline} from {counted(n_predictors, 'predictor')}. {on_weights(follow_up)}"
    )


def on_weights(follow_up: FollowUp) -> str:
    """The handling of competing events and of censoring."""
    timing = follow_up.timing
    sentences = []
    if timing.competing:
        sentences.append(
            f"We treated {timing.competing_in_words} as a competing event, so the risk is a "
            "cumulative incidence, and patients who had it first were counted as not having the "
            "event (Blanche et al. 2013)."
        )
    if not follow_up.is_lost.any():
        sentences.append("No patient was censored before the horizon.")
        return " ".join(sentences)
    sentences.append(
        "Censoring before the horizon was handled by inverse probability of censoring weights, "
        "estimated from a single Kaplan-Meier curve (Gerds and Schumacher 2006). This assumes that "
        "censoring is independent of the outcome and of the predictors. The weights were estimated "
        "from all patients when measuring performance, and from the training set alone when "
        "fitting a model."
    )
    return " ".join(sentences)


def on_cox(follow_up: FollowUp) -> str:
    """How Cox regression was fitted, for its brackets in Methods."""
    causes = "one model for each cause, " if follow_up.ended_in(COMPETING).any() else ""
    weights = "with the sampling weights alone" if follow_up.prevalence else "unweighted"
    return f"{causes}{weights}, on all of the follow-up"


def description_for_methods(follow_up: FollowUp) -> str:
    """How the cohort was described."""
    has_competing = (follow_up.cause == COMPETING).any()
    if follow_up.prevalence:
        return "Hazard ratios came from weighted Cox regression, with robust standard errors."
    return (
        f"Incidence was estimated by the {'Aalen-Johansen' if has_competing else 'Kaplan-Meier'} "
        f"method. {'Cause-specific hazard' if has_competing else 'Hazard'} ratios came from Cox "
        "regression with Efron's handling of ties, and proportional hazards were tested by the "
        "method of Grambsch and Therneau 1994."
    )


def limits(follow_up: FollowUp) -> list[str]:
    """The weak points that come with follow-up, as list items."""
    deadline = follow_up.timing.deadline
    found = [
        f"All results are for a horizon of {deadline}. At another horizon, another method may do "
        "best."
    ]
    if follow_up.is_lost.any():
        found.append(
            f"{follow_up.is_lost.mean():.0%} of the rows were censored before the horizon. The "
            "weights assume that those patients had the same prognosis as the patients who "
            "remained in follow-up. If patients left because they were getting worse, all risks "
            "are underestimated, and the data cannot reveal that."
        )
    heaviest = follow_up.events()[0].weights.max()
    if heaviest >= HEAVY_WEIGHT:
        found.append(
            f"Only {follow_up.is_event_free.sum()} rows were followed to the horizon, and each has "
            f"a weight of {plain_number(heaviest, 2)}. The estimates are unstable, and an earlier "
            "horizon would be safer."
        )
    if not follow_up.timing.competing and (follow_up.cause == CENSORED).any():
        found.append(
            "No competing event was named. If some patients who count as censored died, or could "
            "no longer have the event for another reason, the risks are too high."
        )
    return found
