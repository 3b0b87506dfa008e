"""How many patients it takes to develop a logistic or a Cox model (Riley et al. 2020)."""

from math import ceil, exp, log, pi

SHRINKAGE = 0.9  # Overfitting should shrink the coefficients by no smaller a factor.
OPTIMISM = 0.05  # The most in Nagelkerke's R2.
PRECISION = 0.05  # The margin of the overall risk.
MEAN_ERROR = 0.05  # The most in a patient's risk, on average.
MOST_PARAMETERS = 30  # The formula for that error was fitted up to here.
OVERALL_RISK = "a precise overall risk"  # The name of one criterion.
UNKNOWN_SHARE = 0.15  # Of the largest possible R2: Riley's advice when no better guess exists.


def largest_r2(prevalence: float) -> float:
    """The Cox-Snell R2 of a perfect model."""
    return 1 - (prevalence**prevalence * (1 - prevalence) ** (1 - prevalence)) ** 2


def _for_mean_error(n_parameters: int, prevalence: float, mean_error: float) -> int:
    """By the formula of van Smeden et al. (2019)."""
    rarer = min(prevalence, 1 - prevalence)
    log_error = -0.508 + 0.259 * log(rarer) + 0.504 * log(n_parameters)
    return ceil(exp((log_error - log(mean_error)) / 0.544))


def _against_overfitting(n_parameters: int, r2: float, largest: float) -> dict[str, int]:
    """The two criteria that are the same for every outcome, given its largest possible R2."""

    def needed(shrinkage: float) -> int:
        return ceil(n_parameters / ((shrinkage - 1) * log(1 - r2 / shrinkage)))

    return {
        "little overfitting": needed(SHRINKAGE),
        "little optimism": needed(r2 / (r2 + OPTIMISM * largest)),
    }


def riley(
    n_parameters: int, prevalence: float, r2: float, mean_error: float | None = None
) -> dict[str, int]:
    """The patients needed for each criterion, by its name.

    Parameters
    ----------
    n_parameters : int
        The candidate slopes.
    prevalence : float
    r2 : float
        The Cox-Snell R2 that is expected.
    mean_error : float, optional
        The error that risks may have, such as `MEAN_ERROR`. It adds a fourth criterion, which has
        no formula for a model of over `MOST_PARAMETERS`.
    """
    sizes = _against_overfitting(n_parameters, r2, largest_r2(prevalence))
    sizes[OVERALL_RISK] = ceil((1.96 / PRECISION) ** 2 * prevalence * (1 - prevalence))
    if mean_error and 0 < n_parameters <= MOST_PARAMETERS:
        sizes["a small mean absolute error"] = _for_mean_error(n_parameters, prevalence, mean_error)
    return sizes


def largest_r2_for_times(events_each: float) -> float:
    """The Cox-Snell R2 of a perfect model of times, where this share of patients has the event."""
    return 1 - exp(2 * events_each * (log(events_each) - 1))


def r2_from_concordance(c: float, events_each: float) -> float:
    """The Cox-Snell R2 that a Harrell's C implies, by way of Royston's D (Riley et al. 2019)."""
    above_chance = max(c - 0.5, 0)
    d = 5.50 * above_chance + 10.26 * above_chance**3
    explained = pi / 8 * d**2  # The variance of the linear predictor.
    return 1 - (1 + explained) ** -events_each


def riley_for_times(
    n_parameters: int, events_each: float, mean_follow_up: float, horizon: float, r2: float
) -> dict[str, int]:
    """As `riley`, for the time to an event. The overall risk is that of a constant hazard.

    Parameters
    ----------
    n_parameters : int
    events_each : float
        The share of patients who have the event at any time in follow-up.
    mean_follow_up, horizon : float
        In one unit.
    r2 : float
    """
    sizes = _against_overfitting(n_parameters, r2, largest_r2_for_times(events_each))
    rate = events_each / mean_follow_up
    # The risk's lower limit is the further one. This fall in the rate moves it by the margin.
    fall = log(1 + PRECISION * exp(rate * horizon)) / horizon
    time_needed = rate * (1.96 / fall) ** 2
    sizes[OVERALL_RISK] = ceil(time_needed / mean_follow_up)
    return sizes
