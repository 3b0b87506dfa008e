"""Run every method on every resample."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from ..classifiers.abilities import abilities_of, compile_kernels
from ..data.classes import risk_columns
from ..data.study import Study
from ..design.plan import Plan
from ..design.regression.formula import Regression
from ..design.tuning import Tuned
from ..design.weighted_fit import require_suits_study
from .cache import Cache
from .fitting import ALL_ROWS, Fit, components, fit_resample, seeded
from .results import Results, fits_table
from .tasks import Split, Task, cache_keys, splits_of
from .workers import release_workers, run_tasks

MANY_PREDICTIONS = 500_000  # Beyond this, memory matters more than workers that stay ready.


def compare(
    methods: Mapping[str, Any],
    study: Study,
    plan: Plan,
    n_jobs: int = -1,
    cache: str | Path | None = None,
    *,
    scheduler: str | None = None,
    progress: bool = True,
) -> Results:
    """Fit each method on each resample's training rows and predict its held-out rows.

    A method's random numbers follow from the plan's seed, its key and the resample, so the
    workers, the order and the other methods never change a result. A fit that raises an error,
    or whose training rows hold one class, is recorded as failed and the rest go on.

    Parameters
    ----------
    methods : dict
        A name for each scikit-learn classifier.
    study, plan
        The table, and the resamples made from it.
    n_jobs : int
        Worker processes. With -1 every core is used, and this process is one of those that fit.
    cache : path or None
        A folder that keeps each finished fit, so that a rerun computes only what is new.
    scheduler : str or None
        The address of a Dask scheduler, whose workers then replace the local ones.
    progress : bool
        Show a bar with the time left, on standard error.

    Returns
    -------
    Results
        Every held-out prediction, from which the estimates and tests are read.

    Examples
    --------
    >>> import clincompare as cc
    >>> study = cc.load_study("glaucoma")
    >>> methods = cc.rosters.select(cc.rosters.adler(), "lda,pda")
    >>> results = cc.compare(methods, study, cc.bootstrap(study, 10), n_jobs=1, progress=False)
    >>> results.scores("error").shape
    (10, 2)
    """
    _check(methods, study, plan)
    splits = splits_of(plan)
    store = Cache(cache) if cache else None
    keys = cache_keys(methods, study, plan) if store else {}

    fits: dict[Task, Fit] = {}
    waiting = []
    for resample in splits:  # Resample by resample, so that the time left is a fair guess at once.
        for key in methods:
            task = Task(key, resample)
            fit = store.get(keys[task]) if store else None
            if fit:
                fits[task] = fit.packed()
            else:
                waiting.append(task)

    if waiting:
        unfinished = {task.method for task in waiting}
        _compile([methods[key] for key in unfinished])
        work = _work(waiting, methods, study, plan)
        bar = _progress_bar(len(fits), len(fits) + len(waiting), progress)
        with bar, closing(run_tasks(fit_resample, work, n_jobs, scheduler)) as finished:
            for task, fit in finished:
                fits[task] = fit.packed()
                if store and fit.failure is None:  # A failure's cause may pass: it is tried again.
                    store.put(keys[task], fit)
                bar.update()
        if sum(len(fit.predicted) for fit in fits.values()) > MANY_PREDICTIONS:
            release_workers()
    return _assemble(list(methods), study, plan, fits)


def _compile(methods: list[Any]) -> None:
    """Once here, or every worker would compile the same kernels."""
    for part in components(methods):
        if abilities_of(part).compiled:
            family: type = type(part)
            compile_kernels(family)


def _work(
    tasks: list[Task], methods: Mapping[str, Any], study: Study, plan: Plan
) -> Iterator[tuple[Task, tuple[Any, ...]]]:
    """Each task with the arguments of `fit_resample`, made only when a worker is ready for it."""
    X = study.X.copy()  # A copy joins the columns, so that rows are taken from it more quickly.
    outcome = study.response
    splits = splits_of(plan)
    for task in tasks:
        estimator = seeded(methods[task.method], plan.seed, task.method, task.resample)
        train, test = splits[task.resample]
        yield task, (estimator, X, outcome, plan.groups, train, test)


def _progress_bar(n_done: int, n_tasks: int, show: bool) -> tqdm:
    return tqdm(
        desc="Fitting",
        total=n_tasks,
        initial=n_done,
        smoothing=0,
        disable=not show,
        mininterval=1,
        delay=2,
    )


def _check(methods: Mapping[str, Any], study: Study, plan: Plan) -> None:
    if not isinstance(methods, Mapping) or not methods:
        raise ValueError("methods must be a dict with at least one name and classifier.")
    for key, method in methods.items():
        works = all(hasattr(method, name) for name in ("fit", "predict", "get_params"))
        if not isinstance(key, str) or isinstance(method, type) or not works:
            raise ValueError(f"Method {key!r} must be a name for an instance of a classifier.")
        require_suits_study(method, study)
        for part in components(method):
            if isinstance(part, Tuned):
                part.candidates()  # A mistyped grid stops the run, instead of failing every fit.
        if isinstance(method, Regression):
            method.design_for(study.X)  # So does a term that the table cannot give.
    if not np.array_equal(plan.groups, study.groups):
        raise ValueError(
            f"The plan was made for other rows or patients: it has {len(plan.groups)} rows, "
            f"and the study {len(study.y)}."
        )


def _assemble(methods: list[str], study: Study, plan: Plan, fits: dict[Task, Fit]) -> Results:
    splits = splits_of(plan)
    held_out: dict[Task, Fit] = {}
    apparent: dict[Task, Fit] = {}
    records = []
    for key in methods:
        for resample in splits:
            task = Task(key, resample)
            fit = fits[task]
            if resample == ALL_ROWS:
                apparent[task] = fit
            else:
                held_out[task] = fit
            records.append((key, resample, fit.parameters, fit.warnings, fit.failure))
    return Results(
        _predictions(held_out, study, splits),
        _predictions(apparent, study, splits),
        fits_table(records),
        plan,
        study.y,
        weights=_weights_for_scoring(study, plan),
        follow_up=study.follow_up,
        prevalence=study.prevalence,
        classes=study.classes,
    )


def _weights_for_scoring(study: Study, plan: Plan) -> np.ndarray:
    """An outcome may work its weights out from its rows.

    Those are the whole table's, unless the test rows are a table of their own: one split's, or a
    centre's, whose censoring may be unlike the others'.
    """
    if not plan.is_one_split and not plan.centres:
        return study.event.weights
    weights = np.ones(len(study.y))  # One split's training rows are never scored.
    for test in plan.test:
        weights[test] = study.event_in(test).weights
    return weights


def _predictions(fits: dict[Task, Fit], study: Study, splits: dict[int, Split]) -> pd.DataFrame:
    """A row for each prediction of these fits. A failed fit has none."""
    sizes = np.array([len(fit.predicted) for fit in fits.values()], int)
    n_predictions = sizes.sum()
    rows = np.empty(n_predictions, int)
    predicted = np.empty(n_predictions, int)
    score = np.full(n_predictions, np.nan)
    probability = np.full(n_predictions, np.nan)
    of_classes = risk_columns(study.classes.names) if study.classes else []
    class_risks = np.full((n_predictions, len(of_classes)), np.nan)
    start = 0
    for task, fit in fits.items():
        if not fit.predicted:
            continue
        place = slice(start, start + len(fit.predicted))
        start = place.stop
        rows[place] = splits[task.resample].test
        predicted[place] = fit.predicted
        score[place] = fit.score or np.nan
        probability[place] = fit.probability or np.nan
        if fit.class_risks:
            class_risks[place] = np.reshape(fit.class_risks, (-1, len(of_classes)))
    columns = {
        "method": pd.Index([task.method for task in fits], dtype="str").repeat(sizes),
        "resample": np.array([task.resample for task in fits], int).repeat(sizes),
        "row": rows,
        "truth": study.y[rows],
        "predicted": predicted,
        "score": score,
        "probability": probability,
        **dict(zip(of_classes, class_risks.T, strict=True)),
    }
    return pd.DataFrame(columns, copy=False)
