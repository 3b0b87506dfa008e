"""Tuning as part of a method: a grid search inside each training set."""

from inspect import signature
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags, indexable
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d

from .._checks import require_known, require_whole
from ..classifiers.abilities import Abilities, abilities_of
from ..classifiers.base import Candidates, estimator
from ..classifiers.columns import column_names, require_same_columns
from ..classifiers.multiclass import in_own_columns
from .folds import generator, stratified_folds
from .training_rows import Rows
from .weighted_fit import (
    for_classifier,
    models_times,
    require_suits,
    require_two_classes,
    weights_for,
)

LEAST_PROBABILITY = 1e-15  # Keeps the log loss finite.


def _with(estimator: Any, candidate: dict[str, Any]) -> Any:
    return clone(estimator).set_params(**clone(candidate, safe=False))


def _for_last_step(estimator: Any, candidates: Candidates) -> Candidates | None:
    """The candidates as a pipeline's last step names them; None if they set anything else."""
    if not isinstance(estimator, Pipeline) or len(estimator) == 1:
        return None
    prefix = estimator.steps[-1][0] + "__"
    renamed = []
    for candidate in candidates:
        if not all(name.startswith(prefix) for name in candidate):
            return None
        renamed.append({name.removeprefix(prefix): value for name, value in candidate.items()})
    return renamed


def _predict_grid(
    estimator: Any, candidates: Candidates, training: Rows, X_test: Any, method: str
) -> list[Any]:
    """What each candidate's `method` gives for `X_test`, or the exception that it raised."""
    of_last_step = _for_last_step(estimator, candidates)
    if of_last_step is not None:
        # The preparation is the same for every candidate, so it is fitted once a fold.
        preparation = clone(estimator[:-1])
        keywords = weights_for(preparation, None if models_times(estimator) else training.weights)
        prepared = training._replace(
            X=preparation.fit_transform(training.X, training.y, **keywords)
        )
        X_test = preparation.transform(X_test)
        return _predict_grid(estimator[-1], of_last_step, prepared, X_test, method)

    at_once = _predict_grid_at_once(estimator, candidates, training, X_test, method)
    if at_once is not None:
        return at_once
    found: list[Any] = []
    for candidate in candidates:
        try:
            fitted = training.fit(_with(estimator, candidate))
            found.append(getattr(fitted, method)(X_test))
        except MemoryError:
            raise
        except Exception as error:
            found.append(error)
    return found


def _predict_grid_at_once(
    estimator: Any, candidates: Candidates, training: Rows, X_test: Any, method: str
) -> list[Any] | None:
    """The same by the estimator's own short cut, if it has one that takes all that its fit does."""
    if method == "predict" and abilities_of(estimator).scores_grid:
        short_cut = clone(estimator).predict_grid
    elif method == "predict_proba" and abilities_of(estimator).scores_risks:
        short_cut = estimator.predict_proba_grid
    else:
        return None
    keywords = for_classifier(estimator, training.weights, training.follow_up)
    if keywords and not keywords.keys() <= signature(short_cut).parameters.keys():
        return None
    return short_cut(candidates, training.X, training.y, X_test, **keywords)


def _class_numbers(y: np.ndarray) -> np.ndarray:
    return np.unique(y, return_inverse=True)[1]


