"""Which predictors a method relies on, judged on rows that it was not trained on."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from ..data.classes import Classes
from ..data.outcome import Outcome, n_in_smallest_class
from ..data.study import Study
from ..design.plan import Plan
from ..engine.fitting import fit_outcome, one_thread, seeded

N_RESAMPLES = 10


def importance(method: Any, study: Study, plan: Plan) -> pd.DataFrame:
    """Permutation importance: the held-out AUC that is lost when a predictor is shuffled.

    Parameters
    ----------
    method : estimator
        Unfitted, and giving risks. It is fitted again on each training set.
    study : Study
        Its rows' weights count in the fits and in the AUC.
    plan : Plan
        Its first `N_RESAMPLES` resamples with both classes on each side are used.

    Returns
    -------
    DataFrame of shape (n_resamples, n_predictors)
        A resample on which the method fails has no row.

    References
    ----------
    Breiman (2001). Random forests. Machine Learning 45, 5-32.
    """
    return importance_in(refits(method, study, plan), study, plan.seed)


class Refit(NamedTuple):
    """A method as fitted in one resample, and the rows that it did not train on."""

    model: Any
    test: np.ndarray


def refits(method: Any, study: Study, plan: Plan) -> list[Refit]:
    """The fits that `importance` uses. The effect plots use them too."""
    found = []
    for number, (train, test) in enumerate(_usable_splits(study, plan)):
        model = seeded(method, plan.seed, "", number)
        outcome = study.response.take(train)
        with one_thread(), suppress(ValueError):  # The comparison has counted such failures.
            fitted = fit_outcome(model, study.X.take(train), outcome, study.groups[train])
            _auc(fitted, study.X.take(test), study.response.take(test))  # It must predict too.
            found.append(Refit(fitted, test))
    return found


def importance_in(fits: list[Refit], study: Study, seed: int) -> pd.DataFrame:
    """`importance`, from fits that have been made."""
    rng = np.random.default_rng(seed)
    losses = []
    for model, test in fits:
        X_test = study.X.take(test)
        outcome = study.response.take(test)
        with one_thread():
            intact = _auc(model, X_test, outcome)
            shuffled = [_auc(model, _shuffled(X_test, name, rng), outcome) for name in X_test]
        losses.append(intact - np.array(shuffled))
    return pd.DataFrame(losses, columns=study.X.columns, dtype=float)


def _usable_splits(study: Study, plan: Plan) -> list[tuple[np.ndarray, np.ndarray]]:
    splits = []
    for train, test in plan:
        if all(n_in_smallest_class(study.response.take(rows)) for rows in (train, test)):
            splits.append((train, test))
        if len(splits) == N_RESAMPLES:
            break
    return splits


def _auc(model: Any, X: pd.DataFrame, outcome: Outcome) -> float:
    """With several classes, it is the mean over their events."""
    risks = model.predict_proba(X)
    members = outcome.members().values() if isinstance(outcome, Classes) else [[False, True]]
    aucs = []
    for event, is_member in zip(outcome.events(), members, strict=True):
        risk = risks[:, is_member].sum(axis=1)
        aucs.append(roc_auc_score(event.truth, risk, sample_weight=event.weights))
    return float(np.mean(aucs))


def _shuffled(X: pd.DataFrame, name: Any, rng: np.random.Generator) -> pd.DataFrame:
    X = X.copy()
    X[name] = X[name].array.take(rng.permutation(len(X)))
    return X
