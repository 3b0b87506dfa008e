"""How many patients it takes to develop a model for a two-class outcome (Riley et al. 2020)."""

from math import ceil, log

SHRINKAGE, OPTIMISM, PRECISION = 0.9, 0.05, 0.05
UNKNOWN_SHARE = 0.15  # Of the largest possible R2: Riley's advice when no better guess exists.


def largest_r2(prevalence: float) -> float:
    """The Cox-Snell R2 of a perfect model."""
    return 1 - (prevalence**prevalence * (1 - prevalence) ** (1 - prevalence)) ** 2


def riley(n_parameters: int, prevalence: float, r2: float) -> dict[str, int]:
    """The patients needed for each of the three criteria, given the expected Cox-Snell `r2`."""

    def needed(shrinkage: float) -> int:
        return ceil(n_parameters / ((shrinkage - 1) * log(1 - r2 / shrinkage)))

    return {
        "little overfitting": needed(SHRINKAGE),
        "little optimism": needed(r2 / (r2 + OPTIMISM * largest_r2(prevalence))),
        "a precise overall risk": ceil((1.96 / PRECISION) ** 2 * prevalence * (1 - prevalence)),
    }
