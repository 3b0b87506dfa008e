"""How many patients it takes to develop a model for a two-class outcome (Riley et al. 2020)."""

from math import ceil, exp, log

SHRINKAGE = 0.9  # Overfitting should shrink the coefficients by no smaller a factor.
OPTIMISM = 0.05  # The most in Nagelkerke's R2.
PRECISION = 0.05  # The margin of the overall risk.
MEAN_ERROR = 0.05  # The most in a patient's risk, on average.
MOST_PARAMETERS = 30  # The formula for that error was fitted up to here.
UNKNOWN_SHARE = 0.15  # Of the largest possible R2: Riley's advice when no better guess exists.


def largest_r2(prevalence: float) -> float:
    """The Cox-Snell R2 of a perfect model."""
    return 1 - (prevalence**prevalence * (1 - prevalence) ** (1 - prevalence)) ** 2


def _for_mean_error(n_parameters: int, prevalence: float, mean_error: float) -> int:
    """By the formula of van Smeden et al. (2019)."""
    rarer = min(prevalence, 1 - prevalence)
    log_error = -0.508 + 0.259 * log(rarer) + 0.504 * log(n_parameters)
    return ceil(exp((log_error - log(mean_error)) / 0.544))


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

    def needed(shrinkage: float) -> int:
        return ceil(n_parameters / ((shrinkage - 1) * log(1 - r2 / shrinkage)))

    sizes = {
        "little overfitting": needed(SHRINKAGE),
        "little optimism": needed(r2 / (r2 + OPTIMISM * largest_r2(prevalence))),
        "a precise overall risk": ceil((1.96 / PRECISION) ** 2 * prevalence * (1 - prevalence)),
    }
    if mean_error and 0 < n_parameters <= MOST_PARAMETERS:
        sizes["a small mean absolute error"] = _for_mean_error(n_parameters, prevalence, mean_error)
    return sizes
