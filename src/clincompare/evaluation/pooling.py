"""One estimate from those of several imputed copies of a table, by Rubin's rules."""

from typing import NamedTuple

import numpy as np


class Pooled(NamedTuple):
    """Estimates, with their standard errors and the degrees of freedom of their t distributions."""

    estimates: np.ndarray
    errors: np.ndarray
    df: np.ndarray


def rubin(estimates: np.ndarray, variances: np.ndarray, complete_df: float) -> Pooled:
    """The mean estimate. Its variance is that within a copy, plus that between the copies.

    Parameters
    ----------
    estimates, variances : ndarray of shape (n_copies, n_estimates)
    complete_df : float
        The degrees of freedom that a table without gaps would have.

    References
    ----------
    Barnard J, Rubin DB (1999). Small-sample degrees of freedom with multiple imputation.
    Biometrika 86, 948-955.
    """
    n_copies = len(estimates)
    between = (1 + 1 / n_copies) * estimates.var(axis=0, ddof=1)
    total = variances.mean(axis=0) + between
    due_to_gaps = between / total
    observed_df = complete_df * (complete_df + 1) / (complete_df + 3) * (1 - due_to_gaps)
    df = 1 / (due_to_gaps**2 / (n_copies - 1) + 1 / observed_df)
    return Pooled(estimates.mean(axis=0), np.sqrt(total), df)