def _shares(weights: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Each row's share of a mean over parts, such as folds, of the weighted mean within each."""
    totals = np.bincount(parts, weights)
    return weights / (np.where(totals > 0, totals, np.inf)[parts] * np.count_nonzero(totals))


def _log_losses(probabilities: np.ndarray, classes: np.ndarray) -> np.ndarray:
    of_true_class = probabilities[np.arange(len(classes)), classes]
    return -np.log(np.maximum(of_true_class, LEAST_PROBABILITY))


def _offers(method: str) -> Any:
    return lambda self: hasattr(getattr(self, "best_estimator_", self.estimator), method)


@estimator
class Tuned(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """A classifier whose hyperparameters are chosen by cross-validation on its training rows.

    Unlike `GridSearchCV` it keeps groups together by default, never picks a candidate that
    failed in a fold, and lets an estimator score a whole grid at once. Ties go to the first
    candidate in the order of scikit-learn's `ParameterGrid`.

    Parameters
    ----------
    estimator : classifier
        Any scikit-learn classifier or pipeline.
    param_grid : dict or list of dict
        As in `GridSearchCV`. For a pipeline, a bare name means a parameter of its last step.
    n_folds : int
        Inner folds.
    grouped : bool
        Stratify, and keep each group in one fold. False deals rows at random, as Adler et al.
        did, which puts copies of a row on both sides.
    balanced : bool
        Minimise the mean of the classes' error rates, in place of the overall error.
    random_state : int or None
        Seeds the folds.
    log_loss : bool
        Judge the probabilities, by their log loss. With a rare outcome the error hardly tells
        candidates apart.
    max_rows : int or None
        On more rows than this, choose on about that many, drawn by class in whole groups. The
        chosen candidate is still fitted on all.

    Attributes
    ----------
    best_params_, best_estimator_
        The chosen candidate, and its fit on all the training rows.
    errors_ : ndarray
        Each candidate's mean error, or log loss, over the folds; NaN if it failed.

    Examples
    --------
    >>> from sklearn.svm import SVC
    >>> X, y = [[0], [1], [2], [7], [8], [9]], [0, 0, 0, 1, 1, 1]
    >>> Tuned(SVC(), {"C": [1, 10]}).fit(X, y).best_params_
    {'C': 1}
    """

    estimator: Any
    param_grid: Any
    n_folds: int = 3
    grouped: bool = True
    balanced: bool = False
    random_state: Any = None
    log_loss: bool = False
    max_rows: int | None = None

    abilities = Abilities(takes_weights=True, takes_follow_up=True, wraps="best_estimator_")

    def fit(self, X: Any, y: Any, groups: Any = None, **options: Any) -> Self:
        """Choose a candidate and refit it.

        Parameters
        ----------
        X : table of shape (n_rows, n_predictors)
        y : array of shape (n_rows,)
        groups : array of shape (n_rows,), optional
            Each row's patient, or the row that it is a copy of.
        **options
            `sample_weight` weighs the rows in each fit and in the errors that decide. As in
            `GridSearchCV` it is not named, since copies of rows would fall into other folds.
            `follow_up` is for an estimator that models the times.
        """
        y = column_or_1d(y, warn=True)
        y = check_array(y, ensure_2d=False, dtype=None, input_name="y")
        check_classification_targets(y)
        X = X if hasattr(X, "shape") else np.asarray(X)
        rows = Rows.of(*indexable(X, y, groups), **options)
        require_two_classes(rows.y, rows.weights)
        require_suits(self.estimator, rows.weights, rows.follow_up)

        named, candidates = self.candidates()
        self.errors_, failure = self._cross_validate(candidates, self._sample(rows))
        n_usable = np.isfinite(self.errors_).sum()
        for index in np.argsort(self.errors_, kind="stable")[:n_usable]:
            try:
                self.best_estimator_ = rows.fit(_with(self.estimator, candidates[index]))
            except ValueError as error:
                failure = error
                continue
            self.best_params_ = named[index]
            self.columns_ = column_names(X)
            for learnt in ("classes_", "n_features_in_", "feature_names_in_"):
                if hasattr(self.best_estimator_, learnt):
                    setattr(self, learnt, getattr(self.best_estimator_, learnt))
            return self
        kind = TypeError if isinstance(failure, TypeError) else ValueError
        raise kind(f"Every tuning candidate failed: {failure}") from failure

    def candidates(self) -> tuple[Candidates, Candidates]:
        """The candidates as the grid names them, and as the estimator does."""
        require_whole("n_folds", self.n_folds, 2)
        if self.max_rows is not None:
            require_whole("max_rows", self.max_rows, self.n_folds)
        full_names = self._full_names()
        as_named = list(ParameterGrid(self.param_grid))
        in_full = []
        for candidate in as_named:
            settings = {}
            for name, value in candidate.items():
                if name not in full_names and "__" not in name:
                    require_known("parameter in the grid", name, full_names)
                settings[full_names.get(name, name)] = value
            in_full.append(settings)
        return as_named, in_full

    def _full_names(self) -> dict[str, str]:
        """For each name that a grid may use, the estimator's name for that parameter."""
        parameters = self.estimator.get_params()
        full_names = {}
        if isinstance(self.estimator, Pipeline):
            prefix = self.estimator.steps[-1][0] + "__"
            for name in parameters:
                full_names[name.removeprefix(prefix)] = name
        for name in parameters:
            full_names[name] = name
        return full_names

    def _sample(self, rows: Rows) -> Rows:
        """About `max_rows` of the rows, by a systematic sample of the groups in order of class."""
        n_rows = len(rows.y)
        if self.max_rows is None or n_rows <= self.max_rows:
            return rows
        rng = generator(self.random_state)
        places = stratified_folds(_class_numbers(rows.y), rows.groups, n_rows, rng)
        share = self.max_rows / n_rows
        is_drawn = np.floor((places + 1) * share) > np.floor(places * share)
        return rows.take(np.flatnonzero(is_drawn))

    def _folds(self, y: np.ndarray, groups: np.ndarray) -> np.ndarray:
        rng = generator(self.random_state)
        if not self.grouped:
            return rng.permutation(len(y)) % self.n_folds
        return stratified_folds(_class_numbers(y), groups, self.n_folds, rng)

    def _cross_validate(
        self, candidates: Candidates, rows: Rows
    ) -> tuple[np.ndarray, Exception | None]:
        """Each candidate's error, and the last failure."""
        folds = self._folds(rows.y, rows.groups)
        classes = _class_numbers(rows.y)
        shares = _shares(rows.weights_or_ones, classes if self.balanced else folds)
        method = "predict_proba" if self.log_loss else "predict"
        errors = np.zeros(len(candidates))
        failure = None
        try:
            for training, test in rows.split(folds):
                X_test = rows.take(test).X
                trained_on = np.unique(np.delete(classes, test))
                found = _predict_grid(self.estimator, candidates, training, X_test, method)
                for index, predicted in enumerate(found):
                    if isinstance(predicted, Exception):
                        errors[index] = np.nan
                        failure = predicted
                    elif self.log_loss:
                        risks = in_own_columns(predicted, trained_on, classes.max() + 1)
                        errors[index] += shares[test] @ _log_losses(risks, classes[test])
                    else:
                        errors[index] += shares[test] @ (predicted != rows.y[test])
        except ValueError as error:
            return np.full(len(candidates), np.nan), error
        return errors.round(12), failure  # Rounded, so that equal errors tie.

    def around(self, model: Any) -> Any:
        """What is saved: the chosen model alone."""
        return model

    def _best_for(self, X: Any) -> Any:
        check_is_fitted(self, "best_estimator_")
        require_same_columns(self, X)
        return self.best_estimator_

    def predict(self, X: Any) -> np.ndarray:
        """The chosen model's classes."""
        return self._best_for(X).predict(X)

    @available_if(_offers("predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """The chosen model's class probabilities."""
        return self._best_for(X).predict_proba(X)

    @available_if(_offers("decision_function"))
    def decision_function(self, X: Any) -> np.ndarray:
        """The chosen model's scores."""
        return self._best_for(X).decision_function(X)

    def __sklearn_tags__(self) -> Tags:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        tags.input_tags, tags.classifier_tags = inner.input_tags, inner.classifier_tags
        return tags
