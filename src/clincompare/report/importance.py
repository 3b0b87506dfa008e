"""Which predictors a method relies on, judged on rows that it was not trained on."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from ..data.study import Study
from ..design.plan import Plan
from ..design.weighted_fit import fit_with_groups
from ..engine.fitting import one_thread, seeded

N_RESAMPLES = 10


def importance(method: Any, study: Study, plan: Plan) -> pd.DataFrame:
    """Permutation importance: the held-out AUC that is lost when a predictor is shuffled.

    Parameters
    ----------
    method : estimator
        Unfitted, and giving risks. It is fitted again on each training set.
    study : Study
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
    rng = np.random.default_rng(plan.seed)
    losses = []
    for number, (train, test) in enumerate(_usable_splits(study, plan)):
        model = seeded(method, plan.seed, "", number)
        X_test = study.X.take(test)
        with one_thread():
            try:
                fit_with_groups(model, study.X.take(train), study.y[train], study.groups[train])
                intact = _auc(model, X_test, study.y[test])
            except ValueError:  # The comparison has counted such failures.
                continue
            lost = []
            for name in X_test:
                lost.append(intact - _auc(model, _shuffled(X_test, name, rng), study.y[test]))
        losses.append(lost)
    return pd.DataFrame(losses, columns=study.X.columns, dtype=float)


def _usable_splits(study: Study, plan: Plan) -> list[tuple[np.ndarray, np.ndarray]]:
    splits = []
    for train, test in plan:
        if not _has_one_class(study, train) and not _has_one_class(study, test):
            splits.append((train, test))
        if len(splits) == N_RESAMPLES:
            break
    return splits


def _has_one_class(study: Study, rows: np.ndarray) -> bool:
    return len(np.unique(study.y[rows])) == 1


def _auc(model: Any, X: pd.DataFrame, truth: np.ndarray) -> float:
    return roc_auc_score(truth, model.predict_proba(X)[:, 1])


def _shuffled(X: pd.DataFrame, name: Any, rng: np.random.Generator) -> pd.DataFrame:
    X = X.copy()
    X[name] = X[name].array.take(rng.permutation(len(X)))
    return X
