"""An unpenalised regression on stated terms: logistic, or Cox's if the rows have follow-up."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin

from ...classifiers.abilities import Abilities
from ...classifiers.base import estimator
from ...classifiers.cox import Cox
from ...classifiers.logistic import maximum_likelihood
from ...classifiers.saved_forms import Line
from ...data.gaps import MEDIAN
from ...data.reading.cells import label_key
from ..imputation import Filler
from ..preparation import Prepared
from . import expansion, parsing
from .terms import Missing, Table, Term, design_matrix, find_column, product


@dataclass
class Design:
    """From a table to its terms' values. It is saved as text, which is parsed again to be used.

    Attributes
    ----------
    texts : list of str
        The terms.
    columns : list
        The columns that they read, in the order that the `filler` knows them.
    filler : Filler or None
        Without one, a row with a gap gets no risk.
    """

    texts: list[str]
    columns: list[Any]
    filler: Filler | None

    @property
    def terms(self) -> list[Term]:
        """The terms, parsed."""
        return [parsing.term(text) for text in self.texts]

    def table(self, X: Any) -> Table:
        """The columns that are read, with and without their gaps."""
        given = pd.DataFrame(X)[self.columns]
        return Table(given, self.filler.filled(given) if self.filler else given)

    def apply(self, X: Any) -> np.ndarray:
        """A column for each term."""
        return design_matrix(self.terms, self.table(X))


def columns_read(terms: Iterable[Term], X: pd.DataFrame) -> list[Any]:
    """The table's columns that some terms read, in its own order. An unknown one is refused."""
    read: set[Any] = set()
    for term in terms:
        read.update(find_column(name, X) for name in term.columns())
    return [name for name in X.columns if name in read]


class Regression(ClassifierMixin, BaseEstimator):
    """What is common to a formula and to a list of terms. Its classes are 0 and 1."""

    impute: str

    def stated(self) -> list[Term]:
        """The parts that the user wrote."""
        raise NotImplementedError

    def terms_for(self, table: Table) -> list[Term]:
        """The terms to fit on these rows."""
        raise NotImplementedError

    def columns_for(self, X: pd.DataFrame) -> list[Any]:
        """The only columns that it reads, which are all that its model will ask for."""
        return columns_read(self.stated(), X)

    def design_for(self, X: Any) -> Design:
        """The terms and the imputation that these training rows give, whatever their outcome."""
        X = pd.DataFrame(X)
        columns = self.columns_for(X)
        filler = Filler.learn(X[columns].infer_objects(), self.impute)
        design = Design([], columns, filler)
        table = design.table(X)
        terms = self.terms_for(table)
        terms += [Missing(columns[place]) for place in filler.flagged]
        terms = list(dict.fromkeys(terms))
        varies = np.ptp(design_matrix(terms, table), axis=0) > 0
        if not varies.any():
            raise ValueError("No term of the regression varies between the rows.")
        design.texts = [str(term) for term, is_kept in zip(terms, varies, strict=True) if is_kept]
        return design

    def fit(self, X: Any, y: Any, sample_weight: Any = None, follow_up: Any = None) -> Self:
        """Fit by maximum likelihood. With `follow_up`, the times take the place of the weights."""
        self.design_ = self.design_for(X)
        values = self.design_.apply(X)
        self.model_: Any
        if follow_up is None:
            self.model_ = Line(*maximum_likelihood(values, np.asarray(y), sample_weight))
        else:
            self.model_ = Cox().fit(values, y, follow_up)
        self.classes_ = np.array([0, 1])
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each class, of shape (n_rows, 2)."""
        return self.model_.predict_proba(self.design_.apply(X))

    def predict(self, X: Any) -> np.ndarray:
        """The likelier class."""
        return (self.predict_proba(X)[:, 1] > 0.5).astype(int)

    def around(self, model: Any) -> Prepared:
        """What is saved: the terms, and the model of their values."""
        return Prepared(self.design_, model)


@estimator
class Formula(Regression):
    """The estimator that `formula` makes.

    Parameters
    ----------
    text, impute, references
        As in `formula`.
    within : tuple, optional
        Keep only the effects that read no other columns than these.
    """

    text: str
    impute: str = MEDIAN
    references: Mapping[Any, str] | None = None
    within: tuple[Any, ...] | None = None

    abilities = Abilities(cuts_at_half=True, wraps="model_")

    def effects(self) -> list[parsing.Effect]:
        """The main effects and the interactions."""
        effects = parsing.effects(self.text)
        if self.within is None:
            return effects
        allowed = set(map(label_key, self.within))
        kept = []
        for effect in effects:
            if allowed.issuperset(map(label_key, product(effect).columns())):
                kept.append(effect)
        return kept

    def stated(self) -> list[Term]:
        return [product(effect) for effect in self.effects()]

    def terms_for(self, table: Table) -> list[Term]:
        return expansion.terms_of(self.effects(), table, self.references or {})


@estimator
class SameTerms(Regression):
    """Another model's terms, to be given new coefficients. Knots and reference levels stay."""

    texts: tuple[str, ...]
    impute: str = MEDIAN

    abilities = Abilities(cuts_at_half=True, wraps="model_")

    def stated(self) -> list[Term]:
        return [parsing.term(text) for text in self.texts]

    def terms_for(self, table: Table) -> list[Term]:
        return self.stated()


def formula(
    text: str, impute: str = MEDIAN, references: Mapping[Any, str] | None = None
) -> Formula:
    """A regression of your own, with no penalty: logistic, or Cox's for a study with follow-up.

    Parameters
    ----------
    text : str
        Terms joined by `+`, such as "spline(age) + log(crp) + sex * stage". `a:b` is an
        interaction, and `a * b` adds the two main effects. `spline` is a restricted cubic spline
        with four knots, and `log` the natural logarithm. docs/regression.md has the rest.
    impute : {"median", "median-indicators", "model", "model-indicators"}
        How gaps are filled, from the formula's own columns. By default a category gets its
        commonest level.
    references : dict, optional
        For a category, the level that the others are set against. By default it is the first.

    Examples
    --------
    >>> import clincompare as cc
    >>> model = cc.fit_final(cc.formula("age + log(bili)"), cc.load_study("cholangitis"))
    >>> model.equation()["predictor"].tolist()
    ['(intercept)', 'age', 'ln(bili)']
    """
    parsing.effects(text)  # A fault in the text is told at once, and not by every fit.
    return Formula(text, impute, references)
