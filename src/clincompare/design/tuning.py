"""Tuning as part of a method: a grid search inside each training set."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, _safe_indexing, check_random_state, get_tags, indexable
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d

from .._checks import require_known, require_whole
from ..classifiers.abilities import abilities_of
from ..classifiers.base import Candidates, estimator
from ..classifiers.columns import column_names, require_same_columns
from ..classifiers.penalised import penalty_as_c
from .plan import stratified_folds


def fit_with_groups(estimator: Any, X: Any, y: Any, groups: Any) -> Any:
    """Fit, handing `groups` to the estimator, or a pipeline's last step, if it takes them."""
    last, prefix = estimator, ""
    while isinstance(last, Pipeline):
        prefix, last = f"{prefix}{last.steps[-1][0]}__", last.steps[-1][1]
    extra = {f"{prefix}groups": groups} if abilities_of(last).takes_groups else {}
    with penalty_as_c():
        estimator.fit(X, y, **extra)
    return estimator


def require_two_classes(y: np.ndarray) -> None:
    """The one policy for every method: a training part with a single class is a failed fit."""
    if len(np.unique(y)) < 2:
        raise ValueError("The training rows hold only one class.")


def _with(estimator: Any, candidate: dict[str, Any]) -> Any:
    return clone(estimator).set_params(**clone(candidate, safe=False))


def _predict_grid(
    estimator: Any, candidates: Candidates, X: Any, y: Any, groups: Any, X_test: Any, method: str
) -> list[Any]:
    """What each candidate's `method` gives for `X_test`, or the exception that it raised."""
    if isinstance(estimator, Pipeline) and len(estimator) > 1:
        prefix = estimator.steps[-1][0] + "__"
        if all(name.startswith(prefix) for candidate in candidates for name in candidate):
            # The preparation is the same for every candidate, so it is fitted once a fold.
            preparation = clone(estimator[:-1])
            X, X_test = preparation.fit_transform(X, y), preparation.transform(X_test)
            bare = [{k.removeprefix(prefix): v for k, v in c.items()} for c in candidates]
            return _predict_grid(estimator[-1], bare, X, y, groups, X_test, method)
    if method == "predict" and abilities_of(estimator).scores_grid:
        return clone(estimator).predict_grid(candidates, X, y, X_test)
    if method == "predict_proba" and abilities_of(estimator).scores_risks:
        risks = estimator.predict_proba_grid(candidates, X, y, X_test)
        if risks is not None:
            return risks
    found: list[Any] = []
    for candidate in candidates:
        try:
            fitted = fit_with_groups(_with(estimator, candidate), X, y, groups)
            found.append(getattr(fitted, method)(X_test))
        except MemoryError:
            raise
        except Exception as error:
            found.append(error)
    return found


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

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Choose a candidate and refit it. `groups` gives each row's patient or original row."""
        y = column_or_1d(y, warn=True)
        y = check_array(y, ensure_2d=False, dtype=None, input_name="y")
        check_classification_targets(y)
        require_two_classes(y)
        groups = np.arange(len(y)) if groups is None else np.asarray(groups)
        X, y, groups = indexable(X if hasattr(X, "shape") else np.asarray(X), y, groups)
        named, candidates = self.candidates()
        self.errors_, failure = self._cross_validate(candidates, *self._sample(X, y, groups))
        for index in np.argsort(self.errors_, kind="stable")[: np.isfinite(self.errors_).sum()]:
            try:
                best = fit_with_groups(_with(self.estimator, candidates[index]), X, y, groups)
            except ValueError as error:
                failure = error
                continue
            self.best_params_, self.best_estimator_ = named[index], best
            self.columns_ = column_names(X)
            for learnt in ("classes_", "n_features_in_", "feature_names_in_"):
                if hasattr(best, learnt):
                    setattr(self, learnt, getattr(best, learnt))
            return self
        kind = TypeError if isinstance(failure, TypeError) else ValueError
        raise kind(f"Every tuning candidate failed: {failure}") from failure

    def candidates(self) -> tuple[Candidates, Candidates]:
        """The candidates as the grid names them, and as the estimator does."""
        require_whole("n_folds", self.n_folds, 2)
        if self.max_rows is not None:
            require_whole("max_rows", self.max_rows, self.n_folds)
        named, known = list(ParameterGrid(self.param_grid)), self.estimator.get_params()
        full_names = {name: name for name in known}
        if isinstance(self.estimator, Pipeline):
            prefix = self.estimator.steps[-1][0] + "__"
            full_names = {name.removeprefix(prefix): name for name in known} | full_names
        for name in {name for candidate in named for name in candidate if "__" not in name}:
            require_known("parameter in the grid", name, full_names)
        return named, [{full_names.get(k, k): v for k, v in c.items()} for c in named]

    def _rng(self) -> np.random.Generator:
        return np.random.default_rng(check_random_state(self.random_state).randint(2**31))

    def _sample(self, X: Any, y: np.ndarray, groups: np.ndarray) -> tuple[Any, Any, Any]:
        if self.max_rows is None or len(y) <= self.max_rows:
            return X, y, groups
        codes = np.unique(y, return_inverse=True)[1]
        places = stratified_folds(codes, groups, len(y), self._rng())  # in order of class
        share = self.max_rows / len(y)
        rows = np.flatnonzero(np.floor((places + 1) * share) > np.floor(places * share))
        return _safe_indexing(X, rows), y[rows], groups[rows]

    def _folds(self, y: np.ndarray, groups: np.ndarray) -> np.ndarray:
        rng = self._rng()
        if not self.grouped:
            return rng.permutation(len(y)) % self.n_folds
        return stratified_folds(np.unique(y, return_inverse=True)[1], groups, self.n_folds, rng)

    def _cross_validate(
        self, candidates: Candidates, X: Any, y: np.ndarray, groups: np.ndarray
    ) -> tuple[np.ndarray, Exception | None]:
        """Each candidate's error, and the last failure."""
        folds, failure = self._folds(y, groups), None
        _, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
        errors, method = np.zeros(len(candidates)), "predict_proba" if self.log_loss else "predict"
        for fold in np.unique(folds):
            train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            try:
                require_two_classes(y[train])
                training = (_safe_indexing(X, train), y[train], groups[train])
                found = _predict_grid(
                    self.estimator, candidates, *training, _safe_indexing(X, test), method
                )
            except ValueError as error:
                return np.full(len(candidates), np.nan), error
            weights = np.full(len(test), 1 / (len(test) * (folds.max() + 1)))
            if self.balanced:
                weights = 1 / (len(sizes) * sizes[codes[test]])
            for index, said in enumerate(found):
                if isinstance(said, Exception):
                    errors[index], failure = np.nan, said
                elif self.log_loss:
                    chance = said[np.arange(len(test)), codes[test]]
                    errors[index] -= weights @ np.log(np.maximum(chance, 1e-15))
                else:
                    errors[index] += weights @ (said != y[test])
        return errors.round(12), failure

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
