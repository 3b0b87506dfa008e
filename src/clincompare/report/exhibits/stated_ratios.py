"""The ratios of the user's own regression, as contrasts between two patients.

A spline's or a logarithm's coefficients mean little alone. So each predictor is moved from one
value to another while the rest stay typical, as R's `summary.rms` does.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from ..._text import digits_for, plain_number
from ...data.labels import label_of
from ...data.study import Study
from ...design.multiple_imputation import impute
from ...design.regression.formula import Formula
from ...design.regression.terms import Bend, Missing, Table, design_matrix
from ..own_words import names_of, unit_of, with_unit
from .equation_tables import typical_patient
from .patients import levels_of
from .ratio_fits import regression_for
from .ratios import Ratios, adjusted
from .small_cells import is_few

MOST_STEPS = 4  # A number with no more values than this is shown at each of them.


def stated_ratios(formula: Formula, study: Study, seed: int) -> Ratios:
    """A row for each contrast, and one for each term of an interaction that has no spline.

    With gaps, the ratios are pooled over imputations from the formula's columns and the outcome.
    """
    study = replace(study, X=study.X[formula.columns_for(study.X)])
    terms = []
    for term in formula.design_for(study.X).terms:
        if not any(isinstance(part, Missing) for part in term.parts()):  # No copy has a gap.
            terms.append(term)

    def terms_of(X: pd.DataFrame) -> pd.DataFrame:
        values = design_matrix(terms, Table(X, X))
        return pd.DataFrame(values, columns=[str(term) for term in terms])

    typical = typical_patient(study.X)
    contrasts = {}
    for name, words in names_of(study).items():
        for text, value, reference in _contrasts(study, name):
            patient, other = typical.copy(), typical.copy()
            patient[name], other[name] = value, reference
            contrasts[f"{words}: {text}"] = (terms_of(patient) - terms_of(other)).iloc[0]
    for term in terms:
        if len(term.columns()) > 1 and not any(isinstance(part, Bend) for part in term.parts()):
            contrasts[f"Interaction {term}"] = pd.Series({str(term): 1.0})
    weights = pd.DataFrame(contrasts).T.reindex(columns=map(str, terms)).fillna(0)

    regression = regression_for(study)
    table, remark = adjusted(terms_of, impute(study, seed), regression, weights, "The ratios")
    return Ratios(table.rename_axis("contrast"), remark)


def _contrasts(study: Study, name: Any) -> Iterator[tuple[str, Any, Any]]:
    """The words for each contrast of one column, and its two values."""
    x = study.X[name]
    label = label_of(study.labels, name)
    if x.dtype != "category" and x.nunique() > MOST_STEPS:
        lower, upper = x.quantile([0.25, 0.75], interpolation="nearest")
        if lower == upper:
            lower, upper = x.drop_duplicates().quantile([0.25, 0.75], interpolation="nearest")
        lower_text, upper_text = (plain_number(each, digits_for(x)) for each in (lower, upper))
        yield with_unit(f"{upper_text} against {lower_text}", unit_of(study, name)), upper, lower
        return
    values = {}
    for level, rows in levels_of(x, label).items():
        if not is_few(study.groups, rows):
            values[level] = x[rows].iloc[0]
    reference = label.reference_in_words
    if reference not in values:
        reference = next(iter(values), "")
    for level, value in values.items():
        if level != reference:
            yield f"{level} against {reference}", value, values[reference]
