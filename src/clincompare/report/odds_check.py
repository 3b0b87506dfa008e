"""A test of proportional odds: whether each predictor acts alike at every step between grades."""

import warnings
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from ..classifiers.ordinal import ProportionalOdds
from ..classifiers.penalised import penalty_as_c
from ..data.study import Study
from ..design.preparation import Preparation
from ..engine.fitting import one_thread

N_SIMULATIONS = 199
MOST_PATIENTS = 1000  # More would find departures too small to matter, and slowly.
MOST_PARAMETERS = 100
PATIENTS_PER_PARAMETER = 5
PENALTY = 0.1  # Just enough that a predictor which separates the grades has a finite slope.


class OddsCheck(NamedTuple):
    """The likelihood-ratio statistic, its p-value, and the number of patients that it is from."""

    statistic: float
    p: float
    n_patients: int


def check_proportional_odds(study: Study, seed: int = 0) -> OddsCheck | None:
    """Set proportional odds against the multinomial model, which gives each grade its own slopes.

    Neither model contains the other, and a grade may be small, so the likelihood ratio is not
    chi-squared. It is compared with that of grades simulated from the proportional-odds fit.
    Each patient counts once, and a gap gets the median.

    Returns
    -------
    OddsCheck or None
        None unless there are over two grades, and enough patients for the predictors.
    """
    if not study.classes or not study.classes.ordered or len(study.classes.names) < 3:
        return None
    rng = np.random.default_rng(seed)
    _, first_rows = np.unique(study.groups, return_index=True)
    rows = rng.permutation(first_rows)[:MOST_PATIENTS]
    if study.n_parameters > min(MOST_PARAMETERS, len(rows) / PATIENTS_PER_PARAMETER):
        return None
    X = Preparation().fit_transform(study.X.take(rows))

    with one_thread(), warnings.catch_warnings(action="ignore"), penalty_as_c():
        observed = _likelihood_ratio(X, study.y[rows])
        risks = ProportionalOdds(PENALTY).fit(X, study.y[rows]).predict_proba(X)
        n_as_large = 0
        for _ in range(N_SIMULATIONS):
            simulated = rng.multinomial(1, risks).argmax(axis=1)
            n_as_large += _likelihood_ratio(X, simulated) >= observed
    return OddsCheck(observed, (1 + n_as_large) / (1 + N_SIMULATIONS), len(rows))


def _likelihood_ratio(X: np.ndarray, grades: np.ndarray) -> float:
    _, grades = np.unique(grades, return_inverse=True)
    log_likelihoods = []
    for model in (LogisticRegression(C=1 / PENALTY), ProportionalOdds(PENALTY)):
        risks = model.fit(X, grades).predict_proba(X)
        log_likelihoods.append(np.log(risks[np.arange(len(grades)), grades]).sum())
    multinomial, proportional = log_likelihoods
    return float(2 * (multinomial - proportional))
