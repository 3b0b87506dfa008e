"""Which predictors a method relies on, judged on rows that it was not trained on."""

from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from ..data.study import Study
from ..design.plan import Plan
from ..design.tuning import fit_with_groups
from ..engine.fitting import one_thread, seeded

N_RESAMPLES = 10


def importance(method: Any, study: Study, plan: Plan) -> pd.DataFrame:
    """The held-out AUC that is lost when a predictor is shuffled, in the plan's first resamples.

    There is a row for each resample, and a column for each predictor.
    """
    rng, losses = np.random.default_rng(plan.seed), []
    usable = (split for split in plan if all(np.ptp(study.y[rows]) for rows in split if len(rows)))
    for number, (train, test) in enumerate(islice(usable, N_RESAMPLES)):
        X, y, model = study.X.take(test), study.y[test], seeded(method, plan.seed, "", number)
        with one_thread():
            try:
                fit_with_groups(model, study.X.take(train), study.y[train], study.groups[train])
                whole = roc_auc_score(y, model.predict_proba(X)[:, 1])
            except ValueError:  # The comparison has counted such failures.
                continue
            shuffled = (_shuffled(X, name, rng) for name in X)
            losses.append(
                [whole - roc_auc_score(y, model.predict_proba(s)[:, 1]) for s in shuffled]
            )
    return pd.DataFrame(losses, columns=study.X.columns, dtype=float)


def _shuffled(X: pd.DataFrame, name: Any, rng: np.random.Generator) -> pd.DataFrame:
    X = X.copy()
    X[name] = X[name].array.take(rng.permutation(len(X)))
    return X
